package figure

import (
	"math"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// agrees reports whether a claim and a fact have more in common than their digits.
// The fewer the digits, and the more numbers there are to meet by chance, the more it takes.
func (e *evidence) agrees(c *claim, m *match) bool {
	f := m.fact
	isShown := e.wasShown(f) || m.isInCitedFile
	switch {
	case isLooselyNamed(c, m):
		return false
	case namesRow(c, m):
		return isShown || m.period == agrees || c.unlikelyByChance(len(f.table.facts))
	case namesColumnAndRow(c, m):
		return true
	case c.copiesExactly(f) && c.quotesProfile() && c.Unit != "" && c.Unit == f.Unit:
		return true
	case !isShown && !c.unlikelyByChance(len(f.body.facts)):
		return false
	case c.isOperand:
		return c.unlikelyByChance(len(f.table.facts)/10) || m.specific != 0
	case c.isSmallCount() && !f.isCell() && f.computed == nil:
		return countsTheSame(c, m)
	case m.specific == 0 && !f.isResult() && clashes(c.tiers[0], f.around()) && !e.echoes(c, f):
		return false
	case m.cited != 0 && c.unlikelyByChance(e.sizes[m.cited]), e.continues(c, m):
		return true
	case e.echoes(c, f) && c.Bound == 0:
		return true
	case f.carried != nil && f.carried.ConfirmedBy != "": // a person's name stands only behind what they confirmed
		hasNoSubject := !term.Specific(c.tiers[0]) || len(f.around()) == 0
		return sharesWord(c.subject(), f.around()) || c.copiesExactly(f) && hasNoSubject
	case f.body.isStated && f.body.Kind != source.Company:
		return repeatsPerson(c, f)
	case f.isResult() && !f.isCopy:
		isTelling := c.unlikelyByChance(len(f.table.facts)/10) && (c.Digits > 1 || m.cited != 0)
		return isTelling || m.specific != 0 && m.cited != 0
	}
	return e.agreesInPart(c, m)
}

// agreesInPart is for a fact whose label the claim does not have in full.
func (e *evidence) agreesInPart(c *claim, m *match) bool {
	f, subject := m.fact, c.subject()
	isExact := c.copiesExactly(f)
	touchesLabels := (m.specific != 0 || m.naming >= named) && (m.isDirect(c) || f.isCell() || c.Digits > 2)
	switch {
	case !f.isCell() && isExact && c.Kind == mention.Amount && sharedWords(subject, f.prose()) >= 2:
		return true
	case m.specific&m.own != 0 && m.isDirect(c):
		hasMoreWords := bits.OnesCount64(m.specific) >= 2 || isMostOf(m, c)
		return isExact && c.Mood != mention.Supposed || c.Digits >= 3 || m.cited != 0 || hasMoreWords
	case !term.Specific(subject) && term.Spending(subject) && f.isCell() && f.Cell.Total:
		isOfCosts := term.Spending(f.around()) || term.Spending(term.Of(f.body.Title))
		return isOfCosts && c.unlikelyByChance(len(f.table.facts))
	case touchesLabels || sharesWord(subject, f.Sentence) || e.isUnderHeading(c, f):
		isSharp := c.Digits > 1 || isExact && (m.cited != 0 || c.Currency == "")
		return isSharp && c.unlikelyByChance(len(f.table.facts)/2)
	}
	// With no word in common, it takes the period or the file's name, and many digits.
	namesPeriod := m.period == agrees && c.namesPeriod && c.Digits >= 3+count(term.Specific(c.tiers[0]))
	namesFile := isExact && !hasConcept(c.tiers[0]) && c.namesFileOf(f)
	if !namesPeriod && !namesFile {
		return false
	}
	alike := 0
	for _, g := range f.body.facts {
		alike += count(g.Unit == f.Unit && g.Kind == f.Kind)
	}
	return c.unlikelyByChance(alike)
}

// isDirect reports whether the words that fit are the claim's own, or stand in for a claim that has none.
func (m *match) isDirect(c *claim) bool {
	isTablesCorner := m.tier == 1 && c.Cell != nil && len(c.Own) == 0 // which names rows that are only periods
	return m.tier == 0 || isTablesCorner || !term.Specific(c.tiers[0])
}

// copiesExactly reports whether a claim gives all of a fact's digits, and not as a bound.
func (c *claim) copiesExactly(f *fact) bool { return c.isExactly(f) && c.Bound == 0 }

// around returns all the terms that label a fact.
func (f *fact) around() []term.Term { return slices.Concat(f.Own, f.Near, f.Sentence) }

// isLooselyNamed reports whether a round amount has a row's name, but more besides: "churned revenue" is not revenue.
func isLooselyNamed(c *claim, m *match) bool {
	isRound := c.Digits <= 2 && !c.copiesExactly(m.fact) && m.fact.computed == nil
	hasNothingElse := m.cited == 0 && m.period < agrees && m.verbatim == 0
	return isRound && hasNothingElse && m.naming >= named && !isMostOf(m, c)
}

func namesRow(c *claim, m *match) bool {
	const smallTable = 400 // in which even "Total" names a row
	isTelling := m.specific != 0 || m.verbatim > 0 || m.naming == exactly && len(m.fact.table.facts) < smallTable
	return m.naming >= named && m.isDirect(c) && isTelling
}

// namesColumnAndRow reports whether the clause names a cell's column, and the words around it the row.
func namesColumnAndRow(c *claim, m *match) bool {
	namesColumn := m.fact.isCell() && m.tier == 0 && m.specific&^m.own != 0
	return namesColumn && c.copiesExactly(m.fact) && c.fitOf(m.fact, slices.Concat(c.Sentence, c.context)).naming >= partly
}

func (c *claim) isSmallCount() bool {
	return c.Currency == "" && c.Unit == "" && c.Step == 1 && math.Abs(c.Value) < 10
}

// countsTheSame reports whether a small number in prose counts what a claim does. Any text has a 1 or a 2 somewhere.
func countsTheSame(c *claim, m *match) bool {
	if m.fact.Counts == "" {
		return m.specific != 0 && strings.HasSuffix(m.fact.Label, c.text) // "Offices: 3"
	}
	return sharesWord(term.Of(m.fact.Counts), c.subject())
}

// repeatsPerson reports whether a claim takes up a number that a person gave. An answer may well put it in other words.
func repeatsPerson(c *claim, f *fact) bool {
	assertsOtherThing := c.Mood == mention.Past || hasConcept(c.tiers[0])
	return sharesWord(c.subject(), f.around()) || c.copiesExactly(f) && (c.Digits >= 3 || !assertsOtherThing)
}

// prose returns the terms of a fact's sentence, and of the sentence or heading before it.
func (f *fact) prose() []term.Term {
	if len(f.Above) == 0 {
		return f.Sentence
	}
	return slices.Concat(f.Sentence, f.Above[0])
}

// sharedWords counts the different things that two lists of terms both name.
func sharedWords(a, b []term.Term) (n int) {
	for i, t := range a {
		n += count(!t.Generic && !slices.ContainsFunc(a[:i], t.Matches) && slices.ContainsFunc(b, t.Matches))
	}
	return n
}

// isMostOf reports whether a fact has at least half of the words with which a claim names its subject.
func isMostOf(m *match, c *claim) bool {
	return 2*bits.OnesCount64(m.specific)+count(c.Digits > 1) > bits.OnesCount64(specificOf(c.tiers[m.tier]))
}

func hasConcept(terms []term.Term) bool {
	return slices.ContainsFunc(terms, func(t term.Term) bool { return t.Concept != 0 })
}

func (e *evidence) isUnderHeading(c *claim, f *fact) bool {
	return c.Digits >= 3 && slices.ContainsFunc(f.Above, func(above []term.Term) bool {
		return sharesWord(c.subject(), above)
	})
}

// echoes reports whether a claim shares a word with the name that a model gave to a result.
func (e *evidence) echoes(c *claim, f *fact) bool {
	return sharesWord(c.tiers[0], e.aliases[f]) || f.computed != nil && sharesWord(c.tiers[0], f.names)
}

// namesFileOf reports whether a claim, or the question that it answers, has a word of the name of a fact's file.
func (c *claim) namesFileOf(f *fact) bool {
	if f.body.Kind != source.Document {
		return false
	}
	name := term.Of(strings.TrimSuffix(f.body.Title, path.Ext(f.body.Title)))
	return sharesWord(without(name, anyFile), slices.Concat(c.Own, c.context))
}

var anyFile = term.Of("page copy final draft export")
