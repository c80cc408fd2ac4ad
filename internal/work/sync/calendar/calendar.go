// Package calendar is the source that reads a calendar's private iCal address. It brings
// no document. It keeps the coming two weeks' events, and nothing else of the calendar, for the brief.
package calendar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/ical"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

const (
	daysAhead  = 14
	mostEvents = 5000
	agendaKey  = "agenda"
)

type source struct {
	feed.Setup
	address string
}

// Open is a feed.Opener.
func Open(setup feed.Setup) (feed.Source, error) {
	address := strings.TrimSpace(setup.Calendar)
	// Apple and Outlook hand out webcal:// addresses, which stand for HTTPS.
	scheme, rest, _ := strings.Cut(address, "://")
	if strings.EqualFold(scheme, "webcal") || strings.EqualFold(scheme, "webcals") {
		address = "https://" + rest
	}
	return source{Setup: setup, address: address}, nil
}

// List reads the calendar and keeps its events. If it fails, those of the last run stay.
func (s source) List(ctx context.Context) (feed.Listing, error) {
	page, err := feed.Get(ctx, s.Fetch, s.address)
	if err != nil {
		return feed.Listing{}, err
	}
	now := s.Clock.Now().In(s.Zone)
	// Yesterday is kept too, since it may still be today for a reader further west.
	window := ical.Window{From: ical.Day(now.AddDate(0, 0, -1)).From, To: ical.Day(now.AddDate(0, 0, daysAhead)).To}
	agenda, err := ical.Read(ctx, page.Body, window)
	if err != nil {
		return feed.Listing{}, s.explain(err)
	}
	if len(agenda.Events)+len(agenda.Skipped) > mostEvents {
		const tooMany = "The calendar has more than %d events in two weeks. Use one person's own."
		return feed.Listing{}, fault.TooLarge(tooMany, mostEvents)
	}
	stored, err := json.Marshal(agenda)
	if err != nil {
		return feed.Listing{}, fmt.Errorf("encode a calendar's events: %w", err)
	}
	return feed.Listing{Notes: notesOn(agenda)}, s.Memo.Save(ctx, map[string]string{agendaKey: string(stored)})
}

// Read is never called, since a calendar lists no files.
func (source) Read(context.Context, feed.File) ([]byte, error) { return nil, errors.ErrUnsupported }

func (s source) explain(err error) error {
	switch {
	case errors.Is(err, ical.ErrNoCalendar):
		return fault.Notice{
			Code:    "bad_source",
			Cause:   "The address gives a web page or another file, not a calendar.",
			Remedy:  "Enter the calendar's secret iCal address, which usually ends in .ics, as {setting}.",
			Setting: "sync." + s.Name + ".calendar",
		}.Fault(fault.ErrInvalid)
	case errors.Is(err, ical.ErrDamaged):
		return fault.Unavailable("The calendar arrived damaged or cut short. " +
			"The events read earlier are kept, and it will be tried again.")
	}
	return err
}

// notesOn quotes no event, since more people may see a source's state than its owner's meetings.
func notesOn(agenda ical.Agenda) []string {
	notes := []string{fmt.Sprintf("Events from yesterday to two weeks ahead: %d.", len(agenda.Events))}
	count := map[string]int{}
	for _, skipped := range agenda.Skipped {
		count[skipped.Reason]++
	}
	for _, reason := range slices.Sorted(maps.Keys(count)) {
		notes = append(notes, fmt.Sprintf("Events skipped because %s: %d.", reason, count[reason]))
	}
	return notes
}

// Stored returns what the last successful run read. It is empty before the first.
func Stored(ctx context.Context, memo feed.Memo) (ical.Agenda, error) {
	var agenda ical.Agenda
	records, err := memo.All(ctx)
	if err != nil || records[agendaKey] == "" {
		return agenda, err
	}
	if err := json.Unmarshal([]byte(records[agendaKey]), &agenda); err != nil {
		return agenda, fmt.Errorf("decode a calendar's events: %w", err)
	}
	return agenda, nil
}
