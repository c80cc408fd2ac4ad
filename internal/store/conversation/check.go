package conversation

import (
	"context"
	"encoding/json"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// EditCheck changes the stored report on a finished turn's figures. The report is also where people's
// confirmations are kept, so that they are hidden, erased and backed up with the answer itself.
func (s *Store) EditCheck(ctx context.Context, tx *db.Tx, t Turn, edit func(json.RawMessage) (json.RawMessage, error)) error {
	if err := tx.Lock(ctx, Origin(t.ConversationID)); err != nil {
		return err
	}
	t, err := s.LoadTurn(ctx, tx, t.ID)
	if err != nil {
		return err
	}
	if !t.Finished() || t.Withdrawn || len(t.Outcome.Check) == 0 {
		return fault.NotFound("This message has no checked figures.")
	}
	t.Outcome.Check, err = edit(t.Outcome.Check)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE turns SET outcome = $2 WHERE id = $1 AND NOT withdrawn`, t.ID, db.JSON(t.Outcome))
	return err
}

// ConfirmedChecks returns the latest of a conversation's reports in which somebody has confirmed something.
func (s *Store) ConfirmedChecks(ctx context.Context, c access.Clearance, conversationID string) ([]json.RawMessage, error) {
	scan := func(row db.Row) (json.RawMessage, error) {
		var outcome Outcome
		err := row.Scan(db.JSON(&outcome))
		return outcome.Check, err
	}
	return db.All(ctx, s.db, scan, `SELECT outcome FROM turns
		WHERE conversation_id = $1 AND NOT withdrawn AND outcome LIKE '%"confirmed":{%' AND `+c.SQL("turns")+`
		ORDER BY id DESC LIMIT 200`, conversationID)
}
