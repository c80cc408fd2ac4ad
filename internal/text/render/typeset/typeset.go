// Package typeset breaks styled text into lines and shares a table's width among its columns. The PDF draws
// those lines. The other formats break their own, and only need to know how much room to leave.
// Lengths are in points.
package typeset

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/typeface"
)

// A Setter measures text. The zero Setter is ready.
type Setter struct {
	Fonts typeface.Set
	// Roomy is for text that another program sets. It leaves room for the widest of the
	// usual stand-ins for Arial, DejaVu Sans, in which a number would otherwise break.
	Roomy bool
}

// A Look is what all the spans of a paragraph or a cell share.
type Look struct {
	Size float64
	Bold bool
}

// SizeOf returns the size of a span's letters.
func (l Look) SizeOf(s *outline.Span) float64 {
	switch s.Role {
	case outline.Reference:
		return max(6, l.Size*0.64)
	case outline.Mark:
		return l.Size * 0.85
	}
	return l.Size
}

func (l Look) styleOf(s *outline.Span) typeface.Style {
	switch {
	case s.Role != outline.Words:
		return typeface.Regular
	case s.Bold || l.Bold:
		return typeface.Bold
	case s.Italic:
		return typeface.Italic
	}
	return typeface.Regular
}

// A Piece is text of one span in one font.
type Piece struct {
	typeface.Run
	Span *outline.Span
	Size float64
	Bold bool
}

// Points returns the piece's width.
func (p Piece) Points() float64 { return p.Width * p.Size }

// A Line is pieces from left to right.
type Line struct {
	Pieces []Piece
	Width  float64
	Right  bool // its paragraph runs from right to left
}

// A word is what no line breaks within. It may cross spans, as "$5" in bold and its full stop do.
type word struct {
	text    string
	pieces  []Piece
	width   float64
	space   []Piece // before it
	newLine bool    // it starts a line
}

func widthOf(pieces []Piece) (width float64) {
	for _, p := range pieces {
		width += p.Points()
	}
	return width
}

func (s *Setter) pieces(text string, span *outline.Span, look Look) (pieces []Piece) {
	style := look.styleOf(span)
	widen := 1.0
	if s.Roomy {
		widen = 1.16
		text = strings.ReplaceAll(text, "-", "−")
	}
	if s.Roomy && style == typeface.Bold {
		widen = 1.27
	}
	for _, run := range s.Fonts.Word(text, style) {
		run.Width *= widen
		pieces = append(pieces, Piece{Run: run, Span: span, Size: look.SizeOf(span), Bold: style == typeface.Bold})
	}
	return pieces
}

// breaksBetween reports whether a line may break between two characters of a script that has no spaces.
func breaksBetween(before, after rune) bool {
	const opening, closing = "「『（【《〈(“$¥￥", "、。，．！？：；」』）】》〉ー々・万億亿円元年月日.,:;)%”"
	if before < 0x0e00 && after < 0x0e00 {
		return false
	}
	wide := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、。，", r)
	}
	startsThaiSyllable := 'เ' <= after && after <= 'ไ'
	if strings.ContainsRune(opening, before) || strings.ContainsRune(closing, after) {
		return false
	}
	return wide(before) || wide(after) || startsThaiSyllable
}

// longestWord is the number of bytes after which a word is surely an address or a key, and may be broken.
const longestWord = 240

func (s *Setter) words(spans []outline.Span, look Look) []word {
	words := []word{{}}
	var before rune
	for i := range spans {
		span, start := &spans[i], 0
		// take adds the text up to an offset to the current word, and starts the next if there is one.
		take := func(end int, next *word) {
			current := &words[len(words)-1]
			if end > start {
				pieces := s.pieces(span.Text[start:end], span, look)
				current.text += span.Text[start:end]
				current.pieces = append(current.pieces, pieces...)
				current.width += widthOf(pieces)
			}
			start = end
			switch {
			case next == nil:
			case current.text != "" || next.newLine:
				words = append(words, *next)
			case next.space != nil:
				current.space = next.space
			}
		}
		for at, r := range span.Text {
			switch {
			case r == '\n':
				take(at, &word{newLine: true})
				start++
			case span.Whole && at > 0, span.Role == outline.Reference:
			case r == ' ' || r == '\t':
				take(at, &word{space: s.pieces(" ", span, look)})
				start++
			case breaksBetween(before, r), at-start > longestWord && !unicode.IsMark(r):
				take(at, &word{})
			}
			before = r
		}
		take(len(span.Text), nil)
	}
	return words
}

// letters takes apart a word that is wider than a line.
func (s *Setter) letters(w word, look Look) (letters []word) {
	for _, p := range w.pieces {
		for text := p.Text; text != ""; {
			_, size := utf8.DecodeRuneInString(text)
			size = len(text) - len(strings.TrimLeftFunc(text[size:], unicode.IsMark))
			pieces := s.pieces(text[:size], p.Span, look)
			letters = append(letters, word{text: text[:size], pieces: pieces, width: widthOf(pieces)})
			text = text[size:]
		}
	}
	if len(letters) > 0 {
		letters[0].space, letters[0].newLine = w.space, w.newLine
	}
	return letters
}

// Wrap breaks spans into lines. It returns at least one.
func (s *Setter) Wrap(spans []outline.Span, look Look, width float64) (lines []Line) {
	right := typeface.StartsRight(outline.Plain(spans))
	var current []word
	used := 0.0
	for _, whole := range s.words(spans, look) {
		parts := []word{whole}
		if whole.width > width+0.01 {
			parts = s.letters(whole, look)
		}
		for _, w := range parts {
			if len(current) > 0 && (w.newLine || used+widthOf(w.space)+w.width > width+0.01) {
				lines = append(lines, lineOf(current, right))
				current, used = nil, 0
			}
			if len(current) > 0 && len(w.space) > 0 {
				current = append(current, word{text: " ", pieces: w.space})
				used += widthOf(w.space)
			}
			current = append(current, w)
			used += w.width
		}
	}
	return append(lines, lineOf(current, right))
}

// Balance is Wrap for a title: its lines are about equally long, so that no word is left alone on the last.
func (s *Setter) Balance(spans []outline.Span, look Look, width float64) []Line {
	lines := s.Wrap(spans, look, width)
	for narrower := width * 0.95; len(lines) > 1 && narrower > width*0.6; narrower *= 0.95 {
		tried := s.Wrap(spans, look, narrower)
		if len(tried) > len(lines) {
			break
		}
		lines = tried
	}
	return lines
}

// lineOf puts words in order, and joins the pieces that can be drawn at once.
func lineOf(words []word, right bool) Line {
	line := Line{Right: right}
	typeface.Reorder(words, func(w word) string { return w.text }, right)
	for _, w := range words {
		for _, p := range visualOrder(w, right) {
			line.Width += p.Points()
			last := len(line.Pieces) - 1
			if last < 0 || line.Pieces[last].Span != p.Span || line.Pieces[last].Font != p.Font || p.Font.Shaped() {
				line.Pieces = append(line.Pieces, p)
				continue
			}
			line.Pieces[last].Text += p.Text
			line.Pieces[last].Width += p.Width
		}
	}
	return line
}

// visualOrder puts the number of a note on the left of its word in a right-to-left paragraph.
func visualOrder(w word, right bool) []Piece {
	last := len(w.pieces) - 1
	if !right || last < 1 || w.pieces[last].Span.Role != outline.Reference {
		return w.pieces
	}
	return slices.Concat(w.pieces[last:], w.pieces[:last])
}
