package grid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

const (
	maxAboveData   = 60 // rows among which a header is looked for
	maxPreamble    = 12 // rows of figures that may stand above a header
	maxHeaderAbove = 2  // rows that may join the fullest row of a header
	maxHeaderBelow = 3
)

// findHeader returns which of the rows are the header: the first of the fullest that
// stand above the data, with its neighbours if they add years, scenarios or units.
// If there is none, both results are where the data begins.
func (s *sheet) findHeader(rows []int) (top, bottom int) {
	best := s.fullestHeading(rows)
	if best < 0 {
		best = s.loneHeading(rows)
	}
	if best < 0 {
		start := s.dataStart(rows)
		return start, start
	}
	figures := s.figuresIn(rows[best+1:])
	top, bottom = best, best+1
	for top > 0 && best-top < maxHeaderAbove && rows[top-1] == rows[top]-1 && s.groups(rows[top-1], figures) {
		top--
	}
	for bottom < len(rows)-1 && bottom-best <= maxHeaderBelow && s.qualifies(rows[bottom], rows[bottom-1], figures) {
		bottom++
	}
	return top, bottom
}

// figuresIn returns the columns in which some rows have amounts.
func (s *sheet) figuresIn(rows []int) (figures columnSet) {
	for _, r := range rows {
		figures |= s.shapes[r].figures
	}
	return figures
}

// widest counts the cells of the fullest row. A first row of figures may be a wider preamble, as DATEV's is.
func (s *sheet) widest(rows []int) (widest int) {
	if len(rows) > 2 && s.shapes[rows[0]].amounts > 0 {
		rows = rows[1:]
	}
	for _, r := range rows {
		widest = max(widest, s.shapes[r].filled)
	}
	return widest
}

// fullestHeading returns the first of the fullest rows that name columns, or -1.
func (s *sheet) fullestHeading(rows []int) int {
	widest := s.widest(rows)
	best, bestWidth := -1, 0
	var passed []int // the rows of figures so far
	for i, r := range rows {
		shape := s.shapes[r]
		last := i == len(rows)-1
		if shape.amounts > 0 && (last || shape.filled <= bestWidth || !s.onlyYears(r)) {
			if !shape.caption && shape.filled*2 > widest {
				passed = append(passed, r)
			}
			if len(passed) > maxPreamble || len(passed) > 3 && bestWidth*2 > widest {
				break
			}
			continue
		}
		width := shape.filled
		if shape.first > 0 && shape.filled > 1 {
			width++ // the corner is often empty
		}
		fuller := width > bestWidth && bestWidth < widest && (widest == 1 || shape.filled > 1)
		belowTitle := widest == 1 && r > 0 && s.shapes[r-1].filled == 0 && i < 4 && !last
		switch {
		case !fuller && !belowTitle:
		case shape.caption && widest == 2 && !last, isCheck(s.row(r)):
		case len(passed) > 0 && !s.endsPreamble(passed, r, rows[i+1:]):
		default:
			best, bestWidth, passed = i, width, nil
		}
	}
	return best
}

// onlyYears reports whether every number of a row could name a period, as in "Item | 2026".
func (s *sheet) onlyYears(r int) bool {
	row := s.row(r)
	return !isNumber(row[0]) && !slices.ContainsFunc(row, func(c extract.Cell) bool {
		year := quantity.YearOf(quantity.CutFootnote(c.Text))
		return isNumber(c) && (year <= 2000 || year >= 2050)
	})
}

// endsPreamble reports whether a row of words is a header although figures stand above it.
// It is not if those are like the figures below: then it is a record that has none.
func (s *sheet) endsPreamble(above []int, r int, below []int) bool {
	row, figures := s.row(r), s.figuresIn(below)
	if s.shapes[r].amounts > 0 && len(above) > 0 && s.shapes[above[0]].filled >= s.shapes[r].filled {
		return false
	}
	if !namesFigures(row, figures) {
		return false
	}
	if labelsPeriods(row) {
		return true
	}
	widest := s.widest(below)
	return !slices.ContainsFunc(above, func(r int) bool {
		shape := s.shapes[r]
		alike := shape.figures&^figures == 0 && shape.depth >= 0 && max(shape.filled-widest, widest-shape.filled) <= widest/4
		return alike && !shape.total && !isCheck(s.row(r))
	})
}

var (
	checkLabel  = regexp.MustCompile(`(?i)\b(checks?|control|tie[- ]?out|errors?|kontrolle|prüfung)\b`)
	checkResult = regexp.MustCompile(`(?i)^(ok|true|false|error|pass|fail|yes|✓|✔)$`)
)

// isCheck recognises a row in which a model tests itself, such as "Balance check | OK | OK".
func isCheck(row []extract.Cell) bool {
	texts := slices.DeleteFunc(slices.Clone(row), func(c extract.Cell) bool { return c.Text == "" })
	if len(texts) < 2 {
		return false
	}
	labelled := checkLabel.MatchString(texts[0].Text)
	return !slices.ContainsFunc(texts[1:], func(c extract.Cell) bool {
		return !checkResult.MatchString(c.Text) && (!labelled || !isNumber(c) && !isBlank(c.Text))
	})
}

// loneHeading returns the last row above the figures whose one cell stands over them, or -1.
// It is the header of a report for one period.
func (s *sheet) loneHeading(rows []int) int {
	found := -1
	for i, r := range rows {
		shape := s.shapes[r]
		if shape.filled > 1 && shape.amounts > 0 && !shape.caption {
			break
		}
		over := shape.filled == 1 && shape.first > 0 && s.figuresIn(rows[i+1:]).has(shape.first)
		if over && (shape.amounts == 0 || s.onlyYears(r)) && (found < 0 || !isUnit(s.rowText(r))) {
			found = i
		}
	}
	return found
}

// dataStart returns where a block with no header begins: at its first figures, or at the sections just above them.
func (s *sheet) dataStart(rows []int) int {
	widest := s.widest(rows)
	start := slices.IndexFunc(rows, func(r int) bool {
		return s.shapes[r].amounts > 0 && !s.shapes[r].caption && s.shapes[r].filled*2 > widest
	})
	if start < 0 {
		return 0
	}
	for start > 0 && s.shapes[rows[start-1]].filled == 1 && s.opensFirstSection(rows[start-1], rows[start:]) {
		start--
	}
	return start
}

// opensFirstSection tells the first section's heading from a title: a total is named after it, or lines are set in under it.
func (s *sheet) opensFirstSection(r int, below []int) bool {
	next := s.shapes[below[0]]
	if next.first == s.shapes[r].first && next.depth > s.shapes[r].depth && next.depth/depthOfColumn == int32(next.first) {
		return true
	}
	name := sectionKey(s.rowText(r))
	return slices.ContainsFunc(below, func(r int) bool { return s.shapes[r].total && totalOf(labelOf(s.row(r))) == name })
}

var timeWords = regexp.MustCompile(`(?i)\b(ended|ending|as (of|at)|fiscal)\b`)

// groups reports whether a row above the header names groups of its columns.
func (s *sheet) groups(r int, figures columnSet) bool {
	shape, row := s.shapes[r], s.row(r)
	switch {
	case isCheck(row):
		return false
	case shape.filled == 1:
		h := readHeading(row[shape.first].Text)
		return shape.first > 0 && figures.has(shape.first) && h.measure == "" && (h.period.Year != 0 || h.scenario != "")
	case shape.first > 0 && shape.amounts == 0:
		return true
	}
	timed := shape.amounts == 0 && timeWords.MatchString(row[len(row)-1].Text)
	return (shape.first > 0 || shape.filled > 2) && (labelsPeriods(row) || timed)
}

// qualifies reports whether a row under the header goes on naming its columns.
func (s *sheet) qualifies(r, above int, figures columnSet) bool {
	shape, row := s.shapes[r], s.row(r)
	switch {
	case isUnitRow(row):
		return shape.filled > 1 || shape.first > 0
	case shape.filled < 2:
		return false
	case labelsPeriods(row):
		return namesFigures(row, figures) && (shape.amounts == 0 || labelsPeriods(s.row(above)) || shape.first > 0)
	case shape.amounts > 0 || shape.first == 0:
		return false
	}
	merged := slices.ContainsFunc(s.mergesFrom(above, above), func(m extract.Range) bool { return m.Right > m.Left })
	return merged || figures.has(shape.first) && namesFigures(row, figures)
}

// labelsPeriods reports whether most of a row, after its first column, is periods or words such as "Actual".
func labelsPeriods(row []extract.Cell) bool {
	hits, filled := 0, 0
	for _, cell := range row[min(1, len(row)):] {
		if cell.Text == "" {
			continue
		}
		filled++
		h := readHeading(cell.Text)
		if isNumber(cell) && (h.period.Year <= 1980 || h.period.Year >= 2070) {
			return false
		}
		if (h.period.Known() || h.scenario != "") && h.measure == "" {
			hits++
		}
	}
	return hits*2 > filled
}

// isUnitRow recognises a row of units under the header, such as "USD" and "(days)".
func isUnitRow(row []extract.Cell) bool {
	some := false
	for _, cell := range row {
		if !isUnit(cell.Text) && !isBlank(cell.Text) {
			return false
		}
		some = some || strings.Trim(cell.Text, "-–— ") != ""
	}
	return some
}
