package render

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const deepest = 6 // further nesting would leave no room for the text

// A style is how a span looks.
type style struct {
	bold, italic, strike, code, muted bool
	url                               string
}

type span struct {
	style
	text string
}

// A block is one thing down the page: a table, a chart, a rule, or else a paragraph.
type block struct {
	spans   []span
	heading int
	depth   int // how many lists it is inside
	item    bool
	number  int // of an ordered list's item
	list    int // tells ordered lists apart; 0 for bullets
	quoted  bool
	rule    bool
	table   *table
	chart   string // a key of Document.Charts
}

type parser struct {
	Document
	source []byte
	blocks []block
	lists  int
	opened block    // the list item that waits for its first paragraph
	shown  []string // charts named in the block being read
}

func parse(d Document) []block {
	p := &parser{Document: d, source: []byte(d.Markdown)}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	p.children(markdown.Parser().Parse(text.NewReader(p.source)), block{})
	return p.blocks
}

func (p *parser) add(b block) {
	if b.table == nil {
		b.item, b.number, b.list, p.opened = p.opened.item, p.opened.number, p.opened.list, block{}
	}
	if len(p.shown) == 0 || b.table != nil || strings.TrimSpace(plain(b.spans)) != "" {
		p.blocks = append(p.blocks, b)
	}
	for _, ref := range p.shown {
		if c := p.Charts[ref]; c.FitsPNG() {
			p.blocks = append(p.blocks, block{chart: ref})
		} else {
			p.blocks = append(p.blocks, tabulate(c)...)
		}
	}
	p.shown = nil
}

// children reads the blocks under a node. Each starts as a copy of within.
func (p *parser) children(parent ast.Node, within block) {
	for n := range eachChild(parent) {
		b := within
		switch n := n.(type) {
		case *ast.Heading:
			b.heading, b.spans = n.Level, p.spans(n)
		case *ast.Paragraph, *ast.TextBlock:
			b.spans = p.spans(n)
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			b.spans = []span{{style{code: n.Kind() != ast.KindHTMLBlock}, strings.TrimRight(string(n.Lines().Value(p.source)), "\n")}}
		case *ast.ThematicBreak:
			b.rule = true
		case *gfm.Table:
			b.table = p.table(n)
		case *ast.List:
			p.list(n, b)
			continue
		default:
			b.quoted = b.quoted || n.Kind() == ast.KindBlockquote
			p.children(n, b)
			continue
		}
		p.add(b)
	}
}

func eachChild(parent ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		for n := parent.FirstChild(); n != nil && yield(n); {
			n = n.NextSibling()
		}
	}
}

func (p *parser) list(list *ast.List, within block) {
	within.depth = min(within.depth+1, deepest)
	next := block{item: true, number: list.Start}
	if list.IsOrdered() {
		p.lists++
		next.list = p.lists
	}
	for item := range eachChild(list) {
		p.opened = next
		if p.children(item, within); p.opened.item {
			p.add(within)
		}
		next.number++
	}
}

var (
	citation   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[S\d+(?:, ?S\d+)*\]`) })
	followable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:https?://|mailto:)[^\s"]+$`) })
)

// spans returns a block's text, with its citations set back.
func (p *parser) spans(n ast.Node) (spans []span) {
	for _, s := range p.inline(nil, n, style{}) {
		done, muted := 0, s.style
		muted.muted, muted.bold = true, false
		for _, at := range citation().FindAllStringIndex(s.text, -1) {
			spans, done = append(spans, span{s.style, s.text[done:at[0]]}, span{muted, s.text[at[0]:at[1]]}), at[1]
		}
		spans = append(spans, span{s.style, s.text[done:]})
	}
	return spans
}

func (p *parser) inline(spans []span, parent ast.Node, outer style) []span {
	write := func(s style, text string) {
		const longest = 2000 // joining without end would copy the text again and again
		if last := len(spans) - 1; last >= 0 && spans[last].style == s && len(spans[last].text) < longest {
			spans[last].text += text
		} else {
			spans = append(spans, span{s, text})
		}
	}
	for n := range eachChild(parent) {
		s := outer
		switch n := n.(type) {
		case *ast.Text:
			value := n.Value(p.source)
			if !s.code {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			if write(s, string(value)); n.SoftLineBreak() || n.HardLineBreak() {
				write(s, "\n")
			}
		case *ast.RawHTML:
			raw := string(n.Segments.Value(p.source))
			if strings.Trim(raw, "</ >") == "br" {
				raw = "\n"
			}
			write(s, raw)
		case *ast.AutoLink:
			s.url = followable().FindString(string(n.URL(p.source)))
			write(s, string(n.Label(p.source)))
		case *ast.Link:
			s.url = followable().FindString(string(n.Destination))
		case *ast.Image:
			ref := strings.TrimPrefix(string(n.Destination), "chart:")
			if _, known := p.Charts[ref]; known {
				p.shown = append(p.shown, ref)
				continue
			}
			s.italic = true
			write(s, "Picture not included: ")
		case *ast.CodeSpan:
			s.code = true
		case *ast.Emphasis:
			s.bold, s.italic = s.bold || n.Level == 2, s.italic || n.Level == 1
		case *gfm.Strikethrough:
			s.strike = true
		}
		spans = p.inline(spans, n, s)
	}
	return spans
}

func plain(spans []span) string {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(s.text)
	}
	return b.String()
}
