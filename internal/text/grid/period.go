package grid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// placePeriods settles what the headings' periods mean, from each other and from the titles.
func (b *block) placePeriods() {
	var periods []*quantity.Period
	for i := range b.columns {
		if b.columns[i].period.Known() {
			periods = append(periods, &b.columns[i].period)
		}
	}
	settleOrder(periods)
	settleShortYears(periods)
	leads := b.leads()
	var last quantity.Period
	for _, p := range periods {
		*p = completed(*p, leads)
		*p = b.withYear(*p, last)
		last = *p
	}
	if b.caption.Balances {
		for _, p := range periods {
			*p = closingDay(*p)
		}
		return
	}
	if b.datesNameMonths(periods) {
		for _, p := range periods {
			if p.Grain == quantity.Daily {
				*p = relabelled(quantity.MonthPeriod(p.Year, p.To.Month), *p)
			}
		}
	}
}

func relabelled(p, written quantity.Period) quantity.Period {
	p.Label, p.Scenario = written.Label, written.Scenario
	return p
}

// settleOrder decides whether the day or the month comes first. Failing proof, headings are the first days of months.
func settleOrder(periods []*quantity.Period) {
	var order quantity.DateOrder
	firsts := map[quantity.DateOrder]int{}
	for _, p := range periods {
		order |= p.Shows
		for _, tried := range []quantity.DateOrder{quantity.DayFirst, quantity.MonthFirst} {
			if p.Doubt == quantity.DayOrMonth && p.In(tried).From.Day == 1 {
				firsts[tried]++
			}
		}
	}
	switch {
	case order != 0:
	case firsts[quantity.DayFirst] > firsts[quantity.MonthFirst]:
		order = quantity.DayFirst
	case firsts[quantity.MonthFirst] > firsts[quantity.DayFirst]:
		order = quantity.MonthFirst
	}
	for _, p := range periods {
		*p = p.In(order)
		if p.Doubt == quantity.DayOrMonth {
			*p = quantity.Period{}
		}
	}
}

// settleShortYears decides whether the numbers in "Sep 22 | Oct 22" are years or, as in "Oct 12 | Oct 19", days.
func settleShortYears(periods []*quantity.Period) {
	var doubtful []*quantity.Period
	var numbers []int
	monthEnds, sureDays, sureMonths := true, false, false
	for _, p := range periods {
		if p.Doubt != quantity.DayOrYear {
			sureDays = sureDays || p.Grain == quantity.Daily && p.Year == 0
			sureMonths = sureMonths || p.Grain == quantity.Monthly && p.Year != 0
			continue
		}
		day := *p
		if day.Grain != quantity.Daily {
			day = p.Other()
		}
		doubtful = append(doubtful, p)
		numbers = append(numbers, day.To.Day)
		monthEnds = monthEnds && day.To.EndsMonth()
	}
	if len(doubtful) == 0 {
		return
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	consecutive := numbers[len(numbers)-1]-numbers[0] <= len(numbers)
	hyphened := strings.Contains(doubtful[0].Label, "-")
	years := sureMonths || consecutive && !sureDays && (!monthEnds || hyphened && len(numbers) == 1)
	for _, p := range doubtful {
		if years == (p.Grain == quantity.Daily) {
			*p = p.Other()
		}
		p.Doubt = 0
	}
}

var brackets = regexp.MustCompile(`\([^)]*\)`)

// leads returns the texts that a heading may complete, as "2019" completes "Years ended June 30,".
func (b *block) leads() []string {
	const nearest = 3
	texts := slices.Clone(b.titles[max(0, len(b.titles)-nearest):])
	texts = append(texts, b.columns[0].text)
	slices.Reverse(texts)
	var leads []string
	for _, text := range texts {
		if text != "" && len(text) <= maxHeadingBytes {
			leads = append(leads, strings.Trim(brackets.ReplaceAllString(text, ""), ": "))
		}
	}
	return leads
}

func completed(p quantity.Period, leads []string) quantity.Period {
	for _, lead := range leads {
		found := quantity.HeadingPeriods(lead + " " + p.Label)
		if len(found) == 0 {
			continue
		}
		whole := found[len(found)-1]
		if whole.Start < len(lead) && whole.End > len(lead)+len(p.Label) && whole.Doubt == 0 {
			return whole
		}
	}
	return p
}

// withYear gives a period that has no year the one that follows from the last heading, or from the title.
func (b *block) withYear(p, last quantity.Period) quantity.Period {
	whole := b.caption.Period
	switch {
	case p.Year != 0 || p.ToDate && p.To.Month == 0:
		if p.ToDate && p.Year == 0 {
			p.Year = whole.Year
			p.To = whole.To
		}
		return p
	case p.Grain >= quantity.Monthly && last.Grain >= quantity.Monthly && last.Year != 0: // "Dec 2026 | Jan | Feb"
		// A step back by one month is a report that runs backwards, and not eleven months on.
		steps := (p.To.Month - last.To.Month + 12) % 12
		if steps == 11 {
			steps = -1
		}
		return p.InYear(quantity.Day{Year: last.Year, Month: last.To.Month + steps, Day: 1}.Time().Year())
	case whole.Fiscal && p.Number > 0:
		p.Fiscal = true
		return p.InYear(whole.Year)
	case whole.To.Year == 0:
		return p
	}
	placed := p.InYear(whole.Year)
	if placed.From.Compare(whole.To) > 0 && whole.From.Year < whole.Year {
		return p.InYear(whole.Year - 1)
	}
	return placed
}

// closingDay returns the instant at which a period ends, which is what a balance sheet means by it.
func closingDay(p quantity.Period) quantity.Period {
	if p.Grain == quantity.Yearly && quantity.YearOf(p.Label) > 0 || p.To.Month == 0 {
		p.Instant = p.Known() // a bare year may be a fiscal one, which ends on an unknown day
		return p
	}
	day := relabelled(quantity.DayPeriod(p.To), p)
	day.Instant = true
	return day
}

// datesNameMonths reports whether headings that are days stand for months, as a model's first or last days do.
func (b *block) datesNameMonths(periods []*quantity.Period) bool {
	var days []quantity.Day
	for _, p := range periods {
		if p.Grain != quantity.Daily {
			continue
		}
		if p.Instant || p.Year == 0 || p.To.Day != 1 && !p.To.EndsMonth() {
			return false
		}
		days = append(days, p.To)
	}
	for i := 1; i < len(days); i++ {
		apart := (days[i].Year-days[i-1].Year)*12 + days[i].Month - days[i-1].Month
		if apart == 1 || apart == -1 {
			return true
		}
	}
	return b.caption.Period.Grain == quantity.Monthly || len(days) == 1 && days[0].Day == 1
}
