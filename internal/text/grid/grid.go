// Package grid reads a sheet as an accountant would. It finds the header under the titles,
// reads numbers and dates in the sheet's own convention, nests lines under their sections,
// sets totals apart and checks them. The result comes as typed tables, and as facts.
//
// What it cannot read with certainty it leaves empty and names in a warning, so that no
// sum is silently wrong. A table holds no values: it reads them from its sheet a row at a time.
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
	Unit    string // such as "GBP" or "$ thousands"
	Scale   int    // 3 if its numbers are in thousands
	Note    string // how its cells were read, where that was a choice
	Warning string
	// NotNumber is a cell that keeps a column of text from being summed, such as "B3".
	NotNumber string
	// HasTextTwin says that some cells were not read, so that another column has them all as written.
	HasTextTwin bool
}

// A Row holds a value, or nil, for each column.
type Row struct {
	Index  int // in the sheet
	Values []any
}

// A Table is one block of a sheet, or another view of it.
type Table struct {
	Suffix  string // sets it apart from the sheet's main table, such as "_totals"
	Titles  string // the text around it
	Caption Caption
	About   string // how to use it
	Warning string
	Place   string // such as "Plan!A4:N20"
	Columns []Column
	// Len counts the rows, of which Top and Bottom are the first and last in the sheet.
	Len, Top, Bottom int
	// Rows yields them in order, and writes each one's values over those of the last.
	Rows iter.Seq[Row]

	// The rest is set only on a block's own table, and not on its other views.

	// Facts yields the block's facts, those of its totals too, a row at a time.
	Facts iter.Seq[Fact]
	// Proven counts the totals that equal the sum of their rows. Mismatches names the first few that do not.
	Proven     int
	Mismatches []string
}

// A Book makes the tables of one file's sheets. The zero value works.
type Book struct {
	long int // bytes so far
}

// Tables returns the tables of a sheet. Its main block has no suffix, and the others have "_2" and so on from the top.
func (book *Book) Tables(s extract.Sheet) []Table {
	blocks, count := newSheet(s).split()
	var tables []Table
	for i, b := range blocks {
		b.read()
		for _, t := range b.tables(book) {
			if i > 0 {
				t.Suffix = fmt.Sprint("_", i+1, t.Suffix)
			} else if count > 1 {
				t.About = join(t.About, fmt.Sprintf("The sheet has %d separate blocks, and this is only one.", count))
			}
			if count > len(blocks) {
				cut := fmt.Sprintf("Only the %d largest of the sheet's %d blocks are tables.", len(blocks), count)
				t.Warning = join(t.Warning, cut)
			}
			tables = append(tables, t)
		}
	}
	return tables
}

// Mismatches names the first few totals of a sheet that differ from the sum of their rows.
func Mismatches(s extract.Sheet) []string {
	if !hasTotals(s) {
		return nil
	}
	blocks, _ := newSheet(s).split()
	var found []string
	for _, b := range blocks {
		b.read()
		found = append(found, b.mismatches...)
	}
	return found[:min(len(found), maxDoubts)]
}

// Name returns text as a name for SQL: "Amount (USD)" gives amount_usd.
func Name(text string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "%", " pct ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return strings.Join(words, "_")
}

// join puts a space between those of some texts that are not empty.
func join(texts ...string) string {
	joined := ""
	for _, text := range texts {
		if joined != "" && text != "" {
			joined += " "
		}
		joined += text
	}
	return joined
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
