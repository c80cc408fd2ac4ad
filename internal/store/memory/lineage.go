package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// link records what a stored memory was made from, and gives it the label that follows.
func (s *Store) link(ctx context.Context, tx *db.Tx, m *Memory) (err error) {
	// Advice only stands for an answer, and goes with it.
	node := lineage.Node{Ref: m.Ref(), Label: m.Label, Keep: m.Kind != Advice}
	from := m.From
	if m.ConversationID != "" {
		from = slices.Concat(from, lineage.Used(lineage.Ref{Kind: lineage.Conversation, ID: m.ConversationID}))
	}
	if m.Label, err = s.graph.Add(ctx, tx, node, from...); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE memories SET label = $2 WHERE id = $1`, m.ID, m.Label)
	return err
}

// load returns a memory whoever may see it.
func load(ctx context.Context, q db.Querier, ref lineage.Ref) (Memory, error) {
	return first(query(ctx, q, access.Clearance{}, `id = $1`, ref.Number()))
}

func (s *Store) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	const longestTitle = 140
	m, err := load(ctx, s.db, ref)
	return lineage.Record{
		Name:     string(m.Kind),
		Title:    untrusted.Line(strings.Trim(strings.ReplaceAll(m.Title, "_", " ")+": "+m.Summary, ": "), longestTitle),
		Label:    m.Label,
		MayErase: m.MayChange(c),
	}, err
}

// change runs fn on a locked memory, unless that is gone.
func change(ctx context.Context, tx *db.Tx, ref lineage.Ref, fn func(Memory) error) error {
	if err := tx.Lock(ctx, Memory{ID: ref.Number()}.Origin()); err != nil {
		return err
	}
	m, err := load(ctx, tx, ref)
	if err != nil {
		return fault.UnlessGone(err)
	}
	return fn(m)
}

func (s *Store) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	return change(ctx, tx, ref, func(m Memory) error {
		s.announce(tx, m) // to those who lose it
		m.Label = label
		s.announce(tx, m)
		if _, err := tx.Exec(ctx, `UPDATE memories SET label = $2 WHERE id = $1`, m.ID, label); err != nil {
			return err
		}
		return s.index.Relabel(ctx, tx, m.Origin(), label)
	})
}

func (s *Store) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	return change(ctx, tx, ref, func(m Memory) error { return s.remove(ctx, tx, m) })
}

func (s *Store) remove(ctx context.Context, tx *db.Tx, m Memory) error {
	s.announce(tx, m)
	if err := s.closeGap(ctx, tx, m); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM memories WHERE id = $1`, m.ID); err != nil {
		return err
	}
	return s.index.Remove(ctx, tx, m.Origin())
}

// Deletion says what Delete would erase and keep, with the same arguments.
func (s *Store) Deletion(ctx context.Context, c access.Clearance, id int64, also ...string) (lineage.Plan, error) {
	m, err := changeable(ctx, s.db, c, id)
	if err != nil {
		return lineage.Plan{}, err
	}
	return s.graph.Plan(ctx, c, []lineage.Ref{m.Ref()}, also)
}

// Delete erases a memory, what used it, and the records that are ticked as in lineage.Graph.Plan.
func (s *Store) Delete(ctx context.Context, c access.Clearance, id int64, also ...string) error {
	m, err := changeable(ctx, s.db, c, id)
	if err != nil {
		return err
	}
	ticked, err := s.graph.Ticked(ctx, c, []lineage.Ref{m.Ref()}, also)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.erase(ctx, tx, m.Ref()); err != nil {
			return err
		}
		return s.graph.Delete(ctx, tx, append(ticked, m.Ref())...)
	})
}

// Detach lets memories outlive their deleted conversation, without its words.
func (s *Store) Detach(ctx context.Context, tx *db.Tx, conversationID string) error {
	_, err := tx.Exec(ctx, `UPDATE memories SET quote = '', conversation_id = '', turn_id = 0 WHERE conversation_id = $1`,
		conversationID)
	return err
}
