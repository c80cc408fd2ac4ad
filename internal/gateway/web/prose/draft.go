package prose

import (
	"context"
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/text"
)

// An email is a draft for the user to send.
type email struct {
	headers []header
	body    string // as it is sent, without citations
	shown   string // as HTML
}

type header struct{ name, value string }

func (w *writer) draft(lines []text.Segment) string {
	var e email
	var body, shown strings.Builder
	for _, line := range lines {
		content := w.Markdown[line.Start:line.Stop]
		name, value, found := strings.Cut(content, ":")
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case body.Len() == 0 && found && (name == "to" || name == "cc" || name == "bcc" || name == "subject"):
			e.headers = append(e.headers, header{name, strings.TrimSpace(citation().ReplaceAllString(value, ""))})
		case body.Len() > 0 || strings.TrimSpace(content) != "":
			body.WriteString(citation().ReplaceAllString(content, ""))
			shown.WriteString(w.marked(line.Start, line.Stop, html.EscapeString))
		}
	}
	e.body, e.shown = strings.TrimSpace(body.String()), strings.TrimSpace(shown.String())
	var out strings.Builder
	_ = draftCard(e).Render(context.Background(), &out) // a Builder never fails
	return out.String()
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
