package grid

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/extract"
)

type grain int

const (
	undated grain = iota
	yearly
	quarterly
	monthly
)

// A period is what a heading such as "Jan-27 Actual" says.
type period struct {
	grain     grain
	year, nth int // the month or quarter; the year may be unknown
	day       int
	scenario  string
	rest      string // the other words
}

func (p period) String() string {
	switch {
	case p.grain == yearly:
		return strconv.Itoa(p.year)
	case p.grain == quarterly:
		return strings.TrimPrefix(fmt.Sprintf("%d-Q%d", p.year, p.nth), "0-")
	case p.year == 0:
		return time.Month(p.nth).String()[:3]
	}
	return fmt.Sprintf("%d-%02d", p.year, p.nth)
}

func yearOf(text string) int {
	if len(text) != 4 {
		return 0
	}
	if n, err := strconv.Atoi(text); err == nil && n >= 1900 && n <= 2100 {
		return n
	}
	return 0
}

func scenarioOf(word string, dated bool) string {
	if len(word) == 1 && !dated {
		return ""
	}
	switch word {
	case "a", "act", "actual", "actuals", "ist":
		return "actual"
	case "f", "e", "p", "fc", "fcst", "forecast", "forecasts", "projected", "projection", "est", "estimate", "prognose":
		return "forecast"
	case "b", "bud", "budget", "plan", "planned":
		return "budget"
	case "var", "variance", "diff", "difference", "delta":
		return "variance"
	}
	return ""
}

var (
	headingWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL%]+|\d+`) })
	numericMonth = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:(20\d\d)[-/.](\d\d?)(?:[-/.](\d\d?)(?: 00:00:00)?)?|(?:(\d\d?)[-/.])?(\d\d?)[-/.](20\d\d))\b`)
	})
)

func parsePeriod(text string) period {
	var p period
	if len(text) > 80 {
		return period{rest: text}
	}
	if m := numericMonth().FindStringSubmatch(text); m != nil {
		p.year, p.nth, p.day = atoi(m[1]+m[6]), atoi(m[2]+m[5]), atoi(m[3]+m[4])
		// Headings are first or last days of months, which tells the day from the month.
		if m[4] != "" && (p.nth > 12 || p.nth == 1 && p.day <= 12) {
			p.nth, p.day = p.day, p.nth
		}
		if p.nth < 1 || p.nth > 12 {
			return period{rest: text}
		}
		p.grain, text = monthly, strings.Replace(text, m[0], " ", 1)
	}
	words := headingWords().FindAllString(strings.ToLower(text), -1)
	var rest []string
	for i := 0; i < len(words); i++ {
		word, next := words[i], 0
		if i+1 < len(words) {
			next = atoi(words[i+1])
		}
		switch {
		case extract.MonthOf(word) > 0:
			p.grain, p.nth = monthly, extract.MonthOf(word)
		case word == "q" && next >= 1 && next <= 4:
			if i++; p.grain < quarterly {
				p.grain, p.nth = quarterly, next
			}
		case word == "fy" && next > 0:
			p.grain = max(p.grain, yearly)
		case yearOf(word) > 0:
			p.grain, p.year = max(p.grain, yearly), yearOf(word)
		case len(word) == 2 && atoi(word) > 0 && p.grain != undated && p.year == 0 && next < 1900:
			p.year = 2000 + atoi(word)
		case scenarioOf(word, p.grain != undated) != "":
			p.scenario = scenarioOf(word, true)
		default:
			rest = append(rest, word)
		}
	}
	p.rest = strings.Join(rest, " ")
	return p
}

func atoi(text string) int {
	n, _ := strconv.Atoi(text) // anything else counts as zero
	return n
}

// A heading is what the header rows say of one column.
type heading struct {
	text string
	period
}

// headings joins the header rows. A group's name, written once, holds until the next.
func (b *block) headings() []heading {
	heads := make([]heading, len(b.used))
	for k, r := range b.header {
		carried := ""
		for i, c := range b.used {
			text := b.cell(r, c).Text
			if i > 0 && text != "" {
				carried = text
			}
			lowest := b.cell(b.header[len(b.header)-1], c).Text
			if text == "" && k < len(b.header)-1 && lowest != "" && !isTotalLabel(lowest) && !b.mergeEndsBefore(r, c) {
				text = carried
			}
			heads[i].text = strings.Join(strings.Fields(heads[i].text+" "+text), " ")
		}
	}
	var last period
	for i := range heads {
		p := parsePeriod(heads[i].text)
		if p.grain == monthly && p.year == 0 && last.year > 0 { // "Dec 2026 | Jan | Feb"
			if p.year = last.year; p.nth < last.nth {
				p.year++
			}
		}
		if heads[i].period = p; p.grain == monthly {
			last = p
		}
	}
	return heads
}

// mergeEndsBefore reports whether the nearest heading to the left is merged over cells that stop short of this one.
func (b *block) mergeEndsBefore(row, column int) bool {
	left := column
	for left > 0 && b.cell(row, left).Text == "" {
		left--
	}
	return slices.ContainsFunc(b.sheet.Merges, func(m extract.Range) bool { return m.Top == row && m.Left == left && m.Right < column })
}

func (h heading) name(c Column) string {
	name := Name(h.text)
	switch {
	case name == "" && c.Type == Text:
		return "item"
	case name == "":
		return "column_" + strings.ToLower(extract.ColumnName(c.Index))
	case numericMonth().MatchString(h.text) && h.grain == monthly && h.rest == "" && (h.day <= 1 || h.day >= 28):
		return Name(fmt.Sprint(time.Month(h.nth).String()[:3], " ", h.year, " ", h.scenario))
	case !unicode.IsDigit(rune(name[0])):
		return name
	}
	return "_" + name // a name that starts with a digit would be read as a number
}

func countPeriods(heads []heading) (n int) {
	for _, h := range heads {
		if h.grain != undated {
			n++
		}
	}
	return n
}

// unpivot gives a table with periods across its columns a second form, with a row
// for each line and period. Only the finest periods are taken: the others sum them.
func (b *block) unpivot(t Table, heads []heading, lines []line) (Table, bool) {
	finest := slices.MaxFunc(heads, func(x, y heading) int { return cmp.Compare(x.grain, y.grain) }).grain
	long := Table{Suffix: "_long", Titles: t.Titles, Place: t.Place, Warning: t.Warning}
	var labels, periods []int
	daily := false
	for i, c := range t.Columns {
		switch {
		case i >= len(heads) || (heads[i].grain == undated && (c.Type != Number || len(periods) == 0)):
			labels, long.Columns = append(labels, i), append(long.Columns, c)
		case heads[i].grain == finest && finest != undated && c.Type == Number && !isTotalLabel(heads[i].rest):
			periods, daily = append(periods, i), daily || (heads[i].day > 1 && heads[i].day < 28)
			if c.Warning != "" && len(long.Warning) < 600 {
				long.Warning += " " + c.Warning
			}
		}
	}
	if len(periods) < 2 {
		return Table{}, false
	}
	names, order, preferred := map[int]string{}, map[string]int{}, map[string]int{}
	for _, i := range periods {
		name := heads[i].String()
		if daily {
			name += fmt.Sprintf("-%02d", heads[i].day)
		}
		if rival, seen := preferred[name]; !seen {
			order[name], preferred[name] = len(order)+1, i
		} else if standing(heads[i], i, lines) > standing(heads[rival], rival, lines) {
			preferred[name] = i
		}
		names[i] = name
	}
	for _, c := range []Column{{Name: "period", Type: Text}, {Name: "n", Type: Number}, {Name: "scenario", Type: Text}, {Name: "preferred", Type: Number},
		{Name: "value", Type: Number}, {Name: "total", Type: Number}, {Name: "cell", Type: Text}} {
		c.Name, c.Index = unique(long.Columns, c.Name), -1
		long.Columns = append(long.Columns, c)
	}
	long.About = "One row for each line and period; n counts the periods. A total row has its amount in total and not in value, so sum(value) counts nothing twice."
	if len(order) < len(periods) {
		long.Warning += " Some periods have several columns. Filter on scenario, or on preferred = 1 for the actual where there is one and else the forecast."
	}
	for _, l := range lines {
		for _, i := range periods {
			values := make([]any, 0, len(long.Columns))
			for _, label := range labels {
				values = append(values, l.Values[label])
			}
			var value, total any = l.Values[i], nil
			if l.total {
				value, total = nil, value
			}
			chosen := 0.0
			if preferred[names[i]] == i {
				chosen = 1
			}
			cell := b.sheet.Place(extract.Range{Top: l.Index, Bottom: l.Index, Left: b.used[i], Right: b.used[i]})
			scenario := strings.TrimSpace(heads[i].scenario + " " + heads[i].rest)
			long.Rows = append(long.Rows, Row{l.Index, append(values, names[i], float64(order[names[i]]), scenario, chosen, value, total, cell)})
		}
	}
	long.Warning = strings.TrimSpace(long.Warning)
	return long, true
}

// standing ranks the columns of one period: an actual that has been filled in comes first.
func standing(h heading, column int, lines []line) int {
	if !slices.ContainsFunc(lines, func(l line) bool { return !l.total && !l.derived && l.Values[column] != nil && l.Values[column] != 0.0 }) {
		return -1
	}
	return slices.Index([]string{"variance", "", "budget", "forecast", "actual"}, h.scenario)
}
