package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Between returns a conversation's turns from first to last that have begun, whoever may see them.
func (s *Store) Between(ctx context.Context, q db.Querier, id string, first, last int64) ([]Turn, error) {
	return db.All(ctx, q, scanTurn, `SELECT `+turnColumns+` FROM turns
		WHERE conversation_id = $1 AND id BETWEEN $2 AND $3 AND status <> 'queued' ORDER BY id`, id, first, last)
}

// Neighbours returns the ids of a person's messages before and after a turn of the conversation, or 0.
func (s *Store) Neighbours(ctx context.Context, q db.Querier, t Turn) (before, after int64, err error) {
	const from = ` FROM turns WHERE conversation_id = $1 AND person_id = $3 AND cause = $4 AND id `
	err = q.QueryRow(ctx, `SELECT (SELECT COALESCE(MAX(id), 0)`+from+`< $2), (SELECT COALESCE(MIN(id), 0)`+from+`> $2)`,
		t.ConversationID, t.ID, t.PersonID, t.Cause).Scan(&before, &after)
	return before, after, err
}

// Remembered reports whether a turn has been read for memories.
func (s *Store) Remembered(ctx context.Context, q db.Querier, turnID int64) (done bool, err error) {
	err = q.QueryRow(ctx, `SELECT remembered FROM turns WHERE id = $1`, turnID).Scan(&done)
	return done, err
}

// SetRemembered records that a turn has been read for memories, and reports whether that is news.
func (s *Store) SetRemembered(ctx context.Context, tx *db.Tx, turnID int64) (bool, error) {
	changed, err := tx.Exec(ctx, `UPDATE turns SET remembered = TRUE WHERE id = $1 AND NOT remembered`, turnID)
	return changed > 0, err
}
