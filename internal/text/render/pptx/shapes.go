package pptx

import (
	"fmt"

	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	namespaces = `xmlns:a="` + office.DrawingSpace + `/main" xmlns:r="` + office.RelationSpace +
		`" xmlns:p="` + office.Schemas + `/presentationml/2006/main"`
	rectangle = `<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>`
	noInsets  = `lIns="0" tIns="0" rIns="0" bIns="0"`
)

// A box is a place on a slide.
type box struct{ x, y, width, height float64 }

func (b box) extent() string {
	return fmt.Sprintf(`<a:off x="%d" y="%d"/><a:ext cx="%d" cy="%d"/>`,
		office.EMU(b.x), office.EMU(b.y), office.EMU(b.width), office.EMU(b.height))
}

// geometry places a shape. A nil box leaves it where the layout has it.
func (b *box) geometry() string {
	if b == nil {
		return ""
	}
	return `<a:xfrm>` + b.extent() + `</a:xfrm>` + rectangle
}

func tree(shapes string) string {
	return `<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>` +
		shapes + `</p:spTree>`
}

// identity numbers a shape, and describes it for those who cannot see it.
func (w *writer) identity(name, description string) string {
	w.shapes++
	return fmt.Sprintf(`<p:cNvPr id="%d" name="%s" descr="%s"/>`, w.shapes+1, name, office.Escape(description))
}

// placeholder returns text that takes its look from the layout. Which holds the attributes that name it there.
func (w *writer) placeholder(name, which string, at *box, paragraphs string) string {
	return w.styledPlaceholder(name, which, at, `<a:bodyPr/><a:lstStyle/>`+paragraphs)
}

func (w *writer) styledPlaceholder(name, which string, at *box, body string) string {
	return `<p:sp><p:nvSpPr>` + w.identity(name, "") + `<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>` +
		`<p:nvPr><p:ph ` + which + `/></p:nvPr></p:nvSpPr><p:spPr>` + at.geometry() + `</p:spPr>` +
		`<p:txBody>` + body + `</p:txBody></p:sp>`
}

func (w *writer) slideImage(at *box) string {
	return `<p:sp><p:nvSpPr>` + w.identity("Slide", "") + `<p:cNvSpPr/><p:nvPr><p:ph type="sldImg" idx="2"/></p:nvPr>` +
		`</p:nvSpPr><p:spPr>` + at.geometry() + `</p:spPr></p:sp>`
}

func (w *writer) textBox(name string, at box, paragraphs string) string {
	return `<p:sp><p:nvSpPr>` + w.identity(name, "") + `<p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>` +
		`<p:spPr>` + at.geometry() + `</p:spPr><p:txBody><a:bodyPr wrap="square" ` + noInsets + `/><a:lstStyle/>` +
		paragraphs + `</p:txBody></p:sp>`
}

// band returns a rectangle in the company's colour.
func (w *writer) band(at box) string {
	return `<p:sp><p:nvSpPr>` + w.identity("Band", "") + `<p:cNvSpPr/><p:nvPr/></p:nvSpPr>` +
		`<p:spPr>` + at.geometry() + solid(w.doc.Colour) + `<a:ln><a:noFill/></a:ln></p:spPr></p:sp>`
}

// logo returns the company's logo at the left of a box, for a part one folder below "ppt".
func (w *writer) logo(part string, within box) string {
	if w.doc.Logo == nil {
		return ""
	}
	width, height := w.doc.Logo.Fit(within.width, within.height)
	at := box{within.x, within.y + (within.height-height)/2, width, height}
	return `<p:pic><p:nvPicPr>` + w.identity("Logo", "Logo of "+w.doc.Company) + `<p:cNvPicPr/><p:nvPr/></p:nvPicPr>` +
		`<p:blipFill><a:blip r:embed="` + w.file.Relate(part, "image", "../media/logo.png") + `"/>` +
		`<a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>` + at.geometry() + `</p:spPr></p:pic>`
}

// frame holds a "table" or a "chart".
func (w *writer) frame(name, description string, at box, kind, content string) string {
	return `<p:graphicFrame><p:nvGraphicFramePr>` + w.identity(name, description) +
		`<p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr><p:xfrm>` + at.extent() + `</p:xfrm>` +
		`<a:graphic><a:graphicData uri="` + office.DrawingSpace + `/` + kind + `">` + content +
		`</a:graphicData></a:graphic></p:graphicFrame>`
}

const (
	footerTop, footerHeight = 506.0, 18.0
	footerLogoWidth         = 80.0
)

// footer returns the document's name and the slide's number. The master and the layouts give them their place and look.
func (w *writer) footer(number int, defining bool) string {
	const field = `<a:p><a:fld id="{5C1B7A52-6D0E-4F43-9B1E-2A7C3D8E4F60}" type="slidenum">` +
		`<a:rPr/><a:t>%d</a:t></a:fld></a:p>`
	name, count := w.line(untrusted.Line(w.doc.Footer(), 120), look{}), fmt.Sprintf(field, number)
	if !defining {
		return w.placeholder("Footer", `type="ftr" idx="11"`, nil, name) +
			w.placeholder("Number", `type="sldNum" idx="12"`, nil, count)
	}
	left := margin
	if w.doc.Logo != nil {
		width, _ := w.doc.Logo.Fit(footerLogoWidth, footerHeight)
		left += width + 8
	}
	small := func(align string) string { return textStyle("ctr", align, `sz="1000"`, solid(outline.Muted)) }
	numberAt := box{slideWidth - margin - 60, footerTop, 60, footerHeight}
	return w.styledPlaceholder("Footer", `type="ftr" idx="11"`,
		&box{left, footerTop, 680, footerHeight}, small("l")+name) +
		w.styledPlaceholder("Number", `type="sldNum" idx="12"`, &numberAt, small("r")+count)
}

// textStyle returns the start of a placeholder's text on a master or a layout, from which slides inherit.
func textStyle(anchor, align, letters, fill string) string {
	return `<a:bodyPr ` + noInsets + ` anchor="` + anchor + `"/><a:lstStyle>` +
		`<a:lvl1pPr marL="0" indent="0" algn="` + align + `"><a:buNone/><a:defRPr ` + letters + `>` + fill +
		`<a:latin typeface="+mn-lt"/></a:defRPr></a:lvl1pPr></a:lstStyle>`
}
