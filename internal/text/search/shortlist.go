package search

import (
	"math"
	"slices"
)

// How many entries of a large shelf are ranked in full: the likeliest by their words, and by their vectors.
const (
	byWords   = 640
	byMeaning = 384
)

// A guess is a rough score, from 0 for no match up to about bestGuess.
type guess = uint16

const bestGuess = 1 << 12

// shortlist chooses the entries that are worth ranking, by words, by meaning or by both.
func (v *view) shortlist(words *wordQuery, meaning vector) {
	if v.count <= byWords+byMeaning {
		v.chosen = v.visible
		return
	}
	v.chosen = newBitset(len(v.entries))
	guesses := make([]guess, len(v.entries))
	if words != nil {
		v.guessByWords(words, guesses)
		v.choose(guesses, byWords)
	}
	if meaning != nil {
		wanted := meaning.sketch()
		for at := range v.sketches {
			guesses[at] = v.sketches[at].likeness(&wanted)
		}
		v.choose(guesses, byMeaning)
	}
}

// guessByWords is BM25 without lengths, phrases or neighbours.
func (v *view) guessByWords(q *wordQuery, guesses []guess) {
	v.holders, v.titled = make([]bitset, len(q.words)), make([]bitset, len(q.words))
	worth, named, total := make([]float32, len(q.words)), make([]float32, len(q.words)), float32(0)
	for i, word := range q.words {
		list := v.postings.list(word)
		if list == nil {
			continue
		}
		holders, titled := newBitset(len(v.entries)), newBitset(len(v.entries))
		for _, p := range list {
			holders.add(p >> postingBits)
			if p&inTitle != 0 {
				titled.add(p >> postingBits)
			}
		}
		v.holders[i], v.titled[i] = holders, titled
		if held := shared(holders, holders, v.visible); held > 0 {
			worth[i], named[i] = rate(q.weights[i], float32(held), float32(shared(titled, titled, v.visible)), v.count)
			named[i] *= profileOf(v.kind).titleBonus
			total += worth[i] + named[i]
		}
	}
	for i, word := range q.words {
		if worth[i] == 0 {
			continue
		}
		var gain [1 << postingBits]guess
		for p := range gain {
			times := float32(p & mostTimes)
			score := worth[i]*times/(times+saturation) + named[i]*float32(p/inTitle)
			gain[p] = guess(math.Ceil(float64(score / total * bestGuess)))
		}
		for _, p := range v.postings.list(word) {
			guesses[p>>postingBits] += gain[p%(1<<postingBits)]
		}
	}
}

// choose adds the n visible entries with the best guesses. The older wins a tie.
func (v *view) choose(guesses []guess, n int) {
	var counts [bestGuess + maxFeatures]int32 // each word's gain is rounded up
	for at := range v.visible.all() {
		counts[guesses[at]]++
	}
	least := guess(len(counts) - 1)
	for ; least > 1 && int(counts[least]) < n; least-- {
		n -= int(counts[least])
	}
	for at, g := range guesses {
		if g >= least && v.visible.has(slot(at)) && (g > least || n > 0) {
			v.chosen.add(slot(at))
			if g == least {
				n--
			}
		}
	}
}

// extend turns counts by feature in the shortlist into counts in the whole view.
// Postings say which entries have a feature's words. Of those that were not
// chosen, the same share is taken to have the feature as of those that were.
func (v *view) extend(q *wordQuery, counts []float32, having []bitset) {
	if having == nil {
		return
	}
	both := newBitset(len(v.entries))
	for feature, words := range q.needs {
		if slices.ContainsFunc(words[:], func(word uint16) bool { return having[word] == nil }) {
			continue
		}
		first, second, third := having[words[0]], having[words[1]], having[words[2]]
		for i := range both {
			both[i] = first[i] & second[i]
		}
		all, seen := float32(shared(both, third, v.visible)), float32(shared(both, third, v.chosen))
		counts[feature] += (all - seen) * (counts[feature] + 1) / (seen + 1)
	}
}
