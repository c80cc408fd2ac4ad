package figure

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// believable reports whether a match in a passage that the sentence does not cite
// is more than chance. Ten passages hold hundreds of numbers, and one of them is
// often close to any figure of two or three digits.
func (e *evidence) believable(c claim, f *fact, how fit) bool {
	if how == rounded && c.value < 10*c.step && !c.hedged {
		return false // "$4M" for 4.4 million needs an "about" or a citation
	}
	odds := e.chance(c, f)
	if odds < 0.002 {
		return true
	}
	asked := keywords(c.clause)
	if c.placed { // the answer itself says that the figure is from elsewhere
		return describes(asked, f) && e.relevance(asked, f.from) >= 1
	}
	relevance := e.relevance(asked, f.from)
	switch {
	case describes(asked, f):
		return relevance >= 0.6
	case how == exact:
		return relevance >= 0.85
	}
	return relevance >= 0.95 && (odds <= 0.5 || len(asked) < 2)
}

// chance estimates how many numbers would fit a figure by accident, from how many
// others of its kind the passages hold between half and twice its size.
func (e *evidence) chance(c claim, match *fact) float64 {
	stated, neighbours := c.value*c.scale, 0
	for i := range e.facts {
		f := &e.facts[i]
		if !f.from.passage || f.percent != c.percent || f.value == match.value {
			continue
		}
		near := func(scale float64) bool { return f.value*scale > stated/2 && f.value*scale < stated*2 }
		if near(f.scale) || slices.ContainsFunc(f.scales, near) {
			neighbours++
		}
	}
	return float64(neighbours) * c.precision() / (1.5 * c.value)
}

// describes reports whether the words just before a fact, such as its row's label, are mostly among those asked about.
func describes(asked map[string]bool, f *fact) bool {
	from, _ := sentenceAround(f.from.text, f.number)
	label, _, isRow := strings.Cut(f.from.text[from:f.start], "|")
	if !isRow {
		label = label[max(0, len(label)-60):]
	}
	words, shared := keywords(label), 0
	for word := range words {
		if asked[word] {
			shared++
		}
	}
	return shared*2 > len(words)
}

// relevance compares how much of a clause a passage speaks of with the passage that
// speaks of most. It is 1 for all of them when the clause says too little to choose.
func (e *evidence) relevance(asked map[string]bool, of *witness) float64 {
	var own, best, bestWords int
	holders := map[string]int{}
	for _, w := range e.passages {
		if w.words == nil {
			w.words = keywords(w.text)
		}
		for word := range asked {
			if w.words[word] {
				holders[word]++
			}
		}
	}
	for _, w := range e.passages {
		score, words := 0, 0
		for word, n := range holders {
			if w.words[word] {
				score, words = score+int(100*math.Log(1+float64(len(e.passages))/float64(n))), words+1
			}
		}
		if w == of {
			own = score
		}
		if score > best {
			best, bestWords = score, words
		}
	}
	if bestWords < 2 {
		return 1
	}
	return float64(own) / float64(best)
}

// Words that any statement of a figure may use, and that so say nothing of its subject.
const filler = " the and for was were are has had have its our your their that this these with from what which how much many does did " +
	"about around roughly approximately according amount value figure number answer result report reported shows source document " +
	"thousand million billion percent company year total "

// keywords returns the beginnings of a text's words, so that "leases" meets "lease".
func keywords(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 2 && !among(word, filler) {
			word = strings.TrimSuffix(word, "s")
			words[word[:min(len(word), 6)]] = true
		}
	}
	return words
}
