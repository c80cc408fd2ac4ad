// Package pptx sets an outline as a PowerPoint deck: one message to a slide, tables and charts that can be
// edited, and each slide's sources in its notes. Lengths are in points.
package pptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	slideWidth, slideHeight = 960.0, 540.0

	margin        = 56.0
	textWidth     = slideWidth - 2*margin
	bodyTop       = 124.0
	bodyHeight    = 352.0
	gap           = 6.0  // between text and a table or a chart
	captionHeight = 26.0 // of a chart's own title
	mostAside     = 72.0 // the height of text that may share a slide with a table or a chart

	titleSize = 24.0
	bodySize  = 21.0
	asideSize = 15.0
)

const mainPart = "ppt/presentation.xml"

type writer struct {
	doc    *outline.Outline
	file   office.Package
	setter typeset.Setter
	part   string   // the name of the slide being written
	slides []string // their relations' ids
	shapes int
}

// Write returns the PPTX.
func Write(o *outline.Outline) ([]byte, error) {
	w := &writer{doc: o, setter: typeset.Setter{Roomy: true}}
	w.cover()
	for _, s := range plan(o, &w.setter) {
		if err := w.slide(s); err != nil {
			return nil, err
		}
	}
	w.finish()
	return w.file.Zip(mainPart, o)
}

// begin starts the next slide on a layout, and returns its number.
func (w *writer) begin(layout int) int {
	number := len(w.slides) + 1
	w.part = fmt.Sprintf("ppt/slides/slide%d.xml", number)
	w.slides = append(w.slides, w.file.Relate(mainPart, "slide", strings.TrimPrefix(w.part, "ppt/")))
	w.file.Relate(w.part, "slideLayout", fmt.Sprintf("../slideLayouts/slideLayout%d.xml", layout))
	return number
}

func (w *writer) end(shapes string) {
	w.file.AddXML(w.part, "presentationml.slide", `<p:sld `+namespaces+`><p:cSld>`+tree(shapes)+`</p:cSld></p:sld>`)
}

func (w *writer) cover() {
	o := w.doc
	w.begin(coverLayout)
	title := w.line(o.Title, look{size: w.fittingSize(outline.Text(o.Title), 40, 3)})
	w.end(w.textBox("Company", box{margin + 20, 168, textWidth - 20, 30},
		w.line(o.Company, look{size: 20, bold: true})) +
		w.placeholder("Title", `type="ctrTitle"`, nil, title) +
		w.placeholder("Subtitle", `type="subTitle" idx="1"`, nil,
			w.line(phrase.Join("\n", o.Subtitle, o.Date), look{})))
}

// fittingSize returns the size, or a smaller one at which a title takes no more than so many lines.
func (w *writer) fittingSize(title []outline.Span, size float64, lines int) float64 {
	for size > 12 && len(w.setter.Wrap(title, typeset.Look{Size: size, Bold: true}, textWidth)) > lines {
		size -= 2
	}
	return size
}

func (w *writer) slide(s *slide) error {
	layout := textLayout
	if s.hasExhibit() || len(s.text) == 0 {
		layout = exhibitLayout
	}
	number := w.begin(layout)
	title := `<a:p>` + w.runs(withoutFullStop(s.title), look{size: w.fittingSize(s.title, titleSize, 2)}) + `</a:p>`
	shapes := w.placeholder("Title", `type="title"`, nil, title)
	if s.section != "" {
		section := w.line(untrusted.Line(s.section, 130), look{size: 12, bold: true, colour: outline.Muted})
		shapes += w.textBox("Section", box{margin, 26, textWidth, 18}, section)
	}
	if s.hasExhibit() {
		exhibit, err := w.exhibit(s, number)
		if err != nil {
			return err
		}
		shapes += exhibit
	} else if len(s.text) > 0 {
		shapes += w.placeholder("Text", `idx="1"`, nil, w.paragraphs(s.text, bodySize))
	}
	notes := w.notesOf(s)
	if sources := sourcesLine(s, notes); sources != "" {
		line := w.line(sources, look{size: 10, colour: outline.Muted})
		shapes += w.textBox("Sources", box{margin, bodyTop + bodyHeight + 6, textWidth, 14}, line)
	}
	w.end(shapes + w.footer(number, false))
	w.speakerNotes(number, notes)
	return nil
}

func withoutFullStop(title []outline.Span) []outline.Span {
	title = slices.DeleteFunc(slices.Clone(title), func(s outline.Span) bool { return s.Role == outline.Reference })
	for i := len(title) - 1; i >= max(0, len(title)-2); i-- { // it may stand before " (continued)"
		if i == len(title)-1 || title[i+1].Text == continued {
			title[i].Text = strings.TrimSuffix(title[i].Text, ".")
		}
	}
	return title
}

// exhibit returns the shapes of a table or a chart, with the text above and below it.
func (w *writer) exhibit(s *slide, number int) (shapes string, err error) {
	top, bottom := bodyTop, bodyTop+bodyHeight
	if len(s.text) > 0 {
		height := textHeight(&w.setter, s.text, asideSize)
		shapes += w.textBox("Text", box{margin, top, textWidth, height}, w.paragraphs(s.text, asideSize))
		top += height + gap
	}
	if s.chart != nil {
		if caption := w.caption(s); caption != "" {
			shapes += w.textBox("Caption", box{margin, top, textWidth, captionHeight}, `<a:p>`+caption+`</a:p>`)
			top += captionHeight
		}
	}
	afterHeight := textHeight(&w.setter, s.after, asideSize)
	for _, part := range s.tables {
		shapes += w.table(s, part, top)
		top += tableHeight(&w.setter, part) + 2*gap
		bottom = top
	}
	if len(s.tables) == 0 {
		bottom -= afterHeight
		graphic, err := w.chart(s.chart.Chart, number, box{margin, top, textWidth, bottom - top})
		if err != nil {
			return "", err
		}
		shapes += graphic
	}
	if len(s.after) > 0 {
		shapes += w.textBox("Text", box{margin, bottom + gap, textWidth, afterHeight}, w.paragraphs(s.after, asideSize))
	}
	return shapes, nil
}

// caption returns the runs above a chart: its title, unless the slide has the same, and how to read it.
func (w *writer) caption(s *slide) (runs string) {
	c := s.chart.Chart
	if !strings.HasPrefix(outline.Plain(s.title), c.Title) {
		runs = w.runs(outline.Text(c.Title+"   "), look{size: 14, bold: true, colour: outline.Ink})
	}
	if len(s.tables) > 0 {
		return runs
	}
	forecast := ""
	if first := c.FirstForecast(); first < len(c.Labels) {
		forecast = "Dashed: forecast from " + labelsOf(c)[first]
	}
	if keys := phrase.Join("  ·  ", c.UnitCaption(), forecast, c.AxisCaption()); keys != "" {
		runs += w.runs(outline.Text(keys), look{size: 12, colour: outline.Muted})
	}
	return runs
}

// notesOf returns the notes that a slide's text leads to, in order.
func (w *writer) notesOf(s *slide) (notes []outline.Note) {
	spans := slices.Concat(s.title, s.cites)
	for _, b := range slices.Concat(s.text, s.after) {
		spans = append(spans, b.Spans...)
	}
	if s.chart != nil {
		spans = append(spans, s.chart.Spans...)
	}
	for _, part := range s.tables {
		spans = append(spans, slices.Concat(slices.Concat(part.Rows...)...)...)
	}
	var numbers []int
	for _, span := range spans {
		if span.Note > 0 {
			numbers = append(numbers, span.Note)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		notes = append(notes, w.doc.Notes[number-1])
	}
	return notes
}

// sourcesLine names the files behind a slide, for those who see it without its notes.
func sourcesLine(s *slide, notes []outline.Note) string {
	var files []string
	for _, note := range notes {
		for _, e := range note.Evidence {
			if e.Source.File != "" && !slices.Contains(files, e.Source.File) {
				files = append(files, e.Source.File)
			}
		}
	}
	if len(files) == 0 && s.chart != nil {
		return untrusted.Line(outline.Plain(s.chart.Spans), 160)
	}
	if len(files) == 0 {
		return ""
	}
	return untrusted.Line("Source: "+strings.Join(files, "; "), 160)
}

func (w *writer) speakerNotes(number int, notes []outline.Note) {
	if len(notes) == 0 {
		return
	}
	var text strings.Builder
	text.WriteString(w.line(outline.AppendixTitle, look{bold: true}))
	for _, note := range notes {
		for _, line := range outline.Lines(note.Blocks()) {
			text.WriteString(w.line(line, look{}))
		}
	}
	name := fmt.Sprintf("notesSlides/notesSlide%d.xml", number)
	w.file.Relate(w.part, "notesSlide", "../"+name)
	w.file.Relate("ppt/"+name, "notesMaster", "../notesMasters/notesMaster1.xml")
	w.file.Relate("ppt/"+name, "slide", fmt.Sprintf("../slides/slide%d.xml", number))
	shapes := w.slideImage(nil) + w.placeholder("Notes", `type="body" idx="1"`, nil, text.String())
	w.file.AddXML("ppt/"+name, "presentationml.notesSlide",
		`<p:notes `+namespaces+`><p:cSld>`+tree(shapes)+`</p:cSld></p:notes>`)
}
