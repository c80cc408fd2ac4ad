package book

import (
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Month counts calendar months, so that the next one is m+1. Zero is none.
type Month int32

// MonthOf returns the month of a time, in its own zone.
func MonthOf(t time.Time) Month { return Month(t.Year()*12 + int(t.Month()) - 1) }

// ParseMonth reads "2026-10", "Oct 2026" or a day in the month.
func ParseMonth(text string) (Month, bool) {
	p, ok := quantity.ParsePeriod(text)
	if ok && p.Doubt == quantity.DayOrYear && p.To.Year == 0 {
		p = p.Other()
	}
	if !ok || p.Grain < quantity.Monthly || p.To.Year == 0 || p.Doubt == quantity.DayOrMonth {
		return 0, false
	}
	return MonthOf(p.To.Time()), true
}

// Time returns the start of the month in UTC.
func (m Month) Time() time.Time {
	return time.Date(int(m)/12, time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC)
}

// First returns the month's first day.
func (m Month) First() Day { return DayOf(m.Time()) }

// Last returns the month's last day.
func (m Month) Last() Day { return (m + 1).First() - 1 }

// String returns the month as YYYY-MM.
func (m Month) String() string { return fmt.Sprintf("%04d-%02d", m/12, m%12+1) }

// Name returns the month as a person writes it: "October 2026".
func (m Month) Name() string { return m.Time().Format("January 2006") }

// Short returns the month as a heading has it: "Oct 2026".
func (m Month) Short() string { return m.Time().Format("Jan 2006") }

// A Day counts days from 1970. Zero is none.
type Day int32

const secondsInDay = 24 * 60 * 60

// DayOf returns the day of a time, in its own zone.
func DayOf(t time.Time) Day {
	return Day(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).Unix() / secondsInDay)
}

// Time returns the start of the day in UTC.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsInDay, 0).UTC() }

// Month returns the month that the day is in.
func (d Day) Month() Month { return MonthOf(d.Time()) }

// String returns the day as YYYY-MM-DD.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// Name returns the day as a person writes it: "14 October 2026".
func (d Day) Name() string { return d.Time().Format("2 January 2006") }

// Span words the months from one to another: "Sep 2026 to Nov 2026".
func Span(first, last Month) string {
	if first == last {
		return first.Name()
	}
	return first.Short() + " to " + last.Short()
}
