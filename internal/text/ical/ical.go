// Package ical reads the events of an iCalendar file (RFC 5545) that fall within a
// window, with their recurrence and time zones worked out. An event that cannot be
// read is reported, so that nobody takes its time for free.
package ical

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// The ways in which a whole file is unreadable.
var (
	ErrNoCalendar = errors.New("not a calendar")
	ErrDamaged    = errors.New("the calendar is damaged or cut short")
)

// An Event is one occurrence.
type Event struct {
	// ID stays the same when the occurrence is moved or renamed.
	ID       string `json:"id"`
	Title    string `json:"title"`
	Location string `json:"location,omitempty"`
	// End is exclusive. An all-day event has no zone: its days are given as midnights in UTC.
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	AllDay bool      `json:"all_day,omitempty"`
	Guests []Guest   `json:"guests,omitempty"`
}

// A Guest is an event's organiser, or a person who is invited to it.
type Guest struct {
	Name     string `json:"name,omitempty"`
	Email    string `json:"email,omitempty"` // in lower case
	Declined bool   `json:"declined,omitempty"`
}

// A Window is a span of time, without its end. The zone of From is the reader's own.
type Window struct{ From, To time.Time }

// Day returns the window of the day that holds a moment, in that moment's zone.
func Day(at time.Time) Window {
	year, month, day := at.Date()
	return Window{
		From: time.Date(year, month, day, 0, 0, 0, 0, at.Location()),
		To:   time.Date(year, month, day+1, 0, 0, 0, 0, at.Location()),
	}
}

// Holds reports whether any part of an event lies in the window.
func (w Window) Holds(e Event) bool {
	start, end := e.Start, e.End
	if e.AllDay {
		local := zoneOf(w.From.Location())
		start, end = local(start.UTC()), local(end.UTC())
	}
	return start.Before(w.To) && (end.After(w.From) || !start.Before(w.From))
}

// An Agenda is what a calendar has within a window.
type Agenda struct {
	Events  []Event   `json:"events"` // the earliest first
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped is an event that may lie in the window, but could not be read.
type Skipped struct {
	Title  string `json:"title"`
	Reason string `json:"reason"`
}

// Read returns a calendar's events within a window.
func Read(ctx context.Context, data []byte, window Window) (Agenda, error) {
	calendar, err := parse(data)
	if err != nil {
		return Agenda{}, err
	}
	r := reader{window: window, zones: newZones(calendar, window)}
	var agenda Agenda
	for _, series := range seriesOf(calendar.Events()) {
		if ctx.Err() != nil {
			return Agenda{}, ctx.Err()
		}
		events, skipped := r.expand(series)
		agenda.Events = append(agenda.Events, events...)
		agenda.Skipped = append(agenda.Skipped, skipped...)
	}
	slices.SortFunc(agenda.Events, func(a, b Event) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID))
	})
	return agenda, nil
}

func parse(data []byte) (*ics.Calendar, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if !bytes.HasPrefix(data, []byte("BEGIN:VCALENDAR")) {
		return nil, ErrNoCalendar
	}
	// The parser accepts a file that stops between two events.
	if !bytes.HasSuffix(data, []byte("END:VCALENDAR")) {
		return nil, ErrDamaged
	}
	calendar, err := ics.ParseCalendarWithOptions(bytes.NewReader(data),
		ics.WithPropertyParser(ics.FallbackParser(parseBrokenLine)),
		ics.WithUnknownPropertyHandler(ics.AcceptUnknownPropertyHandler))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return calendar, nil
}

// parseBrokenLine keeps a line whose parameters are malformed, as Apple's places often are.
// A time that has lost its zone would be misread, so it is emptied, which gets its event reported.
func parseBrokenLine(line ics.ContentLine) (*ics.BaseProperty, error) {
	property, err := ics.LooseParser(line)
	if err == nil && strings.Contains(string(line), "TZID=") {
		property.Value = ""
	}
	return property, err
}

// valueOf returns the value of a property, or "" if the component lacks it.
func valueOf(c *ics.ComponentBase, name ics.ComponentProperty) string {
	if p := c.GetProperty(name); p != nil {
		return strings.TrimSpace(p.Value)
	}
	return ""
}

// parameterOf returns a parameter of a property. An unquoted one has been split at its commas.
func parameterOf(p *ics.IANAProperty, name string) string {
	return strings.Join(p.ICalParameters[name], ",")
}

// oneLine makes a calendar's text fit to store and to show in a list.
func oneLine(text string) string { return untrusted.Tidy(text, 200) }

func titleOf(e *ics.VEvent) string {
	return cmp.Or(oneLine(valueOf(&e.ComponentBase, ics.ComponentPropertySummary)), "Busy")
}

// guestsOf returns an event's people, the organiser first. Rooms and equipment are left out.
func guestsOf(e *ics.VEvent) []Guest {
	const most = 100
	var guests []Guest
	listed := append(e.GetProperties(ics.ComponentPropertyOrganizer), e.GetProperties(ics.ComponentPropertyAttendee)...)
	for _, p := range listed[:min(len(listed), most)] {
		guest := Guest{
			Name:     oneLine(parameterOf(p, "CN")),
			Declined: strings.EqualFold(parameterOf(p, "PARTSTAT"), "DECLINED"),
		}
		address, isMail := strings.CutPrefix(strings.ToLower(p.Value), "mailto:")
		if !isMail {
			address = strings.ToLower(parameterOf(p, "EMAIL")) // iCloud has an account's id as the value
		}
		guest.Email = oneLine(address)
		kind := strings.ToUpper(parameterOf(p, "CUTYPE"))
		if kind == "ROOM" || kind == "RESOURCE" || strings.HasSuffix(address, ".calendar.google.com") {
			continue
		}
		again := slices.IndexFunc(guests, func(g Guest) bool { return g.Email != "" && g.Email == guest.Email })
		if again >= 0 {
			guests[again].Declined = guest.Declined
		} else if guest.Name != "" || guest.Email != "" {
			guests = append(guests, guest)
		}
	}
	return guests
}
