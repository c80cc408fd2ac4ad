// Package web writes an outline as one HTML file in which each figure opens its evidence.
// The browser's own popovers do that, so the file has no script, and it asks for nothing from elsewhere.
package web

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/render/typeset"
)

// Policy is the Content-Security-Policy that the file carries.
const Policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"

//go:embed page.css
var stylesheet string

type writer struct {
	strings.Builder
	doc    *outline.Outline
	setter typeset.Setter
	opened map[*outline.Evidence]bool // what some figure opens
}

func escape(text string) string { return html.EscapeString(strings.ReplaceAll(text, "\x00", "")) }

func (w *writer) printf(format string, values ...any) { fmt.Fprintf(w, format, values...) }

// Write returns the HTML.
func Write(o *outline.Outline) ([]byte, error) {
	w := &writer{doc: o, opened: map[*outline.Evidence]bool{}}
	w.head()
	w.masthead()
	w.WriteString("<main>\n")
	w.contents()
	w.blocks(o.Blocks)
	for _, remark := range o.Remarks {
		w.printf(`<p class="muted small">%s</p>`+"\n", escape(remark))
	}
	w.appendix()
	for _, e := range o.Evidence {
		if w.opened[e] {
			w.popover(e)
		}
	}
	w.WriteString("</main>\n</body>\n</html>\n")
	return []byte(w.String()), nil
}

func (w *writer) head() {
	o := w.doc
	w.printf(`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<title>%s</title>
<style>
:root { --brand: #%s; --accent: #%s; --tint: #%s; }
%s</style>
</head>
<body>
`, Policy, escape(o.Footer()), o.Colour.Hex(), o.Accent.Hex(), o.Tint().Hex(), stylesheet)
}

func (w *writer) masthead() {
	o := w.doc
	w.WriteString("<header>")
	if o.Logo != nil || o.Company != "" {
		w.WriteString(`<p class="company">`)
		if o.Logo != nil {
			w.printf(`<img alt="" src="data:image/png;base64,%s">`, base64.StdEncoding.EncodeToString(o.Logo.PNG))
		}
		w.WriteString(escape(o.Company) + "</p>")
	}
	w.printf(`<h1 dir="auto">%s</h1>`, escape(o.Title))
	if byline := phrase.Join(" · ", o.Subtitle, o.Date); byline != "" {
		w.printf(`<p class="muted">%s</p>`, escape(byline))
	}
	if len(o.Notes) > 0 {
		w.WriteString(`<p class="muted small hint">Select an underlined figure to see where it comes from.</p>`)
	}
	w.WriteString("</header>\n")
}

func (w *writer) contents() {
	positions := w.doc.Contents()
	if len(positions) == 0 {
		return
	}
	w.WriteString(`<nav><h2>Contents</h2><ol>`)
	for _, position := range positions {
		b, class := w.doc.Blocks[position], ""
		if b.Level > 1 {
			class = ` class="inner"`
		}
		w.printf(`<li%s><a href="#section-%d">%s</a></li>`, class, position, escape(outline.Plain(b.Spans)))
	}
	if len(w.doc.Notes) > 0 {
		w.printf(`<li><a href="#notes">%s</a></li>`, outline.AppendixTitle)
	}
	w.WriteString("</ol></nav>\n")
}

func (w *writer) appendix() {
	if len(w.doc.Notes) == 0 {
		return
	}
	w.printf(`<h2 id="notes">%s</h2><ol class="notes">`+"\n", outline.AppendixTitle)
	for _, note := range w.doc.Notes {
		w.printf(`<li id="note-%d">`, note.Number)
		w.blocks(note.Blocks())
		w.WriteString("</li>\n")
	}
	w.WriteString("</ol>\n")
}

// popover writes the card that a figure opens.
func (w *writer) popover(e *outline.Evidence) {
	w.printf(`<div class="evidence" id="evidence-%d" popover role="dialog" aria-label="Evidence">`, e.ID)
	w.printf(`<button class="close" popovertarget="evidence-%d" aria-label="Close">×</button>`, e.ID)
	if e.Figure != "" {
		w.printf(`<p class="subject">%s</p>`, escape(e.Figure))
	}
	if e.Warning != "" {
		w.printf(`<p><mark>%s</mark></p>`, escape(e.Warning))
	}
	switch {
	case e.Value != "" && e.Column != "":
		rows := [][][]outline.Span{{nil, outline.Text(e.Column)}, {outline.Text(e.Row), outline.Text(e.Value)}}
		w.table(&outline.Table{Rows: rows, Right: []bool{false, true}})
	case e.Says != "":
		w.printf(`<p dir="auto">%s</p>`, escape(e.Says))
	}
	w.blocks(e.Details())
	if source := e.Source.String(); source != "" {
		w.printf("<p>%s</p>", w.inline([]outline.Span{{Style: outline.Style{Muted: true, URL: e.Source.URL},
			Text: source}}))
	}
	w.WriteString("</div>\n")
}
