package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// SeenSQL returns a condition that holds if the clearance may see the conversation whose id the expression gives.
func SeenSQL(c access.Clearance, id string) string {
	return `EXISTS (SELECT 1 FROM conversations seen WHERE seen.id = ` + id + ` AND ` + c.SQL("seen") + `)`
}

// All returns the ids of the chats and rooms that the clearance may see, oldest first.
func (s *Store) All(ctx context.Context, c access.Clearance) ([]string, error) {
	return db.All(ctx, s.db, db.Column[string], `SELECT id FROM conversations
		WHERE kind IN ('chat', 'room') AND `+c.SQL("conversations")+` ORDER BY created_at, id`)
}

// Hides reports whether there is a chat or a room that the clearance may not see.
func (s *Store) Hides(ctx context.Context, c access.Clearance) (hidden bool, err error) {
	err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM conversations
		WHERE kind IN ('chat', 'room') AND NOT `+c.SQL("conversations")+`)`).Scan(&hidden)
	return hidden, err
}
