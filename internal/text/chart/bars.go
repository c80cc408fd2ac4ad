package chart

import (
	"math"
	"slices"
	"strings"
)

// A Span is one value as a bar: where it starts and ends on the axis of values.
type Span struct {
	Series, Position int
	From, To         float64
	Colour           Colour
}

// Spans returns a bar for each value. A stacked bar starts where the one below it ends,
// and a waterfall's change starts at the balance before it.
func (c Chart) Spans() (spans []Span) {
	var balance float64
	for i := range c.Labels {
		var above, below float64
		for k, s := range c.Series {
			if s.Values[i] == nil {
				continue
			}
			value := *s.Values[i]
			span := Span{Series: k, Position: i, Colour: c.SeriesColour(k)}
			switch {
			case c.Kind == Stacked && value >= 0:
				span.From = above
				above += value
			case c.Kind == Stacked:
				span.From = below
				below += value
			case c.Kind == Waterfall && c.IsTotal(i):
				span.Colour = c.balanceColour()
			case c.Kind == Waterfall && value >= 0:
				span.From, span.Colour = balance, Rise
			case c.Kind == Waterfall:
				span.From, span.Colour = balance, Fall
			}
			span.To = span.From + value
			balance = span.To
			spans = append(spans, span)
		}
	}
	return spans
}

// Caption returns what is written beside a bar: its value, or the sum of its stack.
func (c Chart) Caption(s Span) string {
	value := *c.Series[s.Series].Values[s.Position]
	if c.Kind == Stacked {
		value = 0
		for _, series := range c.Series {
			if v := series.Values[s.Position]; v != nil {
				value += *v
			}
		}
	}
	if c.Kind == Waterfall && !c.IsTotal(s.Position) && value > 0 {
		return "+" + c.Short(value)
	}
	return c.Short(value)
}

// captioned returns the spans that carry a caption. Of a stack, that is the one that reaches highest.
func (c Chart) captioned(spans []Span) (chosen []Span) {
	for _, s := range spans {
		last := len(chosen) - 1
		if c.Kind != Stacked || last < 0 || chosen[last].Position != s.Position {
			chosen = append(chosen, s)
		} else if s.To > chosen[last].To {
			chosen[last] = s
		}
	}
	return chosen
}

// lanes is how many bars stand side by side at each label.
func (c Chart) lanes() int {
	if c.Kind == Bar {
		return len(c.Series)
	}
	return 1
}

// An Axis is a range of values whose ends are multiples of a round step.
type Axis struct{ Low, High, Step float64 }

// Axis returns the range of the values. It includes zero, except in a waterfall
// whose changes would be slivers beside its balances.
func (c Chart) Axis() Axis {
	var low, high float64
	lowestBalance := math.Inf(1)
	for _, s := range c.Spans() {
		low, high = min(low, s.To), max(high, s.To)
		lowestBalance = min(lowestBalance, s.To)
	}
	if moved := high - lowestBalance; c.Kind == Waterfall && moved > 0 && moved < high/5 {
		low = lowestBalance - moved*0.6
	}
	if high-low < 1e-12 {
		high = low + 1
	}
	unit := math.Pow10(int(math.Floor(math.Log10((high - low) / 6))))
	var step float64
	for _, n := range []float64{1, 2, 5, 10} {
		step = n * unit
		if (high-low)/step <= 6 {
			break
		}
	}
	return Axis{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
}

// share returns how far up the axis a value lies, from 0 to 1.
func (a Axis) share(value float64) float64 { return (max(value, a.Low) - a.Low) / (a.High - a.Low) }

// AxisCaption returns the warning that an axis which leaves out zero needs, or nothing.
func (c Chart) AxisCaption() string {
	if low := c.Axis().Low; low > 0 {
		return "The axis starts at " + c.Exact(low) + ", not at zero."
	}
	return ""
}

// LiesOnSide reports whether the bars run across at a width, because their labels would not fit under them.
func (c Chart) LiesOnSide(width float64) bool {
	if c.Kind == Line || c.Kind == Cohort || c.inSequence() {
		return false
	}
	slot := (width-80)/float64(len(c.Labels)) - labelGap
	return slices.ContainsFunc(c.Labels, func(label string) bool {
		label = Readable(label)
		return widest(strings.Fields(label), labelSize) > slot || len(wrap(label, labelSize, slot)) > 2
	})
}

// rows draws the bars on their side, each with its whole name and its value.
func (l *layout) rows() {
	const thickness, gap, captionRoom = 15, 9, 62
	nameWidth := min(widest(l.labels, labelSize)+1, l.Width*0.36)
	left, axis := Edge+nameWidth+10, l.Axis()
	x := func(value float64) float64 { return left + axis.share(value)*(l.Width-left-captionRoom) }

	l.Height += 12
	start, bars := l.Height, float64(l.lanes()*thickness)
	tops := make([]float64, len(l.labels))
	for i, label := range l.labels {
		lines := wrap(label, labelSize, nameWidth)
		words := float64(len(lines) * labelStep)
		height := max(words, bars)
		for n, line := range lines {
			baseline := l.Height + (height-words)/2 + float64(n*labelStep) + 11
			l.write(Point{left - 10, baseline}, line, labelSize, 1, plain)
		}
		tops[i] = l.Height + (height-bars)/2
		l.Height += height + gap
	}
	top := func(s Span) float64 { return tops[s.Position] + float64(s.Series%l.lanes()*thickness) }

	spans := l.Spans()
	for _, s := range spans {
		box := l.valueBox(s.Series, s.Position, s.Colour)
		box.Corner = Point{min(x(s.From), x(s.To)), top(s)}
		box.Size = Point{max(math.Abs(x(s.To)-x(s.From)), 0.75), thickness - 1}
		l.fill(box, l.IsForecast(s.Series, s.Position))
	}
	for _, s := range l.captioned(spans) {
		l.write(Point{max(x(s.From), x(s.To)) + 5, top(s) + 11}, l.Caption(s), smallSize, 0, plain)
	}
	l.rule(Point{x(0), start - 3}, Point{x(0), l.Height - gap + 3}, Ink{Foreground, 0.5})
	l.paragraph(l.AxisCaption(), Text{Size: 11, Ink: soft})
}
