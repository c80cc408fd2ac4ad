package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// ReplaceMessage changes what later prompts hold of an entry. It is for one that
// no model has accepted, since changing any other would spoil the prompt cache.
func (s *Store) ReplaceMessage(ctx context.Context, tx *db.Tx, entryID int64, m llm.Message) error {
	_, err := tx.Exec(ctx, `UPDATE entries SET message = $2 WHERE id = $1`, entryID, db.JSON(m))
	return err
}
