package prose

import (
	"context"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/text"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

// An email is a draft for the user to send.
type email struct {
	headers []header
	body    string // as it is sent: without citations, and with its figures' marks
	shown   string // as HTML
	marked  int    // how many of its figures are
}

type header struct {
	name         string
	value, shown string // like an email's body and shown
}

func (w *writer) draft(lines []text.Segment) string {
	var e email
	var body, shown strings.Builder
	for _, line := range lines {
		content := w.Markdown[line.Start:line.Stop]
		name, _, found := strings.Cut(content, ":")
		valueStart := line.Start + len(name) + 1
		name = strings.ToLower(strings.TrimSpace(name))
		switch {
		case body.Len() == 0 && found && slices.Contains([]string{"to", "cc", "bcc", "subject"}, name):
			e.headers = append(e.headers, header{
				name:  name,
				value: strings.TrimSpace(e.outgoing(w.Text, valueStart, line.Stop)),
				shown: strings.TrimSpace(w.marked(valueStart, line.Stop, html.EscapeString)),
			})
		case body.Len() > 0 || strings.TrimSpace(content) != "":
			body.WriteString(e.outgoing(w.Text, line.Start, line.Stop))
			shown.WriteString(w.marked(line.Start, line.Stop, html.EscapeString))
		}
	}
	e.body, e.shown = strings.TrimSpace(body.String()), strings.TrimSpace(shown.String())
	var out strings.Builder
	_ = draftCard(e).Render(context.Background(), &out) // a Builder never fails
	return out.String()
}

// outgoing returns a stretch of the text as it leaves the app, and counts its marks.
func (e *email) outgoing(t Text, start, end int) string {
	var marked []figure.Figure
	for _, f := range t.Report.Figures {
		if !f.Traced && start <= f.Start && f.End <= end {
			f.Start, f.End = f.Start-start, f.End-start
			marked = append(marked, f)
		}
	}
	e.marked += len(marked)
	return citation.ReplaceAllString(figure.MarkFigures(t.Markdown[start:end], marked), "")
}

// mailto returns the link that opens the draft in the user's mail program.
func (e email) mailto() string {
	escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
	to, query := "", "body="+escape(strings.ReplaceAll(strings.ReplaceAll(e.body, "\r", ""), "\n", "\r\n"))
	for _, h := range e.headers {
		switch {
		case h.name != "subject" && !strings.Contains(h.value, "@"): // a name or a blank is no address
		case h.name == "to":
			to = strings.NewReplacer("%40", "@", "%2C", ",").Replace(escape(h.value))
		default:
			query = h.name + "=" + escape(h.value) + "&" + query
		}
	}
	return "mailto:" + to + "?" + query
}
