package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/collect"
)

// deriveFromRow works out a change whose two figures the text does not show, from the row that it names.
func (e *evidence) deriveFromRow(c *claim, claims []*claim) (verdict, bool) {
	if !c.mayBeChange() && c.Kind != mention.Multiple || c.Mood >= mention.Future {
		return verdict{}, false
	}
	level := *c
	level.Kind, level.Role, level.Unit, level.Counts = mention.Amount, mention.Level, "", ""
	if c.InPoints {
		level.Unit = "%"
	}
	now, fit := e.describedCell(&level)
	if shown := levelBeside(c, claims); shown != nil {
		now, fit = shown, level.fitOf(shown, level.subject())
	} else if now == nil || fit.own == 0 {
		return verdict{}, false
	} else if len(c.periods) != 1 {
		now = latestOfLine(&level, now)
	}
	before := e.baselineOf(&level, now)
	for _, g := range append([]*fact{before}, e.otherBaselines(&level, now)...) {
		if g == nil || c.Role == mention.Level && c.Kind == mention.Amount && c.Digits < 3 {
			continue
		}
		way := changeWays(c, now.operand(), g.operand())[0]
		if value, ok := way.gives(c); ok {
			c.Role = mention.Change
			return e.computedVerdict(c, value, way.working()), true
		}
	}
	if before == nil || c.Role != mention.Change && c.Kind != mention.Multiple {
		return verdict{}, false
	}
	if !level.coveredBy(now, fit) || c.status == Conflict {
		return verdict{}, false
	}
	reason := fmt.Sprintf("%s is %s, against %s for %s.",
		now.full(), now.writtenIn(c.Currency), before.writtenIn(c.Currency), before.when())
	if before.Scenario != now.Scenario {
		reason = fmt.Sprintf("%s is %s, against a %s of %s.",
			now.full(), now.writtenIn(c.Currency), before.Scenario, before.writtenIn(c.Currency))
	}
	return verdict{status: Conflict, reason: reason, instead: now}, true
}

// otherBaselines returns what else a change may be measured from, if the claim does not say: the year before,
// a period that the text names, the plan, or what a source's sentence compares the figure with.
func (e *evidence) otherBaselines(c *claim, now *fact) (found []*fact) {
	if c.Against != "" || len(c.Compared) > 0 {
		return nil
	}
	p, _ := now.period()
	named := slices.Concat(e.periods, shifted([]mention.Period{p}, 1, 0))
	for _, g := range now.table.facts {
		isEarlier := now.isCell() && isSameLine(now, g) && isSameLength(now, g) && order(g, now) < 0
		if isEarlier && bestPeriod(named, g.Periods, 0) == agrees || !now.isCell() && levelBefore(g) == now {
			found = append(found, g)
		}
	}
	if c.Digits >= 3 {
		planned := *c
		planned.Against = "budget"
		found = append(found, e.baselineOf(&planned, now))
	}
	return found
}

// levelBeside returns the fact whose change a claim states, if the claim's sentence gives that fact's figure.
func levelBeside(c *claim, claims []*claim) *fact {
	for _, other := range claims {
		if other.Group != c.Group || other.Role != mention.Level || other.Kind != mention.Amount {
			continue
		}
		isOfARow := other.status == Sourced && other.fact.computed == nil ||
			other.status == Calculated && other.fact.carried != nil // one of the books' numbers
		if isOfARow && c.Cell == nil && sharesWord(c.Own, other.Own) {
			return other.fact
		}
	}
	return nil
}

// deriveTotal adds up a column of records that a claim names, where the file has no total of its own.
func (e *evidence) deriveTotal(c *claim) (verdict, bool) {
	if !c.Totalled && (c.Digits < 4 || c.status == Conflict) || c.Kind != mention.Amount || c.Unit != "" {
		return verdict{}, false
	}
	type column struct {
		table   *table
		heading string
	}
	var columns []column
	cells := map[column][]operand{}
	for _, file := range e.Files {
		for _, f := range file.body.facts {
			isRecord := f.carried != nil && f.Kind == mention.Amount && f.Unit == "" && f.Column != "" && !f.Cell.Total
			if !isRecord || len(f.table.facts) > 200 {
				continue
			}
			namesColumn := len(without(f.Near, c.Own)) < len(f.Near)
			isMeant := namesColumn || sharesWord(c.Own, f.Sentence) || e.citedIn(f, c.Cites) != 0
			if !isMeant || c.namesPeriod && c.periods[0].Months == 1 && c.periodAgreement(f) == differs {
				continue
			}
			key := column{f.table, f.Column}
			columns, cells[key] = collect.Distinct(columns, key), append(cells[key], f.operand())
		}
	}
	for _, key := range columns {
		if ways := sumWays(c, cells[key]); len(ways) > 0 {
			if value, ok := ways[0].gives(c); ok && (c.Digits >= 3 || equal(value, c.Value)) {
				return e.computedVerdict(c, value, ways[0].working()), true
			}
		}
	}
	return verdict{}, false
}

// deriveCount counts the records of a sheet that is named after what a claim counts.
func (e *evidence) deriveCount(c *claim) (verdict, bool) {
	if c.Counts == "" {
		return verdict{}, false
	}
	for _, file := range e.Files {
		var records []*fact
		for _, f := range file.body.facts {
			isNew := len(records) == 0 || records[len(records)-1].Label != f.Label
			if isNew && f.carried != nil && !f.Cell.Total &&
				strings.EqualFold(strings.Trim(sheetOf(f.place), "'"), c.Counts) {
				records = append(records, f)
			}
		}
		if len(records) > 0 && c.Value == float64(len(records)) {
			work := &computed{formula: "the number of rows"}
			for _, f := range records {
				work.use(input{fact: f})
			}
			return e.standing(c, &match{fact: resultOf(c, c.Value, work)}), true
		}
	}
	return verdict{}, false
}

func latestOfLine(c *claim, f *fact) *fact {
	latest := f
	for _, g := range f.table.facts {
		if isSameLine(f, g) && isSameLength(f, g) && order(g, latest) > 0 && c.periodAgreement(g) != differs {
			latest = g
		}
	}
	return latest
}

func isSameLength(a, b *fact) bool {
	p, _ := a.period()
	q, _ := b.period()
	return p.Grain == q.Grain
}

// baselineOf returns the fact that a claim compares another with: the budget's, a named period's, or the one before.
func (e *evidence) baselineOf(c *claim, now *fact) (before *fact) {
	if c.Against != "" {
		planned := *c
		planned.scenario = c.Against
		if p, ok := now.period(); ok {
			planned.periods = []mention.Period{p}
		}
		g, fit := e.described(&planned)
		if g != nil && fit.scenario > unknown && (fit.naming >= named || sharesWord(g.Own, now.Own)) {
			return g
		}
		return nil
	}
	now = e.cellBehind(now)
	for _, g := range e.factsBeside(now) {
		switch {
		case g == now || !isSameLine(now, g) || !isSameLength(now, g):
		case len(c.Compared) > 0 && bestPeriod(c.Compared, g.Periods, g.body.fiscalLag) == agrees:
			return g
		case len(c.Compared) > 0 || order(g, now) >= 0 || len(c.periods) > 1 && c.periodAgreement(g) != agrees:
		case before == nil || order(g, before) > 0:
			before = g
		}
	}
	return before
}
