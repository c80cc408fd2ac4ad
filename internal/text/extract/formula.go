package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// maxPending is more formulas than can be worked out in calculateTime.
	maxPending = 500_000
	// maxFormula is four bytes for each character that Excel allows.
	maxFormula = 32 << 10
)

// formulas is what a workbook has shown of its formulas so far.
type formulas struct {
	shared     map[string]sharedFormula // of the sheet being read
	pending    []pendingFormula
	unsaved    bool // some formula has no result
	calculated bool // some formula has a result other than 0
}

type formulaPlace struct{ sheet, row, column int }

// A pendingFormula has no result, or a 0 that may only stand in for one.
type pendingFormula struct {
	formulaPlace
	style int
	zero  bool
}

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
	if saved && stored != "0" && !w.calculated {
		w.calculated, w.pending = true, slices.DeleteFunc(w.pending, func(p pendingFormula) bool { return p.zero })
	}
	pending := !saved || !w.calculated
	if !saved {
		cell.Kind, w.unsaved = unsaved, true
	}
	if pending && len(w.pending) < maxPending {
		w.pending = append(w.pending, pendingFormula{at, n.number("s"), saved})
	}
	if pending || firstInRow {
		cell.Formula = w.formula(f, at)
		w.fail(w.fill(0, len(cell.Formula)))
	}
	return cell
}

// cellReferences matches quoted text and function names too, so that they can be left alone.
var cellReferences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|[\pL\d_.]+[(!\[]|(\$?)\b([A-Z]{1,3})(\$?)(\d+)\b`)
})

func (w *workbook) formula(f *node, at formulaPlace) string {
	if f.attr("t") != "shared" || f.text != "" || w.err != nil {
		return strings.TrimPrefix(f.text, "=")
	}
	first := w.shared[f.attr("si")]
	return cellReferences().ReplaceAllStringFunc(first.text, func(ref string) string {
		parts := cellReferences().FindStringSubmatch(ref)
		if parts == nil || parts[2] == "" {
			return ref
		}
		c, r := position(parts[2] + parts[4])
		if parts[1] == "" {
			c += at.column - first.column
		}
		if parts[3] == "" {
			r += at.row - first.row
		}
		if c < 0 || r < 0 {
			return ref
		}
		return parts[1] + ColumnName(c) + parts[3] + strconv.Itoa(r+1)
	})
}

// calculate puts in the results of the formulas that have none, and names those that it cannot.
func (w *workbook) calculate(sheets []Sheet, helper string) (notices []string) {
	if len(w.pending) == 0 && !w.unsaved {
		return nil
	}
	asked := make([]question, len(w.pending))
	for i, f := range w.pending {
		asked[i] = question{sheets[f.sheet].Name, ColumnName(f.column) + strconv.Itoa(f.row+1)}
	}
	results := map[formulaPlace]Cell{}
	next := 0
	calculateApart(w.ctx, helper, w.data, asked, func(a answer) bool {
		if cell, done := w.result(a, w.pending[next].style); done {
			results[w.pending[next].formulaPlace] = cell
			w.fail(w.fill(0, cell.size()))
		}
		next++
		return next < len(asked) && w.err == nil
	})
	var failed []string
	failures := 0
	for s := range sheets {
		sheets[s].rewrite(func(r int, row []Cell) {
			for c, old := range row {
				if old.Kind != unsaved && (w.calculated || old.Formula == "") {
					continue
				}
				cell, done := results[formulaPlace{s, r, c}]
				if !done {
					cell = Cell{Text: "=" + old.Formula, Kind: Error, Value: "#N/A"}
					if failures++; failures <= 5 {
						failed = append(failed, sheets[s].Place(Range{r, c, r, c}))
					}
				}
				row[c], row[c].Formula = cell, old.Formula
			}
		})
	}
	if failures > len(failed) {
		failed = append(failed, fmt.Sprint("and ", failures-len(failed), " more"))
	}
	if failures > 0 {
		notices = []string{"Some formulas were saved without results and could not be worked out: " + strings.Join(failed, ", ") +
			". Open the workbook in a spreadsheet program, save it and upload it again."}
	}
	return notices
}

func (w *workbook) result(a answer, style int) (cell Cell, done bool) {
	switch _, numeric := parseNumber(a.Value); {
	case a.Error != "":
		return exactly(Error, "#DIV/0!"), a.Error == "#DIV/0!"
	case numeric:
		return w.formats.cell(a.Value, style), true
	case a.Value == "TRUE" || a.Value == "FALSE":
		return exactly(Bool, a.Value), true
	}
	return exactly(String, a.Value), true
}
