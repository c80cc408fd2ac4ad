package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Pending counts a conversation's turns that are running or waiting.
func (s *Store) Pending(ctx context.Context, q db.Querier, conversationID string) (n int, err error) {
	err = q.QueryRow(ctx, `SELECT COUNT(*) FROM turns WHERE conversation_id = $1 AND finished_at = 0`, conversationID).Scan(&n)
	return n, err
}
