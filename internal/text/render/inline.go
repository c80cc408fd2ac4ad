package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// An extent is a stretch of the Markdown that is a figure or a citation.
type extent struct {
	start, end int
	figure     *Figure
	cites      []string
	instead    string // the words that stand for a citation within a sentence
	placed     bool   // it has been met in the text
}

// A piece is text of one style that lies in one extent, or in none.
type piece struct {
	style  outline.Style
	text   string
	extent *extent
}

var (
	sourceID = regexp.MustCompile(`\b[Ss]\d+\b`)
	// bracketedID is "[S12]", "[S12, S13]", "[S12, page 3]" or "[source: S12]", with the spaces before it.
	bracketedID = regexp.MustCompile(`[ \t]*\[(?i:(?:sources?|see|chart):? ?)?[Ss]\d+\b[^\[\]\n]{0,120}\]`)
	// looseID may be a product's name, as in "Amazon S3", so it counts only if the document has such a source.
	looseID    = regexp.MustCompile(`[ \t]*\((?i:(?:sources?|see):? ?)?S\d+(?:[,;] ?S\d+)*\)|\bS\d\d+\b`)
	followable = regexp.MustCompile(`^(?i:https?://|mailto:)[^\s"<>]+$`)
)

// withoutIDs takes citations out of words that are not Markdown.
func withoutIDs(words string) string {
	return strings.ToValidUTF8(bracketedID.ReplaceAllString(words, ""), "")
}

// findExtents lists the figures and citations in order. Where two overlap the first stays,
// but a figure ends where a citation starts, so that no id is printed as part of one.
func (r *reader) findExtents() {
	var all []extent
	for _, at := range bracketedID.FindAllStringIndex(r.Markdown, -1) {
		ids := sourceID.FindAllString(strings.ToUpper(r.Markdown[at[0]:at[1]]), -1)
		all = append(all, extent{start: at[0], end: at[1], cites: ids})
	}
	for _, at := range looseID.FindAllStringIndex(r.Markdown, -1) {
		e := extent{start: at[0], end: at[1], cites: sourceID.FindAllString(r.Markdown[at[0]:at[1]], -1)}
		_, cited := r.Citations[e.cites[0]]
		_, drawn := r.Charts[e.cites[0]]
		if r.Markdown[e.start] == 'S' {
			e.instead = "the source"
		}
		if cited || drawn {
			all = append(all, e)
		}
	}
	for i, f := range r.Figures {
		if 0 <= f.Start && f.Start < f.End && f.End <= len(r.Markdown) {
			all = append(all, extent{start: f.Start, end: f.End, figure: &r.Figures[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b extent) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	for _, e := range all {
		last := len(r.extents) - 1
		if last >= 0 && e.figure == nil && r.extents[last].figure != nil {
			r.extents[last].end = min(r.extents[last].end, e.start)
		}
		if last < 0 || r.extents[last].end <= e.start {
			r.extents = append(r.extents, e)
		}
	}
}

// plainTicks print alike in every format, and where there is no font for emoji.
var plainTicks = strings.NewReplacer("✅", "✓", "❌", "✗")

// cut appends a segment of the Markdown, in pieces that end where extents do.
func (r *reader) cut(pieces []piece, segment text.Segment, style outline.Style, raw bool) []piece {
	next, _ := slices.BinarySearchFunc(r.extents, segment.Start, func(e extent, at int) int { return e.end - 1 - at })
	for at := segment.Start; at < segment.Stop; {
		p, end := piece{style: style}, segment.Stop
		if next < len(r.extents) && r.extents[next].start <= at {
			p.extent = &r.extents[next]
			end = min(end, p.extent.end)
			next++
		} else if next < len(r.extents) {
			end = min(end, r.extents[next].start)
		}
		value := r.source[at:end]
		if !raw {
			if end < segment.Stop && util.IsPunct(r.source[end]) { // as in "\$5", whose figure starts at the sign
				value = []byte(strings.TrimSuffix(string(value), `\`))
			}
			value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
		}
		p.text = plainTicks.Replace(strings.ToValidUTF8(string(value), ""))
		pieces = appendPiece(pieces, p)
		at = end
	}
	return pieces
}

func appendPiece(pieces []piece, p piece) []piece {
	const longest = 2000 // joining without end would copy the text again and again
	last := len(pieces) - 1
	continues := last >= 0 && pieces[last].extent == p.extent
	if p.extent != nil && p.extent.figure == nil {
		if continues {
			return pieces
		}
		p.text, p.style.URL = p.extent.instead, ""
	}
	if continues && pieces[last].style == p.style && len(pieces[last].text) < longest {
		pieces[last].text += p.text
		return pieces
	}
	return append(pieces, p)
}

// verbatim reads a block whose lines have no markup.
func (r *reader) verbatim(n ast.Node) (pieces []piece) {
	for i := range n.Lines().Len() {
		pieces = r.cut(pieces, n.Lines().At(i), outline.Style{}, true)
	}
	return pieces
}

func (r *reader) inline(pieces []piece, parent ast.Node, outer outline.Style) []piece {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		style := outer
		switch n := n.(type) {
		case *ast.Text:
			pieces = r.cut(pieces, n.Segment, style, n.IsRaw())
			if n.SoftLineBreak() || n.HardLineBreak() {
				pieces = appendPiece(pieces, piece{style: style, text: "\n"})
			}
		case *ast.RawHTML:
			pieces = r.tag(pieces, n, style)
		case *ast.AutoLink:
			style.URL = followable.FindString(string(n.URL(r.source)))
			pieces = appendPiece(pieces, piece{style: style, text: string(n.Label(r.source))})
		case *ast.Link:
			style.URL = followable.FindString(string(n.Destination))
		case *ast.Image:
			id := strings.TrimPrefix(string(n.Destination), "chart:")
			if c, known := r.Charts[id]; known && c.Check() == nil {
				r.charts = append(r.charts, shownChart{id, r.inline(nil, n, outline.Style{})})
				continue
			}
			style.Italic = true
			pieces = appendPiece(pieces, piece{style: style, text: "Picture not included: "})
		case *ast.Emphasis:
			style.Bold = style.Bold || n.Level == 2
			style.Italic = style.Italic || n.Level == 1
		case *gfm.Strikethrough:
			style.Strike = true
		}
		pieces = r.inline(pieces, n, style)
	}
	return pieces
}

// tag reads raw HTML as text, but for a line break and a comment.
func (r *reader) tag(pieces []piece, n *ast.RawHTML, style outline.Style) []piece {
	raw := string(n.Segments.Value(r.source))
	switch {
	case strings.HasPrefix(raw, "<!--"):
		return pieces
	case strings.Trim(raw, "</ >") == "br":
		return appendPiece(pieces, piece{style: style, text: "\n"})
	}
	for i := range n.Segments.Len() {
		pieces = r.cut(pieces, n.Segments.At(i), style, true)
	}
	return pieces
}

func wordsOf(pieces []piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.text)
	}
	return b.String()
}
