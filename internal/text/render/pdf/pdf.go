// Package pdf sets an outline as a PDF. Lengths are in points.
package pdf

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/typeface"
)

const (
	margin   = outline.Margin
	indent   = 18.0
	bodySize = 10.5
	noteSize = 8.5
)

var headingSizes = [...]float64{1: 16, 2: 12, 3: 10.5}

type writer struct {
	*fpdf.Fpdf
	doc      *outline.Outline
	setter   typeset.Setter
	embedded map[*typeface.Font]bool

	right, bottom float64 // the edges of the text
	y             float64 // how far down the page it has come
	noteLinks     []int
	entries       map[int]*entry // of the contents, by position in the blocks
}

// A frame is where blocks are set, and how large.
type frame struct {
	left, size float64
	gap        float64 // after a paragraph
}

// Write returns the PDF. A few characters that no built-in font has are shown as boxes, with a remark.
// A document that is written in them is refused.
func Write(o *outline.Outline) ([]byte, error) {
	paper := fpdf.SizeType{Wd: o.Page.Width, Ht: o.Page.Height}
	w := &writer{
		Fpdf:     fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: paper}),
		doc:      o,
		embedded: map[*typeface.Font]bool{},
		right:    o.Page.Width - margin,
		bottom:   o.Page.Height - margin - 4,
		entries:  map[int]*entry{},
	}
	w.SetAutoPageBreak(false, 0)
	w.SetTitle(printable(o.Title), true)
	w.SetAuthor(printable(o.Company), true)
	w.SetCreator("Cabinet", true)
	for range o.Notes {
		w.noteLinks = append(w.noteLinks, w.AddLink())
	}
	if err := w.checkScript(); err != nil {
		return nil, err
	}

	w.open()
	body := frame{left: margin, size: bodySize, gap: 7}
	for i := range o.Blocks {
		w.block(o.Blocks[i:], body, w.entries[i])
	}
	w.remarks(o.Remarks...)
	w.appendix()
	if w.setter.Fonts.Missing > 0 {
		w.remarks("Each □ is a character that this file's fonts lack. The HTML and Word files have it.")
	}
	w.numberPages()

	var out bytes.Buffer
	err := w.Output(&out)
	return out.Bytes(), err
}

// checkScript refuses a text of which more than a twentieth would be boxes.
func (w *writer) checkScript() error {
	characters := 0
	for _, line := range outline.Lines(w.doc.Blocks) {
		for _, r := range line {
			if r >= utf8.RuneSelf {
				w.setter.Fonts.Word(string(r), typeface.Regular)
			}
			characters++
		}
	}
	if w.setter.Fonts.Missing*20 > characters {
		return fault.Invalid("The PDF's fonts lack this document's script. " +
			"Download it as DOCX, and save that as a PDF.")
	}
	return nil
}

// printable leaves out the characters beyond 16 bits, which fpdf cannot encode.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xffff {
			return -1
		}
		return r
	}, text)
}

func (w *writer) turnPage() {
	w.AddPage()
	w.y = margin
}

// need turns the page unless so much of it is left, and reports whether it did.
func (w *writer) need(height float64) bool {
	turn := w.y+height > w.bottom && w.y > margin
	if turn {
		w.turnPage()
	}
	return turn
}

// block sets the first of some blocks. The others say how much must stay on its page.
func (w *writer) block(blocks []outline.Block, f frame, listed *entry) {
	b := blocks[0]
	switch b.Kind {
	case outline.Heading:
		w.heading(b, w.opening(blocks[1:], f), listed)
	case outline.TableBlock:
		for _, part := range w.fit(b.Table, f) {
			w.table(part, f.left)
		}
	case outline.ChartBlock:
		w.chart(b)
	case outline.Rule:
		if len(blocks) > 1 && blocks[1].Kind != outline.Heading && !w.need(40) {
			w.rule(margin, w.y+6, 0.6, outline.Hairline)
			w.y += 18
		}
	case outline.Paragraph:
		if len(blocks) > 1 && b.Depth > 0 && blocks[1].Depth > 0 {
			f.gap /= 2
		}
		w.need(w.opening(blocks, f))
		w.paragraph(b, f)
	}
}

// opening returns the height that must fit on a page for blocks to start there. A heading stays
// with what follows it, and so does a short paragraph that introduces a table or a chart.
func (w *writer) opening(blocks []outline.Block, f frame) float64 {
	const mostKeptTogether = 4
	total := 0.0
	for i, b := range blocks[:min(len(blocks), mostKeptTogether)] {
		switch b.Kind {
		case outline.Heading:
			total += 3 * headingSizes[b.Level]
		case outline.TableBlock:
			return total + w.tableOpening(w.fit(b.Table, f)[0])
		case outline.ChartBlock:
			return total + w.chartHeight(b)
		default:
			introduces := i+1 < len(blocks) && (blocks[i+1].Kind == outline.TableBlock || blocks[i+1].Chart != nil)
			if !introduces || b.Depth > 0 || len(outline.Plain(b.Spans)) > 280 {
				return total + 2*regular(f.size, 0).height()
			}
			lines := w.setter.Wrap(b.Spans, typeset.Look{Size: f.size}, w.right-f.left)
			total += float64(len(lines))*regular(f.size, 0).height() + f.gap
		}
	}
	return total
}

func (w *writer) heading(b outline.Block, following float64, listed *entry) {
	l := bold(headingSizes[b.Level], w.doc.Accent)
	if b.Level > 1 {
		l.colour = outline.Ink
	}
	lines := w.setter.Wrap(b.Spans, l.Look, w.right-margin)
	above := l.Size * 0.9
	w.need(above + float64(len(lines))*l.height() + 6 + following)
	if w.y > margin {
		w.y += above
	}
	if listed != nil {
		listed.page = w.PageNo()
		w.SetLink(listed.link, w.y, -1)
	}
	if b.Level == 1 {
		// fpdf encodes a bookmark as Unicode only once one of our fonts is in use.
		w.run(w.setter.Fonts.Word(" ", typeface.Regular)[0], l.Size, false, l.colour, margin, w.y)
		w.Bookmark(printable(outline.Plain(b.Spans)), 0, w.y)
	}
	w.lines(lines, l, margin)
	w.y += l.Size * 0.36
}

// lines draws lines down the page, and over as many pages as they take.
func (w *writer) lines(lines []typeset.Line, l look, left float64) {
	for _, line := range lines {
		w.need(l.height())
		w.aligned(line, l, left, w.right)
		w.y += l.height()
	}
}

// aligned draws a line at the side where its paragraph starts.
func (w *writer) aligned(line typeset.Line, l look, left, right float64) {
	if line.Right {
		left = right - line.Width
	}
	w.line(line, l, left, w.y)
}

func (w *writer) paragraph(b outline.Block, f frame) {
	l, inset := regular(f.size, outline.Ink), indent*float64(b.Depth)*f.size/bodySize
	if b.Quoted {
		inset += indent
	}
	lines := w.setter.Wrap(b.Spans, l.Look, w.right-f.left-inset)
	left, right := f.left+inset, w.right
	if lines[0].Right {
		left, right = f.left, w.right-inset
	}
	for i, line := range lines {
		w.need(l.height())
		if len(lines)-i == 2 && i > 1 { // a last line does not go over alone
			w.need(2 * l.height())
		}
		if i == 0 && b.Item {
			w.marker(b, l, line.Right, left, right)
		}
		if b.Quoted {
			w.fill(f.left+2, w.y, 2.5, l.height()+0.2, w.doc.Colour)
		}
		w.aligned(line, l, left, right)
		w.y += l.height()
	}
	w.y += f.gap
}

func (w *writer) marker(b outline.Block, l look, onRight bool, left, right float64) {
	marker := "•"
	if b.List != 0 {
		marker = strconv.Itoa(b.Number) + "."
	}
	l.colour = w.doc.Accent
	if onRight {
		w.label(marker, l, right+6, w.y, margin, 0)
	} else {
		w.label(marker, l, left-6, w.y, margin, 1)
	}
}

// chartScale makes a chart's drawing as wide as the text, or smaller if it would be taller than a page.
func (w *writer) chartScale(d chart.Drawing) float64 {
	return min((w.right-margin)/(d.Width-2*chart.Edge), (w.bottom-margin-40)/d.Height)
}

func (w *writer) chartHeight(b outline.Block) float64 {
	d := b.Chart.Draw(chart.Width)
	return d.Height*w.chartScale(d) + 16
}

func (w *writer) chart(b outline.Block) {
	d := b.Chart.Draw(chart.Width)
	scale := w.chartScale(d)
	w.need(w.chartHeight(b))
	w.drawing(d, margin-chart.Edge*scale, w.y+2, scale)
	w.y += d.Height * scale
	if len(b.Spans) > 0 {
		w.paragraph(outline.Block{Spans: b.Spans}, frame{left: margin, size: 8})
	}
	w.y += 12
}

func (w *writer) remarks(remarks ...string) {
	for _, remark := range remarks {
		w.y += 4
		spans := []outline.Span{{Style: outline.Style{Muted: true}, Text: remark}}
		w.paragraph(outline.Block{Spans: spans}, frame{left: margin, size: noteSize})
	}
}

func (w *writer) appendix() {
	if len(w.doc.Notes) == 0 {
		return
	}
	if w.doc.Long() {
		w.need(w.bottom)
	}
	w.y += min(w.y-margin, 10)
	title := outline.Block{Level: 1, Spans: outline.Text(outline.AppendixTitle)}
	w.heading(title, 40, w.entries[len(w.doc.Blocks)])
	f := frame{left: margin + 24, size: noteSize, gap: 2}
	for i, note := range w.doc.Notes {
		blocks := note.Blocks()
		w.need(max(3*regular(noteSize, 0).height(), w.opening(blocks, f)) + 4)
		w.rule(margin, w.y, 0.4, outline.Hairline)
		w.y += 4
		w.SetLink(w.noteLinks[i], w.y-4, -1)
		w.label(strconv.Itoa(note.Number), bold(noteSize, w.doc.Accent), margin, w.y, margin, 0)
		for n := range blocks {
			w.block(blocks[n:], f, nil)
		}
		w.y += 2
	}
}
