package company

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/people"
)

// ZoneName returns a zone's IANA name. Go calls the system's "Local".
func ZoneName(zone *time.Location) string {
	if zone.String() != "Local" {
		return zone.String()
	}
	if name := strings.TrimPrefix(os.Getenv("TZ"), ":"); name != "" && people.CheckZone(name) == nil {
		return name
	}
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return cmp.Or(name, "UTC")
}

// ZoneAbbreviation names a time's zone briefly: "PST" or, where no letters are in use, "UTC+04".
func ZoneAbbreviation(t time.Time) string {
	name, _ := t.Zone()
	if strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		return "UTC" + name
	}
	return name
}

// Zone returns a person's time zone: their own, or else the company's. The zero Person gives the company's.
func (s *Store) Zone(ctx context.Context, p people.Person) *time.Location {
	if p.Zone != "" {
		return s.loadZone(p.Zone)
	}
	return s.CompanyZone(ctx, s.db)
}

// CompanyZone returns the workspace's time zone, or else the settings' or the system's. It may run in a transaction.
func (s *Store) CompanyZone(ctx context.Context, q db.Querier) *time.Location {
	w, _ := workspace(ctx, q) // a failing database is reported by whatever needs it next
	return s.loadZone(s.chosenZone(w))
}

// chosenZone returns the name of the company's zone, or "" if nobody has chosen one.
func (s *Store) chosenZone(w Workspace) string {
	if w.Timezone == nil && s.DefaultZone != nil {
		return s.DefaultZone()
	}
	return deref(w.Timezone)
}

func (s *Store) loadZone(name string) *time.Location {
	if zone, ok := s.zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(cmp.Or(name, "Local"))
	if err != nil {
		return time.Local
	}
	s.zones.Store(name, zone)
	return zone
}

// AdoptBrowserZone takes the zone that a person's first browser tells, and returns the person as they then are.
// The owner's becomes the company's. It replaces no zone that somebody chose, and later browsers change nothing.
func (s *Store) AdoptBrowserZone(ctx context.Context, by people.Person, name string) (people.Person, error) {
	if err := people.CheckZone(name); err != nil || by.ZoneSettled {
		return by, err
	}
	w, err := s.Workspace(ctx)
	if err == nil && by.Role == access.RoleOwner && s.chosenZone(w) == "" {
		w, err = s.UpdateWorkspace(ctx, func(w *Workspace) error {
			w.Timezone = cmp.Or(w.Timezone, new(cmp.Or(by.Zone, name)))
			return nil
		})
	}
	if err != nil {
		return by, err
	}
	return s.roster.Update(ctx, by.ID, func(p *people.Person) error {
		// Someone who is where the company is keeps no zone of their own, and so follows the company's.
		if p.Zone == "" && name != s.chosenZone(w) {
			p.Zone = name
		}
		p.ZoneSettled = true
		return nil
	})
}
