package search

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	maxQueryWords = 64
	maxWords      = maxQueryWords + 32 // with those from the glossary
	bucketCount   = 1 << 12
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
	needs   [][3]uint16                // by feature: its words, the last repeated if there are fewer than three
	pairs   [maxWords][maxWords]uint16 // the feature of two words in a row, or 0
	triples [][3]uint16                // two overlapping pairs, and their feature
	buckets [bucketCount]uint16        // a hash table of the words: each one's number plus 1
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
	numbers, spaced := make([]uint16, len(words)), make([]bool, len(words))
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
	for word := range uint16(q.plain) {
		q.feature(labelWeight*q.weights[word], word, word, word)
	}
	var previous uint16
	for i := 1; i < len(words); i++ {
		first, second := numbers[i-1], numbers[i]
		pair := &q.pairs[first][second]
		if *pair == 0 && spaced[i] {
			*pair = q.feature(pairWeight*(q.weights[first]+q.weights[second])/2, first, second, second)
		} else if *pair == 0 {
			*pair = q.feature(1, first, second, second)
		}
		if previous != 0 {
			q.triples = append(q.triples, [3]uint16{previous, *pair, q.feature(tripleWeight*q.weights[second], numbers[i-2], first, second)})
		}
		previous = *pair
	}
	return q
}

// bucket returns where the term is in the table, or the empty place where it would go.
func (q *wordQuery) bucket(t term) term {
	at := t % bucketCount
	for q.buckets[at] != 0 && q.words[q.buckets[at]-1] != t {
		at = (at + 1) % bucketCount
	}
	return at
}

// word returns the number of a word's feature.
func (q *wordQuery) word(t term, weight float32) uint16 {
	at := q.bucket(t)
	n := uint16(len(q.words))
	if q.buckets[at] == 0 {
		q.words, q.buckets[at] = append(q.words, t), q.feature(weight, n, n, n)+1
	}
	return q.buckets[at] - 1
}

func (q *wordQuery) feature(weight float32, first, second, third uint16) uint16 {
	q.weights, q.needs = append(q.weights, weight), append(q.needs, [3]uint16{first, second, third})
	return uint16(len(q.weights) - 1)
}

// skip returns how many terms at the start of the field are surely not in the query.
// A search spends most of its time here, and on its own the loop stays in registers.
//
//go:noinline
func (q *wordQuery) skip(field []term) int {
	buckets, at := &q.buckets, 0
	for rest := field; len(rest) >= 4; rest, at = rest[4:], at+4 {
		a, b, c, d := buckets[rest[0]%bucketCount], buckets[rest[1]%bucketCount], buckets[rest[2]%bucketCount], buckets[rest[3]%bucketCount]
		if all := uint64(a) | uint64(b)<<16 | uint64(c)<<32 | uint64(d)<<48; all != 0 {
			return at + bits.TrailingZeros64(all)/16
		}
	}
	for at < len(field) && buckets[field[at]%bucketCount] == 0 {
		at++
	}
	return at
}

// count tallies the query's features in the field.
func (q *wordQuery) count(t *tally, field []term) {
	var recent [maxLabel]uint16 // the last words matched, as a ring
	var lastPair uint16
	var streak uint
	next := 0 // where a word would continue the streak
	for at := q.skip(field); at < len(field); at += 1 + q.skip(field[at+1:]) {
		number := q.buckets[q.bucket(field[at])]
		if number == 0 {
			continue
		}
		word := number - 1
		t.add(word, 1)
		if int(word) >= q.plain {
			continue
		}
		var pair uint16
		if at != next {
			streak = 0
		} else if streak > 0 {
			pair = q.pairs[recent[(streak-1)%maxLabel]][word]
		}
		if pair != 0 {
			t.add(pair, 1)
		}
		if pair != 0 && lastPair != 0 {
			if n := slices.IndexFunc(q.triples, func(f [3]uint16) bool { return f[0] == lastPair && f[1] == pair }); n >= 0 {
				t.add(q.triples[n][2], 1)
			}
		}
		recent[streak%maxLabel], lastPair, next, streak = word, pair, at+1, streak+1
		if next < len(field) && field[next] <= maxLabel {
			for n, length := uint(1), uint(field[next]); n <= length && length <= streak; n++ {
				t.add(uint16(len(q.words))+recent[(streak-n)%maxLabel], 1)
			}
			next++
		}
	}
}
