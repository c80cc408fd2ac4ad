package figure

import (
	"math/bits"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A rivalry is the search for a fact that a claim describes better than the one that has its value.
type rivalry struct {
	*evidence
	claim *claim
	match *match
	words []term.Term

	best    *fact
	bestFit fit
}

// rivalOf returns a fact with another value that the words describe better than the match's, or nil.
func (e *evidence) rivalOf(c *claim, m *match, words []term.Term) *fact {
	if c.isOperand {
		return nil
	}
	r := &rivalry{evidence: e, claim: c, match: m, words: words}
	r.searchNeighbours()
	// Results and a person's words are compared with the files later, by standing.
	if f := m.fact; !f.isResult() && f.body.Kind != source.Calculation && !f.body.isStated {
		r.searchOtherTables()
		if r.best == nil && !f.isCell() {
			r.searchProse()
		}
	}
	if r.best != nil && c.equals(r.best) {
		return nil // the value is right, and that fact is weighed in its turn
	}
	if r.best != nil && e.isTaken(c, m, r.best, c.fitOf(r.best, words)) {
		return nil
	}
	return r.best
}

// searchNeighbours looks in the same table or sentence.
func (r *rivalry) searchNeighbours() {
	c, f := r.claim, r.match.fact
	neighbours := f.table.facts
	isUnrelated := r.match.specific == 0 && !sharesWord(r.words, f.Sentence)
	if f.body.isStated && !f.isCell() && isUnrelated && c.Mood <= mention.Present {
		neighbours = f.body.facts // a person may have given the right number in another sentence
	}
	r.effort += len(neighbours)
	isWanted := f.table.filter(r.words)
	for _, g := range neighbours {
		mayFit := isWanted(g) || g.Label == f.Label || !term.Specific(g.Own) || g.isNumbered
		playsSamePart := f.isCell() || g.Role == f.Role || g.Role == c.Role
		if !mayFit || !playsSamePart {
			continue
		}
		theirs := c.fitOf(g, r.words)
		// Sharing only a section's words makes no other row the one that is meant.
		isNamed := theirs.own != 0 || theirs.verbatim > 0 || g.Label == f.Label || len(g.Own) == 0
		isVaguer := g.Label == f.Label && theirs.period < r.match.period
		if isNamed && !isVaguer && theirs.beats(r.match.fit) {
			r.propose(g, theirs)
		}
	}
}

func (r *rivalry) searchOtherTables() {
	c, m, f := r.claim, r.match, r.match.fact
	// A citation says which file is meant, unless the claim asks for a scenario that this one does not have.
	isSettled := m.cited != 0 && m.scenario != differs && !c.setsOther(f)
	isWanted := f.table.filter(r.words)
	for _, b := range r.bodies {
		if b.isStated || b != f.body && (isSettled || r.isForeign(c, b) || r.isOutdated(b)) {
			continue
		}
		r.effort += len(b.facts)
		takesProse := c.Kind == mention.Date || m.isElsewhen && b == f.body
		for _, g := range b.facts {
			if !isWanted(g) || g.table == f.table || g.computed != nil || !g.isCell() && !takesProse {
				continue
			}
			if theirs := c.fitOf(g, r.words); r.reaches(g, theirs) {
				r.propose(g, theirs)
			}
		}
	}
}

// propose keeps a fact that fits better than the match's, if it can be what the claim means.
func (r *rivalry) propose(g *fact, theirs fit) {
	c, m, f := r.claim, r.match, r.match.fact
	isChange := c.Role == mention.Change
	switch {
	case g == f || g.Kind != f.Kind || g.Asked:
	case theirs.scenario == differs && m.scenario != differs:
	case c.mayBeChange() && f.Role == mention.Change && g.Role != mention.Change && g.Label == f.Label:
		// It is only the level of the row whose change is stated.
	case g.isBalance && theirs.own != 0 && g.Label == f.Label: // the balance after the payment that is named
	case g.isResult() && (!isNamedResult(g, theirs, m.fit) || isChange && g.isCopy):
	case !c.measuresAlike(g) && !r.isPlainlyAbout(g, theirs):
	case g.isCell() && f.isCell() && g.Label != f.Label && theirs.naming < named && m.own&m.specific != 0 &&
		c.Digits >= 4: // both rows are named in part, and so long a number is no accident
	case r.isOfAnother(c, g) && !r.isOfAnother(c, f):
	case r.best == nil || theirs.beats(r.bestFit),
		!r.bestFit.beats(theirs) && order(g, f) == 0 && order(r.best, f) != 0 && !c.equals(r.best):
		r.best, r.bestFit = g, theirs
	}
}

// isPlainlyAbout reports whether the claim is about one row and no other, even if that holds another kind of number.
func (r *rivalry) isPlainlyAbout(g *fact, theirs fit) bool {
	m := r.match
	if r.claim.Role != mention.Level || g.body != m.fact.body || theirs.naming != exactly {
		return false
	}
	// "Revenue was 14%" is not about "Profit as a share of revenue", though "Profit was 14%" may be.
	lacksHead := m.naming == partly && len(m.fact.Own) > 0 && !slices.ContainsFunc(r.words, m.fact.Own[0].Matches)
	hasMore := exceeds(theirs.specific, m.specific) || lacksHead && theirs.specific == m.specific
	isFuller := hasMore && (m.naming < named || theirs.verbatim > m.verbatim)
	return isFuller && (m.naming == unnamed || theirs.verbatim > 0 || r.claim.coveredBy(g, theirs))
}

// reaches reports whether a fact from another table is so clearly the one described that it counts as a rival.
// Many tables have a row called "Revenue", so it takes more than it does for a neighbour.
func (r *rivalry) reaches(g *fact, theirs fit) bool {
	c, m, f := r.claim, r.match, r.match.fact
	isSameFile := g.body == f.body
	if c.Kind == mention.Date {
		return isSameFile && exceeds(theirs.specific, m.specific) && m.naming < named
	}
	if m.isElsewhen && isSameFile && theirs.period > unknown && c.namesPeriod && m.specific != 0 {
		return includes(theirs.specific, m.specific) && theirs.naming >= m.naming && g.Role == f.Role
	}
	isNamed := g.isCell() && theirs.naming >= named && theirs.own != 0
	lacksNothing := theirs.period >= max(m.period, unknown) && c.Currency.Agrees(g.Currency) &&
		includes(theirs.specific, m.specific|c.sentenceMask(f, m.tier))
	areBothTotals := theirs.specific == 0 && m.specific == 0 && m.naming >= named
	if !isNamed || !lacksNothing || areBothTotals || c.Role == mention.Change {
		return false
	}
	switch {
	case theirs.period == agrees && m.period <= unknown:
		return true
	case theirs.scenario > max(m.scenario, unknown) && (m.scenario == differs || c.setsOther(f)):
		return true
	case !isSameFile && m.cited == 0 && r.citedIn(g, c.Cites) != 0:
		return true
	case !isSameFile && c.Digits >= 4 && m.specific != 0 && (theirs.period < agrees || !c.namesPeriod):
		return false // so long a number is no accident, and nothing says that the other file is meant
	case exceeds(theirs.specific, m.specific):
		return m.naming < named || theirs.naming == exactly && exceeds(theirs.own, m.own)
	}
	return m.naming < named && (f.isCell() || isSameFile && theirs.naming == exactly && theirs.period == agrees)
}

// searchProse looks for a number elsewhere in the same prose whose clause, sentence and heading fit better.
func (r *rivalry) searchProse() {
	c, m, f := r.claim, r.match, r.match.fact
	wide := func(g *fact) uint64 { return specificMask(slices.Concat(g.Sentence, g.Heading), r.words) }
	ours, wanted := wide(f), bitsOf(r.words)
	for _, g := range f.body.facts {
		if g.isCell() || g.table == f.table || g.words&wanted == 0 || !areAlike(f, g) {
			continue
		}
		theirs := c.fitOf(g, r.words)
		lacksNothing := includes(theirs.specific, m.specific) && includes(wide(g), ours) && theirs.period >= m.period
		if theirs.specific == 0 || !lacksNothing {
			continue
		}
		// Among a report's many amounts, some sentence always has one word more. Among a contract's terms, that tells.
		isUnrelated := ours|m.specific == 0 && m.cited == 0 && !sharesWord(r.words, f.prose())
		isOtherTerm := (monthsIn[f.Unit] > 0 || f.Counts != "" || isUnrelated) &&
			(exceeds(wide(g), ours) || exceeds(theirs.specific, m.specific))
		if isOtherTerm || m.period == differs && theirs.period > unknown {
			r.best = g
			return
		}
	}
}

func areAlike(f, g *fact) bool {
	isSameKind := g.Kind == f.Kind && g.Unit == f.Unit && g.Counts == f.Counts
	return isSameKind && g.Role == f.Role && (g.Currency == "") == (f.Currency == "")
}

// specificMask returns a bit for each of the words that one of the terms names.
func specificMask(terms, words []term.Term) (mask uint64) {
	for _, t := range terms {
		if !t.Generic {
			matching, _ := maskOf(t, words)
			mask |= matching
		}
	}
	return mask
}

// isNamedResult reports whether a claim names one result so fully that it cannot mean another.
func isNamedResult(g *fact, theirs, other fit) bool {
	if theirs.near == other.near {
		return theirs.period > other.period
	}
	words := len(g.Own) + len(g.Near) - count(len(g.Own) > 0)
	lacksNone := theirs.naming == exactly && bits.OnesCount64(theirs.near) >= words
	return lacksNone && exceeds(theirs.specific, other.specific)
}

// setsOther reports whether a claim names a scenario that a fact does not.
func (c *claim) setsOther(f *fact) bool {
	return c.Scenario != "" && c.Scenario != "actual" && f.Scenario == ""
}

// sentenceMask returns a bit for each of a claim's words that stands in the sentence of a fact from prose.
func (c *claim) sentenceMask(f *fact, tier int) uint64 {
	if f.isCell() {
		return 0
	}
	return specificMask(f.Sentence, c.tiers[tier])
}
