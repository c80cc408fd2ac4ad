// Package phrase puts words and numbers together for a reader.
package phrase

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Join puts the separator between those parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Paragraphs is Join with blank lines.
func Paragraphs(parts ...string) string { return Join("\n\n", parts...) }

// List words each of the items, and puts the separator between them.
func List[T any](items []T, separator string, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, separator)
}

// OneLine turns each run of white space into one space, and leaves none at the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Capital begins the text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Grouped puts separators between the thousands of a plain decimal, and leaves other text alone.
func Grouped(decimal string) string {
	digits := strings.TrimPrefix(decimal, "-")
	whole, _, _ := strings.Cut(digits, ".")
	if strings.Trim(digits, "0123456789.") != "" || strings.Count(digits, ".") > 1 {
		return decimal
	}
	for at := len(whole) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if strings.HasPrefix(decimal, "-") {
		return "-" + digits
	}
	return digits
}

// Number writes a whole number, such as "12,400".
func Number[N int | int64](n N) string { return Grouped(strconv.FormatInt(int64(n), 10)) }

// Count writes a number with its noun, such as "1 page" or "3 pages".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case noun == "person":
		noun = "people"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Amount writes a number with separators, and with no more decimals than a reader needs.
func Amount(value float64) string {
	value += 0 // which turns -0 into 0
	places := 2
	if math.Abs(value) < 1 {
		places = 4
	}
	whole, fraction, _ := strings.Cut(Grouped(strconv.FormatFloat(value, 'f', places, 64)), ".")
	if math.Abs(value) < 1000 || fraction == "00" {
		fraction = strings.TrimRight(fraction, "0")
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}

var currencySigns = map[string]string{"USD": "$", "EUR": "€", "GBP": "£"}

// Measure gives a number that has been written out its unit or, without one, its currency: "4.5%", "3 months", "-$1,200", "CHF 90".
func Measure(number, currency, unit string) string {
	switch {
	case unit == "%", unit == "x":
		return number + unit
	case unit != "" && number == "1":
		return number + " " + strings.TrimSuffix(unit, "s")
	case unit != "":
		return number + " " + strings.TrimSuffix(unit, "s") + "s"
	}
	sign := cmp.Or(currencySigns[currency], currency)
	if last, _ := utf8.DecodeLastRuneInString(sign); unicode.IsLetter(last) {
		sign += " "
	}
	if digits, isNegative := strings.CutPrefix(number, "-"); isNegative {
		return "-" + sign + digits
	}
	return sign + number
}

// Day writes a date, such as "2 March 2027", and nothing for the zero time.
func Day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2 January 2006")
}

// Period words a day or a month that is written as "2026-10-31" or "2026-10". Any other text stays as it is.
func Period(period string) string {
	if day, err := time.Parse(time.DateOnly, period); err == nil {
		return Day(day)
	}
	if month, err := time.Parse("2006-01", period); err == nil {
		return month.Format("January 2006")
	}
	return period
}
