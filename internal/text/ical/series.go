package ical

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

const (
	// mostRepeats allows for a daily event that began a century ago.
	mostRepeats = 40_000
	// margin covers the difference between any two zones' clocks.
	margin = 2 * day
)

// A series is all the entries with one UID.
type series struct {
	uid string
	// main has the rule. A guest who was invited to one occurrence has none.
	main *ics.VEvent
	// changes each replace one occurrence.
	changes []*ics.VEvent
}

func seriesOf(entries []*ics.VEvent) []*series {
	var all []*series
	byUID := map[string]*series{}
	for i, entry := range entries {
		uid := valueOf(&entry.ComponentBase, ics.ComponentPropertyUniqueId)
		uid = cmp.Or(uid, fmt.Sprint("entry-", i))
		s := byUID[uid]
		if s == nil {
			s = &series{uid: oneLine(uid)}
			byUID[uid] = s
			all = append(all, s)
		}
		if entry.HasProperty(ics.ComponentPropertyRecurrenceId) {
			s.changes = append(s.changes, entry)
		} else if s.main == nil || revisionOf(entry) >= revisionOf(s.main) {
			s.main = entry
		}
	}
	return all
}

func revisionOf(e *ics.VEvent) int {
	revision, _ := strconv.Atoi(valueOf(&e.ComponentBase, ics.ComponentPropertySequence)) // 0 if it has none
	return revision
}

func cancelled(e *ics.VEvent) bool {
	return strings.EqualFold(valueOf(&e.ComponentBase, ics.ComponentPropertyStatus), "CANCELLED")
}

type reader struct {
	window Window
	zones  *zones
}

// expand returns the occurrences of a series in the window, and those of its entries that could not be read.
func (r reader) expand(s *series) (events []Event, skipped []Skipped) {
	skip := func(entry *ics.VEvent, err error) {
		if r.mayMatter(entry) {
			skipped = append(skipped, Skipped{Title: titleOf(entry), Reason: err.Error()})
		}
	}
	var replaced []moment
	for _, change := range s.changes {
		original, err := r.zones.moment(change.GetProperty(ics.ComponentPropertyRecurrenceId), r.zones.floating)
		if err != nil {
			skip(change, err)
			continue
		}
		replaced = append(replaced, original)
		if cancelled(change) {
			continue
		}
		start, length, err := r.span(change)
		if err != nil {
			skip(change, err)
			continue
		}
		if event, held := r.occurrence(change, start, length); held {
			event.ID = s.idOf(original)
			events = append(events, event)
		}
		if movesLaterOnes(change) {
			skipped = append(skipped, Skipped{Title: titleOf(change), Reason: "its later repeats may have been moved"})
		}
	}
	if s.main == nil || cancelled(s.main) {
		return events, skipped
	}
	regular, err := r.regular(s, replaced)
	if err != nil {
		skip(s.main, err)
	}
	return append(events, regular...), skipped
}

func movesLaterOnes(change *ics.VEvent) bool {
	return parameterOf(change.GetProperty(ics.ComponentPropertyRecurrenceId), "RANGE") == "THISANDFUTURE"
}

func (s *series) idOf(original moment) string {
	return s.uid + "/" + original.instant().Format(clockFormat)
}

// mayMatter reports whether an entry that could not be read may lie in the window, whatever its zone.
func (r reader) mayMatter(e *ics.VEvent) bool {
	start, err := parseMoment(valueOf(&e.ComponentBase, ics.ComponentPropertyDtStart), utc)
	if err != nil {
		return true
	}
	from := r.window.From.Add(-margin)
	if start.clock.After(r.window.To.Add(margin)) {
		return false
	}
	if text := valueOf(&e.ComponentBase, ics.ComponentPropertyRrule); text != "" {
		rule, _ := parseRule(text, start) // even a broken rule may name its end
		return !rule.endsBefore(from)
	}
	end, _ := parseMoment(valueOf(&e.ComponentBase, ics.ComponentPropertyDtEnd), utc) // the start decides without one
	return start.clock.After(from) || end.clock.After(from) || e.HasProperty(ics.ComponentPropertyRdate)
}

// span returns when an entry starts and how long it lasts.
func (r reader) span(e *ics.VEvent) (start moment, length time.Duration, err error) {
	start, err = r.zones.moment(e.GetProperty(ics.ComponentPropertyDtStart), r.zones.floating)
	if err != nil {
		return start, 0, err
	}
	if e.HasProperty(ics.ComponentPropertyDtEnd) {
		end, err := r.zones.moment(e.GetProperty(ics.ComponentPropertyDtEnd), start.zone)
		if err != nil {
			return start, 0, err
		}
		length = max(end.instant().Sub(start.instant()), 0)
	} else if e.HasProperty(ics.ComponentPropertyDuration) {
		length, err = parseDuration(valueOf(&e.ComponentBase, ics.ComponentPropertyDuration))
	}
	if start.date {
		length = max(length, day)
	}
	return start, length, err
}

// occurrence returns an entry as an event at the given time, if that lies in the window.
func (r reader) occurrence(e *ics.VEvent, start moment, length time.Duration) (Event, bool) {
	event := Event{Start: start.instant(), End: start.instant().Add(length), AllDay: start.date}
	if !r.window.Holds(event) {
		return Event{}, false
	}
	event.Title = titleOf(e)
	event.Location = oneLine(valueOf(&e.ComponentBase, ics.ComponentPropertyLocation))
	event.Guests = guestsOf(e)
	return event, true
}

// regular returns the occurrences of a series' main entry: its start, its rule and its
// added dates, less those that are excluded or replaced.
func (r reader) regular(s *series, replaced []moment) ([]Event, error) {
	first, length, err := r.span(s.main)
	if err != nil {
		return nil, err
	}
	repeats, repeatsErr := r.repeats(s.main, first, length)
	added, addedErr := r.listed(s.main, ics.ComponentPropertyRdate, first.zone)
	excluded, excludedErr := r.listed(s.main, ics.ComponentPropertyExdate, first.zone)
	if err := errors.Join(repeatsErr, addedErr, excludedErr); err != nil {
		return nil, err
	}
	// An exception that is a date, or that belongs to an all-day series, stands for its whole day.
	takenDays, takenTimes := map[string]bool{}, map[int64]bool{}
	for _, m := range slices.Concat(excluded, replaced) {
		if m.date || first.date {
			takenDays[m.clock.Format(dateFormat)] = true
		} else {
			takenTimes[m.instant().Unix()] = true
		}
	}
	var events []Event
	for _, start := range slices.Concat([]moment{first}, repeats, added) {
		if takenDays[start.clock.Format(dateFormat)] || takenTimes[start.instant().Unix()] {
			continue
		}
		takenTimes[start.instant().Unix()] = true
		if event, held := r.occurrence(s.main, start, length); held {
			event.ID = s.idOf(start)
			events = append(events, event)
		}
	}
	return events, nil
}

// repeats returns the starts that an entry's rule gives in and around the window.
func (r reader) repeats(e *ics.VEvent, first moment, length time.Duration) ([]moment, error) {
	const mostInADay = 24
	text := valueOf(&e.ComponentBase, ics.ComponentPropertyRrule)
	if text == "" {
		return nil, nil
	}
	rule, err := parseRule(text, first)
	if err != nil {
		return nil, err
	}
	from, to := r.window.From.Add(-length).Add(-margin), r.window.To.Add(margin)
	clocks, err := rule.starts(from, to, mostRepeats)
	if len(clocks) > mostInADay*int(to.Sub(from)/day) {
		return nil, errTooOften
	}
	var starts []moment
	for _, clock := range clocks {
		starts = append(starts, moment{clock: clock, zone: first.zone, date: first.date})
	}
	return starts, err
}

// listed returns the moments of all an entry's properties of one name.
func (r reader) listed(e *ics.VEvent, name ics.ComponentProperty, in zone) ([]moment, error) {
	var all []moment
	for _, p := range e.GetProperties(name) {
		moments, err := r.zones.moments(p, in)
		if err != nil {
			return nil, err
		}
		all = append(all, moments...)
	}
	return all, nil
}
