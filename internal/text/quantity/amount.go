// Package quantity reads amounts, dates and periods as people and reports write
// them, from a whole cell or from running text. Where the writing allows two
// readings it says so, and leaves the choice to the caller.
package quantity

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// A Mark is a set of decimal marks.
type Mark uint8

// The decimal marks.
const (
	Point Mark = 1 << iota
	Comma
)

// A Unit is what a number that is not money is measured in.
type Unit string

// The units that can be written as part of a number.
const (
	Percent  Unit = "%"
	Points   Unit = "points" // percentage points, or basis points
	Multiple Unit = "x"      // "3.5x"
)

// A Side is the side of an account that an amount is marked with. It does not
// change the amount's sign, because banks and ledgers sign the sides in opposite ways.
type Side uint8

// The sides.
const (
	Debit Side = iota + 1
	Credit
)

// An Amount is a number as it was written.
type Amount struct {
	// Start and End are its byte offsets in the text, with its sign, currency, scale and unit.
	Start, End int
	// Digits are as written, with their separators. A number in words is given plain digits.
	Digits string
	// Scale is the power of ten that a word such as "million" adds.
	Scale    int
	Negative bool
	Currency Currency
	Unit     Unit
	Side     Side

	// Shows is the decimal mark that the digits prove, if any: "1.234,5" proves a comma.
	Shows Mark
	// Doubtful marks digits such as "1,234" and "40.000", whose separator could set off thousands or
	// decimals. They are read the English way until With says otherwise.
	Doubtful bool
	// Malformed marks digits that are no number in any country, such as a version or "1,23,4".
	Malformed bool
	Spelled   bool // in words
	Glued     bool // part of a word or a code, as in "3rd" and "B2B"
	// Bracketed marks an amount that stands alone in brackets in running text.
	// That is a loss in a statement, but an aside in a sentence.
	Bracketed bool

	mark     Mark // the one that the digits are read with
	exponent int  // from "1.2e5", a percentage or basis points
}

// With returns the amount as it is read where the decimal mark is known. Only a doubtful amount changes.
func (a Amount) With(mark Mark) Amount {
	if a.Doubtful && (mark == Point || mark == Comma) {
		a.mark = mark
		a.Doubtful = false
	}
	return a
}

// Value returns the exact amount, with its sign and scale. A percentage is a fraction: 12.5% is 0.125.
func (a Amount) Value() decimal.Decimal {
	value, err := decimal.NewFromString(a.plain())
	if err != nil {
		return decimal.Zero // the zero Amount has no digits
	}
	return value
}

// Float returns the float64 that is nearest to Value.
func (a Amount) Float() float64 {
	value, err := strconv.ParseFloat(a.plain(), 64)
	if err != nil || value == 0 {
		return 0
	}
	return value
}

// Step returns the worth of the last digit written: 100,000 for "$1.2M", and 0.001 for "12.5%".
func (a Amount) Step() decimal.Decimal {
	return decimal.New(1, int32(a.Scale+a.exponent-a.Decimals()))
}

// Decimals counts the digits written after the decimal mark.
func (a Amount) Decimals() int {
	at := strings.LastIndexByte(a.Digits, a.mark.sign())
	if at < 0 {
		return 0
	}
	return len(a.Digits) - at - 1
}

// Bare reports whether the number has no currency, unit or scale.
func (a Amount) Bare() bool { return a.Currency == "" && a.Unit == "" && a.Scale == 0 }

// YearLike reports whether the number could be a year.
func (a Amount) YearLike() bool {
	return a.Bare() && !a.Negative && !a.Spelled && YearOf(a.Digits) > 0
}

// CodeLike reports whether the digits would lose something as a number, as a postcode or an account's number would.
func (a Amount) CodeLike() bool {
	const mostExact = 15
	if !a.Bare() || len(a.Digits) < 2 || strings.ContainsAny(a.Digits, ".,") {
		return false
	}
	return a.Digits[0] == '0' || len(a.Digits) > mostExact
}

func (m Mark) sign() byte {
	if m == Comma {
		return ','
	}
	return '.'
}

// plain writes the amount as programs do.
func (a Amount) plain() string {
	text := make([]byte, 0, 32)
	if a.Negative {
		text = append(text, '-')
	}
	text = append(text, '0')
	point := strings.LastIndexByte(a.Digits, a.mark.sign())
	for i := range len(a.Digits) {
		if isDigit(a.Digits[i]) {
			text = append(text, a.Digits[i])
		} else if i == point {
			text = append(text, '.')
		}
	}
	if power := a.Scale + a.exponent; power != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(power), 10)
	}
	return string(text)
}

// separators may stand between the digits of one number.
const separators = ".,'’_ \u00a0\u202f\u2009"

// maxDigits bounds the length of a number, with its separators.
const maxDigits = 48

// setDigits checks how the digits are grouped and learns what it can of the decimal mark.
// It reports whether they are a number.
func (a *Amount) setDigits(digits string) bool {
	a.Digits = digits
	a.Shows, a.mark, a.Doubtful = 0, 0, false
	groups := make([]int, 0, 8) // the lengths of the runs of digits
	marks := make([]rune, 0, 8) // what follows each of them
	run := 0
	for _, r := range digits {
		switch {
		case r >= '0' && r <= '9':
			run++
		case strings.ContainsRune(separators, r):
			groups = append(groups, run)
			marks = append(marks, r)
			run = 0
		default:
			return false
		}
	}
	if run == 0 || len(digits) > maxDigits {
		return false
	}
	if len(marks) == 0 {
		return true
	}

	last := marks[len(marks)-1]
	var mark, other Mark
	switch last {
	case '.':
		mark, other = Point, Comma
	case ',':
		mark, other = Comma, Point
	}
	switch {
	case mark == 0 || strings.Count(digits, string(last)) > 1:
		a.Shows = other
		groups = append(groups, run)
	case len(marks) == 1 && run == 3 && groups[0] >= 1 && groups[0] <= 3 && digits[0] != '0':
		a.Doubtful = true
		return true
	default:
		a.Shows = mark
	}
	a.mark = a.Shows
	return wellGrouped(groups, marks)
}

// wellGrouped reports whether the whole part of a number is in thousands, or in lakhs and crores.
func wellGrouped(groups []int, marks []rune) bool {
	for i := 1; i < len(groups); i++ {
		lakh := groups[i] == 2 && i < len(groups)-1 && marks[0] == ','
		if marks[i-1] != marks[0] || groups[0] < 1 || groups[0] > 3 || groups[i] != 3 && !lakh {
			return false
		}
	}
	return true
}

// ScaleOf returns the power of ten that a word such as "million", "k" or "crore" stands for, or 0.
func ScaleOf(word string) int {
	if word == "" || len(word) > len("milliarden") {
		return 0
	}
	switch strings.ToLower(word) {
	case "k", "thousand", "thousands", "tsd", "tausend", "grand", "千":
		return 3
	case "万", "萬", "만":
		return 4
	case "lakh", "lakhs", "lac", "lacs":
		return 5
	case "m", "mm", "mn", "mil", "mill", "mln", "mio", "million", "millions", "millionen", "millones", "百万":
		return 6
	case "crore", "crores":
		return 7
	case "億", "亿", "억":
		return 8
	case "b", "bn", "bln", "mrd", "billion", "billions", "milliard", "milliards", "milliarde", "milliarden":
		return 9
	case "t", "tn", "trillion", "trillions":
		return 12
	}
	return 0
}

// SideOf returns the side that a word such as "DR", "Cr." or "Haben" names, or 0.
func SideOf(word string) Side {
	if len(word) > len("credit.") {
		return 0
	}
	switch strings.ToLower(strings.TrimSuffix(word, ".")) {
	case "dr", "db", "d", "s", "debit", "dbit", "soll", "af":
		return Debit
	case "cr", "c", "h", "k", "credit", "crdt", "haben", "bij":
		return Credit
	}
	return 0
}

// setUnit makes the amount a percentage, points or a multiple. Basis points are hundredths of points.
func (a *Amount) setUnit(unit Unit, basis bool) {
	a.Unit = unit
	if unit != Multiple {
		a.exponent -= 2
	}
	if basis {
		a.exponent -= 2
	}
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
