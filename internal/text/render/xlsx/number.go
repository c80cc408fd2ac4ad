package xlsx

import (
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// A number is a cell's value, and the format that shows it as the document wrote it.
type number struct {
	value  float64
	format string
}

// decimalMark returns the comma if some amount of the table proves that it is written so.
func decimalMark(t *outline.Table) quantity.Mark {
	for _, row := range t.Rows[1:] {
		for _, cell := range row {
			amount, ok := quantity.ParseAmount(outline.Bare(cell))
			if ok && amount.Shows == quantity.Comma {
				return quantity.Comma
			}
		}
	}
	return quantity.Point
}

// periodWords may follow a number and leave it one, as in "14 months".
var periodWords = []string{" months", " month", " days", " weeks", " years"}

// readNumber reads a cell that is one amount. A code, such as 00123, and anything that Excel would round stay text.
// Suffix is shown after the number.
func readNumber(text string, mark quantity.Mark, suffix string) (number, bool) {
	for _, word := range periodWords {
		if shorter, found := strings.CutSuffix(text, word); found {
			text, suffix = shorter, word+suffix
		}
	}
	amount, ok := quantity.ParseAmount(text)
	if !ok || amount.Spelled || amount.Malformed || amount.Glued || amount.CodeLike() || amount.Side != 0 {
		return number{}, false
	}
	if amount.Doubtful {
		amount = amount.With(mark)
	}
	at := strings.Index(text, amount.Digits)
	if at < 0 || amount.Value().NumDigits() > 15 || amount.Scale%3 != 0 || amount.Scale < 0 {
		return number{}, false
	}
	before, after := text[:at], text[at+len(amount.Digits):]

	digits := "#,##0"
	if amount.YearLike() {
		digits = "0"
	}
	if amount.Decimals() > 0 {
		digits += "." + strings.Repeat("0", amount.Decimals())
	}
	digits += strings.Repeat(",", amount.Scale/3) // each shows the value in thousands
	value := amount.Float()
	switch {
	case amount.Unit == quantity.Percent:
		digits += "%"
		after = strings.TrimSpace(strings.NewReplacer("%", "", "percent", "", "per cent", "").Replace(after))
	case amount.Unit != "": // points and multiples keep the value that was written
		written, _ := quantity.ParseAmount(amount.Digits)
		value = written.With(mark).Float()
		if amount.Negative {
			value = -value
		}
	}

	// The written signs and brackets serve a value of the same sign. The other section serves an edited one.
	unsigned := strings.NewReplacer("-", "", "−", "", "–", "", "+", "", "(", "", ")", "").Replace
	asWritten := literal(before) + digits + literal(after+suffix)
	plain := literal(unsigned(before)) + digits + literal(unsigned(after)+suffix)
	if value < 0 {
		return number{value, plain + ";" + asWritten}, true
	}
	return number{value, asWritten + ";-" + plain}, true
}

// literal quotes text for a number's format.
func literal(text string) string {
	if text == "" {
		return ""
	}
	return `"` + strings.ReplaceAll(text, `"`, "") + `"`
}
