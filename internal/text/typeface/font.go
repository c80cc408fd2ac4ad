package typeface

import (
	"bytes"
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	textfont "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/harfbuzz"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
)

// A Style names one of the main fonts, which have the widths of Arial.
type Style string

// The styles.
const (
	Regular Style = "regular"
	Bold    Style = "bold"
	Italic  Style = "italic"
)

// packed holds the fonts for what the main ones lack. build.py makes them.
//
//go:embed fonts/*.ttf.gz
var packed embed.FS

// shapedScripts have letters that change their form or place with their neighbours. Each has a font of its name.
var shapedScripts = []struct {
	font        string
	first, last rune
}{
	{"hebrew", 0x0590, 0x05ff},
	{"arabic", 0x0600, 0x077f},
	{"devanagari", 0x0900, 0x097f},
	{"bengali", 0x0980, 0x09ff},
	{"tamil", 0x0b80, 0x0bff},
	{"thai", 0x0e00, 0x0e7f},
}

// Em is the number of units to an em in an outline.
const Em = 2048

// A Font is one TrueType file.
type Font struct {
	Name string
	Data []byte

	parsed *sfnt.Font
	buffer sfnt.Buffer
	shaper *harfbuzz.Font // nil if each character has one glyph
}

// load panics on an error, since the fonts are part of the program and a test reads each.
func load(name string, shaped bool) *Font {
	f := &Font{Name: name}
	if err := f.read(shaped); err != nil {
		panic(fmt.Errorf("the built-in font %s: %w", name, err))
	}
	return f
}

func (f *Font) read(shaped bool) (err error) {
	switch Style(f.Name) {
	case Regular:
		f.Data = liberationsansregular.TTF
	case Bold:
		f.Data = liberationsansbold.TTF
	case Italic:
		f.Data = liberationsansitalic.TTF
	default:
		f.Data, err = unpack(f.Name)
	}
	if err != nil {
		return err
	}
	f.parsed, err = sfnt.Parse(f.Data)
	if err != nil || !shaped {
		return err
	}
	face, err := textfont.ParseTTF(bytes.NewReader(f.Data))
	if err != nil {
		return err
	}
	f.shaper = harfbuzz.NewFont(face)
	return nil
}

func unpack(name string) ([]byte, error) {
	data, err := packed.ReadFile("fonts/" + name + ".ttf.gz")
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// Shaped reports whether the font's glyphs must be placed one by one.
func (f *Font) Shaped() bool { return f.shaper != nil }

// index returns 0 for a character that the font lacks.
func (f *Font) index(r rune) sfnt.GlyphIndex {
	if r > 0xffff || unicode.Is(unicode.Co, r) { // the PDF library stops at 16 bits
		return 0
	}
	index, _ := f.parsed.GlyphIndex(&f.buffer, r) // 0 on failure too
	return index
}

func (f *Font) advance(r rune) float64 {
	width, _ := f.parsed.GlyphAdvance(&f.buffer, f.index(r), Em, font.HintingNone) // the index is the font's own
	return float64(width) / Em
}

// Outline returns a glyph's shape, with y downwards. It is valid until the font is used again.
func (f *Font) Outline(g Glyph) sfnt.Segments {
	segments, _ := f.parsed.LoadGlyph(&f.buffer, g.index, Em, nil) // the index is the font's own
	return segments
}

// shape returns the glyphs of a text from left to right, and their width.
func (f *Font) shape(text string) (glyphs []Glyph, width float64) {
	buffer := harfbuzz.NewBuffer()
	buffer.AddRunes([]rune(text), 0, -1)
	buffer.GuessSegmentProperties()
	if !rightToLeft(text) { // Arabic digits
		buffer.Props.Direction = harfbuzz.LeftToRight
	}
	buffer.Shape(f.shaper, nil)
	em := float64(f.parsed.UnitsPerEm())
	for i, at := range buffer.Pos {
		index := sfnt.GlyphIndex(buffer.Info[i].Glyph)
		if index != 0 {
			glyphs = append(glyphs, Glyph{X: width + float64(at.XOffset)/em,
				Y: -float64(at.YOffset) / em, index: index})
		}
		width += float64(at.XAdvance) / em
	}
	return glyphs, width
}
