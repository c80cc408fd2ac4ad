package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var monthNames = [...]string{
	" jan january januar janv janvier ene enero ", " feb february februar févr février febrero ", " mar march mär märz mrz mars marzo ",
	" apr april avr avril abr abril ", " may mai mayo ", " jun june juni juin junio ", " jul july juli juil juillet julio ",
	" aug august août ago agosto ", " sep sept september septembre septiembre ", " oct october okt oktober octobre octubre ",
	" nov november novembre noviembre ", " dec december dez dezember déc décembre dic diciembre ",
}

// MonthOf returns the number of the month that a lower-case word names, or 0.
func MonthOf(word string) int {
	return 1 + slices.IndexFunc(monthNames[:], func(names string) bool { return strings.Contains(names, " "+word+" ") })
}

// A DateOrder is a set of the orders that dates have been seen to use.
type DateOrder uint8

const (
	dayFirst DateOrder = 1 << iota
	monthFirst
)

// A TypedDate is a date whose day and month may still be the other way round.
type TypedDate struct {
	Clock string    // the time of day, as typed
	Shows DateOrder // the order that it proves, if any

	year, month, day int
	lead             string // a word before it, such as its weekday
	doubtful         bool
	codeLike         bool // "20-11-45" and "1.2.10" are also a sort code and a version
}

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\pL{3,9},? )??(\d{1,4}|\pL{3,9})([-/. ])\.? ?(\d{1,2}|\pL{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})(?:[ T,]+(\d\d?:\d\d.*))?$`)
})

// ParseDate reads a cell that holds a date and nothing else but its time and weekday.
func ParseDate(text string) (d TypedDate, ok bool) {
	if len(text) < 6 || len(text) > 40 || !strings.ContainsAny(text, "0123456789") {
		return d, false
	}
	if len(text) == len(time.DateOnly) && text[4] == '-' {
		t, err := time.Parse(time.DateOnly, text)
		return TypedDate{year: t.Year(), month: int(t.Month()), day: t.Day()}, err == nil
	}
	marks := 0
	for i := range len(text) {
		if c := text[i]; c == ' ' || c >= ',' && c <= '/' {
			marks++
		}
	}
	if marks < 2 { // which spares most cells the pattern
		return d, false
	}
	m := datePattern().FindStringSubmatch(text)
	if m == nil {
		return d, false
	}
	first, mark, second, third := strings.ToLower(m[2]), m[3], strings.ToLower(m[4]), m[5]
	d = TypedDate{year: wholeOrZero(third), month: cmp.Or(MonthOf(second), wholeOrZero(second)), day: wholeOrZero(first), lead: m[1], Clock: m[6]}
	d.codeLike = len(third) == 2 && len(first) <= 2 && MonthOf(second) == 0 && mark != "/" && (mark != "." || len(first+second) < 4)
	switch {
	case isYear(first):
		d.year, d.day = d.day, d.year
	case len(third) != 2 && !isYear(third):
		return d, false
	case MonthOf(first) > 0:
		d.month, d.day = MonthOf(first), d.month
	case MonthOf(second) > 0, d.day == d.month:
	case d.month > 12:
		d.month, d.day, d.Shows = d.day, d.month, monthFirst
	case d.day > 12 || mark == ".":
		d.Shows = dayFirst
	default:
		d.doubtful = true
	}
	if d.year < 69 {
		d.year += 2000
	} else if d.year < 100 {
		d.year += 1900
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	return d, int(t.Month()) == d.month && t.Day() == d.day
}

func wholeOrZero(text string) int {
	n, _ := strconv.Atoi(text) // a word counts as zero
	return n
}

func isYear(text string) bool {
	return len(text) == 4 && wholeOrZero(text) >= 1900 && wholeOrZero(text) <= 2100
}

// Ambiguous reports whether the date has two readings among dates that have shown these orders.
func (d TypedDate) Ambiguous(order DateOrder) bool {
	return d.doubtful && order != dayFirst && order != monthFirst
}

// ISO returns the date as YYYY-MM-DD.
func (d TypedDate) ISO(order DateOrder) string {
	if d.doubtful && order == monthFirst {
		d.day, d.month = d.month, d.day
	}
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// A dateColumn counts the typed dates of one column.
type dateColumn struct {
	dates    int
	standard int // dates that need no change
	others   int // cells with digits that are no dates
	order    DateOrder
	doubtful bool
}

// giveUpAfter is by how many the other numbers of a column may outnumber its dates before the rest is not looked at.
const giveUpAfter = 200

// standardiseDates rewrites as YYYY-MM-DD each column that is mostly dates with
// one reading, and returns the names of those that it left because they have two.
func (s *Sheet) standardiseDates() (ambiguous []string) {
	var columns []dateColumn
	var row []Cell
	for r := range s.Len() {
		row = s.Row(r, row)
		columns = append(columns, make([]dateColumn, max(0, len(row)-len(columns)))...)
		for i, cell := range row {
			c := &columns[i]
			if c.others > c.dates+c.standard+giveUpAfter || !strings.ContainsAny(cell.Text, "0123456789") {
				continue
			}
			switch d, ok := ParseDate(cell.Text); {
			case !ok || d.codeLike:
				c.others++
			case strings.HasPrefix(cell.Text, d.ISO(0)):
				c.standard++
			default:
				c.dates, c.order, c.doubtful = c.dates+1, c.order|d.Shows, c.doubtful || d.doubtful
			}
		}
	}
	var changed []int
	for i, c := range columns {
		switch {
		case c.dates == 0 || c.dates+c.standard <= c.others:
		case TypedDate{doubtful: c.doubtful}.Ambiguous(c.order):
			ambiguous = append(ambiguous, ColumnName(i))
		default:
			changed = append(changed, i)
		}
	}
	if len(changed) == 0 {
		return ambiguous
	}
	s.rewrite(func(_ int, row []Cell) {
		for _, i := range changed {
			if i >= len(row) {
				break
			}
			if d, ok := ParseDate(row[i].Text); ok && !d.codeLike && !strings.HasPrefix(row[i].Text, d.ISO(0)) {
				row[i].Text = strings.TrimSpace(d.lead + d.ISO(columns[i].order) + " " + d.Clock)
			}
		}
	})
	return ambiguous
}
