package prose

import (
	"html"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
)

var numeral = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

// A Highlighter writes text as HTML, and points out where a figure stands in it.
// It only guides the eye: package figure has already decided what the figure rests on.
type Highlighter struct {
	value, step float64
	scales      []float64
}

// Highlight looks for a figure in a text: as written, or else in another unit such as thousands, or else before it was rounded.
func Highlight(figure, in string) Highlighter {
	digits := numeral.FindString(figure)
	if digits == "" {
		return Highlighter{}
	}
	_, decimals, _ := strings.Cut(digits, ".")
	h := Highlighter{value: valueOf(digits), step: math.Pow10(-len(decimals)), scales: []float64{1}}
	if slices.ContainsFunc(numeral.FindAllString(in, -1), h.matches) {
		return h
	}
	h.scales = []float64{100, 1e3, 1e6, 1e-3, 1e-6, 1e-9}
	if decimals == "" && h.value >= 1000 && !slices.ContainsFunc(numeral.FindAllString(in, -1), h.matches) {
		whole := strings.ReplaceAll(digits, ",", "")
		h.step, h.scales = math.Pow10(min(len(whole)-len(strings.TrimRight(whole, "0")), len(whole)-2)), []float64{1, 1e3}
	}
	return h
}

func valueOf(digits string) float64 {
	value, _ := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	return value
}

func (h Highlighter) matches(digits string) bool {
	for _, scale := range h.scales {
		if math.Abs(valueOf(digits)*scale-h.value) <= h.step/2 {
			return true
		}
	}
	return false
}

func (h Highlighter) html(text string) string {
	if h.scales == nil {
		return html.EscapeString(text)
	}
	var b strings.Builder
	done := 0
	for _, at := range numeral.FindAllStringIndex(text, -1) {
		if digits := text[at[0]:at[1]]; h.matches(digits) {
			before := strings.TrimRight(text[done:at[0]], "$€£¥")
			b.WriteString(html.EscapeString(before) + "<mark>" + text[done+len(before):at[1]] + "</mark>")
			done = at[1]
		}
	}
	return b.String() + html.EscapeString(text[done:])
}

// Line renders a short text.
func (h Highlighter) Line(text string) templ.Component { return templ.Raw(h.html(text)) }

// Passage renders a document's text as it was read: paragraphs, headings, and rows whose cells are set apart by " | ".
func (h Highlighter) Passage(text string) templ.Component {
	var b strings.Builder
	closing := ""
	begin := func(start, end string) bool {
		if closing == end {
			return false
		}
		b.WriteString(closing + start)
		closing = end
		return true
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		switch title := strings.TrimLeft(line, "#"); {
		case strings.Trim(line, " \t") == "":
			begin("", "")
		case isRule(line):
		case title != line && strings.HasPrefix(title, " "):
			begin("", "")
			b.WriteString("<p><strong>" + h.html(title) + "</strong></p>")
		case strings.Contains(line, " | "):
			begin(tableStart, tableEnd)
			if inner, ok := strings.CutPrefix(line, "|"); ok {
				line = strings.TrimSuffix(inner, "|")
			}
			tag := "td>"
			if i+1 < len(lines) && isRule(lines[i+1]) {
				tag = "th>"
			}
			b.WriteString("<tr>")
			for cell := range strings.SplitSeq(line, "|") {
				b.WriteString("<" + tag + h.html(strings.TrimSpace(cell)) + "</" + tag)
			}
			b.WriteString("</tr>")
		default:
			if !begin("<p>", "</p>") {
				b.WriteString("<br>")
			}
			b.WriteString(h.html(line))
		}
	}
	return templ.Raw(b.String() + closing)
}

// isRule reports whether a line is the one under a Markdown table's head.
func isRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "--") && strings.Trim(line, "|-: \r") == ""
}
