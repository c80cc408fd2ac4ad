package figure

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// mixedCurrency is the currency of a sum over several.
const mixedCurrency quantity.Currency = "mixed"

// objection returns why a fact's labels contradict a claim, or nothing. An unknown label contradicts nothing.
func (e *evidence) objection(c *claim, m *match) string {
	f := m.fact
	if c.Kind == mention.Date {
		return ""
	}
	if reason := unitObjection(c, f); reason != "" || c.isOperand {
		return reason
	}
	if entity := e.otherEntity(c, f); entity != "" {
		return fmt.Sprintf("This is a figure of %s.", strings.TrimSuffix(entity, "."))
	}
	return cmp.Or(e.timeObjection(c, m), roleObjection(c, m), signObjection(c, f), e.inputObjection(c, f))
}

// timeObjection catches another period, and a plan that is given as what happened.
func (e *evidence) timeObjection(c *claim, m *match) string {
	f := m.fact
	if later := laterBalance(c, f); later != nil {
		m.rival = later
		closing := later.writtenIn(c.Currency)
		return fmt.Sprintf("This was the balance on %s. That of %s is %s.", f.when(), later.when(), closing)
	}
	isCalculated := f.computed != nil && !f.isCopy && f.body.Kind != source.Query
	isProjection := isCalculated && c.Mood != mention.Past && c.isAfter(f)
	isSaidOfNow := c.Mood == mention.Present && c.Cell == nil && len(c.periods) == 0 && c.says(presentCopulas)
	isOfOneMonth := f.computed == nil && len(f.Periods) == 1 && f.Periods[0].Months == 1
	switch {
	case m.period == differs && c.namesPeriod && !isProjection,
		m.scenario == differs && (c.setsScenario || isSaidOfNow),
		isOfOneMonth && len(c.Periods) > 1 && c.says(combining):
		return e.mistaken(c, f, e.meant(c, m))
	case c.setsOther(f) && e.isOutsidePlan(f):
		return fmt.Sprintf("This is not the %s, but the figure of %s in %s.", c.Scenario, f.full(), f.where())
	}
	return ""
}

// roleObjection catches an amount given as a change, a change given as an amount, and a part given as the total.
func roleObjection(c *claim, m *match) string {
	f := m.fact
	saysChange := c.Role == mention.Change && c.Cell == nil
	isChangeInProse := f.Role == mention.Change && !f.isCell() && f.computed == nil
	namesSubject := m.tier == 0 && m.specific != 0
	switch {
	case c.Unit == "%":
	case saysChange && isLevel(f) && m.naming >= partly:
		return fmt.Sprintf("This is the amount of %s, not a change in it.", f.name())
	case c.Role != mention.Change && isChangeInProse && namesSubject && c.says(pastCopulas) &&
		!mention.NamesChange(c.Label):
		return "The source gives this as a change, not as an amount."
	}
	if f.partIn != "" && !c.namesCurrency(f.partIn) {
		return fmt.Sprintf("This counts only those in %s.", f.partIn)
	}
	if c.Totalled && isDetail(f) && m.own&m.specific == 0 && m.naming < named {
		return fmt.Sprintf("This is only the figure of %s, not a total.", f.name())
	}
	return ""
}

var (
	presentCopulas = term.SetOf("is are have has stands hold holds")
	combining      = term.SetOf("combined together")
	openingWords   = term.SetOf(`start started opened opening began beginning
		peak peaked low lowest high highest after before`)
)

var currencyNames = map[quantity.Currency]string{"USD": "dollar", "EUR": "euro", "GBP": "sterling"}

// namesCurrency reports whether a claim's sentence, or a heading over it, names a currency or has an amount in it.
func (c *claim) namesCurrency(currency quantity.Currency) bool {
	name, hasName := currencyNames[currency]
	code := strings.ToLower(string(currency))
	return sharesWord(term.Of(code), c.context) || containsPhrase(c.passage, code) ||
		hasName && strings.Contains(c.passage, name) ||
		slices.ContainsFunc(quantity.Amounts(c.Passage), func(a quantity.Amount) bool {
			return a.Currency != "" && a.Currency.Agrees(currency)
		})
}

// laterBalance returns the closing balance of a bank statement, where a claim that names no day gives an earlier one.
func laterBalance(c *claim, f *fact) (closing *fact) {
	namesDay := slices.ContainsFunc(c.periods, func(p mention.Period) bool { return p.Grain == quantity.Daily })
	if !f.isBalance || namesDay || c.Role != mention.Level || c.Cell != nil || c.says(openingWords) ||
		sharesWord(c.Own, f.Own) {
		return nil
	}
	for _, g := range f.table.facts {
		if g.isBalance && order(g, cmp.Or(closing, f)) > 0 && c.periodAgreement(g) != differs {
			closing = g
		}
	}
	return closing
}

// isOutsidePlan reports whether a fact is from a spreadsheet that names no scenario, though another is the plan.
func (e *evidence) isOutsidePlan(f *fact) bool {
	if _, _, named := mention.Question(f.body.Title); named != "" || f.carried == nil || len(f.Periods) == 0 {
		return false
	}
	return slices.ContainsFunc(e.Files, func(other *File) bool {
		return other.body != f.body && slices.ContainsFunc(other.body.facts, isPlanned)
	})
}

// isAfter reports whether a claim is about a later time than all that a result was computed from.
func (c *claim) isAfter(f *fact) bool {
	return len(c.periods) > 0 && !slices.ContainsFunc(f.Periods, func(p mention.Period) bool {
		return orderPeriods(c.periods[0], p) < 0
	})
}

// unitObjection catches another currency, another unit, and a month's amount given as a year's.
func unitObjection(c *claim, f *fact) string {
	countsThings := f.Counts != "" && !f.isCell()
	switch {
	case f.Currency == mixedCurrency && c.Unit == "" && c.Counts == "":
		return "This adds amounts in different currencies without converting them."
	case f.Currency != mixedCurrency && !c.Currency.Agrees(f.Currency):
		return fmt.Sprintf("The source gives this in %s, not in %s.", f.Currency, c.Currency)
	case c.Currency != "" && (f.Unit != "" || countsThings && f.Scale == 0):
		return fmt.Sprintf("This is not money: the source has %s.", f.written())
	case c.Unit != "" && countsThings, isOtherLength(c, f):
		return fmt.Sprintf("The source has %s.", f.written())
	case c.Per != "" && perOf(f) != "" && c.Per != perOf(f):
		return fmt.Sprintf("This is the amount for a %s, not for a %s.", perOf(f), c.Per)
	}
	return ""
}

var lengthHeading = regexp.MustCompile(`(?i)\((?:in )?(day|week|month|year)s\)`)

// isOtherLength reports whether one of a claim and a fact is a length of time that the other is not.
func isOtherLength(c *claim, f *fact) bool {
	if monthsIn[c.Unit] == 0 {
		return c.Counts != "" && monthsIn[f.Unit] > 0 && !f.isCell()
	}
	if heading := lengthHeading.FindStringSubmatch(f.Label + " " + f.Column); heading != nil && f.isCell() {
		return strings.ToLower(heading[1]) != c.Unit && c.isExactly(f)
	}
	if f.Unit == "" {
		return f.Currency != "" && f.computed == nil && !f.isCell()
	}
	return c.Unit != f.Unit && !equal(c.Value*monthsIn[c.Unit], f.Value*monthsIn[f.Unit])
}

// perOf returns the length of time that an amount is for, if its source shows one.
func perOf(f *fact) string {
	p, _ := f.period()
	if f.Per == "" && p.Grain == quantity.Monthly && f.computed == nil && !sharesWord(f.Own, yearlyRates) {
		return "month"
	}
	if f.Per == "" && f.computed == nil && f.isCell() && sharesWord(slices.Concat(f.Own, f.Near), monthlyRates) {
		return "month"
	}
	return f.Per
}

var (
	yearlyRates  = term.Of("arr salary rate")
	monthlyRates = term.Of("mrr")
)

// isLevel reports whether a cell's labels show that it is an amount, and not a movement.
func isLevel(f *fact) bool {
	if !f.isCell() || f.isResult() || f.Role == mention.Change || len(f.Periods) == 0 {
		return false
	}
	if mention.NamesChange(f.Section + " " + f.Label + " " + f.Column) {
		return false
	}
	return f.carried != nil && !sharesWord(f.Own, movements) ||
		len(f.Own) > 0 && f.Own[0].Concept != 0 && f.Section == ""
}

var movements = term.Of("new churned expansion contraction flow burn added lost")

// isDetail reports whether a fact is one of several records, which a sentence could mistake for their total.
func isDetail(f *fact) bool {
	if !f.isCell() || f.Cell.Total || strings.Contains(strings.ToLower(f.Label), "total") {
		return false
	}
	return f.computed == nil && f.table.rows > 1 && term.Specific(f.Own)
}

var (
	holdings  = term.Of("cash")
	outflows  = term.SetOf("burn burned burnt used outflow spent paid short overdrawn flow flows")
	resulting = term.Of("result")
)

// signObjection catches a profit that is a loss. Costs are written with either sign, and are left alone.
func signObjection(c *claim, f *fact) string {
	if c.Role == mention.Change || f.Role == mention.Change {
		return ""
	}
	labelSign := f.Sign
	if f.isCell() {
		labelSign = mention.SignOf(f.Label)
	}
	isResult := labelSign != 0 || f.computed != nil || sharesWord(f.Own, resulting)
	isLoss := f.Value < 0 && (labelSign >= 0 || !strings.Contains(f.Label, "(")) || f.Value > 0 && labelSign < 0
	saysHeld := c.Sign == 0 && len(c.Own) <= 2 && sharesWord(c.Own, holdings) && !c.says(outflows)
	saysGain := c.Value > 0 && (c.Sign > 0 && isResult || saysHeld && f.Value < 0)
	saysLoss := c.Value < 0 || c.Sign < 0
	switch {
	case saysGain && isLoss && !c.Bracketed:
		return fmt.Sprintf("This is a loss: the source has %s.", f.written())
	case saysLoss && labelSign > 0 && f.Value > 0:
		return fmt.Sprintf("This is a profit: the source has %s.", f.written())
	}
	return ""
}

// inputObjection catches a result that was computed from one row and is said to be about another.
func (e *evidence) inputObjection(c *claim, f *fact) string {
	if f.computed == nil || f.flaw != "" || c.Mood >= mention.Future {
		return ""
	}
	roots := f.roots()
	if len(roots) == 0 || !roots[0].isCell() || roots[0] == f || roots[0].table == nil {
		return ""
	}
	if other := otherMargin(c, roots); other != nil {
		return fmt.Sprintf("This was computed from %s, so it is another margin.", other.name())
	}
	first := roots[0]
	if slices.ContainsFunc(roots, func(root *fact) bool { return !slices.Equal(root.Own, first.Own) }) {
		return ""
	}
	words := c.subject()
	theirs := c.fitOf(first, words)
	for _, g := range first.table.facts {
		fit := c.fitOf(g, words)
		if theirs.specific == 0 && fit.own&fit.specific != 0 && (fit.naming >= named || hasConcept(words)) {
			return fmt.Sprintf("This was computed from %s, not from %s.", first.name(), g.name())
		}
	}
	return ""
}

// margins gives, for each kind of margin, the profit that it is computed from.
var margins = map[string][]term.Term{
	"gross margin":     term.Of("gross profit"),
	"operating margin": term.Of("operating income"),
	"net margin":       term.Of("net income"),
}

// otherMargin returns the input that makes a result another margin than the one that a claim names.
func otherMargin(c *claim, inputs []*fact) (other *fact) {
	phrase := strings.Replace(c.phrase, " profit margin", " margin", 1)
	namesOne := false
	for margin, profit := range margins {
		i := slices.IndexFunc(inputs, func(f *fact) bool {
			return len(f.Own) > 0 && f.Own[0].Concept == profit[0].Concept
		})
		isNamed := strings.Contains(phrase, margin)
		if isNamed && i >= 0 {
			return nil
		} else if i >= 0 {
			other = inputs[i]
		}
		namesOne = namesOne || isNamed
	}
	if !namesOne {
		return nil
	}
	return other
}
