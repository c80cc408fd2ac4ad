package extract

import (
	"bufio"
	"encoding/binary"
	"io"
	"iter"
	"unicode/utf16"
)

// This file reads how an .xlsb file shows its cells, which calamine leaves out: number
// formats, indentation, and hidden rows and columns. MS-XLSB describes the records.

// The types of record.
const (
	xlsbRow        = 0
	xlsbFirstCell  = 2 // the types of a cell that is not blank run from here
	xlsbLastCell   = 11
	xlsbFormat     = 44
	xlsbStyle      = 47
	xlsbColumns    = 60
	xlsbSheet      = 156
	xlsbCellStyles = 617 // begins the styles that cells name, after those that they inherit from
)

// wideText reads a count of characters and the characters, and returns where they end.
func (r xlsRecord) wideText(at int) (text string, end int) {
	units := make([]uint16, min(r.long(at), len(r)/2))
	for i := range units {
		units[i] = uint16(r.word(at + 4 + 2*i))
	}
	return string(utf16.Decode(units)), at + 4 + 2*len(units)
}

// binaryRecords yields the start of each record of a part, which is good until the next one.
// It stops where the part is damaged, and leaves it to calamine to say so.
func (o *office) binaryRecords(name string) iter.Seq2[int, xlsRecord] {
	return func(yield func(int, xlsRecord) bool) {
		part, err := o.open(name)
		if err != nil {
			return
		}
		defer part.Close()
		records := bufio.NewReader(part)
		start := make([]byte, 4096)
		for o.ctx.Err() == nil {
			kind, _ := binary.ReadUvarint(records) // if this fails, so does the next
			size, err := binary.ReadUvarint(records)
			if err != nil || size > MaxUnpacked {
				return
			}
			kept, err := io.ReadFull(records, start[:min(int(size), len(start))])
			if err != nil || !yield(int(kind), start[:kept]) {
				return
			}
			if _, err := records.Discard(int(size) - kept); err != nil {
				return
			}
		}
	}
}

// styleBinarySheets styles the sheets of the workbook whose main part is named.
func (o *office) styleBinarySheets(main string, sheets []Sheet) error {
	links := o.links(main)
	formats := o.binaryFormats(links.first("styles"))
	defer formats.close()
	byName := sheetsByName(sheets)
	for kind, r := range o.binaryRecords(main) {
		if kind != xlsbSheet {
			continue
		}
		linkID, nameAt := r.wideText(8)
		name, _ := r.wideText(nameAt)
		sheet := byName[name]
		delete(byName, name)
		if sheet != nil {
			o.fail(o.styleCells(sheet, formats, o.binaryCells(sheet, links.byID[linkID].target)))
		}
	}
	o.fail(o.ctx.Err())
	return o.err
}

func (o *office) binaryFormats(part string) *numberFormats {
	formats := newNumberFormats(nil, false)
	forCells := false
	for kind, r := range o.binaryRecords(part) {
		switch {
		case kind == xlsbFormat:
			code, _ := r.wideText(2)
			formats.addFormat(r.word(0), code)
		case kind == xlsbCellStyles:
			forCells = true
		case kind == xlsbStyle && forCells:
			formats.addStyle(r.word(2), r.byte(11), r.byte(12)&7 == xlsAlignedRight)
		}
	}
	return formats
}

// binaryCells yields the styles of a sheet's cells, and notes its hidden rows and columns on the way.
func (o *office) binaryCells(sheet *Sheet, part string) iter.Seq[cellStyle] {
	return func(yield func(cellStyle) bool) {
		const hiddenRow, hiddenColumns, styleBits = 0x10, 0x01, 1<<24 - 1
		row := 0
		for kind, r := range o.binaryRecords(part) {
			switch {
			case kind == xlsbRow:
				row = r.long(0)
				if r.byte(11)&hiddenRow != 0 {
					sheet.hideRow(row)
				}
			case kind == xlsbColumns && r.byte(16)&hiddenColumns != 0:
				sheet.hideColumns(r.long(0), r.long(4)+1)
			case kind >= xlsbFirstCell && kind <= xlsbLastCell:
				if !yield(cellStyle{row, r.long(0), r.long(4) & styleBits}) {
					return
				}
			}
		}
	}
}
