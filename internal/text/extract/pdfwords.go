package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// softHyphen stands for a hyphen that breaks a word at the end of a line.
const softHyphen = "\u00AD"

// A span is a stretch along a line of text, in points.
type span struct{ left, right float64 }

func (s span) width() float64          { return s.right - s.left }
func (s span) centre() float64         { return (s.left + s.right) / 2 }
func (s span) union(t span) span       { return span{min(s.left, t.left), max(s.right, t.right)} }
func (s span) overlaps(t span) bool    { return s.distance(t) < 0 }
func (s span) distance(t span) float64 { return max(s.left, t.left) - min(s.right, t.right) }

// A word is a run of characters on a page that has been turned so that the word is upright.
type word struct {
	span
	text     string
	baseline float64 // counts downwards
	size     float64 // of its type: one em
	turn     turn
	order    int  // in which it was drawn
	gap      rune // the white space drawn before it: 0, ' ' or '\n'
}

// A turn is the direction in which text runs. Its zero value stands for a slant, such as a watermark's.
type turn struct{ cos, sin float64 }

// upright turns a point of the page. It is its own inverse.
func (t turn) upright(x, y float64) (along, down float64) {
	if t == (turn{}) {
		t.cos = 1
	}
	return x*t.cos + y*t.sin, x*t.sin - y*t.cos
}

// words returns a page's words in the order of drawing.
func (p pdfFile) words(page requests.Page) ([]word, error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	defer p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) //nolint:errcheck // as for the page
	characters, err := p.characters(text)
	if err != nil {
		return nil, err
	}
	var words []word
	var gap rune
	var style word // of the last character
	var top, bottom float32
	for i, character := range characters {
		if character == 0 {
			continue
		}
		if unicode.IsSpace(character) {
			if gap != '\n' {
				gap = ' '
			}
			if character == '\n' {
				gap = '\n'
			}
			continue
		}
		got, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		box := got.Rect
		// Asking for every character's style would triple the time. It changes only with the box's height.
		if i == 0 || box.Top != top || box.Bottom != bottom {
			top, bottom = box.Top, box.Bottom
			style, err = p.styleOf(text, i, float64(top-bottom))
			if err != nil {
				return nil, err
			}
		}
		next := style
		from, _ := style.turn.upright(float64(box.Left), float64(box.Bottom))
		to, _ := style.turn.upright(float64(box.Right), float64(box.Top))
		next.span = span{min(from, to), max(from, to)}
		next.text, next.order, next.gap = string(character), len(words), gap
		if last := len(words) - 1; last >= 0 && words[last].goesOnWith(next) {
			words[last].text += next.text
			words[last].span = words[last].union(next.span)
		} else {
			words = append(words, next)
		}
		gap = 0
	}
	return words, nil
}

func (w word) goesOnWith(next word) bool {
	return next.gap == 0 && next.turn == w.turn && len(w.text) < 1000 && w.distance(next.span) < 0.8*w.size &&
		math.Abs(next.baseline-w.baseline) < 0.15*w.size && math.Abs(next.size-w.size) < 0.1*w.size
}

// characters returns a page's characters by their index, with 0 for those that are no part of its text.
func (p pdfFile) characters(text references.FPDF_TEXTPAGE) ([]rune, error) {
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return nil, err
	}
	characters := make([]rune, max(count.Count, 0))
	for i := range characters {
		got, err := p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})
		if err != nil {
			return nil, err
		}
		switch r := rune(got.Unicode); {
		case r == 2: // PDFium's mark
			characters[i] = []rune(softHyphen)[0]
		case utf16.IsSurrogate(r) && i > 0 && utf16.IsSurrogate(characters[i-1]):
			characters[i-1] = utf16.DecodeRune(characters[i-1], r)
		case r >= ' ' && r != '\uFFFE' || unicode.IsSpace(r):
			characters[i] = r
		}
	}
	blankLeaders(characters)
	return characters, nil
}

// blankLeaders turns the dots that lead to an amount, and rules made of dashes, into spaces.
func blankLeaders(characters []rune) {
	for start := 0; start < len(characters); start++ {
		mark := characters[start]
		if !strings.ContainsRune(".…·-=", mark) {
			continue
		}
		end, marks := start, 0
		for i := start; i < len(characters) && (characters[i] == mark || characters[i] == ' ' && mark == '.'); i++ {
			if characters[i] == mark {
				end, marks = i+1, marks+1
			}
		}
		if marks >= 5 {
			copy(characters[start:end], slices.Repeat([]rune{' '}, end-start))
		}
		start = end - 1
	}
}

// styleOf returns a word that has only a character's baseline, size and turn.
func (p pdfFile) styleOf(text references.FPDF_TEXTPAGE, index int, height float64) (style word, err error) {
	matrix, err := p.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: index})
	if err != nil {
		return style, err
	}
	font, err := p.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: index})
	if err != nil {
		return style, err
	}
	origin, err := p.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: text, Index: index})
	if err != nil {
		return style, err
	}
	m := matrix.Matrix
	sin, cos := math.Sincos(math.Atan2(float64(m.B), float64(m.A)))
	if math.Abs(sin*cos) < 0.1 {
		style.turn = turn{math.Round(cos), math.Round(sin)}
	}
	_, style.baseline = style.turn.upright(origin.X, origin.Y)
	style.size = math.Abs(font.FontSize) * math.Hypot(float64(m.C), float64(m.D))
	if style.turn.cos != 0 && height > 0 && (style.size < height/4 || style.size > height*4) {
		style.size = height // a font of drawn glyphs has a scale of its own
	}
	if !(style.size > 0.01) {
		style.size = 1
	}
	return style, nil
}

// An area is a rectangle on the upright page.
type area struct {
	span
	top, bottom float64
}

func (w word) area() area { return area{w.span, w.baseline - 0.85*w.size, w.baseline + 0.25*w.size} }

// with returns the area that holds both. The zero area holds nothing.
func (a area) with(b area) area {
	if a == (area{}) {
		return b
	} else if b == (area{}) {
		return a
	}
	return area{a.union(b.span), min(a.top, b.top), max(a.bottom, b.bottom)}
}

// rules returns the thin lines that run along a page. Lines that touch end to end are one.
func (p pdfFile) rules(page requests.Page, t turn) (rules []area) {
	const thickest, touching = 3.5, 0.6 // points
	search := objectSearch{pdfFile: p, wantsPaths: true}
	search.walk(page)
	var pieces []area
	for _, path := range search.paths {
		left, top := t.upright(path.left, path.top)
		right, bottom := t.upright(path.right, path.bottom)
		if math.Abs(top-bottom) < thickest && math.Abs(left-right) > math.Abs(top-bottom)/2 {
			middle := math.Round((top + bottom) / 2)
			pieces = append(pieces, area{span{min(left, right), max(left, right)}, middle, middle})
		}
	}
	slices.SortFunc(pieces, func(a, b area) int {
		return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left))
	})
	for _, piece := range pieces {
		last := len(rules) - 1
		if last >= 0 && rules[last].top == piece.top && rules[last].distance(piece.span) < touching {
			rules[last] = rules[last].with(piece)
		} else {
			rules = append(rules, piece)
		}
	}
	return rules
}

// boxer returns the function that places an area on the page as it is shown, turned and cropped.
func (p pdfFile) boxer(page requests.Page, t turn) func(area) Box {
	const pixels, step = 100_000, 1000.0
	shown := func(along, down float64) (x, y float64) {
		x, y = t.upright(along, down)
		request := requests.FPDF_PageToDevice{Page: page, SizeX: pixels, SizeY: pixels, PageX: x, PageY: y}
		got, err := p.FPDF_PageToDevice(&request)
		if err != nil {
			return 0, 0
		}
		return float64(got.DeviceX) / pixels, float64(got.DeviceY) / pixels
	}
	x0, y0 := shown(0, 0)
	xAlong, yAlong := shown(step, 0)
	xDown, yDown := shown(0, step)
	place := func(along, down float64) (x, y float32) {
		along, down = along/step, down/step
		return float32(x0 + along*(xAlong-x0) + down*(xDown-x0)), float32(y0 + along*(yAlong-y0) + down*(yDown-y0))
	}
	return func(a area) Box {
		if a == (area{}) {
			return Box{}
		}
		left, top := place(a.left, a.top)
		right, bottom := place(a.right, a.bottom)
		return Box{min(left, right), min(top, bottom), max(left, right), max(top, bottom)}
	}
}
