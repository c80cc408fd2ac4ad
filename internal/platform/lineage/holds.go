package lineage

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A hold keeps a record within the label of something that it was made from and
// that has since been restricted. The record's own label is never changed, so
// lifting the hold restores it. A restricted record also holds itself, which is
// how a record that is made from it during the walk gets the hold too.
type hold struct {
	cause Ref
	// local tells a hold that keeps the record local only from one that narrows its audience.
	local bool
	was   access.Label // the cause's label before it was restricted
	now   access.Label // the cause's label
}

// active reports whether the cause is still more restricted than it was.
func (h hold) active() bool {
	if h.local {
		return h.now.LocalOnly
	}
	return !h.now.Covers(h.was)
}

// apply returns a label under the hold.
func (h hold) apply(label access.Label) access.Label {
	switch {
	case !h.active():
		return label
	case h.local:
		return label.Join(access.Label{LocalOnly: true})
	default:
		return label.Join(h.now.Audience())
	}
}

// bites reports whether the hold changes a label. Only those that do are stored.
func (h hold) bites(label access.Label) bool { return h.apply(label) != label }

const selectHolds = `SELECT DISTINCT h.cause, h.local_only, h.was, cause.label
	FROM lineage_holds h JOIN lineage_nodes cause ON cause.ref = h.cause WHERE `

func scanHold(row db.Row) (h hold, err error) {
	err = row.Scan(&h.cause, &h.local, &h.was, &h.now)
	return h, err
}

// putHold stores a hold, unless the record has one of that cause already: that one knows the label to go back to.
func putHold(ctx context.Context, tx *db.Tx, ref Ref, h hold) (added bool, err error) {
	rows, err := tx.Exec(ctx, `INSERT INTO lineage_holds (ref, cause, local_only, was) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`, ref, h.cause, h.local, h.was)
	return rows > 0, err
}

func inheritHolds(ctx context.Context, tx *db.Tx, n Node, from []Input) error {
	if len(from) == 0 {
		return nil
	}
	holds, err := db.All(ctx, tx, scanHold, selectHolds+`h.ref IN `+listed(tx.Postgres()), db.JSON(refsOf(from)))
	if err != nil {
		return fmt.Errorf("read the restrictions on the inputs of %s: %w", n.Ref, err)
	}
	for _, h := range holds {
		if !h.bites(n.Label) {
			continue
		}
		if _, err := putHold(ctx, tx, n.Ref, h); err != nil {
			return err
		}
	}
	return nil
}

// Label returns a record's label as it stands: its own, within those of its restricted inputs.
func (g *Graph) Label(ctx context.Context, q db.Querier, ref Ref) (access.Label, error) {
	n, err := g.Node(ctx, q, ref)
	if err != nil {
		return access.Label{}, err
	}
	holds, err := db.All(ctx, q, scanHold, selectHolds+`h.ref = $1 ORDER BY h.cause`, ref)
	for _, h := range holds {
		n.Label = h.apply(n.Label)
	}
	return n.Label, err
}

// Relabel records that a person changed a record's own label, and returns the label to store with it.
// What was made from it is hidden from those who lost it, or shown to them again.
func (g *Graph) Relabel(ctx context.Context, tx *db.Tx, ref Ref, label access.Label) (access.Label, error) {
	n, err := g.Node(ctx, tx, ref)
	if err != nil {
		return label, err
	}
	was := n.Label
	n.Label = label
	stored, err := g.Add(ctx, tx, n)
	if err != nil || was == label {
		return stored, err
	}
	for _, local := range []bool{false, true} {
		h := hold{cause: ref, local: local, was: was, now: label}
		if !h.active() || local && was.LocalOnly {
			continue
		}
		if _, err := putHold(ctx, tx, ref, h); err != nil {
			return label, err
		}
	}
	return stored, g.raise(ctx, tx, event{Type: restricted, Subjects: []Ref{ref}, Was: was})
}

// Share is Relabel for a derived record that someone entitled to has read and given
// an audience. That replaces the audience that it inherited. From then on only a
// new restriction on something that it used can narrow it. It stays local only if it was.
func (g *Graph) Share(ctx context.Context, tx *db.Tx, ref Ref, label access.Label) (access.Label, error) {
	if _, err := tx.Exec(ctx, `DELETE FROM lineage_holds WHERE ref = $1 AND cause <> ref AND NOT local_only`, ref); err != nil {
		return label, err
	}
	own, err := g.Node(ctx, tx, ref)
	if err != nil {
		return label, err
	}
	label.LocalOnly = own.Label.LocalOnly // one that is only held local must not become so for good
	stored, err := g.Relabel(ctx, tx, ref, label)
	if err != nil {
		return label, err
	}
	_, err = tx.Exec(ctx, `UPDATE lineage_nodes SET shared = TRUE WHERE ref = $1`, ref)
	return stored, err
}

// restrict follows a change of label: it holds what is now too widely shared, and lifts the holds that have ended.
func (g *Graph) restrict(ctx context.Context, cause Ref, was access.Label) error {
	n, err := g.Node(ctx, g.db, cause)
	if err != nil {
		return err
	}
	if !n.Label.Covers(was) {
		if err := g.spread(ctx, hold{cause: cause, was: was}, audienceEdges); err != nil {
			return err
		}
	}
	if n.Label.LocalOnly && !was.LocalOnly {
		if err := g.spread(ctx, hold{cause: cause, local: true, was: was}, everyEdge); err != nil {
			return err
		}
	}
	// Those that were held before follow the new label too, be it wider or narrower.
	held, err := db.All(ctx, g.db, db.Column[Ref], `SELECT DISTINCT ref FROM lineage_holds WHERE cause = $1`, cause)
	if err != nil {
		return err
	}
	return g.Batches(ctx, len(held), func(tx *db.Tx, i int) error { return g.review(ctx, tx, held[i], cause) })
}

// spread puts a hold on everything made from its cause.
func (g *Graph) spread(ctx context.Context, h hold, along edges) error {
	return g.visit(ctx, []Ref{h.cause}, along, func(tx *db.Tx, ref Ref) (bool, error) {
		cause, err := g.Node(ctx, tx, h.cause)
		if err != nil {
			return false, err
		}
		n, err := g.Node(ctx, tx, ref)
		h.now = cause.Label
		if err != nil || !h.bites(n.Label) {
			return false, err
		}
		return putHold(ctx, tx, ref, h)
	})
}

// review drops a record's holds of one cause if they have ended, and gives its handler the label that results.
func (g *Graph) review(ctx context.Context, tx *db.Tx, ref, cause Ref) error {
	holds, err := db.All(ctx, tx, scanHold, selectHolds+`h.ref = $1 AND h.cause = $2`, ref, cause)
	if err != nil {
		return err
	}
	for _, h := range slices.DeleteFunc(holds, hold.active) {
		_, err := tx.Exec(ctx, `DELETE FROM lineage_holds WHERE ref = $1 AND cause = $2 AND local_only = $3`, ref, cause, h.local)
		if err != nil {
			return err
		}
	}
	relabel := g.handlers[ref.Kind].Relabel
	if relabel == nil || ref == cause {
		return nil
	}
	label, err := g.Label(ctx, tx, ref)
	if err != nil {
		return err
	}
	return relabel(ctx, tx, ref, label)
}
