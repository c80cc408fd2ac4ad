package workbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxTokens and maxNameDepth bound what defined names and rewriting can make of a formula.
	maxTokens    = 50_000
	maxNameDepth = 16
)

// A translation is a formula made ready for the engine, with what it depends on.
type translation struct {
	// expanded has no names, tables or runs of sheets left, and each reference has its sheet.
	expanded tokens
	reads    []read
	// indirect is set if it may also read cells that only working it out can tell, as OFFSET does.
	indirect bool

	// unsupported says why the engine cannot work it out, as in "uses RAND, which…".
	unsupported string
	// kept says what it is, if it stays at its saved value by design: "a data table" or "a link to another file".
	kept string
}

// A read is a reference with its sheet's index.
type read struct {
	sheet int
	ref   reference
}

// live reports whether the engine works the formula out.
func (t *translation) live() bool { return t.unsupported == "" && t.kept == "" }

// readAreas returns what the cell's formula reads.
func (c *cell) readAreas() []Area {
	areas := make([]Area, len(c.formula.reads))
	for i, r := range c.formula.reads {
		areas[i] = r.ref.moved(c.at.Row-c.formula.origin.Row, c.at.Column-c.formula.origin.Column).area(r.sheet)
	}
	return areas
}

var errNotUnderstood = errors.New("has a formula that Cabinet cannot read")

// translate sets a formula's translation, unless it has one.
func (e *engine) translate(f *formula) {
	if f.translation != nil {
		return
	}
	f.translation = &translation{}
	if f.dataTable {
		e.book.translateDataTable(f)
		return
	}
	expanded, err := e.book.expand(f.tokens, f.origin, 0)
	if err == nil {
		err = e.examine(f, expanded)
	}
	if err == nil && f.kept == "" {
		f.expanded, err = e.book.rewrite(expanded, f.mode)
	}
	if err != nil && f.kept == "" {
		f.unsupported = err.Error()
	}
}

// margin is how many rows below a workbook's last, and columns to its right, a scenario may fill.
const margin = 200

// reach returns the last row and column that any sheet or scenario can fill.
func (b *book) reach() (row, column int) {
	for _, s := range b.sheets {
		row, column = max(row, len(s.rows)), max(column, s.width)
	}
	return min(row+margin, lastRow), min(column+margin, lastColumn)
}

// clip cuts whole columns and rows short. In an array formula, IronCalc would make a value for each empty cell.
func (b *book) clip(r reference) reference {
	row, column := b.reach()
	switch {
	case r.from.row == 0:
		r.from.row, r.from.fixedRow = 1, true
		r.to.row, r.to.fixedRow = row, true
	case r.from.column == 0:
		r.from.column, r.from.fixedColumn = 1, true
		r.to.column, r.to.fixedColumn = column, true
	}
	return r
}

// translateDataTable notes that a data table depends on the row above it and the column to its left,
// which hold the formulas that it tabulates and the values that it tries.
func (b *book) translateDataTable(f *formula) {
	f.kept = "a data table"
	block := f.block
	top, left := max(1, block.Top-1), max(1, block.Left-1)
	f.reads = []read{
		{block.Sheet, fixedReference("", Area{block.Sheet, top, left, top, block.Right})},
		{block.Sheet, fixedReference("", Area{block.Sheet, top, left, block.Bottom, left})},
	}
}

// examine notes what a formula reads, and returns the first reason why it cannot be worked out.
func (e *engine) examine(f *formula, expanded tokens) (problem error) {
	note := func(err error) {
		if problem == nil {
			problem = err
		}
	}
	for _, t := range expanded {
		name := t.function()
		switch {
		case t.kind == externalToken:
			f.kept = "a link to another file"
		case name == "MULTIPLE.OPERATIONS": // which is how LibreOffice saves one
			f.kept = "a data table"
		case t.kind == referenceToken:
			sheet := e.book.sheetNamed(t.ref.sheet)
			if sheet < 0 {
				sheet = e.book.todayCell().Sheet
			}
			f.reads = append(f.reads, read{sheet, t.ref})
		case t.is(":") || name == "OFFSET" || name == "INDIRECT":
			f.indirect = true
		case name != "":
			note(e.checkFunction(name))
		}
	}
	if !wellFormed(expanded) {
		note(errNotUnderstood)
	}
	return problem
}

// unrepeatable functions give what the workbook alone does not decide.
var unrepeatable = []string{"RAND", "RANDBETWEEN", "RANDARRAY", "INFO", "CELL", "SHEETS", "FORMULATEXT", "ISFORMULA"}

// calendarFunctions count days from 1900 in IronCalc, whatever the workbook does.
var calendarFunctions = strings.Fields(`DATE DATEDIF DATEVALUE DAY DAYS360 EDATE EOMONTH ISOWEEKNUM MONTH NETWORKDAYS
	NETWORKDAYS.INTL TEXT WEEKDAY WEEKNUM WORKDAY WORKDAY.INTL YEAR YEARFRAC`)

func (e *engine) checkFunction(name string) error {
	switch {
	case name == "SINGLE" || name == "ANCHORARRAY" || strings.HasPrefix(name, "_XLPM."):
		return nil // these are operators and variables, as a file writes them
	case e.book.from1904 && slices.Contains(calendarFunctions, name):
		return fmt.Errorf("uses %s in a workbook that counts dates from 1904, which Cabinet cannot work out", name)
	case slices.Contains(unrepeatable, name) || !e.knows(name):
		return fmt.Errorf("uses %.40s, which Cabinet cannot work out", name)
	}
	return nil
}

// wellFormed catches what IronCalc would let pass, since it ignores whatever follows a complete expression.
func wellFormed(ts tokens) bool {
	depth, afterOperand := 0, false
	for _, t := range ts {
		switch {
		case t.kind != symbolToken && afterOperand:
			return false
		case t.kind != symbolToken:
			afterOperand = t.kind != functionToken
		case t.is("(") || t.is("{"):
			depth++
			afterOperand = false
		case t.is(")") || t.is("}"):
			depth--
			afterOperand = true
		case t.is("%") || t.is("#"):
		case !strings.Contains("+-*/^&=<>:@,;", t.text) || depth <= 0 && strings.Contains(",;", t.text):
			return false
		default:
			afterOperand = false
		}
		if depth < 0 {
			return false
		}
	}
	return depth == 0 && afterOperand
}

// engineText writes a translated formula for a cell, leaving out the name of that cell's own sheet.
func (b *book) engineText(f *formula, at Address) string {
	ts := f.expanded.moved(at.Row-f.origin.Row, at.Column-f.origin.Column)
	for i, t := range ts {
		if t.kind != referenceToken {
			continue
		}
		ts[i].text = ""
		if t.ref.sheet != b.engineSheet(at.Sheet) {
			ts[i].text = quote(t.ref.sheet) + "!"
		}
	}
	return ts.String()
}
