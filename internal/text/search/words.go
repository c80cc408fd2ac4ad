package search

import (
	"math"
	"slices"
)

// Words are ranked by BM25F over a passage's title, context and body.
const (
	saturation    = 0.9 // BM25's k1
	titleWeight   = 1
	contextWeight = 0.6
)

// A profile is how one kind of passage is ranked.
type profile struct {
	lengthEffect float32    // BM25's b
	titleBonus   float32    // for a title that the query names, beyond what BM25 can give
	neighbours   [5]float32 // how much the bodies count, from two before a passage to two after it
}

func profileOf(kind Kind) profile {
	switch kind {
	case Documents:
		return profile{lengthEffect: 0.75, titleBonus: 2.5, neighbours: [5]float32{2: 1}}
	case Conversations:
		// An answer seldom repeats the words of its question, and a longer message says more.
		return profile{lengthEffect: 0.2, neighbours: [5]float32{0.3, 0.5, 1, 0.3, 0.2}}
	}
	return profile{lengthEffect: 0.75, titleBonus: 0.3, neighbours: [5]float32{2: 1}}
}

// A match is how much of one feature a field holds.
type match struct {
	feature uint16
	weight  float32
}

// A tally adds up weights by feature.
type tally struct {
	weight [maxFeatures]float32
	seen   []uint16
}

func (t *tally) add(feature uint16, weight float32) {
	if t.weight[feature] == 0 {
		t.seen = append(t.seen, feature)
	}
	t.weight[feature] += weight
}

func (t *tally) addAll(matches []match, share float32) {
	for _, m := range matches {
		t.add(m.feature, share*m.weight)
	}
}

// drain appends the tally to matches, and empties it.
func (t *tally) drain(matches []match) []match {
	for _, feature := range t.seen {
		matches = append(matches, match{feature, t.weight[feature]})
		t.weight[feature] = 0
	}
	t.seen = t.seen[:0]
	return matches
}

// The fields of an entry.
const (
	titleField = iota
	contextField
	bodyField
	fields
)

// A census is where in a pool the query's features are.
type census struct {
	matches []match
	ends    []int32   // of each field of each entry, in matches
	lengths []float32 // of each body
	average float32
	worth   []float32 // of each feature: its weight in the query times its rarity
	// naming is the share of a feature's holders that have it in their title. It is
	// high for a name, such as a customer's, and low for a topic that comes up everywhere.
	naming []float32
}

func (c *census) field(entry, field int) []match {
	return c.matches[c.ends[fields*entry+field]:c.ends[fields*entry+field+1]]
}

func takeCensus(p pool, q *wordQuery) *census {
	n := len(p.entries)
	c := &census{matches: make([]match, 0, 4*n), ends: make([]int32, 1, fields*n+1), lengths: make([]float32, n), worth: slices.Clone(q.weights)}
	c.naming = make([]float32, len(q.weights))
	var t tally
	holders, lastHolder, total := make([]int, len(q.weights)), make([]int, len(q.weights)), 0
	for i, e := range p.entries {
		start := len(c.matches)
		for _, field := range [fields][]term{e.terms.title, e.terms.context, e.terms.body} {
			q.count(&t, field)
			c.matches = t.drain(c.matches)
			c.ends = append(c.ends, int32(len(c.matches)))
		}
		for _, m := range c.matches[start:] {
			if lastHolder[m.feature] != i+1 {
				lastHolder[m.feature] = i + 1
				holders[m.feature]++
			}
		}
		for _, m := range c.field(i, titleField) {
			c.naming[m.feature]++
		}
		c.lengths[i], total = float32(len(e.terms.body)), total+len(e.terms.body)
	}
	c.average = max(1, float32(total)/float32(max(n, 1)))
	for feature, held := range holders {
		c.naming[feature] /= float32(max(held, 1))
		c.worth[feature] *= float32(math.Log(1 + (float64(n-held)+0.5)/(float64(held)+0.5)))
	}
	return c
}

// wordScores returns a score for each entry of the pool, 0 for no match.
func wordScores(p pool, q *wordQuery) []float32 {
	c := takeCensus(p, q)
	scores := make([]float32, len(p.entries))
	var t tally
	var all []match
	for _, r := range p.runs {
		how := profileOf(r.kind)
		for i := r.start; i < r.end; i++ {
			for offset, share := range how.neighbours {
				if j := i + offset - 2; share > 0 && j >= r.start && j < r.end {
					t.addAll(c.field(j, bodyField), share/(1-how.lengthEffect+how.lengthEffect*c.lengths[j]/c.average))
				}
			}
			t.addAll(c.field(i, titleField), titleWeight)
			t.addAll(c.field(i, contextField), contextWeight)
			all = t.drain(all[:0])
			for _, m := range all {
				scores[i] += c.worth[m.feature] * m.weight / (m.weight + saturation)
			}
			for _, m := range c.field(i, titleField) {
				scores[i] += how.titleBonus * c.worth[m.feature] * c.naming[m.feature] * c.naming[m.feature]
			}
		}
	}
	return scores
}
