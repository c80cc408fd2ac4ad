package grid

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A sheet knows what each of its rows looks like. Its merges are in the order of their rows.
type sheet struct {
	extract.Sheet
	shapes []shape
	// caption is what the titles at its top say, which holds for blocks that do not say otherwise.
	caption Caption
}

// A shape is what a row looks like.
type shape struct {
	filled, first int
	amounts       int       // numbers other than a run of years
	figures       columnSet // where those are
	depth         int32     // how far its label is set in, by column and then by indentation
	width         uint16    // up to its last cell
	mark          quantity.Mark
	caption       bool // such as "Rows: | 12" above a table
	total         bool // one of its cells names a total
	rule          bool // it is a line drawn with characters
}

// A columnSet has a bit for each column. Those beyond the 64th share the last.
type columnSet uint64

func only(column int) columnSet { return 1 << min(column, 63) }

func (s columnSet) has(column int) bool { return s&only(column) != 0 }

// depthOfColumn is more than any indentation.
const depthOfColumn = 256

func newSheet(raw extract.Sheet) *sheet {
	raw.Merges = slices.Clone(raw.Merges)
	slices.SortStableFunc(raw.Merges, func(a, b extract.Range) int { return a.Top - b.Top })
	s := &sheet{Sheet: raw, shapes: make([]shape, raw.Len())}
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

// hasTotals reports whether any cell names a total, which is far quicker to learn than the sheet's layout.
func hasTotals(s extract.Sheet) bool {
	var row []extract.Cell
	for r := range s.Len() {
		row = s.Row(r, row)
		if slices.ContainsFunc(row, func(c extract.Cell) bool { return isTotalLabel(c.Text) }) {
			return true
		}
	}
	return false
}

func shapeOf(row []extract.Cell) shape {
	s := shape{depth: -1, width: uint16(len(row))}
	onlyYears, distinct, lastYear := true, false, 0
	for c, cell := range row {
		if cell.Text == "" {
			continue
		}
		if s.filled == 0 {
			s.first = c
		}
		s.filled++
		amount, number := amountIn(cell)
		if !number {
			s.total = s.total || isTotalLabel(cell.Text)
			if s.depth < 0 {
				s.depth = int32(c*depthOfColumn + int(cell.Indent))
			}
			continue
		}
		s.amounts++
		s.figures |= only(c)
		if !isExact(cell) && c < MaxColumns {
			s.mark |= amount.Shows
		}
		year := 0
		if amount.YearLike() {
			year = quantity.YearOf(amount.Digits)
		}
		onlyYears = onlyYears && year > 0 && (lastYear == 0 || max(year-lastYear, lastYear-year) <= 2)
		distinct = distinct || lastYear != 0 && year != lastYear
		lastYear = year
	}
	if onlyYears && (distinct || len(row) == 1) { // a year alone heads a section
		s.amounts, s.figures = 0, 0
	}
	s.rule = s.amounts == 0 && s.filled > 0 && isRule(row)
	s.caption = s.filled == 2 && strings.HasSuffix(row[s.first].Text, ":")
	return s
}

// split cuts a sheet between tables that stand side by side, and where a new header stands over new figures.
// It returns the largest blocks, the main one first and the others from the top, and how many there are in all.
func (s *sheet) split() (blocks []*block, count int) {
	keepLargest := func() {
		slices.SortStableFunc(blocks, func(a, b *block) int { return b.size() - a.size() })
		blocks = blocks[:min(len(blocks), maxBlocks)]
	}
	for _, panel := range s.panels() {
		start, isFirst := 0, true
		for _, end := range append(panel.cuts(), panel.Len()) {
			b := panel.newBlock(start, end)
			start = end
			if b == nil {
				continue
			}
			if isFirst {
				panel.caption, isFirst = b.readCaption(), false
			}
			blocks = append(blocks, b)
			count++
			if len(blocks) > 2*maxBlocks {
				keepLargest()
			}
		}
	}
	if count == 0 {
		return nil, 0
	}
	keepLargest()
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Or(a.top-b.top, a.used[0]-b.used[0]) })
	// The main block is the widest, and not the longest, so that next month's rows do not rename the tables.
	main := slices.MaxFunc(blocks, func(a, b *block) int {
		return cmp.Or(min(len(a.header), 1)-min(len(b.header), 1), len(a.used)-len(b.used))
	})
	others := slices.DeleteFunc(blocks, func(b *block) bool { return b == main })
	return slices.Insert(others, 0, main), count
}

// labelledIn reports whether a row has its label in one of some columns.
func (s shape) labelledIn(columns columnSet) bool {
	return s.depth >= 0 && columns.has(int(s.depth/depthOfColumn))
}

// cuts returns the rows at which further blocks begin. A header begins one if it comes after an empty
// row, or if it names other periods than the last header. So does a panel that stands under a total's figures.
func (s *sheet) cuts() []int {
	var cuts []int
	var header, row []extract.Cell
	gap := -1     // the first empty row since the last row of figures
	figures := -1 // the last row of figures
	for r, shape := range s.shapes {
		switch {
		case shape.filled == 0:
			if gap < 0 {
				gap = r
			}
		case shape.filled == 1, shape.rule:
		case shape.amounts > 0:
			if gap >= 0 && figures >= 0 && s.shapes[figures].total && shape.labelledIn(s.shapes[figures].figures) {
				cuts = append(cuts, gap)
				header = nil
			}
			gap = -1
			if !shape.caption {
				figures = r
			}
		case figures < 0:
			header = s.Row(r, header)
			gap = -1
		default:
			row = s.Row(r, row)
			above := s.shapes[figures]
			wider := gap >= 0 && len(row) > int(above.width)+1
			switch {
			case sameText(row, header) || !namesFigures(row, above.figures) && !wider:
			case gap >= 0:
				cuts = append(cuts, gap)
				figures, header = -1, s.Row(r, header)
			case header != nil && labelsPeriods(row):
				cuts = append(cuts, figures+1)
				figures, header = -1, s.Row(r, header)
			}
			gap = -1
		}
	}
	return cuts
}

// namesFigures reports whether a row has a word in a column of figures.
func namesFigures(row []extract.Cell, figures columnSet) bool {
	for c, cell := range row {
		if figures.has(c) && cell.Text != "" && !isBlank(cell.Text) && !isPending(cell.Text) {
			return true
		}
	}
	return false
}
