package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxTables is the most tables of one document that can be queried.
const maxTables = 3000

const tooManyTables = "Not every table can be queried. The limits are 3,000 tables and a million rows: split the file."

// A table is one that stands in a document's text, on its way to being a Sheet.
type table struct {
	Titles []string // the lines above it, which often give its period and unit
	Rows   []tableRow
}

type tableRow struct {
	Cells  []string
	Indent uint8 // of its label; only the order of the numbers matters
	Page   int   // of a PDF; otherwise 0
	Boxes  []Box
}

// An Origin says where the rows of a Sheet stand in a PDF. Its slices go by row.
type Origin struct {
	Pages []int
	Boxes [][]Box // by column; empty for a title
}

// A Box is a rectangle on a page, in fractions of the page's width and height from its top left corner.
type Box struct{ Left, Top, Right, Bottom float32 }

// Spot returns the page and the box of a cell of a PDF's table. The page is 0 for any other sheet.
func (s Sheet) Spot(row, column int) (page int, box Box) {
	if s.Origin == nil || row < 0 || row >= len(s.Origin.Pages) {
		return 0, Box{}
	}
	if boxes := s.Origin.Boxes[row]; column >= 0 && column < len(boxes) {
		box = boxes[column]
	}
	return s.Origin.Pages[row], box
}

// sheet returns the table under its titles, as a spreadsheet would hold it.
func (t table) sheet(number int) Sheet {
	sheet := Sheet{Name: fmt.Sprint("Table", number)}
	if t.Rows[0].Page > 0 {
		sheet.Origin = &Origin{}
	}
	add := func(row tableRow) {
		cells := plainCells(row.Cells...)
		cells[0].Indent = row.Indent
		sheet.SetRow(sheet.Len(), cells)
		if o := sheet.Origin; o != nil {
			o.Pages, o.Boxes = append(o.Pages, row.Page), append(o.Boxes, row.Boxes)
		}
	}
	for _, title := range t.Titles {
		add(tableRow{Cells: []string{title}, Page: t.Rows[0].Page})
	}
	for _, row := range t.Rows {
		add(row)
	}
	return sheet
}

// tableText writes the rows that hold anything, with " | " between cells.
func tableText(rows [][]string) string {
	var lines []string
	for _, cells := range rows {
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = strings.ReplaceAll(oneLine(cell), "|", "¦") // or it would start a column
		}
		line := strings.TrimRight(strings.Join(texts, " | "), " |")
		if line == "" {
			continue
		}
		if len(cells) > 1 && !strings.Contains(line, " |") {
			line += " |"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// sheetsIn returns the tables of a text:
// lines of cells set apart by bars, as tableText and Markdown write them, or by tabs.
func sheetsIn(parts []Part) (sheets []Sheet, notices []string) {
	var open Sheet
	var titles []string
	allRows := 0
	finish := func() {
		if open.Len() > len(titles)+1 {
			sheets = append(sheets, open)
		}
		if open.Len() > 0 {
			open, titles = Sheet{}, nil
		}
	}
	for _, part := range parts {
		for line := range strings.Lines(part.Text) {
			line = strings.TrimSuffix(line, "\n")
			cells := cellsOf(line)
			switch {
			case cells == nil:
				finish()
				titles = withTitle(titles, line)
			case strings.Trim(line, "|-: \t") == "": // Markdown's rule under the headings
			case allRows > MaxRows || len(sheets) == maxTables:
				return sheets, []string{tooManyTables}
			case open.Len() == 0:
				open = table{Titles: titles, Rows: []tableRow{{Cells: cells}}}.sheet(len(sheets) + 1)
			default:
				open.SetRow(open.Len(), plainCells(cells...))
				allRows++
			}
		}
		finish()
		titles = nil
	}
	return sheets, nil
}

// plainCells returns a row of texts, without the empty ones at its end.
func plainCells(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	for len(cells) > 1 && cells[len(cells)-1].Text == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// cellsOf returns the cells of a table's line, or nil for any other line.
func cellsOf(line string) []string {
	separator := "|"
	switch {
	case strings.HasPrefix(line, "|"):
		line = strings.ReplaceAll(line[1:], `\|`, "¦")
	case strings.Contains(line, " | ") || strings.HasSuffix(line, " |"):
	case strings.Contains(strings.TrimLeft(line, "\t"), "\t"):
		separator = "\t"
	default:
		return nil
	}
	cells := strings.SplitN(line, separator, maxColumns)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// withTitle keeps the last few short lines before a table. Of a paragraph it keeps
// only a last sentence that leads into the table, as in "Sales were (in millions):".
func withTitle(titles []string, line string) []string {
	const most, longest = 4, 120
	line = oneLine(strings.TrimLeft(line, "#"))
	if line == "" {
		return titles
	}
	if utf8.RuneCountInString(line) > longest {
		lead := strings.TrimSpace(line[strings.LastIndex(line, ". ")+1:])
		if !strings.HasSuffix(lead, ":") || len(lead) > 3*longest {
			return nil
		}
		return []string{lead}
	}
	titles = append(titles, line)
	return slices.Delete(titles, 0, max(0, len(titles)-most))
}
