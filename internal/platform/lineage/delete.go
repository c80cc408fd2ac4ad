package lineage

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Erased stands in for text that drew on something since deleted.
const Erased = "This was removed, because it drew on something that has been deleted."

// Delete erases the records and, in turn, all that used them, except what is kept.
// Each leaves a tombstone with its label and edges, so that what it hid stays hidden.
func (g *Graph) Delete(ctx context.Context, tx *db.Tx, refs ...Ref) error {
	if len(refs) == 0 {
		return nil
	}
	return g.raise(ctx, tx, event{Type: deleted, Subjects: refs})
}

func (g *Graph) erase(ctx context.Context, subjects []Ref) error {
	var gone []Ref
	eraseOne := func(tx *db.Tx, ref Ref) error {
		gone = append(gone, ref)
		_, err := tx.Exec(ctx, `INSERT INTO lineage_nodes (ref, label, keep, deleted) VALUES ($1, 0, FALSE, TRUE)
			ON CONFLICT (ref) DO UPDATE SET deleted = TRUE`, ref)
		erase := g.handlers[ref.Kind].Erase
		if err != nil || erase == nil {
			return err
		}
		return erase(ctx, tx, ref)
	}
	err := g.Batches(ctx, len(subjects), func(tx *db.Tx, i int) error { return eraseOne(tx, subjects[i]) })
	if err != nil {
		return err
	}
	err = g.visit(ctx, subjects, erasingEdges, func(tx *db.Tx, ref Ref) (bool, error) { return true, eraseOne(tx, ref) })
	if err != nil {
		return err
	}
	if err := g.tidy(ctx, gone); err != nil {
		return err
	}
	return g.db.Scrub(ctx)
}

// tidy lets each kind remove the copies that its records hold of what is gone.
func (g *Graph) tidy(ctx context.Context, gone []Ref) error {
	outputs, err := g.outputs(ctx, gone, everyEdge)
	if err != nil {
		return err
	}
	holders := map[Kind][]Ref{}
	for _, ref := range slices.Concat(gone, outputs) {
		holders[ref.Kind] = append(holders[ref.Kind], ref)
	}
	for kind, refs := range holders {
		tidy := g.handlers[kind].Tidy
		if tidy == nil {
			continue
		}
		if err := tidy(ctx, refs, gone); err != nil {
			return err
		}
	}
	return nil
}

// outputs returns the records that one edge leads to. An erased one counts too, since it may hold copies of its other inputs.
func (g *Graph) outputs(ctx context.Context, from []Ref, along edges) ([]Ref, error) {
	return db.All(ctx, g.db, db.Column[Ref], `SELECT DISTINCT e.output FROM lineage_edges e
		WHERE e.input IN `+g.listed()+` AND `+string(along), db.JSON(from))
}
