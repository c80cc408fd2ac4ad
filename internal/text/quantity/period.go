package quantity

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// A Grain is the kind of a period. A finer one is greater.
type Grain uint8

// The grains.
const (
	Undated  Grain = iota
	Spanning       // any other stretch, such as nine months or the year to date
	Yearly         // twelve months, from any month
	HalfYearly
	Quarterly
	Monthly
	Daily
)

// A Day is a date. Its Year is 0 if the text gave none.
type Day struct{ Year, Month, Day int }

// Time returns the start of the day in UTC.
func (d Day) Time() time.Time {
	return time.Date(d.Year, time.Month(d.Month), d.Day, 0, 0, 0, 0, time.UTC)
}

// String returns the day as YYYY-MM-DD.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// Compare orders two days.
func (d Day) Compare(other Day) int {
	return cmp.Or(cmp.Compare(d.Year, other.Year), cmp.Compare(d.Month, other.Month), cmp.Compare(d.Day, other.Day))
}

// DayOf returns the day of a time, in its own zone.
func DayOf(t time.Time) Day { return Day{t.Year(), int(t.Month()), t.Day()} }

// lastDay returns the last day of a month, which may be counted beyond the year.
func lastDay(year, month int) Day { return DayOf(Day{year, month + 1, 0}.Time()) }

// EndsMonth reports whether the day is the last of its month.
func (d Day) EndsMonth() bool {
	return d == lastDay(d.Year, d.Month) || d == Day{0, 2, 28}
}

// A Scenario says whether figures happened or are expected. Any other text names one, such as "downside".
type Scenario string

// The usual scenarios.
const (
	Actual   Scenario = "actual"
	Budget   Scenario = "budget"
	Forecast Scenario = "forecast"
	Variance Scenario = "variance" // the difference between two others
)

// ScenarioOf returns the usual scenario that a word names, or nothing.
func ScenarioOf(word string) Scenario {
	switch strings.ToLower(word) {
	case "act", "actual", "actuals", "ist":
		return Actual
	case "fc", "fcst", "forecast", "forecasts", "forecasted", "reforecast", "projected", "projection", "projections",
		"est", "estimate", "prognose":
		return Forecast
	case "bud", "budget", "budgets", "budgeted", "plan", "planned":
		return Budget
	case "var", "variance", "diff", "difference", "delta":
		return Variance
	}
	return ""
}

// ScenarioOfLetter returns the scenario of a letter that follows a period, as in "2019E" and "Jan-27 A".
func ScenarioOfLetter(letter string) Scenario {
	switch letter {
	case "A", "a":
		return Actual
	case "E", "e", "F", "f", "P", "p":
		return Forecast
	case "B", "b":
		return Budget
	}
	return ""
}

// A Doubt is why a period has a second reading.
type Doubt uint8

// The doubts.
const (
	DayOrMonth Doubt = iota + 1 // "01/02/2027"
	DayOrYear                   // "Sep 22"
)

// A Period is a stretch of time or an instant, with only as much known of it as its text said.
// The zero value is an unknown period.
type Period struct {
	Start, End int    // its byte offsets in the text
	Label      string // as written

	Grain Grain
	// From and To are its first and last days. Both are zero where the text does not fix them, as in
	// "FY27" and "Q3". Only their years are zero in "October". "Year to date" may have a To and no From.
	From, To Day
	// Year is the year that it is named after, which is the one that it ends in, or 0.
	Year int
	// Number is that of a quarter or a half, if the text gave one.
	Number int
	// Months is its length, if that is a known number of months.
	Months int

	Fiscal   bool     // Year and Number count in a fiscal year
	Instant  bool     // "as of" its last day, as a balance is
	ToDate   bool     // the year, quarter or month so far
	Scenario Scenario // from a letter, as in "2019E"

	Doubt Doubt
	// Shows is the order of day and month that its digits prove, if any.
	Shows DateOrder

	style style // how it was read
}

// MonthPeriod returns a calendar month.
func MonthPeriod(year, month int) Period {
	return Period{Grain: Monthly, From: Day{year, month, 1}, To: lastDay(year, month), Year: year, Months: 1}
}

// DayPeriod returns one day.
func DayPeriod(day Day) Period { return Period{Grain: Daily, From: day, To: day, Year: day.Year} }

// Between returns the period from one day to another, both included.
func Between(from, to Day) Period {
	if from == to {
		return DayPeriod(to)
	}
	p := Period{Grain: Spanning, From: from, To: to, Year: to.Year}
	if from.Day == 1 && to.EndsMonth() {
		months := (to.Year-from.Year)*12 + to.Month - from.Month + 1
		if months <= 0 { // "Nov - Feb", with no years
			months += 12
		}
		p.setMonths(months)
	}
	return p
}

func (p *Period) setMonths(months int) {
	p.Months = months
	switch months {
	case 1:
		p.Grain = Monthly
	case 3:
		p.Grain = Quarterly
	case 6:
		p.Grain = HalfYearly
	case 12:
		p.Grain = Yearly
	default:
		p.Grain = Spanning
	}
}

// Known reports whether anything is known of the period.
func (p Period) Known() bool { return p.Grain != Undated }

// Dated reports whether its first and last days are known, with their years.
func (p Period) Dated() bool { return p.From.Year != 0 && p.To.Year != 0 }

// String gives one form to each period: "2026-10-31", "2026-10", "2026-Q3", "2026-H1", "2026", "FY2027",
// "FY2027-Q1" or "2025-10..2026-09". One without a year is "Oct" or "Q3".
func (p Period) String() string {
	part := ""
	if p.Number > 0 && p.Grain == Quarterly {
		part = fmt.Sprint("Q", p.Number)
	} else if p.Number > 0 {
		part = fmt.Sprint("H", p.Number)
	}
	switch {
	case !p.Known():
		return ""
	case p.Year == 0 && part != "":
		return part
	case p.Year == 0 && p.Grain == Monthly && p.To.Month > 0:
		return time.Month(p.To.Month).String()[:3]
	case p.Fiscal && p.Grain != Spanning && p.Year != 0 && (part != "" || p.Grain == Yearly):
		return strings.TrimSuffix(fmt.Sprintf("FY%d-%s", p.Year, part), "-")
	case !p.Dated():
		return p.Label
	case p.Grain == Daily:
		return p.To.String()
	case p.From.Day != 1 || !p.To.EndsMonth():
		return p.From.String() + ".." + p.To.String()
	case p.Grain == Monthly:
		return p.Month()
	case p.Grain == Yearly && p.From.Month == 1:
		return fmt.Sprint(p.Year)
	case p.Grain == Quarterly && p.To.Month%3 == 0:
		return fmt.Sprintf("%d-Q%d", p.Year, p.To.Month/3)
	case part != "":
		return fmt.Sprintf("%d-%s", p.Year, part)
	}
	return fmt.Sprintf("%d-%02d..%s", p.From.Year, p.From.Month, p.Month())
}

// Month returns the month that the period ends in, as YYYY-MM, or nothing if that is unknown.
func (p Period) Month() string {
	if p.To.Year == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%02d", p.To.Year, p.To.Month)
}

// InYear completes a period that has no year, such as "October" or "Q3".
func (p Period) InYear(year int) Period {
	if p.Year != 0 || !p.Known() || year == 0 {
		return p
	}
	p.Year = year
	switch {
	case p.To.Month != 0:
		crosses := p.From.Compare(p.To) > 0
		wholeMonths := p.Months > 0 && p.To.EndsMonth()
		p.To.Year = year
		if wholeMonths {
			p.To = lastDay(year, p.To.Month)
		}
		if p.From.Month != 0 {
			p.From.Year = year
		}
		if crosses {
			p.From.Year--
		}
	case !p.Fiscal:
		p.fixDays(12)
	}
	return p
}

// InFiscalYear gives a fiscal period its days, where the fiscal year ends with a month from 1 to 12.
func (p Period) InFiscalYear(lastMonth int) Period {
	if p.Fiscal && p.Year != 0 && !p.Dated() {
		p.fixDays(lastMonth)
	}
	return p
}

// fixDays sets the days of a year, a half or a quarter.
func (p *Period) fixDays(lastMonth int) {
	if p.Months == 0 || p.Number == 0 && p.Grain != Yearly {
		return
	}
	first := lastMonth - 11 + max(p.Number-1, 0)*p.Months
	p.From = DayOf(Day{p.Year, first, 1}.Time())
	p.To = lastDay(p.Year, first+p.Months-1)
}

// Other returns the second reading of a doubtful period, and otherwise the period itself.
func (p Period) Other() Period {
	other := p.style
	switch p.Doubt {
	case DayOrMonth:
		other.dayLeads = !other.dayLeads
	case DayOrYear:
		other.shortYears = !other.shortYears
	default:
		return p
	}
	read, ok := readPeriod(cursor{text: p.Label}, other)
	if !ok {
		return p
	}
	read.Start, read.End = p.Start, p.End
	return read
}

// In returns the period as it is read where the order of day and month is known.
func (p Period) In(order DateOrder) Period {
	if p.Doubt != DayOrMonth || order != DayFirst && order != MonthFirst {
		return p
	}
	if p.style.dayLeads != (order == DayFirst) {
		p = p.Other()
	}
	p.Doubt = 0
	return p
}
