package search

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// A term is the hash of a word's stem. Terms are stored, so a change to how they
// are made needs a migration that makes them again from the stored text.
type term = uint32

// maxLabel is the most words in a label: a line or a cell that is short, such as
// a heading or a row's name. In terms, a label is followed by its length.
const maxLabel = 8

// terms are the words of a passage's fields, in order and without stop words,
// after the lengths of title and context.
type terms []term

// The fields of a passage.
const (
	titleField = iota
	contextField
	bodyField
	fields
)

func (t terms) fields() (f [fields][]term) {
	if t == nil {
		return f // the passage was deleted during the search
	}
	title, context, all := t[0], t[1], t[2:]
	return [fields][]term{all[:title], all[title : title+context], all[title+context:]}
}

// stopWords is the set of English words that say nothing of a subject.
var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about am an and any are as at be been being but by can could d did do does doing for from had
		has have having he her here hers him his how i if in into is it its ll m me my of on or our ours please re s she should so some
		t than that the their theirs them then there these they this those to us ve was we were what when where which while who whom
		whose why will with would you your yours`) {
		set[word] = true
	}
	return set
})

// maxStems is more than the words of any prose. A spreadsheet has millions, each used once.
const maxStems = 100_000

// An analyzer turns text into terms, remembering the stems that it has made.
type analyzer struct {
	stems map[string]term
	stop  map[string]bool
}

func newAnalyzer() *analyzer { return &analyzer{stems: map[string]term{}, stop: stopWords()} }

// encode returns the stored form of an item's terms, each in four bytes.
func (a *analyzer) encode(item Item) []byte {
	title, context, body := a.terms(item.Title+"\n"+item.caption), a.terms(item.Context), a.terms(item.Text)
	data := make([]byte, 0, 4*(2+len(title)+len(context)+len(body)))
	for _, field := range [][]term{{term(len(title)), term(len(context))}, title, context, body} {
		for _, t := range field {
			data = binary.LittleEndian.AppendUint32(data, t)
		}
	}
	return data
}

func decodeTerms(data []byte) terms {
	all := make([]term, len(data)/4)
	for i := range all {
		all[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return all
}

func (a *analyzer) terms(text string) []term {
	var all []term
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '|' || r == '\t' }) {
		start, named := len(all), false
		for word := range a.words(cell) {
			all, named = append(all, a.term(word)), named || word[0] > '9'
		}
		if n := len(all) - start; named && n <= maxLabel {
			all = append(all, term(n))
		}
	}
	return all
}

// words yields the text's words in lower case, without stop words.
func (a *analyzer) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, rest := nextWord(fold(text)); word != ""; word, rest = nextWord(rest) {
			// "IT" and "US" are subjects, unlike "it" and "us".
			if lower := strings.ToLower(word); (!a.stop[lower] || word == "IT" || word == "US") && !yield(lower) {
				return
			}
		}
	}
}

func (a *analyzer) term(word string) term {
	t, known := a.stems[word]
	if !known {
		stem := snowballstem.NewEnv(strings.ReplaceAll(word, ",", ""))
		english.Stem(stem)
		t = max(crc32.ChecksumIEEE([]byte(stem.Current())), maxLabel+1)
		if len(a.stems) < maxStems {
			a.stems[word] = t
		}
	}
	return t
}

// fold removes what people leave out or type differently: accents, vowel points,
// ligatures, full-width forms and invisible characters.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r < 0x700 && unicode.Is(unicode.Mn, r), r > 0x7f && r != '\u200b' && unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, norm.NFKD.String(strings.NewReplacer("™", " ", "ß", "ss").Replace(text))))
}

type class int

const (
	separator class = iota
	letter
	digit
	// unspaced is a character of a script whose words are not set apart. Each is a
	// term, and ranking rewards those that are adjacent as in the query.
	unspaced
)

func classOf(r rune) class {
	switch {
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r) && (r < 0x300 || !unicode.IsMark(r)):
		return separator
	case r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)):
		return unspaced
	}
	return letter
}

// nextWord returns the first word and what follows it. Letters and digits part
// company, so that "FY2022" finds "2022", and "1,452.4" is one word.
func nextWord(text string) (word, rest string) {
	start := strings.IndexFunc(text, func(r rune) bool { return classOf(r) != separator })
	if start < 0 {
		return "", ""
	}
	text = text[start:]
	first, end := utf8.DecodeRuneInString(text)
	kind := classOf(first)
	for kind != unspaced && end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		inNumber := kind == digit && (r == ',' || r == '.') && end+1 < len(text) && text[end+1] >= '0' && text[end+1] <= '9'
		// "R&D" and "P&L" are words, though their letters are not.
		inInitials := kind == letter && r == '&' && end <= 2 && end+1 < len(text) && classOf(rune(text[end+1])) == letter && text[end+1] < utf8.RuneSelf
		if classOf(r) != kind && !inNumber && !inInitials {
			break
		}
		end += size
	}
	return text[:end], text[end:]
}
