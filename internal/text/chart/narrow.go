package chart

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	narrowWidth = 340
	narrowEdge  = 10
	mostRows    = 24 // bars that are laid on their side
)

// drawNarrow lays the chart out for a phone, and returns its height.
func (c Chart) drawNarrow(on canvas) (y float64) {
	write := func(text string, width int, size float64, with ink) {
		for _, line := range wrap(text, width) {
			y += size + 5
			on.text(point{narrowEdge, y}, line, size, 0, with)
		}
	}
	y = 4
	write(c.Title, 38, 15, plain)
	x := math.Inf(1)
	for i, s := range c.Series {
		name := untrusted.Line(strings.ReplaceAll(s.Name, "_", " "), 40)
		width := 28 + charWidth*float64(utf8.RuneCountInString(name))
		if x+width > narrowWidth {
			x, y = narrowEdge, y+21
		}
		on.box(point{x, y - 10}, point{11, 11}, seriesInk(i), "")
		on.text(point{x + 16, y}, name, textSize, 0, plain)
		x += width
	}
	if c.Kind == Bar && len(c.Labels)*len(c.Series) <= mostRows {
		y = c.rows(on, y+4) + 8
	} else {
		c.plot(on, 52, narrowWidth-22, y+20, y+200)
		y += 236
	}
	write(c.Note, 54, 11, soft)
	return y + narrowEdge
}

// rows draws the bars on their side, each under its whole name and with its value, and returns where they end.
func (c Chart) rows(on canvas, y float64) float64 {
	first, last, step := c.axis()
	x := func(v float64) float64 { return narrowEdge + (v/step-first)/(last-first)*(narrowWidth-2*narrowEdge-56) }
	for i, label := range c.Labels {
		y += 21
		on.text(point{narrowEdge, y}, untrusted.Line(label, 44), textSize, 0, soft)
		for k, s := range c.Series {
			if y += 15; s.Values[i] != nil {
				v := *s.Values[i]
				rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
				on.box(point{min(x(v), x(0)), y - 10}, point{math.Abs(x(v) - x(0)), 11}, seriesInk(k), "")
				on.text(point{max(x(v), x(0)) + 6, y}, compact(rounded), textSize-1, 0, plain)
			}
		}
	}
	return y
}

// wrap breaks a text over at most two lines.
func wrap(text string, width int) []string {
	words, first := strings.Fields(text), ""
	for len(words) > 0 && (first == "" || utf8.RuneCountInString(first+words[0]) <= width) {
		first, words = first+words[0]+" ", words[1:]
	}
	if len(words) == 0 {
		return []string{untrusted.Line(first, width)}
	}
	return []string{untrusted.Line(first, width), untrusted.Line(strings.Join(words, " "), width)}
}
