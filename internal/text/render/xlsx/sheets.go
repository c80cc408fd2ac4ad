package xlsx

import (
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// table writes a table, with a last column that names each row's note and says which of its figures are marked.
func (w *writer) table(t *outline.Table) {
	mark, widths := decimalMark(t), make([]int, len(t.Right)+1)
	for r, row := range t.Rows {
		l := look{header: r == 0, bold: t.IsTotal(r), inGrid: true}
		lines := 1
		for c, cell := range row {
			lines = max(lines, linesOf(outline.Plain(cell), widestText))
			marks := marksOf(cell)
			l.marked, l.right = marks != "", t.Right[c]
			n, isNumber := readNumber(outline.Bare(cell), mark, marks)
			if isNumber && r > 0 {
				w.number(c+1, headerRow+r, n, l)
			} else {
				w.text(c+1, headerRow+r, outline.Plain(cell), l)
			}
			widths[c] = max(widths[c], utf8.RuneCountInString(outline.Plain(cell)))
		}
		w.setHeight(headerRow+r, lines)
		if note := noteOf(row); note != "" {
			w.text(len(row)+1, headerRow+r, note, look{muted: true})
			widths[len(row)] = max(widths[len(row)], utf8.RuneCountInString(note))
		}
	}
	for c, width := range widths {
		w.setWidth(c+1, min(max(10, float64(width)*1.15+4), widestText))
	}
	panes := &excelize.Panes{Freeze: true, YSplit: headerRow, ActivePane: "bottomLeft"}
	panes.TopLeftCell = w.cellName(1, headerRow+1)
	w.check(w.file.SetPanes(w.sheet, panes))
}

func marksOf(cell []outline.Span) (marks string) {
	for _, s := range cell {
		if s.Role == outline.Mark {
			marks += s.Text
		}
	}
	return marks
}

// noteOf names a row's note. It repeats the marks, which a program that reads only the values would miss.
func noteOf(row [][]outline.Span) string {
	var parts []string
	for _, cell := range row {
		for _, s := range cell {
			switch s.Role {
			case outline.Reference:
				parts = append([]string{"Note " + s.Text}, parts...)
			case outline.Mark:
				parts = append(parts, s.Evidence.Figure+s.Text)
			}
		}
	}
	return strings.Join(parts, "; ")
}

// chart writes a chart's values, with its picture beside them.
func (w *writer) chart(b outline.Block) {
	t := outline.ChartTable(b.Chart)
	w.table(t)
	caption := phrase.Join(" ", outline.Plain(b.Spans), noteOf([][]outline.Span{b.Spans}))
	w.text(1, headerRow+len(t.Rows)+1, caption, look{muted: true})
	if !b.Chart.FitsPNG() {
		return
	}
	picture, err := b.Chart.PNG()
	w.check(err)
	options := &excelize.GraphicOptions{AltText: b.Chart.Summary(), ScaleX: 0.5, ScaleY: 0.5, Positioning: "oneCell"}
	w.check(w.file.AddPictureFromBytes(w.sheet, w.cellName(len(t.Right)+2, headerRow+1),
		&excelize.Picture{Extension: ".png", File: picture, Format: options}))
}

// sources writes every note. A workbook must have a sheet, so it is also written if there is no other.
func (w *writer) sources() {
	if len(w.doc.Notes)+len(w.doc.Remarks) == 0 && len(w.names) > 0 {
		return
	}
	noTables := len(w.names) == 0
	w.addSheet(sourcesName)
	if noTables {
		w.text(1, 3, "This document has no tables.", look{muted: true})
	}
	widths := []float64{9, 28, 80, 60}
	for c, heading := range []string{"Note", "Figure", "Evidence", "Source"} {
		w.text(c+1, headerRow, heading, look{header: true, inGrid: true})
		w.setWidth(c+1, widths[c])
	}
	row := headerRow
	for _, note := range w.doc.Notes {
		for _, e := range note.Evidence {
			row++
			says := append([]string{phrase.Join(" ", e.Warning, e.Says)}, outline.Lines(e.Details())...)
			w.number(1, row, number{float64(note.Number), "0"}, look{inGrid: true})
			w.text(2, row, e.Figure+e.Mark, look{inGrid: true, marked: e.Mark != ""})
			evidence, source := phrase.Join("\n", says...), phrase.Join(" ", e.Source.String(), e.Source.URL)
			w.text(3, row, evidence, look{inGrid: true})
			w.text(4, row, source, look{inGrid: true, muted: true})
			w.setHeight(row, max(linesOf(evidence, widths[2]), linesOf(source, widths[3])))
		}
	}
	for i, remark := range w.doc.Remarks {
		w.text(1, row+2+i, remark, look{muted: true})
	}
}
