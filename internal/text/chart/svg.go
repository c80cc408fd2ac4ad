package chart

import (
	"encoding/xml"
	"fmt"
	"strings"
)

// SVG returns the chart as an element for a page. It has no script, style or link,
// and its text and rules take the page's text colour, so it suits light and dark.
func (c Chart) SVG() string {
	var s svg
	c.draw(&s)
	return s.element(c, "chart", Width, Height)
}

// NarrowSVG is SVG for the width of a phone.
func (c Chart) NarrowSVG() string {
	var s svg
	height := c.drawNarrow(&s)
	return s.element(c, "chart upright", narrowWidth, height)
}

func (s *svg) element(c Chart, class string, width, height float64) string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="%s" viewBox="0 0 %g %g" role="img" aria-label="%s" font-family="system-ui, sans-serif">%s</svg>`,
		class, width, height, escape(c.Title+". "+c.Summary()), s.String())
}

type svg struct{ strings.Builder }

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

func paint(with ink) string {
	if with.colour.A == 0 {
		return "currentColor"
	}
	return fmt.Sprintf("#%02x%02x%02x", with.colour.R, with.colour.G, with.colour.B)
}

func (s *svg) line(points []point, width float64, with ink) {
	s.WriteString(`<polyline points="`)
	for _, p := range points {
		fmt.Fprintf(s, "%.1f,%.1f ", p.x, p.y)
	}
	fmt.Fprintf(s, `" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round" opacity="%g" pointer-events="none"/>`, paint(with), width, with.opacity)
}

func (s *svg) box(corner, size point, with ink, tip string) {
	fmt.Fprintf(s, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s">`, corner.x, corner.y, size.x, size.y, paint(with))
	if tip != "" {
		s.WriteString("<title>" + escape(tip) + "</title>")
	}
	s.WriteString("</rect>")
}

func (s *svg) text(at point, text string, size, align float64, with ink) {
	anchor := [...]string{"start", "middle", "end"}[int(align*2)]
	fmt.Fprintf(s, `<text x="%.1f" y="%.1f" font-size="%g" text-anchor="%s" fill="%s" opacity="%g">%s</text>`,
		at.x, at.y, size, anchor, paint(with), with.opacity, escape(text))
}
