package company

import (
	"context"
	"slices"
	"strings"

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
	return w, db.IfNoRows(err, nil)
}

// UpdateWorkspace changes the settings by calling edit.
func (s *Store) UpdateWorkspace(ctx context.Context, edit func(*Workspace) error) (w Workspace, err error) {
	err = s.db.WriteLocked(ctx, "workspace", func(tx *db.Tx) error {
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
		*field = &text
		if text == "" {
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
