package figure

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

var (
	revenue        = term.Of("revenue")
	shareOfRevenue = regexp.MustCompile(`(?i)(?:%|share|percent\w*|proportion) of (?:\w+ )?(?:revenue|sales|turnover)`)
	marginWords    = term.SetOf("margin")
)

// deriveShare works out a margin, or "hosting was 16% of revenue", from the two rows that it is about.
func (e *evidence) deriveShare(c *claim, claims []*claim) (verdict, bool) {
	if c.Unit != "%" || c.Role == mention.Change || c.Digits < 2 || c.Mood == mention.Supposed {
		return verdict{}, false
	}
	parts, wholeWords := e.partsOfShare(c)
	for _, part := range parts {
		for _, whole := range e.wholesOf(c, part, wholeWords, claims) {
			share := way{"%s / %s", []operand{part.operand(), whole.operand()}, func(x []float64) float64 {
				return x[0] / x[1]
			}}
			if value, ok := share.gives(c); ok && whole != part {
				return e.computedVerdict(c, value, share.working()), true
			}
		}
	}
	return verdict{}, false
}

// partsOfShare returns the facts that a percentage may be the share of, and the words for its whole.
func (e *evidence) partsOfShare(c *claim) (parts []*fact, whole []term.Term) {
	for margin, profit := range margins {
		concept := term.Of(margin)[0].Concept
		if slices.ContainsFunc(c.subject(), func(t term.Term) bool { return t.Concept == concept }) {
			return e.lineOf(c, profit), revenue
		}
	}
	isOfRevenue := shareOfRevenue.MatchString(c.Passage + " " + c.Column)
	if c.Cell != nil && len(e.Said) > 0 {
		isOfRevenue = isOfRevenue || shareOfRevenue.MatchString(e.Said[0])
	}
	whole = c.Whole
	if whole == nil && (isOfRevenue || c.says(marginWords)) {
		whole = revenue
	}
	if whole == nil {
		return nil, nil
	}
	for _, tier := range c.tiers {
		if words := without(tier, whole); len(parts) == 0 && term.Specific(words) {
			parts = e.lineOf(c, words)
		}
	}
	if !hasConcept(without(c.Own, whole)) {
		parts = append(parts, e.amountsBefore(c)...)
	}
	return parts, whole
}

// lineOf returns the cells of the row that some words name, for each period and scenario that a claim may mean.
func (e *evidence) lineOf(c *claim, words []term.Term) (cells []*fact) {
	level := *c
	level.Unit, level.Currency, level.Counts, level.tiers = "", "", "", [][]term.Term{words}
	f, fit := e.describedCell(&level)
	if f == nil || fit.own == 0 {
		return nil
	}
	for _, g := range f.table.facts {
		isMeant := g.Label == f.Label && g.Kind == mention.Amount && g.Unit == "" && g.Role != mention.Change &&
			c.periodAgreement(g) != differs && c.scenarioAgreement(g) != differs
		if !isMeant {
			continue
		}
		if latest := level.laterThan(g); latest == nil || c.Role == mention.Baseline || e.namesOnly(g, latest) {
			cells = append(cells, g)
		}
	}
	return cells
}

// amountsBefore returns the facts of the last few amounts before a share that names no part, as in "That is 12% of it".
func (e *evidence) amountsBefore(c *claim) (facts []*fact) {
	for _, other := range e.around(c) {
		if other.Start < c.Start && other.status.Traced() && other.Kind == mention.Amount && other.Unit == "" &&
			other.Group >= c.Group-1 {
			facts = append(facts, other.fact)
		}
	}
	return facts[max(0, len(facts)-c.Digits):]
}

// wholesOf returns what a cell may be a share of: the row in its column that the words name, or else that
// column's total, and the figures of the claim's sentence.
func (e *evidence) wholesOf(c *claim, part *fact, words []term.Term, claims []*claim) (wholes []*fact) {
	var totals []*fact
	if roots := part.roots(); len(roots) > 0 && roots[0].table != nil {
		part = roots[0]
	}
	for _, g := range part.table.facts {
		switch {
		case !g.isCell() || g.Role == mention.Change:
		case g.Column != part.Column || g.Scenario != part.Scenario || g.Unit != "" || g.when() != part.when():
		case sharesWord(g.Own, words) && !term.Specific(without(g.Own, words)):
			wholes = append(wholes, g)
		case g.Cell.Total:
			totals = append(totals, g)
		}
	}
	if len(wholes) == 0 && !hasConcept(words) {
		wholes = totals
	}
	for _, other := range claims {
		if other.Group == c.Group && other.Start > c.Start && other.status.Traced() && other.Unit == "" &&
			other.Kind == mention.Amount {
			wholes = append(wholes, other.fact)
		}
	}
	return wholes
}

var stretchWords = term.SetOf("quarter year months quarters half ytd")

// deriveOverTime adds up, or averages, the months of a row for a claim about a quarter or a year.
func (e *evidence) deriveOverTime(c *claim) (verdict, bool) {
	isLong := slices.ContainsFunc(c.periods, func(p mention.Period) bool { return p.Months > 1 || p.ToDate })
	if c.Kind != mention.Amount || c.Unit != "" || c.Role == mention.Change || c.Digits < 3 ||
		!isLong && !c.says(stretchWords) && !c.says(averaging) {
		return verdict{}, false
	}
	level := *c
	level.periods, level.scenario = nil, cmp.Or(c.scenario, "actual")
	f, fit := e.describedCell(&level)
	if f == nil || fit.own == 0 || !c.says(averaging) && f.isStock() {
		return verdict{}, false
	}
	var line []*fact
	for _, g := range f.table.facts {
		if _, isDated := g.period(); isDated && isSameLine(f, g) && isSameLength(f, g) {
			line = append(line, g)
		}
	}
	slices.SortStableFunc(line, order)
	const longestRun = 12
	for from := range line {
		var run []operand
		var periods []mention.Period
		for _, g := range line[from:min(len(line), from+longestRun)] {
			p, _ := g.period()
			run, periods = append(run, g.operand()), append(periods, p)
			isMeant := slices.ContainsFunc(c.periods, func(p mention.Period) bool { return isMadeOf(p, periods) }) ||
				!isLong && len(run) > 1 && g == line[len(line)-1]
			if !isMeant {
				continue
			}
			sum := sumWays(c, run)[0]
			if value, ok := sum.gives(c); ok {
				return e.computedVerdict(c, value, sum.working()), true
			}
		}
	}
	return verdict{}, false
}

var stocks = term.Of("cash, mrr, arr, headcount, customers, inventory, receivables, payables")

// isStock reports whether a fact is what is held at one time, and so cannot be added up over months.
func (f *fact) isStock() bool {
	return sharesWord(f.label(), stocks) && !sharesWord(f.label(), movements)
}
