package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// columnsOf finds the columns of a table's rows from the white space that runs down between them.
func columnsOf(lines []textLine) []span {
	var rows [][]span
	for _, line := range lines {
		if len(line.phrases) == 1 && !line.phrases[0].figure {
			continue // a section's heading may run across columns
		}
		var row []span
		for _, p := range line.phrases {
			row = append(row, p.span)
		}
		rows = append(rows, row)
	}
	return partColumns(rows)
}

// partColumns joins the cells that overlap.
// Where a few long cells bridge a gap that most rows have, it leaves those out.
func partColumns(rows [][]span) (columns []span) {
	cells := slices.Concat(rows...)
	slices.SortFunc(cells, func(a, b span) int { return cmp.Compare(a.left, b.left) })
	for _, cell := range cells {
		if last := len(columns) - 1; last >= 0 && columns[last].overlaps(cell) {
			columns[last] = columns[last].union(cell)
		} else {
			columns = append(columns, cell)
		}
	}
	for _, column := range columns {
		x, found := bridgedGap(rows, column)
		if !found {
			continue
		}
		for i, row := range rows {
			rows[i] = slices.DeleteFunc(row, func(cell span) bool { return cell.left < x && cell.right > x })
		}
		return partColumns(rows)
	}
	return columns
}

// bridgedGap looks inside a column for a gap that more rows have than bridge.
func bridgedGap(rows [][]span, column span) (best float64, found bool) {
	var gaps []span
	for _, row := range rows {
		for i := 1; i < len(row); i++ {
			if column.overlaps(row[i-1]) && column.overlaps(row[i]) {
				gaps = append(gaps, span{row[i-1].right, row[i].left})
			}
		}
	}
	bestScore := 0
	for _, gap := range gaps[:min(len(gaps), 200)] {
		for _, x := range []float64{gap.left + 0.1, gap.right - 0.1} {
			holds := func(s span) bool { return s.left < x && s.right > x }
			bridges := count(rows, func(row []span) bool { return slices.ContainsFunc(row, holds) })
			if score := count(gaps, holds) - bridges + 1; bridges > 0 && score > bestScore {
				best, bestScore = x, score
			}
		}
	}
	return best, bestScore > 0
}

// covered returns the first and the last column that a span overlaps, or else the nearest twice.
func covered(columns []span, s span) (first, last int) {
	first = slices.IndexFunc(columns, s.overlaps)
	if first >= 0 {
		return first, first + count(columns, s.overlaps) - 1
	}
	first = 0
	for i, column := range columns {
		if column.distance(s) < columns[first].distance(s) {
			first = i
		}
	}
	return first, first
}

// A pdfCell is a cell's text and its place.
type pdfCell struct {
	text string
	area area
}

func (c *pdfCell) add(text string, at area) {
	c.text = strings.ReplaceAll(joinWords(c.text, text), softHyphen+" ", "-")
	c.area = c.area.with(at)
}

// cellsAt deals a line out to the columns. It cuts a phrase that is two cells set close together.
func cellsAt(columns []span, line textLine) []pdfCell {
	cells := make([]pdfCell, len(columns))
	for _, p := range line.phrases {
		for _, piece := range cutAtColumns(columns, p, len(line.phrases) > 1) {
			first, last := covered(columns, piece.span)
			if piece.figure { // amounts are set flush right
				first = last
			}
			cells[first].add(piece.text, piece.area)
		}
	}
	return cells
}

func cutAtColumns(columns []span, p phrase, inRow bool) []phrase {
	first, last := covered(columns, p.span)
	for i := 1; i < len(p.words) && first < last && !isFigure(p.text); i++ {
		w, before := p.words[i], p.words[i-1]
		for _, column := range columns[first+1 : last+1] {
			flushLeft := inRow && math.Abs(w.left-column.left) < 0.1*w.size
			flushRight := math.Abs(w.right-column.right) < 0.4*w.size && isFigure(w.text)
			if (flushLeft || flushRight) && !isCurrencySign(before.text) {
				return append([]phrase{newPhrase(p.words[:i])}, cutAtColumns(columns, newPhrase(p.words[i:]), inRow)...)
			}
		}
	}
	return []phrase{p}
}
