package grid

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// A decimalMark is a set of the marks that numbers have been seen to use.
type decimalMark uint8

const (
	point decimalMark = 1 << iota
	comma
)

// An amount is a number as typed, before its separators have been given a meaning.
type amount struct {
	digits   string      // with its points and commas
	shows    decimalMark // the mark that it proves
	doubtful bool        // "1,234" or "1.234"
	negative bool
	exponent int
	unit     string // a currency or "%"
}

const currencyCodes = " USD EUR GBP CHF CAD AUD NZD SGD HKD JPY CNY RMB INR SEK NOK DKK PLN CZK BRL MXN ZAR AED ILS KR ZŁ US$ A$ C$ CA$ AU$ R$ S$ HK$ "

func parseAmount(text string) (a amount, ok bool) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		if len(text) > 3*48 {
			return a, false
		}
		text = width.Fold.String(text)
	}
	first := strings.IndexFunc(text, isDigit)
	if first < 0 || first > 12 || len(text) > 48 {
		return a, false
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') {
		first--
	}
	last := strings.LastIndexFunc(text, isDigit) + 1
	head, tail := text[:first], strings.TrimPrefix(strings.TrimPrefix(text[last:], ",-"), ".-")
	a.digits = text[first:last]
	if mantissa, exponent, found := strings.Cut(strings.ToLower(a.digits), "e"); found {
		n, err := strconv.Atoi(exponent)
		if err != nil || max(n, -n) > 99 || !strings.ContainsAny(a.digits, ".,+-") {
			return a, false
		}
		a.digits, a.exponent = mantissa, n
	}
	if strings.Contains(head, "(") != strings.Contains(tail, ")") || !a.readAffix(head, false) || !a.readAffix(tail, true) {
		return a, false
	}
	return a, a.readSeparators()
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// readAffix reads the signs, currency and scale on one side of the digits.
func (a *amount) readAffix(text string, after bool) bool {
	if text == "" {
		return true
	}
	a.negative = a.negative || strings.ContainsAny(text, "-−–(")
	for _, word := range strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-−–+()'\"=", r) }) {
		switch r := []rune(word); {
		case (len(r) == 1 && unicode.Is(unicode.Sc, r[0])) || strings.Contains(currencyCodes, " "+word+" "):
			a.unit = word
		case !after:
			return false
		case word == "%":
			a.unit, a.exponent = word, a.exponent-2
		case word == "K" || word == "K€":
			a.exponent += 3
		case word == "M" || word == "MM" || word == "M€" || word == "MILLION":
			a.exponent += 6
		case word == "BN" || word == "BILLION" || (word == "B" && a.unit != ""):
			a.exponent += 9
		case word != ".":
			return false
		}
	}
	return true
}

// readSeparators checks the grouping, and learns what it can of the decimal mark.
func (a *amount) readSeparators() bool {
	groups, marks := make([]int, 0, 8), make([]rune, 0, 8)
	run := 0
	for _, r := range a.digits {
		switch {
		case isDigit(r):
			run++
		case strings.ContainsRune(".,'’ \u00a0\u202f\u2009", r):
			groups, marks, run = append(groups, run), append(marks, r), 0
		default:
			return false
		}
	}
	if len(marks) == 0 {
		return run > 0
	}
	final := marks[len(marks)-1]
	var mark, other decimalMark
	switch final {
	case '.':
		mark, other = point, comma
	case ',':
		mark, other = comma, point
	}
	switch {
	case mark == 0 || strings.Count(a.digits, string(final)) > 1:
		a.shows, groups = other, append(groups, run)
	case len(marks) == 1 && run == 3 && groups[0] >= 1 && groups[0] <= 3 && a.digits[0] != '0' && a.exponent >= -2:
		a.doubtful = true
		return true
	default:
		a.shows, marks = mark, marks[:len(marks)-1]
	}
	for i := 1; i < len(groups); i++ { // thousands, or lakhs and crores
		if marks[i-1] != marks[0] || groups[0] < 1 || groups[0] > 3 || (groups[i] != 3 && (groups[i] != 2 || i == len(groups)-1 || marks[0] != ',')) {
			return false
		}
	}
	return true
}

// value reads the amount. The mark matters only if the amount is doubtful.
func (a amount) value(mark decimalMark) float64 {
	if !a.doubtful {
		mark = a.shows
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case isDigit(r):
			return r
		case (r == '.' && mark == point) || (r == ',' && mark == comma):
			return '.'
		}
		return -1
	}, a.digits)
	if a.exponent != 0 {
		plain += "e" + strconv.Itoa(a.exponent)
	}
	n, _ := strconv.ParseFloat(plain, 64) // the digits were checked
	if a.negative && n != 0 {
		return -n
	}
	return n
}

// isCode reports whether digits would lose something as a number, as a postcode or an account's number would.
func (a amount) isCode() bool {
	return !strings.ContainsAny(a.digits, ".,") && len(a.digits) > 1 && (a.digits[0] == '0' || len(a.digits) > 15) && a.unit == ""
}

func isExactNumber(cell extract.Cell) bool {
	return cell.Kind == extract.Number || cell.Kind == extract.Percent
}

func isNumber(cell extract.Cell) bool {
	if isExactNumber(cell) {
		return true
	}
	_, ok := parseAmount(cell.Text)
	return ok
}

// isBlank recognises the ways of writing that there is nothing, such as the accountant's "$ -".
func isBlank(text string) bool {
	if len(text) > 8 {
		return false
	}
	switch strings.ToLower(strings.Trim(text, "$€£ \u00a0")) {
	case "", "-", "--", "–", "—", "n/a", "na", "n.a.", "null", "nan", "none", "nil":
		return true
	}
	return false
}

// isPending recognises a stand-in for a figure that is not known yet.
func isPending(text string) bool {
	return strings.HasPrefix(text, "#") || len(text) <= len("pending") && slices.Contains([]string{"tbd", "tbc", "?", "pending", "unknown"}, strings.ToLower(text))
}
