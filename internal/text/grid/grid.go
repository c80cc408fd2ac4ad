// Package grid turns a sheet as people lay it out into typed tables: it finds the
// header under the titles, reads numbers and dates in the sheet's own convention,
// and sets total rows apart. What it cannot read with certainty it leaves empty
// and names in a warning, so that no sum is silently wrong.
package grid

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// MaxColumns is the most columns of a sheet that a table takes.
const MaxColumns = 400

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
	Rows    []Row
}

// Tables returns the tables of a sheet. The largest block has no suffix, and others "_2" and so on.
func Tables(sheet extract.Sheet) []Table {
	blocks := split(sheet)
	slices.SortStableFunc(blocks, func(a, b *block) int { return len(b.body)*len(b.used) - len(a.body)*len(a.used) })
	var tables []Table
	for i, b := range blocks {
		for _, t := range b.tables() {
			if i > 0 {
				t.Suffix = fmt.Sprint("_", i+1, t.Suffix)
			} else if len(blocks) > 1 {
				t.About += fmt.Sprintf(" The sheet has %d separate blocks, and this is only the largest.", len(blocks))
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

// unique returns a name that none of the columns has.
func unique(columns []Column, name string) string {
	free := name
	for n := 2; slices.ContainsFunc(columns, func(c Column) bool { return c.Name == free }); n++ {
		free = fmt.Sprint(name, "_", n)
	}
	return free
}

func (b *block) tables() []Table {
	heads := b.headings()
	lines := b.lines(heads)
	t := Table{Titles: b.titles, Place: b.place()}
	if b.cut {
		t.Warning = fmt.Sprintf("Only the first %d columns are read.", MaxColumns)
	}
	for i := range lines {
		lines[i].Values = make([]any, len(b.used))
	}
	var originals []Column
	for i, h := range heads {
		c := b.readColumn(lines, i)
		c.Heading, c.Name = h.text, unique(t.Columns, h.name(c))
		t.Columns = append(t.Columns, c)
		if c.Warning != "" && c.Type != Text {
			originals = append(originals, c)
		}
	}
	doubts := b.findTotals(t.Columns, lines, countPeriods(heads) > 1)
	t.Warning = strings.TrimSpace(t.Warning + " " + doubts)
	b.addSections(&t, lines)
	long, hasLong := b.unpivot(t, heads, lines)
	for _, c := range originals {
		name := unique(t.Columns, c.Name+"_text")
		t.Columns[slices.Index(b.used, c.Index)].Warning += " The column " + name + " has the cells as written."
		t.Columns = append(t.Columns, Column{Name: name, Type: Text, Index: -1})
		for i := range lines {
			lines[i].Values = append(lines[i].Values, b.cell(lines[i].Index, c.Index).Text)
		}
	}

	totals := t
	totals.Suffix, totals.About = "_totals", "The sheet's own total rows."
	t.Rows = slices.Grow(t.Rows, len(lines))
	for _, l := range lines {
		if l.total {
			totals.Rows = append(totals.Rows, l.Row)
		} else {
			t.Rows = append(t.Rows, l.Row)
		}
	}
	tables := []Table{t}
	if len(totals.Rows) > 0 {
		tables[0].About = "Total rows are left out, so that sums count nothing twice; add _totals to the table's name for them."
		tables = append(tables, totals)
	}
	if hasLong {
		tables[0].About += " Add _long to the name for one row to each line and period."
		tables = append(tables, long)
	}
	return tables
}
