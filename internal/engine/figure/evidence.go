package figure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// A witness is a text that can vouch for figures: a source, or the user.
type witness struct {
	id       int64
	ref      string // empty for the user
	text     string
	passage  bool // retrieved, so it may have nothing to do with the answer
	computed bool
	percents bool          // a heading says that bare numbers may be percentages
	words    map[stem]bool // of a passage, once needed
}

// A fact is a number that a witness holds.
type fact struct {
	number
	from    *witness
	scales  []float64 // that a heading allows it, such as 1000 for "in thousands"
	scaled  bool      // surely in one of those scales
	lead    float64
	year    bool     // perhaps, so that it is never rounded
	about   *subject // in a passage, once needed
	minus   bool     // of a computed result, which has no text to say so
	stated  bool     // some figure of the answer matches it
	assumed bool     // only typed into a calculation
	rests   []Assumption
	feeds   []int64 // the calculations that it was copied into
}

type evidence struct {
	facts    []fact
	passages []*witness
	results  int // how many of the facts were computed
	figures  int // how many the answer has
}

func gather(given []source.Source, said []string, cited []int64) *evidence {
	e := &evidence{}
	for _, text := range said {
		e.addText(&witness{text: text})
	}
	var computed []source.Source
	for _, s := range given {
		switch {
		case s.Deleted, s.Kind == source.Chart:
		case (s.Kind == source.Knowledge || s.Kind == source.Conversation) && !slices.Contains(cited, s.ID):
		case s.Kind == source.Calculation, s.Kind == source.Query:
			computed = append(computed, s)
		default:
			e.addText(&witness{id: s.ID, ref: s.Ref(), text: s.Text, passage: s.Kind != source.Company})
		}
	}
	// In the order made, since one's result can be the next one's input.
	slices.SortStableFunc(computed, func(a, b source.Source) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range computed {
		e.addWorking(s)
	}
	for i := range e.facts {
		e.facts[i].lead = leadOf(e.facts[i].value)
	}
	return e
}

var decimalComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d,\d\d?\b|\d\.\d{3}\.\d{3}|\d\.\d{3} ?(€|EUR)`) })

func (e *evidence) addText(w *witness) {
	numbers := scan(w.text)
	if w.passage {
		e.passages = append(e.passages, w)
	}
	var scales []float64
	scales, w.percents = headings(w.text, numbers)
	continental := sync.OnceValue(func() bool { return decimalComma().MatchString(w.text) })
	e.facts = slices.Grow(e.facts, len(numbers))
	hasTable := strings.Contains(w.text, " | ")
	for i, n := range numbers {
		if w.passage && !inCell(w.text, n) && isLabel(w.text, n) {
			continue
		}
		f := fact{number: n, from: w, year: isYear(n) && (!w.passage || !inNamedRow(w.text, n)) && isLabel(w.text, n)}
		if len(scales) > 0 && n.scale == 1 && !n.percent && !n.multiple && !n.spelled && (!hasTable || underHeading(w.text, n)) {
			f.scales, f.scaled = scales, w.passage
		}
		e.facts = append(e.facts, f)
		if n.step == 0.001 && n.value >= 1 && n.value < 1000 && continental() { // "4.200" for 4,200
			f.value, f.step = n.value*1000, 1
			e.facts = append(e.facts, f)
		}
		if joined, ok := joinGroups(w.text, numbers[i:]); ok {
			f.number = joined
			e.facts = append(e.facts, f)
		}
	}
}

// inCell reports whether a number fills a table's cell in a row that starts with a name, where 2000 is no year.
func inCell(text string, n number) bool {
	rest := strings.TrimLeft(text[n.end:], " ")
	return !n.glued && strings.HasSuffix(strings.TrimRight(text[:n.start], " "), "|") && (rest == "" || rest[0] == '|' || rest[0] == '\n')
}

// inNamedRow reports whether a cell's row has a label and amounts other than years, and so is no header.
func inNamedRow(text string, n number) bool {
	from, to := sentenceAround(text, n)
	label, cells, _ := strings.Cut(strings.TrimPrefix(text[from:to], "|"), "|")
	return strings.TrimSpace(label) != "" && slices.ContainsFunc(scan(cells), func(cell number) bool { return !isLabel(cells, cell) })
}

// underHeading reports whether a table's scale applies to a number: not to a sentence beside the table, nor to an amount per share.
func underHeading(text string, n number) bool {
	from, to := sentenceAround(text, n)
	if !strings.Contains(text[from:to], "|") {
		return to-from <= 60
	}
	return n.step > 0.01 || !strings.Contains(rowLabel(text[from:to]), "per ") || strings.Contains(rowLabel(text[from:to]), "except")
}

// joinGroups reads "1 234 567,50", which only the context can tell from three numbers.
func joinGroups(text string, numbers []number) (number, bool) {
	n, joined := numbers[0], false
	if len(n.digits) > 3 || n.spelled {
		return n, false
	}
	for _, next := range numbers[1:min(len(numbers), 5)] {
		if n.step != 1 || next.start != n.end+1 || text[n.end] != ' ' || !isDigit(text, next.start+2) || next.value >= 1000 {
			break
		}
		next.start, next.value, next.currency = n.start, n.value*1000+next.value, cmp.Or(n.currency, next.currency)
		n, joined = next, true
	}
	return n, joined
}

// headings returns the scales that a text declares apart from any one number, as
// in "in thousands", "£m" or "$'000", and whether it so declares percentages.
func headings(text string, numbers []number) (scales []float64, percents bool) {
	add := func(scale float64) {
		if scale > 0 && !slices.Contains(scales, scale) {
			scales = append(scales, scale)
		}
	}
	from := 0
	for i := 0; i <= len(numbers); i++ {
		to, next := len(text), len(text)
		if i < len(numbers) {
			to, next = max(from, numbers[i].start), numbers[i].end
			if numbers[i].digits == "000" && !isDigit(text, to-2) || (numbers[i].digits == "1,000" || numbers[i].digits == "1.000") && strings.HasPrefix(text[next:], "s") {
				add(1e3)
			}
		}
		between := text[from:to]
		percents = percents || strings.Contains(between, "%")
		for at := 0; at < len(between); at++ {
			word := letters(between, at)
			if word == "" {
				continue
			}
			percents = percents || (len(word) >= 7 && strings.EqualFold(word[:7], "percent")) || word == "pct"
			add(declaredScale(between[:at], word))
			at += len(word)
		}
		from = next
	}
	return scales, percents
}

func declaredScale(before, word string) float64 {
	if len(word) >= 4 && len(word) <= 5 { // "USDm", "kEUR", "TEUR"
		if currencyOf(word[:3]) != "" {
			return scaleOf(word[3:])
		}
		if currencyOf(word[1:]) != "" {
			return scaleOf(strings.Replace(word[:1], "T", "k", 1))
		}
	}
	scale := scaleOf(word)
	if len(word) > 2 || scale == 0 {
		return scale
	}
	before = strings.TrimRight(before, " '’")
	for _, sign := range []string{"$", "€", "£", "¥", "USD", "EUR", "GBP", "CHF", "SEK", "RMB"} {
		if strings.HasSuffix(before, sign) {
			return scale
		}
	}
	return 0
}
