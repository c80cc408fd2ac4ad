package quantity

import (
	"strings"
	"unicode/utf8"
)

// Scan returns the amounts and the periods of a running text, each in order. The numbers inside
// a date are not amounts. A lone "2019" could be either, so it is in both lists: see Amount.YearLike.
func Scan(text string) ([]Amount, []Period) {
	periods := Periods(text)
	all := Amounts(text)
	amounts := all[:0]
	next := 0
	for _, a := range all {
		for next < len(periods) && periods[next].End <= a.Start {
			next++
		}
		if next == len(periods) || periods[next].Start >= a.End || YearOf(periods[next].Label) > 0 {
			amounts = append(amounts, a)
		}
	}
	return amounts, periods
}

// Amounts returns every number of a running text, in digits or in English words, those in dates too.
// Both ends of a range such as "$4-5M" get its currency, scale and unit.
func Amounts(text string) []Amount { return findAmounts(cursor{text: text}) }

// TypedAmounts is Amounts for a person's answer to a question about a figure. That has no columns
// and no distances, so "12 500" is one number and "1.2 m" is 1.2 million.
func TypedAmounts(text string) []Amount { return findAmounts(cursor{text: text, typed: true}) }

func findAmounts(c cursor) []Amount {
	text := c.text
	var found []Amount
	floor := 0 // where the last amount ended
	for !c.done() {
		a, ok := c.number()
		if !ok {
			continue
		}
		a.readBefore(text, floor)
		a.readAfter(c)
		if len(found) > 0 {
			shareUnits(text, &found[len(found)-1], &a)
		}
		found = append(found, a)
		c.at, floor = a.End, a.End
	}
	return found
}

// number reads the number that starts at the cursor, or else passes over a word or a character.
func (c *cursor) number() (Amount, bool) {
	before := lastRune(c.text[:c.at])
	next := *c
	pointFirst := next.accept(".") && next.atDigit() && (c.at == 0 || strings.ContainsRune(" (-", before) || isSign(before))
	if c.atDigit() || pointFirst {
		return readDigits(*c), true
	}
	if a, ok := readSpelled(*c); ok {
		return a, true
	}
	if c.word() == "" {
		_, size := utf8.DecodeRuneInString(c.rest())
		c.at += size
	}
	return Amount{}, false
}

// readDigits reads 1,234.5, 1.234,5, 1'234 and 12,34,567.
func readDigits(c cursor) Amount {
	a := Amount{Start: c.at}
	group := c.digits()
	firstEnd := c.at
	for c.at-a.Start <= maxDigits {
		next := c
		punctuated := next.accept(".,")
		if !punctuated && !next.accept(separators) {
			break
		}
		following := next.digits()
		if following == "" || !punctuated && !joinsThousands(c, a.Start, group, following) {
			break
		}
		c, group = next, following
	}
	a.End = c.at
	if a.setDigits(c.text[a.Start:a.End]) {
		return a
	}
	if firstEnd > a.Start && strings.HasPrefix(c.text[firstEnd:], ",") && a.setDigits(c.text[a.Start:firstEnd]) {
		a.End = firstEnd // a list, such as "1,2,3"
		a.Malformed = true
		return a
	}
	a.Digits = c.text[a.Start:a.End]
	a.Malformed, a.Glued = true, true
	return a
}

// joinsThousands reports whether the space or apostrophe at the cursor sets off thousands. A plain space
// also parts the columns of a table, so it needs more: a round group, or a currency or a decimal comma after the last.
func joinsThousands(c cursor, start int, group, following string) bool {
	if len(group) > 3 || len(following) != 3 || strings.ContainsAny(c.text[start:c.at], ".,") {
		return false
	}
	if c.typed || c.text[c.at] != ' ' || following[0] == '0' {
		return true
	}
	for range maxDigits / 4 {
		next := c
		if !next.accept(" ") || len(next.digits()) != 3 {
			break
		}
		c = next
		if strings.HasSuffix(c.text[:c.at], " 000") {
			return true
		}
	}
	if c.accept(",") {
		return len(c.digits()) == 2
	}
	c.space()
	if c.currency() == "" {
		return false
	}
	c.skip(spaces+"(", 3)
	return !c.atDigit()
}

// readBefore takes in a currency and a minus, looking no further back than floor.
func (a *Amount) readBefore(text string, floor int) {
	before := text[max(floor, a.Start-2*maxSignBytes):a.Start]
	head := strings.TrimRight(before, spaces+"(-−")
	gap := before[len(head):]
	found, start := currencyEnding(head)
	// A name follows its amount: "in dollars 500 is a lot". And "RM-204" is a reference.
	named := len(head)-start > len("CDN$") && isLetter(lastRune(head))
	reference := gap == "-" && isLetter(lastRune(head)) && !a.hasSeparator()
	if found != "" && len(gap) <= 4 && !named && !reference && !a.Spelled {
		a.Currency = found
		a.Start -= len(before) - start
		a.Negative = strings.HasSuffix(gap, "-") || strings.HasSuffix(gap, "−")
		if strings.Contains(gap, "(") && strings.HasPrefix(text[a.End:], ")") {
			a.Negative = true
			a.End++
		}
	}

	r, size := utf8.DecodeLastRuneInString(text[floor:a.Start])
	earlier := lastRune(text[:a.Start-size])
	switch {
	case a.Currency == "" && (isLetter(r) || r == '_' && isLetter(earlier) || r == '^'):
		a.Glued = true
	case (r == '-' || r == '−' || r == '–') && (a.Start == size || strings.ContainsRune(" \n\t(|*=:", earlier)):
		a.Negative = true
		a.Start -= size
	}
}

// readAfter takes in a scale, a unit, a currency and a side.
func (a *Amount) readAfter(c cursor) {
	text := c.text
	c.at = a.End
	rest := cutNoCents(c.rest())
	if a.Currency != "" || strings.ContainsAny(a.Digits, "'’") {
		c.at = len(text) - len(rest)
	}
	closed := c
	inner := *a
	if strings.HasSuffix(text[:a.Start], "(") && closed.accept(")") && inner.readMeasure(&closed, true) {
		*a, c = inner, closed // "(4.2)%", "(4.2) million"
		a.Start--
		a.Negative = true
	} else {
		a.readMeasure(&c, false)
	}
	a.readCurrencyAfter(&c)

	next := c
	next.space()
	word := next.word()
	rupees := a.Currency == "INR" || a.Currency == "Rs"
	switch {
	case strings.EqualFold(word, "cr") && rupees && a.Scale == 0 && !strings.HasSuffix(a.Digits, ".00"):
		a.Scale, c = ScaleOf("crore"), next
	case word == "DR" || word == "CR" || (word == "Dr" || word == "Cr") && a.Decimals() == 2:
		a.Side, c = SideOf(word), next
	case word != "" && next.at-len(word) == c.at && a.Bare() && !among(word, " mo mos yr yrs "):
		a.Glued = true
	}
	a.End = c.at
	a.Bracketed = strings.HasSuffix(text[:a.Start], "(") && strings.HasPrefix(text[a.End:], ")")
}

// readMeasure passes over a scale or a unit. After a bracket, a scale must be a whole word.
func (a *Amount) readMeasure(c *cursor, bracketed bool) bool {
	next := *c
	next.space()
	if next.accept("%％") {
		a.setUnit(Percent, false)
		*c = next
		return true
	}
	if a.readUnit(&next) {
		*c = next
		return true
	}
	next.skip("\r\n ", 3) // a line may break before the scale
	touching := next.at == c.at
	broken := strings.Contains(c.text[c.at:next.at], "\n")
	word := next.word()
	if word == "" && next.accept("万萬만億亿억") {
		word = string(lastRune(c.text[:next.at]))
	}
	scale := ScaleOf(word)
	switch {
	case scale == 0 || a.Scale != 0 || next.atDigit() && isLetter(lastRune(word)):
		return false
	case (bracketed || broken) && len(word) < len("million"):
		return false
	case len(word) == 1 && a.Currency == "" && !a.mayScale(word, touching, next):
		return false
	}
	a.Scale = scale
	*c = next
	return true
}

// mayScale reports whether a letter after a number with no currency before it is a scale. "5 m" is a distance.
func (a *Amount) mayScale(letter string, touching bool, after cursor) bool {
	after.space()
	if after.typed && !strings.EqualFold(letter, "t") || after.currency() != "" {
		return true
	}
	return touching && strings.Contains("kKmMB", letter) || letter == "k" || letter == "M"
}

func (a *Amount) readCurrencyAfter(c *cursor) {
	next := *c
	if a.Scale != 0 {
		next.accept(".") // "1,2 Mio. €"
	}
	next.space()
	from := next.at
	found := next.currency()
	if found == "" || a.Unit != "" || !a.Currency.Agrees(found) || len(found) <= len(a.Currency) {
		return
	}
	// The sign may be the next amount's, and "2019 €m" is a heading.
	beyond := next
	scaled := ScaleOf(beyond.word()) > 0
	beyond.skip(spaces+"('’", 3)
	symbol := isSign(lastRune(c.text[:next.at])) && from > c.at
	if scaled || beyond.atDigit() && (symbol || a.YearLike() || next.atDigit()) {
		return
	}
	a.Currency = found
	*c = next
}

// shareUnits gives both ends of a range, such as "$4-5M" or "10 to 15%", the same units.
func shareUnits(text string, low, high *Amount) {
	if high.Start < low.End || high.Start-low.End > len(" and ") || low.Glued || high.Glued || low.YearLike() {
		return
	}
	switch text[low.End:high.Start] {
	case "-", "–", " – ", " to ":
	case " and ":
		if !strings.HasSuffix(text[:low.Start], "etween ") {
			return
		}
	default:
		return
	}
	shared := *low
	if low.Scale == 0 && low.Unit == "" && (high.Unit == "" || low.Currency == "") {
		shared.Scale, shared.Unit, shared.exponent = high.Scale, high.Unit, high.exponent
	}
	if shared.Float() >= high.Float() {
		return
	}
	*low = shared
	if high.Unit == "" && high.Currency == "" && !high.YearLike() {
		high.Currency = low.Currency
	}
	if low.Unit == "" && low.Currency == "" {
		low.Currency = high.Currency
	}
}
