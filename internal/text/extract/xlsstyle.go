package extract

import (
	"context"
	"encoding/binary"
	"iter"
	"time"
	"unicode/utf16"
)

// This file reads how an .xls file shows its cells, which calamine leaves out: number
// formats, indentation, and hidden rows and columns. MS-XLS describes the records.

// The types of record.
const (
	xlsFormula    = 0x0006
	xlsEnd        = 0x000A
	xlsColumns    = 0x007D
	xlsSheet      = 0x0085
	xlsIntegers   = 0x00BD // MulRk: several short numbers of one row
	xlsStyle      = 0x00E0
	xlsSharedText = 0x00FD
	xlsNumber     = 0x0203
	xlsText       = 0x0204
	xlsRow        = 0x0208
	xlsInteger    = 0x027E
	xlsFormat     = 0x041E
)

// An xlsRecord reads as zeros past its end.
type xlsRecord []byte

func (r xlsRecord) byte(at int) int {
	if at >= len(r) {
		return 0
	}
	return int(r[at])
}

func (r xlsRecord) word(at int) int { return r.byte(at) | r.byte(at+1)<<8 }

// text reads some characters after their flags, which say whether each takes one byte or two.
func (r xlsRecord) text(at, length int) string {
	units := make([]uint16, min(length, len(r)))
	for i := range units {
		units[i] = uint16(r.byte(at + 1 + i))
		if r.byte(at)&1 == 1 {
			units[i] = uint16(r.word(at + 1 + 2*i))
		}
	}
	return string(utf16.Decode(units))
}

// xlsRecords yields the records at the start of some data, up to the end of their part.
func xlsRecords(data []byte) iter.Seq2[int, xlsRecord] {
	return func(yield func(int, xlsRecord) bool) {
		for len(data) >= 4 {
			kind := int(binary.LittleEndian.Uint16(data))
			end := min(4+int(binary.LittleEndian.Uint16(data[2:])), len(data))
			if kind == xlsEnd || !yield(kind, data[4:end]) {
				return
			}
			data = data[end:]
		}
	}
}

// styleOldSheets leaves a file from before Excel 97 as it is: that has no stream called Workbook.
func (f file) styleOldSheets(ctx context.Context, sheets []Sheet) error {
	limited, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	container, err := containerJob.Run(limited, f.data)
	if err != nil {
		return ctx.Err() // calamine opens containers that are not quite right, and their values stand
	}
	data := container.Streams["Workbook"]
	formats := newNumberFormats(nil, false)
	defer formats.close()
	byName, starts := sheetsByName(sheets), map[*Sheet]int{}
	for kind, r := range xlsRecords(data) {
		switch kind {
		case xlsFormat:
			formats.addFormat(r.word(0), r.text(4, r.word(2)))
		case xlsStyle:
			const right = 3
			formats.addStyle(r.word(2), r.byte(8)&0xF, r.byte(6)&7 == right)
		case xlsSheet:
			starts[byName[r.text(7, r.byte(6))]] = r.word(0) | r.word(2)<<16
		}
	}
	delete(starts, nil)
	for sheet, start := range starts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.styleOldSheet(sheet, data[min(start, len(data)):], formats); err != nil {
			return err
		}
	}
	return nil
}

func (f file) styleOldSheet(sheet *Sheet, data []byte, formats *numberFormats) error {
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
	for kind, r := range xlsRecords(data) {
		const hiddenRow, hiddenColumns = 0x20, 0x01
		switch kind {
		case xlsRow:
			if r.byte(12)&hiddenRow != 0 {
				sheet.hideRow(r.word(0))
			}
		case xlsColumns:
			if r.byte(8)&hiddenColumns != 0 {
				sheet.hideColumns(r.word(0), r.word(2)+1)
			}
		case xlsFormula, xlsIntegers, xlsSharedText, xlsNumber, xlsText, xlsInteger:
			if r.word(0) != index {
				if err := finishRow(); err != nil {
					return err
				}
				index = r.word(0)
			}
			styles[r.word(2)] = r.word(4)
			const each = 6 // bytes of a style and its number
			for i := 1; kind == xlsIntegers && 4+(i+1)*each <= len(r); i++ {
				styles[r.word(2)+i] = r.word(4 + i*each)
			}
		}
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
