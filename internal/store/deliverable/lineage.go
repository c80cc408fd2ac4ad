package deliverable

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// Handler returns what the lineage graph does to a deliverable.
func (s *Store) Handler() lineage.Handler {
	return lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase}
}

// Link records more of what a locked deliverable was made from, and joins a label to its own.
func (s *Store) Link(ctx context.Context, tx *db.Tx, d *Deliverable, label access.Label, from ...lineage.Input) (err error) {
	d.Label, err = s.graph.Link(ctx, tx, d.Ref(), label, from...)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE deliverables SET label = $2 WHERE id = $1`, d.ID, d.Label)
	return err
}

// Remove erases a deliverable, if there is one, with its versions, links and sendings. Pass its Ref to the graph's Delete too.
func (s *Store) Remove(ctx context.Context, tx *db.Tx, id string) (found bool, err error) {
	d, err := s.Lock(ctx, tx, id)
	if err != nil {
		return false, fault.UnlessGone(err)
	}
	s.announce(tx, d)
	_, err = tx.Exec(ctx, `DELETE FROM deliverables WHERE id = $1`, id)
	return true, err
}

func (s *Store) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	d, err := s.Load(ctx, s.db, ref.ID)
	return lineage.Record{Name: "deliverable", Title: d.Title, Link: d.Path(), Label: d.Label, MayErase: d.MayChange(c)}, err
}

func (s *Store) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	d, err := s.Lock(ctx, tx, ref.ID)
	if err != nil {
		return fault.UnlessGone(err)
	}
	s.announce(tx, d) // to those who lose it
	d.Label = label
	s.announce(tx, d)
	_, err = tx.Exec(ctx, `UPDATE deliverables SET label = $2 WHERE id = $1`, d.ID, label)
	return err
}

func (s *Store) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	_, err := s.Remove(ctx, tx, ref.ID)
	return err
}
