package deliverable

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// A Version is one state of a deliverable. Its text never changes.
type Version struct {
	Number int64
	Text   string // Markdown, with its citations
	// AuthorNotes are for whoever sends it. No export holds them.
	AuthorNotes string
	Note        string // who or what made it
	TurnID      int64  // the revision that made it, or 0
	Basis       Basis
	// Check is the result of the figure check, as JSON. It is empty until that has been made.
	Check     string
	CreatedAt time.Time
}

// A Basis is what a version's figures may be traced to.
type Basis struct {
	Sources []int64      `json:"sources,omitempty"`
	Said    string       `json:"said,omitempty"` // a person's own words, in an input or an instruction
	Label   access.Label `json:"label,omitzero"` // its marks only
	// Statements are the figures that a person typed or confirmed.
	Statements []Statement `json:"statements,omitempty"`
	// Confirmed is what people had confirmed in the answer that it was made from.
	Confirmed []source.Fact `json:"confirmed,omitempty"`
}

// A Statement is a person's word for one figure in one sentence.
type Statement struct {
	Figure   string `json:"figure"`
	Sentence string `json:"sentence"`
	By       string `json:"by"`
	// ConfirmedAt is when they vouched for it after seeing its mark. It is zero for a figure that they typed.
	ConfirmedAt time.Time `json:"confirmed_at,omitzero"`
}

// With returns the basis with more sources and more of a person's words.
func (b Basis) With(sources []int64, said string) Basis {
	b.Sources = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Sources, sources))))
	if !strings.Contains(b.Said, said) {
		b.Said = strings.TrimSpace(b.Said + "\n\n" + said)
	}
	return b
}

// AddVersion stores the next version of a locked deliverable, and fills in its number.
func (s *Store) AddVersion(ctx context.Context, tx *db.Tx, d *Deliverable, v *Version) error {
	d.Latest++
	v.Number, v.CreatedAt = d.Latest, cmp.Or(v.CreatedAt, s.clock.Now())
	_, err := tx.Exec(ctx, `INSERT INTO deliverable_versions
			(deliverable_id, version, body, author_notes, note, turn_id, basis, report, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		d.ID, v.Number, v.Text, v.AuthorNotes, v.Note, v.TurnID, db.JSON(v.Basis), v.Check, v.CreatedAt)
	if err != nil {
		return err
	}
	s.announce(tx, *d)
	_, err = tx.Exec(ctx, `UPDATE deliverables SET title = $2, updated_at = $3 WHERE id = $1`, d.ID, d.Title, v.CreatedAt)
	return err
}

// Version returns one version of a deliverable, or with 0 the latest.
func (s *Store) Version(ctx context.Context, q db.Querier, d Deliverable, number int64) (v Version, err error) {
	err = q.QueryRow(ctx, `SELECT version, body, author_notes, note, turn_id, basis, report, created_at
		FROM deliverable_versions WHERE deliverable_id = $1 AND version = $2`, d.ID, cmp.Or(number, d.Latest)).
		Scan(&v.Number, &v.Text, &v.AuthorNotes, &v.Note, &v.TurnID, db.JSON(&v.Basis), &v.Check, db.Time(&v.CreatedAt))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.NotFound("There is no such version. The latest is %d.", d.Latest)
	}
	if v.Check == "" { // a version from before notes were kept apart has them in its text
		v.Text, v.AuthorNotes = SplitNotes(v.Text, v.AuthorNotes)
	}
	return v, err
}

// Versions lists a deliverable's versions without their texts, the latest first.
func (s *Store) Versions(ctx context.Context, d Deliverable) ([]Version, error) {
	return db.All(ctx, s.db, func(row db.Row) (v Version, err error) {
		err = row.Scan(&v.Number, &v.Note, &v.TurnID, db.Time(&v.CreatedAt))
		return v, err
	}, `SELECT version, note, turn_id, created_at FROM deliverable_versions
		WHERE deliverable_id = $1 ORDER BY version DESC`, d.ID)
}

// SetCheck stores a version's Check, with the text that it is of.
func (s *Store) SetCheck(ctx context.Context, tx *db.Tx, d Deliverable, v Version) error {
	s.announce(tx, d)
	_, err := tx.Exec(ctx, `UPDATE deliverable_versions SET report = $3, body = $4, author_notes = $5
		WHERE deliverable_id = $1 AND version = $2`, d.ID, v.Number, v.Check, v.Text, v.AuthorNotes)
	return err
}
