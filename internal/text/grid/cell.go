package grid

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

func cellAt(row []extract.Cell, column int) extract.Cell {
	if column < len(row) {
		return row[column]
	}
	return extract.Cell{}
}

// isExact reports whether a workbook stores a number behind a cell's text.
func isExact(cell extract.Cell) bool {
	return cell.Kind == extract.Number || cell.Kind == extract.Percent
}

// amountIn reads what a cell shows. "$'000" and "2019 €m" are headings, and no amounts.
func amountIn(cell extract.Cell) (amount quantity.Amount, isNumber bool) {
	amount, ok := quantity.ParseAmount(cell.Text)
	yearWithUnit := amount.Currency != "" && amount.Scale > 0 && quantity.YearOf(amount.Digits) > 0 &&
		strings.HasPrefix(cell.Text, amount.Digits+" ")
	return amount, ok && amount.Digits != "000" && !yearWithUnit || isExact(cell)
}

func isNumber(cell extract.Cell) bool {
	if isExact(cell) {
		return true
	}
	_, ok := amountIn(cell)
	return ok
}

// isBlank recognises the ways of writing that there is nothing, such as the accountant's "$ -".
func isBlank(text string) bool {
	if len(text) > len("CHF   n/a") {
		return false
	}
	text = strings.Trim(text, "$€£¥₹% \u00a0")
	if strings.Trim(text, "-–—−") == "" {
		return true
	}
	switch strings.ToLower(text) {
	case "n/a", "na", "n.a.", "n/m", "nm", "n.m.", "null", "nan", "none", "nil":
		return true
	}
	return false
}

// isPending recognises a stand-in for a figure that is not known yet.
func isPending(text string) bool {
	if len(text) > 1 && text[0] == '#' && text[1] != ' ' {
		return true
	}
	return len(text) <= len("pending") &&
		slices.Contains([]string{"tbd", "tbc", "?", "pending", "unknown"}, strings.ToLower(text))
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// isRule recognises a line that is drawn with characters.
func isRule(row []extract.Cell) bool {
	return !slices.ContainsFunc(row, func(c extract.Cell) bool { return strings.Trim(c.Text, "-=_*` ") != "" })
}

func sameText(a, b []extract.Cell) bool {
	return slices.EqualFunc(a, b, func(x, y extract.Cell) bool { return x.Text == y.Text })
}

// clip bounds a heading, which many columns or lines may repeat.
func clip(text string) string {
	const most = 500
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}
