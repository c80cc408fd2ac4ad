package chart

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// SVG returns the chart as an element for a page. It has no script or style, and its
// text and rules take the page's text colour, so it suits light and dark.
func (c Chart) SVG() string { return c.svg("chart", Width) }

// NarrowSVG is SVG for the width of a phone.
func (c Chart) NarrowSVG() string { return c.svg("chart upright", narrowWidth) }

func (c Chart) svg(class string, width float64) string {
	d := c.Draw(width)
	role := "img"
	if slices.ContainsFunc(d.Boxes, Box.linked) {
		role = "group" // a screen reader does not look inside an image
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" class="%s" viewBox="0 0 %g %g"`, class, d.Width, d.Height)
	fmt.Fprintf(&b, ` role="%s" aria-label="%s" font-family="Arial, sans-serif">`, role,
		escape(c.Title+". "+c.Summary()))
	for _, box := range d.Boxes {
		b.WriteString(box.svg())
	}
	b.WriteString(`<g pointer-events="none">`)
	for _, stroke := range d.Strokes {
		b.WriteString(stroke.svg())
	}
	for _, text := range d.Texts {
		b.WriteString(text.svg())
	}
	return b.String() + "</g></svg>"
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

// paint returns the attributes that lay an ink on as a "fill" or a "stroke".
func (i Ink) paint(as string) string {
	colour := "#" + i.Colour.Hex()
	if i.Colour == Foreground {
		colour = "currentColor"
	}
	return fmt.Sprintf(`%s="%s" opacity="%.2g"`, as, colour, i.Opacity)
}

// linked reports whether the box leads to a page of the app. Any other address is ignored.
func (b Box) linked() bool {
	return strings.HasPrefix(b.link, "/") && !strings.HasPrefix(b.link, "//")
}

func (b Box) svg() string {
	element := fmt.Sprintf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" %s`,
		b.Corner.X, b.Corner.Y, b.Size.X, b.Size.Y, b.Ink.paint("fill"))
	if b.Round {
		element += fmt.Sprintf(` rx="%.1f" stroke="transparent" stroke-width="14"`, b.Size.X/2) // easier to point at
	}
	if b.tip == "" {
		return element + "/>"
	}
	element += "><title>" + escape(b.tip) + "</title></rect>"
	if b.linked() {
		return fmt.Sprintf(`<a href="%s" aria-label="%s">%s</a>`, escape(b.link), escape(b.tip), element)
	}
	return element
}

func (s Stroke) svg() string {
	var points []string
	for _, p := range s.Points {
		points = append(points, fmt.Sprintf("%.1f,%.1f", p.X, p.Y))
	}
	dashes := ""
	if s.Dashed {
		dashes = fmt.Sprintf(` stroke-dasharray="%g"`, s.Dash())
	}
	return fmt.Sprintf(`<polyline points="%s" fill="none" %s stroke-width="%g" stroke-linejoin="round"%s/>`,
		strings.Join(points, " "), s.Ink.paint("stroke"), s.Width, dashes)
}

func (t Text) svg() string {
	anchor := [...]string{"start", "middle", "end"}[int(t.Align*2)]
	weight := ""
	if t.Bold {
		weight = ` font-weight="bold"`
	}
	return fmt.Sprintf(`<text x="%.1f" y="%.1f" font-size="%g" text-anchor="%s" %s%s>%s</text>`,
		t.At.X, t.At.Y, t.Size, anchor, t.Ink.paint("fill"), weight, escape(t.Words))
}
