package grid

import (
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
		carried, row, bottom := "", b.row(r), b.row(b.header[len(b.header)-1])
		for i, c := range b.used {
			text := clip(cellAt(row, c).Text)
			if i > 0 && text != "" {
				carried = text
			}
			lowest := cellAt(bottom, c).Text
			if text == "" && k < len(b.header)-1 && lowest != "" && !isTotalLabel(lowest) && !mergeEndsBefore(row, b.mergesFrom(r, r), c) {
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

// clip bounds a heading, which many columns or lines may repeat.
func clip(text string) string {
	const most = 500
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}

// mergeEndsBefore reports whether the nearest heading to the left is merged over cells that stop short of this one.
func mergeEndsBefore(row []extract.Cell, merges []extract.Range, column int) bool {
	left := column
	for left > 0 && cellAt(row, left).Text == "" {
		left--
	}
	return slices.ContainsFunc(merges, func(m extract.Range) bool { return m.Left == left && m.Right < column })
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
