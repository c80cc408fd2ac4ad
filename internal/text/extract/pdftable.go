package extract

import (
	"math"
	"slices"
)

// hasFigures reports whether a line has a label, or any first cell, and then an amount.
func (l textLine) hasFigures() bool {
	return slices.ContainsFunc(l.phrases[1:], func(p phrase) bool { return p.figure })
}

// hasWordCells reports whether a line could be a row of a table of words.
func (l textLine) hasWordCells() bool {
	return len(l.phrases) >= 3 && count(l.phrases, func(p phrase) bool { return startsLower(p.text) })*2 < len(l.phrases)
}

// A pdfTable is the part of a table that is on one page.
type pdfTable struct {
	start, end int // its lines
	columns    []span
	headings   []pdfCell // nil if it has none
	rows       [][]pdfCell
}

// figureTable returns the table of amounts whose first row of them is at start. It may use the lines from floor on.
// If the table has no headings and fits the columns that were inherited from the page before, it takes those.
func (p pdfPage) figureTable(lines []textLine, floor, start int, inherited []span) (t pdfTable, found bool) {
	t = pdfTable{start: start, end: endOfFigures(lines, start)}
	t.columns = columnsOf(lines[start:t.end])
	if len(t.columns) < 2 {
		return t, false
	}
	top, body := headingLines(lines, floor, start, t.columns, lastWordColumn(lines[start:t.end], t.columns))
	t.start = top
	figureRows := count(lines[start:t.end], textLine.hasFigures)
	if top < body {
		t.columns = underHeadings(t.columns, lines[body-1])
		t.headings = headingsOf(t.columns, lines[top:body], p.rules)
	}
	if count(t.headings, func(c pdfCell) bool { return c.text != "" })*2 < len(t.columns)-1 {
		t.headings, t.start, body = nil, start, start
		if start > floor && len(lines[start-1].phrases) == 1 && leadsInto(lines[start-1], lines[start], t.columns) {
			t.start, body = start-1, start-1
		}
	}
	if t.headings == nil && fits(lines[start:t.end], inherited) {
		t.columns = inherited
	} else if figureRows < 2 && (t.headings == nil || len(t.columns) < 3) || !linesUp(lines[start:t.end], t.columns) {
		return t, false
	}
	for t.end < len(lines) && trails(lines[t.end-1], lines[t.end], t.columns) {
		t.end++
	}
	t.rows = rowsOf(t.columns, lines[body:t.end])
	if t.headings != nil {
		t.foldColumns()
	}
	return t, true
}

// endOfFigures returns the line after the last row of amounts. Headings of sections and wrapped
// labels may come between rows, but other text over the amounts is prose or the next table's headings.
func endOfFigures(lines []textLine, start int) (end int) {
	var figures []span // the columns of amounts so far
	overFigures := func(p phrase) bool { return slices.ContainsFunc(figures, p.overlaps) }
	end = start
	for i := start; i < len(lines) && i < end+8; i++ {
		line, gap := lines[i], 0.0
		if i > start {
			gap = line.below(lines[i-1])
		}
		first, alone := line.phrases[0], len(line.phrases) == 1
		aligned := slices.ContainsFunc(line.phrases, func(p phrase) bool { return p.figure && overFigures(p) })
		follows := i == end && !hasYears(line)
		inOneColumn := count(figures, first.overlaps) == 1
		switch {
		case gap > 5:
			return end
		case line.hasFigures() && (gap < 2 || aligned && (gap < 3.5 || !isFooter(lines, i))),
			aligned && gap < 2.5 && i == end: // a total without a label
			end = i + 1
			for _, p := range line.phrases[1:] {
				if p.figure && !overFigures(p) {
					figures = append(figures, p.span)
				}
			}
		case line.hasFigures():
			return end
		case !slices.ContainsFunc(line.phrases, overFigures):
		case alone && inOneColumn && first.left < figures[0].left-8*line.size && gap < 2.5: // a long label
		case follows && gap < 1.6 && !alone && !overFigures(first): // a row of "n/a"
			end = i + 1
		case follows && gap < 1.35 && inOneColumn && first.left > lines[start].phrases[0].right: // a cell's second line
			end = i + 1
		default:
			return end
		}
	}
	return end
}

func isFooter(lines []textLine, i int) bool {
	last := lines[i].phrases[len(lines[i].phrases)-1]
	return i == len(lines)-1 && len(last.text) <= 3
}

// hasYears tells headings such as 2025 and 2026 from amounts that happen to look like years.
func hasYears(line textLine) bool {
	years := slices.DeleteFunc(slices.Clone(line.phrases), func(p phrase) bool { return !looksLikeYear(p.text) })
	return len(years) > 1 && years[0].text[:3] == years[1].text[:3] && years[0].text[3] != years[1].text[3]
}

// leadsInto reports whether a line is the first part of a row's label, or the heading of its section.
func leadsInto(line, row textLine, columns []span) bool {
	p, label := line.phrases[0], row.phrases[0]
	isNear := row.below(line) < 1.6 && line.size < 1.3*row.size && p.right < columns[1].left
	return isNear && (startsLower(label.text) || label.left > p.left+0.3*row.size)
}

// trails reports whether a line after a table's last amounts is the rest of that row.
func trails(row, line textLine, columns []span) bool {
	p := line.phrases[0]
	first, last := covered(columns, p.span)
	flushLeft := math.Abs(p.left-columns[first].left) < 0.3*line.size
	return line.below(row) < 1.4 && first == last && !line.hasFigures() && len(line.phrases) == 1 &&
		!p.figure && (first > 0 && flushLeft || startsLower(p.text) || line.below(row) < 0.8)
}

// fits reports whether each amount stands in one of the columns, and alone.
func fits(lines []textLine, columns []span) bool {
	for _, line := range lines {
		taken := 0
		for _, p := range line.phrases[1:] {
			if !p.figure {
				continue
			}
			column := slices.IndexFunc(columns, p.overlaps)
			if column <= taken || count(columns, p.overlaps) > 1 {
				return false
			}
			taken = column
		}
	}
	return true
}

// linesUp tells a table from the scattered numbers of a chart.
func linesUp(lines []textLine, columns []span) bool {
	widest := 0
	for _, line := range lines {
		widest = max(widest, len(line.phrases))
	}
	return len(columns) <= 2*widest
}

// wordTable returns the table of words whose headings are at start: at least three rows in the same columns.
func wordTable(lines []textLine, start int) (t pdfTable, found bool) {
	t = pdfTable{start: start, end: start + 1, columns: columnsOf(lines[start : start+1])}
	full := 1
	for i := start + 1; i < len(lines) && i < t.end+4 && lines[i].below(lines[i-1]) < 3; i++ {
		bridges := slices.ContainsFunc(lines[i].phrases, func(p phrase) bool { return count(t.columns, p.overlaps) > 1 })
		if bridges || len(columnsOf(lines[start:i+1])) != len(t.columns) {
			break
		}
		if len(lines[i].phrases) > 1 && !startsLower(lines[i].phrases[0].text) {
			t.end = i + 1
		}
		if lines[i].hasWordCells() {
			full++
		}
	}
	if full < 3 || full*2 < t.end-start {
		return t, false
	}
	t.columns = columnsOf(lines[start:t.end])
	for t.end < len(lines) && trails(lines[t.end-1], lines[t.end], t.columns) {
		t.end++
	}
	t.headings, t.rows = cellsAt(t.columns, lines[start]), rowsOf(t.columns, lines[start+1:t.end])
	return t, true
}

// foldColumns makes one of two neighbours that no row uses both of, unless each has a heading of its own.
// A heading may be set left of its amounts, and totals right of their detail.
func (t *pdfTable) foldColumns() {
	for c := 1; c < len(t.columns); {
		left, right := t.headings[c-1].text, t.headings[c].text
		clashes := slices.ContainsFunc(t.rows, func(row []pdfCell) bool {
			return row[c-1].text != "" && row[c].text != ""
		})
		if clashes || right != "" && left != right && (left != "" || c == 1) {
			c++
			continue
		}
		if left == "" {
			t.headings[c-1] = t.headings[c]
		}
		for r, row := range t.rows {
			row[c-1].add(row[c].text, row[c].area)
			t.rows[r] = slices.Delete(row, c, c+1)
		}
		t.columns[c-1] = t.columns[c-1].union(t.columns[c])
		t.columns, t.headings = slices.Delete(t.columns, c, c+1), slices.Delete(t.headings, c, c+1)
	}
}
