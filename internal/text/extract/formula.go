package extract

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	spreadsheet "github.com/cabinet/cabinet/internal/text/workbook"
)

// maxFormula is four bytes for each character that Excel allows.
const maxFormula = 32 << 10

// formulas is what a workbook has shown of its formulas so far.
type formulas struct {
	shared     map[string]sharedFormula // of the sheet being read
	unsaved    bool                     // some formula has no result
	zeros      bool                     // some formula has a result that may only stand in for one
	calculated bool                     // some formula has any other result
}

type formulaPlace struct{ sheet, row, column int }

// A sharedFormula is stored once for the cells that it was filled into.
type sharedFormula struct {
	text        string
	row, column int
}

// formulaCell completes a cell that has a formula. Programs that write workbooks
// without calculating them leave results out, or make every one 0.
func (w *workbook) formulaCell(n *node, cell Cell, at formulaPlace, firstInRow bool) Cell {
	f, stored := n.at("f"), n.at("v").content()
	if len(f.text) > maxFormula {
		w.fail(w.damaged())
		return Cell{}
	}
	if f.attr("t") == "shared" && f.text != "" {
		w.shared[f.attr("si")] = sharedFormula{f.text, at.row, at.column}
		w.fail(w.fill(0, len(f.text)+len(f.attr("si"))+64))
	}
	if cell.Kind == Plain {
		cell.Kind, cell.Value = String, cell.Text
	}
	saved := stored != "" || cell.Text != "" || n.attr("t") == "str" && n.at("v") != nil
	number, numeric := parseNumber(stored)
	switch {
	case !saved:
		cell.Kind = unsaved
		w.unsaved = true
	case numeric && number == 0 || stored == "" && cell.Text == "":
		w.zeros = true
	default:
		w.calculated = true
	}
	if !saved || !w.calculated || firstInRow {
		cell.Formula = w.formula(f, at)
		w.fail(w.fill(0, len(cell.Formula)))
	}
	return cell
}

func (w *workbook) formula(f *node, at formulaPlace) string {
	if f.attr("t") != "shared" || f.text != "" || w.err != nil {
		return strings.TrimPrefix(f.text, "=")
	}
	first := w.shared[f.attr("si")]
	return spreadsheet.CopyFormula(first.text, at.row-first.row, at.column-first.column)
}

// calculate puts in the results of the formulas that have none, and names those that it cannot.
// stale is set if the file asks to be recalculated, so that its zeros are in doubt even beside other results.
func (w *workbook) calculate(sheets []Sheet, stale bool, cacheDir string) (notices []string) {
	if !w.unsaved && (!w.zeros || w.calculated && !stale) {
		return nil
	}
	filled, err := spreadsheet.Fill(w.ctx, cacheDir, w.data, time.Now())
	results := map[string]map[int][]spreadsheet.Filled{} // by sheet and row
	cause := ""
	if message, meant := fault.Message(err); meant {
		cause = message
	}
	for _, f := range filled {
		if results[f.Sheet] == nil {
			results[f.Sheet] = map[int][]spreadsheet.Filled{}
		}
		results[f.Sheet][f.At.Row-1] = append(results[f.Sheet][f.At.Row-1], f)
		cause = cmp.Or(cause, f.Cause)
	}
	var failed []string
	for s := range sheets {
		for _, place := range w.putResults(&sheets[s], results[sheets[s].Name], err != nil && !w.calculated) {
			failed = append(failed, sheets[s].Place(place))
		}
	}
	if len(failed) == 0 {
		return nil
	}
	const named = 5
	if len(failed) > named {
		failed = append(failed[:named], fmt.Sprint("and ", len(failed)-named, " more"))
	}
	return []string{oneLine(fmt.Sprintf("Some formulas were saved without results and could not be worked out: %s. %s "+
		"Open the workbook in a spreadsheet program, save it and upload it again.", strings.Join(failed, ", "), cause))}
}

// putResults returns the cells that stay unknown. With allUnknown, those are all that have a formula.
func (w *workbook) putResults(sheet *Sheet, results map[int][]spreadsheet.Filled, allUnknown bool) (failed []Range) {
	for r, inRow := range results {
		// An array formula may fill cells that the file does not list.
		row, width := sheet.Row(r, nil), inRow[len(inRow)-1].At.Column
		if len(row) < width {
			w.fail(w.fill(width-len(row), 0))
			sheet.SetRow(r, append(row, make([]Cell, width-len(row))...))
		}
	}
	sheet.rewrite(func(r int, row []Cell) {
		for _, f := range results[r] {
			cell := &row[f.At.Column-1]
			if f.Cause != "" {
				cell.Kind, cell.Formula = unsaved, f.Formula
				continue
			}
			cell.setResult(w.formats.valueCell(f.Value, f.Style))
			w.fail(w.fill(0, cell.size()))
		}
		for c, cell := range row {
			if cell.Kind == unsaved || allUnknown && cell.Formula != "" {
				row[c].setResult(Cell{Text: "=" + cell.Formula, Kind: Error, Value: "#N/A"})
				failed = append(failed, Range{r, c, r, c})
			}
		}
	})
	return failed
}

func (c *Cell) setResult(result Cell) {
	result.Formula, result.Indent = c.Formula, c.Indent
	*c = result
}

// valueCell shows a value in the number format of a style.
func (f *numberFormats) valueCell(v spreadsheet.Value, style int) Cell {
	switch v.Kind {
	case spreadsheet.Number:
		return f.cell(strconv.FormatFloat(v.Number, 'g', -1, 64), style)
	case spreadsheet.Bool:
		return exactly(Bool, v.String())
	case spreadsheet.Error:
		return exactly(Error, v.Text)
	case spreadsheet.Date:
		date, _, _ := strings.Cut(strings.Replace(v.Text, "T", " ", 1), ".")
		return exactly(Date, strings.TrimSuffix(date, " 00:00:00"))
	}
	return exactly(String, strings.TrimSpace(v.Text))
}
