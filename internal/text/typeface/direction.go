package typeface

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

func rightLetter(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Hebrew, unicode.Arabic)
}

func rightToLeft(text string) bool { return strings.ContainsFunc(text, rightLetter) }

// StartsRight reports whether a paragraph runs from right to left, which its first letter decides.
func StartsRight(text string) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			return rightLetter(r)
		}
	}
	return false
}

// turn puts the runs of a right-to-left word in order, and mirrors the brackets among them.
func turn(runs []Run) {
	slices.Reverse(runs)
	for i, run := range runs {
		if !run.Font.Shaped() && !strings.ContainsFunc(run.Text, isLetterOrDigit) {
			runs[i].Text = bidi.ReverseString(run.Text)
		}
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Reorder puts a line's words in order from left to right. It moves whole words, and not characters as
// Unicode's algorithm does, so that an amount such as "−$4.5M" is never taken apart.
func Reorder[Word any](words []Word, text func(Word) string, startsRight bool) {
	// Each stretch that runs against the paragraph is turned, with the numbers and signs within it.
	first, last := -1, -1
	turnStretch := func() {
		if first >= 0 {
			slices.Reverse(words[first : last+1])
		}
		first = -1
	}
	for i := range words {
		word := text(words[i])
		right := rightToLeft(word)
		neutral := !right && (strings.ContainsFunc(word, unicode.IsDigit) ||
			!strings.ContainsFunc(word, unicode.IsLetter))
		switch {
		case neutral:
		case right == startsRight:
			turnStretch()
		case first < 0:
			first, last = i, i
		default:
			last = i
		}
	}
	turnStretch()
	if startsRight {
		slices.Reverse(words)
	}
}
