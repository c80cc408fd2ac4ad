package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// looksLikeAmount serves to find a table's columns; text/grid reads the values. It is also
// true of the dash that stands for nothing, and of an amount whose bracket is in another cell.
func looksLikeAmount(text string) bool {
	if len(text) > 40 {
		return false
	}
	if !strings.ContainsAny(text, "0123456789") {
		return slices.Contains([]string{"-", "–", "—", "−", "--"}, strings.Trim(text, "$€£¥% "))
	}
	_, ok := quantity.ParseAmount(layoutMarks.Replace(quantity.CutFootnote(text)))
	return ok
}

var layoutMarks = strings.NewReplacer("(", "", ")", "", "~", "")

func looksLikeYear(text string) bool { return quantity.YearOf(quantity.CutFootnote(text)) > 0 }

// isFigure is true of an amount that is not likelier to be a column's heading.
func isFigure(text string) bool {
	return looksLikeAmount(text) && !looksLikeYear(text) && strings.Trim(text, "$€£'’() ") != "000"
}

// isCurrencySign is true of a sign that statements set apart from its amount, such as "$" or "US$".
func isCurrencySign(text string) bool {
	sign := strings.TrimRight(strings.TrimLeftFunc(text, unicode.IsUpper), "( ")
	r, size := utf8.DecodeRuneInString(sign)
	return len(text) <= 6 && size == len(sign) && unicode.Is(unicode.Sc, r)
}

// closesAmount is true of what statements set apart after an amount.
func closesAmount(text string) bool { return text != "" && strings.Trim(text, ")% ") == "" }

func startsLower(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(r)
}

// raised writes superscript text that follows other text. A footnote's mark gets a "^" before
// it, so that it never becomes a figure's last digit, nor a letter its scale: 480^1 and 480^b.
func raised(before, text string) string {
	mark := strings.TrimSpace(text)
	afterDigit := before != "" && isDigit(before[len(before)-1])
	switch {
	case mark == "":
	case isDigit(mark[0]), afterDigit && (mark[0] == '(' || len(mark) == 1 && unicode.IsLetter(rune(mark[0]))):
		return strings.Replace(text, mark, "^"+mark, 1)
	}
	return text
}

// joinWords joins two pieces of one cell, either of which may be empty.
func joinWords(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}
