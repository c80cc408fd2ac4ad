package deadline

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/ca"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/ie"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/se"
	"github.com/rickar/cal/v2/us"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

var holidays = map[string][]*cal.Holiday{
	"ca": ca.Holidays, "de": de.Holidays, "es": es.Holidays, "fr": fr.Holidays, "gb": gb.Holidays, "ie": ie.Holidays,
	"it": it.Holidays, "nl": nl.Holidays, "se": se.Holidays, "us": us.Holidays,
}

// Countries returns the codes of the countries whose national holidays are known.
func Countries() []string { return slices.Sorted(maps.Keys(holidays)) }

// A calendar knows which days are business days.
type calendar struct{ *cal.BusinessCalendar }

// calendarOf returns a country's calendar. Without a country only weekends are off.
func calendarOf(country string) (calendar, error) {
	country = strings.Replace(strings.ToLower(strings.TrimSpace(country)), "uk", "gb", 1)
	days, known := holidays[country]
	if !known && country != "" {
		return calendar{}, fault.Invalid("The holidays of %q are not known. Choose one of %s, or leave it out to skip only weekends.",
			country, strings.Join(Countries(), ", "))
	}
	c := calendar{cal.NewBusinessCalendar()}
	c.AddHoliday(days...)
	return c, nil
}

// move returns the day that lies a number of lengths after another, or before it if times is negative.
func (c calendar) move(day time.Time, l Length, times int) time.Time {
	switch l.Unit {
	case Months:
		first := time.Date(day.Year(), day.Month()+time.Month(l.Count*times), 1, 0, 0, 0, 0, time.UTC)
		lastDay := first.AddDate(0, 1, -1).Day()
		return first.AddDate(0, 0, min(day.Day(), lastDay)-1)
	case BusinessDays:
		return c.WorkdaysFrom(day, l.Count*times)
	default:
		return day.AddDate(0, 0, l.Count*times)
	}
}

// onOrBefore returns the latest business day that is not after the given day.
func (c calendar) onOrBefore(day time.Time) time.Time {
	for !c.IsWorkday(day) {
		day = day.AddDate(0, 0, -1)
	}
	return day
}
