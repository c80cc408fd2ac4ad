package figure

import (
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// This file has what the figures and the words around a claim show of it, where its own words show too little.

// around returns the other claims of a claim's paragraph, list or table, the nearest few only.
func (e *evidence) around(c *claim) (near []*claim) {
	const reach = 8
	at, found := slices.BinarySearchFunc(e.claims, c.Start, func(other *claim, start int) int {
		return other.Start - start
	})
	if !found || e.claims[at] != c {
		return nil
	}
	for _, other := range e.claims[max(0, at-reach):min(len(e.claims), at+reach+1)] {
		if other != c && other.Block == c.Block {
			near = append(near, other)
		}
	}
	return near
}

// isTaken reports whether a claim cannot mean a rival, because a figure beside it does.
// The words that lead to the rival are then that figure's.
func (e *evidence) isTaken(c *claim, m *match, g *fact, theirs fit) bool {
	namesIt := m.tier == 0 && theirs.own != 0
	if namesIt && g.Column != "" && g.Label != m.fact.Label && m.fact.isCell() && !m.fact.Cell.Total {
		return false // it names a record, and has another record's figure
	}
	isOtherColumn := g.isCell() && g.Label == m.fact.Label && g.Column != m.fact.Column && g.carried != nil
	isOtherSubject := !namesIt && g.Label != m.fact.Label && term.Specific(c.Own)
	isOtherTime := theirs.period == differs && m.period == agrees && !namesIt
	return slices.ContainsFunc(e.around(c), func(other *claim) bool {
		switch {
		case other.Group == c.Group && c.Cell == nil:
			return other.states(g) || (isOtherColumn || isOtherSubject || isOtherTime) && other.statesLineOf(g)
		case other.Group == c.Group-1:
			return isOtherSubject && other.states(g)
		}
		return false
	})
}

// states reports whether a claim has a fact's value, and words that fit it.
func (c *claim) states(f *fact) bool {
	if !c.equals(f) {
		return false
	}
	fit := c.fitOf(f, c.subject())
	return fit.specific != 0 && fit.period != differs && fit.scenario != differs
}

// statesLineOf reports whether a claim states a fact, or the same thing at another time.
func (c *claim) statesLineOf(f *fact) bool {
	const longList = 2000
	return len(f.table.facts) < longList && slices.ContainsFunc(f.table.facts, func(g *fact) bool {
		return g.Label == f.Label && isSameLine(f, g) && c.states(g)
	})
}

// isHint reports whether a match's rival was found by words that may be about something else: those of the rest of
// the sentence or of the sentence before, or "a profit". Words further off may then know better.
func (m *match) isHint(c *claim) bool {
	if c.Cell != nil || m.own&m.specific != 0 {
		return false
	}
	if m.tier == 0 {
		isOwned := c.says(possessives) && sharesWord(c.Own, m.fact.Sentence) // "its sales", of a table of sales
		return isOwned || c.Sign != 0 && !term.Specific(without(c.Own, profitOrLoss))
	}
	return m.tier < len(c.tiers)-1-len(c.Above)+count(c.Follows)
}

var possessives = term.SetOf("its their")

// namedFurtherOff returns the match for the first later tier that names its fact and no rival, or nil.
func (e *evidence) namedFurtherOff(c *claim, m match) *match {
	for m.tier++; m.tier < len(c.tiers); m.tier++ {
		m.fit = c.fitOf(m.fact, c.tiers[m.tier])
		if m.own&m.specific == 0 {
			continue
		}
		if m.rival = e.rivalOf(c, &m, c.tiers[m.tier]); m.rival == nil {
			return &m
		}
	}
	return nil
}

// otherRecord returns the cell of the row that a claim is about, where its own words name only
// a column, as in "They have 310 seats", and the words around it name another row than the fact's.
func otherRecord(c *claim, m *match) *fact {
	f := m.fact
	if !f.isCell() || f.Column == "" || f.computed != nil || m.tier > 0 || m.own != 0 || m.specific == 0 ||
		f.Cell.Total || f.isBalance || c.isOperand || !term.Specific(f.Own) {
		return nil
	}
	for _, words := range c.tiers[1:] {
		if sharesWord(f.Own, words) {
			return nil
		}
		isWanted := f.table.filter(words)
		for _, g := range f.table.facts {
			if g.Column == f.Column && isWanted(g) && c.fitOf(g, words).naming >= named && !c.equals(g) {
				return g
			}
		}
	}
	return nil
}

// continues reports whether a claim that names nothing new gives another figure of the row,
// or of the sentence, that a figure before it was traced to.
func (e *evidence) continues(c *claim, m *match) bool {
	f := m.fact
	if !c.copiesExactly(f) || f.computed != nil || c.Digits < 2 && m.period < agrees && m.scenario < agrees {
		return false
	}
	isNew := slices.ContainsFunc(c.Own, func(t term.Term) bool { return !t.Generic && !mention.IsScenario(t) })
	return slices.ContainsFunc(e.around(c), func(other *claim) bool {
		g := other.fact
		switch {
		case other.status != Sourced || g == f || g.computed != nil:
			return false
		case other.Group != c.Group && isNew, c.Role != mention.Baseline && isNew && f.isCell():
			return false
		case f.isCell():
			return term.Specific(f.Own) && slices.Equal(f.Own, g.Own)
		}
		return g.body == f.body && g.Block == f.Block && !g.isCell()
	})
}

// isPartOfLabel reports whether an untraced number only repeats the heading of another figure
// of its sentence, as the 60 does in "$5,340 is over 60 days late".
func isPartOfLabel(c *claim, claims []*claim) bool {
	if c.status != Untraced || c.Kind != mention.Amount || c.Currency != "" || c.Unit == "%" {
		return false
	}
	return slices.ContainsFunc(claims, func(other *claim) bool {
		return other.Group == c.Group && other.status == Sourced && other.fact.isCell() &&
			slices.Contains(term.Words(other.fact.Label+" "+other.fact.Column), c.text)
	})
}
