package search

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed glossary.txt
var glossaryText string

// A gloss is one line of the glossary.
type gloss struct {
	names [][]term
	words []string // all that the line holds
}

var glossary = sync.OnceValue(func() (all []gloss) {
	a := newAnalyzer()
	for line := range strings.Lines(glossaryText) {
		if line[0] == '#' {
			continue
		}
		g := gloss{words: slices.Collect(a.words(line))}
		names, _, _ := strings.Cut(line, ">")
		for name := range strings.SplitSeq(names, "=") {
			var terms []term
			for word := range a.words(name) {
				terms = append(terms, a.term(word))
			}
			g.names = append(g.names, terms)
		}
		all = append(all, g)
	}
	return all
})

// kindred returns other words for the business terms in a query, since people
// ask about "COGS" and accounts say "cost of sales".
func kindred(a *analyzer, words []string) (more []string) {
	terms := make([]term, len(words))
	for i, word := range words {
		terms[i] = a.term(word)
	}
	asked := func(name []term) bool {
		for i := 0; i+len(name) <= len(terms); i++ {
			if slices.Equal(terms[i:i+len(name)], name) {
				return true
			}
		}
		return false
	}
	for _, g := range glossary() {
		if slices.ContainsFunc(g.names, asked) {
			more = append(more, g.words...)
		}
	}
	return more
}
