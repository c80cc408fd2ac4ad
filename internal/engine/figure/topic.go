package figure

import (
	"math"
	"slices"
)

// How much likelier each sign makes it that a figure is about a fact, as logarithms.
const (
	inBestPassage = 1   // its passage speaks of most of the sentence's words
	amidItsWords  = 4   // those words are in its row and headings, or in its sentence
	byItsName     = 2   // the sentence has all the words of its label
	inItsYear     = 0.5 // another year counts twice as much against
	notRounded    = 1.5
	inCitedSource = 5.5
	justWorkedOut = 9 // shared among all results and all the answer's figures
)

// A topic is what a claim is about: those of its words that some passage has, the rarer the weightier.
type topic struct {
	words     []stem
	weights   []float64
	total     float64
	years     uint64
	cites     []int64
	passages  map[*witness]float64 // the weight of the words that each has
	best      float64
	forResult float64
}

func (e *evidence) topicOf(c claim) topic {
	t := topic{years: yearsIn(c.clause), cites: c.cites, passages: map[*witness]float64{}}
	t.forResult = math.Exp(justWorkedOut) / float64(max(1, e.results)*e.figures)
	var holders []*witness
	for _, word := range keywords(c.clause) {
		holders = holders[:0]
		for _, w := range e.passages {
			if w.holds(word) {
				holders = append(holders, w)
			}
		}
		if len(holders) == 0 {
			continue
		}
		weight := math.Log(1 + float64(len(e.passages))/float64(len(holders)))
		t.words, t.weights, t.total = append(t.words, word), append(t.weights, weight), t.total+weight
		for _, w := range holders {
			t.passages[w] += weight
			t.best = max(t.best, t.passages[w])
		}
	}
	return t
}

// weigh returns how likely a figure on the topic is to be about a fact, beside one of which nothing is known.
func (t topic) weigh(f *fact) float64 {
	score := 0.0
	if slices.Contains(t.cites, f.from.id) {
		score += inCitedSource
	}
	if f.from.computed {
		return t.forResult * math.Exp(score)
	}
	if t.passages[f.from] == 0 && t.years == 0 {
		return math.Exp(score)
	}
	s := f.subject()
	for i, word := range t.words {
		if slices.Contains(s.around, word) {
			score += amidItsWords * t.weights[i] / t.total
		}
		if slices.Contains(s.name, word) {
			score += byItsName / float64(len(s.name))
		}
	}
	if t.best > 0 {
		score += inBestPassage * t.passages[f.from] / t.best
	}
	if t.years&s.years != 0 {
		score += inItsYear
	} else if t.years != 0 && s.years != 0 {
		score -= 2 * inItsYear
	}
	return math.Exp(score)
}

// atMost returns a bound on what weigh gives for any of a witness's facts.
func (t topic) atMost(w *witness) float64 {
	score := 0.0
	if slices.Contains(t.cites, w.id) {
		score += inCitedSource
	}
	if w.computed {
		return t.forResult * math.Exp(score)
	}
	if held := t.passages[w]; held > 0 {
		score += amidItsWords*held/t.total + byItsName + inBestPassage*held/t.best
	}
	return math.Exp(score + inItsYear)
}

func (w *witness) holds(word stem) bool {
	if w.words == nil {
		w.words = make(map[stem]bool, len(w.text)/16)
		for s := range stems(w.text) {
			w.words[s] = true
		}
	}
	return w.words[word]
}
