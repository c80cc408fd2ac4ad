package render

import (
	"encoding/xml"
	"fmt"
	"strings"
)

const (
	schemas       = "http://schemas.openxmlformats.org"
	relationKinds = schemas + "/officeDocument/2006/relationships"
	drawingSpace  = schemas + "/drawingml/2006"
	wordSpaces    = `xmlns:w="` + schemas + `/wordprocessingml/2006/main" xmlns:r="` + relationKinds + `" xmlns:wp="` + drawingSpace + `/wordprocessingDrawing"`
)

func border(side string, colour int) string {
	return fmt.Sprintf(`<w:%s w:val="single" w:sz="4" w:space="4" w:color="%06X"/>`, side, colour)
}

// finish adds the parts around the body.
func (w *docx) finish(title string) {
	var types string
	part := func(kind, root, content string) {
		w.parts["word/"+kind+".xml"] = xml.Header + `<w:` + root + ` ` + wordSpaces + `>` + content + `</w:` + root + `>`
		types += fmt.Sprintf(`<Override PartName="/word/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.%s+xml"/>`,
			kind, strings.Replace(kind, "document", "document.main", 1))
	}
	for _, kind := range []string{"styles", "numbering", "settings"} {
		w.relate(kind, kind+".xml", "Internal")
	}
	part("styles", "styles", styles())
	part("numbering", "numbering", numbering()+w.numbers.String())
	part("settings", "settings", `<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>`)
	part("footer", "ftr", `<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr><w:r><w:t>`+escape(title)+`</w:t><w:tab/></w:r>`+
		`<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>PAGE</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>`)
	part("document", "document", fmt.Sprintf(`<w:body>%s<w:sectPr><w:footerReference w:type="default" r:id="%s"/><w:pgSz w:w="%d" w:h="%d"/>`+
		`<w:pgMar w:top="%[5]d" w:right="%[5]d" w:bottom="%[5]d" w:left="%[5]d" w:header="600" w:footer="600" w:gutter="0"/></w:sectPr></w:body>`,
		w.body.String(), w.relate("footer", "footer.xml", "Internal"), twips(pageWidth), twips(pageHeight), twips(margin)))

	const relations = xml.Header + `<Relationships xmlns="` + schemas + `/package/2006/relationships">`
	w.parts["word/_rels/document.xml.rels"] = relations + w.relations.String() + `</Relationships>`
	w.parts["_rels/.rels"] = relations + `<Relationship Id="rId1" Type="` + relationKinds + `/officeDocument" Target="word/document.xml"/>` +
		`<Relationship Id="rId2" Type="` + schemas + `/package/2006/relationships/metadata/core-properties" Target="docProps/core.xml"/></Relationships>`
	w.parts["docProps/core.xml"] = xml.Header + `<cp:coreProperties xmlns:cp="` + schemas + `/package/2006/metadata/core-properties" ` +
		`xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>` + escape(title) + `</dc:title></cp:coreProperties>`
	w.parts["[Content_Types].xml"] = xml.Header + `<Types xmlns="` + schemas + `/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>` +
		`<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>` + types + `</Types>`
}

func styles() string {
	letters := func(colour int, size float64) string {
		return fmt.Sprintf(`<w:color w:val="%06X"/><w:sz w:val="%d"/>`, colour, int(size*2))
	}
	all := `<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>` + letters(inkColour, bodySize) +
		`</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="140" w:line="288" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>`
	add := func(id, name, paragraph, run string) {
		all += fmt.Sprintf(`<w:style w:type="paragraph" w:styleId="%s"><w:name w:val="%s"/><w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>%s</w:pPr><w:rPr>%s</w:rPr></w:style>`,
			id, name, paragraph, run)
	}
	add("Title", "Title", `<w:keepNext/><w:pBdr>`+border("bottom", accentColour)+`</w:pBdr><w:spacing w:after="240"/>`, `<w:b/>`+letters(accentColour, headingSize(1)))
	for level := 1; level <= 3; level++ {
		add(fmt.Sprint("Heading", level), fmt.Sprint("heading ", level),
			fmt.Sprintf(`<w:keepNext/><w:spacing w:before="240" w:after="80"/><w:outlineLvl w:val="%d"/>`, level-1), `<w:b/>`+letters(accentColour, headingSize(level+1)))
	}
	add("ListParagraph", "List Paragraph", `<w:spacing w:after="70"/>`, "")
	add("Quote", "Quote", `<w:pBdr>`+border("left", mutedColour)+`</w:pBdr><w:ind w:left="360"/>`, "")
	add("TableText", "Table Text", `<w:spacing w:before="60" w:after="60" w:line="240" w:lineRule="auto"/>`, letters(inkColour, 9))
	add("Footer", "footer", fmt.Sprintf(`<w:tabs><w:tab w:val="right" w:pos="%d"/></w:tabs>`, twips(textWidth)), letters(mutedColour, 8))
	return all + fmt.Sprintf(`<w:style w:type="table" w:styleId="Figures"><w:name w:val="Figures"/><w:tblPr><w:tblBorders>%s%s</w:tblBorders>`+
		`<w:tblCellMar><w:left w:w="%[3]d" w:type="dxa"/><w:right w:w="%[3]d" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style>`,
		border("bottom", ruleColour), border("insideH", ruleColour), twips(cellPadding))
}

// numbering defines bullets as list 1, and the numbers that each ordered list restarts.
func numbering() (all string) {
	for id, format := range []string{"bullet", "decimal"} {
		all += fmt.Sprintf(`<w:abstractNum w:abstractNumId="%d">`, id)
		for level := range deepest {
			mark := []string{"•", fmt.Sprintf("%%%d.", level+1)}[id]
			all += fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:pPr><w:ind w:left="%d" w:hanging="%d"/></w:pPr></w:lvl>`,
				level, format, mark, twips(indent*float64(level+1)), twips(indent))
		}
		all += `</w:abstractNum>`
	}
	return all + `<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`
}
