// Package markup converts Markdown into a chat service's own formatting, in
// parts that each fit its limit and are valid by themselves. Text is cut before
// it is formatted, so no tag, fence or escape is ever cut.
package markup

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

// A Span is a run of text in one style. A dialect gets it without line breaks, and without spaces at its ends if it is styled.
type Span struct {
	Text                       string
	Bold, Italic, Strike, Code bool
	URL                        string // http, https or mailto, without spaces, quotes, bars or angle brackets
}

func (s Span) with(text string) Span {
	s.Text = text
	return s
}

// Plain returns the span without formatting, and a link with its address.
func (s Span) Plain() string {
	if s.URL == "" || strings.HasSuffix(s.URL, s.Text) {
		return s.Text
	}
	return s.Text + " (" + s.URL + ")"
}

// A Dialect is how one service formats text. Its functions must escape what they are given.
type Dialect struct {
	Limit int  // of a part with its markup, in UTF-16 units; at least 2,000
	Bytes bool // the limit counts bytes instead
	Span  func(Span) string
	Code  func(language, text string) string
	Quote func(formatted string) string // by default each line begins with "> "
}

func (d Dialect) size(text string) (n int) {
	if d.Bytes {
		return len(text)
	}
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// Split returns the Markdown in the dialect. It cuts between blocks if it can, then between lines, words and characters.
func (d Dialect) Split(markdown string) (parts []string) {
	var part strings.Builder
	used := 0
	flush := func() {
		if strings.TrimSpace(part.String()) != "" {
			parts = append(parts, part.String())
		}
		part.Reset()
		used = 0
	}
	for _, b := range read(markdown) {
		for len(b.spans) > 0 {
			var text string
			gap := "\n\n"
			if b.tight {
				gap = "\n"
			}
			if text, b = d.next(b); text == "" {
				continue
			}
			if used > 0 && used+len(gap)+d.size(text) > d.Limit {
				flush()
			} else if used > 0 {
				text = gap + text
			}
			part.WriteString(text)
			used += d.size(text)
			if len(b.spans) > 0 {
				flush()
			}
		}
	}
	flush()
	return parts
}

// next formats as much of a block as fits in a part, and returns the rest.
func (d Dialect) next(b block) (string, block) {
	window := b.head(4 * d.Limit) // more than that can never fit
	text := window.text()
	n := len(text)
	if d.size(d.format(window)) > d.Limit {
		n = sort.Search(n, func(n int) bool { return d.size(d.format(b.head(n+1))) > d.Limit })
		n = boundary(text, n)
		for _, first := utf8.DecodeRuneInString(text); n > first && d.size(d.format(b.head(n))) > d.Limit; {
			n = boundary(text, n-1) // a shorter text can need more escapes
		}
	}
	head := b.head(n)
	if b.code && n < len(text) {
		head.spans[0].Text = strings.TrimSuffix(head.spans[0].Text, "\n")
	}
	return d.format(head), b.tail(n)
}

// boundary returns the best place to cut at or before n, and at least one character in.
func boundary(text string, n int) int {
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	for _, separator := range []string{"\n", " "} {
		if i := strings.LastIndex(text[:n], separator); i > n/2 {
			return i + 1
		}
	}
	for i := n; i > n/2; {
		before, size := utf8.DecodeLastRuneInString(text[:i])
		if after, _ := utf8.DecodeRuneInString(text[i:]); !joins(before, after) {
			return i
		}
		i -= size
	}
	_, first := utf8.DecodeRuneInString(text)
	return max(n, first)
}

// joins reports whether two code points may belong to one character: an accent, a skin tone, a joined emoji or a flag.
func joins(before, after rune) bool {
	const joiner = '\u200d'
	return before == joiner || after == joiner || unicode.Is(unicode.M, after) || after >= 0x1F3FB && after <= 0x1F3FF ||
		unicode.Is(unicode.Regional_Indicator, before) && unicode.Is(unicode.Regional_Indicator, after)
}

func (b block) text() string {
	var text strings.Builder
	for _, s := range b.spans {
		text.WriteString(s.Text)
	}
	return text.String()
}

// head returns the block's first n bytes of text, less any broken character.
func (b block) head(n int) block {
	spans := b.spans
	b.spans = nil
	for _, s := range spans {
		if len(s.Text) > n {
			for n > 0 && !utf8.RuneStart(s.Text[n]) {
				n--
			}
			b.spans = append(b.spans, s.with(s.Text[:n]))
			break
		}
		b.spans, n = append(b.spans, s), n-len(s.Text)
	}
	return b
}

// tail drops the first n bytes of text. It changes the spans in place.
func (b block) tail(n int) block {
	for len(b.spans) > 0 && len(b.spans[0].Text) <= n {
		n, b.spans = n-len(b.spans[0].Text), b.spans[1:]
	}
	if len(b.spans) > 0 {
		b.spans[0].Text = b.spans[0].Text[n:]
	}
	return b
}

// invisible characters alone make a message that services refuse as empty.
func invisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func (d Dialect) format(b block) string {
	if text := b.text(); strings.TrimFunc(text, invisible) == "" {
		return ""
	} else if b.code {
		return d.Code(b.language, text)
	}
	var out strings.Builder
	for _, s := range b.spans {
		for line := range strings.Lines(s.Text) {
			core := strings.TrimSpace(line)
			at := strings.Index(line, core)
			out.WriteString(line[:at])
			if core != "" {
				out.WriteString(d.Span(s.with(core)))
			}
			out.WriteString(line[at+len(core):])
		}
	}
	switch {
	case !b.quoted:
		return out.String()
	case d.Quote != nil:
		return d.Quote(out.String())
	}
	return "> " + strings.ReplaceAll(strings.TrimRight(out.String(), "\n"), "\n", "\n> ")
}

// Wrap puts the marks of the span's bold, italic and struck styles around text, for the dialects that close a style as they open it.
func (s Span) Wrap(text, bold, italic, strike string) string {
	if s.Strike {
		text = strike + text + strike
	}
	if s.Italic {
		text = italic + text + italic
	}
	if s.Bold {
		text = bold + text + bold
	}
	return text
}

// Unfence keeps text from closing a fence of three backticks, by putting a space of no width between them.
func Unfence(text string) string {
	for strings.Contains(text, "```") {
		text = strings.ReplaceAll(text, "```", "``\u200b`")
	}
	return text
}

// Literal returns Markdown that shows the text as it is. Web addresses are left whole, so that they become links.
func Literal(text string) string {
	var b strings.Builder
	for word := range strings.SplitAfterSeq(text, " ") {
		address := followable(strings.TrimSpace(word)) && !strings.ContainsAny(word, "[]`*")
		for _, r := range word {
			if !address && strings.ContainsRune("\\`*_[]<>~|&#", r) {
				b.WriteByte('\\')
			}
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Fence returns Markdown that shows the text as code.
func Fence(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + text + "\n" + fence
}

// Close ends a fence that the Markdown leaves open, so that what is added after it is not taken for code.
func Close(markdown string) string {
	const probe = "\n\nend"
	if _, open := parse([]byte(markdown + probe)).LastChild().(*ast.FencedCodeBlock); !open {
		return markdown
	}
	mark := "`"
	if _, open := parse([]byte(markdown + "\n" + strings.Repeat(mark, 40) + probe)).LastChild().(*ast.FencedCodeBlock); open {
		mark = "~"
	}
	return markdown + "\n" + strings.Repeat(mark, 40)
}
