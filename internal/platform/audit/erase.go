package audit

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// Erase erases the text of a conversation's events. That they happened stays on record.
func (l *Log) Erase(ctx context.Context, tx *db.Tx, conversationID string) error {
	_, err := tx.Exec(ctx, `DELETE FROM audit_texts WHERE conversation_id = $1 AND conversation_id <> ''`, conversationID)
	return err
}

// EraseInputs erases what models wrote in the events of a conversation's turns, from first to last:
// consultations, tool calls and requests for approval. The person's own messages stay.
func (l *Log) EraseInputs(ctx context.Context, tx *db.Tx, conversationID string, first, last int64) error {
	_, err := tx.Exec(ctx, `DELETE FROM audit_texts WHERE conversation_id = $1 AND turn BETWEEN $2 AND $3 AND by_model`,
		conversationID, first, last)
	return err
}

// Relabel changes who may read what models wrote in a turn's events.
func (l *Log) Relabel(ctx context.Context, tx *db.Tx, conversationID string, turnID int64, label access.Label) error {
	_, err := tx.Exec(ctx, `
		UPDATE audit_texts SET label = $3 WHERE conversation_id = $1 AND turn = $2 AND by_model`,
		conversationID, turnID, label)
	return err
}
