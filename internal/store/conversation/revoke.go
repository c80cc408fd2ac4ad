package conversation

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// Erased stands in for text that repeated something since deleted.
const Erased = "This was removed, because it drew on something that has been deleted."

// Holders returns the ids of the conversations whose prompts have held a source of the origin.
func (s *Store) Holders(ctx context.Context, tx *db.Tx, origin string) ([]string, error) {
	return db.All(ctx, tx, db.Column[string], `SELECT conversation_id FROM conversation_origins WHERE origin = $1 ORDER BY 1`, origin)
}

// Holding returns a conversation's entries that hold any of the given sources of the origin, without their messages.
func (s *Store) Holding(ctx context.Context, tx *db.Tx, id, origin string, sources []int64) ([]Entry, error) {
	entries, err := db.All(ctx, tx, func(row db.Row) (e Entry, err error) {
		err = row.Scan(&e.ID, &e.TurnID, db.JSON(&e.Sources))
		return e, err
	}, `SELECT id, turn_id, sources FROM entries WHERE conversation_id = $1 AND sources <> 'null'
		AND turn_id >= (SELECT first_turn FROM conversation_origins WHERE conversation_id = $1 AND origin = $2) ORDER BY id`, id, origin)
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		return !slices.ContainsFunc(e.Sources, func(id int64) bool { return slices.Contains(sources, id) })
	})
	return entries, err
}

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

// Revoke notes that the conversation's prompt holds something that it may not, so that the next turn rebuilds it.
func (s *Store) Revoke(ctx context.Context, tx *db.Tx, id string) error {
	_, err := tx.Exec(ctx, `UPDATE conversations SET revocations = revocations + 1 WHERE id = $1`, id)
	return err
}

// Rebuilt clears the revocations that c knows of.
func (s *Store) Rebuilt(ctx context.Context, tx *db.Tx, c *Conversation) error {
	_, err := tx.Exec(ctx, `UPDATE conversations SET revocations = revocations - $2 WHERE id = $1`, c.ID, c.Revocations)
	c.Revocations = 0
	return err
}

// Withdraw keeps a turn's answer out of later prompts.
func (s *Store) Withdraw(ctx context.Context, tx *db.Tx, turnID int64) error {
	_, err := tx.Exec(ctx, `UPDATE turns SET withdrawn = TRUE WHERE id = $1`, turnID)
	return err
}

// Withhold hides a turn's answer from readers of the given level.
func (s *Store) Withhold(ctx context.Context, tx *db.Tx, turnID int64, from access.Level) error {
	_, err := tx.Exec(ctx, `UPDATE turns SET level = $2 WHERE id = $1 AND level < $2`, turnID, from+1)
	return err
}

// EraseAnswer replaces a turn's answer.
func (s *Store) EraseAnswer(ctx context.Context, tx *db.Tx, t Turn) error {
	t.Outcome.Check = nil
	_, err := tx.Exec(ctx, `UPDATE turns SET answer = $2, outcome = $3 WHERE id = $1`, t.ID, Erased, db.JSON(t.Outcome))
	return err
}

// Unlink makes entries no longer count as holding the given sources.
func (s *Store) Unlink(ctx context.Context, tx *db.Tx, entries []Entry, sources []int64) error {
	for _, e := range entries {
		left := slices.DeleteFunc(slices.Clone(e.Sources), func(id int64) bool { return slices.Contains(sources, id) })
		if _, err := tx.Exec(ctx, `UPDATE entries SET sources = $2 WHERE id = $1`, e.ID, db.JSON(left)); err != nil {
			return err
		}
	}
	return nil
}

// Erase blanks what the model saw and wrote in a conversation's turns from first to last, and in the consultations since.
// A turn that is running keeps its journal until Conclude.
func (s *Store) Erase(ctx context.Context, tx *db.Tx, id string, first, last int64) error {
	const (
		consulted = `conversation_id IN (SELECT id FROM conversations WHERE parent_id = $1 AND parent_id <> '') AND id > $2`
		turns     = `((conversation_id = $1 AND id BETWEEN $2 AND $3 AND status <> 'queued') OR ` + consulted + `)`
	)
	blank := llm.UserText(Erased)
	reply := llm.Message{Role: llm.Assistant, Blocks: blank.Blocks}
	_, err := tx.Exec(ctx, `UPDATE entries SET message = CASE WHEN kind = 'reply' THEN $4 ELSE $5 END
		WHERE conversation_id IN (SELECT id FROM conversations WHERE id = $1 OR (parent_id = $1 AND parent_id <> ''))
		AND turn_id IN (SELECT id FROM turns WHERE finished_at <> 0 AND `+turns+`)`, id, first, last, db.JSON(reply), db.JSON(blank))
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE turns SET erased = TRUE WHERE `+turns, id, first, last)
	}
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE turns SET input = $3, answer = $3, options = '{"machine":true}' WHERE finished_at <> 0 AND `+consulted, id, first, Erased)
	}
	return err
}

// Conclude applies to a turn that has just finished what was revoked while it ran, and reports whether it is withdrawn.
func (s *Store) Conclude(ctx context.Context, tx *db.Tx, t Turn) (withdrawn bool, err error) {
	var erased bool
	if err = tx.QueryRow(ctx, `SELECT withdrawn, erased FROM turns WHERE id = $1`, t.ID).Scan(&withdrawn, &erased); err == nil && erased {
		err = s.Erase(ctx, tx, t.ConversationID, t.ID, t.ID)
	}
	return withdrawn, err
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
