package search

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	maxQueryWords = 64
	maxWords      = maxQueryWords + 32 // with those from the glossary
	maxFeatures   = 8 * maxWords
)

// How much each feature counts, beside a word's 1.
const (
	pairWeight    = 0.5
	tripleWeight  = 0.4
	labelWeight   = 0.5
	kindredWeight = 0.5
	askWeight     = 0.3
	// One character of a script without spaces says little, and two in a row are often a word.
	characterWeight = 0.3
)

// askingWords say what to do with a subject, and seldom appear beside it in a text.
var askingWords = sync.OnceValue(func() map[term]bool {
	set := map[term]bool{}
	for _, t := range newAnalyzer().terms(`amount answer average based between calculate change compare compute data decrease define describe
		difference explain find give increase know list many mean much need percent percentage proportion question ratio refer respective
		say show state sum summarise summarize tell think using value want year`) {
		set[t] = true
	}
	return set
})

// A wordQuery numbers the features of a query. First come its words, then the
// same words as part of a label that the query holds whole, then runs of words.
type wordQuery struct {
	words   []term
	plain   int                        // how many of the words stand in the query; the rest are some of them joined
	weights []float32                  // by feature
	pairs   [maxWords][maxWords]uint16 // the feature of two words in a row, or 0
	triples [][3]uint16                // two overlapping pairs, and their feature
	maybe   [1 << 14]bool              // by a term's low bits: false rules it out
}

func parseQuery(text string) *wordQuery {
	q, a := &wordQuery{}, newAnalyzer()
	words := slices.Collect(a.words(text))
	// A long message usually puts its question first or last.
	if len(words) > maxQueryWords {
		words = slices.Concat(words[:maxQueryWords/2], words[len(words)-maxQueryWords/2:])
	}
	typed := len(words)
	words = append(words, kindred(a, words)...)
	words = words[:min(len(words), maxWords)]
	numbers, spaced := make([]int, len(words)), make([]bool, len(words))
	for i, word := range words {
		r, _ := utf8.DecodeRuneInString(word)
		t, weight := a.term(word), float32(1)
		if spaced[i] = classOf(r) != unspaced; !spaced[i] {
			weight = characterWeight
		} else if i >= typed {
			weight = kindredWeight
		} else if askingWords()[t] {
			weight = askWeight
		}
		numbers[i] = q.word(t, weight)
	}
	q.plain = len(q.words)
	// File names run words together, as in "cashflow.xlsx".
	for i := range typed {
		for end := i + 2; end <= min(i+3, typed) && spaced[i]; end++ {
			q.word(a.term(strings.Join(words[i:end], "")), 1)
		}
	}
	for _, weight := range q.weights[:q.plain] {
		q.feature(labelWeight * weight)
	}
	var previous uint16
	for i := 1; i < len(words); i++ {
		pair := &q.pairs[numbers[i-1]][numbers[i]]
		if *pair == 0 && spaced[i] {
			*pair = q.feature(pairWeight * (q.weights[numbers[i-1]] + q.weights[numbers[i]]) / 2)
		} else if *pair == 0 {
			*pair = q.feature(1)
		}
		if previous != 0 {
			q.triples = append(q.triples, [3]uint16{previous, *pair, q.feature(tripleWeight * q.weights[numbers[i]])})
		}
		previous = *pair
	}
	for n := range maxLabel + 1 {
		q.maybe[n] = true
	}
	return q
}

// word returns the number of a word's feature.
func (q *wordQuery) word(t term, weight float32) int {
	if i := slices.Index(q.words, t); i >= 0 {
		return i
	}
	q.words, q.maybe[t%term(len(q.maybe))] = append(q.words, t), true
	return int(q.feature(weight))
}

func (q *wordQuery) feature(weight float32) uint16 {
	q.weights = append(q.weights, weight)
	return uint16(len(q.weights) - 1)
}

// count tallies the query's features in the field.
func (q *wordQuery) count(t *tally, field []term) {
	var recent [maxLabel]int // the last words matched, as a ring
	var lastPair uint16
	lastAt, streak := -2, 0
	for at, word := range field {
		if !q.maybe[word%term(len(q.maybe))] {
			continue
		}
		if lastAt != at-1 {
			streak, lastPair = 0, 0
		}
		if word <= maxLabel {
			for n := 1; n <= int(word) && int(word) <= streak; n++ {
				t.add(uint16(len(q.words)+recent[(streak-n)%maxLabel]), 1)
			}
			lastAt = at
			continue
		}
		i := slices.Index(q.words, word)
		if i < 0 {
			continue
		}
		if t.add(uint16(i), 1); i >= q.plain {
			continue
		}
		var pair uint16
		if streak > 0 {
			pair = q.pairs[recent[(streak-1)%maxLabel]][i]
		}
		if pair != 0 {
			t.add(pair, 1)
		}
		if pair != 0 && lastPair != 0 {
			if n := slices.IndexFunc(q.triples, func(f [3]uint16) bool { return f[0] == lastPair && f[1] == pair }); n >= 0 {
				t.add(q.triples[n][2], 1)
			}
		}
		recent[streak%maxLabel], lastPair, lastAt, streak = i, pair, at, streak+1
	}
}
