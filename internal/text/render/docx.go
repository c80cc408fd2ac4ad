package render

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// twips converts points to Word's twentieths of a point.
func twips(points float64) int { return int(points * 20) }

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

type docx struct {
	body, relations, numbers strings.Builder
	parts                    map[string]string
	numbered                 map[int]bool
	ids                      int
}

// DOCX returns the document as a Word file, with Word's own headings, lists and tables.
func DOCX(d Document) ([]byte, error) {
	w, err := docxOf(d)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(w.parts)) {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write([]byte(w.parts[name]))
		}
		if err != nil {
			return nil, fmt.Errorf("write a DOCX: %w", err)
		}
	}
	err = archive.Close()
	return out.Bytes(), err
}

// docxOf writes the parts of the file.
func docxOf(d Document) (*docx, error) {
	w := &docx{parts: map[string]string{}, numbered: map[int]bool{}}
	for _, b := range parse(d) {
		switch {
		case b.table != nil:
			w.table(b.table)
		case b.chart != "":
			if err := w.chart(d, b.chart); err != nil {
				return nil, err
			}
		case b.rule:
			w.put(`<w:p><w:pPr><w:pBdr>%s</w:pBdr></w:pPr></w:p>`, border("bottom", ruleColour))
		default:
			w.paragraph(b)
		}
	}
	w.finish(d.Title)
	return w, nil
}

func (w *docx) put(format string, args ...any) { fmt.Fprintf(&w.body, format, args...) }

// relate returns the id by which the text refers to a part or an address.
func (w *docx) relate(kind, target, mode string) string {
	w.ids++
	fmt.Fprintf(&w.relations, `<Relationship Id="rId%d" Type="%s/%s" Target="%s" TargetMode="%s"/>`, w.ids, relationKinds, kind, escape(target), mode)
	return fmt.Sprint("rId", w.ids)
}

func (w *docx) paragraph(b block) {
	name, place := "Normal", ""
	switch {
	case b.heading == 1:
		name = "Title"
	case b.heading > 1:
		name = fmt.Sprint("Heading", min(b.heading, 4)-1)
	case b.depth > 0:
		name, place = "ListParagraph", fmt.Sprintf(`<w:ind w:left="%d"/>`, twips(indent*float64(b.depth)))
	case b.quoted:
		name = "Quote"
	}
	if b.item {
		place = fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, b.depth-1, b.list+1)
	}
	if b.list != 0 && !w.numbered[b.list] {
		w.numbered[b.list] = true
		fmt.Fprintf(&w.numbers, `<w:num w:numId="%d"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="%d"><w:startOverride w:val="%d"/></w:lvlOverride></w:num>`,
			b.list+1, b.depth-1, b.number)
	}
	w.put(`<w:p><w:pPr><w:pStyle w:val="%s"/>%s</w:pPr>`, name, place)
	w.runs(b.spans, false, 0)
	w.put(`</w:p>`)
}

// runs writes spans, at the paragraph's own size if size is 0.
func (w *docx) runs(spans []span, bold bool, size float64) {
	for _, s := range spans {
		var marks strings.Builder
		for _, mark := range []struct {
			on  bool
			xml string
		}{ // in the order that the schema demands
			{s.code, `<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>`},
			{s.bold || bold, `<w:b/>`},
			{s.italic, `<w:i/>`},
			{s.strike, `<w:strike/>`},
			{s.muted, fmt.Sprintf(`<w:color w:val="%06X"/>`, mutedColour)},
			{size > 0, fmt.Sprintf(`<w:sz w:val="%d"/>`, int(size*2))},
			{s.url != "", `<w:u w:val="single"/>`},
		} {
			if mark.on {
				marks.WriteString(mark.xml)
			}
		}
		const open = `<w:t xml:space="preserve">`
		run := `<w:r><w:rPr>` + marks.String() + `</w:rPr>` + open + strings.ReplaceAll(escape(s.text), "&#xA;", `</w:t><w:br/>`+open) + `</w:t></w:r>`
		if s.url != "" {
			run = `<w:hyperlink r:id="` + w.relate("hyperlink", s.url, "External") + `">` + run + `</w:hyperlink>`
		}
		w.body.WriteString(run)
	}
}

func (w *docx) table(t *table) {
	w.put(`<w:tbl><w:tblPr><w:tblStyle w:val="Figures"/><w:tblW w:w="%d" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>`, twips(textWidth))
	for _, width := range t.widths {
		w.put(`<w:gridCol w:w="%d"/>`, twips(width))
	}
	w.put(`</w:tblGrid>`)
	for i, row := range t.rows {
		var repeat, shade, keep string
		if i == 0 {
			repeat, shade, keep = `<w:tblHeader/>`, fmt.Sprintf(`<w:shd w:val="clear" w:color="auto" w:fill="%06X"/>`, shadeColour), `<w:keepNext/>`
		}
		w.put(`<w:tr><w:trPr><w:cantSplit/>%s</w:trPr>`, repeat)
		for column, cell := range row {
			side := "left"
			if t.right[column] {
				side = "right"
			}
			w.put(`<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/>%s</w:tcPr><w:p><w:pPr><w:pStyle w:val="TableText"/>%s<w:jc w:val="%s"/></w:pPr>`,
				twips(t.widths[column]), shade, keep, side)
			w.runs(cell, i == 0, t.size)
			w.put(`</w:p></w:tc>`)
		}
		w.put(`</w:tr>`)
	}
	w.put(`</w:tbl><w:p><w:pPr><w:pStyle w:val="TableText"/></w:pPr></w:p>`) // Word joins tables that touch
}

func (w *docx) chart(d Document, ref string) error {
	const emu = 12700 // in a point
	name := "media/" + ref + ".png"
	if w.parts["word/"+name] == "" {
		picture, err := d.Charts[ref].PNG()
		if err != nil {
			return err
		}
		w.parts["word/"+name] = string(picture)
	}
	id := w.relate("image", name, "Internal")
	size := fmt.Sprintf(`cx="%d" cy="%d"`, twips(textWidth)*emu/20, twips(chartHeight)*emu/20)
	w.put(`<w:p><w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent %[1]s/><wp:docPr id="%[2]d" name="%[3]s" descr="%[4]s"/>`+
		`<a:graphic xmlns:a="%[5]s/main"><a:graphicData uri="%[5]s/picture"><pic:pic xmlns:pic="%[5]s/picture">`+
		`<pic:nvPicPr><pic:cNvPr id="%[2]d" name="%[3]s"/><pic:cNvPicPr/></pic:nvPicPr>`+
		`<pic:blipFill><a:blip r:embed="%[6]s"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>`+
		`<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext %[1]s/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>`+
		`</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>`,
		size, w.ids, escape(d.Charts[ref].Title), escape(d.Charts[ref].Summary()), drawingSpace, id)
	return nil
}
