package search

import "math"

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

// A census is where the query's features are in the records of a view.
type census struct {
	*view
	matches []match
	ends    []int32 // of each field of each record, in matches
	// By feature: how many of the view's entries have it, and how many have it in their title.
	held, titles []float32
}

func (c *census) field(record, field int) []match {
	at := fields*record + field
	return c.matches[c.ends[at]:c.ends[at+1]]
}

func takeCensus(v *view, q *wordQuery) *census {
	n, features := len(v.records), len(q.weights)
	c := &census{
		view: v, matches: make([]match, 0, 8*n), ends: make([]int32, 1, fields*n+1),
		held: make([]float32, features), titles: make([]float32, features),
	}
	var t tally
	lastHolder := make([]int, features)
	for i, r := range v.records {
		start := len(c.matches)
		for _, field := range r.terms.fields() {
			q.count(&t, field)
			c.matches = t.drain(c.matches)
			c.ends = append(c.ends, int32(len(c.matches)))
		}
		for _, m := range c.matches[start:] {
			if lastHolder[m.feature] != i+1 {
				lastHolder[m.feature] = i + 1
				c.held[m.feature]++
			}
		}
		for _, m := range c.field(i, titleField) {
			c.titles[m.feature]++
		}
	}
	v.extend(q, c.held, v.holders)
	v.extend(q, c.titles, v.titled)
	return c
}

// rate returns what a feature is worth: its weight in the query times its rarity.
// Named is its further worth in a title. That is high for a name, such as a
// customer's, and low for a topic that comes up in many other passages too.
func rate(weight, held, titles float32, entries int) (worth, named float32) {
	worth = weight * float32(math.Log(1+(float64(entries)-float64(held)+0.5)/(float64(held)+0.5)))
	share := min(1, titles/max(held, 1))
	return worth, worth * share * share
}

// A scale is what the features are worth in all the views of a search.
type scale struct {
	average      float32   // length of a body
	worth, named []float32 // by feature
}

func newScale(q *wordQuery, all []*census) scale {
	entries, words := 0, 0
	for _, c := range all {
		entries, words = entries+c.count, words+c.words
	}
	s := scale{max(1, float32(words)/float32(max(entries, 1))), make([]float32, len(q.weights)), make([]float32, len(q.weights))}
	for feature, weight := range q.weights {
		var held, titles float32
		for _, c := range all {
			held, titles = held+c.held[feature], titles+c.titles[feature]
		}
		s.worth[feature], s.named[feature] = rate(weight, held, titles, entries)
	}
	return s
}

func (c *census) score(s scale) []float32 {
	var t tally
	var all []match
	how, scores := profileOf(c.kind), make([]float32, len(c.records))
	for _, r := range c.runs {
		for i := r.start; i < r.end; i++ {
			for j := max(r.start, i-how.reach); j < min(r.end, i+how.reach+1); j++ {
				if body := c.field(j, bodyField); len(body) > 0 {
					length := float32(len(c.records[j].terms.fields()[bodyField]))
					t.addAll(body, how.neighbours[j-i+2]/(1-how.lengthEffect+how.lengthEffect*length/s.average))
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
	return scores
}

// wordScores returns a score for each record of each view, 0 for no match.
func wordScores(views []*view, q *wordQuery) (scores []float32) {
	all := make([]*census, len(views))
	for i, v := range views {
		all[i] = takeCensus(v, q)
	}
	s := newScale(q, all)
	for _, c := range all {
		scores = append(scores, c.score(s)...)
	}
	return scores
}
