package conversation

import (
	"context"
	"encoding/json"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Pending counts a conversation's turns that are running or waiting.
func (s *Store) Pending(ctx context.Context, q db.Querier, conversationID string) (n int, err error) {
	err = q.QueryRow(ctx, `SELECT COUNT(*) FROM turns WHERE conversation_id = $1 AND finished_at = 0`, conversationID).Scan(&n)
	return n, err
}

// SetProgress stores the Outcome.Progress of a turn that is running.
func (s *Store) SetProgress(ctx context.Context, tx *db.Tx, turnID int64, progress json.RawMessage) error {
	_, err := tx.Exec(ctx, `UPDATE turns SET outcome = $2 WHERE id = $1`, turnID, db.JSON(Outcome{Progress: progress}))
	return err
}
