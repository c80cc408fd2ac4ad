// Package docx sets an outline as a Word file, with real styles, lists and tables, so that it can be edited.
package docx

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"

	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/typeface"
)

const (
	mainPart = "word/document.xml"
	indent   = 18.0 // points for each list that a paragraph is inside
	noteLeft = 24.0 // points from the margin to a note's text
)

// twips turns points into Word's unit.
func twips(points float64) int { return int(points*20 + 0.5) }

type writer struct {
	doc       *outline.Outline
	file      office.Package
	setter    typeset.Setter
	body      strings.Builder
	lists     strings.Builder // the definitions of the numbered lists
	numbered  map[int]bool    // those that are defined
	pictures  int
	bookmarks int
}

// Write returns the DOCX.
func Write(o *outline.Outline) ([]byte, error) {
	w := &writer{doc: o, numbered: map[int]bool{}, setter: typeset.Setter{Roomy: true}}
	w.open()
	for i := range o.Blocks {
		if err := w.block(i); err != nil {
			return nil, err
		}
	}
	for _, remark := range o.Remarks {
		w.paragraph("Caption", "", textRun("", remark))
	}
	w.appendix()
	w.finish()
	return w.file.Zip(mainPart, o)
}

// paragraph writes runs in a style. The properties must be in the order that Word's schema gives.
func (w *writer) paragraph(style, properties, runs string) {
	fmt.Fprintf(&w.body, `<w:p><w:pPr><w:pStyle w:val="%s"/>%s</w:pPr>%s</w:p>`, style, properties, runs)
}

const keepNext = `<w:keepNext/>`

func (w *writer) block(position int) error {
	b := w.doc.Blocks[position]
	var next outline.Block
	if position+1 < len(w.doc.Blocks) {
		next = w.doc.Blocks[position+1]
	}
	switch b.Kind {
	case outline.Heading:
		runs := w.bookmark(sectionName(position), w.runs(b.Spans, ""))
		w.paragraph(fmt.Sprint("Heading", b.Level), w.pageBreak(position)+direction(b.Spans), runs)
		return nil
	case outline.Rule:
		if next.Kind != outline.Heading {
			w.paragraph("Spacer", `<w:pBdr>`+border("bottom", outline.Hairline, 4, 0)+`</w:pBdr>`, "")
		}
		return nil
	}
	if breaks := w.pageBreak(position); breaks != "" {
		w.paragraph("Spacer", breaks, "")
	}
	switch b.Kind {
	case outline.TableBlock:
		w.table(b.Table, 0)
	case outline.ChartBlock:
		return w.chart(b)
	default:
		style, properties := "Normal", ""
		if b.Quoted {
			style = "Quote"
		} else if b.Depth > 0 {
			style = "ListParagraph"
		}
		if b.Depth == 0 && (next.Table != nil || next.Chart != nil) {
			properties = keepNext
		}
		w.paragraph(style, properties+w.listProperties(b, 0), w.runs(b.Spans, ""))
	}
	return nil
}

// pageBreak starts the text on a new page after a cover.
func (w *writer) pageBreak(position int) string {
	if position == 0 && w.doc.Long() {
		return `<w:pageBreakBefore/>`
	}
	return ""
}

func direction(spans []outline.Span) string {
	if typeface.StartsRight(outline.Plain(spans)) {
		return `<w:bidi/>`
	}
	return ""
}

// listProperties gives a paragraph its bullet or number, its direction and its indent.
func (w *writer) listProperties(b outline.Block, left float64) string {
	if b.Depth == 0 {
		return direction(b.Spans)
	}
	left += indent * float64(b.Depth)
	if !b.Item {
		return direction(b.Spans) + fmt.Sprintf(`<w:ind w:left="%d"/>`, twips(left))
	}
	if b.List != 0 && !w.numbered[b.List] {
		w.numbered[b.List] = true
		fmt.Fprintf(&w.lists, `<w:num w:numId="%d"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="%d">`+
			`<w:startOverride w:val="%d"/></w:lvlOverride></w:num>`, b.List+1, b.Depth-1, b.Number)
	}
	return fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/>`+
		`</w:numPr>%s<w:ind w:left="%d" w:hanging="%d"/>`,
		b.Depth-1, b.List+1, direction(b.Spans), twips(left), twips(indent))
}

func sectionName(position int) string { return fmt.Sprint("_Toc", 1000+position) }
func noteName(number int) string      { return fmt.Sprint("Note", number) }

func (w *writer) bookmark(name, runs string) string {
	w.bookmarks++
	const around = `<w:bookmarkStart w:id="%d" w:name="%s"/>%s<w:bookmarkEnd w:id="%[1]d"/>`
	return fmt.Sprintf(around, w.bookmarks, name, runs)
}

func linkTo(bookmark, runs string) string {
	return `<w:hyperlink w:anchor="` + bookmark + `">` + runs + `</w:hyperlink>`
}

func textRun(properties, text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, `<w:t xml:space="preserve">`+office.Escape(line)+`</w:t>`)
	}
	return `<w:r><w:rPr>` + properties + `</w:rPr>` + strings.Join(lines, `<w:br/>`) + `</w:r>`
}

// runs returns spans as runs. Size is a w:sz element, or nothing for the paragraph's own.
func (w *writer) runs(spans []outline.Span, size string) string {
	var b strings.Builder
	for _, s := range spans {
		run := textRun(w.runProperties(s, size), office.Unbroken(s))
		switch {
		case s.URL != "":
			run = `<w:hyperlink r:id="` + w.file.Relate(mainPart, "hyperlink", s.URL) + `">` + run + `</w:hyperlink>`
		case s.Role == outline.Reference:
			run = linkTo(noteName(s.Note), run)
		}
		b.WriteString(run)
	}
	return b.String()
}

func (w *writer) runProperties(s outline.Span, size string) string {
	var b strings.Builder
	add := func(wanted bool, property string) {
		if wanted {
			b.WriteString(property)
		}
	}
	add(s.Role == outline.Reference, `<w:rStyle w:val="NoteNumber"/>`)
	add(s.Bold, `<w:b/><w:bCs/>`)
	add(s.Role != outline.Words, `<w:b w:val="0"/>`)
	add(s.Italic, `<w:i/>`)
	add(s.Strike, `<w:strike/>`)
	switch {
	case s.Role == outline.Mark:
		b.WriteString(colour(outline.Warning))
	case s.URL != "":
		b.WriteString(colour(w.doc.Accent))
	case s.Muted:
		b.WriteString(colour(outline.Muted))
	}
	b.WriteString(size)
	add(s.URL != "", `<w:u w:val="single"/>`)
	add(s.Marked, shading(outline.Highlight))
	add(typeface.StartsRight(s.Text), `<w:rtl/>`)
	return b.String()
}

// picture adds a PNG to the file, and returns the run that shows it at a size in points.
func (w *writer) picture(data []byte, description string, width, height float64) string {
	w.pictures++
	name := fmt.Sprintf("media/picture%d.png", w.pictures)
	w.file.Add("word/"+name, data)
	const drawing = `<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">` +
		`<wp:extent cx="%[1]d" cy="%[2]d"/><wp:docPr id="%[3]d" name="Picture %[3]d" descr="%[4]s"/>` +
		`<a:graphic xmlns:a="%[6]s/main"><a:graphicData uri="%[6]s/picture"><pic:pic xmlns:pic="%[6]s/picture">` +
		`<pic:nvPicPr><pic:cNvPr id="%[3]d" name="Picture %[3]d"/><pic:cNvPicPr/></pic:nvPicPr>` +
		`<pic:blipFill><a:blip r:embed="%[5]s"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>` +
		`<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="%[1]d" cy="%[2]d"/></a:xfrm>` +
		`<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData></a:graphic>` +
		`</wp:inline></w:drawing></w:r>`
	return fmt.Sprintf(drawing, office.EMU(width), office.EMU(height), w.pictures, office.Escape(description),
		w.file.Relate(mainPart, "image", name), office.DrawingSpace)
}

func (w *writer) chart(b outline.Block) error {
	if !b.Chart.FitsPNG() { // Word's own fonts may have the characters
		w.paragraph("Heading3", "", textRun("", b.Chart.Title))
		w.table(outline.ChartTable(b.Chart), 0)
		w.paragraph("Caption", "", w.runs(b.Spans, ""))
		return nil
	}
	data, err := b.Chart.PNG()
	if err != nil {
		return err
	}
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	tallest := w.doc.Page.Height - 2*outline.Margin - 40
	scale := min(w.doc.Page.TextWidth()/float64(size.Width), tallest/float64(size.Height))
	description := b.Chart.Title + ". " + b.Chart.Summary()
	w.paragraph("Picture", "", w.picture(data, description, float64(size.Width)*scale, float64(size.Height)*scale))
	w.paragraph("Caption", "", w.runs(b.Spans, ""))
	return nil
}

func (w *writer) appendix() {
	if len(w.doc.Notes) == 0 {
		return
	}
	properties := ""
	if w.doc.Long() {
		properties = `<w:pageBreakBefore/>`
	}
	w.paragraph("Heading1", properties, w.bookmark(sectionName(len(w.doc.Blocks)), textRun("", outline.AppendixTitle)))
	for _, note := range w.doc.Notes {
		blocks := note.Blocks()
		number := w.bookmark(noteName(note.Number), textRun(`<w:b/>`+colour(w.doc.Accent), fmt.Sprint(note.Number)))
		w.paragraph("Note", "", number+tab+w.runs(blocks[0].Spans, ""))
		for _, b := range blocks[1:] {
			if b.Table != nil {
				w.table(b.Table, noteLeft)
			} else {
				w.paragraph("NoteText", w.listProperties(b, noteLeft), w.runs(b.Spans, ""))
			}
		}
	}
}
