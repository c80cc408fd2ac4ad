package outline

import (
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// KeepNumbersWhole gives a span of its own to each amount that a line could break within,
// such as "$1.2 million", "1 200 €" or "-8%".
func KeepNumbersWhole(spans []Span) (parted []Span) {
	for _, s := range spans {
		if s.Role != Words || !strings.ContainsAny(s.Text, "0123456789") || !strings.ContainsAny(s.Text, " -") {
			parted = append(parted, s)
			continue
		}
		if s.Evidence != nil { // a figure is one thing to click
			_, s.Whole = quantity.ParseAmount(s.Text)
			parted = append(parted, s)
			continue
		}
		done := 0
		part := func(end int, whole bool) {
			if end > done {
				piece := s
				piece.Text, piece.Whole, piece.Ends = s.Text[done:end], whole, s.Ends && end == len(s.Text)
				parted = append(parted, piece)
				done = end
			}
		}
		for _, a := range quantity.Amounts(s.Text) {
			if !a.Spelled && !a.Glued && strings.ContainsAny(s.Text[a.Start:a.End], " -") {
				part(a.Start, false)
				part(a.End, true)
			}
		}
		part(len(s.Text), false)
	}
	return parted
}

// Bare returns a cell's own words, without marks or the numbers of notes.
func Bare(cell []Span) string {
	var b strings.Builder
	for _, s := range cell {
		if s.Role == Words {
			b.WriteString(s.Text)
		}
	}
	return strings.TrimSpace(b.String())
}

// numberLike is a number with at most a sign or an arrow before it, and a short unit after it.
var numberLike = regexp.MustCompile(`^[^\pL\d]*(?:\pL{1,3}[ $]?)?\d[\d.,' \x{a0}\x{202f}]*[^\pL\d]*\pL{0,7}[^\pL\d]*$`)

// AlignNumbers aligns right each column after the first that is mostly numbers, unless it is in fixed.
func (t *Table) AlignNumbers(fixed []bool) {
	for column := 1; column < len(t.Right); column++ {
		if column < len(fixed) && fixed[column] {
			continue
		}
		numbers, filled := 0, 0
		for _, row := range t.Rows[1:] {
			text := Bare(row[column])
			if strings.Trim(text, "-–— ") != "" {
				filled++
			}
			if numberLike.MatchString(text) {
				numbers++
			}
		}
		t.Right[column] = numbers > 0 && 2*numbers >= filled
	}
}
