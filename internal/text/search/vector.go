package search

import (
	"encoding/binary"
	"math"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/text/embed/kernel"
)

// A vector is an embedding at unit length: a scale in four bytes, then a signed byte for each dimension.
type vector []byte

func quantise(values []float32) vector {
	var square, peak float64
	for _, x := range values {
		square, peak = square+float64(x)*float64(x), max(peak, math.Abs(float64(x)))
	}
	v := make(vector, 4+len(values))
	if peak == 0 {
		return v
	}
	binary.LittleEndian.PutUint32(v, math.Float32bits(float32(peak/127/math.Sqrt(square))))
	for i, x := range values {
		v[4+i] = byte(int8(math.Round(float64(x) * 127 / peak)))
	}
	return v
}

func (v vector) scale() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(v)) }

func (v vector) cosine(other vector) float32 {
	return float32(kernel.Dot(v[4:], other[4:])) * v.scale() * other.scale()
}

// passageProse returns what is embedded for a passage.
func passageProse(title, context, body string) string {
	if ext := path.Ext(title); len(ext) <= len(".docx") {
		title = strings.TrimSuffix(title, ext)
	}
	return prose(strings.ReplaceAll(title, "-", " ") + "\n" + context + "\n" + body)
}

// prose drops rules, figures and codes, but keeps years. They would fill the
// embedder's window with little meaning, and matching by words finds them.
func prose(text string) string {
	var kept []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || r == '|' || r == '_' }) {
		coded := strings.ContainsFunc(field, unicode.IsDigit)
		if !coded && strings.ContainsFunc(field, unicode.IsLetter) {
			kept = append(kept, field)
			continue
		}
		for word, rest := nextWord(field); word != ""; word, rest = nextWord(rest) {
			r, _ := utf8.DecodeRuneInString(word)
			isYear := len(word) == 4 && (word[:2] == "19" || word[:2] == "20") && !strings.ContainsAny(word, ".,")
			if class := classOf(r); isYear || class == unspaced || class == letter && len(word) > 3 {
				kept = append(kept, word)
			}
		}
	}
	if len(kept) == 0 {
		return strings.TrimSpace(text)
	}
	return strings.Join(kept, " ")
}
