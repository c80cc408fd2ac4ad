package search

import (
	"encoding/binary"
	"math"
	"math/bits"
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

// A sketch has a bit for each of a vector's first 384 dimensions that is positive. Near vectors share most bits.
type sketch [6]uint64

func (v vector) sketch() (s sketch) {
	const low = 0x7f7f7f7f7f7f7f7f
	var head [len(s) * 64]byte
	copy(head[:], v[min(4, len(v)):])
	for i := range len(head) / 8 {
		// A byte is positive if it has no sign, and its other bits carry into the sign's place.
		eight := binary.LittleEndian.Uint64(head[8*i:])
		s[i/8] |= (eight&low + low) &^ eight &^ low >> (i % 8)
	}
	return s
}

// likeness is 0 for a passage that has no vector.
func (s *sketch) likeness(to *sketch) guess {
	if s[0]|s[1]|s[2]|s[3]|s[4]|s[5] == 0 {
		return 0
	}
	return guess(64*len(s) - bits.OnesCount64(s[0]^to[0]) - bits.OnesCount64(s[1]^to[1]) - bits.OnesCount64(s[2]^to[2]) -
		bits.OnesCount64(s[3]^to[3]) - bits.OnesCount64(s[4]^to[4]) - bits.OnesCount64(s[5]^to[5]))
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
