package figure

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A stem stands for the beginning of a word, so that "leases" meets "Lease".
type stem uint64

// Words that any statement of a figure may use, and that so say nothing of its subject.
var filler = sync.OnceValue(func() []stem {
	return slices.Sorted(stems("the and for was were are has had have its our your their that this these with from what which how much many does did " +
		"about around roughly approximately according amount value figure number answer result report reported shows source document " +
		"thousand million billion company year"))
})

// stems yields a text's words of three letters or more, and names such as Q4.
func stems(text string) iter.Seq[stem] {
	return func(yield func(stem) bool) {
		var word, singular stem
		length, last := 0, ' '
		for _, r := range text + " " {
			if unicode.IsLetter(r) || (length == 1 && unicode.IsDigit(r)) {
				if length, last = length+1, unicode.ToLower(r); length <= 6 {
					singular, word = word, word*1021+stem(last)
				}
				continue
			}
			if last == 's' && length <= 6 {
				word = singular
			}
			if (length > 2 || unicode.IsDigit(last)) && !yield(word) {
				return
			}
			word, length, last = 0, 0, ' '
		}
	}
}

// keywords returns the stems that can name a subject, each once.
func keywords(text string) []stem {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(stems(text))), func(s stem) bool {
		_, found := slices.BinarySearch(filler(), s)
		return found
	})
}

// yearsIn returns the years that a text names, as a set of bits.
func yearsIn(text string) (years uint64) {
	for i := 0; i+4 <= len(text); i++ {
		if text[i] == '2' && text[i+1] == '0' && isDigit(text, i+2) && isDigit(text, i+3) && !isDigit(text, i-1) && !isDigit(text, i+4) {
			years |= 1 << (((text[i+2]-'0')*10 + text[i+3] - '0') % 64)
		}
	}
	return years
}

// A subject is what a passage says that one of its numbers is.
type subject struct {
	name   []stem // the row's label, or the words that lead up to the number
	around []stem // those, with the headings of its column and section or the rest of its sentence
	years  uint64
}

// headingRows bounds how far above a cell its column's heading is sought.
const headingRows = 60

func (f *fact) subject() *subject {
	if f.about != nil {
		return f.about
	}
	text := f.from.text
	start := strings.LastIndexByte(text[:f.start], '\n') + 1
	column := strings.Count(text[start:f.start], "|")
	if column == 0 {
		from, to := sentenceAround(text, f.number)
		f.about = &subject{name: keywords(text[max(from, f.start-60):f.start]), around: keywords(text[from:to]), years: yearsIn(text[from:to])}
		return f.about
	}
	label := rowLabel(text[start:])
	section, heading := "", ""
	for range headingRows {
		if start == 0 {
			break
		}
		end := start - 1
		start = strings.LastIndexByte(text[:end], '\n') + 1
		row := text[start:end]
		if !strings.Contains(row, "|") {
			break
		}
		if _, cells, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|"); section == "" && strings.Trim(cells, "| ") == "" {
			section = row
		} else if cell := cellAt(row, column); strings.ContainsFunc(cell, unicode.IsLetter) || yearsIn(cell) != 0 {
			heading += " " + cell
		}
	}
	f.about = &subject{name: keywords(label), around: keywords(label + " " + section + heading), years: yearsIn(label + heading)}
	return f.about
}

func rowLabel(row string) string {
	label, _, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|")
	return label
}

// cellAt returns a row's cell or, if it is empty, the year to its left, which then spans several columns.
func cellAt(row string, column int) string {
	spanning := ""
	for cell := range strings.SplitSeq(row, "|") {
		blank := strings.TrimSpace(cell) == ""
		if column--; column < 0 && !blank {
			return cell
		} else if column < 0 {
			break
		}
		if !blank {
			spanning = ""
			if len(cell) < 24 && yearsIn(cell) != 0 {
				spanning = cell
			}
		}
	}
	return spanning
}
