package ical_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cabinet/cabinet/internal/text/ical"
)

// file returns a calendar with the given lines, which are separated by " | ".
func file(parts ...string) []byte {
	lines := "BEGIN:VCALENDAR | VERSION:2.0 | " + strings.Join(parts, " | ") + " | END:VCALENDAR | "
	return []byte(strings.ReplaceAll(lines, " | ", "\r\n"))
}

func event(lines string) string { return "BEGIN:VEVENT | UID:a | " + lines + " | END:VEVENT" }

// autumn is from 15 October to 20 November 2026, for a reader in Tokyo.
func autumn(t testing.TB) ical.Window {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	return ical.Window{From: time.Date(2026, 10, 15, 0, 0, 0, 0, tokyo), To: time.Date(2026, 11, 21, 0, 0, 0, 0, tokyo)}
}

func outlookZone(name string) string {
	return "BEGIN:VTIMEZONE | TZID:" + name + " | " +
		"BEGIN:STANDARD | DTSTART:16010101T030000 | TZOFFSETFROM:+0200 | TZOFFSETTO:+0100 | " +
		"RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10 | END:STANDARD | " +
		"BEGIN:DAYLIGHT | DTSTART:16010101T020000 | TZOFFSETFROM:+0100 | TZOFFSETTO:+0200 | " +
		"RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3 | END:DAYLIGHT | END:VTIMEZONE"
}

func TestOccurrences(t *testing.T) {
	const (
		berlin = "DTSTART;TZID=Europe/Berlin:20261019T090000 | "
		twice  = "RRULE:FREQ=WEEKLY;COUNT=2"
	)
	tests := map[string]struct {
		parts []string
		want  string // the starts, in UTC
	}{
		"a Windows zone, across the change of the clocks": {[]string{event(
			"DTSTART;TZID=Pacific Standard Time:20261019T090000 | RRULE:FREQ=WEEKLY;COUNT=5 | " +
				"EXDATE;TZID=Pacific Standard Time:20261026T090000,20261109T090000",
		)}, "10-19 16:00, 11-02 17:00, 11-16 17:00"},
		"a zone that only the file defines": {[]string{
			outlookZone("Customized Time Zone"), event("DTSTART;TZID=Customized Time Zone:20261019T090000 | " + twice),
		}, "10-19 07:00, 10-26 08:00"},
		"a zone with a comma": {[]string{
			outlookZone(`(UTC+01:00) Amsterdam\, Berlin`),
			event(`DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20261019T090000 | ` + twice),
		}, "10-19 07:00, 10-26 08:00"},
		"a floating time is the reader's": {[]string{event("DTSTART:20261019T090000")}, "10-19 00:00"},
		"or the calendar's": {
			[]string{"X-WR-TIMEZONE:America/New_York", event("DTSTART:20261019T090000")}, "10-19 13:00",
		},
		"a repeated hour is the first": {[]string{event("DTSTART;TZID=Europe/Berlin:20261025T023000")}, "10-25 00:30"},
		"a last time in UTC": {
			[]string{event(berlin + "RRULE:FREQ=WEEKLY;UNTIL=20261026T080000Z")}, "10-19 07:00, 10-26 08:00",
		},
		"a last day":      {[]string{event(berlin + "RRULE:FREQ=DAILY;UNTIL=20261020;")}, "10-19 07:00, 10-20 07:00"},
		"added dates":     {[]string{event(berlin + "RDATE:20261101T120000Z")}, "10-19 07:00, 11-01 12:00"},
		"an excluded day": {[]string{event(berlin + twice + " | EXDATE;VALUE=DATE:20261019")}, "10-26 08:00"},
		"an old series": {
			[]string{event("DTSTART:19990129T100000Z | RRULE:FREQ=MONTHLY;BYDAY=-1FR")}, "10-30 10:00",
		},
		"a moved occurrence": {[]string{
			event("RECURRENCE-ID:20261026T080000Z | DTSTART:20261028T150000Z"), event(berlin + twice),
		}, "10-19 07:00, 10-28 15:00"},
		"one moved out of the window": {[]string{
			event(berlin + twice), event("RECURRENCE-ID:20261026T080000Z | DTSTART:20261228T150000Z"),
		}, "10-19 07:00"},
		"a cancelled occurrence": {[]string{
			event(berlin + twice), event("RECURRENCE-ID;TZID=Europe/Berlin:20261019T090000 | STATUS:CANCELLED"),
		}, "10-26 08:00"},
		"an occurrence without its series": {
			[]string{event("RECURRENCE-ID:20260126T080000Z | DTSTART:20261028T150000Z")}, "10-28 15:00",
		},
		"a cancelled event":    {[]string{event(berlin + "STATUS:CANCELLED")}, ""},
		"one that began early": {[]string{event("DTSTART:20261010T080000Z | DURATION:P1W")}, "10-10 08:00"},
		"a malformed place": {
			[]string{event(berlin + `X-APPLE-STRUCTURED-LOCATION;X-TITLE="Joe"s":geo:1,2`)}, "10-19 07:00",
		},
		"a broken event long ago": {[]string{event("DTSTART;TZID=Nowhere:20190101T090000")}, ""},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			agenda, err := ical.Read(t.Context(), file(tt.parts...), autumn(t))
			var starts []string
			for _, e := range agenda.Events {
				starts = append(starts, e.Start.UTC().Format("01-02 15:04"))
			}
			if got := strings.Join(starts, ", "); err != nil || got != tt.want || len(agenda.Skipped) > 0 {
				t.Errorf("got %q, want %q; skipped %v, error %v", got, tt.want, agenda.Skipped, err)
			}
		})
	}
}

func TestAnAllDayEventKeepsItsDaysInEveryZone(t *testing.T) {
	agenda, err := ical.Read(t.Context(), file(event("DTSTART;VALUE=DATE:20261019 | DTEND;VALUE=DATE:20261021")), autumn(t))
	if err != nil || len(agenda.Events) != 1 {
		t.Fatal(agenda, err)
	}
	for _, hours := range []int{-11, 0, 13} {
		var days []int
		for day := 17; day < 23; day++ {
			noon := time.Date(2026, 10, day, 12, 0, 0, 0, time.FixedZone("", hours*3600))
			if ical.Day(noon).Holds(agenda.Events[0]) {
				days = append(days, day)
			}
		}
		if !slices.Equal(days, []int{19, 20}) {
			t.Errorf("at UTC%+d it is on %v", hours, days)
		}
	}
}

func TestTitlesAndGuests(t *testing.T) {
	agenda, err := ical.Read(t.Context(), file(event(
		"DTSTART:20261019T090000Z | DTEND:20261019T093000Z | SUMMARY:Renewal\\, part\\ntw\r\n o | "+
			`ORGANIZER;CN="Reyes, Dana":MAILTO:Dana@Northwind.example | ATTENDEE:mailto:dana@northwind.example | `+
			"ATTENDEE;CUTYPE=ROOM;CN=Attic:mailto:attic@acme.example | "+
			"ATTENDEE;PARTSTAT=DECLINED;EMAIL=lee@acme.example:/1234/principal/",
	)), autumn(t))
	if err != nil || len(agenda.Events) != 1 {
		t.Fatal(agenda, err)
	}
	e := agenda.Events[0]
	guests := []ical.Guest{{Name: "Reyes, Dana", Email: "dana@northwind.example"}, {Email: "lee@acme.example", Declined: true}}
	if e.Title != "Renewal, part two" || e.End.Sub(e.Start) != 30*time.Minute || !slices.Equal(e.Guests, guests) {
		t.Errorf("%+v", e)
	}
}

func TestWhatCannotBeReadIsReported(t *testing.T) {
	for lines, want := range map[string]string{
		"DTSTART;TZID=Nowhere:20261019T090000":                             "time zone",
		"DTSTART:next Monday":                                              "date or time",
		"DTSTART:20200106T090000Z | RRULE:FREQ=FORTNIGHTLY":                "rule of repetition",
		"DTSTART:20200106T090000Z | RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=4": "too often",
	} {
		agenda, err := ical.Read(t.Context(), file(event("SUMMARY:Board | "+lines)), autumn(t))
		if err != nil || len(agenda.Skipped) != 1 || !strings.Contains(agenda.Skipped[0].Reason, want) {
			t.Errorf("%s: %+v, %v", lines, agenda, err)
		}
	}
	whole := string(file(event("DTSTART:20261019T090000Z")))
	for data, want := range map[string]error{
		"":                     ical.ErrNoCalendar,
		"<html>Sign in</html>": ical.ErrNoCalendar,
		strings.TrimSuffix(whole, "END:VCALENDAR\r\n"):     ical.ErrDamaged,
		"\uFEFF" + strings.ReplaceAll(whole, "\r\n", "\n"): nil,
	} {
		if _, err := ical.Read(t.Context(), []byte(data), autumn(t)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", data, err, want)
		}
	}
}

// BenchmarkTenYears reads a busy person's whole history, as Google publishes it.
func BenchmarkTenYears(b *testing.B) {
	var entries []string
	start := time.Date(2017, 1, 1, 9, 0, 0, 0, time.UTC)
	for i := range 20_000 {
		entry := fmt.Sprintf("BEGIN:VEVENT | UID:%d | DTSTART;TZID=Europe/Berlin:%s | DURATION:PT1H | SUMMARY:Meeting | ",
			i, start.Add(time.Duration(i)*263*time.Minute).Format("20060102T150405"))
		if i%100 == 0 {
			entry += "RRULE:FREQ=WEEKLY | "
		}
		guests := strings.Repeat("ATTENDEE;CUTYPE=INDIVIDUAL;ROLE=REQ-PARTICIPANT;PARTSTAT=ACCEPTED;CN=Lee:mailto:lee@acme.example | ", 4)
		entries = append(entries, entry+guests+"DESCRIPTION:"+strings.Repeat("Notes. ", 60)+" | END:VEVENT")
	}
	data, window := file(entries...), autumn(b)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if agenda, err := ical.Read(b.Context(), data, window); err != nil || len(agenda.Events) < 1000 {
			b.Fatal(len(agenda.Events), err)
		}
	}
}
