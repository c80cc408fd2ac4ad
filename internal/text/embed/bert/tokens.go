package bert

import (
	"errors"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A vocabulary numbers the word pieces. One that continues a word begins with "##".
type vocabulary map[string]int32

func readVocabulary(path string, size int) (vocabulary, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, n := vocabulary{}, 0
	for line := range strings.Lines(string(data)) {
		v[strings.TrimRight(line, "\r\n")] = int32(n)
		n++
	}
	if n > size || v["[CLS]"] == 0 || v["[SEP]"] == 0 {
		return nil, errors.New("vocab.txt is not this model's vocabulary")
	}
	return v, nil
}

// tokens returns at most limit tokens, as BERT's uncased tokeniser makes them.
func (v vocabulary) tokens(text string, limit int) []int32 {
	ids := []int32{v["[CLS]"]}
	for word := range strings.FieldsSeq(spaced(text)) {
		if ids = v.pieces(ids, word); len(ids) >= limit {
			break
		}
	}
	return append(ids[:min(len(ids), limit-1)], v["[SEP]"])
}

// spaced returns the text in lower case, without accents, and with spaces around punctuation and ideographs.
func spaced(text string) string {
	var b strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			b.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.C, unicode.Mn):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || r >= 0x3400 && unicode.Is(unicode.Han, r):
			b.WriteString(" " + string(r) + " ")
		default:
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return b.String()
}

// pieces appends the word's pieces, longest first, or one unknown token if they do not cover it.
func (v vocabulary) pieces(ids []int32, word string) []int32 {
	before, prefix := len(ids), ""
	if utf8.RuneCountInString(word) > 100 {
		return append(ids, v["[UNK]"])
	}
	for word != "" {
		end := len(word)
		for ; end > 0; end-- {
			if id, known := v[prefix+word[:end]]; known {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], v["[UNK]"])
		}
		word, prefix = word[end:], "##"
	}
	return ids
}
