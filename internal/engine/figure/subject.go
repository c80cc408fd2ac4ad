package figure

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A naming is how fully some words name a fact's label.
type naming int

const (
	unnamed naming = iota
	partly         // they share a word that names something
	named          // they lack only words such as "total" and "expenses"
	exactly        // they have all its words
)

// A fit is how well some words describe a fact. Each mask has a bit for each of the words.
type fit struct {
	naming   naming
	own      uint64 // those in its label
	near     uint64 // those in its label, its section or its column
	literal  uint64 // those among near that are no synonyms
	specific uint64 // those among near that name something, and tell its row from most others
	context  uint64 // of the words above the claim and in the question, those among its near terms
	verbatim int    // the length of its label, if the claim has that letter for letter
	period   agreement
	scenario agreement
	isQuoted bool // its label has a number in it, and the sentence has that label letter for letter
	// isElsewhen marks a fact with no period of its own, whose heading or sentence is about another than the claim.
	isElsewhen bool
}

// bitsOf returns a bit for each term. Terms that match share one.
func bitsOf(terms []term.Term) (set uint64) {
	for _, t := range terms {
		hash := uint(len(t.Stem))
		for i := range len(t.Stem) {
			hash = hash*31 + uint(t.Stem[i])
		}
		set |= 1 << (hash % 48)
		if t.Concept != 0 {
			set |= 1 << (48 + t.Concept%16)
		}
	}
	return set
}

func sharesWord(a, b []term.Term) bool {
	return slices.ContainsFunc(a, func(t term.Term) bool { return !t.Generic && slices.ContainsFunc(b, t.Matches) })
}

// maskOf returns a bit for each of the words that a term matches, and for each that has its very stem.
func maskOf(t term.Term, words []term.Term) (matching, literal uint64) {
	for i, word := range words[:min(len(words), 64)] {
		if word.Matches(t) {
			matching |= 1 << i
			if word.Stem == t.Stem {
				literal |= 1 << i
			}
		}
	}
	return matching, literal
}

// isCommon reports whether a word is in so many rows of a table that it names none.
func (t *table) isCommon(word term.Term) bool {
	const few = 12
	return t.spread[word.Stem] > max(few, t.rows/4)
}

// filter returns a quick test of whether a fact has one of the words, so that only a few rows are compared in full.
// It passes over generic words where there are others, and in a long list over those that most rows have.
func (t *table) filter(words []term.Term) func(*fact) bool {
	const longList = 400
	if term.Specific(words) {
		words = slices.DeleteFunc(slices.Clone(words), func(word term.Term) bool { return word.Generic })
	}
	if len(t.facts) > longList {
		words = slices.DeleteFunc(slices.Clone(words), t.isCommon)
	}
	wanted := bitsOf(words)
	isWanted := func(word term.Term) bool { return slices.ContainsFunc(words, word.Matches) }
	return func(f *fact) bool {
		return f.words&wanted != 0 && (slices.ContainsFunc(f.Own, isWanted) || slices.ContainsFunc(f.Near, isWanted))
	}
}

// label returns the terms that name a fact. A row that is only a period or "Total" goes by its column or its table.
func (f *fact) label() []term.Term {
	if len(f.Own) == 0 && f.isCell() && !f.Cell.Total {
		return f.Near
	}
	return f.Own
}

func (c *claim) fitOf(f *fact, words []term.Term) fit {
	if c.effort != nil {
		*c.effort += fitEffort
	}
	out := fit{period: c.periodAgreement(f), scenario: c.scenarioAgreement(f)}
	out.isElsewhen = out.period == unknown && len(f.Periods) == 0 &&
		bestPeriod(c.periods, f.Implied, f.body.fiscalLag) == differs
	note := func(t term.Term) (matching uint64) {
		matching, literal := maskOf(t, words)
		out.near |= matching
		out.literal |= literal
		if !t.Generic && !f.table.isCommon(t) {
			out.specific |= matching
		}
		context, _ := maskOf(t, c.context)
		out.context |= context
		return matching
	}
	label := f.label()
	lacksAny, lacksSpecific := false, false
	for _, t := range label {
		matching := note(t)
		out.own |= matching
		lacksAny = lacksAny || matching == 0
		lacksSpecific = lacksSpecific || matching == 0 && !t.Generic
	}
	isPartly := out.specific != 0
	for _, t := range f.Near {
		note(t)
	}
	isBareTotal := f.isCell() && f.Cell.Total && !term.Specific(label)
	if isBareTotal && len(f.Above) > 0 {
		for _, t := range f.Above[0] {
			note(t)
		}
	}
	if (out.own != 0 || len(f.Own) == 0) && len(f.plainLabel) > 2 && containsPhrase(c.phrase, f.plainLabel) {
		out.verbatim = len(f.plainLabel)
	}
	// A number in a label, as in "31 to 60 days", cuts the claim's clause short, so its whole sentence is searched.
	out.isQuoted = f.isNumbered && containsPhrase(c.passage, f.plainLabel)
	// Text from a PDF may have lost its spaces.
	isRunTogether := len(f.Own) == 1 && len(f.Own[0].Stem) >= 11 &&
		strings.Contains(strings.ReplaceAll(c.phrase, " ", ""), f.Own[0].Stem)
	if isRunTogether && out.own == 0 {
		out.verbatim = len(f.Label)
	}
	switch {
	case out.isQuoted:
		out.naming, out.verbatim = exactly, len(f.Label)
	case f.isBalance && out.own == 0 && sharesWord(words, holdings): // a balance is cash, whatever its row's payee
		out.naming = named
	case len(label) > 0 && !lacksAny, (len(f.Own) == 0 || isRunTogether) && out.verbatim > 0:
		out.naming = exactly
	case isBareTotal && term.Spending(label) && term.Spending(words) && !term.Specific(words):
		out.naming = named
	case isPartly && !lacksSpecific, isBareTotal && (out.specific != 0 || c.Totalled) &&
		includes(out.near, specificOf(words)):
		out.naming = named
	case isPartly, isBareTotal && out.specific != 0:
		out.naming = partly
	}
	return out
}

// specificOf returns a bit for each of the words that names something.
func specificOf(words []term.Term) (mask uint64) {
	for i, word := range words[:min(len(words), 64)] {
		if !word.Generic {
			mask |= 1 << i
		}
	}
	return mask
}

var innerNumber = regexp.MustCompile(`(?i)\d \pL|\b(?:one|two|three|six|twelve) (?:to|month|year)`)

func hasInnerNumber(label string) bool {
	const shortest = 8
	return len(label) >= shortest && innerNumber.MatchString(label)
}

func withoutFootnote(label string) string {
	label = strings.TrimRight(quantity.CutFootnote(label), " .:")
	if n := len(label); n > 3 && label[n-3] == '(' && label[n-1] == ')' {
		return strings.TrimSpace(label[:n-3])
	}
	return label
}

func containsPhrase(text, phrase string) bool {
	at := strings.Index(text, phrase)
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= 'a' && text[i] <= 'z' }
	return at >= 0 && !isLetter(at-1) && !isLetter(at+len(phrase))
}

func includes(a, b uint64) bool { return a&b == b }

func exceeds(a, b uint64) bool { return includes(a, b) && a != b }

// outnames reports whether the words describe one row better than another. There are no weights:
// it has all the other's words and more, or the same words and a fuller name.
func (g fit) outnames(f fit) bool {
	switch {
	case g.naming == unnamed && g.specific == 0:
		return false
	case g.isQuoted != f.isQuoted && min(g.verbatim, f.verbatim) == 0:
		return g.isQuoted
	case g.verbatim > 0 && f.verbatim == 0 && g.naming == exactly && includes(g.own, f.own) && includes(g.near, f.near):
		return true
	case exceeds(g.near, f.near):
		return g.naming >= named && (g.naming >= f.naming || exceeds(g.specific, f.specific)) ||
			f.naming < named && exceeds(g.specific, f.specific)
	case g.near == f.near && g.naming != f.naming:
		return g.naming > f.naming && g.naming >= named
	case g.near == f.near && g.literal != f.literal:
		return exceeds(g.literal, f.literal)
	case g.near == f.near && g.verbatim != f.verbatim:
		return g.verbatim > f.verbatim
	case g.near == f.near:
		return g.naming >= named && exceeds(g.own, f.own)
	case exceeds(f.near, g.near):
		return g.naming == exactly && f.naming < named && includes(g.specific, f.specific)
	}
	// Each has words that the other lacks.
	count := func(x fit) int { return bits.OnesCount64(x.own & x.specific) }
	return g.naming >= named && (f.naming < named && count(g) >= count(f) || f.specific == 0 && g.specific != 0)
}

// isAsGood reports whether the words describe one row at least as well as another.
func (g fit) isAsGood(f fit) bool {
	return includes(g.specific, f.specific) && g.naming >= min(f.naming, named) && !f.outnames(g)
}

// beats reports whether a claim describes one fact better than another.
func (g fit) beats(f fit) bool {
	if g.outnames(f) {
		return true
	}
	if !g.isAsGood(f) || g.period < f.period || g.scenario < f.scenario {
		return false
	}
	return g.period > max(f.period, unknown) || g.scenario > max(f.scenario, unknown) ||
		g.near == f.near && g.naming == f.naming && g.naming >= named && g.own == f.own && exceeds(g.context, f.context)
}

// clashes reports whether two lists of terms each name a well-known thing, and none is the same.
func clashes(a, b []term.Term) bool {
	isKnown := func(t term.Term) bool { return t.Concept != 0 }
	return slices.ContainsFunc(a, isKnown) && slices.ContainsFunc(b, isKnown) && !sharesWord(a, b)
}
