package figure

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// A match is a fact that has a claim's value, and how well it bears the claim out.
type match struct {
	fit
	fact          *fact
	cited         int64 // the cited source that shows it, or 0
	isInCitedFile bool
	tier          int // which of the claim's tiers of words the fit is for
	// objection is why the fact does not support the claim; empty if nothing speaks against it.
	objection string
	rival     *fact // that the claim describes better
	supports  bool
}

// mostMatches bounds how many facts with the right value are weighed for one claim.
const mostMatches = 60

// judge compares a claim with every fact that has its value.
func (e *evidence) judge(c *claim) verdict {
	if c.Kind == mention.Multiple {
		return e.judgeMultiple(c)
	}
	if wrong := wrongWeekday(c, e.Text); wrong != "" {
		return verdict{status: Conflict, reason: wrong}
	}
	var best, objected, misread *match
	var accepted verdict
	for _, f := range e.candidates(c) {
		m := e.weigh(c, f)
		if m.isMisread(c) {
			misread = m
		}
		switch {
		case m.supports:
			v := e.standing(c, m)
			if best == nil || isBetter(v, m, accepted, best) {
				best, accepted = m, v
			}
		case m.objection != "" && (objected == nil || compareMatches(m, objected) > 0):
			objected = m
		}
	}
	if best != nil {
		if !isOverruled(c, best, misread) {
			return accepted
		}
		objected = misread
	}
	if c.Kind == mention.Date {
		if v, ok := e.judgeEvent(c); ok {
			return v
		}
	}
	return e.unsupported(c, objected)
}

// isMisread reports whether a claim has this very fact's digits and subject, but another currency or unit.
func (m *match) isMisread(c *claim) bool {
	if m.objection == "" || !c.isExactly(m.fact) || unitObjection(c, m.fact) == "" {
		return false
	}
	return m.cited != 0 || m.specific != 0 || c.namesFileOf(m.fact)
}

// isOverruled reports whether a supporting fact only lacks the currency or the unit
// that another fact about the same thing has, and that the claim gets wrong.
func isOverruled(c *claim, best, misread *match) bool {
	if misread == nil {
		return false
	}
	citesBest, citesMisread := best.cited != 0, misread.cited != 0
	if citesBest && !citesMisread || c.Digits < 3 && (citesBest || !citesMisread) {
		return false
	}
	f, g := best.fact, misread.fact
	lacksCurrency := f.Currency == "" && !c.Currency.Agrees(g.Currency)
	lacksRate := perOf(f) == "" && perOf(g) != "" && c.Per != "" && c.Per != perOf(g)
	return lacksCurrency || lacksRate
}

// candidates returns the facts that have a claim's value, those that share a word with it first.
func (e *evidence) candidates(c *claim) []*fact {
	words := bitsOf(c.subject())
	var found []*fact
	quotesProfile := c.quotesProfile()
	for _, b := range e.bodies {
		if quotesProfile && b.Title != ProfileTitle {
			continue
		}
		e.effort += len(b.facts)
		for _, f := range b.facts {
			if c.equals(f) && !f.Asked {
				found = append(found, f)
			}
		}
	}
	if len(found) > mostMatches {
		rank := func(f *fact) int { return bits.OnesCount64(f.words&words)*2 + count(e.wasShown(f)) }
		slices.SortStableFunc(found, func(a, b *fact) int { return rank(b) - rank(a) })
	}
	return found[:min(len(found), mostMatches)]
}

// isBetter reports whether one supporting fact is to be bound in place of another.
func isBetter(v verdict, m *match, than verdict, other *match) bool {
	rank := func(s Status) int {
		return slices.Index([]Status{Untraced, Assumed, Conflict, Stale, Stated, Sourced}, s)
	}
	if v.status == Calculated || than.status == Calculated {
		rank = func(s Status) int { return count(s.Traced()) }
	}
	return cmp.Or(rank(v.status)-rank(than.status), compareMatches(m, other)) > 0
}

func compareMatches(a, b *match) int {
	return cmp.Or(
		count(a.cited != 0 || a.isInCitedFile)-count(b.cited != 0 || b.isInCitedFile),
		count(a.cited != 0)-count(b.cited != 0),
		b.tier-a.tier,
		bits.OnesCount64(a.specific)-bits.OnesCount64(b.specific),
		int(a.period-b.period),
		int(a.naming-b.naming),
		int(a.scenario-b.scenario),
		count(a.fact.isCell())-count(b.fact.isCell()),
	)
}

// count returns 1 for yes, and 0 for no.
func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// weigh decides whether one fact that has a claim's value supports it.
func (e *evidence) weigh(c *claim, f *fact) *match {
	m := &match{fact: f, cited: e.citedIn(f, c.Cites), isInCitedFile: e.ofSameFile(f, c.Cites) != 0}
	for m.tier = range c.tiers {
		words := c.tiers[m.tier]
		m.fit = c.fitOf(f, words)
		if len(words) == 0 && m.verbatim == 0 {
			continue
		}
		m.rival = e.rivalOf(c, m, words)
		if m.rival != nil || m.specific != 0 || m.naming >= named || m.tier == 0 && e.echoes(c, f) {
			break
		}
		if f.isResult() && term.Specific(words) {
			break // a model's names for its results are too loose to compare with words from further off
		}
	}
	if m.rival != nil && m.isHint(c) {
		m = cmp.Or(e.namedFurtherOff(c, *m), m)
	}
	if m.rival == nil {
		m.rival = otherRecord(c, m)
	}
	m.objection = e.objection(c, m)
	if m.objection == "" && m.rival == nil && m.period < agrees {
		m.rival = e.otherPeriod(c, m)
	}
	if m.objection == "" && m.rival != nil {
		m.objection = e.mistaken(c, f, m.rival)
	}
	// A tool shows only a few of a file's cells, and the row that is meant may be among the others.
	if cell := e.cellBehind(f); cell != f && m.objection == "" {
		there := e.weigh(c, cell)
		isInFile := there.rival != nil && there.rival.body == cell.body
		if isInFile && (isSameLine(cell, there.rival) || m.naming <= there.naming) {
			m.rival, m.objection = there.rival, there.objection
		}
	}
	m.supports = m.objection == "" && e.agrees(c, m)
	return m
}
