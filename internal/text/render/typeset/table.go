package typeset

import (
	"slices"

	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// Padding is the space on either side of a cell's text.
const Padding = 5.0

// A Part is a table, or some of its columns after the first, with a width for each.
type Part struct {
	*outline.Table
	Widths []float64
	Size   float64 // of its letters
}

// Look returns how a row is set.
func (p Part) Look(row int) Look { return Look{Size: p.Size, Bold: row == 0 || p.IsTotal(row)} }

// Inset returns the space before a column's text beyond the padding. It keeps words clear of the numbers on their left.
func (p Part) Inset(column int) float64 {
	if column > 0 && p.Right[column-1] && !p.Right[column] {
		return p.Size
	}
	return 0
}

// Room returns the width for a column's text.
func (p Part) Room(column int) float64 { return p.Widths[column] - 2*Padding - p.Inset(column) }

// A need is what a column asks for.
type need struct {
	least float64 // for its longest word or number, and enough to read prose in
	most  float64 // for every cell on one line
}

// Fit sets a table at the first of the sizes at which every word and number fits its column. If there is none,
// it splits the table by columns into parts of about equal width, each of which repeats the first column.
func (s *Setter) Fit(t *outline.Table, width float64, sizes ...float64) []Part {
	for _, size := range sizes {
		needs := s.needs(t, size, width)
		if sumLeast(needs) <= width || len(needs) == 1 {
			return []Part{{Table: t, Widths: share(needs, t.Right, width), Size: size}}
		}
	}
	var size float64
	var needs []need
	var breaks []int
	for _, smaller := range sizes { // smaller letters are worth it only if they save a part
		smallerNeeds := s.needs(t, smaller, width)
		found := balancedBreaks(smallerNeeds, width)
		if breaks == nil || len(found) < len(breaks) {
			size, needs, breaks = smaller, smallerNeeds, found
		}
	}
	var parts []Part
	first := 1
	for _, end := range breaks {
		part := Part{Table: &outline.Table{Right: firstAnd(t.Right, first, end), BoldLabels: t.BoldLabels}, Size: size}
		for _, row := range t.Rows {
			part.Rows = append(part.Rows, firstAnd(row, first, end))
		}
		part.Widths = share(firstAnd(needs, first, end), part.Right, width)
		parts = append(parts, part)
		first = end
	}
	alignLabels(parts, needs[0])
	return parts
}

// alignLabels gives the first column one width in all parts, so that they line up.
func alignLabels(parts []Part, label need) {
	narrowest := parts[0].Widths[0]
	for _, part := range parts {
		narrowest = max(label.least, min(narrowest, part.Widths[0]))
	}
	for _, part := range parts {
		spare := (part.Widths[0] - narrowest) / float64(len(part.Widths)-1)
		part.Widths[0] = narrowest
		for i := 1; i < len(part.Widths); i++ {
			part.Widths[i] += spare
		}
	}
}

func firstAnd[T any](columns []T, first, end int) []T {
	return slices.Concat(columns[:1], columns[first:end])
}

func sumLeast(needs []need) (sum float64) {
	for _, n := range needs {
		sum += n.least
	}
	return sum
}

// balancedBreaks returns where each part ends: as few parts as fit, and those as even as can be.
func balancedBreaks(needs []need, width float64) []int {
	fill := func(limit float64) (ends []int) {
		used := needs[0].least + needs[1].least
		for i := 2; i < len(needs); i++ {
			if used+needs[i].least > limit {
				ends = append(ends, i)
				used = needs[0].least
			}
			used += needs[i].least
		}
		return append(ends, len(needs))
	}
	best := fill(width)
	for limit := width; limit > 0 && len(fill(limit)) == len(best); limit -= 4 {
		best = fill(limit)
	}
	return best
}

func (s *Setter) needs(t *outline.Table, size, width float64) []need {
	const slack = 1.02 // so that rounding breaks nothing
	needs, whole := make([]need, len(t.Right)), Part{Table: t, Size: size}
	for r, row := range t.Rows {
		look := whole.Look(r)
		for column, cell := range row {
			longest, line := 0.0, 0.0
			for _, w := range s.words(cell, look) {
				longest = max(longest, w.width)
				line += widthOf(w.space) + w.width
			}
			if r > 0 && !t.Right[column] {
				longest = max(longest, min(line, 10*size))
			}
			n, around := &needs[column], 2*Padding+whole.Inset(column)
			n.least = max(n.least, min(longest*slack+around, width/2))
			n.most = max(n.most, n.least, min(line*slack+around, width))
		}
	}
	return needs
}

// share gives each column what it needs, then what it wants as far as that goes, and an equal part of the rest.
func share(needs []need, right []bool, width float64) []float64 {
	spare, wanted := width-sumLeast(needs), 0.0
	for _, n := range needs {
		wanted += n.most - n.least
	}
	widths := make([]float64, len(needs))
	for i, n := range needs {
		widths[i] = n.least
		// A column that lacks little gets it first, so that short labels stay on one line beside long prose.
		if lack := n.most - n.least; lack <= spare/float64(len(needs)) {
			widths[i] = n.most
			spare -= lack
			wanted -= lack
		}
	}
	given := min(spare, wanted)
	for i, n := range needs {
		if widths[i] < n.most {
			widths[i] += given * (n.most - n.least) / wanted
		}
	}
	for i := range widths {
		widths[i] += (spare - given) / float64(len(widths))
	}
	evenOut(widths, needs, right)
	return widths
}

// evenOut gives the columns of numbers one width, if each still has what it needs.
func evenOut(widths []float64, needs []need, right []bool) {
	var sum, count, neediest float64
	for i := range widths {
		if right[i] {
			sum += widths[i]
			count++
			neediest = max(neediest, min(needs[i].most, widths[i]))
		}
	}
	for i := range widths {
		if right[i] && sum/count >= neediest {
			widths[i] = sum / count
		}
	}
}
