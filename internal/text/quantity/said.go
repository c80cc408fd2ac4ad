package quantity

import (
	"math"
	"slices"
	"strings"
)

// Said is what a person has written, for telling a value that they gave from one that a model chose.
type Said struct {
	text    string
	amounts []Amount
	periods []Period
}

// SaidIn reads a person's messages.
func SaidIn(messages ...string) Said {
	var s Said
	for _, message := range messages {
		amounts, periods := Scan(message)
		s.amounts, s.periods = append(s.amounts, amounts...), append(s.periods, periods...)
		s.text += strings.ToLower(message) + "\n"
	}
	return s
}

// HasNumber reports whether they wrote a number, with either sign: "lose 18,500" gives -18500.
func (s Said) HasNumber(number float64) bool {
	return slices.ContainsFunc(s.amounts, func(a Amount) bool { return a.isAbout(number) })
}

// HasPercentage is HasNumber for a fraction that was written as a percentage.
func (s Said) HasPercentage(fraction float64) bool {
	return slices.ContainsFunc(s.amounts, func(a Amount) bool { return a.Unit == Percent && a.isAbout(fraction) })
}

func (a Amount) isAbout(number float64) bool {
	return !a.Glued && math.Abs(math.Abs(a.Float())-math.Abs(number)) <= 1e-9*math.Abs(number)
}

// HasDay reports whether they named a day, or its month.
func (s Said) HasDay(day Day) bool {
	return slices.ContainsFunc(s.periods, func(p Period) bool {
		relation := DayPeriod(day).Compare(p)
		return p.Grain >= Monthly && (relation == Same || relation == Within)
	})
}

// HasWords reports whether they wrote a text, in any letter case.
func (s Said) HasWords(text string) bool { return strings.Contains(s.text, strings.ToLower(text)) }
