package workbook

import (
	"iter"
	"slices"
	"strings"
	"time"
)

// A book is what an XLSX file says about its cells, before anything is worked out.
type book struct {
	sheets  []*sheet
	names   []definedName
	tables  []table
	pivots  []pivot
	formats []Format // by style

	from1904 bool
	saved    time.Time // when the file was last saved; zero if it does not say
	// distrustsResults is set by programs that write formulas without working them out.
	distrustsResults bool
	iteration        iteration

	formulaCells []*cell             // in the order of their addresses
	shapes       map[string]*formula // so that the copies of a formula share one
	parts        *parts
}

// iteration is the workbook's setting for circular references.
type iteration struct {
	on     bool
	passes int
	change float64 // below which a value counts as settled
}

type sheet struct {
	name       string
	part       string // its XML's name in the file
	hidden     bool
	rows       [][]*cell // by row number; each in the order of its columns
	width      int       // the last column that holds anything
	hiddenRows []int
	filters    []Area
}

type cell struct {
	at      Address
	value   Value // as typed, or a formula's saved result
	formula *formula
	// anchor is the cell whose array formula or data table fills this one too.
	anchor *cell
	style  int
}

// calculated reports whether the cell's value is a formula's result.
func (c *cell) calculated() bool { return c != nil && (c.formula != nil || c.anchor != nil) }

// An arrayMode says how a formula treats a range where one value is expected.
// The numbers are shared with engine/src/calculate.rs.
type arrayMode uint8

const (
	intersect  arrayMode = iota // it takes the cell in its own row or column
	fixedArray                  // it works on all, and fills a fixed block
	spill                       // it works on all, and fills as many cells as it needs
)

// A formula is shared by all the cells that hold a copy of it.
type formula struct {
	tokens tokens
	origin Address // the cell in which it reads as its tokens do
	mode   arrayMode
	// block is what an array formula or a data table fills. Such a formula has no copies.
	block     Area
	dataTable bool

	*translation // set by translate
}

// at returns the formula as it reads in one of its cells.
func (f *formula) at(a Address) tokens {
	return f.tokens.moved(a.Row-f.origin.Row, a.Column-f.origin.Column)
}

// fills returns the cells that the formula of this cell gives values to.
func (c *cell) fills() Area {
	if c.formula == nil || c.formula.block == (Area{}) {
		return areaOf(c.at)
	}
	return c.formula.block
}

// formulaOf returns the one formula that stands for these tokens and all their copies.
func (b *book) formulaOf(ts tokens, at Address) *formula {
	shape := ts.shape(at)
	if b.shapes[shape] == nil {
		b.shapes[shape] = &formula{tokens: ts, origin: at}
	}
	return b.shapes[shape]
}

type definedName struct {
	name    string
	sheet   int // -1 for the whole workbook
	formula tokens
}

// A table is a range that formulas can refer to by its name and the names of its columns.
type table struct {
	name            string
	area            Area
	headers, totals int // how many rows of each it has
	columns         []string
}

// sheetNamed returns the index of a sheet, whatever the letter case, or -1.
func (b *book) sheetNamed(name string) int {
	return slices.IndexFunc(b.sheets, func(s *sheet) bool { return strings.EqualFold(s.name, name) })
}

// definition returns what a name stands for on a sheet, whose own names come before the workbook's.
func (b *book) definition(name string, sheet int) (tokens, bool) {
	for _, scope := range []int{sheet, -1} {
		for _, defined := range b.names {
			if defined.sheet == scope && strings.EqualFold(defined.name, name) {
				return defined.formula, true
			}
		}
	}
	return nil, false
}

func (s *sheet) row(number int) []*cell {
	if number < 1 || number >= len(s.rows) {
		return nil
	}
	return s.rows[number]
}

func searchRow(row []*cell, column int) (index int, found bool) {
	return slices.BinarySearchFunc(row, column, func(c *cell, column int) int { return c.at.Column - column })
}

// cell returns nil for a cell that holds nothing.
func (b *book) cell(at Address) *cell {
	if at.Sheet >= len(b.sheets) {
		return nil
	}
	row := b.sheets[at.Sheet].row(at.Row)
	if index, found := searchRow(row, at.Column); found {
		return row[index]
	}
	return nil
}

func (b *book) put(c *cell) {
	s := b.sheets[c.at.Sheet]
	for len(s.rows) <= c.at.Row {
		s.rows = append(s.rows, nil)
	}
	s.width = max(s.width, c.at.Column)
	index, found := searchRow(s.rows[c.at.Row], c.at.Column)
	if found {
		s.rows[c.at.Row][index] = c
		return
	}
	s.rows[c.at.Row] = slices.Insert(s.rows[c.at.Row], index, c)
}

// cellsIn yields the cells of an area that hold anything, row by row.
func (b *book) cellsIn(a Area) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		if a.Sheet >= len(b.sheets) {
			return
		}
		s := b.sheets[a.Sheet]
		for number := a.Top; number <= min(a.Bottom, len(s.rows)-1); number++ {
			row := s.row(number)
			start, _ := searchRow(row, a.Left)
			for _, c := range row[start:] {
				if c.at.Column > a.Right {
					break
				}
				if !yield(c) {
					return
				}
			}
		}
	}
}

// used returns the part of a sheet that holds anything.
func (b *book) used(sheet int) Area {
	return Area{sheet, 1, 1, len(b.sheets[sheet].rows) - 1, b.sheets[sheet].width}
}

// name writes an area as a formula does, such as Plan!B4:F9.
func (b *book) name(a Area) string {
	if a.Sheet >= len(b.sheets) {
		return todayName
	}
	return sheetPrefix(b.sheets[a.Sheet].name) + a.local()
}

func (b *book) cellName(at Address) string { return b.name(areaOf(at)) }
