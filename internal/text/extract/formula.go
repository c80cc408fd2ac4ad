package extract

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

// calculateTime is how long formulas that were saved without results may take in all.
const calculateTime = 20 * time.Second

type formulaCell struct {
	sheet, row, column, style int
	saved, zero               bool // it has a result, and that is 0
}

// A sharedFormula is stored once for the cells that it was filled into.
type sharedFormula struct {
	text        string
	row, column int
}

// cellReferences matches quoted text and function names too, so that they can be left alone.
var cellReferences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|[\pL\d_.]+[(!\[]|(\$?)\b([A-Z]{1,3})(\$?)(\d+)\b`)
})

func (w *workbook) formula(f *node, row, column int) string {
	if f.attr("t") != "shared" {
		return strings.TrimPrefix(f.text, "=")
	}
	if f.text != "" {
		w.shared[f.attr("si")] = sharedFormula{f.text, row, column}
		return f.text
	}
	first := w.shared[f.attr("si")]
	return cellReferences().ReplaceAllStringFunc(first.text, func(ref string) string {
		parts := cellReferences().FindStringSubmatch(ref)
		if parts == nil || parts[2] == "" {
			return ref
		}
		c, r := position(parts[2] + parts[4])
		if parts[1] == "" {
			c += column - first.column
		}
		if parts[3] == "" {
			r += row - first.row
		}
		if c < 0 || r < 0 {
			return ref
		}
		return parts[1] + ColumnName(c) + parts[3] + strconv.Itoa(r+1)
	})
}

// calculate works out the formulas that have no result. Programs that write
// workbooks without calculating them leave results out, or make every one 0.
func (w *workbook) calculate(sheets []Sheet) (notices []string) {
	pending := w.formulas
	if slices.ContainsFunc(pending, func(f formulaCell) bool { return f.saved && !f.zero }) {
		pending = slices.DeleteFunc(pending, func(f formulaCell) bool { return f.saved })
	}
	if len(pending) == 0 {
		return nil
	}
	book, err := excelize.OpenReader(bytes.NewReader(w.data), excelize.Options{UnzipSizeLimit: MaxUnpacked, UnzipXMLSizeLimit: MaxUnpacked})
	if err != nil {
		w.fail(err)
		return nil
	}
	defer book.Close()
	var failed []string
	deadline := time.Now().Add(calculateTime)
	for _, f := range pending {
		sheet := sheets[f.sheet]
		cell := &sheet.Rows[f.row][f.column]
		formula, done := cell.Exact.Formula, false
		if w.ctx.Err() == nil && time.Now().Before(deadline) {
			result, err := book.CalcCellValue(sheet.Name, ColumnName(f.column)+strconv.Itoa(f.row+1), excelize.Options{RawCellValue: true})
			*cell, done = w.result(result, err, f.style)
		}
		if !done {
			*cell = Cell{Text: "=" + formula, Exact: &Exact{Kind: Error, Value: "#N/A"}}
			failed = append(failed, sheet.Place(Range{f.row, f.column, f.row, f.column}))
		}
		cell.Exact.Formula = formula
	}
	if len(failed) > 5 {
		failed = append(failed[:5], fmt.Sprint("and ", len(failed)-5, " more"))
	}
	if len(failed) > 0 {
		notices = []string{"Some formulas were saved without results and could not be worked out: " + strings.Join(failed, ", ") +
			". Open the workbook in a spreadsheet program, save it and upload it again."}
	}
	return notices
}

func (w *workbook) result(value string, err error, style int) (cell Cell, done bool) {
	switch _, numeric := parseNumber(value); {
	case err != nil:
		return exactly(Error, "#DIV/0!"), err.Error() == "#DIV/0!"
	case numeric:
		return w.formats.cell(value, style), true
	case value == "TRUE" || value == "FALSE":
		return exactly(Bool, value), true
	}
	return exactly(String, value), true
}
