package number

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

// A download is a workbook while it is written. Texts are set as texts, so none becomes a formula.
type download struct {
	*excelize.File
	heading, amount int // styles
	err             error
}

// Workbook returns a ledger as an XLSX file: actuals and budget with months across, every value with its source,
// the cohorts and the restatements.
func Workbook(l *ledger.Ledger) ([]byte, error) {
	d := &download{File: excelize.NewFile()}
	defer d.Close()
	var headingErr, amountErr error
	d.heading, headingErr = d.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	d.amount, amountErr = d.NewStyle(&excelize.Style{CustomNumFmt: new("#,##0.00")})
	d.sheet("Actual", 2, across(l, book.Actual))
	d.sheet("Budget", 2, across(l, book.Budget))
	d.sheet("Sources", 1, withSources(l))
	d.sheet("Cohorts", 1, cohortRows(l.Cohorts))
	d.sheet("Restatements", 1, restatementRows(l))
	if err := errors.Join(headingErr, amountErr, d.err, d.DeleteSheet("Sheet1")); err != nil {
		return nil, fmt.Errorf("write the numbers as a workbook: %w", err)
	}
	file, err := d.WriteToBuffer()
	if err != nil {
		return nil, fmt.Errorf("write the numbers as a workbook: %w", err)
	}
	return file.Bytes(), nil
}

// sheet adds rows under their headings, with so many columns of labels frozen.
func (d *download) sheet(name string, labels int, rows [][]any) {
	const labelWidth, width = 34, 16
	_, err := d.NewSheet(name)
	w, streamErr := d.NewStreamWriter(name)
	if d.err = errors.Join(d.err, err, streamErr); d.err != nil {
		return
	}
	panes := &excelize.Panes{
		Freeze:      true,
		XSplit:      labels,
		YSplit:      1,
		TopLeftCell: fmt.Sprintf("%c2", 'A'+labels),
		ActivePane:  "bottomRight",
	}
	d.err = errors.Join(
		w.SetColWidth(1, 1, labelWidth),
		w.SetColWidth(2, max(2, len(rows[0])), width),
		w.SetPanes(panes),
	)
	for r, row := range rows {
		for c, value := range row {
			if _, isAmount := value.(float64); isAmount {
				row[c] = excelize.Cell{StyleID: d.amount, Value: value}
			} else if r == 0 {
				row[c] = excelize.Cell{StyleID: d.heading, Value: value}
			}
		}
		d.err = cmp.Or(d.err, w.SetRow(fmt.Sprint("A", r+1), row))
	}
	d.err = cmp.Or(d.err, w.Flush())
}

func across(l *ledger.Ledger, scenario book.Scenario) [][]any {
	partial := map[book.Month]bool{}
	for _, n := range l.Numbers {
		for _, v := range n.In(scenario) {
			partial[v.Month] = partial[v.Month] || v.Partial
		}
	}
	months := slices.Sorted(maps.Keys(partial))
	rows := [][]any{{"Number", "Unit"}}
	for _, month := range months {
		heading := month.Short()
		if partial[month] {
			heading += " (partial)"
		}
		rows[0] = append(rows[0], heading)
	}
	for _, n := range l.Numbers {
		values := n.In(scenario)
		if len(values) == 0 {
			continue
		}
		row := make([]any, 2+len(months))
		row[0], row[1] = n.Name, cmp.Or(values[0].Currency, string(n.Unit))
		for _, v := range values {
			row[2+slices.Index(months, v.Month)] = v.Amount
		}
		rows = append(rows, row)
	}
	return rows
}

func withSources(l *ledger.Ledger) [][]any {
	rows := [][]any{{"Number", "Month", "Scenario", "Value", "Unit", "Entity", "Source", "Note", "Definition"}}
	for _, n := range l.Numbers {
		for _, v := range n.Values {
			unit := cmp.Or(v.Currency, string(n.Unit))
			rows = append(
				rows,
				[]any{
					n.Name,
					v.Month.String(),
					string(v.Scenario),
					v.Amount,
					unit,
					v.Entity,
					v.Source(),
					v.Note(),
					n.Definition,
				},
			)
		}
	}
	return rows
}

func cohortRows(c ledger.Cohorts) [][]any {
	rows := [][]any{{"First month", "Month", "Customers", "MRR", "Currency"}}
	for _, cohort := range c.Rows {
		for k, amount := range cohort.Amounts {
			month := cohort.Month + book.Month(k)
			rows = append(
				rows,
				[]any{
					cohort.Month.String(),
					month.String(),
					cohort.Customers[k],
					float64(book.Cents(amount)) / 100,
					c.Currency,
				},
			)
		}
	}
	return rows
}

func restatementRows(l *ledger.Ledger) [][]any {
	rows := [][]any{{"Number", "Month", "Scenario", "Was", "Is", "Earlier source", "Later source"}}
	for _, r := range l.Restatements {
		rows = append(
			rows,
			[]any{
				r.Name,
				r.New.Month.String(),
				string(r.New.Scenario),
				r.Old.Amount,
				r.New.Amount,
				r.Old.Source(),
				r.New.Source(),
			},
		)
	}
	return rows
}
