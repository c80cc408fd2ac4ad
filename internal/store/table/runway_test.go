package table_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// plan has October to December 2026 as actuals and 2027 as a forecast, with
// sections, subtotals and a column for the year. It burns 70,000 a month.
func plan(t *testing.T) string {
	book := excelize.NewFile()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(book.SetSheetName("Sheet1", "Cash"))
	labels := []any{"Acme cash plan", nil, nil, "Line", "Revenue", "Subscriptions", "Services", "Total revenue", nil,
		"Costs", "Salaries", "Benefits", "Subtotal people", "Rent", "Total costs", nil, "Net burn", "Closing cash"}
	must(book.SetSheetCol("Cash", "A1", &labels))
	for i := range 15 {
		column := []any{time.Date(2026, time.October+time.Month(i), 1, 0, 0, 0, 0, time.UTC), nil, 40000, 10000, 50000, nil,
			nil, 90000, 18000, 108000, 12000, 120000, nil, 70000, 980000 - 70000*i}
		must(book.SetSheetCol("Cash", fmt.Sprintf("%c4", 'B'+i), &column))
	}
	must(book.SetSheetCol("Cash", "Q4", &[]any{"FY2027", nil, 480000, 120000, 600000}))
	must(book.SetSheetRow("Cash", "B3", &[]any{"Actual", nil, nil, "Forecast"}))
	must(book.MergeCell("Cash", "B3", "D3"))
	must(book.MergeCell("Cash", "E3", "P3"))
	_, err := book.NewSheet("Hiring")
	must(err)
	must(book.SetSheetRow("Hiring", "A1", &[]any{"Role", "Yearly cost"}))
	must(book.SetSheetRow("Hiring", "A2", &[]any{"Engineer", 180000}))
	data, err := book.WriteToBuffer()
	must(err)
	return data.String()
}

func TestRunwayIfWeHireTwoEngineersInMarch(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("Plan.xlsx", plan(t), "")
	if got := f.told(owner, "SHOW TABLES"); !strings.Contains(got, "dec_2026_actual, jan_2027_forecast") || !strings.Contains(got, "Table plan_cash_long has") {
		t.Errorf("the schema:\n%s", got)
	}
	if got := f.rows(`SELECT section, sum(value) FROM plan_cash_long WHERE scenario = 'actual' AND section NOT NULL GROUP BY 1`); got != "Costs,360000 / Revenue,150000" {
		t.Errorf("actuals by section = %s", got)
	}
	months := f.query(`
		WITH m AS (
			SELECT period, sum(iif(section = 'Costs', value, -value)) AS burn,
				(period >= '2027-03') * 2 * (SELECT yearly_cost FROM plan_hiring WHERE role = 'engineer') / 12 AS hires
			FROM plan_cash_long WHERE scenario = 'forecast' AND section IN ('Revenue', 'Costs') GROUP BY period),
		opening AS (SELECT value AS cash FROM plan_cash_long WHERE line = 'Closing cash' AND period = '2026-12')
		SELECT period, burn + hires AS burn, cash - sum(burn) OVER w AS baseline, cash - sum(burn + hires) OVER w AS scenario
		FROM m, opening WINDOW w AS (ORDER BY period)`)
	if want := "2027-09 | 100000 | 210000 | 0\n2027-10 | 100000 | 140000 | -100000"; !strings.Contains(months.Text, want) || months.Location != "Cash!A3:Q18, Hiring!A2:B2" {
		t.Errorf("at %s:\n%s", months.Location, months.Text)
	}
	sum, err := calc.Tool().Run(t.Context(), tool.Caller{}, json.RawMessage(`{"expression":"recruiting = 25000; 2 + (700000 - recruiting) / 100000"}`))
	if err != nil {
		t.Fatal(err)
	}
	months.ID, sum.Sources[0].ID = 1, 2
	answer := "Cash runs out in October 2027, when the baseline has $140k [S1]. With $25,000 of fees the runway is 8.75 months [S2], not 11.5."
	got := figure.MarkFigures(answer, figure.Check(figure.Input{
		Text: answer, Sources: []source.Source{months, sum.Sources[0]}, Said: []string{"What if we hire two engineers in March?"},
	}).Figures)
	want := "Cash runs out in October 2027, when the baseline has $140k [S1]. " +
		"With $25,000 (assumed) of fees the runway is 8.75 (assumed) months [S2], not 11.5 (untraced)."
	if got != want {
		t.Errorf("marked answer:\n%s", got)
	}
}
