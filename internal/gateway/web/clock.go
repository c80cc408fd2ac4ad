package web

import (
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/store/company"
)

// Day writes a date in the viewer's zone, with its year unless that is the present one.
func (v *Visit) Day(t time.Time) string {
	t = t.In(v.Now.Location())
	if t.Year() == v.Now.Year() {
		return t.Format("2 Jan")
	}
	return t.Format("2 Jan 2006")
}

// When writes a moment in the viewer's zone, and names that: "Today, 09:30 PST".
func (v *Visit) When(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	day := v.Day(t)
	for offset, name := range []string{"Yesterday", "Today", "Tomorrow"} {
		if day == v.Day(v.Now.AddDate(0, 0, offset-1)) {
			day = name
		}
	}
	t = t.In(v.Now.Location())
	return day + t.Format(", 15:04 ") + company.ZoneAbbreviation(t)
}

// zoneInWords names a zone for a reader: "Los Angeles time".
func zoneInWords(zone *time.Location) string {
	name := company.ZoneName(zone)
	if !strings.Contains(name, "/") || strings.HasPrefix(name, "Etc/") {
		return company.ZoneAbbreviation(time.Now().In(zone))
	}
	return strings.ReplaceAll(name[strings.LastIndex(name, "/")+1:], "_", " ") + " time"
}

// zoneHint stands under a field that asks for a time of day.
func zoneHint(zone *time.Location) string { return "In " + zoneInWords(zone) + "." }
