// Package captable reads an uploaded cap table, and gives agents the tool that works out a priced round on it.
package captable

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool/round"
)

// A capTable is what a file says of a company's shares and of what will convert into them.
type capTable struct {
	holders     []holder
	instruments []instrument
	currency    quantity.Currency
	notes       []string // how something that could be read two ways was read
}

type holder struct {
	round.Holder
	place string
}

type instrument struct {
	round.Instrument
	place string // empty if a model gave it
}

func words(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }

var (
	nameHeading   = words(`^((stake|share|note)?holder |investor |legal |full )?name$`)
	holderHeading = words(`holder|name|investor`)
	totalWords    = words(`^\s*(grand |sub-?)?totals?\b|\btotals?\s*$|^fully.?diluted`)
	noneWords     = words(`^(|-|–|—|n/?a|none|no|uncapped|no cap|mfn)$`)
)

// A section is a table of a sheet: a row of headings, and the rows below it.
type section struct {
	sheet    extract.Sheet
	headings []string
	first    int // the index of its first row
	rows     [][]extract.Cell
}

// read finds the holders and the instruments. It refuses what it cannot read with certainty.
func read(sheets []extract.Sheet, withHolders bool) (capTable, error) {
	var t capTable
	var all, tables []section
	for _, sheet := range sheets {
		for _, panel := range grid.Panels(sheet) {
			all = append(all, sectionsOf(panel)...)
		}
	}
	for _, s := range all {
		if s.listsHolders() {
			tables = append(tables, s)
		}
		if !s.listsInstruments() {
			continue
		}
		if err := t.addInstruments(s); err != nil {
			return t, err
		}
	}
	if len(tables) == 0 || !withHolders {
		return t, nil
	}
	if len(tables) > 1 {
		t.note("The file has several tables of shares. The first was used, at " + tables[0].place(0, 0) + ".")
	}
	err := t.addHolders(tables[0])
	return t, err
}

func (t *capTable) note(text string) { t.notes = append(t.notes, text) }

func sectionsOf(sheet extract.Sheet) []section {
	const mostRows = 5000
	var all []section
	for r := range min(sheet.Len(), mostRows) {
		row := sheet.Row(r, nil)
		s := section{sheet: sheet, first: r + 1}
		filled, figures := 0, 0
		for _, cell := range row {
			s.headings = append(s.headings, strings.TrimSpace(cell.Text))
			if cell.Text != "" {
				filled++
			}
			if _, isNumber := numberIn(cell); isNumber {
				figures++
			}
		}
		// Within a table, "Ann | Options" is a holder with none yet, and no heading.
		isWithin := len(all) > 0 && len(sheet.Row(r-1, nil)) > 1
		headsShares := len(s.shareColumns()) > 0 && (!isWithin || s.column(sharesHeading) > 0)
		if filled > 1 && figures == 0 && (s.listsInstruments() || headsShares) {
			all = append(all, s)
		} else if len(all) > 0 {
			all[len(all)-1].rows = append(all[len(all)-1].rows, row)
		}
	}
	return all
}

// column returns the first column whose heading matches the first pattern that any does, or -1.
func (s section) column(patterns ...*regexp.Regexp) int {
	for _, pattern := range patterns {
		if index := slices.IndexFunc(s.headings, pattern.MatchString); index >= 0 {
			return index
		}
	}
	return -1
}

// columns returns all whose headings match one pattern and not another.
func (s section) columns(pattern, but *regexp.Regexp) (found []int) {
	for i, heading := range s.headings {
		if pattern.MatchString(heading) && !but.MatchString(heading) {
			found = append(found, i)
		}
	}
	return found
}

func (s section) place(row, column int) string {
	return s.sheet.Place(extract.Range{Top: s.first + row, Bottom: s.first + row, Left: column, Right: column})
}

func cellAt(row []extract.Cell, column int) extract.Cell {
	if column < 0 || column >= len(row) {
		return extract.Cell{}
	}
	return row[column]
}

func numberIn(cell extract.Cell) (float64, bool) {
	if cell.Kind == extract.Number || cell.Kind == extract.Percent {
		number, err := strconv.ParseFloat(cell.Value, 64)
		return number, err == nil
	}
	amount, is := quantity.ParseAmount(cell.Text)
	return amount.Float(), is && !amount.Malformed
}

// sizeIn reads a number of shares or an amount of money, in the scale that its heading gives.
// Neither has three decimals, so 300.000 and 300,000 are the same.
func (s section) sizeIn(row []extract.Cell, column int) (float64, bool) {
	cell := cellAt(row, column)
	size, isNumber := numberIn(cell)
	amount, _ := quantity.ParseAmount(cell.Text)
	if !isNumber || cell.Scale > 0 || amount.Scale > 0 {
		return size, isNumber
	}
	scale := grid.ScaleIn(s.headings[column])
	if cell.Kind == extract.Plain && scale == 0 && strings.Contains(amount.Digits, ".") {
		size = amount.With(quantity.Comma).Float()
	}
	return size * math.Pow10(scale), true
}

// nameOf returns a row's name, and all its texts before a column or, if it has none there, after it.
func (s section) nameOf(row []extract.Cell, before int) (name, all string) {
	name = untrusted.Line(cellAt(row, s.column(nameHeading)).Text, 60)
	for _, cell := range row[:min(before, len(row))] {
		if _, isNumber := numberIn(cell); cell.Text != "" && !isNumber && cell.Kind != extract.Date {
			name, all = cmp.Or(name, untrusted.Line(cell.Text, 60)), strings.TrimSpace(all+" "+cell.Text)
		}
	}
	if all == "" && before < len(row) && s.column(holderHeading) > before {
		return s.nameOf(row, len(row))
	}
	return name, all
}
