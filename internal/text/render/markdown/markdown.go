// Package markdown writes an outline as Markdown that stands alone: its charts are inside it.
package markdown

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

type writer struct {
	text     strings.Builder
	pictures []string // data addresses, which go at the end so that the text stays readable
}

// Write returns the Markdown.
func Write(o *outline.Outline) ([]byte, error) {
	w := &writer{}
	if o.Title != "" {
		w.text.WriteString("# " + escape(o.Title) + "\n")
	}
	if byline := phrase.Join(" · ", o.Company, o.Subtitle, o.Date); byline != "" {
		w.text.WriteString("\n" + inline(outline.Text(byline)) + "\n")
	}
	if err := w.blocks(o.Blocks, ""); err != nil {
		return nil, err
	}
	for _, remark := range o.Remarks {
		w.text.WriteString("\n" + inline(outline.Text(remark)) + "\n")
	}
	if len(o.Notes) > 0 {
		w.text.WriteString("\n## " + outline.AppendixTitle + "\n")
	}
	for _, note := range o.Notes {
		blocks, marker := note.Blocks(), fmt.Sprintf("%d. ", note.Number)
		w.text.WriteString("\n" + marker + inline(blocks[0].Spans) + "\n")
		if err := w.blocks(blocks[1:], strings.Repeat(" ", len(marker))); err != nil {
			return nil, err
		}
	}
	for i, address := range w.pictures {
		fmt.Fprintf(&w.text, "\n[chart-%d]: %s\n", i+1, address)
	}
	return []byte(strings.TrimLeft(w.text.String(), "\n")), nil
}

func (w *writer) blocks(blocks []outline.Block, margin string) error {
	var indents [outline.Deepest + 1]string // where the text of the open item at each depth starts
	for i, b := range blocks {
		content, err := w.content(b)
		if err != nil {
			return err
		}
		first, rest := indents[b.Depth], indents[b.Depth]
		if b.Item {
			first = indents[b.Depth-1] + "- "
			if b.List != 0 {
				first = fmt.Sprintf("%s%d. ", indents[b.Depth-1], b.Number)
			}
			rest = strings.Repeat(" ", len(first))
			indents[b.Depth] = rest
		}
		prefix := margin
		if b.Quoted {
			prefix += "> "
		}
		continuesList := i > 0 && b.Item && blocks[i-1].Item &&
			(b.Depth != blocks[i-1].Depth || b.List == blocks[i-1].List)
		if !continuesList {
			w.text.WriteString("\n")
		}
		w.text.WriteString(prefix + first + strings.ReplaceAll(content, "\n", "\n"+prefix+rest) + "\n")
	}
	return nil
}

func (w *writer) content(b outline.Block) (string, error) {
	switch b.Kind {
	case outline.Heading:
		return strings.Repeat("#", b.Level+1) + " " + strings.ReplaceAll(inline(b.Spans), lineBreak, " "), nil
	case outline.Rule:
		return "---", nil
	case outline.TableBlock:
		return table(b.Table), nil
	case outline.ChartBlock:
		return w.chart(b)
	}
	return inline(b.Spans), nil
}

func (w *writer) chart(b outline.Block) (string, error) {
	kind, picture := "svg+xml", []byte(b.Chart.SVG()) // set in the reader's own fonts
	if b.Chart.FitsPNG() {
		var err error
		picture, err = b.Chart.PNG()
		if err != nil {
			return "", err
		}
		kind = "png"
	}
	w.pictures = append(w.pictures, "data:image/"+kind+";base64,"+base64.StdEncoding.EncodeToString(picture))
	image := fmt.Sprintf("![%s][chart-%d]", escape(b.Chart.Title), len(w.pictures))
	return phrase.Join("\n\n", image, inline(b.Spans)), nil
}

func table(t *outline.Table) string {
	var lines []string
	for number, row := range t.Rows {
		var line strings.Builder
		line.WriteString("|")
		for _, cell := range row {
			line.WriteString(" " + strings.NewReplacer(lineBreak, "<br>", "|", `\|`).Replace(spansOf(cell)) + " |")
		}
		lines = append(lines, line.String())
		if number > 0 {
			continue
		}
		var rule strings.Builder
		rule.WriteString("|")
		for _, right := range t.Right {
			if right {
				rule.WriteString("--:|")
			} else {
				rule.WriteString("---|")
			}
		}
		lines = append(lines, rule.String())
	}
	return strings.Join(lines, "\n")
}

const lineBreak = "  \n"

var (
	// special is what Markdown would read as markup within a line.
	special = regexp.MustCompile("[\\\\*`\\[\\]<]|~~|&#?\\w+;|\\b_|_\\b")
	// blockStart is what it would read as a heading, a quotation or a list at the start of one.
	blockStart = regexp.MustCompile(`(?m)^(\d*)([#>=]|[-+.)](?: |$))`)
)

func escape(text string) string { return special.ReplaceAllString(text, `\$0`) }

func inline(spans []outline.Span) string { return blockStart.ReplaceAllString(spansOf(spans), `$1\$2`) }

// spansOf writes each stretch of one style within one pair of marks.
func spansOf(spans []outline.Span) string {
	var all, stretch strings.Builder
	for i, s := range spans {
		text := strings.ReplaceAll(escape(s.Text), "\n", lineBreak)
		if s.Role == outline.Reference {
			text = " [" + text + "]"
		}
		if strings.HasSuffix(text, "!") && i+1 < len(spans) && spans[i+1].URL != "" {
			text = strings.TrimSuffix(text, "!") + `\!` // or it would make the link a picture
		}
		stretch.WriteString(text)
		if i+1 == len(spans) || spans[i+1].Style != s.Style {
			all.WriteString(styled(stretch.String(), s.Style))
			stretch.Reset()
		}
	}
	return all.String()
}

func styled(text string, style outline.Style) string {
	words := strings.TrimSpace(text)
	if words == "" {
		return text
	}
	before, after, _ := strings.Cut(text, words)
	if style.Strike {
		words = "~~" + words + "~~"
	}
	if style.Italic {
		words = "*" + words + "*"
	}
	if style.Bold {
		words = "**" + words + "**"
	}
	if style.URL != "" {
		words = "[" + words + "](<" + style.URL + ">)"
	}
	return before + words + after
}
