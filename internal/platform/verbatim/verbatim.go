// Package verbatim tells whether one text copies another word for word.
package verbatim

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
)

const (
	// run is how many words in a row make a copy. Two texts on one subject share shorter runs by chance.
	run = 12
	// shortest is the fewest words of a passage that counts as copied when it is repeated whole.
	shortest = 3
)

// A Text is prepared to be compared with many passages.
type Text struct {
	seed  maphash.Seed
	words []uint64
	runs  map[[run]uint64]bool
}

// New prepares a text. Letter case, punctuation and spacing make no difference.
func New(text string) Text {
	t := Text{seed: maphash.MakeSeed(), runs: map[[run]uint64]bool{}}
	t.words = t.split(text)
	for i := 0; i+run <= len(t.words); i++ {
		t.runs[[run]uint64(t.words[i:])] = true
	}
	return t
}

// Copies reports whether the text repeats twelve words in a row of the passage, or all of a shorter one.
func (t Text) Copies(passage string) bool {
	if len(t.words) < shortest {
		return false
	}
	words := t.split(passage)
	for i := 0; i+run <= len(words); i++ {
		if t.runs[[run]uint64(words[i:])] {
			return true
		}
	}
	if len(words) < shortest || len(words) >= run {
		return false
	}
	for i := 0; i+len(words) <= len(t.words); i++ {
		if slices.Equal(t.words[i:i+len(words)], words) {
			return true
		}
	}
	return false
}

// split returns the hash of each word. In scripts that put no spaces between words, each character is one.
func (t Text) split(text string) (words []uint64) {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isGap) {
		if !strings.ContainsFunc(word, unspaced) {
			words = append(words, maphash.String(t.seed, word))
			continue
		}
		for _, character := range word {
			words = append(words, maphash.Comparable(t.seed, character))
		}
	}
	return words
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
