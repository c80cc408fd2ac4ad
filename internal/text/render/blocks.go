package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A reader turns a Document into an outline.
type reader struct {
	Document
	out     *outline.Outline
	source  []byte
	extents []extent
	notes   notebook

	lists  int
	opened outline.Block // the list item that waits for its first paragraph
	charts []shownChart  // named in the block being read
}

func read(d Document) *outline.Outline {
	r := &reader{Document: d, source: []byte(d.Markdown)}
	r.out = &outline.Outline{Title: oneLine(d.Title), Subtitle: oneLine(d.Subtitle)}
	r.notes = newNotebook(r.out)
	if !d.Date.IsZero() {
		r.out.Date = d.Date.Format("2 January 2006")
	}
	r.findExtents()

	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	root := parser.Parse(text.NewReader(r.source))
	r.takeTitle(root)
	r.children(root, outline.Block{})
	r.rankHeadings()
	r.out.Remarks = r.remarks()
	return r.out
}

func oneLine(words string) string { return untrusted.Line(withoutIDs(words), 300) }

// takeTitle makes the title of a first-level heading that opens the text, unless it is one of several sections.
func (r *reader) takeTitle(root ast.Node) {
	first, isHeading := root.FirstChild().(*ast.Heading)
	if !isHeading {
		return
	}
	pieces := r.inline(nil, first, outline.Style{})
	isTitle := first.Level == 1
	for n := first.NextSibling(); n != nil; n = n.NextSibling() {
		if other, ok := n.(*ast.Heading); ok && other.Level == 1 && r.out.Title != "" {
			isTitle = false
		}
	}
	if isTitle || strings.EqualFold(wordsOf(pieces), r.out.Title) {
		var group noteGroup
		spans := r.annotate(pieces, &group)
		r.out.Title = cmp.Or(oneLine(outline.Plain(spans)), r.out.Title)
		root.RemoveChild(root, first)
	}
	r.charts = nil
}

// rankHeadings makes the highest heading that the text uses the first level.
func (r *reader) rankHeadings() {
	highest := 6
	for _, b := range r.out.Blocks {
		if b.Kind == outline.Heading {
			highest = min(highest, b.Level)
		}
	}
	for i, b := range r.out.Blocks {
		if b.Kind == outline.Heading {
			r.out.Blocks[i].Level = min(b.Level-highest+1, 3)
		}
	}
}

// proseFences are the kinds of fenced block that hold words. Any other is program code, and is left out.
var proseFences = []string{"", "text", "txt", "plain", "plaintext", "email", "markdown", "md", "csv", "tsv"}

// children reads the blocks under a node. Each starts as a copy of within.
func (r *reader) children(parent ast.Node, within outline.Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b := within
		switch n := n.(type) {
		case *ast.Heading:
			b.Kind, b.Level = outline.Heading, n.Level
			b.Spans = r.sentences(r.inline(nil, n, outline.Style{}))
		case *ast.Paragraph, *ast.TextBlock:
			b.Spans = r.sentences(r.inline(nil, n, outline.Style{}))
		case *ast.FencedCodeBlock:
			if slices.Contains(proseFences, strings.ToLower(string(n.Language(r.source)))) {
				b.Spans = r.sentences(r.verbatim(n))
			}
		case *ast.HTMLBlock:
			if n.HTMLBlockType != ast.HTMLBlockType2 { // a comment
				b.Spans = r.sentences(r.verbatim(n))
			}
		case *ast.CodeBlock:
			b.Spans = r.sentences(r.verbatim(n))
		case *ast.ThematicBreak:
			b.Kind = outline.Rule
		case *gfm.Table:
			b = outline.Block{Kind: outline.TableBlock, Table: r.table(n)}
		case *ast.List:
			r.list(n, b)
			continue
		default:
			b.Quoted = b.Quoted || n.Kind() == ast.KindBlockquote
			r.children(n, b)
			continue
		}
		r.add(b)
	}
}

// add appends a block, unless it is empty, and then the charts that it named.
func (r *reader) add(b outline.Block) {
	if b.Kind == outline.Paragraph {
		b.Item, b.Number, b.List = r.opened.Item, r.opened.Number, r.opened.List
		r.opened = outline.Block{}
	}
	if len(b.Spans) > 0 || b.Kind == outline.TableBlock || b.Kind == outline.Rule {
		r.out.Blocks = append(r.out.Blocks, b)
	}
	for _, shown := range r.charts {
		r.out.Blocks = append(r.out.Blocks, r.chart(shown))
	}
	r.charts = nil
}

func (r *reader) list(list *ast.List, within outline.Block) {
	within.Depth = min(within.Depth+1, outline.Deepest)
	next := outline.Block{Item: true, Number: list.Start}
	if list.IsOrdered() {
		r.lists++
		next.List = r.lists
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		r.opened = next
		r.children(item, within)
		next.Number++
	}
	r.opened = outline.Block{}
}

// table reads a table. Each row has one note, after its label: a number beside every amount would read as a digit.
func (r *reader) table(n *gfm.Table) *outline.Table {
	t := &outline.Table{}
	var fixed []bool
	for _, alignment := range n.Alignments {
		t.Right = append(t.Right, alignment == gfm.AlignRight)
		fixed = append(fixed, alignment == gfm.AlignRight)
	}
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var group noteGroup
		cells := make([][]outline.Span, len(t.Right))
		for column, cell := 0, row.FirstChild(); column < len(cells) && cell != nil; column++ {
			cells[column] = outline.KeepNumbersWhole(r.annotate(r.inline(nil, cell, outline.Style{}), &group))
			cell = cell.NextSibling()
		}
		// The months that head the columns need no note, unless one failed its check.
		if len(t.Rows) > 0 || group.marked || len(group.cited) > 0 {
			cells[0] = append(cells[0], r.notes.close(&group, cells...)...)
		}
		t.Rows = append(t.Rows, cells)
	}
	t.AlignNumbers(fixed)
	t.BoldLabels = !slices.ContainsFunc(t.Rows[1:], func(row [][]outline.Span) bool {
		return len(row[0]) > 0 && !row[0][0].Bold
	})
	return t
}

// A shownChart is an ![title](chart:S12) in the text.
type shownChart struct {
	id    string
	title []piece
}

// queryNote is the note under a chart that an earlier release stored. It ends in ranges of cells.
var queryNote = regexp.MustCompile(`^Source: Query of (.*?)(?:, (?:[^,]*!)?[A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?\b.*)?$`)

// chart returns a chart's block. The check puts a chart's failure on its title, so the drawn title is marked too.
func (r *reader) chart(shown shownChart) outline.Block {
	c := r.Charts[shown.id]
	c.Title = oneLine(c.Title)
	c.Series = slices.Clone(c.Series)
	for i := range c.Series {
		c.Series[i].Links = nil
	}
	source := oneLine(queryNote.ReplaceAllString(c.Note, "Source: $1"))
	c.Note = ""

	var group noteGroup
	var spans []outline.Span
	for _, s := range r.annotate(shown.title, &group) {
		if s.Role == outline.Mark && !strings.HasSuffix(c.Title, s.Text) {
			c.Title += s.Text
			s.Text, s.Role = s.Evidence.Warning, outline.Words
			spans = append(spans, s, outline.Span{Text: " "})
		}
	}
	caption := outline.Span{Style: outline.Style{Muted: true}, Text: source}
	if cited, known := r.Citations[shown.id]; known {
		if cited.Withheld || source == "" {
			caption.Text = "Source"
		}
		caption.Evidence = r.notes.record(describe(&cited))
		group.add(caption.Evidence)
	}
	if caption.Text != "" {
		spans = append(spans, caption)
	}
	if len(spans) > 0 {
		spans = append(spans, r.notes.close(&group, spans)...)
	}
	return outline.Block{Kind: outline.ChartBlock, Chart: &c, Spans: spans}
}
