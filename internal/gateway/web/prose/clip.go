package prose

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// A Clipping is a text as it is pasted into a mail or a document: formatted, and for programs that take no HTML, plain.
// It needs neither the app's stylesheet nor its links. Figures keep their warnings, and sources are listed by number.
type Clipping struct {
	HTML string `json:"html"`
	Text string `json:"text"`
}

// Clip returns the text for the clipboard.
func (t Text) Clip() (Clipping, error) {
	r := t.render(picture)
	var page strings.Builder
	page.WriteString(r.HTML)
	for _, note := range t.Report.Notes() {
		page.WriteString("<p>" + html.EscapeString(note) + "</p>")
	}
	if len(r.References) > 0 {
		page.WriteString("<p><strong>Sources</strong>")
		for _, ref := range r.References {
			page.WriteString("<br>" + html.EscapeString(strings.TrimSpace(fmt.Sprintf("[%d] %s %s", ref.Number, turn.Place(ref.Source), ref.URL))))
		}
		page.WriteString("</p>")
	}
	tree, err := html.Parse(strings.NewReader(strings.ReplaceAll(page.String(), wordJoiner, "")))
	if err != nil {
		return Clipping{}, err
	}
	var c clipper
	c.children(tree)
	return Clipping{HTML: c.html.String(), Text: strings.TrimSpace(c.text.String())}, nil
}

// wordJoiner keeps a citation on the line of its word in the app.
const wordJoiner = "&#8288;"

// picture draws a chart as an image within the HTML, since mail programs drop SVG.
func picture(c chart.Chart) string {
	summary := html.EscapeString(c.Summary())
	if png, err := c.PNG(); err == nil && c.FitsPNG() {
		return `<img width="600" alt="` + summary + `" src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(png) + `">`
	}
	return summary
}

// A clipper writes the app's HTML anew in both forms.
type clipper struct {
	html, text strings.Builder
	indent     string // of the list item being written
	breaks     int    // line ends that the plain text owes before its next word
	itemBegun  bool   // a list item's marker was the last thing written
}

const cellStyle = "border:1px solid #ccc;padding:4px 10px"

var clipStyles = map[string]string{
	"table": "border-collapse:collapse", "td": cellStyle, "th": cellStyle + ";background:#f3f3f5",
	"blockquote": "margin-left:0;padding-left:12px;border-left:2px solid #ccc",
}

// lineEnds says by how many line ends an element is set apart in the plain text.
var lineEnds = map[string]int{
	"p": 2, "h2": 2, "h3": 2, "h4": 2, "h5": 2, "h6": 2, "table": 2, "pre": 2, "blockquote": 2, "hr": 2, "ul": 1, "ol": 1,
	"li": 1, "tr": 1, "br": 1,
}

func (c *clipper) children(n *html.Node) {
	for child := range n.ChildNodes() {
		switch child.Type {
		case html.TextNode:
			c.words(child.Data, child)
		case html.ElementNode:
			c.element(child)
		}
	}
}

func (c *clipper) element(n *html.Node) {
	class, _, _ := strings.Cut(dom.GetAttributeOr(n, "class", ""), " ")
	switch {
	case class == "actions" || n.Data == "svg": // a draft's buttons, and icons
	case class == "cite":
		c.between(" [", n, "]")
	case class == "flag":
		c.between(" (", n, ")")
	case n.Data == "dt": // a draft's header
		c.between("", n, ": ")
	case n.Data == "dd":
		c.children(n)
		c.tagged(&html.Node{Data: "br"}, "br")
	case class == "draft-body":
		c.tagged(n, "p")
	case n.Data == "a" && class == "" && !strings.HasPrefix(dom.GetAttributeOr(n, "href", ""), "/"):
		c.link(n)
	case slices.Contains([]string{"html", "head", "body", "div", "span", "dl", "a"}, n.Data):
		c.children(n)
	default:
		c.tagged(n, n.Data)
	}
}

func (c *clipper) between(before string, n *html.Node, after string) {
	c.html.WriteString(before)
	c.plain(before)
	c.children(n)
	c.html.WriteString(after)
	c.plain(after)
}

func (c *clipper) link(n *html.Node) {
	address, start := dom.GetAttributeOr(n, "href", ""), c.text.Len()
	c.tagged(n, "a")
	if !strings.Contains(address, strings.TrimSpace(c.text.String()[start:])) {
		c.plain(" (" + address + ")")
	}
}

// tagged keeps an element, with those of its attributes that mean something outside the app.
func (c *clipper) tagged(n *html.Node, tag string) {
	c.html.WriteString("<" + tag)
	for _, name := range []string{"href", "align", "start", "src", "alt", "width"} {
		if value := dom.GetAttributeOr(n, name, ""); value != "" {
			c.html.WriteString(" " + name + `="` + html.EscapeString(value) + `"`)
		}
	}
	if style := clipStyles[tag]; style != "" {
		c.html.WriteString(` style="` + style + `"`)
	}
	c.html.WriteString(">")
	c.setApart(tag)
	indent := c.indent
	switch tag {
	case "br", "hr":
		return
	case "img":
		c.plain(dom.GetAttributeOr(n, "alt", ""))
		return
	case "li":
		c.plain(itemMarker(n))
		c.indent, c.itemBegun = indent+"  ", true
	case "td", "th":
		if c.breaks == 0 {
			c.plain("\t")
		}
		c.plain("")
	}
	c.children(n)
	c.html.WriteString("</" + tag + ">")
	c.indent = indent
	c.setApart(tag)
}

func (c *clipper) setApart(tag string) {
	if !c.itemBegun {
		c.breaks = max(c.breaks, lineEnds[tag])
	}
}

func itemMarker(item *html.Node) string {
	if item.Parent.Data != "ol" {
		return "• "
	}
	number := 1
	_, _ = fmt.Sscan(dom.GetAttributeOr(item.Parent, "start", ""), &number) // without one, the list starts at 1
	for earlier := item.PrevSibling; earlier != nil; earlier = earlier.PrevSibling {
		if earlier.Type == html.ElementNode {
			number++
		}
	}
	return fmt.Sprint(number, ". ")
}

// words writes a piece of text. Its line ends count only in code and in a draft's body.
func (c *clipper) words(text string, n *html.Node) {
	escaped := html.EscapeString(text)
	switch {
	case dom.GetAttributeOr(n.Parent, "class", "") == "draft-body":
		escaped = strings.ReplaceAll(escaped, "\n", "<br>")
	case n.Parent.Data != "code":
		text = strings.Trim(text, "\n")
	}
	c.html.WriteString(escaped)
	if text != "" {
		c.plain(text)
	}
}

func (c *clipper) plain(text string) {
	if c.breaks > 0 {
		c.text.WriteString(strings.Repeat("\n", c.breaks) + c.indent)
	}
	c.text.WriteString(text)
	c.breaks, c.itemBegun = 0, false
}
