package quantity

import (
	"strconv"
	"strings"
)

var numberWords = [...]string{
	"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
	"thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
	"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
}

// numberWord passes over a word for a number below a hundred.
func (c *cursor) numberWord() (int, bool) {
	next := *c
	word := next.word()
	for i, name := range numberWords {
		if len(name) == len(word) && strings.EqualFold(name, word) {
			*c = next
			return max(i, (i-18)*10), true
		}
	}
	return 0, false
}

// then passes over the gap after a word and one of some phrases, or over nothing.
func (c *cursor) then(phrases ...string) bool {
	next := *c
	next.skip(spaces+"-", 2)
	if !next.phrase(phrases...) {
		return false
	}
	*c = next
	return true
}

// belowHundred reads "seven" and "forty-five".
func (c *cursor) belowHundred() (int, bool) {
	value, ok := c.numberWord()
	if !ok || value < 20 {
		return value, ok
	}
	next := *c
	next.accept(spaces + "-")
	if ones, ok := next.numberWord(); ok && ones > 0 && ones < 10 {
		*c = next
		value += ones
	}
	return value, true
}

// group reads the words between two scales: "two hundred and fifty", "a dozen", or the "a" of "a million".
func (c *cursor) group() (int, bool) {
	value, ok := c.belowHundred()
	if !ok {
		next := *c
		if !next.phrase("a") {
			return 0, false
		}
		ahead := next
		if !ahead.then("dozen", "hundred") && ahead.scaleWord() == 0 {
			return 0, false
		}
		*c, value = next, 1
	}
	if c.then("dozen") {
		return value * 12, true
	}
	if !c.then("hundred") {
		return value, true
	}
	next := *c
	next.then("and")
	next.accept(spaces + "-")
	rest, ok := next.belowHundred()
	if ok {
		*c = next
	}
	return value*100 + rest, true
}

// scaleWord passes over a gap and a scale that is written out, and returns its power of ten.
func (c *cursor) scaleWord() int {
	next := *c
	if !next.then("thousand", "million", "billion", "trillion", "lakh", "crore") {
		return 0
	}
	scale := ScaleOf(strings.TrimLeft(c.text[c.at:next.at], spaces+"-"))
	*c = next
	return scale
}

// readSpelled reads "twelve", "one hundred and twenty thousand", "two and a half million" and "half a million".
func readSpelled(c cursor) (Amount, bool) {
	if strings.IndexByte("zotfsenahq", c.text[c.at]|0x20) < 0 {
		return Amount{}, false
	}
	a := Amount{Start: c.at, Spelled: true}
	if a.readShare(c) {
		return a, true
	}
	value, ok := c.group()
	if !ok {
		return Amount{}, false
	}
	fraction := c.fraction()
	a.Scale = c.scaleWord()
	for a.Scale > 0 && fraction == "" {
		next := c
		next.then("and")
		next.accept(spaces)
		more, ok := next.group()
		scale := next.scaleWord()
		if !ok || scale >= a.Scale || more >= 1000 {
			break
		}
		for range a.Scale - scale {
			value *= 10
		}
		value += more
		a.Scale, c = scale, next
	}
	a.End = c.at
	return a, a.setDigits(strconv.Itoa(value) + fraction)
}

// fraction reads " and a half" and " point five", and returns it as decimals.
func (c *cursor) fraction() string {
	if c.then("and a half", "and one half") {
		return ".5"
	}
	next := *c
	if !next.then("point") {
		return ""
	}
	decimals := ""
	for len(decimals) < 2 && next.accept(" ") {
		digit, ok := next.numberWord()
		if !ok || digit > 9 {
			break
		}
		decimals += strconv.Itoa(digit)
		*c = next
	}
	if decimals == "" {
		return ""
	}
	return "." + decimals
}

// readShare reads "half a million" and "a quarter of a million".
func (a *Amount) readShare(c cursor) bool {
	var digits string
	switch {
	case c.phrase("half a"):
		digits = "0.5"
	case c.phrase("a quarter of a", "quarter of a", "a quarter", "quarter"):
		digits = "0.25"
	default:
		return false
	}
	a.Scale = c.scaleWord()
	a.End = c.at
	return a.Scale > 0 && a.setDigits(digits)
}
