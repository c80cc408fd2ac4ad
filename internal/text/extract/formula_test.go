package extract_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func TestFormulasSavedWithoutResultsAreWorkedOut(t *testing.T) {
	tests := map[string]struct {
		book workbooktest.Book
		want string
	}{
		"NPV takes a whole range": {
			workbooktest.Book{Cells: "# S\n-1000 | 400 | 500 | 600 | =ROUND(NPV(0.1,A1:D1),2)"}, "600 | 206.95",
		},
		"an empty cell equals an empty text": {
			workbooktest.Book{Cells: "# S\nAcme | | =IF(B1=\"\",\"Active\",\"Churned\")"}, "Acme | Active",
		},
		"SUBTOTAL 109 leaves out hidden rows": {
			workbooktest.Book{
				Cells: "# S\nAnn | 100\n~Bob | 500\nCy | 80\nTotal | =SUBTOTAL(109,B1:B3) | =SUBTOTAL(9,B1:B3)",
			},
			"Total | 180 | 680",
		},
		"SUMPRODUCT runs over ROW of INDIRECT": {
			workbooktest.Book{Cells: "# S\nDoubling | =SUMPRODUCT(2^(ROW(INDIRECT(\"1:4\"))-1))"}, "Doubling | 15",
		},
		"zeros stand in for every result": {
			workbooktest.Book{Cells: "# S\n10 | 2.5 | <f>A1*B1</f> → 0.0 | =C1*2 → 0"}, "2.5 | 25 | 50",
		},
		"zeros stand in for some, in a file that asks to be recalculated": {
			workbooktest.Book{
				Cells:    "# S\n4 | =A1*2 → 8 | =B1+1 → 0",
				Workbook: `<calcPr fullCalcOnLoad="1"/>`,
			},
			"4 | 8 | 9",
		},
		"a saved result is built on": {
			workbooktest.Book{Cells: "# S\nRate | =FETCHRATE() → 4 | =B1*2"}, "Rate | 4 | 8",
		},
		"an array formula fills its block": {
			workbooktest.Book{Cells: "# S\n1 | 2\n<f t=\"array\" ref=\"A2:B2\">A1:B1*10</f>"}, "10 | 20",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			doc := read(t, "a.xlsx", tt.book.File())
			wantIn(t, doc.Text(), tt.want)
			wantText(t, strings.Join(doc.Notices, ""), "")
		})
	}
}

func TestWhatDependsOnAnUnknownCellIsUnknown(t *testing.T) {
	doc := read(
		t,
		"a.xlsx",
		workbooktest.File("# S\n=FETCHRATE() | =IFERROR(A1,0) | =COUNT(A1:A1) | =IFERROR(OFFSET(E1,0,-4),5) | =6*7"),
	)
	wantIn(t, doc.Text(), "=FETCHRATE() | =IFERROR(A1,0) | =COUNT(A1:A1) | =IFERROR(OFFSET(E1,0,-4),5) | 42")
	wantIn(t, strings.Join(doc.Notices, ""), "could not be worked out: S!A1, S!B1, S!C1, S!D1. S!A1 uses FETCHRATE")
}
