package search

import (
	"math"
	"slices"
)

// Words are ranked by BM25F over a passage's title, context and body.
const (
	saturation    = 0.9 // BM25's k1
	contextWeight = 0.6
)

// A profile is how one kind of passage is ranked.
type profile struct {
	lengthEffect float32    // BM25's b
	titleBonus   float32    // for a title that the query names, beyond what BM25 can give
	reach        int        // how many neighbours on each side count
	neighbours   [5]float32 // how much the bodies count, from two before a passage to two after it
}

func profileOf(kind Kind) profile {
	switch kind {
	case Documents:
		return profile{lengthEffect: 0.75, titleBonus: 2.5, neighbours: [5]float32{2: 1}}
	case Conversations:
		// An answer seldom repeats the words of its question, and a longer message says more.
		return profile{lengthEffect: 0.2, reach: 2, neighbours: [5]float32{0.3, 0.5, 1, 0.3, 0.2}}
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

// A census is where the query's features are in one part of a pool.
type census struct {
	part
	matches []match
	ends    []int32   // of each field of each entry, in matches
	lengths []float32 // of each body
	words   int       // in all the bodies
	// By feature: how many entries have it, and how many have it in their title.
	holders, titles []int
}

func (c *census) field(entry, field int) []match {
	at := fields*(entry-c.start) + field
	return c.matches[c.ends[at]:c.ends[at+1]]
}

func takeCensus(p pool, of part, q *wordQuery) *census {
	n, features := of.end-of.start, len(q.weights)
	c := &census{
		part: of, matches: make([]match, 0, 3*n), ends: make([]int32, 1, fields*n+1), lengths: make([]float32, n),
		holders: make([]int, features), titles: make([]int, features),
	}
	var t tally
	lastHolder := make([]int, features)
	for i, e := range p.entries[of.start:of.end] {
		start := len(c.matches)
		for _, field := range [fields][]term{e.terms.title, e.terms.context, e.terms.body} {
			if len(field) > 0 {
				q.count(&t, field)
				c.matches = t.drain(c.matches)
			}
			c.ends = append(c.ends, int32(len(c.matches)))
		}
		for _, m := range c.matches[start:] {
			if lastHolder[m.feature] != i+1 {
				lastHolder[m.feature] = i + 1
				c.holders[m.feature]++
			}
		}
		for _, m := range c.field(of.start+i, titleField) {
			c.titles[m.feature]++
		}
		c.lengths[i], c.words = float32(len(e.terms.body)), c.words+len(e.terms.body)
	}
	return c
}

// A scale is what the features are worth in a whole pool.
type scale struct {
	average float32   // length of a body
	worth   []float32 // by feature: its weight in the query times its rarity
	// named is the worth of a feature in a title. It is high for a name, such as a
	// customer's, and low for a topic that comes up in many other passages too.
	named []float32
}

func newScale(q *wordQuery, all []*census, entries int) scale {
	s := scale{worth: slices.Clone(q.weights), named: make([]float32, len(q.weights))}
	words := 0
	for _, c := range all {
		words += c.words
	}
	s.average = max(1, float32(words)/float32(max(entries, 1)))
	for feature := range s.worth {
		held, titled := 0, 0
		for _, c := range all {
			held, titled = held+c.holders[feature], titled+c.titles[feature]
		}
		s.worth[feature] *= float32(math.Log(1 + (float64(entries-held)+0.5)/(float64(held)+0.5)))
		share := float32(titled) / float32(max(held, 1))
		s.named[feature] = s.worth[feature] * share * share
	}
	return s
}

func (c *census) score(s scale, scores []float32) {
	var t tally
	var all []match
	for _, r := range c.runs {
		how := profileOf(r.kind)
		for i := r.start; i < r.end; i++ {
			for j := max(r.start, i-how.reach); j < min(r.end, i+how.reach+1); j++ {
				if body := c.field(j, bodyField); len(body) > 0 {
					t.addAll(body, how.neighbours[j-i+2]/(1-how.lengthEffect+how.lengthEffect*c.lengths[j-c.start]/s.average))
				}
			}
			t.addAll(c.field(i, contextField), contextWeight)
			for _, m := range c.field(i, titleField) {
				t.add(m.feature, m.weight)
				scores[i] += how.titleBonus * s.named[m.feature]
			}
			all = t.drain(all[:0])
			for _, m := range all {
				scores[i] += s.worth[m.feature] * m.weight / (m.weight + saturation)
			}
		}
	}
}

// wordScores returns a score for each entry of the pool, 0 for no match.
func wordScores(p pool, q *wordQuery) []float32 {
	parts := p.parts()
	all, scores := make([]*census, len(parts)), make([]float32, len(p.entries))
	together(parts, func(i int, of part) { all[i] = takeCensus(p, of, q) })
	s := newScale(q, all, len(p.entries))
	together(parts, func(i int, _ part) { all[i].score(s, scores) })
	return scores
}
