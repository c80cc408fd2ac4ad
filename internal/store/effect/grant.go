package effect

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Grant is a standing approval: one agent may use one tool within one scope for one person.
type Grant struct {
	ID        int64
	PersonID  int64
	Agent     string
	Tool      string
	Scope     string
	CreatedAt time.Time
}

// Allow stores a standing approval.
func (l *Ledger) Allow(ctx context.Context, tx *db.Tx, g Grant) error {
	_, err := tx.Exec(ctx, `INSERT INTO grants (person_id, agent, tool, scope, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		g.PersonID, g.Agent, g.Tool, g.Scope, l.clock.Now())
	return err
}

// Allows reports whether a standing approval covers the call.
func (l *Ledger) Allows(ctx context.Context, g Grant) (allowed bool, err error) {
	err = l.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM grants WHERE person_id = $1 AND agent = $2 AND tool = $3 AND scope = $4)`,
		g.PersonID, g.Agent, g.Tool, g.Scope).Scan(&allowed)
	return allowed, err
}

// Grants returns a person's standing approvals.
func (l *Ledger) Grants(ctx context.Context, personID int64) ([]Grant, error) {
	return db.All(ctx, l.db, func(row db.Row) (g Grant, err error) {
		err = row.Scan(&g.ID, &g.PersonID, &g.Agent, &g.Tool, &g.Scope, db.Time(&g.CreatedAt))
		return g, err
	}, `SELECT id, person_id, agent, tool, scope, created_at FROM grants WHERE person_id = $1 ORDER BY id`, personID)
}

// Revoke removes one of a person's standing approvals.
func (l *Ledger) Revoke(ctx context.Context, personID, id int64) error {
	changed, err := l.db.Exec(ctx, `DELETE FROM grants WHERE id = $1 AND person_id = $2`, id, personID)
	return db.IfUnchanged(changed, err, fault.NotFound("There is no such standing approval."))
}
