package synctest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

const calendarKey = "private-7c1d0e5b9a3f4862"

// A Calendar is a private iCal address with a daily event for each item. As at Google, every answer has
// new time stamps, and an address that was reset is not found. As at Outlook, only a browser is served.
type Calendar struct {
	*Server
	words map[int]string
}

// NewCalendar starts the fake.
func NewCalendar(t testing.TB) *Calendar {
	c := &Calendar{words: map[int]string{}}
	c.Server = Serve(t, c.handle, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	return c
}

func (c *Calendar) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet:
		c.refuse(w, r, "a source only reads")
	case !strings.HasPrefix(r.UserAgent(), "Mozilla/5.0"):
		c.refuse(w, r, "the user agent must look like a browser's")
	case c.revoked || r.URL.Path != "/"+calendarKey+"/basic.ics":
		http.NotFound(w, r)
	default:
		w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
		_, _ = fmt.Fprint(w, c.export())
	}
}

func (c *Calendar) export() string {
	lines := []string{"BEGIN:VCALENDAR", "PRODID:-//Cabinet//Tests//EN", "VERSION:2.0"}
	stamp := time.Unix(int64(c.requests), 0).UTC().Format("20060102T150405Z")
	for _, item := range slices.Sorted(maps.Keys(c.words)) {
		lines = append(lines,
			"BEGIN:VEVENT",
			fmt.Sprint("UID:item-", item),
			"DTSTAMP:"+stamp,
			"DTSTART;TZID=Europe/Berlin:20250106T120000",
			"DURATION:PT30M",
			"RRULE:FREQ=DAILY",
			"SUMMARY:"+c.words[item],
			"END:VEVENT")
	}
	return strings.Join(append(lines, "END:VCALENDAR", ""), "\r\n")
}

// Settings implements Remote.
func (c *Calendar) Settings(name string) map[string]any {
	return map[string]any{
		"sync." + name + ".calendar": c.URL + "/" + calendarKey + "/basic.ics",
		"security.allowHosts":        []string{strings.TrimPrefix(c.URL, "http://")},
	}
}

// Secrets implements Remote.
func (*Calendar) Secrets() []string { return []string{calendarKey} }

// Put implements Remote.
func (c *Calendar) Put(item int, word string) {
	c.Lock()
	defer c.Unlock()
	c.words[item] = word
}

// Remove implements Remote.
func (c *Calendar) Remove(item int) {
	c.Lock()
	defer c.Unlock()
	delete(c.words, item)
}
