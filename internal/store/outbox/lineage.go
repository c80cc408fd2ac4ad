package outbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// link records what a stored message was made from. A fixed notice is made from nothing.
func (s *Store) link(ctx context.Context, tx *db.Tx, m Message) error {
	from := m.From
	if m.TurnID != 0 {
		from = slices.Concat(from, lineage.Used(lineage.Answer.Ref(m.TurnID)))
	}
	if len(from) == 0 {
		return nil
	}
	node := lineage.Node{Ref: lineage.Message.Ref(m.ID), Label: m.Label}
	label, err := s.graph.Add(ctx, tx, node, from...)
	if err != nil || label == m.Label {
		return err
	}
	return rows.Relabel(ctx, tx, node.Ref, label)
}

// describe leaves out the copy of an answer, which is listed itself.
func (s *Store) describe(ctx context.Context, _ access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	const longestTitle = 140
	d, err := scan(s.db.QueryRow(ctx, selectDeliveries+`id = $1 AND turn_id = 0`, ref.Number()))
	title := untrusted.Line(cmp.Or(d.Body.Subject, d.Body.Text), longestTitle)
	return lineage.Record{Name: "message", Title: title, Label: d.Label, MayErase: true}, err
}

// erase blanks the copy that is kept here. What a chat service or a mailbox has received stays there.
func erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	_, err := tx.Exec(ctx, `UPDATE outbox SET body = $2 WHERE id = $1`, ref.Number(), db.JSON(Body{Text: lineage.Erased}))
	return err
}

var rows = lineage.Table("outbox")
