package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A phrase is words that stand close together on a line: a table's cell, or a line of prose.
type phrase struct {
	area
	words  []word // from left to right
	text   string
	figure bool // it is an amount, or a few words that begin with one
}

// A textLine is what stands on one baseline, from left to right.
type textLine struct {
	phrases        []phrase
	baseline, size float64
}

// below returns how far a line is under another, in ems.
func (l textLine) below(above textLine) float64 {
	return (l.baseline - above.baseline) / max(l.size, above.size)
}

func (l textLine) text() string {
	var text string
	for _, p := range l.phrases {
		text = joinWords(text, p.text)
	}
	return text
}

var (
	footnoteMark = regexp.MustCompile(`^(?:[(\[]?(?:\d{1,3}|[a-zA-Z]|[*†‡®™]+|st|nd|rd|th|TM)?[)\]]?,?){1,4}$`)
	listMark     = regexp.MustCompile(`^(?:[•◦▪■●○·*o\p{Co}]|\^\S+|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]+)[.)]|(?:\d+\.)+\d*)$`)
)

// unitWords belong to the amount before them, though they may hang in a margin of their own.
var unitWords = []string{"bps", "pts", "ppt", "CR", "DR", "Cr", "Dr"}

// uprightWords parts the words that run the way most of the page does from the others.
func uprightWords(words []word) (upright, others []word, way turn) {
	way, _ = commonest(words, func(w word) turn { return w.turn })
	for _, w := range words {
		if w.turn == way {
			upright = append(upright, w)
		} else {
			others = append(others, w)
		}
	}
	return upright, others, way
}

// linesOfWords sorts words into lines, from the top of the page down.
func linesOfWords(words []word) []textLine {
	// Going upwards, a footnote's mark comes after the line that it is raised from.
	words = slices.Clone(words)
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(b.baseline, a.baseline) })
	var rows [][]word // each has its largest word first
	for _, w := range words {
		at := len(rows) - 1
		for i := max(0, len(rows)-3); i < len(rows); i++ {
			if w.isMarkOn(rows[i]) {
				at = i
				break
			}
		}
		if at < 0 || !w.isMarkOn(rows[at]) && rows[at][0].baseline-w.baseline > 0.4*min(w.size, rows[at][0].size) {
			rows = append(rows, []word{w})
			continue
		}
		row := append(rows[at], w)
		if w.size > row[0].size {
			row[0], row[len(row)-1] = w, row[0]
		}
		rows[at] = row
	}
	lines := make([]textLine, len(rows))
	for i, row := range rows {
		line := textLine{baseline: row[0].baseline, size: row[0].size}
		slices.SortStableFunc(row, func(a, b word) int { return cmp.Compare(a.left, b.left) })
		line.phrases = phrasesOf(row)
		line.markRoundAmounts()
		lines[len(rows)-1-i] = line
	}
	return lines
}

// markRoundAmounts tells "Rent 2000" and "Fees 1980 2015" from a line of years,
// which are recent and follow one another.
func (l textLine) markRoundAmounts() {
	var years []int
	for _, p := range l.phrases[1:] {
		if year := quantity.YearOf(p.text); year > 0 {
			years = append(years, year)
		}
	}
	if len(years) == 0 || looksLikeYear(l.phrases[0].text) {
		return
	}
	slices.Sort(years)
	likely := count(years, func(year int) bool { return year%50 != 0 && year > 1990 && year < 2040 })
	if likely == 0 || len(years) > 1 && years[1]-years[0] > 2 {
		for i, p := range l.phrases {
			l.phrases[i].figure = p.figure || looksLikeYear(p.text)
		}
	}
}

// isRaisedBeside reports whether a word is a superscript of its neighbour.
func (w word) isRaisedBeside(neighbour word) bool {
	rise := (neighbour.baseline - w.baseline) / neighbour.size
	return w.size < 0.9*neighbour.size && rise > 0.12 && rise < 0.7 && w.distance(neighbour.span) < neighbour.size
}

func (w word) isMarkOn(row []word) bool {
	return w.size < 0.9*row[0].size && footnoteMark.MatchString(w.text) && slices.ContainsFunc(row, w.isRaisedBeside)
}

func phrasesOf(words []word) (phrases []phrase) {
	space := 0.6 // the line's narrowest, in ems
	for i := 1; i < len(words); i++ {
		if gap := (words[i].left - words[i-1].right) / words[i].size; gap > 0.15 {
			space = min(space, gap)
		}
	}
	start := 0
	for i := 1; i <= len(words); i++ {
		if i == len(words) || startsPhrase(words, i, space) {
			phrases = append(phrases, newPhrase(words[start:i]))
			start = i
		}
	}
	if len(phrases) == 2 && !phrases[1].figure && listMark.MatchString(phrases[0].text) {
		return []phrase{newPhrase(words)}
	}
	return phrases
}

// startsPhrase reports whether the gap before a word is one between cells.
func startsPhrase(words []word, i int, space float64) bool {
	before, w := words[i-1], words[i]
	gap := (w.left - before.right) / max(w.size, before.size)
	isUnit := closesAmount(w.text) || slices.Contains(unitWords, w.text)
	switch {
	case isCurrencySign(before.text) && !signEndsAmount(words, i-1):
		return !looksLikeAmount(w.text) // statements set the sign far to the left
	case isCurrencySign(w.text) && !signEndsAmount(words, i):
		return gap > 0.45 || looksLikeAmount(before.text) && gap > 0.1
	case gap < 0.45, w.isRaisedBeside(before):
		return false
	case isUnit && looksLikeAmount(before.text) && !strings.HasSuffix(before.text, "%"):
		return gap > 1.5
	case gap > 0.9, looksLikeAmount(before.text) && looksLikeAmount(w.text):
		return true
	}
	if _, isDate := quantity.ParseDate(before.text); isDate && i == 1 {
		return true // in type of a fixed width, one space is all that follows an entry's date
	}
	return gap > 1.8*space && !strings.ContainsAny(before.text[len(before.text)-1:], ".,:;")
}

// signEndsAmount tells the sign in "1.200,00 €" from the one in "1,200 $ 1,500".
func signEndsAmount(words []word, i int) bool {
	if i == 0 || !looksLikeAmount(words[i-1].text) || words[i].left-words[i-1].right > 0.7*words[i].size {
		return false
	}
	return strings.HasPrefix(words[i].text, "€") || i+1 == len(words) || !looksLikeAmount(words[i+1].text)
}

func newPhrase(words []word) phrase {
	p := phrase{words: words}
	if slices.ContainsFunc(words, runsLeftward) {
		words = slices.SortedFunc(slices.Values(words), func(a, b word) int { return a.order - b.order })
	}
	var text strings.Builder
	inMark := false
	for i, w := range words {
		p.area = p.with(w.area())
		switch {
		case i > 0 && w.isRaisedBeside(words[i-1]):
			text.WriteString(raised(text.String(), w.text))
			inMark = true
		case inMark && w.size <= words[i-1].size*1.05:
			text.WriteString(w.text)
		case i == 0 && len(words) > 1 && w.isRaisedBeside(words[1]) && isDigit(w.text[0]):
			text.WriteString("^" + w.text + " ")
		default:
			if i > 0 && isSpaced(words[i-1], w) && !strings.HasSuffix(text.String(), " ") {
				text.WriteByte(' ')
			}
			text.WriteString(w.text)
			inMark = false
		}
	}
	p.text = text.String()
	first := words[0].text
	p.figure = isFigure(p.text) || len(words) <= 7 && strings.ContainsAny(first, "$€£%") && isFigure(first)
	return p
}

func isSpaced(before, w word) bool {
	if isCurrencySign(before.text) && looksLikeAmount(w.text) || closesAmount(w.text) && looksLikeAmount(before.text) {
		return false
	}
	if w.order == before.order+1 && w.gap != '\n' {
		return w.gap == ' '
	}
	return before.distance(w.span) > 0.12*w.size
}

func runsLeftward(w word) bool {
	return strings.ContainsFunc(w.text, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew)
	})
}

// proseText writes lines that are no table. It follows the order of drawing, which keeps the boxes
// of a slide and the addresses on a letter apart. A label and its amount stay together all the same.
func proseText(lines []textLine) string {
	type piece struct {
		text        string
		line        int
		first, last word
	}
	byOrder := func(a, b word) int { return a.order - b.order }
	var pieces []piece
	for n, line := range lines {
		for i, p := range line.phrases {
			next := piece{p.text, n, slices.MinFunc(p.words, byOrder), slices.MaxFunc(p.words, byOrder)}
			if i > 0 && p.figure && !line.phrases[i-1].figure {
				pieces[len(pieces)-1].text += " " + p.text
			} else {
				pieces = append(pieces, next)
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return byOrder(a.first, b.first) })
	var text strings.Builder
	for i, p := range pieces {
		switch {
		case i == 0:
		case p.line == pieces[i-1].line:
			text.WriteByte(' ')
		case p.first.gap != 0 || p.first.order != pieces[i-1].last.order+1 || isDigit(p.text[0]):
			text.WriteByte('\n')
		}
		text.WriteString(p.text)
	}
	return strings.NewReplacer(softHyphen+"\n", "-\n", softHyphen, "").Replace(text.String())
}

// drawnWords writes words as they were drawn.
func drawnWords(words []word) string {
	var text strings.Builder
	for i, w := range words {
		if i > 0 && w.order != words[i-1].order+1 {
			text.WriteByte('\n')
		} else if i > 0 && w.gap != 0 {
			text.WriteRune(w.gap)
		}
		text.WriteString(strings.ReplaceAll(w.text, softHyphen, ""))
	}
	return text.String()
}
