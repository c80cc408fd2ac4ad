package quantity

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// ParseAmount reads a text that holds one amount in digits and nothing else, as a
// cell does. Brackets, and a minus before or after, make it negative.
func ParseAmount(text string) (Amount, bool) {
	const maxBytes, maxHead = 3 * maxDigits, 16
	a := Amount{End: len(text)}
	if len(text) > maxBytes || isISODay(text) || startsWithWord(text) {
		return Amount{}, false
	}
	if digits := strings.TrimPrefix(text, "-"); isPlain(digits) {
		a.Negative = len(digits) < len(text)
		ok := a.setDigits(digits)
		return a, ok
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = width.Fold.String(text)
	}
	text = CutFootnote(text)
	first := strings.IndexAny(text, "0123456789")
	if first < 0 || first > maxHead {
		return Amount{}, false
	}
	// The point of ".5" is the number's, and that of "Rs.5" the currency's.
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') && !isLetter(lastRune(text[:first-1])) {
		first--
	}
	last := strings.LastIndexAny(text, "0123456789") + 1
	head, tail := text[:first], cutNoCents(text[last:])
	if !a.setScientific(text[first:last]) || strings.Contains(head, "(") != strings.Contains(tail, ")") {
		return Amount{}, false
	}
	if !a.readAffix(head, false) || !a.readAffix(tail, true) {
		return Amount{}, false
	}
	// "RM-204" and "CAD-17" are references.
	if strings.HasSuffix(head, "-") && isLetter(lastRune(head[:len(head)-1])) && !a.hasSeparator() {
		return Amount{}, false
	}
	return a, true
}

// isPlain reports whether a text is only digits, points and commas, as most cells of a long export are.
func isPlain(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) && text[i] != '.' && text[i] != ',' {
			return false
		}
	}
	return text != "" && isDigit(text[len(text)-1])
}

// startsWithWord reports whether a text starts with more letters than any currency's sign has.
func startsWithWord(text string) bool {
	const letters = len("FCFA") + 1
	for i := range letters {
		if i == len(text) || text[i]|0x20 < 'a' || text[i]|0x20 > 'z' {
			return false
		}
	}
	return true
}

// CutFootnote drops the mark of a footnote from the end of a cell: "480^1", "480¹", "480*" or "480 [footnote 1]".
func CutFootnote(text string) string {
	const longestMark = len("^(1),(2)")
	if at := strings.LastIndexByte(text, '^'); at > 0 && len(text)-at <= longestMark {
		text = text[:at]
	}
	if at := strings.Index(text, " [footnote "); at > 0 && strings.HasSuffix(text, "]") {
		text = text[:at]
	}
	if text == "" || isDigit(text[len(text)-1]) {
		return text
	}
	return strings.TrimRight(text, "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*†‡ ")
}

func (a Amount) hasSeparator() bool { return a.Shows != 0 || a.Doubtful }

// cutNoCents drops the dash that stands for no cents in "3'000.–" and "300,--".
func cutNoCents(tail string) string {
	c := cursor{text: tail}
	if !c.accept(".,") || !c.accept(dashes) {
		return tail
	}
	c.accept(dashes)
	return c.rest()
}

// setScientific is setDigits for digits that may have an exponent. "12E3" has none: it is more often a code.
func (a *Amount) setScientific(digits string) bool {
	at := strings.IndexAny(digits, "eE")
	if at < 0 {
		return a.setDigits(digits)
	}
	exponent, err := strconv.Atoi(digits[at+1:])
	if err != nil || max(exponent, -exponent) > 99 || !strings.ContainsAny(digits, ".,+-") || !a.setDigits(digits[:at]) {
		return false
	}
	if strings.Contains(a.Digits, ",") {
		*a = a.With(Comma)
	}
	*a = a.With(Point)
	a.exponent = exponent
	return true
}

// readAffix reads what stands on one side of the digits, and reports whether all of it belongs to an amount.
func (a *Amount) readAffix(text string, after bool) bool {
	for c := (cursor{text: text}); !c.done(); {
		switch {
		case c.accept(spaces + "+)'\"="):
		case c.accept(dashes + "(△▲"):
			a.Negative = true
		case after && a.Unit == "" && c.accept("%"):
			a.setUnit(Percent, false)
		case after && c.accept("."):
		case !a.readAffixWord(&c, after):
			return false
		}
	}
	return true
}

func (a *Amount) readAffixWord(c *cursor, after bool) bool {
	if found := c.currency(); found != "" {
		c.accept(".")
		if !a.Currency.Agrees(found) {
			return false
		}
		if len(found) >= len(a.Currency) { // "$5 CAD"
			a.Currency = found
		}
		return true
	}
	if after && a.Unit == "" && a.readUnit(c) {
		return true
	}
	word := c.word()
	if word == "" {
		_, size := utf8.DecodeRuneInString(c.rest())
		word = c.rest()[:size]
		c.at += size
	}
	scale := ScaleOf(word)
	switch {
	case word == "R" && !after && a.hasSeparator():
		a.Currency = "ZAR"
	case after && scale > 0 && a.Scale == 0:
		a.Scale = scale
		return a.Currency != "" || !among(word, " b t ") // a flat's number, or tonnes
	case SideOf(word) != 0 && a.Side == 0:
		a.Side = SideOf(word)
		c.accept(".")
		// One letter marks a side only after cents. "10 S" could be anything.
		return len(word) > 1 && (after || a.hasSeparator()) || after && a.Decimals() == 2 && word[0] < 'a'
	default:
		return false
	}
	return true
}

// readUnit passes over a unit in letters, such as "percent" or "bps".
func (a *Amount) readUnit(c *cursor) bool {
	switch {
	case c.phrase("percentage points", "percentage point", "pp", "ppt", "ppts", "pts"),
		a.Decimals() > 0 && c.phrase("points"): // "three points" may be those of an argument
		a.setUnit(Points, false)
	case c.phrase("basis points", "basis point", "bps", "bp"):
		a.setUnit(Points, true)
	case c.phrase("percent", "per cent", "pct"):
		a.setUnit(Percent, false)
	case isDigit(byte(lastRune(c.text[:c.at]))) || c.at == 0:
		next := *c
		if !next.phrase("x") && !next.accept("×") || next.atDigit() {
			return false
		}
		*c = next
		a.setUnit(Multiple, false)
	default:
		return false
	}
	return true
}
