package markup

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A block is a paragraph, a list item or a piece of code. Nesting is flattened, since no service shows it.
type block struct {
	spans    []Span // code has one
	code     bool
	language string
	quoted   bool
	tight    bool // no empty line before it
}

type reader struct {
	source []byte
	blocks []block
	bullet string // waits for its item's first block
	tight  bool
}

// parse knows no link definitions, which would swallow a line such as "[S1]: plan.pdf".
func parse(source []byte) ast.Node {
	base := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	extensions := goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify)
	return goldmark.New(goldmark.WithParser(base), extensions).Parser().Parse(text.NewReader(source))
}

func read(markdown string) []block {
	r := reader{source: []byte(strings.ReplaceAll(strings.ToValidUTF8(markdown, "\uFFFD"), "\r\n", "\n"))}
	r.children(parse(r.source), 0, false)
	return r.blocks
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

func (r *reader) add(b block) {
	for i, s := range b.spans {
		b.spans[i].Text = strings.Map(printable, s.Text)
	}
	if r.bullet != "" && b.code {
		r.add(block{quoted: b.quoted})
	} else if r.bullet != "" {
		b.spans = append([]Span{{Text: r.bullet}}, b.spans...)
	}
	b.tight, r.bullet, r.tight = r.tight, "", false
	r.blocks = append(r.blocks, b)
}

var languageName = regexp.MustCompile(`^[\w+#.-]{1,20}$`)

func (r *reader) children(parent ast.Node, depth int, quoted bool) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			r.add(block{spans: r.inline(nil, n, Span{Bold: true}), quoted: quoted})
		case *ast.Paragraph, *ast.TextBlock:
			r.add(block{spans: r.inline(nil, n, Span{}), quoted: quoted})
		case *ast.FencedCodeBlock:
			r.fenced(n)
		case *ast.CodeBlock:
			r.addCode("", string(n.Lines().Value(r.source)))
		case *table.Table:
			r.addCode("", r.table(n))
		case *ast.HTMLBlock:
			raw := string(n.Lines().Value(r.source))
			if n.HasClosure() {
				raw += string(n.ClosureLine.Value(r.source))
			}
			r.add(block{spans: []Span{{Text: strings.TrimRight(raw, "\n")}}, quoted: quoted})
		case *ast.ThematicBreak:
			r.add(block{spans: []Span{{Text: "———"}}, quoted: quoted})
		case *ast.Blockquote:
			r.children(n, depth, true)
		case *ast.List:
			r.list(n, depth, quoted)
		default:
			r.children(n, depth, quoted)
		}
	}
}

// fenced keeps what follows the opening fence as the first line, unless it only names a language.
func (r *reader) fenced(n *ast.FencedCodeBlock) {
	language, code := "", string(n.Lines().Value(r.source))
	if n.Info != nil {
		if language = string(n.Info.Value(r.source)); !languageName.MatchString(language) {
			language, code = "", language+"\n"+code
		}
	}
	r.addCode(language, code)
}

func (r *reader) addCode(language, code string) {
	r.add(block{spans: []Span{{Text: strings.TrimSuffix(code, "\n")}}, code: true, language: language})
}

func (r *reader) list(list *ast.List, depth int, quoted bool) {
	for i, item := 0, list.FirstChild(); item != nil; i, item = i+1, item.NextSibling() {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprint(list.Start+i, ". ")
		}
		r.bullet += strings.Repeat("    ", min(depth, 4)) + mark
		r.tight = list.IsTight && i+depth > 0
		r.children(item, depth+1, quoted)
		if r.bullet != "" {
			r.add(block{quoted: quoted})
		}
	}
}

func unescape(raw []byte) string {
	var b strings.Builder
	for {
		i := bytes.IndexByte(raw, '\\')
		if i < 0 || i+1 == len(raw) {
			return b.String() + string(util.ResolveEntityNames(util.ResolveNumericReferences(raw)))
		}
		b.Write(util.ResolveEntityNames(util.ResolveNumericReferences(raw[:i])))
		if raw = raw[i+1:]; util.IsPunct(raw[0]) {
			b.WriteByte(raw[0])
			raw = raw[1:]
		} else {
			b.WriteByte('\\')
		}
	}
}

var webOrMail = regexp.MustCompile(`^(?i:https?://|mailto:)([^\s\pC<>|"` + "`" + `]+)$`)

// followable reports whether an address may become a link. Services use other schemes for mentions.
func followable(address string) bool {
	const longest = 500
	found := webOrMail.FindStringSubmatch(address)
	return found != nil && utf8.RuneCountInString(found[1]) <= longest
}

func (r *reader) inline(spans []Span, parent ast.Node, style Span) []Span {
	write := func(s Span, text string) {
		const longest = 1024 // joining without end would copy the text again and again
		if last := len(spans) - 1; last >= 0 && len(spans[last].Text) < longest && spans[last].with("") == s {
			spans[last].Text += text
		} else if text != "" {
			spans = append(spans, s.with(text))
		}
	}
	link := func(n ast.Node, destination, title []byte) {
		s, address, before := style, unescape(destination), len(spans)
		if followable(address) {
			s.URL = address
		}
		if spans = r.inline(spans, n, s); s.URL != "" && len(spans) == before {
			write(s, address)
		} else if s.URL == "" && address != "" && !strings.HasPrefix(address, "chart:") {
			write(style, " ("+address+")")
		}
		if len(title) > 0 {
			write(style, " ("+unescape(title)+")")
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		s := style
		switch n := n.(type) {
		case *ast.Text:
			if s.Code {
				write(s, strings.ReplaceAll(string(n.Value(r.source)), "\n", " "))
				continue
			}
			write(s, unescape(n.Value(r.source)))
			if n.SoftLineBreak() || n.HardLineBreak() {
				write(s, "\n")
			}
			continue
		case *ast.String:
			write(s, string(n.Value))
		case *ast.RawHTML:
			if raw := string(n.Segments.Value(r.source)); strings.Trim(raw, "</ >") == "br" {
				write(s, "\n")
			} else {
				write(s, raw)
			}
		case *ast.AutoLink:
			s.URL = ""
			if address := string(n.URL(r.source)); followable(address) {
				s.URL = address
			}
			write(s, string(n.Label(r.source)))
		case *ast.Link:
			link(n, n.Destination, n.Title)
			continue
		case *ast.Image:
			link(n, n.Destination, n.Title)
			continue
		case *ast.CodeSpan:
			s.Code = true
		case *ast.Emphasis:
			s.Bold, s.Italic = s.Bold || n.Level == 2, s.Italic || n.Level == 1
		case *table.Strikethrough:
			s.Strike = true
		}
		spans = r.inline(spans, n, s)
	}
	return spans
}

// surplus returns what a row has beyond the header's columns, which the parser drops.
func (r *reader) surplus(row ast.Node) string {
	last := row.LastChild().Lines()
	if last.Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(r.source[last.At(0).Stop:], []byte("\n"))
	if rest = bytes.Trim(rest, " \t|"); len(rest) == 0 {
		return ""
	}
	return "  " + string(rest)
}

// table lays a table out in columns, for a font of fixed width.
func (r *reader) table(t *table.Table) string {
	const widest = 60 // a longer cell pushes its own row out, and no other
	var rows [][]string
	widths := make([]int, len(t.Alignments))
	for row := t.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil && len(cells) < len(widths); cell = cell.NextSibling() {
			var b strings.Builder
			for _, s := range r.inline(nil, cell, Span{}) {
				b.WriteString(s.Plain())
			}
			widths[len(cells)] = min(widest, max(widths[len(cells)], utf8.RuneCountInString(b.String())))
			cells = append(cells, strings.ReplaceAll(b.String(), "\n", " "))
		}
		cells[len(cells)-1] += r.surplus(row)
		rows = append(rows, cells)
	}
	var lines, rule []string
	for _, width := range widths {
		rule = append(rule, strings.Repeat("-", width))
	}
	for _, cells := range append([][]string{rows[0], rule}, rows[1:]...) {
		for i, cell := range cells {
			if t.Alignments[i] == table.AlignRight {
				cells[i] = fmt.Sprintf("%*s", widths[i], cell)
			} else {
				cells[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return strings.Join(lines, "\n")
}
