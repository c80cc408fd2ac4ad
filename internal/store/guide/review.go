package guide

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Status is where a guide stands in review. Only Rejected keeps it from being found.
type Status string

// The statuses. The values are public.
const (
	Pending       Status = "pending"
	Approved      Status = "approved"
	Rejected      Status = "rejected"
	NeedsRevision Status = "needs_revision"
)

// A Priority moves a guide's passages up or down the results.
type Priority string

// The priorities. The values are public.
const (
	Low    Priority = "low"
	Normal Priority = "normal"
	High   Priority = "high"
)

// maxCorrection bounds what is repeated in every passage of a guide.
const maxCorrection = 2000

// A Review changes the fields that it sets.
type Review struct {
	Status   Status
	Priority Priority
	Notes    *string
}

// Review records a reviewer's verdict on a guide.
func (s *Store) Review(ctx context.Context, id string, r Review) (Guide, error) {
	if !slices.Contains([]Status{"", Pending, Approved, Rejected, NeedsRevision}, r.Status) {
		return Guide{}, fault.Invalid("%q is not a status; use pending, approved, rejected or needs_revision", r.Status)
	}
	if !slices.Contains([]Priority{"", Low, Normal, High}, r.Priority) {
		return Guide{}, fault.Invalid("%q is not a priority; use low, normal or high", r.Priority)
	}
	return s.change(ctx, id, func(_ *db.Tx, g *Guide) error {
		if r.Status != "" {
			g.Status, g.Reviewed = r.Status, s.clock.Now()
		}
		if r.Priority != "" {
			g.Priority = r.Priority
		}
		if r.Notes != nil {
			g.Notes = *r.Notes
		}
		return nil
	})
}

// ApprovePending approves the pending guides that pass the test, and returns their ids.
func (s *Store) ApprovePending(ctx context.Context, chosen func(Guide) bool) ([]string, error) {
	ids := []string{}
	err := s.write(ctx, func(tx *db.Tx) error {
		pending, err := db.All(ctx, tx, scan, selectGuides+`WHERE status = $1 AND NOT deleted ORDER BY id`, Pending)
		if err != nil {
			return err
		}
		for _, g := range pending {
			if !chosen(g) {
				continue
			}
			g.Status, g.Reviewed, ids = Approved, s.clock.Now(), append(ids, g.ID())
			if err := s.save(ctx, tx, &g); err != nil {
				return err
			}
		}
		return nil
	})
	return ids, err
}

// A Correction is a reviewer's remark. While active, it is part of every passage of its guide.
type Correction struct {
	ID      int64
	Text    string
	Active  bool
	Created time.Time
}

// Corrections returns a guide's corrections, oldest first.
func (s *Store) Corrections(ctx context.Context, c access.Clearance, id string) ([]Correction, error) {
	if _, err := s.Get(ctx, c, id); err != nil {
		return nil, err
	}
	return corrections(ctx, s.db, id)
}

func corrections(ctx context.Context, q db.Querier, id string) ([]Correction, error) {
	return db.All(ctx, q, func(row db.Row) (c Correction, err error) {
		err = row.Scan(&c.ID, &c.Text, &c.Active, db.Time(&c.Created))
		return c, err
	}, `SELECT id, correction, active, created_at FROM guide_corrections WHERE guide_id = $1 ORDER BY id`, id)
}

// Correct adds a correction to a guide.
func (s *Store) Correct(ctx context.Context, id, text string) (Guide, Correction, error) {
	c := Correction{Text: strings.TrimSpace(text), Active: true, Created: s.clock.Now()}
	if err := checkCorrection(text); err != nil {
		return Guide{}, c, err
	}
	g, err := s.change(ctx, id, func(tx *db.Tx, _ *Guide) error {
		return tx.QueryRow(ctx, `
			INSERT INTO guide_corrections (guide_id, correction, active, created_at) VALUES ($1, $2, TRUE, $3) RETURNING id`,
			id, c.Text, c.Created).Scan(&c.ID)
	})
	return g, c, err
}

// EditCorrection rewords a correction or switches it on or off. Nil leaves a field as it is.
func (s *Store) EditCorrection(ctx context.Context, id int64, text *string, active *bool) error {
	if text != nil {
		if err := checkCorrection(*text); err != nil {
			return err
		}
	}
	return s.changeCorrection(ctx, id, `
		UPDATE guide_corrections SET correction = COALESCE($2, correction), active = COALESCE($3, active) WHERE id = $1`, text, active)
}

// DeleteCorrection removes a correction.
func (s *Store) DeleteCorrection(ctx context.Context, id int64) error {
	return s.changeCorrection(ctx, id, `DELETE FROM guide_corrections WHERE id = $1`)
}

func (s *Store) changeCorrection(ctx context.Context, id int64, statement string, args ...any) error {
	var guideID string
	err := s.db.QueryRow(ctx, `SELECT guide_id FROM guide_corrections WHERE id = $1`, id).Scan(&guideID)
	if errors.Is(err, sql.ErrNoRows) {
		return fault.NotFound("there is no correction %d", id)
	} else if err != nil {
		return err
	}
	_, err = s.change(ctx, guideID, func(tx *db.Tx, _ *Guide) error {
		_, err := tx.Exec(ctx, statement, append([]any{id}, args...)...)
		return err
	})
	return err
}

func checkCorrection(text string) error {
	if strings.TrimSpace(text) == "" || strings.ContainsRune(text, 0) || utf8.RuneCountInString(text) > maxCorrection {
		return fault.Invalid("a correction is 1 to %d characters of text; for more, edit the guide", maxCorrection)
	}
	return nil
}
