package web

import (
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/text/render/outline"
)

func (w *writer) blocks(blocks []outline.Block) {
	var lists []outline.Block // the item that is open at each depth
	closeDownTo := func(depth int) {
		for len(lists) > depth {
			w.printf("</li></%s>\n", listTag(lists[len(lists)-1]))
			lists = lists[:len(lists)-1]
		}
	}
	for position, b := range blocks {
		closeDownTo(b.Depth)
		if b.Item && len(lists) == b.Depth && lists[b.Depth-1].List != b.List {
			closeDownTo(b.Depth - 1)
		}
		switch {
		case !b.Item:
		case len(lists) == b.Depth:
			w.WriteString("</li><li>")
		case b.List != 0:
			w.printf(`<ol start="%d" dir="auto"><li>`, b.Number)
			lists = append(lists, b)
		default:
			w.WriteString(`<ul dir="auto"><li>`)
			lists = append(lists, b)
		}
		w.block(b, position)
	}
	closeDownTo(0)
}

func listTag(item outline.Block) string {
	if item.List != 0 {
		return "ol"
	}
	return "ul"
}

func (w *writer) block(b outline.Block, position int) {
	switch b.Kind {
	case outline.Heading:
		w.printf(`<h%d id="section-%d" dir="auto">%s</h%[1]d>`, b.Level+1, position, w.inline(b.Spans))
	case outline.Rule:
		w.WriteString("<hr>")
	case outline.TableBlock:
		w.splitTable(b.Table)
	case outline.ChartBlock:
		w.printf("<figure>%s%s<figcaption>%s", b.Chart.SVG(), b.Chart.NarrowSVG(), w.inline(b.Spans))
		w.WriteString("<details><summary>The chart's values</summary>")
		w.splitTable(outline.ChartTable(b.Chart))
		w.WriteString("</details></figcaption></figure>")
	case outline.Paragraph:
		attributes := ""
		if b.Depth == 0 { // a list takes its direction from its first item
			attributes = ` dir="auto"`
		}
		if b.Quoted {
			attributes += ` class="quoted"`
		}
		w.printf("<p%s>%s</p>", attributes, w.inline(b.Spans))
	}
	w.WriteString("\n")
}

// splitTable splits a table that is wider than the page by columns, so that none hides behind a scroll bar or is
// cut off in print. The widths are those of page.css, in pixels, less the wider padding of its cells.
func (w *writer) splitTable(t *outline.Table) {
	const pageWidth, letterSize, morePadding = 792, 14, 6
	for _, part := range w.setter.Fit(t, float64(pageWidth-morePadding*min(len(t.Right), 12)), letterSize) {
		w.table(part.Table)
	}
}

func (w *writer) table(t *outline.Table) {
	w.WriteString(`<div class="table"><table>`)
	for number, row := range t.Rows {
		tag := "td"
		switch {
		case number == 0:
			tag = "th"
			w.WriteString("<thead><tr>")
		case t.IsTotal(number):
			w.WriteString(`<tr class="total">`)
		default:
			w.WriteString("<tr>")
		}
		for column, cell := range row {
			class := ""
			if t.Right[column] {
				class = ` class="right"`
			}
			w.printf("<%s%s>%s</%[1]s>", tag, class, w.inline(cell))
		}
		w.WriteString("</tr>\n")
		if number == 0 {
			w.WriteString("</thead><tbody>")
		}
	}
	w.WriteString("</tbody></table></div>")
}

func (w *writer) inline(spans []outline.Span) string {
	var b strings.Builder
	for i := 0; i < len(spans); i++ {
		s := spans[i]
		if s.Evidence == nil || s.Role != outline.Words || i+1 == len(spans) {
			b.WriteString(w.span(s))
			continue
		}
		// A line may break after a button, which would leave a comma or a full stop to start the next.
		next := spans[i+1]
		rest := strings.TrimLeft(next.Text, ".,;:)%")
		stop := next
		stop.Text, next.Text = next.Text[:len(next.Text)-len(rest)], rest
		if stop.Text == "" || next.Evidence != nil {
			b.WriteString(w.span(s))
			continue
		}
		b.WriteString(`<span class="whole">` + w.span(s) + w.span(stop) + "</span>" + w.span(next))
		i++
	}
	return b.String()
}

func (w *writer) span(s outline.Span) string {
	text := strings.ReplaceAll(escape(s.Text), "\n", "<br>")
	switch {
	case text == "":
		return ""
	case s.Role == outline.Reference:
		return fmt.Sprintf(`<sup><a href="#note-%d" aria-label="Note %[1]d">%[1]d</a></sup>`, s.Note)
	case s.Role == outline.Mark:
		return `<mark class="flag">` + text + "</mark>"
	}
	wrap := func(wanted bool, tag, attributes string) {
		if wanted {
			text = "<" + tag + attributes + ">" + text + "</" + tag + ">"
		}
	}
	wrap(s.Marked, "mark", "")
	wrap(s.Whole, "span", ` class="whole"`)
	if s.Evidence != nil {
		w.opened[s.Evidence] = true
		wrap(true, "button", fmt.Sprintf(` class="figure" popovertarget="evidence-%d"`, s.Evidence.ID))
	}
	wrap(s.URL != "" && s.Evidence == nil, "a", ` href="`+escape(s.URL)+`" rel="noopener noreferrer"`)
	wrap(s.Bold, "strong", "")
	wrap(s.Italic, "em", "")
	wrap(s.Strike, "s", "")
	wrap(s.Muted, "span", ` class="muted"`)
	return text
}
