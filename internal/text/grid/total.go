package grid

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// A line is a row of a block's body, with its part in the layout.
type line struct {
	row     int
	section string // the heading just above it, and after findSections the one that it stands under
	spaced  bool   // an empty row stands above it
	total   bool
	derived bool // a result such as "Net burn", which belongs to no section
}

// findLines takes the body without section headings and footnotes: rows with nothing but a label.
func (b *block) findLines(heads []heading) {
	b.lines = make([]line, 0, len(b.body))
	heading, previous, statement := "", -1, countPeriods(heads) > 1
	var loose []int
	var row []extract.Cell
	for k, r := range b.body {
		s := b.shapes[r]
		if s.amounts == 0 {
			row = b.Row(r, row)
			if !slices.ContainsFunc(row, func(c extract.Cell) bool { return strings.Trim(c.Text, "-=_` ") != "" }) {
				continue // a rule drawn with characters
			}
			if k == 0 && !slices.ContainsFunc(row, func(c extract.Cell) bool { return !isUnit(c.Text) }) {
				b.addTitle(r)
				continue
			}
		}
		spaced := previous >= 0 && r > previous+1
		previous = r
		if s.filled == 1 && s.amounts == 0 && len(b.used) > 1 {
			text := row[s.first].Text
			note := strings.HasPrefix(text, "#") || (k >= len(b.body)-5 && (spaced || len(loose) > 0 || len(text) > 30 || strings.Contains(text, ":")))
			if note || (s.first <= b.used[1] && b.opensSection(k, statement || spaced || heading != "")) {
				heading, loose = text, append(loose, r)
				continue
			}
		}
		b.lines = append(b.lines, line{row: r, section: heading, spaced: spaced})
		heading, loose = "", nil
	}
	for _, r := range loose {
		b.addTitle(r)
	}
}

// isUnit recognises the cells of a row of units under the header, such as "USD" and "(days)".
func isUnit(text string) bool {
	return isBlank(text) || text == "%" || strings.ContainsAny(text[:1], "([") || strings.Contains(currencyCodes, " "+text+" ")
}

// opensSection tells a heading from a record that has only its first field.
func (b *block) opensSection(k int, likely bool) bool {
	return k < len(b.body)-1 && (likely || k == 0 || isTotalLabel(labelOf(b.row(b.body[k-1]))))
}

// labelOf returns the first text of a row that names a total, or else its first text.
func labelOf(row []extract.Cell) string {
	first := ""
	for _, cell := range row {
		if isTotalLabel(cell.Text) {
			return cell.Text
		}
		if first == "" && cell.Text != "" && !isNumber(cell) {
			first = cell.Text
		}
	}
	return first
}

const totalWords = `(grand |sub[- ]?|overall )?totals?|sum|summe|gesamt(summe|betrag|ergebnis)?|zwischensumme|insgesamt|totaal|totale|totalt|sous-total|total général|итого|合計|合计|总计|小計|小计`

var (
	totalLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(` + totalWords + `)([ :(-].*)?$|[ -](sub)?total:?$`)
	})
	plainTotal  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(` + totalWords + `) ?(\(.*\))?:?$`) })
	resultLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(net (burn|income|profit|loss|cash|result|change)|gross (profit|margin|burn)|ebit|operating (income|profit|loss|result)|runway|(opening|closing|beginning|ending|starting) (cash|balance)|cash (balance|at|on hand|end))`)
	})
	columnSum = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\+?(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)
	})
)

func isTotalLabel(text string) bool {
	if text == "" || len(text) > 80 || text[0] < 0x80 && !strings.ContainsAny(text, "tTmM") {
		return false
	}
	// Most cells are ruled out without the pattern, which matters over a million rows.
	lower := strings.ToLower(text)
	likely := text[0] >= 0x80 || strings.Contains(lower, "tota") || strings.Contains(lower, "sum") || strings.Contains(lower, "gesamt")
	return likely && totalLabel().MatchString(text)
}

// reach is how many lines above a total it may sum, unless it closes the block.
const reach = 500

// A tally holds the numbers of the lines that a total may sum, with NaN for none.
type tally [][]float64

func (t tally) line(k int) []float64 { return t[k%len(t)] }

// survey reads every line, to learn what the columns hold and to mark the total rows. It returns a warning about
// those in doubt. A label alone is not enough in a list of records, where Total Energies is a supplier.
func (b *block) survey(statement bool) string {
	recent := make(tally, min(len(b.lines), reach+1))
	for k := range recent {
		recent[k] = make([]float64, len(b.columns))
	}
	var doubts []string
	var cells []extract.Cell
	wordsAbove, records := 0, 0
	for k := range b.lines {
		l := &b.lines[k]
		cells = b.Row(l.row, cells)
		label := labelOf(cells)
		words := b.note(l.row, label, cells, recent.line(k))
		bare := words < wordsAbove // lacks fields that the records have
		doubt := ""
		switch wordsAbove = words; {
		case sumsColumn(cells) && !resultLabel().MatchString(label):
			l.total = true
		case label == "":
			l.total = k > 1 && (bare || b.lines[k-1].total) && b.addsUp(recent, k, 2)
		case !isTotalLabel(label):
			l.derived = statement && resultLabel().MatchString(label)
		case b.addsUp(recent, k, 1):
			l.total = true
		case plainTotal().MatchString(label) && (words <= 1 || bare), bare:
			if l.total = true; k > 0 && !statement {
				doubt = "is left out as a total, but the rows above it do not add up to it"
			}
		case statement:
			l.total = true
		default:
			doubt = "is counted as an ordinary row, because the rows above it do not add up to it; if it is a total, leave it out"
		}
		if doubt != "" && len(doubts) < 3 {
			doubts = append(doubts, fmt.Sprintf("Row %d (%.40q) %s.", l.row+1, label, doubt))
		}
		if !l.total {
			records++
		}
		for i, n := range recent.line(k) {
			if c := &b.columns[i]; n != 0 && !math.IsNaN(n) && !l.derived {
				c.inTotals, c.inRecords = c.inTotals || l.total, c.inRecords || !l.total
			}
		}
	}
	if records > 0 {
		return strings.Join(doubts, " ")
	}
	for k := range b.lines { // a summary sheet
		b.lines[k].total = false
	}
	for i := range b.columns {
		b.columns[i].inRecords = b.columns[i].inTotals
	}
	return ""
}

// sumsColumn reports whether a row's first formula sums cells of its own column.
func sumsColumn(row []extract.Cell) bool {
	for c, cell := range row {
		if cell.Formula != "" {
			m := columnSum().FindStringSubmatch(cell.Formula)
			return m != nil && m[1] == m[2] && m[1] == extract.ColumnName(c)
		}
	}
	return false
}

// addsUp reports whether at least half of a line's numbers are the sum of some of the lines just above it.
func (b *block) addsUp(recent tally, k, least int) bool {
	type sum struct {
		column, count int
		want, got     float64
	}
	var open []sum
	for i, want := range recent.line(k) {
		if want != 0 && !math.IsNaN(want) {
			open = append(open, sum{column: i, want: want})
		}
	}
	top := max(0, k-reach)
	if k >= len(b.lines)-5 {
		top = 0 // only a closing total covers a long list, and looking that far from every row would take too long
	}
	var cells []extract.Cell
	far := make([]float64, len(b.columns))
	for j, tried := k-1, len(open); j >= top && tried > 0; j-- {
		l, numbers := b.lines[j], recent.line(j)
		if l.total || l.derived {
			continue
		}
		if j < k-reach {
			cells, numbers = b.Row(l.row, cells), far
			for _, s := range open {
				v, _ := b.value(s.column, l.row, cells)
				far[s.column] = v.float()
			}
		}
		for i := len(open) - 1; i >= 0; i-- {
			if s := &open[i]; !math.IsNaN(numbers[s.column]) {
				s.got, s.count = s.got+numbers[s.column], s.count+1
				if s.count >= least && math.Abs(s.got-s.want) <= max(0.011, min(1, math.Abs(s.want)/1e4)) {
					open = slices.Delete(open, i, i+1)
				}
			}
		}
		if 2*len(open) <= tried {
			return true
		}
	}
	return false
}

// findSections gives each line the heading that it stands under, if there are any. Its total ends a section.
func (b *block) findSections() bool {
	b.sectioned = slices.ContainsFunc(b.lines, func(l line) bool { return l.section != "" })
	open := ""
	for k := 0; b.sectioned && k < len(b.lines); k++ {
		l := &b.lines[k]
		if l.section != "" || l.derived || (l.spaced && k > 0 && b.lines[k-1].total) {
			open = clip(l.section)
		}
		if l.section = open; l.derived {
			l.section = ""
		}
		if l.total && closes(labelOf(b.row(l.row)), open) {
			open = ""
		}
	}
	return b.sectioned
}

// closes reports whether a total is that of the whole section, and not of a few of its lines.
func closes(total, section string) bool {
	return strings.Contains(Name(total), Name(section)) || plainTotal().MatchString(total)
}
