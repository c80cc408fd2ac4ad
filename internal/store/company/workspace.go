package company

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Workspace says how Cabinet is used: by one person or a team, and where.
type Workspace struct {
	Mode     string  `json:"mode"` // "solo" or "team"
	Timezone *string `json:"timezone"`
	// The owner's position, for advice that fits it.
	RoleKind   *string  `json:"role_kind"` // "owner", "in_house", "independent" or "other"
	RoleTitle  *string  `json:"role_title"`
	ReportsTo  *string  `json:"reports_to"`
	Remit      *string  `json:"remit"`
	MeasuredOn *string  `json:"measured_on"`
	Domains    []string `json:"company_domains"` // of the company's email addresses
}

func deref[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// Workspace returns the workspace's settings.
func (s *Store) Workspace(ctx context.Context) (Workspace, error) { return workspace(ctx, s.db) }

func workspace(ctx context.Context, q db.Querier) (Workspace, error) {
	w := Workspace{Mode: "team", Domains: []string{}}
	err := q.QueryRow(ctx, `SELECT settings FROM workspace`).Scan(db.JSON(&w))
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return w, err
}

// UpdateWorkspace changes the settings by calling edit.
func (s *Store) UpdateWorkspace(ctx context.Context, edit func(*Workspace) error) (w Workspace, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "workspace"); err != nil {
			return err
		}
		if w, err = workspace(ctx, tx); err != nil {
			return err
		}
		if err := edit(&w); err != nil {
			return err
		}
		if err := w.tidy(); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO workspace (id, settings) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET settings = $1`, db.JSON(w))
		return err
	})
	return w, err
}

func (w *Workspace) tidy() error {
	for _, field := range []**string{&w.Timezone, &w.RoleKind, &w.RoleTitle, &w.ReportsTo, &w.Remit, &w.MeasuredOn} {
		text := strings.TrimSpace(deref(*field))
		if len(text) > 2000 {
			return fault.Invalid("A workspace setting may have at most 2,000 characters.")
		}
		if *field = &text; text == "" {
			*field = nil
		}
	}
	w.Domains = append([]string{}, w.Domains...)
	for i, domain := range w.Domains {
		w.Domains[i] = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(domain), "@"))
		if !strings.Contains(domain, ".") || strings.ContainsAny(w.Domains[i], " @/") {
			return fault.Invalid("A company domain must look like example.com.")
		}
	}
	switch {
	case w.Mode != "solo" && w.Mode != "team":
		return fault.Invalid("The mode must be solo or team.")
	case !slices.Contains([]string{"", "owner", "in_house", "independent", "other"}, deref(w.RoleKind)):
		return fault.Invalid("role_kind must be owner, in_house, independent or other.")
	}
	return people.CheckZone(deref(w.Timezone))
}

// ZoneName returns a zone's IANA name. Go calls the system's "Local".
func ZoneName(zone *time.Location) string {
	if zone.String() != "Local" {
		return zone.String()
	}
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return cmp.Or(name, "UTC")
}

// Zone returns a person's time zone: their own, or else the workspace's, the
// settings' or the system's. The zero Person gives the workspace's.
func (s *Store) Zone(ctx context.Context, p people.Person) *time.Location {
	name := p.Zone
	if name == "" {
		w, _ := s.Workspace(ctx) // a failing database is reported by whatever needs it next
		name = deref(w.Timezone)
	}
	if name == "" && s.DefaultZone != nil {
		name = s.DefaultZone()
	}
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
