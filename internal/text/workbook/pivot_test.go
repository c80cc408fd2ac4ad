package workbook_test

import (
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/workbook"
)

// withPivot returns a workbook whose Report!B1 adds Report!B2 to the total of a pivot table of the sheet Staff.
func withPivot(t *testing.T, source string) []byte {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	f := excelize.NewFile()
	must(f.SetSheetName("Sheet1", "Staff"))
	_, err := f.NewSheet("Report")
	must(err)
	for cell, row := range map[string][]any{
		"A1": {"Team", "Pay"}, "A2": {"Sales", 10}, "A3": {"Product"}, "A4": {"Total"},
		"A7": {"Team", "Sum of Pay"}, "A8": {"Sales", 10}, "A9": {"Product", 20}, "A10": {"Grand Total", 30},
	} {
		must(f.SetSheetRow("Staff", cell, &row))
	}
	must(f.SetCellFormula("Staff", "B3", "Report!B3*2"))
	must(f.SetCellFormula("Staff", "B4", "SUM(B2:B3)"))
	for cell, row := range map[string][]any{"A1": {"Costs"}, "A2": {"Rent", 5}, "A3": {"Rate", 10}} {
		must(f.SetSheetRow("Report", cell, &row))
	}
	must(f.SetCellFormula("Report", "B1", "Staff!B10+B2"))
	must(f.SetDefinedName(&excelize.DefinedName{Name: "People", RefersTo: "Staff!$A$1:$B$3"}))
	must(f.AddPivotTable(&excelize.PivotTableOptions{
		DataRange: source, PivotTableRange: "Staff!A7:B10",
		Rows: []excelize.PivotTableField{{Data: "Team"}}, Data: []excelize.PivotTableField{{Data: "Pay"}},
	}))
	data, err := f.WriteToBuffer()
	must(err)
	return data.Bytes()
}

func TestAPivotTableKeepsItsValuesUntilAChangeReachesIt(t *testing.T) {
	for _, source := range []string{"Staff!A1:B3", "People"} {
		t.Run(source, func(t *testing.T) {
			s := open(t, withPivot(t, source))
			costs := []string{"Report!B1"}
			wantValues(t, run(t, s, set(costs, "Report!B2", "6")), "36")

			for _, change := range []workbook.Change{
				{Cell: "Staff!B2", Value: "11"},
				{Cell: "Report!B3", Value: "11"}, // by way of a formula
				{Cell: "Staff!A2", Row: map[string]string{"Team": "Legal", "Pay": "7"}},
			} {
				result := run(t, s, workbook.Plan{Changes: []workbook.Change{change}, Outputs: costs})
				wantValues(t, result, "unknown")
				wantIn(t, result.Outputs[0].Problem, "is part of a pivot table")
			}

			// A value in place of the pivot's removes the doubt.
			wantValues(t, run(t, s, set(costs, "Staff!B2", "11", "Staff!B10", "31")), "36")
		})
	}
}
