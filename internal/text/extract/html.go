package extract

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// htmlTime ends the parsing of a page that takes for ever without taking much memory.
const htmlTime = time.Minute

// htmlJob gives the text of a page in UTF-8. The standard's repair of bad markup can
// turn a small page into a vast tree: it copies each unclosed <b> into every later paragraph.
var htmlJob = &apart.Job[string, string]{Name: "html", Memory: 384 << 20, AtOnce: 2, Work: parseHTML}

func readHTML(ctx context.Context, f file) (Document, error) {
	page := f.data
	if !utf8.Valid(page) {
		encoding, _, _ := charset.DetermineEncoding(page, "")
		page, _ = encoding.NewDecoder().Bytes(page) // bad bytes are replaced, not refused
	}
	text, err := htmlText(ctx, f.name, page)
	return Document{Format: "html", Parts: byHeading(Tabulate(text))}, err
}

// htmlText returns the words that a browser would show, with Markdown's headings
// and none of its other marks, which would stand between words and inside figures.
func htmlText(ctx context.Context, name string, page []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, htmlTime)
	defer cancel()
	text, err := htmlJob.Run(ctx, strings.TrimPrefix(string(page), "\uFEFF"))
	if errors.Is(err, apart.ErrDied) || errors.Is(err, fault.ErrTooLarge) || errors.Is(err, context.DeadlineExceeded) {
		return "", fault.TooLarge("%s makes more than the limit of about a million HTML elements. "+
			"Split it, print it to PDF, or save its tables as CSV.", name)
	}
	return text, err
}

// A markupGuard ends a page whose tree would not fit in memory. A quarter of an element is counted for each attribute, or what may be one.
type markupGuard struct {
	io.Reader
	quarters int
	inTag    bool
	last     byte
}

const maxElements = 1_000_000

var errTooMuchMarkup = fault.TooLarge("The page has too many elements.")

func (g *markupGuard) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	for _, c := range p[:n] {
		switch {
		case g.last == '<' && c != '/' && c > ' ':
			g.quarters, g.inTag = g.quarters+4, true
		case c == '>':
			g.inTag = false
		case g.inTag && c > ' ' && (g.last <= ' ' || g.last == '/'), g.last == '<':
			g.quarters++
		}
		g.last = c
	}
	if g.quarters > 5*maxElements { // which leaves room for an end tag to each
		return 0, errTooMuchMarkup
	}
	return n, err
}

func parseHTML(_ context.Context, page string, send func(string)) error {
	root, err := html.Parse(&markupGuard{Reader: strings.NewReader(page)})
	if err != nil {
		return err
	}
	var w htmlWriter
	w.children(root)
	send(strings.ToValidUTF8(w.String(), "\uFFFD"))
	return nil
}

type htmlWriter struct {
	strings.Builder
	breaks int    // line ends owed before the next text
	space  bool   // a space is owed
	lead   string // what the next text begins with, such as a list's mark
}

func (w *htmlWriter) put(text string) {
	if text == "" {
		return
	}
	if w.Len() > 0 && w.breaks > 0 {
		w.WriteString("\n\n"[:w.breaks])
	} else if w.Len() > 0 && w.space {
		w.WriteByte(' ')
	}
	w.WriteString(w.lead + text)
	w.breaks, w.space, w.lead = 0, false, ""
}

func (w *htmlWriter) block(breaks int, write func()) {
	if w.lead == "" {
		w.breaks = max(w.breaks, breaks)
	}
	write()
	w.breaks, w.lead = max(w.breaks, breaks), ""
}

func (w *htmlWriter) children(parent *html.Node) {
	item := 0
	if parent.Data == "ol" {
		item = max(1, attributeNumber(parent, "start"))
	}
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			text := strings.ReplaceAll(n.Data, "\uFEFF", "")
			w.space = w.space || strings.TrimLeftFunc(text, unicode.IsSpace) != text
			w.put(oneLine(text))
			w.space = w.space || strings.TrimRightFunc(text, unicode.IsSpace) != text
		case n.Type != html.ElementNode || hidden(n):
		case n.Data == "li":
			w.block(1, func() {
				w.lead = "- "
				if item > 0 {
					w.lead, item = strconv.Itoa(item)+". ", item+1
				}
				w.children(n)
			})
		default:
			w.element(n)
		}
	}
}

func (w *htmlWriter) element(n *html.Node) {
	if isSuperscript(n) {
		w.put(raised(w.String(), oneLine(inner(n))))
		return
	}
	switch n.Data {
	case "script", "style", "template", "noscript", "svg", "iframe", "noframes", "noembed":
	case "br":
		w.breaks = min(w.breaks+1, 2)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		if title := oneLine(inner(n)); title != "" {
			w.block(2, func() { w.put(strings.Repeat("#", int(n.Data[1]-'0')) + " " + title) })
		}
	case "pre":
		var text strings.Builder
		for d := range n.Descendants() {
			if d.Type == html.TextNode {
				text.WriteString(d.Data)
			} else if d.Data == "br" {
				text.WriteByte('\n')
			}
		}
		w.block(2, func() { w.put(strings.Trim(text.String(), "\n")) })
	case "table":
		w.block(2, func() { w.table(n) })
	case "p", "title", "ul", "ol", "dl", "blockquote", "section", "article", "header", "footer", "figure", "hr":
		w.block(2, func() { w.children(n) })
	case "div", "tr", "td", "th", "dt", "dd", "caption", "figcaption", "address", "nav", "main", "aside", "form", "option", "summary", "center":
		w.block(1, func() { w.children(n) })
	default:
		w.children(n)
	}
}

// table writes rows of cells, unless it holds tables or headings and so only lays out the page.
func (w *htmlWriter) table(table *html.Node) {
	var rows []*html.Node
	for n := range table.Descendants() {
		if n.Type == html.ElementNode && slices.Contains([]string{"table", "h1", "h2"}, n.Data) {
			w.children(table)
			return
		} else if n.Type == html.ElementNode && (n.Data == "tr" || n.Data == "caption") && !hidden(n) {
			rows = append(rows, n)
		}
	}
	grid := make([][]string, len(rows))
	spannedTo := map[int]int{} // by column, the first row that a cell from above no longer covers
	cells := 0
	for r, row := range rows {
		if row.Data == "caption" {
			grid[r] = []string{inner(row)}
			continue
		}
		for cell := range row.ChildNodes() {
			if cell.Type != html.ElementNode || cell.Data != "td" && cell.Data != "th" || hidden(cell) {
				continue
			}
			if cells > 4*maxElements { // spans have multiplied them
				grid[r] = append(grid[r], inner(cell))
				continue
			}
			cells -= len(grid[r])
			for spannedTo[len(grid[r])] > r {
				grid[r] = append(grid[r], coveredFromAbove)
			}
			for _, text := range spanning(inner(cell), attributeNumber(cell, "colspan")) {
				if down := attributeNumber(cell, "rowspan"); down > 1 && len(grid[r]) < 256 {
					spannedTo[len(grid[r])] = r + down
				}
				grid[r] = append(grid[r], text)
			}
			cells += len(grid[r])
		}
	}
	w.put(laidOutText(grid))
}

func inner(n *html.Node) string {
	var w htmlWriter
	w.children(n)
	return w.String()
}

// raisingStyle matches the ways in which a style sheet raises a mark. Filings with the SEC use the second.
var raisingStyle = regexp.MustCompile(`(?i)vertical-align:\s*super|position:\s*relative;\s*top:\s*-`)

func isSuperscript(n *html.Node) bool {
	inline := n.Data == "span" || n.Data == "font" || n.Data == "a"
	return n.Data == "sup" || inline && slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		return a.Key == "style" && raisingStyle.MatchString(a.Val)
	})
}

func hidden(n *html.Node) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "style" && strings.Contains(strings.ToLower(strings.ReplaceAll(a.Val, " ", "")), "display:none")
	})
}

func attributeNumber(n *html.Node, name string) int {
	value, _ := strconv.Atoi(strings.TrimSpace(dom.GetAttributeOr(n, name, "")))
	return min(value, MaxRows)
}
