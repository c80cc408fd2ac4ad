package email

import (
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/cabinet/cabinet/internal/channel/markup"
)

func plainText(markdown string) string {
	dialect := markup.Dialect{Limit: 1 << 24, Span: markup.Span.Plain, Code: func(_, text string) string { return text }}
	return strings.Join(dialect.Split(markdown), "\n\n")
}

func htmlText(markdown string) (string, error) {
	var page strings.Builder
	err := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(markdownhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
	).Convert([]byte(markdown), &page)
	// Mail programs drop style sheets. These tags can come only from the renderer.
	return strings.ReplaceAll(page.String(), "<table>", `<table border="1" cellpadding="6" style="border-collapse:collapse;border-color:#ccc">`), err
}

// inert shows HTML as text, and a picture as its description: opening the mail must fetch no address that a model wrote.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindImage, ast.KindRawHTML, ast.KindHTMLBlock} {
		r.Register(kind, renderInert)
	}
}

func renderInert(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var text string
	switch n := node.(type) {
	case *ast.RawHTML:
		text = html.EscapeString(string(n.Segments.Value(source)))
	case *ast.HTMLBlock:
		text = string(n.Lines().Value(source))
		if n.HasClosure() {
			text += string(n.ClosureLine.Value(source))
		}
		text = "<pre>" + html.EscapeString(text) + "</pre>\n"
	}
	_, err := w.WriteString(text)
	return ast.WalkContinue, err
}
