package original

import (
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// How much of a sheet an excerpt holds.
const (
	rowsAround    = 3
	mostLitRows   = 12
	mostHeadRows  = 5
	mostTitles    = 4
	labelColumns  = 3
	columnsAround = 12
)

// An excerpt is a few rows of a sheet, under the titles and headings that say what they are.
type excerpt struct {
	place   string
	titles  []string
	columns []string // their letters
	rows    []row
}

type row struct {
	number    int // from 1
	isHeading bool
	afterGap  bool // rows above it are left out
	cells     []cell
}

type cell struct {
	text    string
	lit     bool
	heading bool // it heads the lit column
}

// parsePlace reads a place such as "C9" or "'Q3 plan'!B4:F9".
func parsePlace(place string) (sheet string, cells extract.Range, ok bool) {
	if at := strings.LastIndex(place, "!"); at >= 0 {
		sheet, place = place[:at], place[at+1:]
	}
	if len(sheet) > 2 && sheet[0] == '\'' {
		sheet = strings.ReplaceAll(sheet[1:len(sheet)-1], "''", "'")
	}
	first, last, isRange := strings.Cut(place, ":")
	if !isRange {
		last = first
	}
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	cells = extract.Range{Top: top - 1, Left: left - 1, Bottom: bottom - 1, Right: right - 1}
	return sheet, cells, firstErr == nil && lastErr == nil && top <= bottom && left <= right
}

func holds(r extract.Range, row, column int) bool {
	return r.Top <= row && row <= r.Bottom && r.Left <= column && column <= r.Right
}

// excerptOf copies what it needs, and holds on to none of the sheet's memory.
func excerptOf(sheet extract.Sheet, lit extract.Range) excerpt {
	e := excerpt{place: sheet.Place(lit)}
	headTop, bodyTop := headingRows(sheet, lit.Top)
	e.titles = titlesAbove(sheet, headTop)
	var shown []int
	for r := headTop; r < min(bodyTop, headTop+mostHeadRows); r++ {
		shown = append(shown, r)
	}
	last := min(lit.Bottom, lit.Top+mostLitRows-1) + rowsAround
	for r := max(bodyTop, lit.Top-rowsAround); r <= min(last, sheet.Len()-1); r++ {
		if !sheet.RowHidden(r) || holds(lit, r, lit.Left) {
			shown = append(shown, r)
		}
	}
	columns := columnsToShow(sheet, shown, lit)
	for _, c := range columns {
		e.columns = append(e.columns, extract.ColumnName(c))
	}
	for i, r := range shown {
		line := row{number: r + 1, isHeading: r < bodyTop, afterGap: i > 0 && r > shown[i-1]+1}
		cells := sheet.Row(r, nil)
		for _, c := range columns {
			one := cell{text: textAt(cells, c), lit: holds(lit, r, c)}
			if line.isHeading {
				one.text = headingAt(sheet, cells, r, c)
				one.heading = holds(lit, lit.Top, c)
			}
			line.cells = append(line.cells, one)
		}
		if slices.ContainsFunc(line.cells, func(c cell) bool { return c.text != "" }) {
			e.rows = append(e.rows, line)
		}
	}
	return e
}

// headingRows returns the first heading row of the table that a row is in, and the first row below its headings.
func headingRows(sheet extract.Sheet, at int) (headTop, bodyTop int) {
	var book grid.Book
	found := false
	for _, t := range book.Tables(sheet) {
		_, block, ok := parsePlace(t.Place)
		isLongForm := strings.HasSuffix(t.Suffix, "_long") // which has no rows of the sheet's own
		if !ok || isLongForm || t.Len == 0 || block.Top > at || found && block.Top < headTop {
			continue
		}
		// Views of one block, such as its totals, share its headings and may begin further down.
		if !found || block.Top > headTop || t.Top < bodyTop {
			headTop, bodyTop, found = block.Top, t.Top, true
		}
	}
	return headTop, max(headTop, min(bodyTop, at))
}

// titlesAbove returns the lines that stand alone above a row, such as a report's name and its unit.
func titlesAbove(sheet extract.Sheet, below int) (titles []string) {
	for r := below - 1; r >= max(0, below-2*mostTitles) && len(titles) < mostTitles; r-- {
		var texts []string
		for _, c := range sheet.Row(r, nil) {
			if c.Text != "" {
				texts = append(texts, c.Text)
			}
		}
		if len(texts) > 1 && r < below-1 {
			break // another table
		}
		if len(texts) > 0 {
			titles = append(titles, strings.Clone(strings.Join(texts[:min(len(texts), mostTitles)], " · ")))
		}
	}
	slices.Reverse(titles)
	return titles
}

// columnsToShow returns the first columns, which hold the labels, and those around the lit ones. Empty ones are left out.
func columnsToShow(sheet extract.Sheet, rows []int, lit extract.Range) (columns []int) {
	var used []int
	for _, r := range rows {
		for c, one := range sheet.Row(r, nil) {
			if one.Text != "" {
				used = append(used, c)
			}
		}
	}
	slices.Sort(used)
	for _, c := range slices.Compact(used) {
		_, isHidden := slices.BinarySearch(sheet.HiddenColumns, c)
		if isHidden && !holds(lit, lit.Top, c) {
			continue
		}
		if len(columns) < labelColumns || lit.Left-columnsAround <= c && c <= lit.Left+columnsAround {
			columns = append(columns, c)
		}
	}
	return columns
}

func textAt(cells []extract.Cell, column int) string {
	const longest = 120
	if column >= len(cells) {
		return ""
	}
	return untrusted.Excerpt(strings.TrimSpace(cells[column].Text), longest)
}

// headingAt repeats a merged heading over each of its columns, since its first may be out of sight.
func headingAt(sheet extract.Sheet, cells []extract.Cell, row, column int) string {
	for _, merge := range sheet.Merges {
		if merge.Top == row && holds(merge, row, column) {
			return textAt(cells, merge.Left)
		}
	}
	return textAt(cells, column)
}

// isAmount reports whether a cell should stand at the right, as a number does.
func (c cell) isAmount() bool {
	return strings.ContainsAny(c.text, "0123456789") && strings.Trim(c.text, "0123456789,.-−()%$€£¥ ") == ""
}
