package grid

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A block is a stretch of a sheet's rows under one header.
type block struct {
	*sheet
	top    int
	titles []string // the rows above the header
	header []int    // rows
	body   []int    // the rows below that are not empty
	used   []int    // columns
	cut    bool     // it has more than MaxColumns
	mark   quantity.Mark

	// The rest is filled in by read.
	notes   []string // the rows at its foot
	caption Caption
	columns []column
	lines   []line
	totals  map[string]bool // what its totals are named after: see totalOf
	// oneLabel says that each line has one label, in one of the first labelColumns columns.
	oneLabel     bool
	labelColumns int
	// statement says that its lines are accounts or measures, and not records.
	statement  bool
	periods    int // counts the columns of numbers that have one
	sectioned  bool
	proven     int
	mismatches []string
	doubts     []string // about rows that may or may not be totals
}

// maxTitles bounds the rows that are kept from above and below a block.
const maxTitles = 20

func (s *sheet) newBlock(from, to int) *block {
	rows := make([]int, 0, to-from)
	for r := from; r < to; r++ {
		if s.shapes[r].filled > 0 {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	b := &block{sheet: s, top: rows[0]}
	top, bottom := s.findHeader(rows[:min(len(rows), maxAboveData)])
	b.header, b.body = rows[top:bottom], rows[bottom:bottom]
	for _, r := range rows[max(0, top-maxTitles):top] {
		b.titles = append(b.titles, s.rowText(r))
	}
	var headerRows [][]extract.Cell
	for _, r := range b.header {
		if s.shapes[r].filled > 1 {
			headerRows = append(headerRows, s.row(r))
		}
	}
	var row []extract.Cell
	var used [MaxColumns]bool
	for i, r := range rows[top:] {
		row = s.Row(r, row)
		if top+i >= bottom {
			if slices.ContainsFunc(headerRows, func(h []extract.Cell) bool { return sameText(row, h) }) {
				continue // the header again, on a new page
			}
			b.body = append(b.body, r)
		}
		b.mark |= s.shapes[r].mark
		for c, cell := range row {
			if cell.Text != "" && c >= MaxColumns {
				b.cut = true
			} else if cell.Text != "" {
				used[c] = true
			}
		}
	}
	for c, is := range used {
		if is {
			b.used = append(b.used, c)
		}
	}
	if len(b.used) == 0 {
		return nil
	}
	return b
}

func (b *block) size() int { return len(b.body) * len(b.used) }

// read works out what the block's columns and lines are.
func (b *block) read() {
	b.readHeadings()
	b.findLines()
	b.caption = b.readCaption().or(b.sheet.caption)
	b.placePeriods()
	b.typeColumns()
	b.findLabels()
	b.findMerged()
	b.findOpeners()
	b.survey()
}

// rowText joins the cells of a title.
func (s *sheet) rowText(r int) string {
	var texts []string
	for _, cell := range s.row(r) {
		if cell.Text != "" && len(texts) < maxTitles {
			texts = append(texts, cell.Text)
		}
	}
	return strings.Join(texts, " ")
}

// around returns as much of the titles and notes as is worth showing.
func (b *block) around() string {
	const most = 400
	text := ""
	for _, title := range slices.Concat(b.titles, b.notes) {
		if len(text)+len(title) < most {
			text += "; " + title
		}
	}
	return strings.TrimPrefix(text, "; ")
}

func (b *block) place() string {
	rows := slices.Concat(b.header, b.body[:min(1, len(b.body))], b.body[max(0, len(b.body)-1):])
	return b.Place(extract.Range{Top: rows[0], Bottom: rows[len(rows)-1], Left: b.used[0], Right: b.used[len(b.used)-1]})
}

func (b *block) cellName(row, column int) string {
	return b.Place(extract.Range{Top: row, Bottom: row, Left: column, Right: column})
}
