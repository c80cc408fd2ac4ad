package search

import (
	"math"
	"slices"
)

// Words are ranked by BM25 over the query's words and its pairs of adjacent words.
const (
	maxQueryWords = 64
	saturation    = 1.2  // BM25's k1
	lengthEffect  = 0.75 // BM25's b
	pairWeight    = 0.5
	titleWeight   = 2
	contextWeight = 0.4
)

// A wordQuery numbers the features of a query: first its words, then its pairs.
type wordQuery struct {
	words    []term
	features int
	pairs    [maxQueryWords][maxQueryWords]uint8 // the feature of two words in a row, or 0
	maybe    [1 << 12]bool                       // by a term's low bits: false rules it out
}

func parseQuery(text string) *wordQuery {
	q := &wordQuery{}
	all := newAnalyzer().terms(text)
	// A long message usually puts its question first or last.
	if len(all) > maxQueryWords {
		all = slices.Concat(all[:maxQueryWords/2], all[len(all)-maxQueryWords/2:])
	}
	for _, t := range all {
		if !slices.Contains(q.words, t) {
			q.words = append(q.words, t)
			q.maybe[t%term(len(q.maybe))] = true
		}
	}
	q.features = len(q.words)
	for i := 1; i < len(all); i++ {
		if pair := &q.pairs[slices.Index(q.words, all[i-1])][slices.Index(q.words, all[i])]; *pair == 0 {
			*pair = uint8(q.features)
			q.features++
		}
	}
	return q
}

// A tally adds up weights by feature.
type tally struct {
	weight [2 * maxQueryWords]float32
	seen   []uint8
}

func (t *tally) add(feature uint8, weight float32) {
	if t.weight[feature] == 0 {
		t.seen = append(t.seen, feature)
	}
	t.weight[feature] += weight
}

func (t *tally) reset() {
	for _, feature := range t.seen {
		t.weight[feature] = 0
	}
	t.seen = t.seen[:0]
}

// count adds the weight to the tally for each of the query's features in the field.
func (q *wordQuery) count(t *tally, field []term, weight float32) {
	last, lastAt := 0, -2
	for at, word := range field {
		if !q.maybe[word%term(len(q.maybe))] {
			continue
		}
		i := slices.Index(q.words, word)
		if i < 0 {
			continue
		}
		t.add(uint8(i), weight)
		if pair := q.pairs[last][i]; lastAt == at-1 && pair != 0 {
			t.add(pair, weight)
		}
		last, lastAt = i, at
	}
}

type match struct {
	feature uint8
	weight  float32
}

// wordScores returns a score for each entry of the pool, 0 for no match.
func wordScores(p pool, q *wordQuery) []float32 {
	scores := make([]float32, len(p.entries))
	var total float32
	for _, e := range p.entries {
		total += float32(len(e.terms.body))
	}
	average := max(1, total/float32(len(p.entries)))
	var t tally
	var matches []match
	ends := make([]int, len(p.entries)+1)
	holders := make([]float64, q.features)
	for i, e := range p.entries {
		q.count(&t, e.terms.title, titleWeight)
		q.count(&t, e.terms.context, contextWeight)
		q.count(&t, e.terms.body, 1/(1-lengthEffect+lengthEffect*float32(len(e.terms.body))/average))
		for _, feature := range t.seen {
			matches = append(matches, match{feature, t.weight[feature]})
			holders[feature]++
		}
		ends[i+1] = len(matches)
		t.reset()
	}
	rarity := make([]float32, q.features)
	for feature, n := range holders {
		rarity[feature] = float32(math.Log(1 + (float64(len(p.entries))-n+0.5)/(n+0.5)))
		if feature >= len(q.words) {
			rarity[feature] *= pairWeight
		}
	}
	for i := range p.entries {
		for _, m := range matches[ends[i]:ends[i+1]] {
			scores[i] += rarity[m.feature] * m.weight / (m.weight + saturation)
		}
	}
	return scores
}
