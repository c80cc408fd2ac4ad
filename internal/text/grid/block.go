package grid

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// A block is a stretch of a sheet's rows under one header.
type block struct {
	sheet  extract.Sheet
	titles string
	header []int // rows
	body   []int // the rows below that are not empty
	used   []int // columns
	cut    bool
	mark   decimalMark // what the whole block's numbers show
}

// A shape is what a row looks like.
type shape struct {
	filled, first int
	amounts       int // numbers other than a run of years
}

func (b *block) cell(row, column int) extract.Cell { return cellAt(b.sheet.Rows[row], column) }

func cellAt(row []extract.Cell, column int) extract.Cell {
	if column < len(row) {
		return row[column]
	}
	return extract.Cell{}
}

func shapeOf(row []extract.Cell) shape {
	var s shape
	years, distinct, last := true, false, 0
	for c, cell := range row {
		if cell.Text == "" {
			continue
		}
		if s.filled++; s.filled == 1 {
			s.first = c
		}
		if isNumber(cell) {
			s.amounts++
			year := yearOf(cell.Text)
			years = years && year > 0 && (last == 0 || max(year-last, last-year) <= 1)
			distinct, last = distinct || (last != 0 && year != last), year
		}
	}
	if years && distinct {
		s.amounts = 0
	}
	return s
}

// split cuts a sheet where, after an empty row, a new header stands over new figures.
func split(sheet extract.Sheet) []*block {
	shapes := make([]shape, len(sheet.Rows))
	for r, row := range sheet.Rows {
		shapes[r] = shapeOf(row)
	}
	var blocks []*block
	add := func(from, to int) {
		if b := newBlock(sheet, shapes, from, to); b != nil {
			blocks = append(blocks, b)
		}
	}
	start, gap, figures, header := 0, -1, -1, -1
	for r, s := range shapes {
		switch {
		case s.filled == 0:
			if gap < 0 {
				gap = r
			}
		case s.filled == 1:
		case s.amounts > 0:
			if gap = -1; !isCaption(sheet.Rows[r], s) {
				figures = r
			}
		case figures < 0:
			header, gap = r, -1
		case header >= 0 && sameText(sheet.Rows[r], sheet.Rows[header]):
			gap = -1
		case gap >= 0 && heads(sheet.Rows[r], sheet.Rows[figures]):
			add(start, gap)
			start, gap, figures, header = gap, -1, -1, r
		default:
			gap = -1
		}
	}
	add(start, len(shapes))
	return blocks
}

// isCaption recognises a line such as "Rows: | 12" above a table.
func isCaption(row []extract.Cell, s shape) bool {
	return s.filled == 2 && strings.HasSuffix(row[s.first].Text, ":")
}

// heads reports whether a row has a word where the row of figures above it has a number.
func heads(row, figures []extract.Cell) bool {
	for c, cell := range row {
		if cell.Text != "" && !isBlank(cell.Text) && !isPending(cell.Text) && (isNumber(cellAt(figures, c)) || c > len(figures)) {
			return true
		}
	}
	return false
}

func sameText(a, b []extract.Cell) bool {
	return slices.EqualFunc(a, b, func(x, y extract.Cell) bool { return x.Text == y.Text })
}

func newBlock(sheet extract.Sheet, shapes []shape, from, to int) *block {
	var rows []int
	for r := from; r < to; r++ {
		if shapes[r].filled > 0 {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	b := &block{sheet: sheet}
	top, bottom := b.findHeader(shapes, rows[:min(len(rows), 60)])
	b.header, b.body = rows[top:bottom], rows[bottom:]
	for _, r := range rows[:top] {
		b.addTitle(r)
	}
	if top < bottom {
		repeated := sheet.Rows[b.header[len(b.header)-1]]
		b.body = slices.DeleteFunc(b.body, func(r int) bool { return len(repeated) > 1 && sameText(sheet.Rows[r], repeated) })
	}
	used := make([]bool, MaxColumns)
	for _, r := range slices.Concat(b.header, b.body) {
		for c, cell := range sheet.Rows[r] {
			if cell.Text == "" {
				continue
			}
			if c >= MaxColumns {
				b.cut = true
				break
			}
			used[c] = true
			if a, ok := parseAmount(cell.Text); ok && cell.Exact == nil {
				b.mark |= a.shows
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

func (b *block) addTitle(row int) {
	for _, cell := range b.sheet.Rows[row] {
		if cell.Text != "" && len(b.titles)+len(cell.Text) < 400 {
			b.titles = strings.TrimPrefix(b.titles+"; "+cell.Text, "; ")
		}
	}
}

// findHeader returns which of the rows are the header: the first of the fullest
// that stand above the figures, with its neighbours if they add years or scenarios.
func (b *block) findHeader(shapes []shape, rows []int) (top, bottom int) {
	widest := 0
	for _, r := range rows {
		widest = max(widest, shapes[r].filled)
	}
	best, bestWidth, data := -1, 0, len(rows)
	for i, r := range rows {
		s, row := shapes[r], b.sheet.Rows[r]
		dated := s.amounts > 0 && i < len(rows)-1 && (best < 0 || s.filled > bestWidth) && b.onlyDates(r) && (s.first > 0 || !isNumber(row[0]))
		if s.amounts > 0 && !dated {
			if !isCaption(row, s) && (s.filled == widest || (best >= 0 && s.filled*2 > widest && bestWidth*2 > widest)) {
				data = i
				break
			}
			continue
		}
		width := s.filled
		if s.first > 0 && s.filled > 1 {
			width++ // the corner is often empty
		}
		if isCaption(row, s) && widest == 2 && i+1 < len(rows) {
			continue
		}
		if (width > bestWidth && (widest == 1 || s.filled > 1) && (bestWidth < widest)) || (widest == 1 && r > 0 && shapes[r-1].filled == 0 && i < 4 && i < len(rows)-1) {
			best, bestWidth = i, width
		}
	}
	if best < 0 {
		if data > 0 && data < len(rows) && shapes[rows[data-1]].first > 0 {
			return data - 1, data // one heading, over the figures
		}
		return data % len(rows), data % len(rows)
	}
	top, bottom = best, best+1
	for top > 0 && best-top < 2 && rows[top-1] == rows[top]-1 && b.groups(rows[top-1], shapes[rows[top-1]]) {
		top--
	}
	for bottom < len(rows)-1 && bottom-best < 3 && b.qualifies(rows[bottom], rows[bottom-1], shapes[rows[bottom]]) {
		bottom++
	}
	return top, bottom
}

// onlyDates reports whether every number of a row could name a period, as in "Item | 2026".
func (b *block) onlyDates(row int) bool {
	return !slices.ContainsFunc(b.sheet.Rows[row], func(c extract.Cell) bool {
		year := yearOf(c.Text)
		return isNumber(c) && (year <= 2000 || year >= 2050) && parsePeriod(c.Text).grain != monthly
	})
}

// groups reports whether a row above the header names groups of its columns.
func (b *block) groups(row int, s shape) bool {
	return (s.first > 0 && s.filled > 1 && s.amounts == 0) || (b.labelsPeriods(row) && (s.first > 0 || s.filled > 2))
}

// qualifies reports whether a row under the header goes on naming its columns.
func (b *block) qualifies(row, above int, s shape) bool {
	if s.filled < 2 {
		return false
	}
	if b.labelsPeriods(row) && b.labelsPeriods(above) {
		return true
	}
	return s.amounts == 0 && slices.ContainsFunc(b.sheet.Merges, func(m extract.Range) bool { return m.Top == above && m.Right > m.Left }) && s.first > 0
}

// labelsPeriods reports whether most of a row, after its first column, is periods or words such as "Actual".
func (b *block) labelsPeriods(row int) bool {
	hits, filled := 0, 0
	for _, cell := range b.sheet.Rows[row][1:] {
		if cell.Text == "" {
			continue
		}
		filled++
		if p := parsePeriod(cell.Text); (p.grain != undated || p.scenario != "") && p.rest == "" {
			hits++
		}
	}
	return hits*2 > filled && b.onlyDates(row)
}

func (b *block) place() string {
	rows := slices.Concat(b.header, b.body[:min(1, len(b.body))], b.body[max(0, len(b.body)-1):])
	return b.sheet.Place(extract.Range{Top: rows[0], Bottom: rows[len(rows)-1], Left: b.used[0], Right: b.used[len(b.used)-1]})
}
