// Package grid turns a sheet as people lay it out into typed tables: it finds the
// header under the titles, reads numbers and dates in the sheet's own convention,
// and sets total rows apart. What it cannot read with certainty it leaves empty
// and names in a warning, so that no sum is silently wrong. A table holds no
// values: it reads them from its sheet a row at a time.
package grid

import (
	"fmt"
	"iter"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// MaxColumns is the most columns of a sheet that a table takes.
const MaxColumns = 400

const (
	maxBlocks = 200 // of one sheet
	// maxLong is about the most bytes in one file's long tables, which repeat a line's labels for each period.
	maxLong = 64 << 20
)

// A Type is what a column holds.
type Type string

// The types. A Number is a float64, and the others are strings.
const (
	Text   Type = "text"
	Number Type = "number"
	Date   Type = "date"
)

// A Column is one column of a Table.
type Column struct {
	Name    string
	Type    Type
	Heading string // as the sheet has it
	Index   int    // in the sheet; -1 for a column that the sheet does not have
	Unit    string // such as "$"
	Warning string
}

// A Row holds a value, or nil, for each column.
type Row struct {
	Index  int // in the sheet
	Values []any
}

// A Table is one block of a sheet, or another view of it.
type Table struct {
	Suffix  string // sets it apart from the sheet's main table, such as "_totals"
	Titles  string // the text around it, which may give its units
	About   string // how to use it
	Warning string
	Place   string // such as "Plan!A4:N20"
	Columns []Column
	// Len counts the rows, of which Top and Bottom are the first and last in the sheet.
	Len, Top, Bottom int
	// Rows yields them in order, and writes each one's values over those of the last.
	Rows iter.Seq[Row]
}

// A Book makes the tables of one file's sheets. The zero value works.
type Book struct {
	long int // bytes so far
}

// Tables returns the tables of a sheet. The largest block has no suffix, and others "_2" and so on.
func (book *Book) Tables(s extract.Sheet) []Table {
	blocks, count := newSheet(s).split()
	var tables []Table
	for i, b := range blocks {
		for _, t := range b.tables(book) {
			if i > 0 {
				t.Suffix = fmt.Sprint("_", i+1, t.Suffix)
			} else if count > 1 {
				t.About += fmt.Sprintf(" The sheet has %d separate blocks, and this is only the largest.", count)
			}
			if count > len(blocks) {
				t.Warning = strings.TrimSpace(fmt.Sprintf("%s Only the %d largest of the sheet's %d blocks are tables.", t.Warning, len(blocks), count))
			}
			tables = append(tables, t)
		}
	}
	return tables
}

// Name returns text as a name for SQL: "Amount (USD)" gives amount_usd.
func Name(text string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "%", " pct ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return strings.Join(words, "_")
}

// names are those that a table's columns have, each with the last number tried after it.
type names map[string]int

// claim returns a name that none of the columns has.
func (taken names) claim(name string) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = fmt.Sprint(name, "_", taken[name])
	}
	taken[free] = 1
	return free
}

func (b *block) tables(book *Book) []Table {
	heads := b.headings()
	b.findLines(heads)
	t := Table{Titles: b.titles, Place: b.place()}
	if b.cut {
		t.Warning = fmt.Sprintf("Only the first %d columns are read.", MaxColumns)
	}
	b.typeColumns()
	t.Warning = strings.TrimSpace(t.Warning + " " + b.survey(countPeriods(heads) > 1))
	taken := names{}
	for i, h := range heads {
		c := b.columns[i].described(h.text)
		c.Name = taken.claim(h.name(c))
		t.Columns = append(t.Columns, c)
	}
	if b.findSections() {
		t.Columns = append(t.Columns, Column{Name: taken.claim("section"), Type: Text, Index: -1})
	}
	long, size := b.unpivot(t, heads)
	var originals []int
	for i, c := range t.Columns {
		if c.Warning != "" && c.Type != Text {
			name := taken.claim(c.Name + "_text")
			t.Columns[i].Warning += " The column " + name + " has the cells as written."
			t.Columns, originals = append(t.Columns, Column{Name: name, Type: Text, Index: -1}), append(originals, c.Index)
		}
	}

	tables := []Table{b.withRows(t, false, originals)}
	if totals := b.withRows(t, true, originals); totals.Len > 0 {
		totals.Suffix, totals.About = "_totals", "The sheet's own total rows."
		tables[0].About = "Total rows are left out, so that sums count nothing twice; add _totals to the table's name for them."
		tables = append(tables, totals)
	}
	tables[0].About += b.percentRows()
	long.About += b.percentRows()
	switch {
	case long.Rows == nil:
	case book.long+size > maxLong:
		tables[0].About += " It is too large to have a _long form, so name the periods' columns."
	default:
		tables[0].About += " Add _long to the name for one row to each line and period."
		tables, book.long = append(tables, long), book.long+size
	}
	return tables
}

// withRows gives a table the total lines or the others, followed by some columns' cells as written.
func (b *block) withRows(t Table, totals bool, originals []int) Table {
	for _, l := range b.lines {
		if l.total == totals {
			if t.Len++; t.Len == 1 {
				t.Top = l.row
			}
			t.Bottom = l.row
		}
	}
	t.Rows = func(yield func(Row) bool) {
		var cells []extract.Cell
		var values []any
		for _, l := range b.lines {
			if l.total != totals {
				continue
			}
			cells = b.Row(l.row, cells)
			values = b.appendValues(values[:0], l, cells)
			for _, c := range originals {
				values = append(values, cellAt(cells, c).Text)
			}
			if !yield(Row{l.row, values}) {
				return
			}
		}
	}
	return t
}

// appendValues adds what a line has in each column, and its section if the block has any.
func (b *block) appendValues(values []any, l line, cells []extract.Cell) []any {
	for i := range b.columns {
		v, _ := b.value(i, l.row, cells)
		values = append(values, v.boxed())
	}
	if b.sectioned {
		values = append(values, value{text: l.section}.boxed())
	}
	return values
}
