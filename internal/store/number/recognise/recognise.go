// Package recognise finds a company's books in the sheets of a file, by their headings and labels
// and with no model. It knows profit and loss statements, balance sheets, budgets and models with
// months across or in a long list, bank exports, subscription and invoice exports, and revenue by customer and month.
// It only reads: whether a file is the company's own is for a person to say.
package recognise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// A File is what there is to go by.
type File struct {
	Name   string
	Sheets []extract.Sheet
	// MonthFirst settles a list in which no date shows whether 03/04 is in March or April.
	MonthFirst bool
}

// A reader gathers one file's content.
type reader struct {
	File
	content     book.Content
	balances    []closingBalance
	lacksMonths bool // a table has revenue or net income, and no months
}

// Read returns what a file holds. Hidden sheets are left out.
func Read(f File) book.Content {
	r := &reader{File: f}
	var tables grid.Book
	for _, sheet := range f.Sheets {
		if sheet.Hidden {
			continue
		}
		for _, table := range tables.Tables(sheet) {
			if table.Facts != nil {
				r.readTable(sheet, table)
			}
		}
	}
	r.applyBalances()
	r.keepMainTables()
	if r.lacksMonths && len(r.content.Summary().Kinds)+len(r.content.Notes) == 0 {
		r.note(noMonths)
	}
	return r.content
}

func (r *reader) readTable(sheet extract.Sheet, table grid.Table) {
	l := newList(r, sheet, table)
	switch {
	case l.readSubscriptions():
	case l.readLong():
	case l.readBank():
	case l.readCustomerMonths():
	case l.readInvoices():
	case l.readBalances():
	default:
		r.readAcross(l)
	}
}

// keepMainTables puts the fullest statements first, since the first to give a number is the one that counts.
// The lists in a model are its workings, and not records of what happened.
func (r *reader) keepMainTables() {
	statements := r.content.Statements
	slices.SortStableFunc(statements, func(a, b book.Statement) int { return len(b.Numbers) - len(a.Numbers) })
	if slices.ContainsFunc(statements, func(s book.Statement) bool { return s.Kind == book.Model }) {
		r.content.Exports = nil
		r.content.Billing = slices.DeleteFunc(r.content.Billing, func(b book.Billing) bool {
			return b.Kind != book.CustomerRevenue
		})
	}
}

// method returns what a sheet named Method says of how the figures were counted, if there is one.
func (r *reader) method() string {
	const mostLines = 10
	var lines []string
	for _, sheet := range r.Sheets {
		if sheet.Hidden || !strings.EqualFold(sheet.Name, "Method") {
			continue
		}
		for row := range min(sheet.Len(), mostLines) {
			if cells := sheet.Row(row, nil); len(cells) > 0 {
				lines = append(lines, keep(cells[0].Text))
			}
		}
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

func (r *reader) note(format string, args ...any) {
	const most = 8
	text := fmt.Sprintf(format, args...)
	if len(r.content.Notes) < most && !slices.Contains(r.content.Notes, text) {
		r.content.Notes = append(r.content.Notes, text)
	}
}

// keep returns a short copy of a text, which holds on to none of the sheet's memory.
func keep(text string) string {
	const longest = 200
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "")
	}
	return strings.Clone(text)
}
