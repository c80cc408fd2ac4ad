package figure

import (
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// pastWords show that a figure is of an earlier time, though they name none.
var pastWords = term.SetOf(`start started starting opened opening open began beginning initial initially peak peaked
	low lowest high highest best worst after before once earlier previous previously prior last ago then first
	between range ranged ranges base old used until`)

// checkIsLatest turns a figure into a conflict if it is an earlier period's, and nothing in the text says so.
// A reader takes "cash is $5M" for the latest figure.
func (e *evidence) checkIsLatest(c *claim, claims []*claim) {
	f := c.fact
	if c.status != Sourced || c.Kind != mention.Amount || c.Role != mention.Level || c.isOperand || f.computed != nil {
		return
	}
	saysWhen := c.Former || c.YearsBack+c.MonthsBack > 0 || pastWords.Any(term.Words(c.Label+" "+c.Column)) ||
		c.hasYear()
	if saysWhen || c.Mood >= mention.Future || f.Scenario != "" && f.Scenario != "actual" {
		return
	}
	latest := c.laterThan(f)
	if latest == nil || c.equals(latest) || e.namesOnly(f, latest) {
		return
	}
	if slices.ContainsFunc(claims, func(other *claim) bool { return other.Block == c.Block && other.equals(latest) }) {
		return // it is one of a series
	}
	c.status, c.instead = Conflict, latest
	c.reason = fmt.Sprintf("This is an earlier figure. The latest is %s.", latest.writtenIn(c.Currency))
	if f.when() != "" && latest.when() != "" {
		c.reason = "The answer does not say that this is an earlier figure. " + e.mistaken(c, f, latest)
	}
}

// laterThan returns the latest figure of a fact's line that a claim may mean, or nil if that is the fact.
func (c *claim) laterThan(f *fact) (latest *fact) {
	if !f.isCell() {
		return levelBefore(f)
	}
	if p, ok := f.period(); !ok || p.Grain == quantity.Daily && f.carried != nil && f.Column != "" {
		return nil // a record of one day, such as a payment, is not replaced by the next
	}
	for _, g := range f.table.facts {
		if !isSameLine(f, g) || !isSameLength(f, g) || order(g, f) <= 0 || latest != nil && order(g, latest) <= 0 {
			continue
		}
		p, _ := g.period()
		if p.Dated() && !f.body.Date.IsZero() && p.From.Time().After(f.body.Date) {
			return nil // the line runs into the future, so it does not show which figure is today's
		}
		if c.periodAgreement(g) >= c.periodAgreement(f) {
			latest = g
		}
	}
	return latest
}

// levelBefore returns the $5M of a source's "rose to $5M from $4M", given the $4M.
func levelBefore(f *fact) *fact {
	if f.Role != mention.Baseline || f.body == nil || f.body.isStated || f.isCell() {
		return nil
	}
	for _, g := range slices.Backward(f.table.facts[:max(0, slices.Index(f.table.facts, f))]) {
		if g.Role == mention.Level && g.Kind == f.Kind && g.Unit == f.Unit && g.Scenario == f.Scenario {
			return g
		}
	}
	return nil
}

// namesOnly reports whether the text or its question speaks of a period that is a fact's, and not another's.
func (e *evidence) namesOnly(f, other *fact) bool {
	return slices.ContainsFunc(e.framing, func(p mention.Period) bool {
		named := claim{periods: []mention.Period{p}}
		return named.periodAgreement(f) == agrees && named.periodAgreement(other) != agrees
	})
}

// notePeriods keeps the periods that a text and its question name.
func (e *evidence) notePeriods(named []mention.Period) {
	e.periods = slices.Concat(named, e.questionPeriods)
	var compared []mention.Period
	for i, c := range e.claims {
		compared = append(compared, c.Compared...)
		// In "May's rent went from $4 to $5", the period before the first figure is the second's too.
		if c.Role == mention.Baseline && i > 0 && e.claims[i-1].Group == c.Group {
			compared = append(compared, c.Periods...)
		}
	}
	type place struct {
		label string
		start int
	}
	isCompared := map[place]bool{}
	for _, p := range compared {
		isCompared[place{p.Label, p.Start}] = true
	}
	e.framing = slices.DeleteFunc(slices.Clone(e.periods), func(p mention.Period) bool {
		return isCompared[place{p.Label, p.Start}]
	})
}

// checkBaseline turns the $4M of "$5M, up from $4M" into a conflict, if it is of another time than a reader would
// take it for: the period before, the year before, one that the text names, or the same period's plan.
func (e *evidence) checkBaseline(c *claim, claims []*claim) {
	f := c.fact
	if c.status != Sourced || c.Role != mention.Baseline || c.namesPeriod || !f.isCell() || f.computed != nil {
		return
	}
	level, before := pairAround(c, claims)
	if before != c || level.status != Sourced || !slices.Equal(level.fact.Own, f.Own) || !level.fact.isCell() {
		return
	}
	now := level.fact
	p, isDated := now.period()
	q, alsoDated := f.period()
	if !isDated || !alsoDated || now.computed != nil || p.Grain == quantity.Daily || q.Grain == quantity.Daily {
		return
	}
	isYearBefore := bestPeriod(shifted([]mention.Period{p}, 1, 0), f.Periods, 0) == agrees
	isRight := true
	switch {
	case isPlanned(f) != isPlanned(now):
		isRight = c.says(fromWords) || order(f, now) == 0
	case p.Months != q.Months && p.Months*q.Months > 0:
		isRight = false
	case c.YearsBack > 0 && p.Year != 0 && !c.says(lastWords):
		isRight = q.Year == p.Year-1 && (isYearBefore || p.Grain != quantity.Monthly)
	case c.MonthsBack == p.Months && c.MonthsBack > 0 && now.table == f.table:
		isRight = e.baselineOf(&claim{}, now) == f
	case now.table == f.table && c.Start > level.Start && order(f, now) < 0 && !pastWords.Any(term.Words(c.Label)):
		isRight = isYearBefore || q.Year != p.Year && p.Grain != quantity.Monthly ||
			e.baselineOf(&claim{}, now) == f || bestPeriod(e.periods, f.Periods, 0) == agrees
	}
	if !isRight {
		c.status = Conflict
		c.reason = fmt.Sprintf("This is the figure of %s, and %s is that of %s.", f.full(), level.text, now.full())
	}
}

var (
	fromWords = term.SetOf("from")
	lastWords = term.SetOf("last")
)
