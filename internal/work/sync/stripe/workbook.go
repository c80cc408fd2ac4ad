package stripe

import (
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"
)

// workbookOf writes the rows in a form that the books recognise, and the choices on a sheet of their own.
func workbookOf(rows []row, choices []string) ([]byte, error) {
	const revenueSheet, methodSheet = "MRR", "Method"
	file := excelize.NewFile()
	defer file.Close()
	_, sheetErr := file.NewSheet(methodSheet)
	err := errors.Join(sheetErr, file.SetSheetName("Sheet1", revenueSheet))
	for i, choice := range choices {
		err = errors.Join(err, file.SetCellStr(methodSheet, fmt.Sprint("A", i+1), choice))
	}
	if err != nil {
		return nil, err
	}
	sheet, err := file.NewStreamWriter(revenueSheet)
	if err != nil {
		return nil, err
	}
	const columnWidth = 22
	heading := []any{"Month", "Customer ID", "Customer name", "Currency", "MRR"}
	err = errors.Join(sheet.SetColWidth(1, len(heading), columnWidth), sheet.SetRow("A1", heading))
	for i := 0; i < len(rows) && err == nil; i++ {
		r := rows[i]
		err = sheet.SetRow(fmt.Sprint("A", i+2), []any{r.month, r.customer, r.name, r.currency, r.amount})
	}
	if err := errors.Join(err, sheet.Flush()); err != nil {
		return nil, fmt.Errorf("write Stripe's revenue: %w", err)
	}
	data, err := file.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}
