package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// String words the schedule for people, such as "every Monday and Thursday at 08:30".
func (w When) String() string {
	text := "once"
	if spec, err := readCron(w.Cron); err == nil {
		text = cronInWords(spec)
	} else if span, ok := interval(strings.TrimPrefix(tidy(w.Every), "every ")); ok {
		text = every(span)
	}
	if h := w.ActiveHours; h != nil {
		text += ", " + cmp.Or(h.Start, "00:00") + " to " + cmp.Or(h.End, "24:00")
	}
	return text
}

// A Routine is a cron line that runs at one time of day.
type Routine struct {
	Days      string // the line's last three fields
	DaysWords string // such as "every Monday and Thursday"
	Clock     string // HH:MM
}

// Routine splits the schedule into its days and its time, if it has only one time of day.
func (w When) Routine() (Routine, bool) {
	spec, err := readCron(w.Cron)
	if err != nil {
		return Routine{}, false
	}
	clocks := clocksOf(spec)
	if len(clocks) != 1 {
		return Routine{}, false
	}
	shorthands := map[string]string{
		"@daily": "* * *", "@midnight": "* * *", "@weekly": "* * 0", "@monthly": "1 * *", "@yearly": "1 1 *", "@annually": "1 1 *",
	}
	days := shorthands[tidy(w.Cron)]
	fields := strings.Fields(w.Cron)
	if days == "" {
		days = strings.Join(fields[max(len(fields)-3, 0):], " ")
	}
	return Routine{Days: days, DaysWords: daysInWords(spec), Clock: clocks[0]}, true
}

func cronInWords(spec *cron.SpecSchedule) string {
	const mostListed = 6
	days, clocks := daysInWords(spec), clocksOf(spec)
	if len(clocks) <= mostListed {
		return days + " at " + listed(clocks)
	}
	minutes, hours := members(spec.Minute, 0, 59), members(spec.Hour, 0, 23)
	var starts []int // in minutes since midnight
	for _, hour := range hours {
		for _, minute := range minutes {
			starts = append(starts, 60*hour+minute)
		}
	}
	text := fmt.Sprint(len(clocks), " times a day")
	step, even := stepOf(starts)
	if even {
		text = every(time.Duration(step) * time.Minute)
	}
	if !even || step*len(starts) != 24*60 || starts[0] != 0 {
		text += " from " + clocks[0] + " to " + clocks[len(clocks)-1]
	}
	if days != everyDay {
		text += ", " + days
	}
	return text
}

const everyDay = "every day"

func daysInWords(spec *cron.SpecSchedule) string {
	weekdays, dates, months := members(spec.Dow, 0, 6), members(spec.Dom, 1, 31), members(spec.Month, 1, 12)
	var inMonth []string
	if len(dates) < 31 {
		inMonth = named(dates, ordinal)
	}
	for _, rule := range spec.DomConstraints {
		inMonth = append(inMonth, dateRuleInWords(rule))
	}
	for _, rule := range spec.DowConstraints {
		which := "last"
		if rule.N > 0 {
			which = ordinal(rule.N)
		}
		inMonth = append(inMonth, which+" "+time.Weekday(rule.Weekday).String())
	}
	monthNames := listed(named(months, func(n int) string { return time.Month(n).String() }))
	var parts []string
	if len(weekdays) > 0 && (len(weekdays) < 7 || len(inMonth) == 0) {
		parts = append(parts, weekdaysInWords(weekdays))
		if len(months) < 12 {
			parts[0] += " in " + monthNames
		}
	}
	if len(months) == 12 {
		monthNames = "each month"
	}
	if len(inMonth) > 0 {
		parts = append(parts, "on the "+listed(inMonth)+" of "+monthNames)
	}
	return strings.Join(parts, " and ")
}

func weekdaysInWords(weekdays []int) string {
	switch {
	case len(weekdays) == 7:
		return everyDay
	case slices.Equal(weekdays, []int{1, 2, 3, 4, 5}):
		return "every weekday"
	case weekdays[0] == int(time.Sunday): // the week is told from Monday
		weekdays = append(weekdays[1:], weekdays[0])
	}
	return "every " + listed(named(weekdays, func(n int) string { return time.Weekday(n).String() }))
}

func dateRuleInWords(rule cron.DomConstraint) string {
	switch rule.Type {
	case cron.DomLastOffset:
		return ordinal(rule.N+1) + " day from the end"
	case cron.DomLastWeekday:
		return "last weekday"
	case cron.DomNearestWeekday:
		return "weekday nearest the " + ordinal(rule.N)
	}
	return "last day"
}

// every words an interval in the largest unit that divides it: "every hour", "every 90 minutes".
func every(span time.Duration) string {
	unit, name := time.Second, "second"
	for _, larger := range []struct {
		unit time.Duration
		name string
	}{{time.Minute, "minute"}, {time.Hour, "hour"}, {day, "day"}, {7 * day, "week"}} {
		if span%larger.unit == 0 {
			unit, name = larger.unit, larger.name
		}
	}
	if span == unit {
		return "every " + name
	}
	return fmt.Sprintf("every %d %ss", span/unit, name)
}

// clocksOf returns the times of day of a cron line, as HH:MM.
func clocksOf(spec *cron.SpecSchedule) (clocks []string) {
	for _, hour := range members(spec.Hour, 0, 23) {
		for _, minute := range members(spec.Minute, 0, 59) {
			clocks = append(clocks, fmt.Sprintf("%02d:%02d", hour, minute))
		}
	}
	return clocks
}

// members returns the numbers from first to last that a field of a cron line holds.
func members(field uint64, first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		if field&(1<<n) != 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// stepOf returns the distance between two or more numbers, and whether it is the same throughout.
func stepOf(numbers []int) (step int, even bool) {
	step = numbers[1] - numbers[0]
	for i, n := range numbers {
		if n != numbers[0]+i*step {
			return 0, false
		}
	}
	return step, true
}

func named(numbers []int, name func(int) string) (names []string) {
	for _, n := range numbers {
		names = append(names, name(n))
	}
	return names
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + suffix
}

func listed(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
