package mention

import (
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Period is a stretch of time or a day.
type Period = quantity.Period

// A Number is an amount as it was written.
type Number struct {
	Value    float64 // with its sign and its scale word; a percentage is a fraction
	Step     float64 // the worth of its last digit
	Digits   int     // how many are significant, so that 50,000 has one
	Scale    int     // the power of ten that a word such as "million" added
	Currency quantity.Currency
	Unit     string // "%", "x", or a length of time such as "month"
	Per      string // "month" for an amount a month

	InWords      bool
	InPoints     bool    // it is a difference between two percentages
	Bracketed    bool    // a loss in a statement, but an aside in a sentence
	Other        float64 // its second reading, where "4.200" may be thousands; otherwise 0
	MayBePercent bool    // a heading says "%", though the number does not
}

// NumberOf converts what the scanner read.
func NumberOf(a quantity.Amount) Number {
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, a.Digits)
	digits = strings.TrimLeft(digits, "0")
	if a.Decimals() == 0 {
		digits = strings.TrimRight(digits, "0")
	}
	n := Number{
		Value: a.Float(), Step: math.Pow10(int(a.Step().Exponent())), Digits: len(digits), Scale: a.Scale,
		Currency: a.Currency, Unit: string(a.Unit), InWords: a.Spelled, Bracketed: a.Bracketed,
	}
	if a.Unit == quantity.Points {
		n.Unit, n.InPoints = "%", true
	}
	if a.Doubtful && strings.Contains(a.Digits, ".") && a.Scale == 0 && a.Unit == "" {
		n.Other = a.With(quantity.Comma).Float()
	}
	return n
}

// A token is a number or a period.
type token struct {
	start, end int
	number     *Number
	period     *Period
}

// scan returns a text's numbers and periods in order. "2000" is a year unless it counts something.
func scan(text string) []token {
	amounts, periods := quantity.Scan(text)
	tokens := make([]token, 0, len(amounts)+len(periods))
	for i := range periods {
		if p := &periods[i]; !isCount(text, *p) {
			tokens = append(tokens, token{start: p.Start, end: p.End, period: p})
		}
	}
	for _, a := range amounts {
		if !a.Glued && !a.Malformed && !a.CodeLike() {
			n := NumberOf(a)
			if text[a.Start] == '$' {
				n.Other = 0 // nobody who puts the sign first sets off thousands with a point
			}
			tokens = append(tokens, token{start: a.Start, end: a.End, number: &n})
		}
	}
	slices.SortStableFunc(tokens, func(a, b token) int { return a.start - b.start })
	kept := tokens[:0]
	for _, t := range tokens {
		if len(kept) == 0 || t.start >= kept[len(kept)-1].end {
			kept = append(kept, t)
		}
	}
	return kept
}

func isCount(text string, p Period) bool {
	if quantity.YearOf(p.Label) == 0 {
		return false
	}
	next, _, _ := strings.Cut(strings.TrimPrefix(text[p.End:min(len(text), p.End+20)], " "), " ")
	next = strings.TrimRight(next, ".,;")
	isAfterPreposition := strings.HasSuffix(strings.ToLower(text[max(0, p.Start-3):p.Start]), "in ")
	return !isAfterPreposition && (plurals[next] || isPlural(next) && companyNouns[strings.TrimSuffix(next, "s")])
}

// joined gives the year to a period that lacks it, as "Three months ended June 30," does above "2026".
func joined(periods []Period) []Period {
	isYear := func(p Period) bool {
		return p.Grain == quantity.Yearly && p.Year != 0 && len(p.Label) <= len("fiscal 2026")
	}
	part := slices.IndexFunc(periods, func(p Period) bool { return p.Year == 0 })
	if part < 0 || len(periods) == 1 {
		return periods
	}
	var out []Period
	for i, p := range periods {
		if i == part {
			continue
		}
		if !isYear(p) {
			return periods
		}
		whole := periods[part]
		whole.Fiscal = whole.Fiscal || p.Fiscal
		whole.Label = strings.TrimRight(whole.Label, ", ") + " " + p.Label
		out = append(out, whole.InYear(p.Year))
	}
	return out
}

// Joined returns the periods of a row and of a column as one, where one of them lacks its year.
func Joined(row, column []Period) []Period { return joined(slices.Concat(row, column)) }
