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
	Row
	heading string // the section that starts here
	spaced  bool   // an empty row stands above it
	total   bool
	derived bool // a result such as "Net burn", which belongs to no section
}

// lines returns the body without section headings and footnotes: rows with nothing but a label.
func (b *block) lines(heads []heading) []line {
	lines := make([]line, 0, len(b.body))
	heading, previous := "", -1
	var loose []int
	for k, r := range b.body {
		s := shapeOf(b.sheet.Rows[r])
		if s.amounts == 0 && !slices.ContainsFunc(b.sheet.Rows[r], func(c extract.Cell) bool { return strings.Trim(c.Text, "-=_` ") != "" }) {
			continue // a rule drawn with characters
		}
		if k == 0 && s.amounts == 0 && !slices.ContainsFunc(b.sheet.Rows[r], func(c extract.Cell) bool { return !isUnit(c.Text) }) {
			b.addTitle(r)
			continue
		}
		spaced := previous >= 0 && r > previous+1
		previous = r
		if s.filled == 1 && s.amounts == 0 && len(b.used) > 1 {
			text := b.cell(r, s.first).Text
			note := strings.HasPrefix(text, "#") || (k >= len(b.body)-5 && (spaced || len(loose) > 0 || len(text) > 30 || strings.Contains(text, ":")))
			if note || (s.first <= b.used[1] && b.opensSection(k, heads, spaced || heading != "")) {
				heading, loose = text, append(loose, r)
				continue
			}
		}
		lines = append(lines, line{Row: Row{Index: r}, heading: heading, spaced: spaced})
		heading, loose = "", nil
	}
	for _, r := range loose {
		b.addTitle(r)
	}
	return lines
}

// isUnit recognises the cells of a row of units under the header, such as "USD" and "(days)".
func isUnit(text string) bool {
	return isBlank(text) || text == "%" || strings.ContainsAny(text[:1], "([") || strings.Contains(currencyCodes, " "+text+" ")
}

// opensSection tells a heading from a record that has only its first field.
func (b *block) opensSection(k int, heads []heading, spaced bool) bool {
	return k < len(b.body)-1 && (spaced || k == 0 || countPeriods(heads) > 1 || isTotalLabel(b.label(b.body[k-1])))
}

// label returns the first text of a row that names a total, or else its first text.
func (b *block) label(row int) string {
	first := ""
	for _, cell := range b.sheet.Rows[row] {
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
	if text == "" || len(text) > 80 {
		return false
	}
	// Most cells are ruled out without the pattern, which matters over a million rows.
	lower := strings.ToLower(text)
	likely := text[0] >= 0x80 || strings.Contains(lower, "tota") || strings.Contains(lower, "sum") || strings.Contains(lower, "gesamt")
	return likely && totalLabel().MatchString(text)
}

// findTotals marks the total rows, and returns a warning about those in doubt. A
// label alone is not enough in a list of records, where Total Energies is a supplier.
func (b *block) findTotals(columns []Column, lines []line, statement bool) string {
	var doubts []string
	for k := range lines {
		l := &lines[k]
		label, words := b.label(l.Index), 0
		for i, c := range columns {
			if c.Type != Number && l.Values[i] != nil {
				words++
			}
		}
		bare := k > 0 && words < countWords(lines[k-1]) // lacks fields that the records have
		doubt := ""
		switch {
		case b.sumsColumn(l.Index) && !resultLabel().MatchString(label):
			l.total = true
		case label == "":
			l.total = k > 1 && (bare || lines[k-1].total) && addsUp(columns, lines, k, 2)
		case !isTotalLabel(label):
			l.derived = statement && resultLabel().MatchString(label)
		case addsUp(columns, lines, k, 1):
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
			doubts = append(doubts, fmt.Sprintf("Row %d (%.40q) %s.", l.Index+1, label, doubt))
		}
	}
	if !slices.ContainsFunc(lines, func(l line) bool { return !l.total }) { // a summary sheet
		for k := range lines {
			lines[k].total = false
		}
		return ""
	}
	return strings.Join(doubts, " ")
}

func countWords(l line) (n int) {
	for _, v := range l.Values {
		if _, ok := v.(string); ok {
			n++
		}
	}
	return n
}

// sumsColumn reports whether a row's first formula sums cells of its own column.
func (b *block) sumsColumn(row int) bool {
	for c, cell := range b.sheet.Rows[row] {
		if cell.Exact != nil && cell.Exact.Formula != "" {
			m := columnSum().FindStringSubmatch(cell.Exact.Formula)
			return m != nil && m[1] == m[2] && m[1] == extract.ColumnName(c)
		}
	}
	return false
}

// addsUp reports whether at least half of a line's numbers are the sum of some of the lines just above it.
func addsUp(columns []Column, lines []line, k, least int) bool {
	reach := 500
	if k >= len(lines)-5 {
		reach = k // only a closing total covers a long list, and looking that far from every row would take too long
	}
	tried, matched := 0, 0
	for i, c := range columns {
		want, ok := lines[k].Values[i].(float64)
		if !ok || c.Type != Number || want == 0 {
			continue
		}
		tried++
		sum, count := 0.0, 0
		for j := k - 1; j >= max(0, k-reach); j-- {
			if v, ok := lines[j].Values[i].(float64); ok && !lines[j].total && !lines[j].derived {
				sum, count = sum+v, count+1
				if count >= least && math.Abs(sum-want) <= max(0.011, min(1, math.Abs(want)/1e4)) {
					matched++
					break
				}
			}
		}
	}
	return matched > 0 && matched*2 >= tried
}

// addSections adds a column with the heading that each line stands under. Its total ends a section.
func (b *block) addSections(t *Table, lines []line) {
	if !slices.ContainsFunc(lines, func(l line) bool { return l.heading != "" }) {
		return
	}
	t.Columns = append(t.Columns, Column{Name: unique(t.Columns, "section"), Type: Text, Index: -1})
	open := ""
	for k := range lines {
		l := &lines[k]
		if l.heading != "" || l.derived || (l.spaced && k > 0 && lines[k-1].total) {
			open = l.heading
		}
		var section any
		if open != "" && !l.derived {
			section = open
		}
		l.Values = append(l.Values, section)
		if l.total && closes(b.label(l.Index), open) {
			open = ""
		}
	}
}

// closes reports whether a total is that of the whole section, and not of a few of its lines.
func closes(total, section string) bool {
	return strings.Contains(Name(total), Name(section)) || plainTotal().MatchString(total)
}
