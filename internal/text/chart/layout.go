package chart

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// Width and Height are a chart's size in CSS pixels.
const (
	Width  = 720
	Height = 400
)

const (
	textSize  = 13
	charWidth = 7.2 // a generous average at textSize
	margin    = 16
)

type point struct{ x, y float64 }

// An ink is a series' colour or, with none, the colour of the text around the chart.
type ink struct {
	colour  color.RGBA
	opacity float64
}

// seriesInk gives colours that stand out on both white and near-black.
func seriesInk(i int) ink {
	colours := [maxSeries]color.RGBA{{47, 125, 225, 255}, {214, 106, 20, 255}, {22, 150, 110, 255}, {170, 95, 205, 255}, {220, 70, 110, 255}, {125, 135, 145, 255}}
	return ink{colours[i], 1}
}

// A canvas is something that a chart can be drawn on.
type canvas interface {
	line(points []point, width float64, with ink)
	box(corner, size point, with ink, tip string)
	// text puts the baseline at a point; align is 0 for its start, 0.5 for its middle, 1 for its end.
	text(at point, text string, size, align float64, with ink)
}

var plain, soft = ink{opacity: 1}, ink{opacity: 0.75}

func (c Chart) draw(on canvas) {
	on.text(point{margin, 26}, untrusted.Line(c.Title, 72), 17, 0, plain)
	on.text(point{margin, Height - 10}, untrusted.Line(c.Note, 110), 11, 0, soft)
	x := float64(margin)
	for i, s := range c.Series {
		name := untrusted.Line(strings.ReplaceAll(s.Name, "_", " "), 96/len(c.Series)-5)
		on.box(point{x, 41}, point{11, 11}, seriesInk(i), "")
		on.text(point{x + 16, 51}, name, textSize, 0, plain)
		x += 32 + charWidth*float64(utf8.RuneCountInString(name))
	}
	c.plot(on, 68, Width-28, 72, Height-56)
}

// plot draws the axes, the labels and the values between the given edges.
func (c Chart) plot(on canvas, left, right, top, bottom float64) {
	first, last, step := c.axis()
	y := func(v float64) float64 { return bottom - (v/step-first)/(last-first)*(bottom-top) }
	for n := first; n <= last; n++ {
		rule := ink{opacity: 0.15}
		if n == 0 {
			rule.opacity = 0.6
		}
		on.line([]point{{left, y(n * step)}, {right, y(n * step)}}, 1, rule)
		on.text(point{left - 8, y(n*step) + 4}, compact(n*step), textSize, 1, soft)
	}

	slot := (right - left) / float64(len(c.Labels))
	middle := func(i int) float64 { return left + slot*(float64(i)+0.5) }
	longest := 1
	for _, label := range c.Labels {
		longest = max(longest, min(10, utf8.RuneCountInString(label)))
	}
	every := int(math.Ceil((float64(longest)*charWidth + 8) / slot))
	if c.Kind == Bar && len(c.Labels) <= 16 && every > 1 {
		// Bars are often of things with no order, whose names cannot be inferred: alternate two lines.
		for i, label := range c.Labels {
			on.text(point{middle(i), bottom + 17 + float64(i%2)*14}, untrusted.Line(label, int(2*slot/charWidth)), textSize-1, 0.5, soft)
		}
	} else {
		for i := 0; i < len(c.Labels); i += every {
			on.text(point{middle(i), bottom + 20}, untrusted.Line(c.Labels[i], max(longest, int(slot/charWidth))), textSize, 0.5, soft)
		}
	}

	for k, s := range c.Series {
		var run []point
		for i, v := range s.Values {
			if v == nil {
				continue
			}
			at, tip := point{middle(i), y(*v)}, c.Labels[i]+", "+s.Name+": "+strconv.FormatFloat(*v, 'f', -1, 64)
			if c.Kind == Bar {
				width := min(slot*0.8/float64(len(c.Series)), 64)
				on.box(point{at.x + width*(float64(k)-float64(len(c.Series))/2), min(at.y, y(0))}, point{width * 0.94, math.Abs(at.y - y(0))}, seriesInk(k), tip)
				continue
			}
			dot := min(6, max(2.5, slot/3))
			on.box(point{at.x - dot/2, at.y - dot/2}, point{dot, dot}, seriesInk(k), tip)
			if run = append(run, at); i == len(s.Values)-1 || s.Values[i+1] == nil {
				on.line(run, 2.5, seriesInk(k))
				run = nil
			}
		}
	}
}

// axis returns the range of the vertical axis in round steps. It always includes zero.
func (c Chart) axis() (first, last, step float64) {
	var low, high float64
	for _, s := range c.Series {
		for _, v := range s.Values {
			if v != nil {
				low, high = min(low, *v), max(high, *v)
			}
		}
	}
	if high-low < 1e-12 {
		high = 1
	}
	unit := math.Pow10(int(math.Floor(math.Log10((high - low) / 6))))
	for _, n := range []float64{1, 2, 5, 10} {
		if step = n * unit; (high-low)/step <= 6 {
			break
		}
	}
	return math.Floor(low / step), math.Ceil(high / step), step
}

func compact(v float64) string {
	if v == 0 {
		return "0"
	}
	suffix := ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if math.Abs(v) >= 1000 {
			v, suffix = v/1000, next
		}
	}
	return strconv.FormatFloat(v, 'g', 6, 64) + suffix
}
