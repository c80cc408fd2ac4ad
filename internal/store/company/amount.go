package company

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// An Amount is a number found in a person's words, such as "$1.2M" or "1,2 Mio".
type Amount struct {
	Value    float64 // without its sign
	Negative bool
	Currency string // ISO code; empty if none was written
	Scaled   bool   // written with k, million or the like
	// Unclear marks digits that can be read in two ways, or in none. "1,250M" is
	// a thousand times more in Boston than in Berlin.
	Unclear    bool
	Start, End int // in the text
}

// FindAmounts returns every number in the text, in order, without percentages and names such as 3D.
func FindAmounts(text string) []Amount {
	var found []Amount
	for _, a := range quantity.TypedAmounts(text) {
		if a.Unit != "" || a.Glued && !a.Malformed && !timeUnit.MatchString(text[a.End:]) {
			continue
		}
		mark, sure := likelyMark(a)
		found = append(found, Amount{
			Value:    math.Abs(a.With(mark).Float()),
			Negative: a.Negative || a.Bracketed,
			Currency: codeOf(a.Currency),
			Scaled:   a.Scale != 0,
			Unclear:  !sure || a.Malformed,
			Start:    a.Start,
			End:      a.End,
		})
	}
	return found
}

// timeUnit may touch its number, as in "18months".
var timeUnit = regexp.MustCompile(`(?i)^(mo|mth|y|w|day|p\.?a\b|pm\b|pcm\b|ftes?\b|people\b|arr\b|mrr\b)`)

// currencyCode returns the ISO code for a typed code, sign or name, and anything else in capitals.
func currencyCode(text string) string {
	return cmp.Or(codeOf(quantity.CurrencyOf(text)), strings.ToUpper(text))
}

// codeOf takes a shared sign for the currency that it is nearly always typed for, if there is one.
func codeOf(currency quantity.Currency) string {
	if currency == "Rs" {
		return "INR"
	}
	return currency.Code()
}

// likelyMark settles digits such as "1,250" as people type money, and reports whether they would be typed only so.
func likelyMark(a quantity.Amount) (mark quantity.Mark, sure bool) {
	comma := strings.Contains(a.Digits, ",")
	switch {
	case !a.Doubtful:
		return 0, true
	case a.Scale == 0 && comma: // money has no third decimal
		return quantity.Point, true
	case a.Scale == 0:
		return quantity.Comma, true
	case a.Scale == 3: // 1,250k is usual and 1.250k is not
		return quantity.Point, comma
	}
	return quantity.Point, !comma // 1.250M is usual and 1,250M is not
}

// Period returns the months that words such as "a month" or "p.a." stand for, or 0 if they name no period.
func Period(words string) float64 {
	match := periodPattern.FindStringSubmatch(words)
	for i, months := range []float64{1, 12, 3, 12.0 / 52} {
		if match != nil && match[i+1] != "" {
			return months
		}
	}
	return 0
}

const per = `(?:\b(?:a|per|each|every|last|this|im|pro) |/ ?)`

var periodPattern = regexp.MustCompile(
	`(?i)(` + per + `(?:month|mo|mth|m|monat)\b|\b(?:monthly|monatlich|mrr|pcm|pm)\b)` +
		`|(` + per + `(?:year|yr|y|annum|jahr)\b|\b(?:yearly|annual\w*|arr|p\.?a)\b|jährlich)` +
		`|(` + per + `(?:quarter|qtr|quartal)\b|\bquarterly\b)|(` + per + `(?:week|wk|woche)\b|\bweekly\b)`)

// FormatAmount writes a number with commas between the thousands.
func FormatAmount(value float64) string {
	return phrase.Grouped(strconv.FormatFloat(value, 'f', -1, 64))
}
