package prose

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/platform/source"
)

var (
	citation  = regexp.MustCompile(` ?\[[Ss]\d+\b[^\[\]\n]{0,120}\]`)
	sourceRef = regexp.MustCompile(`\b[Ss]\d{1,18}\b`)
)

// SourceURL returns the page of a source, such as "S12".
func SourceURL(ref string) string { return "/app/sources/" + ref }

// Title names a source. An agent's note has only a key for a name.
func Title(src source.Source) string {
	if src.Kind == source.Memory {
		return plain.Sentence(plain.Names(src.Title))
	}
	return src.Title
}

// Mentioned returns the sources that a text names, in order.
func Mentioned(markdown string) (ids []int64) {
	for _, ref := range sourceRef.FindAllString(markdown, -1) {
		if id, ok := source.ParseRef(ref); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (w *writer) source(id int64) (source.Source, bool) {
	at := slices.IndexFunc(w.Sources, func(s source.Source) bool { return s.ID == id })
	if at < 0 {
		return source.Source{}, false
	}
	src := w.Sources[at]
	src.Title = Title(src)
	return src, true
}

// refer numbers a source when it is first used.
func (w *writer) refer(id int64) (Reference, bool) {
	if at := slices.IndexFunc(w.references, func(r Reference) bool { return r.ID == id }); at >= 0 {
		return w.references[at], true
	}
	src, ok := w.source(id)
	if !ok {
		return Reference{}, false
	}
	w.references = append(w.references, Reference{len(w.references) + 1, src})
	return w.references[len(w.references)-1], true
}

// marked returns a stretch of the Markdown as HTML, with its citations and figures.
func (w *writer) marked(start, end int, escape func(string) string) string {
	var b strings.Builder
	done := start
	for _, at := range citation.FindAllStringIndex(w.Markdown[start:end], -1) {
		w.figures(&b, done, start+at[0], escape)
		done = start + at[1]
		w.cite(&b, w.Markdown[start+at[0]:done])
	}
	w.figures(&b, done, end, escape)
	return b.String()
}

func (w *writer) cite(b *strings.Builder, group string) {
	for _, id := range Mentioned(group) {
		switch r, ok := w.refer(id); {
		case ok && w.inLink:
			fmt.Fprintf(b, `<span class="cite">%d</span>`, r.Number)
		case ok:
			fmt.Fprintf(b, `&#8288;<a class="cite" data-source href="%s" title="%s" aria-label="Source %[3]d: %[2]s">%[3]d</a>`,
				SourceURL(r.Ref()), html.EscapeString(turn.Place(r.Source)), r.Number)
		case !w.Unchecked:
			b.WriteString(`<span class="flag" title="This citation leads to nothing that you can open.">no source</span>`)
		}
	}
}

func (w *writer) figures(b *strings.Builder, start, end int, escape func(string) string) {
	all := w.Report.Figures
	first := sort.Search(len(all), func(i int) bool { return all[i].End > start })
	for i := first; i < len(all) && all[i].Start < end; i++ {
		f := all[i]
		from, to := max(f.Start, start), min(f.End, end)
		if from > start && w.Markdown[from-1] == '\\' {
			from-- // an escaped currency sign
		}
		if from >= to {
			continue
		}
		b.WriteString(escape(w.Markdown[start:from]))
		w.figure(b, i, escape(w.Markdown[from:to]), to == f.End)
		start = to
	}
	b.WriteString(escape(w.Markdown[start:end]))
}

// figure writes a figure, or the part of one that emphasis has cut off.
func (w *writer) figure(b *strings.Builder, number int, shown string, last bool) {
	f := w.Report.Figures[number]
	class, title := "figure", Reason(f)
	switch {
	case !f.Traced:
		class = "figure untraced"
	case f.Status == figure.Stated:
		class = "figure said"
	default:
		// The panel has the reason, which would weigh on the page and may name what the reader cannot open.
		title = "From a source that you cannot open"
		id, _ := source.ParseRef(f.Source)
		if src, known := w.source(id); known {
			title = "From " + turn.Place(src)
		} else if f.Source == "" {
			title = "Calculated"
		}
	}
	if address := w.FigureURL(number); address != "" && !w.inLink {
		fmt.Fprintf(b, `<a class="%s" data-source href="%s" title="%s">%s</a>`,
			class, html.EscapeString(address), html.EscapeString(title), shown)
	} else {
		fmt.Fprintf(b, `<span class="%s" title="%s">%s</span>`, class, html.EscapeString(title), shown)
	}
	if !f.Traced && last {
		fmt.Fprintf(b, `&#8288;<span class="flag">%s</span>`, html.EscapeString(flagOf(f)))
	}
}

// chartMark returns the mark that stands under a chart whose data is not all traced. The check puts it on the chart's title.
func (w *writer) chartMark(image ast.Node) string {
	var b strings.Builder
	title, ok := image.FirstChild().(*ast.Text)
	for i, f := range w.Report.Figures {
		if ok && !f.Traced && f.Start < title.Segment.Stop && title.Segment.Start < f.End {
			b.WriteString(`<span class="plot-flag">`)
			w.figure(&b, i, "The figures in this chart", true)
			b.WriteString("</span>")
		}
	}
	return b.String()
}

// flagOf returns the word beside a marked figure: its status or, if it has been corrected, its new value.
func flagOf(f figure.Figure) string {
	if f.Now != "" {
		return "now " + f.Now
	}
	return string(f.Status)
}
