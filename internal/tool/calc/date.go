package calc

import (
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	weekends = "Business days leave out Saturdays, Sundays and only the holidays that are listed."
	// maxBusinessDays bounds a span that is walked day by day: about forty years.
	maxBusinessDays = 10_000
)

var errDate = errors.New("write a date as 2027-03-01")

func makeDate(x []item) (item, error) {
	if len(x) == 1 && x[0].date {
		return x[0], nil
	}
	var parts [3]int
	for i := range parts {
		parts[i], _ = optional(x, i).count() // zero fails below
	}
	t := time.Date(parts[0], time.Month(parts[1]), parts[2], 0, 0, 0, 0, time.UTC)
	if [3]int{t.Year(), int(t.Month()), t.Day()} != parts || parts[0] < 1000 || parts[0] > 2999 {
		return item{}, errDate
	}
	return dateOf(t), nil
}

func endOfMonth(x []item) (item, error) {
	n, err := x[1].count()
	if !x[0].date || err != nil || max(n, -n) > 12000 {
		return item{}, errors.New("give a date such as 2027-03-01 and a whole number of months; use floor on a fraction")
	}
	t := x[0].time()
	return dateOf(time.Date(t.Year(), t.Month()+time.Month(n)+1, 0, 0, 0, 0, 0, time.UTC)), nil
}

// addMonths keeps the day of the month, or takes the last if there is no such day.
func addMonths(x []item) (item, error) {
	last, err := endOfMonth(x)
	if err != nil {
		return item{}, err
	}
	return dateOf(last.time().AddDate(0, 0, min(0, x[0].time().Day()-last.time().Day()))), nil
}

func monthsBetween(x []item) (item, error) {
	if !x[0].date || !x[1].date {
		return item{}, errDate
	}
	from, to, sign := x[0].time(), x[1].time(), 1
	if to.Before(from) {
		from, to, sign = to, from, -1
	}
	n := (to.Year()-from.Year())*12 + int(to.Month()-from.Month())
	if to.Day() < from.Day() && to.AddDate(0, 0, 1).Day() != 1 {
		n--
	}
	return constant(sign * n), nil
}

func weekdayOf(x []item) (item, error) {
	if !x[0].date {
		return item{}, errDate
	}
	return item{n: whole(int64(x[0].time().Weekday())), weekday: true}, nil
}

// weekdayNamed reads the name of a day, such as "friday".
func weekdayNamed(name string) (item, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) {
			return item{n: whole(int64(day)), weekday: true}, true
		}
	}
	return item{}, false
}

func nextWeekday(x []item) (item, error) {
	if !x[0].date || !x[1].weekday {
		return item{}, errors.New("write next_weekday(2027-03-01, friday)")
	}
	from := x[0].time()
	ahead := (int(x[1].n.Num().Int64())-int(from.Weekday())+6)%7 + 1
	return dateOf(from.AddDate(0, 0, ahead)), nil
}

// holidays are the days, besides weekends, on which nobody works.
type holidays map[int64]bool

func holidaysIn(args []value) (holidays, error) {
	closed := holidays{}
	for _, day := range flatten(args) {
		if !day.date {
			return nil, errors.New("list holidays as dates, such as [2027-01-01, 2027-01-18]")
		}
		closed[day.time().Unix()] = true
	}
	return closed, nil
}

func (h holidays) works(day time.Time) bool {
	return day.Weekday() != time.Saturday && day.Weekday() != time.Sunday && !h[day.Unix()]
}

// move returns the business day that lies so many after a date, or before it if the number is negative.
func (h holidays) move(date, days item) (item, error) {
	n, err := days.count()
	if !date.date || err != nil || max(n, -n) > maxBusinessDays {
		return item{}, errors.New("give a date such as 2027-03-01 and a whole number of business days, at most 10000")
	}
	day, step := date.time(), 1
	if n < 0 {
		n, step = -n, -1
	}
	for n > 0 {
		day = day.AddDate(0, 0, step)
		if h.works(day) {
			n--
		}
	}
	return dateOf(day), nil
}

var errOneDate = errors.New("business days are counted for one date at a time")

func isList(v value) bool { return len(v.items) > 1 }

func workday(args []value) (value, error) {
	closed, err := holidaysIn(args[2:])
	if err != nil {
		return value{}, err
	}
	if slices.ContainsFunc(args[:2], isList) {
		return value{}, errOneDate
	}
	day, err := closed.move(args[0].items[0], args[1].items[0])
	return scalar(day), err
}

func networkDays(args []value) (value, error) {
	closed, err := holidaysIn(args[2:])
	if err != nil {
		return value{}, err
	}
	if slices.ContainsFunc(args[:2], isList) {
		return value{}, errOneDate
	}
	if !args[0].items[0].date || !args[1].items[0].date {
		return value{}, errDate
	}
	first, last, sign := args[0].items[0].time(), args[1].items[0].time(), 1
	if last.Before(first) {
		first, last, sign = last, first, -1
	}
	if last.After(first.AddDate(40, 0, 0)) {
		return value{}, errors.New("business days are counted over at most forty years")
	}
	n := 0
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		if closed.works(day) {
			n++
		}
	}
	return scalar(constant(sign * n)), nil
}

// timeUnit reads the unit that may follow a number added to a date, as in "2027-03-31 - 3 months".
func (p *parser) timeUnit() string {
	if p.take("business", "working") != "" {
		p.take("days", "day")
		return "business day"
	}
	return strings.TrimSuffix(p.take("days", "day", "weeks", "week", "months", "month", "years", "year"), "s")
}

// moveDate adds a length of time to a date.
func (p *parser) moveDate(date, length value, unit string) value {
	times := func(n int) value { return p.operate("*", length, scalar(constant(n))) }
	switch unit {
	case "business day":
		p.note(weekends)
		return p.checked(workday([]value{date, length}))
	case "week":
		return p.operate("+", date, times(7))
	case "month":
		return p.each([]value{date, length}, addMonths)
	case "year":
		return p.each([]value{date, times(12)}, addMonths)
	}
	return p.operate("+", date, length)
}
