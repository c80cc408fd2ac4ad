package brief

import (
	"regexp"
	"testing"

	"github.com/cabinet/cabinet/internal/text/ical"
)

func TestWhichRecordsSpeakOfAMeetingsParty(t *testing.T) {
	dana := []ical.Guest{{Name: "Reyes, Dana", Email: "dana@eu.brightwater-logistics.co.uk"}}
	kim := []ical.Guest{{Email: "kim@gmail.com"}}
	for _, tt := range []struct {
		title        string
		guests       []ical.Guest
		prose, label string
		want         bool
	}{
		{"Call", dana, "Send Brightwater the credit note", "", true},
		{"Call", dana, "Notice to end", "brightwater_logistics_msa.pdf", true},
		{"Call", dana, "Answer Dana Reyes", "", true},
		{"Call", dana, "Outage", "Legal <legal@brightwater-logistics.co.uk>", true},
		{"Call", dana, "Answer Dana Wu", "", false},
		{"Globex Renewal", dana, "Globex wants a discount", "", false},
		{"Coffee", kim, "Hello", "Kim <kim@gmail.com>", true},
		{"Coffee", kim, "Hello", "Joakim <joakim@gmail.com>", false},
		{"Acme / Northwind Renewal", nil, "Northwind's notice period", "", true},
		{"Acme / Northwind Renewal", nil, "Globex Renewal for Acme", "", false},
	} {
		got := partyOf(tt.title, tt.guests, []string{"acme"}).isIn(mentionOf(tt.prose, tt.label))
		if got != tt.want {
			t.Errorf("%q and %q %q: got %v", tt.title, tt.prose, tt.label, got)
		}
	}
}

func TestWhatCountsAsCallingADayFree(t *testing.T) {
	pattern := regexp.MustCompile(freeDay)
	for text, want := range map[string]bool{
		"You have no meetings today.":            true,
		"Your calendar is completely clear.":     true,
		"A free day: use it for the deck.":       true,
		"There is nothing on your calendar.":     true,
		"You don't have any other meetings.":     true,
		"**Meetings:** none":                     true,
		"The free tier ends today.":              false,
		"Clear the invoice before the day ends.": false,
		"Meetings: Northwind at 10:00.":          false,
	} {
		if pattern.MatchString(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
