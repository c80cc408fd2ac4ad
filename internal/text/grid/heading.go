package grid

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A heading is what the header rows say of one column.
type heading struct {
	text     string
	period   quantity.Period
	scenario quantity.Scenario
	units    units
	measure  string // its other words
	earlier  bool   // it says "last month" or the like, so the title's period is not its own
}

const maxHeadingBytes = 160

var (
	// Such marks say nothing that the period does not: QuickBooks' previous period and year, and footnotes.
	idleMarks     = regexp.MustCompile(`(?i)\((pp|py|ytd|\d|unaudited|audited)\)|^for (the )?`)
	varianceWords = regexp.MustCompile(`(?i)\b(over|under|of|vs\.?|versus|to) (budget|plan|forecast)\b|\bremaining\b`)
	changeWords   = regexp.MustCompile(`(?i)\b(change|increase|decrease|growth|vs|versus)\b`)
	earlierWords  = regexp.MustCompile(`(?i)\b(last|prior|previous) (month|quarter|year|period)\b`)
	namedScenario = regexp.MustCompile(`(?i)\b(upside|downside|(base|best|worst|bull|bear|low|high) case)\b`)
)

// readHeading takes a heading such as "Jan-27 Actual ($000)" apart.
func readHeading(text string) heading {
	h := heading{text: text, measure: text}
	if len(text) > maxHeadingBytes {
		return h
	}
	h.units = unitsIn(text)
	rest := idleMarks.ReplaceAllString(quantity.CutFootnote(text), "")
	periods := quantity.HeadingPeriods(rest)
	h.period = finest(periods)
	if isStartAndEnd(periods, rest) {
		h.period = quantity.Between(periods[0].From, periods[1].To)
		h.period.Label = rest[periods[0].Start:periods[1].End]
	}
	h.scenario = h.period.Scenario
	if h.period.Known() {
		for _, p := range slices.Backward(periods) {
			rest = rest[:p.Start] + " " + rest[p.End:]
		}
	}
	if named := namedScenario.FindString(rest); named != "" {
		h.scenario = quantity.Scenario(strings.ToLower(named))
		rest = strings.Replace(rest, named, "", 1)
	}
	h.readWords(rest)
	h.earlier = earlierWords.MatchString(rest)
	if varianceWords.MatchString(rest) || len(periods) > 1 && changeWords.MatchString(rest) {
		h.scenario = quantity.Variance
	}
	return h
}

// isStartAndEnd recognises a period's first and last days, which a model gives in two rows of its header.
func isStartAndEnd(periods []quantity.Period, text string) bool {
	if len(periods) != 2 || strings.TrimSpace(text[periods[0].End:periods[1].Start]) != "" {
		return false
	}
	start, end := periods[0], periods[1]
	return start.Grain == quantity.Daily && end.Grain == quantity.Daily && start.Dated() && end.Dated() &&
		start.To.Day == 1 && end.To.EndsMonth() && start.To.Compare(end.To) < 0
}

// readWords parts the words beside a period into a scenario and the rest.
func (h *heading) readWords(text string) {
	words := strings.Fields(withoutUnits(text))
	var kept []string
	for _, word := range words {
		bare := strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '%' })
		scenario := quantity.ScenarioOf(bare)
		if scenario == "" && h.period.Known() && len(words) == 1 {
			scenario = quantity.ScenarioOfLetter(bare)
		}
		switch {
		case bare == "", h.period.Known() && slices.Contains([]string{"fiscal", "year"}, strings.ToLower(bare)):
		case scenario == "", strings.EqualFold(bare, "plan") && len(words) > 1 && !h.period.Known(): // "Pension plan"
			kept = append(kept, word)
		case h.scenario != quantity.Variance:
			h.scenario = scenario
		}
	}
	h.measure = strings.Join(kept, " ")
}

// finest returns the one period of a heading. Of two, one may be the group that the other is in: "FY27 Jan".
func finest(periods []quantity.Period) quantity.Period {
	switch {
	case len(periods) == 1:
		return periods[0]
	case len(periods) != 2 || periods[0].Grain == periods[1].Grain:
		return quantity.Period{}
	}
	group, part := periods[0], periods[1]
	if group.Grain > part.Grain {
		group, part = part, group
	}
	if group.Fiscal || group.ToDate {
		return part
	}
	return part.InYear(group.Year)
}

// readHeadings joins the header's rows. A row of units gives its units, and stays out of the names.
func (b *block) readHeadings() {
	texts := make([]string, len(b.used))
	unitTexts := make([]string, len(b.used))
	for k, r := range b.header {
		row := b.row(r)
		into := texts
		if k > 0 && isUnitRow(row) {
			into = unitTexts
			if b.shapes[r].filled == 1 {
				b.titles = append(b.titles, b.rowText(r))
				continue
			}
		}
		for i, text := range b.spread(k, row) {
			into[i] = join(into[i], strings.Join(strings.Fields(clip(text)), " "))
		}
	}
	b.columns = make([]column, len(b.used))
	for i, index := range b.used {
		h := readHeading(texts[i])
		h.units = unitsIn(unitTexts[i]).or(h.units)
		b.columns[i] = column{heading: h, index: index, lastIndex: index}
	}
}

// spread returns what the k-th row of the header says of each column. A group's name,
// written once, holds over its merged cells, or until the next name, or around itself if it is centred.
func (b *block) spread(k int, row []extract.Cell) []string {
	texts := make([]string, len(b.used))
	var members []int // the columns that a lower row names
	var named []int   // which of those have a text in this row
	var lower [][]extract.Cell
	for _, r := range b.header[k+1:] {
		lower = append(lower, b.row(r))
	}
	monthly := false
	for i, c := range b.used {
		texts[i] = cellAt(row, c).Text
		below := ""
		for _, cells := range lower {
			below = cmp.Or(below, cellAt(cells, c).Text)
		}
		if i == 0 || below == "" {
			continue
		}
		if texts[i] != "" {
			named = append(named, len(members))
		}
		members = append(members, i)
		monthly = monthly || readHeading(below).period.Grain >= quantity.Monthly
	}
	merges := b.mergesFrom(b.header[k], b.header[k])
	if len(merges) == 0 && !monthly && centred(named, len(members)) {
		size := len(members) / len(named)
		for at, i := range members {
			texts[i] = cellAt(row, b.used[members[named[at/size]]]).Text
		}
		return texts
	}
	carried := -1
	for i := 1; i < len(texts); i++ {
		if texts[i] != "" {
			carried = i
		} else if carried > 0 && slices.Contains(members, i) && b.carries(merges, carried, i, lower) {
			texts[i] = texts[carried]
		}
	}
	return texts
}

// centred reports whether names stand inside equal groups of some columns, and not at their starts.
func centred(named []int, columns int) bool {
	if len(named) == 0 || named[0] == 0 || columns%len(named) != 0 {
		return false
	}
	size := columns / len(named)
	for group, at := range named {
		if at/size != group || at%size == size-1 && size > 2 {
			return false
		}
	}
	return true
}

// carries reports whether a group's name reaches a column. It stops at the end of its merged cells,
// and short of a last column of totals.
func (b *block) carries(merges []extract.Range, from, to int, lower [][]extract.Cell) bool {
	for _, m := range merges {
		if m.Left == b.used[from] {
			return m.Right >= b.used[to]
		}
	}
	return !isTotalLabel(cellAt(lower[len(lower)-1], b.used[to]).Text)
}

// name returns the heading as a name for SQL.
func (c *column) name() string {
	name := Name(c.text)
	p := c.period
	inDigits := p.Grain >= quantity.Monthly && !strings.ContainsFunc(p.Label, unicode.IsLetter)
	switch {
	case name == "" && c.kind == Text:
		return "item"
	case name == "":
		return "column_" + strings.ToLower(extract.ColumnName(c.index))
	case inDigits && c.measure == "" && !midMonth(p):
		return Name(fmt.Sprint(time.Month(p.To.Month).String()[:3], " ", p.Year, " ", c.scenario))
	case !unicode.IsDigit(rune(name[0])):
		return name
	}
	return "_" + name // a name that starts with a digit would be read as a number
}

func midMonth(p quantity.Period) bool {
	return p.Grain == quantity.Daily && p.To.Day > 1 && p.To.Day < 28
}
