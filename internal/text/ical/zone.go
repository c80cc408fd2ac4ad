package ical

import (
	"errors"
	"fmt"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"
)

// A zone turns a reading of its clocks, written as a time in UTC, into the instant that is meant.
// Rules are expanded on such readings, so that a weekly 09:00 stays at 09:00 when the clocks change.
type zone func(clock time.Time) time.Time

func zoneOf(location *time.Location) zone {
	return func(clock time.Time) time.Time {
		// As RFC 5545 asks, a time that is skipped or repeated takes the offset from before the change.
		_, earlier := clock.Add(-day).In(location).Zone()
		_, later := clock.Add(day).In(location).Zone()
		for _, offset := range []int{earlier, later} {
			instant := clock.Add(-time.Duration(offset) * time.Second)
			if _, actual := instant.In(location).Zone(); actual == offset {
				return instant
			}
		}
		return clock.Add(-time.Duration(earlier) * time.Second)
	}
}

func utc(clock time.Time) time.Time { return clock }

// zones finds the zones that one file names.
type zones struct {
	floating zone // of a time that names none
	known    map[string]zone
	defined  map[string]*ics.VTimezone
	until    time.Time // no later change of the clocks matters
}

func newZones(calendar *ics.Calendar, window Window) *zones {
	z := &zones{
		floating: zoneOf(window.From.Location()),
		known:    map[string]zone{},
		defined:  map[string]*ics.VTimezone{},
		until:    window.To.AddDate(1, 0, 0),
	}
	for _, definition := range calendar.Timezones() {
		z.defined[zoneKey(valueOf(&definition.ComponentBase, ics.ComponentPropertyTzid))] = definition
	}
	for _, p := range calendar.CalendarProperties {
		if p.IANAToken != string(ics.PropertyXWRTimezone) {
			continue
		}
		if own, err := z.find(p.Value); err == nil {
			z.floating = own
		}
	}
	return z
}

// zoneKey evens out the quotes and spaces in which a zone's definition and its uses differ.
func zoneKey(name string) string { return strings.NewReplacer(`"`, "", " ", "").Replace(name) }

// find returns a zone by its IANA name, by its Windows name, or from the file's own definition.
func (z *zones) find(name string) (zone, error) {
	found, seen := z.known[name]
	if !seen {
		found = z.load(name)
		z.known[name] = found
	}
	if found == nil {
		return nil, fmt.Errorf("its time zone, %q, is unknown", oneLine(name))
	}
	return found, nil
}

func (z *zones) load(name string) zone {
	if location, err := time.LoadLocation(name); err == nil {
		return zoneOf(location)
	}
	if location := ics.WindowsTimezoneToIANA(name); location != nil {
		return zoneOf(location)
	}
	if definition := z.defined[zoneKey(name)]; definition != nil {
		return definedZone(definition, z.until)
	}
	return nil
}

// An observance is summer or winter time: an offset, and the clock readings at which it begins.
type observance struct {
	offset time.Duration
	onsets []time.Time
}

// definedZone follows a VTIMEZONE, as Outlook's "Customized Time Zone" needs. It returns nil for a broken one.
func definedZone(definition *ics.VTimezone, until time.Time) zone {
	var observances []observance
	for _, part := range definition.Components {
		o, err := readObservance(&ics.ComponentBase{Properties: part.UnknownPropertiesIANAProperties()}, until)
		if err != nil {
			return nil
		}
		observances = append(observances, o)
	}
	if len(observances) == 0 {
		return nil
	}
	return func(clock time.Time) time.Time {
		offset, since := observances[0].offset, time.Time{}
		for _, o := range observances {
			for _, onset := range o.onsets {
				if onset.After(since) && !onset.After(clock) {
					offset, since = o.offset, onset
				}
			}
		}
		return clock.Add(-offset)
	}
}

func readObservance(part *ics.ComponentBase, until time.Time) (observance, error) {
	const mostOnsets = 1000 // Outlook's begin in 1601
	written := valueOf(part, ics.ComponentProperty(ics.PropertyTzoffsetto))
	sample, offsetErr := time.Parse("-0700", written[:min(len(written), len("-0700"))])
	start, startErr := time.Parse(clockFormat, valueOf(part, ics.ComponentPropertyDtStart))
	if err := errors.Join(offsetErr, startErr); err != nil {
		return observance{}, err
	}
	_, seconds := sample.Zone()
	o := observance{offset: time.Duration(seconds) * time.Second, onsets: []time.Time{start}}
	for _, p := range part.GetProperties(ics.ComponentPropertyRdate) {
		for text := range strings.SplitSeq(p.Value, ",") {
			onset, err := time.Parse(clockFormat, text)
			if err != nil {
				return observance{}, err
			}
			o.onsets = append(o.onsets, onset)
		}
	}
	text := valueOf(part, ics.ComponentPropertyRrule)
	if text == "" {
		return o, nil
	}
	rule, err := parseRule(text, moment{clock: start, zone: utc})
	if err != nil {
		return observance{}, err
	}
	if rule.options.Freq != rrule.YEARLY {
		return observance{}, errRule
	}
	onsets, err := rule.starts(start, until, mostOnsets)
	o.onsets = append(o.onsets, onsets...)
	return o, err
}
