package lineage

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Node is a record as the graph knows it.
type Node struct {
	Ref Ref
	// Label is the record's own. What it inherits from restricted inputs is kept apart, so that it can be lifted.
	Label access.Label
	// Keep says that the record outlives what it used, unless a person ticks it.
	// That is for what people made or adopted: decisions, notes, deliverables.
	Keep bool
}

// Add records a node and more of its inputs, and returns the label to store with
// it: its own, made local only if an input is, and narrowed by any restriction on
// its inputs. Adding a node again replaces its own label and starts no walk.
func (g *Graph) Add(ctx context.Context, tx *db.Tx, n Node, from ...Input) (access.Label, error) {
	if err := awaitWalks(ctx, tx); err != nil {
		return n.Label, err
	}
	local, lost, err := inspect(ctx, tx, from)
	if err != nil {
		return n.Label, err
	}
	n.Label.LocalOnly = n.Label.LocalOnly || local
	_, err = tx.Exec(ctx, `INSERT INTO lineage_nodes (ref, label, keep) VALUES ($1, $2, $3)
		ON CONFLICT (ref) DO UPDATE SET label = excluded.label, keep = excluded.keep`, n.Ref, n.Label, n.Keep)
	if err != nil {
		return n.Label, fmt.Errorf("record %s: %w", n.Ref, err)
	}
	if err := insertEdges(ctx, tx, n.Ref, from); err != nil {
		return n.Label, err
	}
	if err := inheritHolds(ctx, tx, n, from); err != nil {
		return n.Label, err
	}
	if lost && !n.Keep { // an input was deleted while the record was being made
		if err := g.raise(ctx, tx, event{Type: deleted, Subjects: []Ref{n.Ref}}); err != nil {
			return n.Label, err
		}
	}
	return g.Label(ctx, tx, n.Ref)
}

// Link is Add for a node that is recorded already. The given label, which may be empty, is joined to its own.
func (g *Graph) Link(ctx context.Context, tx *db.Tx, ref Ref, label access.Label, from ...Input) (access.Label, error) {
	n, err := g.Node(ctx, tx, ref)
	if err != nil {
		return label, err
	}
	n.Label = label.Join(n.Label)
	return g.Add(ctx, tx, n, from...)
}

// Unlink removes the edges into a record from inputs of one kind, so that it no longer goes with them.
func (g *Graph) Unlink(ctx context.Context, tx *db.Tx, ref Ref, from Kind) error {
	_, err := tx.Exec(ctx, `DELETE FROM lineage_edges WHERE output = $1 AND input LIKE $2`, ref, string(from)+":%")
	return err
}

// Rename hands a record's place in the graph to a reference that is not in use.
func (g *Graph) Rename(ctx context.Context, tx *db.Tx, from, to Ref) error {
	for _, statement := range []string{
		`UPDATE lineage_nodes SET ref = $2 WHERE ref = $1`,
		`UPDATE lineage_edges SET input = $2 WHERE input = $1`,
		`UPDATE lineage_edges SET output = $2 WHERE output = $1`,
		`UPDATE lineage_holds SET ref = $2 WHERE ref = $1`,
		`UPDATE lineage_holds SET cause = $2 WHERE cause = $1`,
	} {
		if _, err := tx.Exec(ctx, statement, from, to); err != nil {
			return fmt.Errorf("rename %s: %w", from, err)
		}
	}
	return nil
}

// Retire frees a reference for a new record. A deleted one that had it keeps its place under another.
func (g *Graph) Retire(ctx context.Context, tx *db.Tx, ref Ref) error {
	n, err := g.Node(ctx, tx, ref)
	if err != nil || n.Label == (access.Label{}) {
		return err
	}
	return g.Rename(ctx, tx, ref, Ref{Kind: ref.Kind, ID: ref.ID + "~" + rand.Text()})
}

// Inputs returns the edges into a record.
func (g *Graph) Inputs(ctx context.Context, q db.Querier, ref Ref) ([]Input, error) {
	return db.All(ctx, q, func(row db.Row) (in Input, err error) {
		err = row.Scan(&in.Ref, &in.Used)
		return in, err
	}, `SELECT input, used FROM lineage_edges WHERE output = $1 ORDER BY input`, ref)
}

// Users returns everything that used one of the records, directly or through others.
func (g *Graph) Users(ctx context.Context, refs ...Ref) ([]Ref, error) {
	return g.reach(ctx, refs, usedEdges)
}

// Deleted returns those of the records that have been deleted.
func (g *Graph) Deleted(ctx context.Context, q db.Querier, refs ...Ref) ([]Ref, error) {
	return db.All(ctx, q, db.Column[Ref],
		`SELECT ref FROM lineage_nodes WHERE deleted AND ref IN `+g.listed(), db.JSON(refs))
}

// MarkedSQL returns the condition that a record used something since deleted, and
// so must say so. The expression id gives the id of a record of the kind.
func MarkedSQL(kind Kind, id string) string {
	return fmt.Sprintf(`EXISTS (SELECT 1 FROM lineage_edges edge JOIN lineage_nodes input ON input.ref = edge.input
		WHERE edge.output = '%s:' || CAST(%s AS TEXT) AND edge.used AND input.deleted)`, kind, id)
}

// listed is the list of references in a JSON array in $1, so that one prepared statement serves any number.
func (g *Graph) listed() string { return listed(g.db.Postgres()) }

func listed(postgres bool) string {
	if postgres {
		return `(SELECT value FROM json_array_elements_text(CAST(CAST($1 AS TEXT) AS JSON)) AS list (value))`
	}
	return `(SELECT value FROM json_each($1))`
}

func refsOf(from []Input) []Ref {
	refs := make([]Ref, len(from))
	for i, in := range from {
		refs[i] = in.Ref
	}
	return refs
}

// Node returns a node. One that was never added has no label.
func (g *Graph) Node(ctx context.Context, q db.Querier, ref Ref) (Node, error) {
	found, err := db.All(ctx, q, func(row db.Row) (n Node, err error) {
		err = row.Scan(&n.Ref, &n.Label, &n.Keep)
		return n, err
	}, `SELECT ref, label, keep FROM lineage_nodes WHERE ref = $1`, ref)
	if err != nil || len(found) == 0 {
		return Node{Ref: ref}, err
	}
	return found[0], nil
}

// inspect reports whether any input is local only, and whether one that is used has been deleted.
func inspect(ctx context.Context, tx *db.Tx, from []Input) (local, lost bool, err error) {
	if len(from) == 0 {
		return false, false, nil
	}
	_, err = db.All(ctx, tx, func(row db.Row) (ref Ref, err error) {
		var label access.Label
		var gone bool
		err = row.Scan(&ref, &label, &gone)
		local = local || label.LocalOnly
		lost = lost || gone && slices.Contains(from, Input{Ref: ref, Used: true})
		return ref, err
	}, `SELECT ref, label, deleted FROM lineage_nodes n WHERE ref IN `+listed(tx.Postgres())+`
		AND (deleted OR `+access.LocalOnlySQL("n")+`)`, db.JSON(refsOf(from)))
	return local, lost, err
}

func insertEdges(ctx context.Context, tx *db.Tx, output Ref, from []Input) error {
	for _, used := range []bool{false, true} {
		var refs []Ref
		for _, in := range from {
			if in.Used == used && in.Ref != output {
				refs = append(refs, in.Ref)
			}
		}
		if len(refs) == 0 {
			continue
		}
		// SQLite needs the WHERE to tell ON CONFLICT from a join's ON.
		_, err := tx.Exec(ctx, `INSERT INTO lineage_edges (input, output, used)
			SELECT DISTINCT value, CAST($2 AS TEXT), CAST($3 AS BOOLEAN) FROM `+listed(tx.Postgres())+` refs WHERE TRUE
			ON CONFLICT (input, output) DO UPDATE SET used = TRUE WHERE excluded.used`, db.JSON(refs), output, used)
		if err != nil {
			return fmt.Errorf("record the inputs of %s: %w", output, err)
		}
	}
	return nil
}
