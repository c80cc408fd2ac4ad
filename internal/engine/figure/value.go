package figure

import (
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// slack absorbs the error of binary fractions.
const slack = 1e-9

func equal(a, b float64) bool { return math.Abs(a-b) <= slack*max(math.Abs(a), math.Abs(b)) }

// leadingDigits returns a number's size, moved by powers of ten to between 1 and 10.
func leadingDigits(v float64) float64 {
	if v == 0 {
		return 0
	}
	v = math.Abs(v)
	return math.Round(v/math.Pow10(int(math.Floor(math.Log10(v)+slack)))*1e12) / 1e12
}

func sameValue(a, b *fact) bool {
	if a.Kind == mention.Date || b.Kind == mention.Date {
		return a.Kind == b.Kind && a.When.Describes(b.When)
	}
	return equal(math.Abs(a.Value), math.Abs(b.Value)) || equal(math.Abs(a.amount()), math.Abs(b.amount()))
}

// tolerance returns how far a true value may lie from a written one that rounds it.
func tolerance(m mention.Mention) float64 {
	size, step := math.Abs(m.Value), m.Step
	if size > 0 && m.Digits > 0 {
		lastSignificant := math.Pow10(int(math.Floor(math.Log10(size)+slack)) - m.Digits + 1)
		switch {
		case m.Hedged:
			step = max(step, lastSignificant)
		case lastSignificant >= 100*step && m.Digits == 1: // 50,000 may round 49,600, but hardly 46,000
			step = lastSignificant / 10
		case lastSignificant >= 100*step:
			step = lastSignificant
		}
	}
	if m.Scale > 0 && !m.Hedged {
		return min(step/2, size/10) * (1 + slack)
	}
	if !m.Hedged && size > 0 {
		return min(step/2, size/4) * (1 + slack) // 1.5% is not "1%"
	}
	return step / 2 * (1 + slack)
}

// boundReach is how far beyond "more than $100" a value may lie and still be what is meant.
const boundReach = 0.25

// rounds reports whether a claim can be a way to write a value. Signs are compared elsewhere.
func (c *claim) rounds(value float64) bool {
	value = math.Abs(value)
	size := math.Abs(c.Value)
	beyond := (value - size) * float64(c.Bound)
	switch {
	case math.Abs(value-size) <= c.tolerance:
		return c.Bound == 0 || beyond >= -slack*size
	case c.Other != 0 && equal(value, math.Abs(c.Other)):
		return true
	case monthsIn[c.Unit] > 0 && c.Step == 1 && value > size && value < size+1:
		return true // whole months are often counted, not rounded
	}
	return beyond > 0 && beyond <= boundReach*size
}

// mayEqual rules out most facts by their leading digits alone.
func (c *claim) mayEqual(f *fact) bool {
	if c.Bound != 0 || c.Other != 0 || f.Other != 0 || c.Value == 0 || c.Unit != "" && monthsIn[c.Unit] > 0 {
		return true
	}
	reach := c.lead * c.tolerance / math.Abs(c.Value) * 1.01
	return math.Abs(f.lead-c.lead) <= reach || math.Abs(f.lead/10-c.lead) <= reach ||
		math.Abs(f.lead*10-c.lead) <= reach
}

var monthsIn = map[string]float64{"day": 12.0 / 365, "week": 7 * 12.0 / 365, "month": 1, "quarter": 3, "year": 12}

// equals reports whether a claim has a fact's value in one of the ways in which that can be written.
func (c *claim) equals(f *fact) bool {
	switch {
	case c.Kind != f.Kind:
		return false
	case c.Kind == mention.Date:
		return c.When.Describes(f.When) && c.When.Grain <= f.When.Grain && (f.When.Year != 0 || c.When.Year == 0)
	case !c.mayEqual(f):
		return false
	case c.Unit == "%" || f.isPercent():
		return c.equalsPercent(f)
	case c.Unit != f.Unit && monthsIn[c.Unit] > 0 && monthsIn[f.Unit] > 0:
		return equal(c.Value*monthsIn[c.Unit], f.Value*monthsIn[f.Unit]) || c.rounds(f.Value)
	case f.Other != 0 && c.rounds(f.Other):
		return true
	}
	own, theirs := c.Scales, f.Scales
	if c.Scale > 0 {
		own = nil
	}
	if f.Scale > 0 {
		theirs = nil
	}
	// A table in thousands can be quoted as printed, but not with another scale.
	isRescaled := f.scale() > 0 && (c.Scale > 0 || c.Cell != nil && len(own) > 0 && !slices.Contains(own, f.scale()))
	isLoose := f.scale() > 0 && math.Abs(math.Abs(f.Value)-math.Abs(c.Value)) > c.Step/2*(1+slack)
	if !isRescaled && !isLoose && c.rounds(f.Value) {
		return true
	}
	for _, scale := range theirs {
		if c.rounds(f.Value * math.Pow10(scale)) {
			return true
		}
	}
	return slices.ContainsFunc(own, func(scale int) bool { return c.rounds(f.amount() / math.Pow10(scale)) })
}

var ratioWords = term.Of("margin rate ratio percentage pct share growth yield churn retention discount")

func (c *claim) equalsPercent(f *fact) bool {
	switch {
	case c.Unit == "%" && f.isPercent():
		return c.rounds(f.Value)
	case f.isPercent():
		return c.Currency == "" && c.Scale == 0 && c.Unit == "" &&
			(c.rounds(f.Value*100) || c.Step < 0.1 && c.rounds(f.Value))
	case f.Unit != "" || f.Scale > 0 || f.computed == nil && !f.isCell() && !f.MayBePercent:
		return false
	}
	isRatio := f.Currency == "" && (sharesWord(f.Own, ratioWords) || sharesWord(f.Near, ratioWords))
	isLabelled := f.MayBePercent || isRatio || f.computed != nil && !f.isCopy
	isFraction := isLabelled || math.Abs(f.Value) < 1 && (f.Currency == "" || f.carried != nil || f.computed != nil)
	return isLabelled && c.rounds(f.Value/100) || isFraction && c.rounds(f.Value)
}

// isExactly reports whether a claim has all of a fact's digits.
func (c *claim) isExactly(f *fact) bool { return equal(c.lead, f.lead) }

// measuresAlike reports whether a fact is the kind of number that a claim is, whatever its value.
func (c *claim) measuresAlike(f *fact) bool {
	switch {
	case c.Kind != f.Kind:
		return false
	case c.Kind == mention.Date:
		return true
	case c.Unit == "%":
		isResult := f.computed != nil && !f.isCopy && math.Abs(f.Value) <= 100
		isFraction := f.Currency == "" && f.Unit == "" && f.carried != nil && math.Abs(f.Value) < 1
		return f.isPercent() || f.MayBePercent || isResult || isFraction
	case f.isPercent():
		return false
	case c.Currency != "":
		return f.Unit == "" && f.Counts == ""
	case c.Unit != "" || c.Counts != "":
		return (f.Currency == "" || f.isCell()) && (f.Unit == c.Unit || f.Unit == "" && f.isCell())
	}
	return true
}

// unlikelyByChance reports whether a claim has too many digits to meet one of so many numbers by accident.
func (c *claim) unlikelyByChance(numbers int) bool {
	return c.Bound == 0 && math.Pow10(max(c.Digits, 1)) >= 10*float64(numbers)
}
