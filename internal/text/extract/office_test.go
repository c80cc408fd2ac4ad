package extract_test

import (
	"fmt"
	"testing"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// word packs a body, and further parts given as kind, name and content.
func word(body string, parts ...string) []byte {
	files := []string{"word/document.xml", "<w:document><w:body>" + body + "</w:body></w:document>"}
	var links []string
	for i := 0; i < len(parts); i += 3 {
		links, files = append(links, parts[i], parts[i+1]), append(files, "word/"+parts[i+1], parts[i+2])
	}
	return zipped(append(files, "word/_rels/document.xml.rels", rels(links...))...)
}

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func p(text string) string   { return "<w:p>" + run(text) + "</w:p>" }

func styled(style, text string) string {
	return `<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + run(text) + "</w:p>"
}

func TestWordAcceptsChangesAndKeepsThemForReview(t *testing.T) {
	const by = ` w:author="Dana" w:date="2026-02-03T10:00:00Z"`
	doc := read(t, "msa.docx", word(styled("Heading1", "Payment")+
		`<w:p>`+run("Due in ")+`<w:del`+by+`><w:r><w:delText>30</w:delText></w:r></w:del><w:ins`+by+`>`+run("90")+`</w:ins>`+
		`<w:commentRangeStart w:id="1"/>`+run(" days.")+`<w:commentRangeEnd w:id="1"/></w:p>`+
		`<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>`+run("Joined ")+`<w:moveFrom>`+run("moved")+`</w:moveFrom></w:p>`+p("up.")+
		`<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>`+p("Struck row")+`</w:tc></w:tr></w:tbl>`,
		"comments", "comments.xml", `<w:comments><w:comment w:id="1" w:author="Lee">`+p("Too long.")+`</w:comment></w:comments>`))
	wantText(t, doc.Text(), "# Payment\n\nDue in 90 days.\n\nJoined up.")
	wantIn(t, extract.Join(doc.Review),
		"Due in [deleted by Dana (2026-02-03): 30][inserted by Dana (2026-02-03): 90] days.", `Comment by Lee on "days.": Too long.`, "Struck row")
	for _, part := range doc.Review {
		wantText(t, part.Location, "Payment")
	}
}

func TestWordGivesEveryPartOnce(t *testing.T) {
	box := "<w:txbxContent>" + p("In a box") + "</w:txbxContent>"
	doc := read(t, "a.docx", word(
		`<w:p>`+run("Fees")+`<w:r><w:footnoteReference w:id="7"/><w:endnoteReference w:id="2"/></w:r>`+
			`<w:r><w:instrText>PAGEREF x</w:instrText></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>`+
			`<w:r><mc:AlternateContent><mc:Choice>`+box+`</mc:Choice><mc:Fallback>`+box+`</mc:Fallback></mc:AlternateContent></w:r></w:p>`+
			`<w:sdt><w:sdtContent><w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`+p("Item")+`</w:tc><w:tc>`+p("Cost")+`</w:tc></w:tr>`+
			`<w:tr><w:tc>`+p("Rent")+`</w:tc><w:tc>`+p("HQ")+`</w:tc><w:tc>`+p("100")+`</w:tc></w:tr></w:tbl></w:sdtContent></w:sdt>`,
		"footnotes", "footnotes.xml", `<w:footnotes><w:footnote w:id="0">`+p("rule")+`</w:footnote><w:footnote w:id="7">`+p("Before tax.")+`</w:footnote></w:footnotes>`,
		"endnotes", "endnotes.xml", `<w:endnotes><w:endnote w:id="2">`+p("Audited.")+`</w:endnote></w:endnotes>`,
		"header", "header1.xml", "<w:hdr>"+p("Confidential")+"</w:hdr>", "header", "header2.xml", "<w:hdr>"+p("Confidential")+"</w:hdr>",
		"footer", "footer1.xml", "<w:ftr>"+p("Acme Ltd")+"</w:ftr>"))
	wantText(t, doc.Text(), "Fees [footnote 1] [endnote 1]\n\nIn a box\n\nItem |  | Cost\nRent | HQ | 100\n\n"+
		"[footnote 1]: Before tax.\n\n[endnote 1]: Audited.\n\nConfidential\n\nAcme Ltd")
	wantText(t, places(doc), "; footnotes; endnotes; page header; page footer")
}

func TestWordNumbersClauses(t *testing.T) {
	level := func(depth int, format, text string) string {
		return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/></w:lvl>`, depth, format, text)
	}
	item := func(list, depth int, text string) string {
		return fmt.Sprintf(`<w:p><w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr></w:pPr>%s</w:p>`, depth, list, run(text))
	}
	doc := read(t, "a.docx", word(
		styled("berschrift1", "Term")+item(1, 1, "One year.")+styled("berschrift1", "Liability")+item(1, 1, "Capped.")+
			item(1, 1, "Except")+item(1, 2, "fraud")+item(1, 2, "death")+item(2, 0, "Afresh"),
		"styles", "styles.xml", `<w:styles><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>`,
		"numbering", "numbering.xml", `<w:numbering><w:abstractNum w:abstractNumId="0">`+level(0, "decimal", "%1.")+level(1, "decimal", "%1.%2")+level(2, "lowerRoman", "(%3)")+
			`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`+
			`<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`))
	wantText(t, doc.Text(), "# 1. Term\n\n1.1 One year.\n\n# 2. Liability\n\n2.1 Capped.\n\n2.2 Except\n\n(i) fraud\n\n(ii) death\n\n1. Afresh")
	wantText(t, places(doc), "1. Term; 2. Liability")
}

func shape(placeholder, text string) string {
	return `<p:sp><p:nvSpPr><p:nvPr><p:ph type="` + placeholder + `"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>` + text + `</a:t></a:r></a:p></p:txBody></p:sp>`
}

func slide(shapes string) string {
	return "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"
}

func deck(first string) []byte {
	return zipped(
		"ppt/presentation.xml", `<p:presentation><p:sldIdLst><p:sldId id="9" r:id="slide2.xml"/><p:sldId id="8" r:id="slide1.xml"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels", rels("slide", "slide1.xml", "slide", "slide2.xml"),
		"ppt/slide2.xml", slide(first),
		"ppt/slide1.xml", slide(`<p:graphicFrame><c:chart r:id="chart.xml"/></p:graphicFrame>`),
		"ppt/_rels/slide1.xml.rels", rels("notesSlide", "notes.xml", "chart", "chart.xml"),
		"ppt/notes.xml", slide(shape("body", "Mention churn.")+shape("sldNum", "2")),
		"ppt/chart.xml", `<c:chartSpace><c:chart><c:ser><c:tx><c:v>Margin</c:v></c:tx><c:cat><c:pt idx="0"><c:v>Q1</c:v></c:pt><c:pt idx="1"><c:v>Q2</c:v></c:pt></c:cat>`+
			`<c:val><c:numRef><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.57</c:v></c:pt></c:numRef></c:val></c:ser></c:chart></c:chartSpace>`)
}

func TestSlidesComeInTheirShownOrder(t *testing.T) {
	doc := read(t, "deck.pptx", deck("<p:grpSp><p:grpSp>"+shape("body", "Grouped")+"</p:grpSp></p:grpSp>"+shape("title", "Traction")))
	wantText(t, doc.Text(), "# Traction\n\nGrouped\n\nChart:\n | Q1 | Q2\nMargin |  | 57%\n\nSpeaker notes: Mention churn.")
	wantText(t, places(doc), "slide 1; slide 2")
}
