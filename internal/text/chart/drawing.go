package chart

import (
	"slices"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// The widths, in CSS pixels, for which charts are laid out.
const (
	Width       = 720
	narrowWidth = 340
)

const (
	textSize  = 13
	smallSize = 11.5
	lineStep  = 16 // from one baseline to the next
)

// Edge is the empty space on either side of a drawing.
const Edge = 10

// A Drawing is a chart that has been laid out. Its boxes are painted first, then its strokes, then its texts.
type Drawing struct {
	Width, Height float64
	Boxes         []Box
	Strokes       []Stroke
	Texts         []Text
}

// A Point is measured from the top left corner.
type Point struct{ X, Y float64 }

// A Box is a filled rectangle.
type Box struct {
	Corner, Size Point
	Ink          Ink
	Round        bool   // it is the dot that fits the rectangle
	tip, link    string // for the SVG
}

// A Stroke is a line through points.
type Stroke struct {
	Points []Point
	Width  float64
	Ink    Ink
	Dashed bool
}

// Dash is the length of a dashed stroke's dashes, and of its gaps.
func (s Stroke) Dash() float64 { return 2 + s.Width }

// A Text is one line of words.
type Text struct {
	At    Point // on its baseline
	Words string
	Size  float64
	Align float64 // the part of its width that lies left of At: 0, 0.5 or 1
	Bold  bool
	Ink   Ink
}

// A layout fills a Drawing from the top down. The drawing's Height is how far it has come.
type layout struct {
	Chart
	Drawing
	labels []string // readable
}

// Draw lays the chart out at a width. The height follows from what it holds, since no label is cut to fit.
func (c Chart) Draw(width float64) Drawing {
	l := &layout{Chart: c, Drawing: Drawing{Width: width, Height: 2}}
	l.paragraph(untrusted.Line(c.Title, longestLabel), Text{Size: 15, Bold: true, Ink: plain})
	if c.Check() == nil {
		for _, label := range c.Labels {
			l.labels = append(l.labels, Readable(label))
		}
		l.paragraph(c.UnitCaption(), Text{Size: smallSize, Ink: soft})
		l.body()
		l.Height += 4
		l.paragraph(untrusted.Line(c.Note, 2*longestLabel), Text{Size: 11, Ink: soft})
	}
	l.Height += Edge
	return l.Drawing
}

func (l *layout) body() {
	if l.Kind == Cohort {
		l.grid()
		return
	}
	l.legend()
	if l.LiesOnSide(l.Width) {
		l.rows()
	} else {
		l.columns()
	}
}

func (l *layout) paragraph(words string, look Text) {
	size := look.Size
	if look.Bold {
		size *= 1.08
	}
	for _, line := range wrap(words, size, l.Width-2*Edge) {
		l.Height += look.Size + 5
		look.At, look.Words = Point{Edge, l.Height}, line
		l.Texts = append(l.Texts, look)
	}
}

func (l *layout) write(at Point, words string, size, align float64, ink Ink) {
	l.Texts = append(l.Texts, Text{At: at, Words: words, Size: size, Align: align, Ink: ink})
}

func (l *layout) rule(from, to Point, ink Ink) {
	l.Strokes = append(l.Strokes, Stroke{Points: []Point{from, to}, Width: 1, Ink: ink})
}

// fill paints a bar. One that is forecast is pale and has a dashed edge, which shows in black and white too.
func (l *layout) fill(b Box, forecast bool) {
	if forecast {
		left, top, right, bottom := b.Corner.X, b.Corner.Y, b.Corner.X+b.Size.X, b.Corner.Y+b.Size.Y
		outline := []Point{{left, bottom}, {left, top}, {right, top}, {right, bottom}, {left, bottom}}
		l.Strokes = append(l.Strokes, Stroke{Points: outline, Width: 1, Ink: b.Ink, Dashed: true})
		b.Ink.Opacity = ForecastOpacity
	}
	l.Boxes = append(l.Boxes, b)
}

// valueBox returns a box, still without a place, that tells and links to its value on the page.
func (l *layout) valueBox(series, position int, colour Colour) Box {
	s := l.Series[series]
	b := Box{Ink: Ink{colour, 1}, tip: l.labels[position] + ", " + Readable(s.Name) + ": " +
		l.Exact(*s.Values[position])}
	if l.IsForecast(series, position) {
		b.tip += " (not actual)"
	}
	if position < len(s.Links) {
		b.link = s.Links[position]
	}
	return b
}

// A key is one entry of the legend.
type key struct {
	name     string
	colour   Colour
	forecast bool
}

func (l *layout) keys() (keys []key) {
	repeatsTitle := len(l.Series) == 1 && !l.Series[0].Forecast && l.Title != ""
	if l.Kind != Waterfall && !repeatsTitle {
		for i, s := range l.Series {
			keys = append(keys, key{Readable(s.Name), l.SeriesColour(i), s.Forecast})
		}
	}
	if l.FirstForecast() < len(l.Labels) {
		if len(keys) == 0 {
			return []key{{"Actual", l.SeriesColour(0), false}, {"Forecast", l.SeriesColour(0), true}}
		}
		if !slices.ContainsFunc(keys, func(k key) bool { return k.name == "Forecast" }) {
			keys = append(keys, key{"Forecast", palette[maxSeries-1], true})
		}
	}
	return keys
}

func (l *layout) legend() {
	const swatch = 24
	x := l.Width
	for _, k := range l.keys() {
		width := swatch + textWidth(k.name, textSize)
		if x+width > l.Width-Edge {
			x = Edge
			l.Height += 21
		}
		ink := Ink{k.colour, 1}
		if l.Kind == Line {
			sample := []Point{{x, l.Height - 4}, {x + 19, l.Height - 4}}
			l.Strokes = append(l.Strokes, Stroke{Points: sample, Width: 2.5, Ink: ink, Dashed: k.forecast})
		} else {
			l.fill(Box{Corner: Point{x, l.Height - 10}, Size: Point{18, 11}, Ink: ink}, k.forecast)
		}
		for i, line := range wrap(k.name, textSize, l.Width-2*Edge-swatch) {
			l.Height += float64(min(i, 1) * lineStep)
			l.write(Point{x + swatch, l.Height}, line, textSize, 0, plain)
		}
		x += width + 14
	}
}
