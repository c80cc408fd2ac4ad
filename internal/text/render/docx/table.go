package docx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
)

// mostRowsKept is the length up to which a table is kept on one page.
const mostRowsKept = 14

// table writes a table with fixed columns, each wide enough for its numbers, in as many parts as that takes.
func (w *writer) table(t *outline.Table, left float64) {
	width := w.doc.Page.TextWidth() - left
	for _, part := range w.setter.Fit(t, width, 9, 8.5, 8) {
		fmt.Fprintf(&w.body, `<w:tbl><w:tblPr><w:tblStyle w:val="Figures"/><w:tblW w:w="%d" w:type="dxa"/>`+
			`<w:tblInd w:w="%d" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>`,
			twips(width), twips(left))
		for _, column := range part.Widths {
			fmt.Fprintf(&w.body, `<w:gridCol w:w="%d"/>`, twips(column))
		}
		w.body.WriteString(`</w:tblGrid>`)
		for number := range part.Rows {
			w.row(part, number)
		}
		w.body.WriteString(`</w:tbl>`)
		w.paragraph("Spacer", "", "") // without it, Word joins neighbouring tables
	}
}

func (w *writer) row(part typeset.Part, number int) {
	style, rowProperties, cellProperties := "TableText", "", ""
	// Word cuts off a row that is taller than a page if it may not split.
	if !slices.ContainsFunc(part.Rows[number], func(cell []outline.Span) bool {
		return len(outline.Plain(cell)) > 500
	}) {
		rowProperties = `<w:cantSplit/>`
	}
	switch {
	case number == 0:
		style = "TableHeading"
		rowProperties += `<w:tblHeader/>`
		cellProperties = `<w:tcBorders>` + border("bottom", w.doc.Accent, 8, 0) + `</w:tcBorders>` +
			shading(w.doc.Tint()) + `<w:vAlign w:val="bottom"/>`
	case part.IsTotal(number):
		style = "TableTotal"
		cellProperties = `<w:tcBorders>` + border("top", outline.Muted, 6, 0) + `</w:tcBorders>`
	}
	w.body.WriteString(`<w:tr><w:trPr>` + rowProperties + `</w:trPr>`)
	for column, cell := range part.Rows[number] {
		properties := ""
		if number < len(part.Rows)-1 && (number < 3 || len(part.Rows) <= mostRowsKept) {
			properties = keepNext
		}
		if part.Right[column] {
			properties += `<w:jc w:val="right"/>`
		} else {
			properties += direction(cell) + fmt.Sprintf(`<w:ind w:left="%d"/>`, twips(part.Inset(column)))
		}
		var runs strings.Builder
		for i := range cell {
			size := part.Size
			if cell[i].Role == outline.Mark {
				size = part.Look(number).SizeOf(&cell[i])
			}
			runs.WriteString(w.runs(cell[i:i+1], fontSize(size)))
		}
		const start = `<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/>%s</w:tcPr>`
		fmt.Fprintf(&w.body, start, twips(part.Widths[column]), cellProperties)
		w.paragraph(style, properties, runs.String())
		w.body.WriteString(`</w:tc>`)
	}
	w.body.WriteString(`</w:tr>`)
}
