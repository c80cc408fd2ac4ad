package docx

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const namespaces = `xmlns:w="` + office.Schemas + `/wordprocessingml/2006/main" xmlns:r="` + office.RelationSpace +
	`" xmlns:wp="` + office.DrawingSpace + `/wordprocessingDrawing"`

func colour(c chart.Colour) string { return `<w:color w:val="` + c.Hex() + `"/>` }

func shading(c chart.Colour) string {
	return `<w:shd w:val="clear" w:color="auto" w:fill="` + c.Hex() + `"/>`
}

func fontSize(points float64) string {
	return fmt.Sprintf(`<w:sz w:val="%d"/><w:szCs w:val="%[1]d"/>`, int(points*2))
}

// border takes its thickness in eighths of a point, and its distance from the text in points.
func border(side string, c chart.Colour, eighths, space int) string {
	return fmt.Sprintf(`<w:%s w:val="single" w:sz="%d" w:space="%d" w:color="%s"/>`, side, eighths, space, c.Hex())
}

// finish adds the body to the file, and the parts around it.
func (w *writer) finish() {
	add := func(kind, root, content string) string {
		w.file.AddXML("word/"+kind+".xml", "wordprocessingml."+kind,
			`<w:`+root+` `+namespaces+`>`+content+`</w:`+root+`>`)
		return w.file.Relate(mainPart, kind, kind+".xml")
	}
	add("styles", "styles", w.styles())
	add("numbering", "numbering", w.numbering()+w.lists.String())
	add("settings", "settings", `<w:compat><w:compatSetting w:name="compatibilityMode" `+
		`w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>`)
	footer := add("footer", "ftr", `<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>`+
		textRun("", untrusted.Line(w.doc.Footer(), 95))+tab+
		textRun("", "Page ")+field("PAGE")+textRun("", " of ")+field("NUMPAGES")+`</w:p>`)

	bareCover := ""
	if w.doc.Long() {
		bareCover = `<w:titlePg/>`
	}
	section := fmt.Sprintf(`<w:sectPr><w:footerReference w:type="default" r:id="%s"/><w:pgSz w:w="%d" w:h="%d"/>`+
		`<w:pgMar w:top="%[4]d" w:right="%[4]d" w:bottom="%[4]d" w:left="%[4]d" w:header="600" w:footer="600" `+
		`w:gutter="0"/>%s</w:sectPr>`,
		footer, twips(w.doc.Page.Width), twips(w.doc.Page.Height), twips(outline.Margin), bareCover)
	w.file.AddXML(mainPart, "wordprocessingml.document.main",
		`<w:document `+namespaces+`><w:body>`+w.body.String()+section+`</w:body></w:document>`)
}

func (w *writer) styles() string {
	const bold = `<w:b/><w:bCs/>`
	single := func(before, after float64) string {
		return fmt.Sprintf(`<w:spacing w:before="%d" w:after="%d" w:line="240" w:lineRule="auto"/>`,
			twips(before), twips(after))
	}
	heading := func(level int, before, after float64) string {
		return keepNext + `<w:keepLines/>` + single(before, after) + fmt.Sprintf(`<w:outlineLvl w:val="%d"/>`, level-1)
	}
	accent := colour(w.doc.Accent)
	rightTab := fmt.Sprintf(`<w:tabs><w:tab w:val="right" w:pos="%d"/></w:tabs>`, twips(w.doc.Page.TextWidth()))
	listed := `<w:pBdr>` + border("bottom", outline.Hairline, 4, 3) + border("between", outline.Hairline, 4, 3) +
		`</w:pBdr>` + rightTab + single(3, 3)
	noteIndent := fmt.Sprintf(`<w:ind w:left="%d"`, twips(noteLeft))
	paragraphStyles := []struct{ id, name, paragraph, run string }{
		{"Company", "Company", single(0, 10), bold + fontSize(11)},
		{"Title", "Title", keepNext + single(0, 4), bold + accent + fontSize(23)},
		{"Subtitle", "Subtitle", single(0, 14), colour(outline.Muted)},
		{"Heading1", "heading 1", heading(1, 16, 6), bold + accent + fontSize(16)},
		{"Heading2", "heading 2", heading(2, 12, 4), bold + fontSize(12)},
		{"Heading3", "heading 3", heading(3, 10, 3), bold},
		{"TOCHeading", "TOC Heading", single(0, 10), bold + accent + fontSize(16)},
		{"TOC1", "toc 1", listed, ""},
		{"TOC2", "toc 2", listed + `<w:ind w:firstLine="360"/>`, ""},
		{"ListParagraph", "List Paragraph", `<w:spacing w:after="80"/>`, ""},
		{"Quote", "Quote", `<w:pBdr>` + border("left", w.doc.Colour, 18, 10) + `</w:pBdr><w:ind w:left="300"/>`, ""},
		{"TableText", "Table Text", single(4, 4), fontSize(9)},
		{"TableHeading", "Table Heading", single(4, 4), bold + accent + fontSize(9)},
		{"TableTotal", "Table Total", single(4, 4), bold + fontSize(9)},
		{"Spacer", "Spacer", single(0, 6), fontSize(5)},
		{"Picture", "Picture", keepNext + single(4, 0), ""},
		{"Caption", "caption", single(0, 12), colour(outline.Muted) + fontSize(8)},
		{"Note", "Note", `<w:keepLines/>` + single(7, 2) + noteIndent +
			fmt.Sprintf(` w:hanging="%d"/>`, twips(noteLeft)),
			fontSize(8.5)},
		{"NoteText", "Note Text", single(0, 2) + noteIndent + `/>`, fontSize(8.5)},
		{"Footer", "footer", rightTab + single(0, 0), colour(outline.Muted) + fontSize(8)},
	}

	var b strings.Builder
	b.WriteString(`<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>` +
		colour(outline.Ink) + fontSize(10.5) + `</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:widowControl/>` +
		`<w:spacing w:after="140" w:line="293" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>`)
	for _, s := range paragraphStyles {
		fmt.Fprintf(&b, `<w:style w:type="paragraph" w:styleId="%s"><w:name w:val="%s"/><w:basedOn w:val="Normal"/>`+
			`<w:qFormat/><w:pPr>%s</w:pPr><w:rPr>%s</w:rPr></w:style>`, s.id, s.name, s.paragraph, s.run)
	}
	b.WriteString(`<w:style w:type="character" w:styleId="NoteNumber"><w:name w:val="Note Number"/><w:rPr>` +
		accent + `<w:vertAlign w:val="superscript"/></w:rPr></w:style>`)
	fmt.Fprintf(&b, `<w:style w:type="table" w:styleId="Figures"><w:name w:val="Figures"/><w:tblPr>`+
		`<w:tblBorders>%s%s</w:tblBorders><w:tblCellMar><w:left w:w="%[3]d" w:type="dxa"/>`+
		`<w:right w:w="%[3]d" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style>`,
		border("bottom", outline.Hairline, 4, 0), border("insideH", outline.Hairline, 4, 0), twips(typeset.Padding))
	return b.String()
}

// numbering defines bullets as list 1, and the numbers that each numbered list starts anew.
func (w *writer) numbering() string {
	var b strings.Builder
	for id, format := range []string{"bullet", "decimal"} {
		fmt.Fprintf(&b, `<w:abstractNum w:abstractNumId="%d">`, id)
		for level := range outline.Deepest {
			marker := []string{"•", fmt.Sprintf("%%%d.", level+1)}[id]
			fmt.Fprintf(&b, `<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/>`+
				`<w:pPr><w:ind w:left="%d" w:hanging="%d"/></w:pPr><w:rPr>%s</w:rPr></w:lvl>`,
				level, format, marker, twips(indent*float64(level+1)), twips(indent), colour(w.doc.Accent))
		}
		b.WriteString(`</w:abstractNum>`)
	}
	return b.String() + `<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`
}
