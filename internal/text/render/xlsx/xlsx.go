// Package xlsx writes an outline's tables and charts as a workbook, a sheet for each, with the notes on the last.
// Amounts are numbers, and all other text is stored as text, so none of it can become a formula.
package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	headerRow   = 4 // under the sheet's title and the document's
	widestText  = 60
	sourcesName = "Sources"
)

type writer struct {
	doc    *outline.Outline
	file   *excelize.File
	sheet  string // being written
	names  map[string]bool
	styles map[look]int
	err    error // the first
}

// A look is a cell's style.
type look struct {
	format                                     string
	title, header, bold, muted, marked, inGrid bool
	right                                      bool
}

func (w *writer) check(err error) { w.err = cmp.Or(w.err, err) }

// Write returns the XLSX.
func Write(o *outline.Outline) ([]byte, error) {
	w := &writer{doc: o, file: excelize.NewFile(), names: map[string]bool{}, styles: map[look]int{}}
	w.check(w.file.SetDocProps(&excelize.DocProperties{Title: o.Title, Creator: o.Company}))
	heading := "Table"
	for _, b := range o.Blocks {
		switch {
		case b.Kind == outline.Heading:
			heading = outline.Plain(b.Spans)
		case b.Table != nil:
			w.addSheet(heading)
			w.table(b.Table)
		case b.Chart != nil:
			w.addSheet(b.Chart.Title)
			w.chart(b)
		}
	}
	w.sources()
	data, err := w.file.WriteToBuffer()
	if err := errors.Join(w.err, err, w.file.Close()); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// sheetName makes a title into a name that Excel takes and no other sheet has.
func (w *writer) sheetName(title string) string {
	title = strings.Map(func(r rune) rune {
		if r == '\'' {
			return '’'
		}
		if strings.ContainsRune(`:\/?*[]`, r) || r > 0xffff {
			return ' '
		}
		return r
	}, title)
	base := cmp.Or(untrusted.Line(title, 27), "Table")
	name := base
	for n := 2; w.names[strings.ToLower(name)] || strings.EqualFold(name, "History"); n++ { // Excel reserves that one
		name = fmt.Sprint(base, " ", n)
	}
	w.names[strings.ToLower(name)] = true
	return name
}

func (w *writer) addSheet(title string) {
	w.sheet = w.sheetName(title)
	if len(w.names) == 1 {
		w.check(w.file.SetSheetName("Sheet1", w.sheet))
	} else {
		_, err := w.file.NewSheet(w.sheet)
		w.check(err)
	}
	paper := 9 // Excel's number for A4
	if w.doc.Page == outline.Letter {
		paper = 1
	}
	w.check(w.file.SetSheetView(w.sheet, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	w.check(w.file.SetSheetProps(w.sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	w.check(w.file.SetPageLayout(w.sheet,
		&excelize.PageLayoutOptions{Size: &paper, Orientation: new("landscape"), FitToWidth: new(1),
			FitToHeight: new(0)}))
	w.text(1, 1, title, look{title: true})
	w.text(1, 2, phrase.Join("  ·  ", w.doc.Footer(), w.doc.Date), look{muted: true})
}

func (w *writer) cellName(column, row int) string {
	name, err := excelize.CoordinatesToCellName(column, row)
	w.check(err)
	return name
}

func (w *writer) setWidth(column int, characters float64) {
	name, err := excelize.ColumnNumberToName(column)
	w.check(err)
	w.check(w.file.SetColWidth(w.sheet, name, name, characters))
}

// setHeight makes a row tall enough for its wrapped text, which not every program does by itself.
func (w *writer) setHeight(row, lines int) {
	w.check(w.file.SetRowHeight(w.sheet, row, min(float64(lines)*13+4, excelize.MaxRowHeight)))
}

// linesOf estimates how many lines a text takes in a column.
func linesOf(text string, width float64) (lines int) {
	for line := range strings.SplitSeq(text, "\n") {
		lines += 1 + int(float64(utf8.RuneCountInString(line))/(width-4))
	}
	return lines
}

func (w *writer) text(column, row int, text string, l look) {
	if strings.IndexAny(text, "=+-@") == 0 {
		l.format = "@" // or Excel would make a formula of it when the cell is edited
	}
	cell := w.cellName(column, row)
	if text != "" {
		w.check(w.file.SetCellStr(w.sheet, cell, text))
	}
	w.check(w.file.SetCellStyle(w.sheet, cell, cell, w.style(l)))
}

func (w *writer) number(column, row int, n number, l look) {
	l.format = n.format
	cell := w.cellName(column, row)
	w.check(w.file.SetCellFloat(w.sheet, cell, n.value, -1, 64))
	w.check(w.file.SetCellStyle(w.sheet, cell, cell, w.style(l)))
}

func (w *writer) style(l look) int {
	if id, known := w.styles[l]; known {
		return id
	}
	bold := l.bold || l.header || l.title
	style := &excelize.Style{
		Font:      &excelize.Font{Family: "Arial", Size: 10, Bold: bold, Color: outline.Ink.Hex()},
		Alignment: &excelize.Alignment{Vertical: "top", WrapText: l.inGrid},
	}
	fill := func(colour string) { style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}} }
	switch {
	case l.title:
		style.Font.Size, style.Font.Color = 14, w.doc.Accent.Hex()
	case l.marked:
		fill(outline.Highlight.Hex())
	case l.header:
		style.Font.Color = w.doc.Accent.Hex()
		fill(w.doc.Tint().Hex())
	case l.muted:
		style.Font.Color = outline.Muted.Hex()
	}
	if l.inGrid {
		style.Border = []excelize.Border{{Type: "bottom", Style: 1, Color: outline.Hairline.Hex()}}
		style.Alignment.Horizontal, style.Alignment.Indent = "left", 1
	}
	if l.right {
		style.Alignment.Horizontal = "right"
	}
	if l.format != "" {
		style.CustomNumFmt = &l.format
	}
	id, err := w.file.NewStyle(style)
	w.check(err)
	w.styles[l] = id
	return id
}
