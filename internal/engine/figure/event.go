package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var crossingWords = term.SetOf(`breach breaches breached out cross crosses even profitable
	negative positive zero instead below sooner earlier later`)

// judgeEvent gives a verdict on a date that no source states as a value. It may be the month in
// which a series crosses a line, or the period of a row that the sentence is about.
func (e *evidence) judgeEvent(c *claim) (verdict, bool) {
	if c.When.Grain == quantity.Monthly && c.says(crossingWords) {
		return e.judgeCrossing(c)
	}
	for _, b := range e.bodies {
		for _, f := range b.facts {
			periods := mention.Joined(f.RowPeriods, f.Periods)
			isThen := slices.ContainsFunc(periods, func(p mention.Period) bool {
				return c.When.Describes(p) && p.Grain >= c.When.Grain || p.To == c.When.To && p.Dated()
			})
			if isThen && !f.Asked && e.wasShown(f) && f.computed == nil &&
				(sharesWord(c.Own, f.Own) || !c.Event && sharesWord(c.Own, f.Sentence)) {
				return e.standing(c, &match{fact: f}), true
			}
		}
	}
	return verdict{}, false
}

// judgeCrossing looks for a monthly series that first passes zero, or an amount that the sentence
// names, in the claim's month.
func (e *evidence) judgeCrossing(c *claim) (verdict, bool) {
	var other *fact
	for _, series := range e.series(c) {
		for _, line := range e.thresholds(c) {
			at := slices.IndexFunc(series, func(f *fact) bool {
				return (f.amount() < line.amount()) != (series[0].amount() < line.amount())
			})
			if at < 0 {
				continue
			}
			if p, _ := series[at].period(); !c.When.Describes(p) {
				if other == nil && line.body != nil {
					other = series[at]
				}
				continue
			}
			work := &computed{formula: "the first month beyond " + line.written()}
			work.use(input{fact: series[at]})
			if line.body != nil {
				work.use(input{fact: line})
			}
			if drawn := e.drawnLine(c); drawn != nil {
				drawn.isDropped = true
			}
			f := &fact{computed: work, place: series[at].place}
			f.Kind, f.When = mention.Date, c.When
			(&body{}).add(f, &table{})
			return e.standing(c, &match{fact: f}), true
		}
	}
	if other == nil {
		return verdict{}, false
	}
	reason := fmt.Sprintf("The figures first cross that line in %s, when %s is %s.",
		other.when(), other.name(), other.written())
	return verdict{status: Conflict, reason: reason, instead: other}, true
}

var defaultSeries = term.Of("cash")

// series returns, in order of time, the monthly figures of each line that a claim cites or may be about.
func (e *evidence) series(c *claim) (all [][]*fact) {
	const mostSeries = 40
	for _, b := range e.bodies {
		for _, f := range b.facts {
			p, _ := f.period()
			if p.Grain != quantity.Monthly || f.Kind != mention.Amount || !f.isCell() || f.Role == mention.Change ||
				!e.wasShown(f) {
				continue
			}
			isAbout := sharesWord(f.Own, c.Own) || sharesWord(f.Own, defaultSeries) || f.computed != nil ||
				len(e.aliases[f]) > 0 && e.citedIn(f, c.Cites) != 0
			if !isAbout {
				continue
			}
			i := slices.IndexFunc(all, func(series []*fact) bool {
				return series[0].table == f.table && isSameLine(series[0], f)
			})
			if i >= 0 {
				all[i] = append(all[i], f)
			} else if len(all) < mostSeries {
				all = append(all, []*fact{f})
			}
		}
	}
	for _, series := range all {
		slices.SortStableFunc(series, order)
	}
	return all
}

// thresholds returns the amounts that a claim's sentence names, such as a covenant, or else zero.
func (e *evidence) thresholds(c *claim) (lines []*fact) {
	const mostLines = 8
	for _, b := range e.bodies {
		for _, f := range b.facts {
			isLimit := f.Kind == mention.Amount && f.Unit == "" && len(f.Periods) == 0 && math.Abs(f.amount()) >= 100 &&
				f.computed == nil
			if isLimit && len(lines) < mostLines && !f.Asked && sharesWord(without(c.Own, defaultSeries), f.Own) {
				lines = append(lines, f)
			}
		}
	}
	if drawn := e.drawnLine(c); drawn != nil {
		line := &fact{}
		line.Number = drawn.Number
		return []*fact{line}
	}
	if len(lines) == 0 || !c.says(breaching) && c.Role != mention.Baseline {
		lines = append(lines, &fact{})
	}
	return lines
}

// drawnLine returns the amount in "falls below $1M in June", if no source gives it. The sentence itself draws that line.
func (e *evidence) drawnLine(c *claim) *claim {
	for _, other := range e.claims {
		if other.Group == c.Group && other.Bound < 0 && other.Currency != "" && !other.status.Traced() && c.says(breaching) {
			return other
		}
	}
	return nil
}

var breaching = term.SetOf("breach breaches breached below")
