package web

import (
	"bytes"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
)

// Finding an article and writing Markdown take more than linear time on pages
// built for that, and cannot be interrupted. Past these limits a page is read as plain text.
const (
	maxElements = 30_000
	maxDepth    = 100
	maxCells    = 200_000  // in all tables, once their rows are padded
	maxCopied   = 20 << 20 // bytes of text indented again and again, and of links made whole
	maxSpan     = 50
)

const articleTime = 30 * time.Second

// articleJob parses a page. Bad markup can make a small page's tree take all memory.
var articleJob = &apart.Job[webPage, article]{Name: "article", Memory: 256 << 20, AtOnce: 2, Work: findArticle}

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() { articleJob.Serve() }

type webPage struct {
	URL  *url.URL
	HTML []byte // in UTF-8
}

// An article is a page's main text as Markdown, with its tables and whole links.
type article struct{ Title, Text string }

func readArticle(ctx context.Context, page fetch.Page) (title, text string, err error) {
	limited, cancel := context.WithTimeout(ctx, articleTime)
	defer cancel()
	found, err := articleJob.Run(limited, webPage{page.URL, decode(page)})
	if err != nil && ctx.Err() == nil {
		err = fault.Invalid("The page's HTML is too complex or too damaged to read. Try another source.")
	}
	return found.Title, found.Text, err
}

func findArticle(_ context.Context, page webPage, send func(article)) error {
	node, err := html.Parse(bytes.NewReader(page.HTML))
	if err != nil {
		return err
	}
	size := bulk{address: len(page.URL.String())}
	size.add(node, 0, 0)
	if size.elements > maxElements || size.depth > maxDepth || size.cells > maxCells || size.copied > maxCopied {
		send(article{Text: plainText(node)})
		return nil
	}
	var title string
	if found, err := readability.FromDocument(node, page.URL); err == nil && found.Node != nil {
		title, node = found.Title(), found.Node
	}
	markdown := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	))
	markdown.Register.TagType("img", converter.TagTypeRemove, converter.PriorityEarly)
	converted, err := markdown.ConvertNode(node, converter.WithDomain(page.URL.String()))
	send(article{title, string(converted)})
	return err
}

// A bulk measures the work that a page would make.
type bulk struct{ address, elements, depth, cells, copied int }

// add counts a node, and returns how many table rows it holds and how many cells the widest has.
func (b *bulk) add(n *html.Node, depth, indent int) (rows, width int) {
	if n.Type == html.TextNode {
		b.copied += len(n.Data) * indent * indent
		return 0, 0
	}
	b.elements, b.depth = b.elements+1, max(b.depth, depth)
	if slices.Contains([]string{"blockquote", "li", "table"}, n.Data) {
		indent++
	}
	across := 0
	for child := range n.ChildNodes() {
		r, w := b.add(child, depth+1, indent)
		rows, width, across = rows+r, max(width, w), across+w
	}
	switch n.Data {
	case "a":
		b.copied += b.address
	case "td", "th":
		b.cells += span(n, "colspan") * span(n, "rowspan")
		return 0, span(n, "colspan")
	case "tr":
		return 1, across
	case "table":
		b.cells += rows * width
		return 0, 0
	}
	return rows, width
}

// span returns a cell's span, after cutting down one that only means "all the way".
func span(cell *html.Node, key string) int {
	for i, attr := range cell.Attr {
		if attr.Key == key {
			n, _ := strconv.Atoi(attr.Val) // what is no number spans one
			n = min(max(n, 1), maxSpan)
			cell.Attr[i].Val = strconv.Itoa(n)
			return n
		}
	}
	return 1
}

func plainText(root *html.Node) string {
	var b strings.Builder
	for n := range root.Descendants() {
		switch {
		case n.Type == html.TextNode && n.Parent.Data != "script" && n.Parent.Data != "style":
			b.WriteString(n.Data)
		case n.Type != html.ElementNode:
		case n.Data == "td" || n.Data == "th":
			b.WriteString(" | ")
		case slices.Contains([]string{"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "dt", "dd"}, n.Data):
			b.WriteByte('\n')
		}
	}
	var lines []string
	for line := range strings.Lines(b.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}
