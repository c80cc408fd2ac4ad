package grid

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// A sheet knows what each of its rows looks like. Its merges are in the order of their rows.
type sheet struct {
	extract.Sheet
	shapes []shape
}

// A block is a stretch of a sheet's rows under one header.
type block struct {
	*sheet
	titles string
	header []int // rows
	body   []int // the rows below that are not empty
	used   []int // columns
	cut    bool
	mark   decimalMark // what the whole block's numbers show

	lines     []line
	columns   []column
	sectioned bool
}

// A shape is what a row looks like.
type shape struct {
	filled, first int
	amounts       int // numbers other than a run of years
	mark          decimalMark
	caption       bool // such as "Rows: | 12" above a table
}

func newSheet(raw extract.Sheet) *sheet {
	raw.Merges = slices.Clone(raw.Merges)
	slices.SortStableFunc(raw.Merges, func(a, b extract.Range) int { return a.Top - b.Top })
	s := &sheet{raw, make([]shape, raw.Len())}
	var row []extract.Cell
	for r := range s.shapes {
		row = s.Row(r, row)
		s.shapes[r] = shapeOf(row)
	}
	return s
}

// row is for the few rows that are looked at by themselves.
func (s *sheet) row(r int) []extract.Cell { return s.Row(r, nil) }

// mergesFrom returns the merges that start in the rows from top to bottom.
func (s *sheet) mergesFrom(top, bottom int) []extract.Range {
	at := func(row int) int {
		i, _ := slices.BinarySearchFunc(s.Merges, row, func(m extract.Range, row int) int { return m.Top - row })
		return i
	}
	return s.Merges[at(top):at(bottom+1)]
}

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
		var a amount
		number := isExactNumber(cell)
		if !number {
			a, number = parseAmount(cell.Text)
		}
		if number {
			if s.amounts++; cell.Kind == extract.Plain && c < MaxColumns {
				s.mark |= a.shows
			}
			year := yearOf(cell.Text)
			years = years && year > 0 && (last == 0 || max(year-last, last-year) <= 1)
			distinct, last = distinct || (last != 0 && year != last), year
		}
	}
	if years && distinct {
		s.amounts = 0
	}
	s.caption = s.filled == 2 && strings.HasSuffix(row[s.first].Text, ":")
	return s
}

// split cuts a sheet where, after an empty row, a new header stands over new
// figures. It returns the largest blocks, in order of size, and how many there are in all.
func (s *sheet) split() (blocks []*block, count int) {
	keepLargest := func() {
		slices.SortStableFunc(blocks, func(a, b *block) int { return len(b.body)*len(b.used) - len(a.body)*len(a.used) })
		blocks = blocks[:min(len(blocks), maxBlocks)]
	}
	add := func(from, to int) {
		if b := s.newBlock(from, to); b != nil {
			if blocks, count = append(blocks, b), count+1; len(blocks) > 2*maxBlocks {
				keepLargest()
			}
		}
	}
	start, gap, figures := 0, -1, -1
	var header, row, above []extract.Cell
	decoded := -1 // the row of figures that above holds
	for r, shape := range s.shapes {
		switch {
		case shape.filled == 0:
			if gap < 0 {
				gap = r
			}
		case shape.filled == 1:
		case shape.amounts > 0:
			if gap = -1; !shape.caption {
				figures = r
			}
		case figures < 0:
			header, gap = s.Row(r, header), -1
		case gap >= 0:
			if row = s.Row(r, row); decoded != figures {
				above, decoded = s.Row(figures, above), figures
			}
			if !sameText(row, header) && heads(row, above) {
				add(start, gap)
				start, figures, header = gap, -1, s.Row(r, header)
			}
			gap = -1
		}
	}
	add(start, s.Len())
	keepLargest()
	return blocks, count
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
	b := &block{sheet: s}
	top, bottom := b.findHeader(rows[:min(len(rows), 60)])
	b.header, b.body = rows[top:bottom], rows[bottom:bottom]
	for _, r := range rows[:top] {
		b.addTitle(r)
	}
	var row, repeated []extract.Cell
	if top < bottom {
		repeated = s.row(rows[bottom-1])
	}
	var used [MaxColumns]bool
	for i, r := range rows[top:] {
		if row = s.Row(r, row); top+i >= bottom {
			if len(repeated) > 1 && sameText(row, repeated) {
				continue
			}
			b.body = append(b.body, r)
		}
		b.mark |= s.shapes[r].mark
		for c, cell := range row {
			if cell.Text == "" {
				continue
			}
			if c >= MaxColumns {
				b.cut = true
				break
			}
			used[c] = true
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
	for _, cell := range b.row(row) {
		if cell.Text != "" && len(b.titles)+len(cell.Text) < 400 {
			b.titles = strings.TrimPrefix(b.titles+"; "+cell.Text, "; ")
		}
	}
}

// findHeader returns which of the rows are the header: the first of the fullest
// that stand above the figures, with its neighbours if they add years or scenarios.
func (b *block) findHeader(rows []int) (top, bottom int) {
	shapes, widest := b.shapes, 0
	for _, r := range rows {
		widest = max(widest, shapes[r].filled)
	}
	best, bestWidth, data := -1, 0, len(rows)
	for i, r := range rows {
		s := shapes[r]
		dated := s.amounts > 0 && i < len(rows)-1 && (best < 0 || s.filled > bestWidth) && b.onlyDates(r) && (s.first > 0 || !isNumber(b.row(r)[0]))
		if s.amounts > 0 && !dated {
			if !s.caption && (s.filled == widest || (best >= 0 && s.filled*2 > widest && bestWidth*2 > widest)) {
				data = i
				break
			}
			continue
		}
		width := s.filled
		if s.first > 0 && s.filled > 1 {
			width++ // the corner is often empty
		}
		if s.caption && widest == 2 && i+1 < len(rows) {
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
	return !slices.ContainsFunc(b.row(row), func(c extract.Cell) bool {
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
	return s.amounts == 0 && slices.ContainsFunc(b.mergesFrom(above, above), func(m extract.Range) bool { return m.Right > m.Left }) && s.first > 0
}

// labelsPeriods reports whether most of a row, after its first column, is periods or words such as "Actual".
func (b *block) labelsPeriods(row int) bool {
	hits, filled := 0, 0
	for _, cell := range b.row(row)[1:] {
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
	return b.Place(extract.Range{Top: rows[0], Bottom: rows[len(rows)-1], Left: b.used[0], Right: b.used[len(b.used)-1]})
}
