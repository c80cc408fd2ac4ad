package extract

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxPastedColumns = 40
	maxPastedRows    = 50_000 // a longer list becomes several tables
	maxPastedLabels  = 6      // lines of text between two rows' amounts
	maxPastedLabel   = 250    // bytes
)

// amountHeading matches a line that names a column of amounts.
var amountHeading = regexp.MustCompile(`(?i)^[^:]{0,25}(\b(actuals?|budget|forecast|plan|variance|change|amount|` +
	`balance|debits?|credits?|(paid|money) (in|out)|deposits|withdrawals|price|qty|quantity|total|ytd|` +
	`(this|last|prior|current) (year|month|quarter)|q[1-4]|fy ?\d+|(19|20)\d\d[a-z]?|jan(uary)?|feb(ruary)?|` +
	`mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\b)[^:]{0,15}$`)

// A pastedLine is a line that is not blank, with its place in the text.
type pastedLine struct {
	text  string
	start int
}

// A pastedRow is some lines of text and the amounts after them.
type pastedRow struct {
	labels  []pastedLine
	amounts []pastedLine
	end     int
}

// A tabulator copies a text, and rewrites the statements in it.
type tabulator struct {
	text   string
	out    strings.Builder
	copied int // how much of the text is in out
	run    []pastedRow
	row    pastedRow
	sign   string // a currency sign that waits for its amount
}

// Tabulate finds statements that were pasted with one cell to a line, as a PDF viewer copies
// them, and rewrites them as rows with " | " between cells. Other text stays as it is.
func Tabulate(text string) string {
	t := tabulator{text: text}
	at := 0
	for line := range strings.Lines(text) {
		t.see(pastedLine{strings.TrimSpace(line), at}, at+len(strings.TrimSuffix(line, "\n")))
		at += len(line)
	}
	t.endRow()
	t.endRun()
	if t.copied == 0 {
		return text
	}
	return t.out.String() + text[t.copied:]
}

func (t *tabulator) see(line pastedLine, end int) {
	amount, signFollows := strings.CutSuffix(line.text, " $")
	amount, count := strings.TrimSpace(amount), len(t.row.amounts)
	switch {
	case line.text == "":
	case isCurrencySign(line.text):
		t.sign = line.text
	case closesAmount(line.text) && count > 0:
		t.row.amounts[count-1].text += line.text
		t.row.end = end
	case looksLikeAmount(amount):
		if count <= maxPastedColumns {
			t.row.amounts = append(t.row.amounts, pastedLine{t.sign + amount, line.start})
		}
		t.row.end, t.sign = end, ""
		if signFollows {
			t.sign = "$"
		}
	default:
		t.endRow()
		t.sign = ""
		if len(line.text) > maxPastedLabel || strings.Contains(line.text, " |") {
			t.endRun()
			t.row.labels = nil
			return
		}
		t.row.labels = append(t.row.labels, line)
		if len(t.row.labels) > maxPastedLabels || line.text[0] == '#' {
			t.endRun()
			t.row.labels = t.row.labels[max(0, len(t.row.labels)-2*maxPastedColumns):]
		}
	}
}

func (t *tabulator) endRow() {
	row := t.row
	switch {
	case len(row.amounts) == 0:
	case len(row.amounts) > maxPastedColumns || len(row.labels) == 0:
		t.endRun()
		t.row = pastedRow{}
	case !slices.ContainsFunc(row.amounts, func(a pastedLine) bool { return !looksLikeYear(a.text) }):
		t.endRun() // years are the next table's headings
		t.row = pastedRow{labels: append(row.labels, row.amounts...)}
	default:
		t.run, t.row = append(t.run, row), pastedRow{}
		if len(t.run) == maxPastedRows {
			t.endRun()
		}
	}
}

// endRun rewrites the rows so far, if most of them have the same number of amounts.
func (t *tabulator) endRun() {
	rows := t.run
	t.run = nil
	if len(rows) < 3 {
		return
	}
	width, _ := commonest(rows, func(r pastedRow) int { return len(r.amounts) })
	for len(rows[0].amounts) != width {
		rows = rows[1:]
	}
	for !rows[len(rows)-1].fits(width) {
		rows = rows[:len(rows)-1]
	}
	fitting := count(rows, func(r pastedRow) bool { return r.fits(width) })
	if fitting < 3 || fitting*3 < len(rows)*2 || width == 1 && !endsInTotal(rows) {
		return
	}
	// A list of payments has a date and a payee before each amount.
	labelColumns, alike := commonest(rows[1:], func(r pastedRow) int { return len(r.labels) })
	if alike < len(rows)-1 || labelColumns > len(rows[0].labels) {
		labelColumns = 1
	}
	headings, start, sure := pastedHeadings(&rows[0], labelColumns, width)
	if !sure {
		return
	}
	cells := [][]string{headings}
	for _, row := range rows {
		cells = append(cells, row.cells(labelColumns, width)...)
	}
	t.out.WriteString(t.text[t.copied:start] + tableText(cells))
	t.copied = rows[len(rows)-1].end
}

// fits reports whether a row has an amount for each column, and perhaps a total without a label after them.
func (r pastedRow) fits(width int) bool {
	return len(r.amounts) == width || width > 1 && len(r.amounts) == 2*width
}

// endsInTotal tells a statement of one period from other lists of words and numbers, such as an index.
func endsInTotal(rows []pastedRow) bool {
	labels := rows[len(rows)-1].labels
	last := strings.ToLower(labels[len(labels)-1].text)
	return strings.HasPrefix(last, "total") || strings.HasPrefix(last, "net ")
}

func commonest[T any, V comparable](items []T, measure func(T) V) (value V, count int) {
	counts := map[V]int{}
	for _, item := range items {
		m := measure(item)
		counts[m]++
		if counts[m] > count {
			value, count = m, counts[m]
		}
	}
	return value, count
}

// pastedHeadings takes the column headings out of the lines before the first amounts, and returns
// where the table starts. It is not sure if there are more headings than amounts:
// the copy has then lost its empty cells.
func pastedHeadings(first *pastedRow, labelColumns, width int) (headings []string, start int, sure bool) {
	lines := first.labels[:len(first.labels)-labelColumns]
	end := len(lines)
	for end > 0 && len(lines)-end < maxPastedLabels && !amountHeading.MatchString(lines[end-1].text) {
		end-- // past the headings of sections
	}
	from := end
	for from > 0 && amountHeading.MatchString(lines[from-1].text) {
		from--
	}
	named := textsOf(lines[from:end])
	switch {
	case len(named) < width:
		first.labels = first.labels[len(lines):]
		return nil, first.labels[0].start, true
	case len(named) >= 2*width && looksLikeYear(named[len(named)-1]) && !looksLikeYear(named[len(named)-2]):
		from = end - 2*width // "June 30," and "2026" are one heading
		for pair := range slices.Chunk(named[len(named)-2*width:], 2) {
			headings = append(headings, pair[0]+" "+pair[1])
		}
	case len(named) == width || looksLikeYear(named[len(named)-1]) && !looksLikeYear(named[len(named)-width-1]):
		from, headings = end-width, named[len(named)-width:]
	default:
		return nil, 0, false
	}
	labelHeadings := make([]string, labelColumns)
	if labelColumns > 1 && from >= labelColumns {
		from -= labelColumns
		labelHeadings = textsOf(lines[from : from+labelColumns])
	}
	first.labels = first.labels[end:]
	return append(labelHeadings, headings...), lines[from].start, true
}

func textsOf(lines []pastedLine) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.text)
	}
	return texts
}

// cells returns the row, after any headings of sections and before any totals without a label.
func (r pastedRow) cells(labelColumns, width int) (rows [][]string) {
	var labels []string
	for _, line := range r.labels {
		if labelColumns == 1 && len(labels) > 0 && startsLower(line.text) {
			labels[len(labels)-1] += " " + line.text
		} else {
			labels = append(labels, line.text)
		}
	}
	for ; len(labels) > labelColumns; labels = labels[1:] {
		rows = append(rows, []string{labels[0], ""})
	}
	amounts := textsOf(r.amounts)
	if !r.fits(width) {
		labels[labelColumns-1] += " (column not known: " + strings.Join(amounts, "; ") + ")"
		return append(rows, append(labels, ""))
	}
	for some := range slices.Chunk(amounts, width) {
		rows = append(rows, slices.Concat(labels, some))
		labels = make([]string, labelColumns)
	}
	return rows
}
