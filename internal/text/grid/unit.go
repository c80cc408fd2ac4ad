package grid

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// units are what a title, a heading or a label says that figures are measured in.
type units struct {
	currency   quantity.Currency
	scale      int
	percent    bool
	exceptions string // the words after "except"
}

func (u units) or(other units) units {
	u.currency = cmp.Or(u.currency, other.currency)
	u.percent = u.percent || other.percent
	if u.scale == 0 {
		u.scale, u.exceptions = other.scale, other.exceptions
	}
	return u
}

var (
	// unitWord is a word with any currency sign that ends it, a sign alone, or a number.
	unitWord    = regexp.MustCompile(`\pL+\p{Sc}?|\p{Sc}|%|\d[\d,.]*(?:['’]?s\b)?`)
	percentUnit = regexp.MustCompile(`(?i)%|\bpercent(age)?\b|\bpct\b`)
	// statedUnits are the places in a longer text that say its units: brackets, and what follows "in" or "currency".
	statedUnits = regexp.MustCompile(`(?i)\([^)]*\)?|\b(?:in|currency:?|währung:?) [^.;(]{1,60}`)
)

// unitsIn reads "Amount ($000)", "€m", "TEUR" and "in millions, except per share data".
func unitsIn(text string) units {
	u, _ := scanUnits(text)
	return u
}

// ScaleIn returns the power of ten that a heading such as "Cap ($M)" gives its figures.
func ScaleIn(heading string) int { return unitsIn(heading).scale }

// scanUnits also returns where the words of the units are.
func scanUnits(text string) (u units, spans [][]int) {
	if at := strings.Index(strings.ToLower(text), "except"); at >= 0 && at < len(text) {
		text, u.exceptions = text[:at], text[at:]
	}
	words := unitWord.FindAllStringIndex(text, -1)
	word := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return text[words[i][0]:words[i][1]]
	}
	for i := range words {
		currency, scale := unitOf(word(i), word(i-1), word(i+1))
		if currency != "" || scale != 0 {
			spans = append(spans, words[i])
		}
		if len(currency) > len(u.currency) && currency.Agrees(u.currency) {
			u.currency = currency
		}
		u.scale = cmp.Or(u.scale, scale)
	}
	u.percent = u.currency == "" && u.scale == 0 && percentUnit.MatchString(text)
	return u, spans
}

// unitOf reads one word between two others. In "over $1 million", the sign and the scale are an amount's.
func unitOf(word, before, after string) (quantity.Currency, int) {
	switch strings.TrimRight(word, "'’s,.") {
	case "000":
		return "", 3
	case "000,000":
		return "", 6
	}
	if currency := currencyWord(word); currency != "" {
		if isAmountWord(after) && !unicode.IsLetter(rune(word[len(word)-1])) {
			return "", 0
		}
		return currency, 0
	}
	scale := quantity.ScaleOf(word)
	besideCurrency := currencyWord(before) != "" || currencyWord(after) != ""
	switch {
	case strings.EqualFold(word, "cr") && strings.ContainsAny(string(currencyWord(before)), "R"): // INR or Rs
		return "", quantity.ScaleOf("crore")
	case scale > 0 && isAmountWord(before), strings.EqualFold(word, "grand"), strings.EqualFold(word, "mill"):
		return "", 0
	case scale > 0 && (len(word) > 2 || besideCurrency && !strings.EqualFold(word, "t")):
		return "", scale
	}
	return gluedUnit(word)
}

// isAmountWord reports whether a word is a number other than a year or the "000" of a unit.
func isAmountWord(word string) bool {
	return word != "" && word[0] >= '1' && word[0] <= '9' && quantity.YearOf(strings.TrimRight(word, ",.")) == 0
}

// currencyWord takes a short word for a currency only as a sign or in capitals, since "Fr" and "Ft" abbreviate much else.
func currencyWord(word string) quantity.Currency {
	if len(word) == 2 && unicode.IsLetter(rune(word[1])) && word[0] < unicode.MaxASCII && word != "Rs" && word != "kr" {
		return ""
	}
	return quantity.CurrencyOf(word)
}

// gluedUnit reads "TEUR", "kEUR", "MSEK", "T€" and "USDm".
func gluedUnit(word string) (quantity.Currency, int) {
	const code = len("EUR")
	if len(word) <= code {
		return "", 0
	}
	if rest := word[1:]; rest == strings.ToUpper(rest) && quantity.CurrencyOf(rest) != "" {
		switch word[0] {
		case 'T', 'k', 'K':
			return quantity.CurrencyOf(rest), 3
		case 'M', 'm':
			return quantity.CurrencyOf(rest), 6
		}
	}
	head, tail := word[:code], word[code:]
	if head == strings.ToUpper(head) && tail == strings.ToLower(tail) && quantity.ScaleOf(tail) > 0 {
		if currency := quantity.CurrencyOf(head); currency != "" {
			return currency, quantity.ScaleOf(tail)
		}
	}
	return "", 0
}

// titleUnits reads units only where a text states them, since a title or a label may name a currency in passing.
func titleUnits(text string) units {
	var u units
	if isUnit(text) {
		u = unitsIn(text)
	}
	for _, stated := range statedUnits.FindAllString(text, -1) {
		found := unitsIn(stated)
		if found.scale > 0 || len(text) <= maxHeadingBytes {
			u = u.or(found)
		}
	}
	if found := unitsIn(clip(text)); found.currency != "" && found.scale > 0 && len(text) <= maxHeadingBytes {
		u = u.or(found) // "Revenue, €m"
	}
	u.percent = false
	return u
}

// withoutUnits drops the currency and the scale from a text, with the "in" before them.
func withoutUnits(text string) string {
	_, spans := scanUnits(text)
	for _, span := range slices.Backward(spans) {
		before := text[:span[0]]
		if trimmed := strings.TrimRight(before, " '’‘"); strings.HasSuffix(" "+strings.ToLower(trimmed), " in") ||
			strings.HasSuffix(strings.ToLower(trimmed), "(in") {
			before = trimmed[:len(trimmed)-len("in")]
		}
		text = before + text[span[1]:]
	}
	return text
}

// isUnit recognises a cell that gives only a unit, such as "USD", "£'000", "%" or "(days)".
func isUnit(text string) bool {
	if text == "" || len(text) > maxHeadingBytes {
		return false
	}
	if text[0] == '(' || text[0] == '[' {
		closed := strings.ContainsAny(text[len(text)-1:], ")]")
		return closed && (!strings.ContainsAny(text, "123456789") || unitsIn(text).scale > 0)
	}
	return text == "%" || unitsIn(text) != (units{}) && strings.Trim(withoutUnits(text), " '’‘.,") == ""
}

// isUnitOfLine recognises what a model writes between a line's label and its figures, such as "$000" or "#".
func isUnitOfLine(text string) bool {
	return isUnit(text) || slices.Contains([]string{"#", "x", "no.", "count", "fte", "months", "days"}, strings.ToLower(text))
}

// scaleName words a scale.
func scaleName(scale int) string {
	return map[int]string{3: "thousands", 4: "ten thousands", 5: "lakhs", 6: "millions", 7: "crores",
		8: "hundred millions", 9: "billions", 12: "trillions"}[scale]
}
