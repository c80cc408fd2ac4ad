package docx

import (
	"fmt"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

const tab = `<w:r><w:tab/></w:r>`

// field returns the runs of a value that the word processor works out, such as a page's number.
func field(instruction string) string {
	return `<w:r><w:fldChar w:fldCharType="begin"/></w:r>` +
		`<w:r><w:instrText xml:space="preserve"> ` + instruction + ` </w:instrText></w:r>` +
		`<w:r><w:fldChar w:fldCharType="separate"/></w:r><w:r><w:t xml:space="preserve"> </w:t></w:r>` +
		`<w:r><w:fldChar w:fldCharType="end"/></w:r>`
}

func spacing(before, after float64) string {
	return fmt.Sprintf(`<w:spacing w:before="%d" w:after="%d"/>`, twips(before), twips(after))
}

func (w *writer) logo(width, height float64) string {
	if w.doc.Logo == nil {
		return ""
	}
	width, height = w.doc.Logo.Fit(width, height)
	return w.picture(w.doc.Logo.PNG, "Logo of "+w.doc.Company, width, height)
}

// open writes what comes before the text: a cover and contents, or else a masthead.
func (w *writer) open() {
	o := w.doc
	underline := func(eighths, space int) string {
		return `<w:pBdr>` + border("bottom", o.Colour, eighths, space) + `</w:pBdr>`
	}
	if !o.Long() {
		if o.Logo != nil {
			w.paragraph("Company", spacing(0, 14), w.logo(130, 28)+textRun(`<w:position w:val="18"/>`, "   "+o.Company))
		} else if o.Company != "" {
			w.paragraph("Company", "", textRun("", o.Company))
		}
		w.paragraph("Title", "", textRun("", o.Title))
		w.paragraph("Subtitle", underline(12, 8), textRun("", phrase.Join("  ·  ", o.Subtitle, o.Date)))
		return
	}
	w.paragraph("Company", spacing(10, 0), w.logo(200, 52))
	w.paragraph("Company", spacing(170, 10), textRun(fontSize(15), o.Company))
	w.paragraph("Title", underline(24, 14)+spacing(0, 18), textRun(fontSize(32), o.Title))
	if o.Subtitle != "" {
		w.paragraph("Subtitle", spacing(0, 4), textRun(colour(outline.Ink)+fontSize(14), o.Subtitle))
	}
	w.paragraph("Subtitle", "", textRun(fontSize(12), o.Date))
	w.contents()
}

// contents lists the sections as links. Only the word processor knows where its pages break,
// so each page's number is left for it to fill in.
func (w *writer) contents() {
	positions := w.doc.Contents()
	if len(positions) == 0 {
		return
	}
	w.paragraph("TOCHeading", `<w:pageBreakBefore/>`, textRun("", "Contents"))
	list := func(position, level int, title string) {
		name := sectionName(position)
		w.paragraph(fmt.Sprint("TOC", level), "", linkTo(name, textRun("", title))+tab+field(`PAGEREF `+name+` \h`))
	}
	for _, position := range positions {
		b := w.doc.Blocks[position]
		list(position, b.Level, outline.Plain(b.Spans))
	}
	if len(w.doc.Notes) > 0 {
		list(len(w.doc.Blocks), 1, outline.AppendixTitle)
	}
}
