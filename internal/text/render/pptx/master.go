package pptx

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// The layouts, by their number.
const (
	coverLayout = iota + 1
	textLayout
	exhibitLayout
)

const (
	masterPart      = "ppt/slideMasters/slideMaster1.xml"
	notesMasterPart = "ppt/notesMasters/notesMaster1.xml"
	firstMasterID   = int64(1) << 31 // masters and layouts are numbered from here on
	colourMap       = `<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" accent1="accent1" accent2="accent2" ` +
		`accent3="accent3" accent4="accent4" accent5="accent5" accent6="accent6" hlink="hlink" folHlink="folHlink"/>`
	accentFill = `<a:solidFill><a:schemeClr val="tx2"/></a:solidFill>`
	inkFill    = `<a:solidFill><a:schemeClr val="tx1"/></a:solidFill>`
)

// finish adds the parts that the slides rest on.
func (w *writer) finish() {
	if w.doc.Logo != nil {
		w.file.Add("ppt/media/logo.png", w.doc.Logo.PNG)
	}
	w.master()
	w.notesMaster()
	w.file.Relate(mainPart, "theme", "theme/theme1.xml")
	w.file.AddXML("ppt/presProps.xml", "presentationml.presProps", `<p:presentationPr `+namespaces+`/>`)
	w.file.Relate(mainPart, "presProps", "presProps.xml")

	var slides strings.Builder
	for i, id := range w.slides {
		fmt.Fprintf(&slides, `<p:sldId id="%d" r:id="%s"/>`, 256+i, id)
	}
	const presentation = `<p:presentation %s><p:sldMasterIdLst><p:sldMasterId id="%d" r:id="%s"/></p:sldMasterIdLst>` +
		`<p:notesMasterIdLst><p:notesMasterId r:id="%s"/></p:notesMasterIdLst><p:sldIdLst>%s</p:sldIdLst>` +
		`<p:sldSz cx="%d" cy="%d"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>`
	w.file.AddXML(mainPart, "presentationml.presentation.main", fmt.Sprintf(presentation, namespaces, firstMasterID,
		w.file.Relate(mainPart, "slideMaster", strings.TrimPrefix(masterPart, "ppt/")),
		w.file.Relate(mainPart, "notesMaster", strings.TrimPrefix(notesMasterPart, "ppt/")),
		slides.String(), office.EMU(slideWidth), office.EMU(slideHeight)))
}

func (w *writer) master() {
	w.theme(masterPart, 1)
	titleAt, bodyAt := &box{margin, 46, textWidth, 64}, &box{margin, bodyTop, textWidth, bodyHeight}
	top := `<a:bodyPr ` + noInsets + ` anchor="t"/><a:lstStyle/>`
	title := func() string {
		return w.styledPlaceholder("Title", `type="title"`, titleAt, top+w.line("Title", look{}))
	}
	body := func(which string) string {
		return w.styledPlaceholder("Text", which, bodyAt, top+w.line("Text", look{}))
	}

	coverTitle := textStyle("t", "l", `sz="4000" b="1"`, accentFill) + w.line("Title", look{})
	coverLine := textStyle("t", "l", `sz="1800"`, solid(outline.Muted)) + w.line("Subtitle", look{})
	cover := w.band(box{0, 0, 26, slideHeight}) + w.logo(layoutPart(coverLayout), box{margin + 20, 56, 220, 56}) +
		w.styledPlaceholder("Title", `type="ctrTitle"`, &box{margin + 20, 204, textWidth - 20, 150}, coverTitle) +
		w.styledPlaceholder("Subtitle", `type="subTitle" idx="1"`,
			&box{margin + 20, 420, textWidth - 20, 60}, coverLine)
	layouts := w.layout(coverLayout, "Cover", `type="title" showMasterSp="0"`, cover) +
		w.layout(textLayout, "Message and text", `type="obj"`, title()+body(`idx="1"`)+w.footer(0, true)) +
		w.layout(exhibitLayout, "Message alone", `type="titleOnly"`, title()+w.footer(0, true))

	shapes := w.band(box{0, 0, slideWidth, 7}) +
		w.logo(masterPart, box{margin, footerTop, footerLogoWidth, footerHeight}) +
		title() + body(`type="body" idx="1"`) + w.footer(0, true)
	var levels strings.Builder
	for level := 1; level <= outline.Deepest; level++ {
		fmt.Fprintf(&levels, `<a:lvl%dpPr marL="%d" indent="%d"><a:buClr><a:schemeClr val="tx2"/></a:buClr>`+
			`<a:buFont typeface="Arial"/><a:buChar char="•"/>`+
			`<a:defRPr sz="%d">%s<a:latin typeface="+mn-lt"/></a:defRPr>`+
			`</a:lvl%[1]dpPr>`, level, office.EMU(listIndent*float64(level)), -office.EMU(listIndent),
			int(bodySize*100), inkFill)
	}
	const master = `<p:sldMaster %s><p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef>` +
		`</p:bg>%s</p:cSld>` +
		`%s<p:sldLayoutIdLst>%s</p:sldLayoutIdLst><p:txStyles><p:titleStyle><a:lvl1pPr algn="l">` +
		`<a:defRPr sz="%d" b="1">%s<a:latin typeface="+mj-lt"/></a:defRPr></a:lvl1pPr></p:titleStyle>` +
		`<p:bodyStyle>%s</p:bodyStyle><p:otherStyle/></p:txStyles></p:sldMaster>`
	w.file.AddXML(masterPart, "presentationml.slideMaster",
		fmt.Sprintf(master, namespaces, tree(shapes), colourMap, layouts, int(titleSize*100),
			accentFill, levels.String()))
}

func layoutPart(number int) string { return fmt.Sprintf("ppt/slideLayouts/slideLayout%d.xml", number) }

// layout adds a layout, and returns its entry in the master's list.
func (w *writer) layout(number int, name, attributes, shapes string) string {
	part := layoutPart(number)
	w.file.Relate(part, "slideMaster", "../slideMasters/slideMaster1.xml")
	w.file.AddXML(part, "presentationml.slideLayout",
		`<p:sldLayout `+namespaces+` `+attributes+`><p:cSld name="`+name+`">`+tree(shapes)+`</p:cSld></p:sldLayout>`)
	id := w.file.Relate(masterPart, "slideLayout", ".."+strings.TrimPrefix(part, "ppt"))
	return fmt.Sprintf(`<p:sldLayoutId id="%d" r:id="%s"/>`, firstMasterID+int64(number), id)
}

func (w *writer) notesMaster() {
	w.theme(notesMasterPart, 2)
	text := textStyle("t", "l", `sz="1000"`, inkFill) + w.line("Notes", look{})
	shapes := w.slideImage(&box{54, 54, 432, 243}) +
		w.styledPlaceholder("Notes", `type="body" idx="1"`, &box{54, 316, 432, 360}, text)
	w.file.AddXML(notesMasterPart, "presentationml.notesMaster",
		`<p:notesMaster `+namespaces+`><p:cSld>`+tree(shapes)+`</p:cSld>`+colourMap+`</p:notesMaster>`)
}

// theme gives a master the company's colours, so that what is added to the deck takes them too.
func (w *writer) theme(master string, number int) {
	var colours strings.Builder
	add := func(name string, colour chart.Colour) {
		fmt.Fprintf(&colours, `<a:%s><a:srgbClr val="%s"/></a:%[1]s>`, name, colour.Hex())
	}
	add("dk1", outline.Ink)
	add("lt1", chart.White)
	add("dk2", w.doc.Accent)
	add("lt2", w.doc.Tint())
	for i := range 6 {
		add(fmt.Sprint("accent", i+1), chart.Chart{Lead: w.doc.Accent}.SeriesColour(i))
	}
	add("hlink", w.doc.Accent)
	add("folHlink", outline.Muted)

	const fonts = `<a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/>`
	const fill = `<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>`
	thrice := func(list, style string) string {
		return `<a:` + list + `>` + strings.Repeat(style, 3) + `</a:` + list + `>`
	}
	name := fmt.Sprintf("theme/theme%d.xml", number)
	w.file.Relate(master, "theme", "../"+name)
	w.file.AddXML("ppt/"+name, "theme", `<a:theme xmlns:a="`+
		office.DrawingSpace+`/main" name="Company"><a:themeElements>`+
		`<a:clrScheme name="Company">`+colours.String()+`</a:clrScheme>`+
		`<a:fontScheme name="Arial"><a:majorFont>`+fonts+`</a:majorFont><a:minorFont>`+
		fonts+`</a:minorFont></a:fontScheme>`+
		`<a:fmtScheme name="Plain">`+thrice("fillStyleLst", fill)+
		thrice("lnStyleLst", `<a:ln w="9525">`+fill+`</a:ln>`)+
		thrice("effectStyleLst", `<a:effectStyle><a:effectLst/></a:effectStyle>`)+thrice("bgFillStyleLst", fill)+
		`</a:fmtScheme></a:themeElements></a:theme>`)
}
