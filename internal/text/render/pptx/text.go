package pptx

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/typeface"
)

const (
	lineHeight = 1.2  // of the letters' size
	listIndent = 26.0 // for each list that a paragraph is inside
	spaceAfter = 0.8  // of the letters' size, after a paragraph
)

// textHeight returns the height of paragraphs across the slide.
func textHeight(setter *typeset.Setter, text []outline.Block, size float64) (height float64) {
	for _, b := range text {
		lines := setter.Wrap(b.Spans, typeset.Look{Size: size}, textWidth-listIndent*float64(b.Depth))
		height += (float64(len(lines))*lineHeight + spaceAfter) * size
	}
	return height
}

// rowPadding returns the space above and below a row's text.
func rowPadding(part typeset.Part) float64 { return (part.Size - 5) * 0.55 }

func rowHeight(setter *typeset.Setter, part typeset.Part, number int) float64 {
	lines := 1
	for column, cell := range part.Rows[number] {
		lines = max(lines, len(setter.Wrap(cell, part.Look(number), part.Room(column))))
	}
	return float64(lines)*part.Size*lineHeight + 2*rowPadding(part)
}

func tableHeight(setter *typeset.Setter, part typeset.Part) (height float64) {
	for number := range part.Rows {
		height += rowHeight(setter, part, number)
	}
	return height
}

func solid(colour chart.Colour) string {
	return `<a:solidFill><a:srgbClr val="` + colour.Hex() + `"/></a:solidFill>`
}

// A look is how a paragraph's letters are set. What is zero comes from the layout.
type look struct {
	size   float64
	bold   bool
	colour chart.Colour
}

// runs returns spans as runs. The numbers of notes are left out, since a slide's sources are in its own notes.
func (w *writer) runs(spans []outline.Span, l look) string {
	var b strings.Builder
	for _, s := range spans {
		if s.Role == outline.Reference {
			continue
		}
		properties := w.runProperties(s, l)
		for i, line := range strings.Split(office.Unbroken(s), "\n") {
			if i > 0 {
				b.WriteString(`<a:br/>`)
			}
			b.WriteString(`<a:r>` + properties + `<a:t>` + office.Escape(line) + `</a:t></a:r>`)
		}
	}
	return b.String()
}

func (w *writer) runProperties(s outline.Span, l look) string {
	var attributes, content string
	switch {
	case s.Role == outline.Mark:
		l.size *= 0.85
		l.colour = outline.Warning
		attributes = ` b="0"`
	case s.Bold || l.bold:
		attributes = ` b="1"`
	}
	if s.Muted {
		l.colour = outline.Muted
	}
	if l.size > 0 {
		attributes += fmt.Sprintf(` sz="%d"`, int(l.size*100))
	}
	if s.Italic {
		attributes += ` i="1"`
	}
	if s.Strike {
		attributes += ` strike="sngStrike"`
	}
	if l.colour != 0 {
		content = solid(l.colour)
	}
	if s.Marked {
		content += `<a:highlight><a:srgbClr val="` + outline.Highlight.Hex() + `"/></a:highlight>`
	}
	if s.URL != "" {
		content += `<a:hlinkClick r:id="` + w.file.Relate(w.part, "hyperlink", s.URL) + `"/>`
	}
	return `<a:rPr` + attributes + `>` + content + `</a:rPr>`
}

// line returns one paragraph of plain words.
func (w *writer) line(words string, l look) string {
	return `<a:p>` + w.runs(outline.Text(words), l) + `</a:p>`
}

func (w *writer) paragraphs(text []outline.Block, size float64) string {
	var out strings.Builder
	starts := map[int]int{} // PowerPoint counts on from the number that a run of items starts at
	for _, b := range text {
		attributes := fmt.Sprintf(`marL="%d" indent="0"`, office.EMU(listIndent*float64(b.Depth)))
		bullet := `<a:buNone/>`
		if b.Item {
			attributes = fmt.Sprintf(`marL="%d" lvl="%d" indent="%d"`,
				office.EMU(listIndent*float64(b.Depth)), b.Depth-1, -office.EMU(listIndent))
			bullet = `<a:buChar char="•"/>`
		}
		if b.Item && b.List != 0 {
			if starts[b.List] == 0 {
				starts[b.List] = min(max(b.Number, 1), 32767)
			}
			bullet = fmt.Sprintf(`<a:buAutoNum type="arabicPeriod" startAt="%d"/>`, starts[b.List])
		}
		if !b.Item {
			clear(starts)
		}
		if typeface.StartsRight(outline.Plain(b.Spans)) {
			attributes += ` algn="r" rtl="1"`
		}
		l := look{size: size}
		if b.Quoted {
			l.colour = w.doc.Accent
		}
		fmt.Fprintf(&out, `<a:p><a:pPr %s><a:spcAft><a:spcPts val="%d"/></a:spcAft>%s</a:pPr>%s</a:p>`,
			attributes, int(size*spaceAfter*100), bullet, w.runs(b.Spans, l))
	}
	return out.String()
}

func (w *writer) table(s *slide, part typeset.Part, top float64) string {
	var b strings.Builder
	b.WriteString(`<a:tbl><a:tblPr firstRow="1"/><a:tblGrid>`)
	for _, width := range part.Widths {
		fmt.Fprintf(&b, `<a:gridCol w="%d"/>`, office.EMU(width))
	}
	b.WriteString(`</a:tblGrid>`)
	for number, row := range part.Rows {
		fmt.Fprintf(&b, `<a:tr h="%d">`, office.EMU(rowHeight(&w.setter, part, number)))
		for column := range row {
			b.WriteString(w.cell(s, part, number, column))
		}
		b.WriteString(`</a:tr>`)
	}
	b.WriteString(`</a:tbl>`)
	return w.frame("Table", "", box{margin, top, textWidth, tableHeight(&w.setter, part)}, "table", b.String())
}

func (w *writer) cell(s *slide, part typeset.Part, number, column int) string {
	l := look{size: part.Size, bold: part.Look(number).Bold, colour: outline.Ink}
	align, fill := "l", `<a:noFill/>`
	if part.Right[column] {
		align = "r"
	}
	switch {
	case number == 0:
		l.colour, fill = w.doc.Accent, solid(w.doc.Tint())
	case s.shades != nil && column > 0:
		fill = solid(s.shades(number, column))
	}
	if s.shades != nil && column > 0 {
		align = "ctr"
	}
	// A row's top edge is the bottom edge of the one above, and both must say the same.
	edgeUnder := func(tag string, row int) string {
		width, paint := 0.5, solid(outline.Hairline)
		switch {
		case row < 0:
			paint = `<a:noFill/>`
		case row == 0:
			width, paint = 1.25, solid(w.doc.Accent)
		case s.shades != nil:
			width, paint = 1, solid(chart.White)
		case row+1 < len(part.Rows) && part.IsTotal(row+1):
			width, paint = 1, solid(outline.Muted)
		}
		return fmt.Sprintf(`<a:%s w="%d">%s</a:%[1]s>`, tag, office.EMU(width), paint)
	}
	const cell = `<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:pPr algn="%s"/>%s<a:endParaRPr sz="%d"/></a:p>` +
		`</a:txBody><a:tcPr marL="%d" marR="%d" marT="%d" marB="%[6]d" anchor="ctr">` +
		`<a:lnL w="0"><a:noFill/></a:lnL><a:lnR w="0"><a:noFill/></a:lnR>%s</a:tcPr></a:tc>`
	return fmt.Sprintf(cell, align, w.runs(part.Rows[number][column], l), int(part.Size*100),
		office.EMU(typeset.Padding+part.Inset(column)), office.EMU(typeset.Padding), office.EMU(rowPadding(part)),
		edgeUnder("lnT", number-1)+edgeUnder("lnB", number)+fill)
}
