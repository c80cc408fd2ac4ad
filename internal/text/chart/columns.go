package chart

import (
	"math"
	"slices"
	"strings"
)

const (
	labelSize = 12
	labelStep = 14 // from one baseline of a label to the next
	labelGap  = 6  // between neighbouring labels
)

// A plot is the area of an upright chart: labels across, values up.
type plot struct {
	*layout
	axis              Axis
	left, top, bottom float64
	slot              float64 // the width that each label has
}

func (p plot) x(position int) float64  { return p.left + p.slot*(float64(position)+0.5) }
func (p plot) y(value float64) float64 { return p.bottom - p.axis.share(value)*(p.bottom-p.top) }

func (l *layout) columns() {
	p := plot{layout: l, axis: l.Axis(), top: l.Height + 24}
	p.bottom = p.top + max(170, min(l.Width*0.3, 230))

	var ticks []float64
	var names []string
	for n := range int(math.Round((p.axis.High-p.axis.Low)/p.axis.Step)) + 1 {
		tick := (math.Round(p.axis.Low/p.axis.Step) + float64(n)) * p.axis.Step
		ticks = append(ticks, tick)
		names = append(names, l.Short(tick))
	}
	if p.axis.Low > 0 && p.axis.Step < p.axis.High/100 { // three digits would not tell the ticks apart
		for i, tick := range ticks {
			names[i] = l.Exact(tick)
		}
	}
	p.left = Edge + widest(names, labelSize) + 8
	right := l.Width - Edge
	p.slot = (right - p.left) / float64(len(l.Labels))
	for i, tick := range ticks {
		l.write(Point{p.left - 8, p.y(tick) + 4}, names[i], labelSize, 1, soft)
		l.Boxes = append(l.Boxes, Box{Corner: Point{p.left, p.y(tick) - 0.5},
			Size: Point{right - p.left, 1}, Ink: faint})
	}
	l.rule(Point{p.left, p.y(0)}, Point{right, p.y(0)}, Ink{Foreground, 0.5})

	if l.Kind == Line {
		p.lines()
	} else {
		p.bars()
	}
	p.writeLabels()
	l.paragraph(l.AxisCaption(), Text{Size: 11, Ink: soft})
}

// centred writes words around a point, and moves them in if they would leave the drawing.
func (p plot) centred(at Point, words string, size float64, ink Ink) {
	half := textWidth(words, size) / 2
	at.X = max(half, min(at.X, p.Width-half))
	p.write(at, words, size, 0.5, ink)
}

// writeLabels writes every label that fits, whole. Where not all do, it writes every second, or third, and so on.
func (p plot) writeLabels() {
	needed := 0.0
	for _, label := range p.labels {
		needed = max(needed, widest(strings.Fields(label), labelSize), textWidth(label, labelSize)/2.5)
	}
	every := int(math.Ceil((min(needed, p.Width/3) + labelGap) / p.slot))
	room := float64(every)*p.slot - labelGap + 0.01
	// Months look ragged if only some are broken, so all are broken alike.
	if p.inSequence() && widest(p.labels, labelSize) > room {
		room = min(room, needed+0.01)
	}
	tallest := 1
	for i := (len(p.labels) - 1) % every; i < len(p.labels); i += every { // the latest is always named
		lines := wrap(p.labels[i], labelSize, room)
		tallest = max(tallest, len(lines))
		for n, line := range lines {
			p.centred(Point{p.x(i), p.bottom + 18 + float64(n*labelStep)}, line, labelSize, soft)
		}
	}
	p.Height = p.bottom + 6 + float64(tallest*labelStep)
}

func (p plot) bars() {
	lanes := float64(p.lanes())
	width := min(p.slot*0.72/lanes, 72)
	left := func(s Span) float64 { return p.x(s.Position) + width*(float64(s.Series%p.lanes())-lanes/2) }

	spans := p.Spans()
	for i, s := range spans {
		box := p.valueBox(s.Series, s.Position, s.Colour)
		box.Corner = Point{left(s) + width*0.03, min(p.y(s.From), p.y(s.To))}
		box.Size = Point{width * 0.94, max(math.Abs(p.y(s.To)-p.y(s.From)), 0.75)}
		p.fill(box, p.IsForecast(s.Series, s.Position))
		if p.Kind == Waterfall && i+1 < len(spans) {
			p.rule(Point{left(s) + width, p.y(s.To)}, Point{left(spans[i+1]), p.y(s.To)}, Ink{Foreground, 0.4})
		}
	}

	room := p.slot - 2
	if lanes > 1 {
		room = width
	}
	captioned := p.captioned(spans)
	if slices.ContainsFunc(captioned, func(s Span) bool { return textWidth(p.Caption(s), smallSize) > room }) {
		return
	}
	for _, s := range captioned {
		p.centred(Point{left(s) + width/2, min(p.y(s.From), p.y(s.To)) - 6}, p.Caption(s), smallSize, plain)
	}
}

func (p plot) lines() {
	dot := min(6.5, max(3, p.slot/3))
	var captions []Point
	for k, s := range p.Series {
		ink := Ink{p.SeriesColour(k), 1}
		for i, v := range s.Values {
			if v == nil {
				continue
			}
			at, forecast := Point{p.x(i), p.y(*v)}, p.IsForecast(k, i)
			box := p.valueBox(k, i, ink.Colour)
			box.Corner, box.Size, box.Round = Point{at.X - dot/2, at.Y - dot/2}, Point{dot, dot}, true
			if forecast {
				box.Ink.Opacity = ForecastOpacity
			}
			p.Boxes = append(p.Boxes, box)
			if i > 0 && s.Values[i-1] != nil {
				p.extend(Stroke{Points: []Point{{p.x(i - 1), p.y(*s.Values[i-1])}, at}, Width: 2.25,
					Ink: ink, Dashed: forecast})
			}
			if p.Ends(k, i) {
				captions = p.captionPoint(k, i, captions)
			}
		}
	}
}

// Ends reports whether a value is the last of its line, or the last actual one: those that a reader looks for.
func (c Chart) Ends(series, position int) bool {
	later := c.Series[series].Values[position+1:]
	return position+1 == c.FirstForecast() || !slices.ContainsFunc(later, func(v *float64) bool { return v != nil })
}

// extend adds a stroke, as part of the one before if it carries on from it.
func (p plot) extend(next Stroke) {
	last := &p.Strokes[len(p.Strokes)-1]
	if last.Ink == next.Ink && last.Dashed == next.Dashed && last.Points[len(last.Points)-1] == next.Points[0] {
		last.Points = append(last.Points, next.Points[1])
		return
	}
	p.Strokes = append(p.Strokes, next)
}

// captionPoint writes a value above its point, or below if another line runs just above.
// It leaves out a caption that would cover one of those written before, and returns all their places.
func (p plot) captionPoint(series, position int, written []Point) []Point {
	value := *p.Series[series].Values[position]
	at := Point{p.x(position), p.y(value) - 10}
	for _, other := range p.Series {
		v := other.Values[position]
		if v != nil && *v > value && p.y(value)-p.y(*v) < 26 && p.y(value)+22 < p.bottom {
			at.Y = p.y(value) + 19
		}
	}
	covers := func(other Point) bool { return math.Abs(other.X-at.X) < 46 && math.Abs(other.Y-at.Y) < 13 }
	if slices.ContainsFunc(written, covers) {
		return written
	}
	p.centred(at, p.Short(value), smallSize, plain)
	return append(written, at)
}
