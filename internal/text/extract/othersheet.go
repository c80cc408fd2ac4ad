package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	spreadsheet "github.com/cabinet/cabinet/internal/text/workbook"
)

// isOldWorkbook tells Excel's use of Microsoft's container. Word and PowerPoint files may have a workbook inside.
func isOldWorkbook(f file) bool {
	if hasStream(f.data, "EncryptedPackage") || strings.HasPrefix(f.extension(), "doc") ||
		strings.HasPrefix(f.extension(), "ppt") {
		return false
	}
	return f.extension() == "xls" || hasStream(f.data, "Workbook")
}

func (o *office) isOpenSpreadsheet() bool {
	part, err := o.open("mimetype")
	if err != nil {
		return false
	}
	defer part.Close()
	kind, _ := io.ReadAll(io.LimitReader(part, 100)) // what cannot be read is no spreadsheet
	return strings.HasPrefix(string(kind), "application/vnd.oasis.opendocument.spreadsheet")
}

// readOtherSheets reads a spreadsheet whose format is "xls", "xlsb" or "ods".
// It gets values and dates, and no formulas. style then adds how the sheets show them.
func (r *Reader) readOtherSheets(
	ctx context.Context,
	f file,
	format string,
	style func([]Sheet) error,
) (Document, error) {
	if err := f.load.weigh(int64(len(f.data))); err != nil {
		return Document{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	doc := Document{Format: format}
	rows, current := 0, ""
	err := spreadsheet.ReadValues(ctx, r.options.CacheDir, format, f.data, func(grid spreadsheet.Grid) {
		if len(doc.Sheets) == 0 || grid.Name != current {
			current = grid.Name
			doc.Sheets = append(
				doc.Sheets,
				Sheet{Name: fmt.Sprintf("%.*s", maxSheetName, grid.Name), Hidden: grid.Hidden},
			)
			rows-- // a row of headings is not counted
		}
		added, err := f.addGrid(&doc.Sheets[len(doc.Sheets)-1], grid)
		rows += added
		if rows > MaxRows {
			err = f.tooManyRows()
		}
		if err != nil {
			stop(err)
		}
	})
	switch {
	case ctx.Err() != nil:
		return Document{}, context.Cause(ctx)
	case errors.Is(err, spreadsheet.ErrLocked):
		return Document{}, f.locked()
	case err == nil:
		err = style(doc.Sheets)
	}
	if err != nil || f.gridsOnly {
		return doc, err
	}
	for _, sheet := range doc.Sheets {
		doc.Parts = append(doc.Parts, sheet.parts()...)
	}
	return doc, nil
}

// addGrid returns how many rows it added.
func (f file) addGrid(sheet *Sheet, grid spreadsheet.Grid) (rows int, err error) {
	for _, m := range grid.Merges {
		sheet.Merges = append(sheet.Merges, Range{m.Top - 1, m.Left - 1, m.Bottom - 1, m.Right - 1})
	}
	var noFormats numberFormats
	var row []Cell
	text := 0
	for i, c := range grid.Cells {
		if c.Column > maxColumns || c.Column <= len(row) {
			return rows, f.damaged()
		}
		cell := noFormats.valueCell(c.Value, 0)
		if c.Value.Kind == spreadsheet.Text {
			cell = Cell{Text: strings.TrimSpace(c.Value.Text), Indent: indentOf(c.Value.Text)}
		}
		row = append(append(row, make([]Cell, c.Column-1-len(row))...), cell)
		text += cell.size()
		if i+1 < len(grid.Cells) && grid.Cells[i+1].Row == c.Row {
			continue
		}
		if err := f.fill(len(row)+max(0, c.Row-sheet.Len()), text); err != nil {
			return rows, err
		}
		sheet.SetRow(c.Row-1, row)
		rows++
		row, text = row[:0], 0
	}
	return rows, nil
}

// restyle lets change rewrite the cells of a row that the sheet has.
func (f file) restyle(sheet *Sheet, index int, change func(row []Cell)) error {
	row := sheet.Row(index, nil)
	before := slices.Clone(row)
	change(row)
	if slices.Equal(row, before) {
		return nil
	}
	sheet.SetRow(index, row)
	text := 0
	for _, cell := range row {
		text += cell.size()
	}
	return f.fill(0, text)
}

// A cellStyle is a cell's place, counted from 0, and the index of its style.
type cellStyle struct{ row, column, style int }

// styleCells shows a sheet's cells as their styles do. Those of one row come together.
func (f file) styleCells(sheet *Sheet, formats *numberFormats, cells iter.Seq[cellStyle]) error {
	index, styles := 0, map[int]int{} // a row, and the style of each of its columns
	finishRow := func() error {
		defer clear(styles)
		return f.restyle(sheet, index, func(row []Cell) {
			for column, style := range styles {
				if column < len(row) {
					row[column] = formats.styled(row[column], style)
				}
			}
		})
	}
	for cell := range cells {
		if cell.row != index {
			if err := finishRow(); err != nil {
				return err
			}
			index = cell.row
		}
		styles[cell.column] = cell.style
	}
	return finishRow()
}

// styled returns a bare cell as a style shows it. Dates are told from numbers already.
func (f *numberFormats) styled(cell Cell, style int) Cell {
	switch {
	case cell.Kind == Number:
		if shown := f.cell(cell.Value, style); shown.Kind != Date {
			return shown
		}
	case cell.Kind == Plain && cell.Text != "":
		cell.Indent = min(cell.Indent+f.indent(style), maxIndent)
	}
	return cell
}

// hideRow notes a hidden row that holds anything. Rows come in order.
func (s *Sheet) hideRow(index int) {
	isNext := len(s.HiddenRows) == 0 || index > s.HiddenRows[len(s.HiddenRows)-1]
	if isNext && len(s.Row(index, nil)) > 0 {
		s.HiddenRows = append(s.HiddenRows, index)
	}
}

// sheetsByName returns the sheets by the names that their file gives them.
func sheetsByName(sheets []Sheet) map[string]*Sheet {
	byName := map[string]*Sheet{}
	for i := range sheets {
		byName[sheets[i].Name] = &sheets[i]
	}
	return byName
}

// IsSpreadsheet reports whether a Document's Format is one whose whole content is its sheets.
func IsSpreadsheet(format string) bool {
	return slices.Contains([]string{"csv", "tsv", "xlsx", "xls", "xlsb", "ods", "ofx"}, format)
}
