package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// MarkLocalOnly marks a conversation local only, or lifts the mark, for someone who could delete it.
func (s *Store) MarkLocalOnly(ctx context.Context, by access.Clearance, id string, on bool) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		c, err := s.Lock(ctx, tx, id)
		switch {
		case err != nil:
			return err
		case !by.Sees(c.Label):
			return fault.NotFound("There is no such conversation.")
		case c.PersonID != by.PersonID && by.Level < access.LevelLeadership:
			return fault.Forbidden("Only leadership may change a shared conversation.")
		}
		return s.SetLocalOnly(ctx, tx, &c, on)
	})
}

// SetLocalOnly marks a locked conversation local only, with all that was made from it, or lifts the mark.
// What was said while it was marked stays local only.
func (s *Store) SetLocalOnly(ctx context.Context, tx *db.Tx, c *Conversation, on bool) (err error) {
	if c.Label.LocalOnly == on {
		return nil
	}
	c.Label.LocalOnly = on
	if c.Label, err = s.graph.Relabel(ctx, tx, Ref(c.ID), c.Label); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE conversations SET label = $2 WHERE id = $1`, c.ID, c.Label)
	return err
}

// HasLocalTurns reports whether any turn since the conversation's latest /new is local only.
func (s *Store) HasLocalTurns(ctx context.Context, c Conversation) (bool, error) {
	return db.Column[bool](s.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT 1 FROM turns WHERE conversation_id = $1 AND id > $2 AND NOT withdrawn AND `+access.LocalOnlySQL("turns")+`)`,
		c.ID, c.ClearedAfter))
}
