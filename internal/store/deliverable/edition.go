package deliverable

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// An Edition is a version as it was handed out, by a link or in a message. It can lose evidence later, and never gains any.
type Edition struct {
	ID            string
	DeliverableID string
	Version       int64
	PersonID      int64 // who handed it out
	Disclosure    Disclosure
	// Audiences has the label that each record behind its evidence had then, by which a restriction since is noticed.
	Audiences map[lineage.Ref]access.Label
	CreatedAt time.Time
}

const editionColumns = `e.id, e.deliverable_id, e.version, e.person_id, e.disclosure, e.audiences, e.created_at`

// handedOut selects, as e, the editions that have a link or were sent.
const handedOut = `deliverable_editions e WHERE (EXISTS (SELECT 1 FROM deliverable_links WHERE edition_id = e.id)
	OR EXISTS (SELECT 1 FROM deliverable_sendings WHERE edition_id = e.id AND sent_at > 0))`

func (e *Edition) columns() []any {
	return []any{
		&e.ID, &e.DeliverableID, &e.Version, &e.PersonID, db.JSON(&e.Disclosure), db.JSON(&e.Audiences), db.Time(&e.CreatedAt),
	}
}

// AddEdition stores an edition, and fills in its id.
func (s *Store) AddEdition(ctx context.Context, tx *db.Tx, e *Edition) error {
	e.ID, e.CreatedAt = NewID(), s.clock.Now()
	_, err := tx.Exec(ctx, `INSERT INTO deliverable_editions
		(id, deliverable_id, version, person_id, disclosure, audiences, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		e.ID, e.DeliverableID, e.Version, e.PersonID, db.JSON(e.Disclosure), db.JSON(e.Audiences), e.CreatedAt)
	return err
}

// Edition returns an edition.
func (s *Store) Edition(ctx context.Context, id string) (e Edition, err error) {
	err = s.db.QueryRow(ctx, `SELECT `+editionColumns+` FROM deliverable_editions e WHERE id = $1`, id).Scan(e.columns()...)
	return e, db.IfNoRows(err, fault.NotFound("The deliverable has been deleted."))
}

// LastHandedOut returns the number of the latest version that has a link or was sent, or 0.
func (s *Store) LastHandedOut(ctx context.Context, q db.Querier, d Deliverable) (version int64, err error) {
	err = q.QueryRow(ctx, `SELECT COALESCE(MAX(e.version), 0) FROM `+handedOut+` AND e.deliverable_id = $1`, d.ID).Scan(&version)
	return version, err
}
