package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// described returns the fact of a file that a claim's words describe best, whatever its value.
// Of those that fit alike it takes one with the claim's value, or else the latest.
func (e *evidence) described(c *claim) (*fact, fit) { return e.describedAmong(c, false) }

// describedCell is described for the cells of tables only.
func (e *evidence) describedCell(c *claim) (*fact, fit) { return e.describedAmong(c, true) }

func (e *evidence) describedAmong(c *claim, onlyCells bool) (best *fact, bestFit fit) {
	words := c.subject()
	var within *table
	var isWanted func(*fact) bool
	wanted := bitsOf(words)
	for _, b := range e.bodies {
		if b.isStated || b.Kind == source.Knowledge || b.Kind == source.Calculation || e.isForeign(c, b) {
			continue
		}
		e.effort += len(b.facts)
		for _, g := range b.facts {
			if g.words&wanted == 0 || onlyCells && !g.isCell() {
				continue
			}
			if g.table != within {
				within, isWanted = g.table, g.table.filter(words)
			}
			if !isWanted(g) || !c.measuresAlike(g) || g.computed != nil && !g.isCopy && g.carried == nil {
				continue
			}
			fit := c.fitOf(g, words)
			isDescribed := fit.naming >= partly && fit.specific != 0 && fit.period != differs && fit.scenario != differs
			if !isDescribed || !c.Currency.Agrees(g.Currency) || g.Role == mention.Change && c.Role != mention.Change {
				continue
			}
			isBetter := best == nil || fit.beats(bestFit) || !bestFit.beats(fit) && e.isPreferred(c, g, best)
			if best != nil && e.isOfAnother(c, g) != e.isOfAnother(c, best) && fit.specific == bestFit.specific {
				isBetter = e.isOfAnother(c, best)
			}
			if isBetter && e.otherEntity(c, g) == "" && e.successorOf(g) == nil && !e.isRestated(g) {
				best, bestFit = g, fit
			}
		}
	}
	return best, bestFit
}

func (e *evidence) isPreferred(c *claim, g, than *fact) bool {
	isCited := func(f *fact) bool { return e.citedIn(f, c.Cites) != 0 || e.ofSameFile(f, c.Cites) != 0 }
	isLatest := order(g, than)
	if c.hasYear() {
		isLatest = 0
	}
	return cmp.Or(isLatest, count(c.equals(g))-count(c.equals(than)), count(isCited(g))-count(isCited(than)),
		count(g.isCell())-count(than.isCell()), count(e.wasShown(g))-count(e.wasShown(than))) > 0
}

// coveredBy reports whether a fact's labels account for every word of a claim's subject,
// so that "revenue without Northwind" is not taken for revenue.
func (c *claim) coveredBy(g *fact, fit fit) bool {
	for i, t := range c.subject() {
		isCovered := i < 64 && fit.near&(1<<i) != 0 ||
			slices.ContainsFunc(slices.Concat(g.Sentence, asides), t.Matches)
		if !t.Generic && !isCovered && !mention.IsScenario(t) {
			return false
		}
	}
	return fit.naming >= named
}

// otherPeriod returns the fact in the same row that has the claim's period or scenario, where no words led to it.
func (e *evidence) otherPeriod(c *claim, m *match) *fact {
	f := m.fact
	if len(c.periods) == 0 || c.isOperand {
		return nil
	}
	for _, g := range f.table.facts {
		if g != f && isSameLine(f, g) && c.measuresAlike(g) && c.periodAgreement(g) == agrees && !c.equals(g) {
			return g
		}
	}
	return nil
}

// isSameLine reports whether two facts of one table are about the same thing, perhaps at different times.
func isSameLine(a, b *fact) bool {
	return slices.Equal(a.Own, b.Own) && slices.Equal(a.Near, b.Near) && a.Unit == b.Unit && a.Scenario == b.Scenario &&
		(a.Role == mention.Change) == (b.Role == mention.Change)
}

// cellBehind returns the cell of a file that a tool's fact repeats, or else the fact itself.
func (e *evidence) cellBehind(f *fact) *fact {
	if f.carried == nil || f.place == "" || f.body.ID == 0 {
		return f
	}
	for _, file := range e.Files {
		for _, cell := range file.body.near(f.Kind, f.position(), slack*math.Abs(f.Value)) {
			if cell.place == f.place && file.body.Title == f.carried.Document {
				return cell
			}
		}
	}
	return f
}
