package quantity

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cursor is a place in a text. It is copied to try a reading, and the copy is dropped if that fails.
type cursor struct {
	text  string
	at    int
	typed bool // the text is a person's short answer: see TypedAmounts
}

const (
	spaces = " \u00a0\u202f\u2009"
	dashes = "-–—−‑"
)

func (c cursor) rest() string { return c.text[c.at:] }

func (c cursor) done() bool { return c.at == len(c.text) }

func (c cursor) atDigit() bool { return !c.done() && isDigit(c.text[c.at]) }

// accept passes over one of some characters.
func (c *cursor) accept(chars string) bool {
	r, size := utf8.DecodeRuneInString(c.rest())
	if size == 0 || !strings.ContainsRune(chars, r) {
		return false
	}
	c.at += size
	return true
}

// skip passes over as many as most of some characters.
func (c *cursor) skip(chars string, most int) {
	for range most {
		if !c.accept(chars) {
			return
		}
	}
}

// space passes over the gap between two words.
func (c *cursor) space() { c.skip(spaces, 3) }

// word passes over a run of letters, and returns it.
func (c *cursor) word() string {
	start := c.at
	for !c.done() {
		r, size := utf8.DecodeRuneInString(c.rest())
		if !isLetter(r) {
			break
		}
		c.at += size
	}
	return c.text[start:c.at]
}

// digits passes over a run of digits, and returns it.
func (c *cursor) digits() string {
	start := c.at
	for c.atDigit() {
		c.at++
	}
	return c.text[start:c.at]
}

// phrase passes over the first of some phrases that comes next, in any letter case and with hyphens for spaces.
func (c *cursor) phrase(phrases ...string) bool {
	for _, phrase := range phrases {
		if c.done() || c.text[c.at]|0x20 != phrase[0] {
			continue
		}
		next := *c
		found := true
		for word := range strings.SplitSeq(phrase, " ") {
			if next.at > c.at {
				next.skip(spaces+"-\n", 3)
			}
			if !strings.EqualFold(next.word(), word) {
				found = false
				break
			}
		}
		if found {
			*c = next
			return true
		}
	}
	return false
}

// isLetter leaves out the scripts that are written without spaces, whose words may touch a number.
func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	return r < 0x2000 && unicode.IsLetter(r)
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// among reports whether a word, in any letter case, is in a list with a space before and after each.
func among(word, list string) bool {
	return word != "" && len(word) < len(list) && strings.Contains(list, " "+strings.ToLower(word)+" ")
}
