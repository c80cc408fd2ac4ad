package extract

import (
	"context"
	"encoding/binary"
	"iter"
	"time"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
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

const xlsAlignedRight = 3

// An xlsRecord reads as zeros past its end.
type xlsRecord []byte

func (r xlsRecord) byte(at int) int {
	if at >= len(r) {
		return 0
	}
	return int(r[at])
}

func (r xlsRecord) word(at int) int { return r.byte(at) | r.byte(at+1)<<8 }

func (r xlsRecord) long(at int) int { return r.word(at) | r.word(at+2)<<16 }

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

// oldText reads some characters as Excel 95 and earlier wrote them, a byte each.
func (r xlsRecord) oldText(at, length int) string {
	letters := r[min(at, len(r)):min(at+length, len(r))]
	text, _ := charmap.Windows1252.NewDecoder().Bytes(letters) // every byte has a letter
	return string(text)
}

func (f file) styleOldSheets(ctx context.Context, sheets []Sheet) error {
	limited, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	container, err := containerJob.Run(limited, f.data)
	if err != nil {
		return ctx.Err() // calamine opens containers that are not quite right, and their values stand
	}
	data, from97 := container.Streams["Workbook"]
	if !from97 {
		data = container.Streams["Book"]
	}
	formats := newNumberFormats(nil, false)
	defer formats.close()
	byName, starts := sheetsByName(sheets), map[*Sheet]int{}
	for kind, r := range xlsRecords(data) {
		switch {
		case kind == xlsFormat && from97:
			formats.addFormat(r.word(0), r.text(4, r.word(2)))
		case kind == xlsStyle && from97:
			formats.addStyle(r.word(2), r.byte(8)&0xF, r.byte(6)&7 == xlsAlignedRight)
		case kind == xlsSheet && from97:
			starts[byName[r.text(7, r.byte(6))]] = r.long(0)
		case kind == xlsFormat:
			formats.addFormat(r.word(0), r.oldText(3, r.byte(2)))
		case kind == xlsStyle:
			formats.addStyle(r.word(2), 0, false)
		case kind == xlsSheet:
			starts[byName[r.oldText(7, r.byte(6))]] = r.long(0)
		}
	}
	delete(starts, nil)
	for sheet, start := range starts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.styleCells(sheet, formats, oldCells(sheet, data[min(start, len(data)):])); err != nil {
			return err
		}
	}
	return nil
}

// oldCells yields the styles of a sheet's cells, and notes its hidden rows and columns on the way.
func oldCells(sheet *Sheet, data []byte) iter.Seq[cellStyle] {
	return func(yield func(cellStyle) bool) {
		const hiddenRow, hiddenColumns = 0x20, 0x01
		const each = 6 // bytes of a style and its number, in a record of several
		for kind, r := range xlsRecords(data) {
			cells := 0
			switch kind {
			case xlsRow:
				if r.byte(12)&hiddenRow != 0 {
					sheet.hideRow(r.word(0))
				}
			case xlsColumns:
				if r.byte(8)&hiddenColumns != 0 {
					sheet.hideColumns(r.word(0), r.word(2)+1)
				}
			case xlsFormula, xlsSharedText, xlsNumber, xlsText, xlsInteger:
				cells = 1
			case xlsIntegers:
				cells = (len(r) - 4) / each
			}
			for i := range cells {
				if !yield(cellStyle{r.word(0), r.word(2) + i, r.word(4 + i*each)}) {
					return
				}
			}
		}
	}
}
