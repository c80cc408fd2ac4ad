package render

import (
	"fmt"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

// A look is what all the spans of a paragraph or a cell share.
type look struct {
	size   float64
	colour int
	bold   bool
}

// A line is spans that fit side by side.
type line struct {
	spans []span
	width float64
}

// A typesetter breaks styled text into lines, which fpdf does for one style only.
type typesetter struct {
	*fpdf.Fpdf
	font             *sfnt.Font
	glyphs           sfnt.Buffer
	spelt            *strings.Replacer // signs that the font lacks and whose meaning matters
	loaded           map[string]bool
	printed, missing int // characters
}

func newTypesetter() (*typesetter, error) {
	font, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, fmt.Errorf("load the PDF's font: %w", err)
	}
	t := &typesetter{Fpdf: fpdf.New("P", "pt", "A4", ""), font: font, loaded: map[string]bool{}}
	t.spelt = strings.NewReplacer("₹", "INR ", "₽", "RUB ", "₺", "TRY ", "✓", "(yes)", "✅", "(yes)", "✗", "(no)", "❌", "(no)", "⚠", "(!)",
		"🟢", "(green)", "🟡", "(amber)", "🔴", "(red)")
	t.SetAutoPageBreak(false, 0)
	return t, nil
}

func rgb(colour int) (r, g, b int) { return colour >> 16, colour >> 8 & 0xff, colour & 0xff }

// printable puts a box for each character that the font lacks, and counts them.
func (t *typesetter) printable(text string) string {
	return strings.Map(func(r rune) rune {
		t.printed++
		switch glyph, err := t.font.GlyphIndex(&t.glyphs, r); {
		case r == '\n':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
			return -1
		case err != nil || glyph == 0 || r > 0xffff || unicode.Is(unicode.Hebrew, r): // which would be set backwards
			t.missing++
			return '□'
		}
		return r
	}, t.spelt.Replace(text))
}

func (t *typesetter) use(s style, l look) {
	name, face, marks := "regular", liberationsansregular.TTF, ""
	switch {
	case s.code:
		name, face, l.size = "mono", liberationmonoregular.TTF, l.size*0.9
	case s.muted:
		l.size *= 0.85
	case s.bold || l.bold:
		name, face = "bold", liberationsansbold.TTF
	case s.italic:
		name, face = "italic", liberationsansitalic.TTF
	}
	if !t.loaded[name] {
		t.loaded[name] = true
		t.AddUTF8FontFromBytes(name, "", append([]byte{}, face...)) // fpdf writes to what it is given
	}
	if s.url != "" {
		marks = "U"
	}
	t.SetFont(name, marks, l.size)
}

// wrap returns at least one line.
func (t *typesetter) wrap(spans []span, l look, width float64) []line {
	lines := []line{{}}
	put := func(s style, text string) {
		last := &lines[len(lines)-1]
		if last.width > 0 && last.width+t.GetStringWidth(strings.TrimRight(text, " ")) > width {
			lines = append(lines, line{})
			last, text = &lines[len(lines)-1], strings.TrimLeft(text, " ")
		}
		if n := len(last.spans); n > 0 && last.spans[n-1].style == s {
			last.spans[n-1].text += text
		} else {
			last.spans = append(last.spans, span{s, text})
		}
		last.width += t.GetStringWidth(text)
	}
	for _, s := range spans {
		t.use(s.style, l)
		for i, part := range strings.Split(t.printable(s.text), "\n") {
			if i > 0 {
				lines = append(lines, line{})
			}
			for part != "" { // a word is put with the spaces before it, so that no line ends in one
				end := len(part) - len(strings.TrimLeft(part, " "))
				word, _, _ := strings.Cut(part[end:], " ")
				word, part = part[:end+len(word)], part[end+len(word):]
				if t.GetStringWidth(strings.TrimSpace(word)) <= width {
					put(s.style, word)
					continue
				}
				for _, letter := range word {
					put(s.style, string(letter))
				}
			}
		}
	}
	return lines
}

// draw writes a line whose top is at y.
func (t *typesetter) draw(ln line, l look, x, y float64) {
	for _, s := range ln.spans {
		t.use(s.style, l)
		if t.SetTextColor(rgb(l.colour)); s.muted {
			t.SetTextColor(rgb(mutedColour))
		}
		width := t.GetStringWidth(s.text)
		if t.Text(x, y+l.size*1.05, s.text); s.url != "" {
			t.LinkString(x, y, width, l.size*leading, s.url)
		}
		if s.strike {
			t.SetDrawColor(rgb(l.colour))
			t.Line(x, y+l.size*0.75, x+width, y+l.size*0.75)
		}
		x += width
	}
}
