package conversation

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// ErrFenced means that the turn is no longer this process's to work on: another
// has taken it up, it has ended, or its conversation is gone.
var ErrFenced = errors.New("the turn has moved on")

// A Lease is the right to write a conversation's active turn and its consultations.
type Lease struct {
	ConversationID string
	TurnID         int64
	Fence          int64
}

// Activate makes the next waiting turn the active one and returns it. With none
// waiting it marks the conversation idle and returns the zero Turn. The caller
// holds the conversation's lock.
func (s *Store) Activate(ctx context.Context, tx *db.Tx, conversationID string) (next Turn, err error) {
	err = tx.QueryRow(ctx, `
		SELECT id, unattended FROM turns WHERE conversation_id = $1 AND finished_at = 0
		AND NOT (unattended AND NOT stop_requested AND EXISTS (SELECT 1 FROM pauses)) ORDER BY id LIMIT 1`, conversationID).Scan(&next.ID, &next.Unattended)
	if err == nil || errors.Is(err, sql.ErrNoRows) {
		_, err = tx.Exec(ctx, `UPDATE conversations SET active_turn = $2 WHERE id = $1`, conversationID, next.ID)
	}
	return next, err
}

// Claim takes up an active turn, shutting out whoever had it before.
func (s *Store) Claim(ctx context.Context, tx *db.Tx, conversationID string, turnID int64) (Conversation, Turn, error) {
	if err := tx.Lock(ctx, Origin(conversationID)); err != nil {
		return Conversation{}, Turn{}, err
	}
	c, err := scan(tx.QueryRow(ctx, `UPDATE conversations SET fence = fence + 1 WHERE id = $1 AND active_turn = $2 RETURNING `+columns, conversationID, turnID))
	if errors.Is(err, fault.ErrNotFound) {
		err = ErrFenced
	}
	if err != nil {
		return Conversation{}, Turn{}, err
	}
	t, err := scanTurn(tx.QueryRow(ctx, `UPDATE turns SET status = 'running', attempts = attempts + 1 WHERE id = $1 RETURNING `+turnColumns, turnID))
	return c, t, err
}

// Release hands a turn back at a clean shutdown, so that it does not count as a crash.
func (s *Store) Release(ctx context.Context, tx *db.Tx, l Lease) error {
	_, err := tx.Exec(ctx, `UPDATE turns SET attempts = attempts - 1 WHERE id = $1`, l.TurnID)
	return err
}

// A Standing is what may have changed about a turn while it runs.
type Standing struct{ StopRequested, ProposeOnly bool }

// Check returns the turn's standing, or ErrFenced.
func (s *Store) Check(ctx context.Context, q db.Querier, l Lease) (now Standing, err error) {
	err = q.QueryRow(ctx, `SELECT stop_requested, propose_only FROM conversations JOIN turns ON turns.id = active_turn
		WHERE conversations.id = $1 AND fence = $2 AND active_turn = $3`, l.ConversationID, l.Fence, l.TurnID).Scan(&now.StopRequested, &now.ProposeOnly)
	return now, db.IfNoRows(err, ErrFenced)
}

// Hold is Check for a transaction that is about to write: the lease cannot move until it ends.
func (s *Store) Hold(ctx context.Context, tx *db.Tx, l Lease) (Standing, error) {
	if err := tx.Lock(ctx, Origin(l.ConversationID)); err != nil {
		return Standing{}, err
	}
	return s.Check(ctx, tx, l)
}

// RequestStop marks one of a conversation's unfinished turns, or with 0 all of them, and returns their ids.
func (s *Store) RequestStop(ctx context.Context, tx *db.Tx, conversationID string, turnID int64) ([]int64, error) {
	return db.All(ctx, tx, db.Column[int64], `UPDATE turns SET stop_requested = TRUE
		WHERE conversation_id = $1 AND finished_at = 0 AND CAST($2 AS BIGINT) IN (0, id) RETURNING id`, conversationID, turnID)
}

// StopConsultations ends those of a conversation's consultations that a crash left unfinished.
func (s *Store) StopConsultations(ctx context.Context, tx *db.Tx, conversationID string) error {
	_, err := tx.Exec(ctx, `UPDATE turns SET status = 'stopped', finished_at = $2 WHERE finished_at = 0
		AND conversation_id IN (SELECT id FROM conversations WHERE parent_id = $1 AND parent_id <> '')`, conversationID, s.clock.Now())
	return err
}

// Paused reports whether unattended work is paused.
func (s *Store) Paused(ctx context.Context, q db.Querier) (paused bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM pauses)`).Scan(&paused)
	return paused, err
}

// Pause keeps unattended turns from starting, marks those under way to stop, and returns their ids.
func (s *Store) Pause(ctx context.Context, tx *db.Tx, personID int64) ([]int64, error) {
	if _, err := tx.Exec(ctx, `INSERT INTO pauses (person_id, since) VALUES ($1, $2) ON CONFLICT DO NOTHING`, personID, s.clock.Now()); err != nil {
		return nil, err
	}
	return db.All(ctx, tx, db.Column[int64], `UPDATE turns SET stop_requested = TRUE WHERE finished_at = 0 AND unattended
		AND id = (SELECT active_turn FROM conversations WHERE id = conversation_id) RETURNING id`)
}

// Resume ends the pause, and returns the idle conversations that have turns waiting.
func (s *Store) Resume(ctx context.Context, tx *db.Tx) ([]string, error) {
	if _, err := tx.Exec(ctx, `DELETE FROM pauses`); err != nil {
		return nil, err
	}
	return db.All(ctx, tx, db.Column[string], `SELECT DISTINCT conversation_id FROM turns JOIN conversations ON conversations.id = conversation_id
		WHERE finished_at = 0 AND active_turn = 0 AND kind <> 'consult' ORDER BY 1`)
}
