// Package typeface sets words in built-in fonts, for the files that cannot borrow the reader's: PDF and PNG.
// It picks a font for each character, joins the letters of scripts that need it, and orders those that run
// from right to left. Lengths are in ems.
package typeface

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/text/unicode/norm"
)

// A Set loads fonts as they are needed, so that the large ones take memory only during a job that uses them.
// The zero Set is ready. It is not safe for concurrent use.
type Set struct {
	// Missing counts the characters that no font has, which are set as "□".
	Missing int

	fonts      map[string]*Font
	characters map[character]placed
}

type character struct {
	r     rune
	style Style
}

type placed struct {
	font    *Font // nil if no font has the character
	advance float64
}

// A Run is text in one font.
type Run struct {
	Font  *Font
	Text  string
	Width float64

	shaped []Glyph
}

// A Glyph is a shape of a font, at a distance right of and below the start of its run.
type Glyph struct {
	X, Y  float64
	index sfnt.GlyphIndex
}

// glyphCodes is the first of the private characters that build.py gives to a shaped font's glyphs.
const glyphCodes = 0xe000

// Code returns the character that stands for this glyph of a shaped font.
func (g Glyph) Code() rune { return glyphCodes + rune(g.index) }

// Glyphs returns the run's glyphs from left to right.
func (r Run) Glyphs() (glyphs []Glyph) {
	if r.Font.Shaped() {
		return r.shaped
	}
	x := 0.0
	for _, letter := range r.Text {
		glyphs = append(glyphs, Glyph{X: x, index: r.Font.index(letter)})
		x += r.Font.advance(letter)
	}
	return glyphs
}

// Width adds up the widths of runs.
func Width(runs []Run) (width float64) {
	for _, run := range runs {
		width += run.Width
	}
	return width
}

func (s *Set) font(name string, shaped bool) *Font {
	if s.fonts[name] == nil {
		s.fonts[name] = load(name, shaped)
	}
	return s.fonts[name]
}

func (s *Set) find(c character) placed {
	if s.fonts == nil {
		s.fonts, s.characters = map[string]*Font{}, map[character]placed{}
	}
	found, known := s.characters[c]
	if known {
		return found
	}
	names, shaped := []string{string(c.style), "signs", "cjk"}, false
	for _, script := range shapedScripts {
		if script.first <= c.r && c.r <= script.last {
			names, shaped = []string{script.font}, true
		}
	}
	for _, name := range names {
		if f := s.font(name, shaped); f.index(c.r) != 0 {
			found = placed{f, f.advance(c.r)}
			break
		}
	}
	s.characters[c] = found
	return found
}

// spellings stand in for the emoji whose meaning matters, since no font here has colour.
var spellings = strings.NewReplacer("✅", "✓", "❌", "✗", "⭐", "★", "🟢", "(green)", "🟡", "(amber)", "🟠", "(amber)",
	"🔴", "(red)", "📈", "↗", "📉", "↘", "🔺", "▲", "🔻", "▼", "❗", "!", "❓", "?", "➕", "+", "➖", "−")

// Word sets a text that has one direction, and returns its runs from left to right.
func (s *Set) Word(text string, style Style) (runs []Run) {
	for _, r := range norm.NFC.String(spellings.Replace(text)) {
		last := len(runs) - 1
		if (r == '\u200c' || r == '\u200d') && last >= 0 && runs[last].Font.Shaped() { // they steer the joining
			runs[last].Text += string(r)
			continue
		}
		if unicode.IsSpace(r) {
			r = ' '
		}
		if unseen(r) {
			continue
		}
		found := s.find(character{r, style})
		if found.font == nil {
			s.Missing++
			r = '□'
			found = s.find(character{r, style})
		}
		if last < 0 || runs[last].Font != found.font {
			runs = append(runs, Run{Font: found.font})
			last++
		}
		runs[last].Text += string(r)
		runs[last].Width += found.advance
	}
	for i, run := range runs {
		if run.Font.Shaped() {
			runs[i].shaped, runs[i].Width = run.Font.shape(run.Text)
		}
	}
	if rightToLeft(text) {
		turn(runs)
	}
	return runs
}

// unseen reports whether a character is a control, or an emoji that only decorates.
func unseen(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector) || 0x1f000 <= r && r <= 0x1faff || r == '✨'
}

// Line sets a line of words, and returns its runs from left to right.
func (s *Set) Line(text string, style Style) (runs []Run) {
	words := strings.Fields(text)
	Reorder(words, func(word string) string { return word }, StartsRight(text))
	for i, word := range words {
		if i > 0 {
			runs = append(runs, s.Word(" ", style)...)
		}
		runs = append(runs, s.Word(word, style)...)
	}
	return slices.Clip(runs)
}
