// Package prose turns a model's or a document's text into HTML that can hold no
// script, no markup of the text's own and no outside image. Citations and checked
// figures become links to their sources.
package prose

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// A Text is Markdown with the result of its check.
type Text struct {
	Markdown string
	Report   figure.Report
	Sources  []source.Source // those that the reader may see
	// Page is the address under which the figures have pages of their own; see web.Site.FigurePages.
	// Without one, a figure opens its source.
	Page string
	// Confirmations is the API's path for the text's confirmations, to which "/figure/3" or "/assumption/0"
	// is added. It is empty for a reader who may not confirm.
	Confirmations string
	// Unchecked is for a text still being written, whose citations are taken at their word.
	Unchecked bool
}

// A Reference is a source with the number under which a text shows it.
type Reference struct {
	Number int
	source.Source
}

// A Rendering is a text's HTML, for an element of class "prose", and the sources that it uses.
type Rendering struct {
	HTML       string
	References []Reference
}

// markdown has no parsers for HTML, which therefore stays text, and none for
// link definitions, which would swallow a line such as "[S1]: the plan".
var markdown = sync.OnceValue(func() parser.Parser {
	// By default a host needs a top-level domain, which Cabinet's own may not have.
	anyHost := extension.WithLinkifyURLRegexp(regexp.MustCompile(`^https?://[\w.-]*\w(?::\d+)?(?:[/#?][^\s<>\[\]|"]*)?`))
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600), util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800), util.Prioritized(indentedParagraph{parser.NewParagraphParser()}, 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized(extension.NewLinkifyParser(anyHost), 999),
		),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// indentedParagraph reads indented lines as prose, whose figures are marked like any others.
type indentedParagraph struct{ parser.BlockParser }

func (indentedParagraph) CanAcceptIndentedLine() bool { return true }

// Render returns the text's HTML.
func (t Text) Render() Rendering { return t.render(Plot) }

func (t Text) render(plot func(chart.Chart) string) Rendering {
	src := []byte(t.Markdown)
	tree := markdown().Parse(text.NewReader(src))
	tidy(tree, src)
	w := &writer{Text: t, plot: plot}
	var out bytes.Buffer
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	_ = renderer.NewRenderer(renderer.WithNodeRenderers(
		util.Prioritized(html.NewRenderer(), 1000), util.Prioritized(tables, 500), util.Prioritized(w, 100),
	)).Render(&out, src, tree) // a Buffer never fails
	for _, f := range t.Report.Figures {
		if id, ok := source.ParseRef(f.Source); ok {
			w.refer(id)
		}
	}
	return Rendering{out.String(), w.references}
}

// Markdown renders a text that has no sources, such as a guide.
func Markdown(content string) templ.Component {
	return templ.Raw(Text{Markdown: content}.Render().HTML)
}

// tidy joins the pieces into which the parser cuts plain text at brackets, so that a citation
// is in one node, and puts the text's headings below the page's own without skipping a level.
func tidy(tree ast.Node, src []byte) {
	var open []int
	_ = ast.Walk(tree, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Text:
			for next := n.NextSibling(); next != nil && n.Segment.Stop > 0 && !n.SoftLineBreak() && !n.HardLineBreak() && n.Merge(next, src); next = n.NextSibling() {
				n.Parent().RemoveChild(n.Parent(), next)
			}
		case *ast.Heading:
			for len(open) > 0 && open[len(open)-1] >= n.Level {
				open = open[:len(open)-1]
			}
			open = append(open, n.Level)
			n.Level = min(len(open)+1, 6)
		}
		return ast.WalkContinue, nil
	})
}
