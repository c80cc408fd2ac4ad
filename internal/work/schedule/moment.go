package schedule

import (
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// moment reads a time as people and models write it: "2026-03-03T09:00", with or
// without an offset, "15:00", "tomorrow at 9", "Friday 4pm" or "in 20 minutes".
func moment(text string, now time.Time) (time.Time, error) {
	if at, ok := stamp(text, now.Location()); ok {
		return at, nil
	}
	text = tidy(strings.ReplaceAll(text, ",", " "))
	if span, ok := interval(strings.TrimPrefix(strings.TrimPrefix(text, "in "), "+")); ok {
		return now.Add(span), nil
	}
	today := wallOf(now).Truncate(day)
	date, repeat, named := today, day, false // repeat is how much later a time that has passed is meant
	var rest []string
	for word := range strings.FieldsSeq(text) {
		if on, after, ok := dayOf(word, today); ok && !named {
			date, repeat, named = on, after, true
		} else if !slices.Contains([]string{"at", "on", "this", "next", "o'clock"}, word) {
			rest = append(rest, word)
		}
	}
	if date.Equal(today) && strings.Contains(text, "next ") {
		date = date.Add(repeat)
	}
	clock, ok := timeOfDay(strings.Join(rest, ""))
	if !ok {
		return time.Time{}, fault.Invalid(`schedule.at needs a time such as "2026-03-03T09:00", "tomorrow 9:00", "Friday 4pm" or "in 20 minutes".`)
	}
	at := instantOf(date.Add(clock), now.Location())
	if !at.After(now) {
		at = instantOf(date.Add(clock+repeat), now.Location())
	}
	return at, nil
}

// stamp reads an ISO date and time. One without an offset is on the zone's clocks.
func stamp(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	text = strings.NewReplacer(" ", "", "UTC", "Z").Replace(text)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, text); err == nil {
			return instantOf(wall, zone), true
		}
		for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse(layout+offset, text); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}

func dayOf(word string, today time.Time) (date time.Time, repeat time.Duration, ok bool) {
	if ahead := slices.Index([]string{"today", "tomorrow"}, word); ahead >= 0 {
		return today.AddDate(0, 0, ahead), 0, true
	}
	for ahead := range 7 {
		if date = today.AddDate(0, 0, ahead); len(word) >= 3 && strings.HasPrefix(strings.ToLower(date.Weekday().String()), word) {
			return date, 7 * day, true
		}
	}
	date, err := time.Parse(time.DateOnly, word)
	return date, 0, err == nil
}

// timeOfDay reads "9", "09:30", "4pm" or "noon", as the time since midnight.
func timeOfDay(text string) (time.Duration, bool) {
	text = strings.NewReplacer(" ", "", "a.m.", "am", "p.m.", "pm", ".", ":", "noon", "12:00").Replace(strings.ToLower(text))
	if text == "midnight" || text == "24:00" {
		return day, true
	}
	for _, layout := range []string{"15:04", "15:04:05", "3:04pm", "3pm", "15"} {
		if t, err := time.Parse(layout, text); err == nil {
			return time.Duration(t.Hour()*3600+t.Minute()*60+t.Second()) * time.Second, true
		}
	}
	return 0, false
}
