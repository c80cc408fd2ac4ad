package conversation

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// Link records more of what a turn was given or used, joins a label to its own, and gives it the label that results.
func (s *Store) Link(ctx context.Context, tx *db.Tx, t *Turn, label access.Label, from ...lineage.Input) error {
	label, err := s.graph.Link(ctx, tx, t.Ref(), label, from...)
	if err != nil {
		return err
	}
	t.Label = label
	_, err = tx.Exec(ctx, `UPDATE turns SET label = $2 WHERE id = $1 AND label <> $2`, t.ID, label)
	return err
}

// Relabel gives a turn another label, and has its conversation's prompt rebuilt. The caller holds that conversation's lock.
func (s *Store) Relabel(ctx context.Context, tx *db.Tx, c Conversation, turnID int64, label access.Label) error {
	changed, err := tx.Exec(ctx, `UPDATE turns SET label = $2 WHERE id = $1 AND label <> $2`, turnID, label)
	if err != nil || changed == 0 || turnID <= c.ClearedAfter {
		return err
	}
	return s.Revoke(ctx, tx, c.ID)
}

// Revoke notes that what the conversation's prompt may hold has changed, so that the next turn rebuilds it.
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

// Erased returns the turn without its answer, and without an input that code wrote. A person's own message stays.
func (t Turn) Erased() Turn {
	t.Withdrawn, t.Answer = true, lineage.Erased
	t.Outcome.Check, t.Outcome.Cited, t.Outcome.Given = nil, nil, nil
	t.Options.Context, t.Options.Query = "", ""
	if t.Options.Canned != "" {
		t.Options.Canned = lineage.Erased
	}
	if t.Options.Machine {
		t.Input = lineage.Erased
	}
	return t
}

// Erase stores a turn as Erased returns it. One that is still running is erased again when it finishes.
func (s *Store) Erase(ctx context.Context, tx *db.Tx, t Turn) error {
	t = t.Erased()
	_, err := tx.Exec(ctx, `UPDATE turns SET withdrawn = TRUE, input = $2, answer = $3, outcome = $4, options = $5 WHERE id = $1`,
		t.ID, t.Input, t.Answer, db.JSON(t.Outcome), db.JSON(t.Options))
	return err
}

// mayDelete refuses a conversation that the clearance may not delete.
func (s *Store) mayDelete(ctx context.Context, c access.Clearance, id string) error {
	found, err := s.Get(ctx, c, id)
	if err == nil && found.PersonID != c.PersonID && c.Level < access.LevelLeadership {
		err = fault.Forbidden("Only leadership may delete a shared conversation.")
	}
	return err
}

// Deletion says what Delete would erase and keep, with the same arguments.
func (s *Store) Deletion(ctx context.Context, c access.Clearance, id string, also ...string) (lineage.Plan, error) {
	if err := s.mayDelete(ctx, c, id); err != nil {
		return lineage.Plan{}, err
	}
	return s.graph.Plan(ctx, c, []lineage.Ref{Ref(id)}, also)
}

// Delete erases a conversation with its consultations and its own sources, what used them, and the
// records that are ticked as in lineage.Graph.Plan. A turn that is running loses its lease.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id string, also ...string) error {
	if err := s.mayDelete(ctx, c, id); err != nil {
		return err
	}
	ticked, err := s.graph.Ticked(ctx, c, []lineage.Ref{Ref(id)}, also)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.Remove(ctx, tx, id); err != nil {
			return err
		}
		return s.graph.Delete(ctx, tx, append(ticked, Ref(id))...)
	})
}

// Remove drops a conversation and its consultations, and takes back nothing that was made from them.
func (s *Store) Remove(ctx context.Context, tx *db.Tx, id string) error {
	if err := tx.Lock(ctx, Origin(id)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM conversations WHERE id = $1 OR (parent_id = $1 AND parent_id <> '')`, id)
	return err
}
