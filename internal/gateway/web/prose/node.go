package prose

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// A writer renders the nodes that differ from plain Markdown, for one text.
type writer struct {
	Text
	references []Reference
	inLink     bool
	plot       func(chart.Chart) string
}

// RegisterFuncs implements renderer.NodeRenderer.
func (w *writer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	on := func(kind ast.NodeKind, status ast.WalkStatus, render func(n ast.Node, src []byte, entering bool) string) {
		r.Register(kind, func(out util.BufWriter, src []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			_, err := out.WriteString(render(n, src, entering))
			return status, err
		})
	}
	leaf := func(kind ast.NodeKind, render func(n ast.Node, src []byte) string) {
		on(kind, ast.WalkSkipChildren, func(n ast.Node, src []byte, entering bool) string {
			if entering {
				return render(n, src)
			}
			return ""
		})
	}
	leaf(ast.KindText, w.text)
	leaf(ast.KindCodeSpan, w.codeSpan)
	leaf(ast.KindFencedCodeBlock, w.fence)
	leaf(ast.KindImage, w.image)
	leaf(ast.KindAutoLink, w.autoLink)
	on(ast.KindLink, ast.WalkContinue, w.link)
	on(east.KindTable, ast.WalkContinue, func(_ ast.Node, _ []byte, entering bool) string {
		if entering {
			return tableStart
		}
		return tableEnd
	})
}

const (
	tableStart = `<div class="table" role="group" aria-label="Table" tabindex="0"><table>`
	tableEnd   = `</table></div>`
)

func (w *writer) text(node ast.Node, _ []byte) string {
	n := node.(*ast.Text)
	out := w.marked(n.Segment.Start, n.Segment.Stop, unescaped)
	if n.SoftLineBreak() || n.HardLineBreak() {
		out += "<br>\n"
	}
	return out
}

func (w *writer) codeSpan(n ast.Node, _ []byte) string {
	var b strings.Builder
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if t, ok := child.(*ast.Text); ok {
			b.WriteString(w.marked(t.Segment.Start, t.Segment.Stop, html.EscapeString))
		}
	}
	return "<code>" + b.String() + "</code>"
}

func (w *writer) fence(node ast.Node, src []byte) string {
	n := node.(*ast.FencedCodeBlock)
	lines := n.Lines().Sliced(0, n.Lines().Len())
	if strings.EqualFold(string(n.Language(src)), "email") {
		return w.draft(lines)
	}
	return `<pre tabindex="0"><code>` + html.EscapeString(string(n.Lines().Value(src))) + "</code></pre>"
}

// image draws a chart that is among the sources. Any other picture is only named, never fetched.
func (w *writer) image(node ast.Node, src []byte) string {
	n := node.(*ast.Image)
	ref, isChart := strings.CutPrefix(string(n.Destination), "chart:")
	id, _ := source.ParseRef(ref)
	if found, ok := w.source(id); ok && isChart && found.Kind == source.Chart {
		if c, err := chart.Decode(found.Data); err == nil {
			w.refer(id)
			return w.plot(c) + w.chartMark(n)
		}
	}
	var name strings.Builder
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if t, ok := child.(*ast.Text); ok {
			name.Write(t.Segment.Value(src))
		}
	}
	return `<span class="muted">[` + html.EscapeString(strings.TrimSuffix("Picture not shown: "+name.String(), ": ")) + "]</span>"
}

// Plot draws a chart twice. The stylesheet shows the drawing that fits.
func Plot(c chart.Chart) string {
	return `<span class="plot">` + c.SVG() + c.NarrowSVG() + "</span>"
}

// outward returns the opening tag of a link that leaves the app, or nothing for an address of any other kind.
func outward(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "mailto" {
		return ""
	}
	return fmt.Sprintf(`<a href="%[1]s" title="%[1]s" target="_blank" rel="noopener noreferrer">`, html.EscapeString(address))
}

func (w *writer) link(node ast.Node, _ []byte, entering bool) string {
	start := outward(string(node.(*ast.Link).Destination))
	w.inLink = entering && start != ""
	if start != "" && !entering {
		return "</a>"
	}
	return start
}

func (w *writer) autoLink(node ast.Node, src []byte) string {
	n := node.(*ast.AutoLink)
	address, label := string(n.URL(src)), html.EscapeString(string(n.Label(src)))
	if n.AutoLinkType == ast.AutoLinkEmail {
		address = "mailto:" + address
	}
	if u, err := url.Parse(address); err == nil && strings.HasPrefix(u.Path, "/app/workflows/runs/") && !w.inLink {
		return `<a href="` + html.EscapeString(u.EscapedPath()) + `">the run’s page</a>` // always here, whatever host it names
	}
	if start := outward(address); start != "" && !w.inLink {
		return start + label + "</a>"
	}
	return label
}

// unescaped resolves Markdown's escapes in a piece of text, and returns it as HTML.
func unescaped(piece string) string {
	return html.EscapeString(string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations([]byte(piece))))))
}
