package grid

import (
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file parts tables that stand side by side.

const (
	maxPanels   = 8   // tables beside each other
	sampledRows = 500 // of a block, from which its seams are found
)

// A band is a stretch of rows, with the columns at which a further table begins in them.
type band struct {
	from, to int
	seams    []int
}

// Panels returns a sheet as several in which no two tables stand side by side. Each cell keeps its place.
func Panels(raw extract.Sheet) []extract.Sheet {
	var panels []extract.Sheet
	for _, panel := range newSheet(raw).panels() {
		panels = append(panels, panel.Sheet)
	}
	return panels
}

// panels returns one sheet with the leftmost tables, one with those next to them, and so on.
func (s *sheet) panels() []*sheet {
	bands := s.bands()
	count := 1
	for _, b := range bands {
		count = max(count, len(b.seams)+1)
	}
	if count == 1 {
		return []*sheet{s}
	}
	panels := make([]*sheet, count)
	for k := range panels {
		panel := s.WithoutRows()
		for _, b := range bands {
			s.copyPanel(&panel, b, k)
		}
		panels[k] = newSheet(panel)
	}
	return panels
}

// bands looks for seams that run down the whole sheet, and failing that for those of each block.
func (s *sheet) bands() (bands []band) {
	if s.Len() > maxStatement {
		return nil
	}
	cuts := s.cuts()
	if len(cuts) > 0 && s.Len() <= sampledRows {
		if seams := s.seams(0, s.Len()); len(seams) > 0 {
			return []band{{0, s.Len(), seams}}
		}
	}
	from := 0
	for _, to := range append(cuts, s.Len()) {
		bands = append(bands, band{from, to, s.seams(from, to)})
		from = to
	}
	return bands
}

// copyPanel copies the k-th table of a band. The titles above all its tables go with each.
func (s *sheet) copyPanel(into *extract.Sheet, b band, k int) {
	if k > len(b.seams) {
		return
	}
	var row []extract.Cell
	isTitle := true
	for r := b.from; r < b.to; r++ {
		row = s.Row(r, row)
		shape := s.shapes[r]
		isTitle = isTitle && k > 0 && shape.filled <= 1 && shape.first < b.seams[0]
		if k < len(b.seams) {
			row = row[:min(len(row), b.seams[k])]
		}
		if k > 0 && !isTitle {
			clear(row[:min(len(row), b.seams[k-1])])
		}
		for len(row) > 0 && row[len(row)-1].Text == "" {
			row = row[:len(row)-1]
		}
		into.SetRow(r, row)
	}
}

// A strip is what one column holds in the rows of a band, other than titles.
type strip struct {
	index    int
	top      string // its first cell, which may be a year
	heading  string // the same, unless that is a number
	rows     []int  // those in which it has a cell
	figures  int
	distinct map[string]bool // its texts that are neither figures nor dates
	hasTotal bool
}

func (c strip) isFigures() bool { return c.figures*2 >= len(c.rows) }

// strips returns the columns that some rows use.
func (s *sheet) strips(from, to int) []strip {
	var all []strip
	var row []extract.Cell
	for r := from; r < to; r++ {
		if s.shapes[r].filled < 2 {
			continue
		}
		row = s.Row(r, row)
		for index, cell := range row[:min(len(row), MaxColumns)] {
			if index == len(all) {
				all = append(all, strip{index: index, distinct: map[string]bool{}})
			}
			if !isBlank(cell.Text) {
				all[index].add(r, cell)
			}
		}
	}
	return slices.DeleteFunc(all, func(c strip) bool { return len(c.rows) == 0 })
}

func (c *strip) add(row int, cell extract.Cell) {
	if len(c.rows) == 0 {
		c.top = cell.Text
	}
	c.rows = append(c.rows, row)
	if isNumber(cell) {
		c.figures++
		return
	}
	if len(c.rows) == 1 {
		c.heading = cell.Text
	}
	c.hasTotal = c.hasTotal || isTotalLabel(cell.Text)
	if _, isDate := quantity.ParseDate(cell.Text); !isDate {
		c.distinct[cell.Text] = true
	}
}

// seams returns the columns at which labels with figures of their own begin, to the right of other figures.
func (s *sheet) seams(from, to int) (seams []int) {
	strips := s.strips(from, min(to, from+sampledRows))
	start := 0
	for i := 2; i < len(strips) && len(seams)+1 < maxPanels; i++ {
		if strips[i].figures*10 > len(strips[i].rows) {
			continue
		}
		end := i + 1
		for end < len(strips) && strips[end].index == strips[end-1].index+1 {
			end++
		}
		if standsApart(strips[start:i], strips[i:end]) {
			seams = append(seams, strips[i].index)
			start = i
		}
	}
	return seams
}

// A remarkHeading stands over texts that speak of the figures to their left.
var remarkHeading = regexp.MustCompile(`(?i)^(notes?|comment\w*|remarks?|units?|basis|drivers?)\b`)

// standsApart reports whether some columns are a table of their own, and not more fields of those to their left.
func standsApart(left, right []strip) bool {
	const fewRows = 8 // two tables may by chance both have so many
	if len(left) < 2 || !slices.ContainsFunc(left, strip.isFigures) || !slices.ContainsFunc(right, strip.isFigures) {
		return false
	}
	labels := right[0]
	repeats := labels.heading != "" && labels.heading == left[0].heading
	switch {
	case repeatsPeriods(left, right):
		return true
	case labels.index == left[len(left)-1].index+1: // no empty column parts them
		return labels.hasTotal && left[0].hasTotal || repeats && right[1].heading == left[1].heading
	case remarkHeading.MatchString(labels.heading) || len(labels.rows) < 2:
		return false
	case repeats:
		return true
	}
	var leftRows []int
	for _, c := range left {
		leftRows = append(leftRows, c.rows...)
	}
	slices.Sort(leftRows)
	standsAlone := slices.ContainsFunc(labels.rows[1:], func(row int) bool {
		_, shared := slices.BinarySearch(leftRows, row)
		return !shared
	})
	first, last := labels.rows[0], labels.rows[len(labels.rows)-1]
	endsEarly := last < leftRows[len(leftRows)-1] && len(labels.rows)*2 > last-first
	return standsAlone || endsEarly || len(labels.rows) <= fewRows && len(labels.distinct) == len(labels.rows)
}

// repeatsPeriods reports whether the periods over the figures on the left stand again after the labels on the right.
func repeatsPeriods(left, right []strip) bool {
	if len(right) < len(left) || remarkHeading.MatchString(right[0].heading) || len(right[0].distinct) < 2 {
		return false
	}
	return slices.EqualFunc(left[1:], right[1:len(left)], func(a, b strip) bool {
		_, isPeriod := quantity.ParsePeriod(a.top)
		return isPeriod && a.top == b.top && a.rows[0] == b.rows[0]
	})
}
