package grid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// factAt words the fact in a cell.
func factAt(sheet extract.Sheet, cell string) string {
	for f := range grid.Facts(sheet) {
		if f.Place != cell {
			continue
		}
		value, period := f.Value.String(), f.Period.String()
		if f.Date != "" {
			value = f.Date
		}
		if f.Period.Instant {
			period = "at " + period
		}
		words := fmt.Sprint(strings.Join(f.Subject, ">"), ": ", value, " ", f.Unit, " ", f.Currency, " ", period, " ", f.Scenario, " ", f.Entity)
		if f.Hidden {
			words += " hidden"
		}
		return strings.Join(strings.Fields(words), " ")
	}
	return "none"
}

func TestFactsKeepTheirMeaning(t *testing.T) {
	const report = "Acme Inc.\nProfit and Loss\nSep - Oct 2026\n\n,Sep 2026,Oct 2026,Total\nIncome\n  Sales,5,6,11\n" +
		"Total Income,$5,$6,$11\nHeadcount,3,4\n\n\"Tuesday, Nov 10, 2026 09:14 AM - Accrual Basis\"\n"
	const annual = "\"(In millions, except per share data)\"\n,,\"Years ended June 30,\"\n,2019,2018,2017\n" +
		"Revenue,\"$1,452.4\",900,800\nMargin,12.5%,11%,9%\nEarnings per share,$2.41,2.1,1.9\nTax at the statutory rate,21,20,19\n"
	tests := []struct{ csv, cell, want string }{
		{report, "C7", "Income>Sales: 6 $ 2026-10 Acme Inc."},
		{report, "D7", "Income>Sales: 11 $ 2026-09..2026-10 Acme Inc."},
		{report, "B9", "Headcount: 3 2026-09 Acme Inc."},
		{annual, "B4", "Revenue: 1452400000 $ 2018-07..2019-06"},
		{annual, "B5", "Margin: 0.125 % 2018-07..2019-06"},
		{annual, "B6", "Earnings per share: 2.41 $ 2018-07..2019-06"},
		{annual, "B7", "Tax at the statutory rate: 21000000 $ 2018-07..2019-06"},
		{"Balance Sheet\nAcme UK Ltd\nAmounts in GBP\nAccount,31 Oct 2026,30 Sept 2026\nBank,5,6\n", "C5", "Bank: 6 GBP at 2026-09-30 Acme UK Ltd"},
		{",\"Sep 30, 22\"\nCash,5\n", "B2", "Cash: 5 2022-09-30"},
		{",,Sep 2026,Oct 2026\nRevenue,,5,6\nRent,see the lease,1,2\nWages,,3,4\n", "D3", "Rent: 2 2026-10"},
		{",,Sep 2026,Oct 2026\nRevenue,,5,6\nRent,,1,2\nTax,,1,1\nWages,Sales,3,4\nWages,Support,7,8\n", "D5", "Wages>Sales: 4 2026-10"},
		{"Line,Amount ($000)\nSubs,1250\n", "B2", "Subs: 1250000 $"},
		{",2019,2018\n,£'000,£'000\nRent,5,6\n", "C3", "Rent: 6000 GBP 2018"},
		{",2019 €m,2018 €m\nRent,5,6\n", "C2", "Rent: 6000000 EUR 2018"},
		{"Figures in ₹ lakhs\nLine,FY26,FY27E\nRent,5,6\n", "C3", "Rent: 600000 INR FY2027 forecast"},
		{"Budget 2027 (TEUR)\nLine,Q1,Q2\nRent,5,6\n", "C3", "Rent: 6000 EUR 2027-Q2 budget"},
		{"October 2026\nLine,Actual,Budget,over Budget\nRent,5,6,-1\n", "C3", "Rent: 6 2026-10 budget"},
		{"October 2026\nLine,Actual,Budget,over Budget\nRent,5,6,-1\n", "D3", "Rent: -1 2026-10 variance"},
		{",Base case,Downside\nSales,5,4\n", "C2", "Sales: 4 downside"},
		{",,Quarter ended 30 June,,,Six months ended 30 June,\n,2026,2025,2024,2026,2025,2024\nSales,1,2,3,4,5,6\n", "E3", "Sales: 4 2026-01..2026-06"},
		{"Year,Revenue,Churn %\n2025,50,4\n2026,70,3\n", "C3", "Churn %: 0.03 % 2026"},
		{"2026 plan\nLine,Oct 5,Oct 12,Oct 19\nPay,1,2,3\n", "C3", "Pay: 2 2026-10-12"},
		{"Line,Nov 22,Dec 22,Jan 23\nPay,1,2,3\n", "D2", "Pay: 3 2023-01"},
		{"Date,Payee,Amount,Currency\n2026-10-02,AWS,-5.50,eur\n", "C2", "AWS: -5.5 EUR 2026-10-02"},
		{"Role,Start,Salary\nCEO,2025-01-15,150\n", "B2", "CEO: 2025-01-15"},
		{"Role,Start,Salary\nCEO,2025-01-15,150\n", "C2", "CEO: 150"},
		{"Sandbox_1\nProfit and Loss\n2020\n,Total\n,Jan - Dec 2020,Jan - Dec 2019\nRent,5,6\n", "C6", "Rent: 6 2019 Sandbox_1"},
		{"Invoice No,Amount\n1042,5\n", "A2", "none"},
		{"Line,Amount\nRent,5\n", "B2", "Rent: 5"},
	}
	for _, tt := range tests {
		if got := factAt(sheetOf(t, tt.csv), tt.cell); got != tt.want {
			t.Errorf("%s of %q: got %q, want %q", tt.cell, tt.csv, got, tt.want)
		}
	}
}

// workbookOf returns a sheet of rows, after change has had its workbook.
func workbookOf(t *testing.T, rows [][]any, change func(book *excelize.File, style func(cell string, s excelize.Style))) extract.Sheet {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for i, row := range rows {
		must(book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	change(book, func(cell string, s excelize.Style) {
		id, err := book.NewStyle(&s)
		must(err)
		must(book.SetCellStyle("Sheet1", cell, cell, id))
	})
	data, err := book.WriteToBuffer()
	must(err)
	doc, err := extract.New(extract.Options{}).Read(t.Context(), "book.xlsx", data.Bytes())
	must(err)
	return doc.Sheets[0]
}

func format(code string) excelize.Style { return excelize.Style{CustomNumFmt: &code} }

func TestANumberFormatGivesTheSide(t *testing.T) {
	rows := [][]any{{"Ledger", "Closing Balance"}, {"A", 500}, {"B", 200}, {"C", -50}}
	sheet := workbookOf(t, rows, func(_ *excelize.File, style func(string, excelize.Style)) {
		style("B2", format(`""0.00" Dr"`))
		style("B3", format(`""0.00" Cr"`))
		style("B4", format(`0.00" Dr";0.00" Cr"`))
	})
	if got := sums(new(grid.Book).Tables(sheet)[0], "closing_balance", ""); got != ":250.00" {
		t.Errorf("got %s", got)
	}
}

func TestAFormatInThousandsIsNotScaledTwice(t *testing.T) {
	rows := [][]any{{"Line", "Amount ($000)"}, {"Subs", 1250000}}
	sheet := workbookOf(t, rows, func(_ *excelize.File, style func(string, excelize.Style)) { style("B2", format(`#,##0,`)) })
	got := sums(new(grid.Book).Tables(sheet)[0], "amount_000", "") + " " + factAt(sheet, "Sheet1!B2")
	if got != ":1250.00 Subs: 1250000 $" {
		t.Errorf("got %s", got)
	}
}

func TestAStyleOrSpacesIndentALabel(t *testing.T) {
	rows := [][]any{{"Row Labels", "Sum of Sales"}, {"East", 3}, {"Basic", 1}, {"   Pro", 2}}
	sheet := workbookOf(t, rows, func(_ *excelize.File, style func(string, excelize.Style)) {
		style("A3", excelize.Style{Alignment: &excelize.Alignment{Horizontal: "left", Indent: 1}})
	})
	if got := outline(new(grid.Book).Tables(sheet)[0]); got != "*East=3; East>Basic=1; East>Pro=2" {
		t.Errorf("got %s", got)
	}
}

func TestHiddenRowsAreMarked(t *testing.T) {
	rows := [][]any{{"Role", "Salary"}, {"Engineer", 100}, {"Cancelled", 500}, {"Designer", 80}, {"Total", 180}}
	sheet := workbookOf(t, rows, func(book *excelize.File, _ func(string, excelize.Style)) {
		if err := book.SetRowVisible("Sheet1", 3, false); err != nil {
			t.Fatal(err)
		}
	})
	table := new(grid.Book).Tables(sheet)[0]
	got, warnings := show(table)
	if got != "role,salary,hidden / Engineer,100,0 / Cancelled,500,1 / Designer,80,0" || !strings.HasPrefix(warnings, "Row 3 is hidden") {
		t.Errorf("got %s; warnings %q", got, warnings)
	}
	if got := factAt(sheet, "Sheet1!B3"); got != "Cancelled: 500 hidden" || table.Proven != 1 {
		t.Errorf("got %q, and %d proven totals", got, table.Proven)
	}
}
