package pdf

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
	"github.com/cabinet/cabinet/internal/text/typeface"
)

// A look is the size, weight and colour of a paragraph or a cell.
type look struct {
	typeset.Look
	colour chart.Colour
}

func regular(size float64, colour chart.Colour) look { return look{typeset.Look{Size: size}, colour} }
func bold(size float64, colour chart.Colour) look {
	return look{typeset.Look{Size: size, Bold: true}, colour}
}

// height returns the distance from one line to the next.
func (l look) height() float64 {
	if l.Size > 13 {
		return l.Size * 1.22
	}
	return l.Size * 1.42
}

func (w *writer) fill(x, y, width, height float64, colour chart.Colour) {
	w.SetFillColor(colour.RGB())
	w.Rect(x, y, width, height, "F")
}

// rule draws a line from a point to the right margin.
func (w *writer) rule(x, y, thickness float64, colour chart.Colour) {
	w.fill(x, y-thickness/2, w.right-x, thickness, colour)
}

// line draws a line of text whose top is at y.
func (w *writer) line(line typeset.Line, l look, x, y float64) {
	baseline := y + (l.height()+l.Size*0.7)/2
	for _, p := range line.Pieces {
		span, colour, rise := p.Span, l.colour, 0.0
		switch {
		case span.Role == outline.Mark:
			colour = outline.Warning
		case span.Role == outline.Reference:
			colour, rise = w.doc.Accent, l.Size*0.34
		case span.URL != "":
			colour = w.doc.Accent
		case span.Muted:
			colour = outline.Muted
		}
		if span.Marked {
			w.fill(x, baseline-l.Size*0.9, p.Points(), l.Size*1.18, outline.Highlight)
		}
		w.run(p.Run, p.Size, p.Bold, colour, x, baseline-rise)
		if span.Strike {
			w.fill(x, baseline-p.Size*0.32, p.Points(), 0.6, colour)
		}
		if span.URL != "" {
			w.fill(x, baseline+1.3, p.Points(), 0.4, colour)
			w.LinkString(x, y, p.Points(), l.height(), span.URL)
		} else if span.Note > 0 {
			w.Link(x, y, p.Points(), l.height(), w.noteLinks[span.Note-1])
		}
		x += p.Points()
	}
}

// label draws the first line of some words. Align is 0 to start at x, and 1 to end there.
func (w *writer) label(words string, l look, x, y, width, align float64) {
	lines := w.setter.Wrap(outline.Text(words), l.Look, width)
	w.line(lines[0], l, x-align*lines[0].Width, y)
	if len(lines) > 1 {
		w.label("…", l, x+(1-align)*lines[0].Width, y, width, 0)
	}
}

func (w *writer) run(run typeface.Run, size float64, heavy bool, colour chart.Colour, x, baseline float64) {
	if !w.embedded[run.Font] {
		w.embedded[run.Font] = true
		w.AddUTF8FontFromBytes(run.Font.Name, "", slices.Clone(run.Font.Data)) // fpdf writes to what it is given
	}
	w.SetFont(run.Font.Name, "", size)
	w.SetFillColor(colour.RGB())
	w.SetTextColor(colour.RGB())
	if heavy && run.Font.Name != string(typeface.Bold) { // the other fonts have one weight, so their edges are inked
		w.SetDrawColor(colour.RGB())
		w.SetLineWidth(size * 0.025)
		w.SetTextRenderingMode(2)
		defer w.SetTextRenderingMode(0)
	}
	if !run.Font.Shaped() {
		w.Text(x, baseline, run.Text)
		return
	}
	// Joined letters are drawn by private codes, so the words are given too, for searching and copying.
	var actual strings.Builder
	for _, unit := range utf16.Encode([]rune(run.Text)) {
		fmt.Fprintf(&actual, "%04X", unit)
	}
	w.RawWriteStr("/Span <</ActualText <FEFF" + actual.String() + ">>> BDC")
	for _, glyph := range run.Glyphs() {
		w.Text(x+glyph.X*size, baseline+glyph.Y*size, string(glyph.Code()))
	}
	w.RawWriteStr("EMC")
}

// logo draws the company's logo within a box, and returns its width.
func (w *writer) logo(x, y, width, height float64) float64 {
	if w.doc.Logo == nil {
		return 0
	}
	options := fpdf.ImageOptions{ImageType: "PNG"}
	w.RegisterImageOptionsReader("logo", options, bytes.NewReader(w.doc.Logo.PNG))
	fitWidth, fitHeight := w.doc.Logo.Fit(width, height)
	w.ImageOptions("logo", x, y+(height-fitHeight)/2, fitWidth, fitHeight, false, options, 0, "")
	return fitWidth
}

// drawing draws a chart as vectors, with its top left corner at a point.
func (w *writer) drawing(d chart.Drawing, left, top, scale float64) {
	for _, b := range d.Boxes {
		x, y := left+b.Corner.X*scale, top+b.Corner.Y*scale
		if b.Round {
			radius := b.Size.X * scale / 2
			w.SetFillColor(b.Ink.OnWhite().RGB())
			w.Circle(x+radius, y+radius, radius, "F")
		} else {
			w.fill(x, y, b.Size.X*scale, b.Size.Y*scale, b.Ink.OnWhite())
		}
	}
	w.SetLineJoinStyle("round")
	for _, s := range d.Strokes {
		w.SetDrawColor(s.Ink.OnWhite().RGB())
		w.SetLineWidth(s.Width * scale)
		if s.Dashed {
			w.SetDashPattern([]float64{s.Dash() * scale}, 0)
		}
		w.MoveTo(left+s.Points[0].X*scale, top+s.Points[0].Y*scale)
		for _, p := range s.Points[1:] {
			w.LineTo(left+p.X*scale, top+p.Y*scale)
		}
		w.DrawPath("D")
		w.SetDashPattern(nil, 0)
	}
	for _, t := range d.Texts {
		style := typeface.Regular
		if t.Bold {
			style = typeface.Bold
		}
		runs, size := w.setter.Fonts.Line(t.Words, style), t.Size*scale
		x := left + t.At.X*scale - t.Align*typeface.Width(runs)*size
		for _, run := range runs {
			w.run(run, size, t.Bold, t.Ink.OnWhite(), x, top+t.At.Y*scale)
			x += run.Width * size
		}
	}
}
