package grid

import (
	"math"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/text/extract"
)

var pivotHeading = regexp.MustCompile(`(?i)^(row labels|zeilenbeschriftungen)$|^(sum|count) (of|-) |^summe von `)

func (b *block) isPivot() bool {
	return slices.ContainsFunc(b.columns, func(c column) bool { return pivotHeading.MatchString(c.text) })
}

// nestFlatPivot gives back the levels of a pivot table that lost its indentation, as one saved as CSV does.
// Each level adds up to the grand total once, so the sum of all lines tells how many levels there are.
func (b *block) nestFlatPivot() {
	const deepest = 5
	last := len(b.lines) - 1
	if last < 3 || !b.shapes[b.lines[last].row].total {
		return
	}
	i := len(b.columns) - 1
	values := make([]float64, len(b.lines))
	sum := 0.0
	var cells []extract.Cell
	for k, l := range b.lines {
		if k < last && (l.depth != b.lines[0].depth || l.role == asHeading || b.shapes[l.row].total) {
			return
		}
		cells = b.Row(l.row, cells)
		v, _ := b.value(i, l.row, cells)
		values[k] = v.number
		sum += v.number
	}
	grand := values[last]
	levels := math.Round(sum/grand) - 1
	if grand == 0 || levels < 2 || levels > deepest || !near(sum, (levels+1)*grand) {
		return
	}

	depths := make([]int32, 0, last)
	var group func(level int32) bool // takes one line and, above the last level, those that add up to it
	group = func(level int32) bool {
		own := values[len(depths)]
		depths = append(depths, level)
		if level == int32(levels)-1 {
			return true
		}
		for sum := 0.0; len(depths) < last; {
			sum += values[len(depths)]
			if !group(level + 1) {
				return false
			}
			if near(sum, own) && (level < int32(levels)-2 || values[len(depths)] != 0) {
				return true
			}
		}
		return false
	}
	for len(depths) < last {
		if !group(0) {
			return
		}
	}
	for k, depth := range depths {
		b.lines[k].depth += depth
	}
}

func near(a, b float64) bool { return math.Abs(a-b) <= centTolerance }

// findMerged gives the columns their labels that hold for several lines: those that are merged
// down, and a pivot table's outer labels, which it writes only on a group's first line.
func (b *block) findMerged() {
	if len(b.lines) == 0 {
		return
	}
	for _, m := range b.mergesFrom(b.lines[0].row, b.lines[len(b.lines)-1].row) {
		i, used := slices.BinarySearchFunc(b.columns, m.Left, func(c column, index int) int { return c.index - index })
		_, isLine := slices.BinarySearchFunc(b.lines, m.Top, func(l line, row int) int { return l.row - row })
		if !used || !isLine || m.Bottom == m.Top || b.columns[i].kind == Number {
			continue
		}
		c := &b.columns[i]
		if len(c.merges) == 0 || c.merges[len(c.merges)-1].Bottom < m.Top {
			c.merges = append(c.merges, m)
		}
	}
	for i := 0; i < b.labelColumns-1 && !b.oneLabel; i++ {
		if len(b.columns[i].merges) == 0 && (len(b.totals) > 0 || b.isPivot()) {
			b.fillDown(&b.columns[i])
		}
	}
}

// fillDown carries each label to the next one or to a total, if the totals are named after the labels.
func (b *block) fillDown(c *column) {
	var groups []extract.Range
	var cells []extract.Cell
	grouped, open := b.isPivot(), false
	for _, l := range b.lines {
		cells = b.Row(l.row, cells)
		text := cellAt(cells, c.index).Text
		switch {
		case l.role == asHeading || isTotalLabel(text):
			open = false
		case text != "":
			groups = append(groups, extract.Range{Top: l.row, Bottom: l.row})
			grouped = grouped || b.totals[sectionKey(text)]
			open = true
		case open:
			groups[len(groups)-1].Bottom = l.row
		}
	}
	if grouped {
		c.merges = slices.DeleteFunc(groups, func(g extract.Range) bool { return g.Top == g.Bottom })
	}
}
