package lineage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// The types of event. They are stored.
const (
	restricted = "restricted"
	deleted    = "deleted"
	corrected  = "corrected"
)

// An event is a change that has yet to be followed through the graph.
type event struct {
	id       int64
	Type     string       `json:"type"`
	Subjects []Ref        `json:"subjects"`
	Was      access.Label `json:"was"` // of a restricted subject
}

// raise stores an event, and walks it once the transaction has committed.
func (g *Graph) raise(ctx context.Context, tx *db.Tx, e event) error {
	err := tx.QueryRow(ctx, `INSERT INTO lineage_events (event) VALUES ($1) RETURNING id`, db.JSON(e)).Scan(&e.id)
	if err != nil {
		return fmt.Errorf("record that something was %s: %w", e.Type, err)
	}
	tx.AfterCommit(func() {
		// Whoever asked may leave, but a change that is made must be followed.
		if err := g.walk(context.WithoutCancel(ctx), e); err != nil {
			g.log.Error("a change has not reached all that was made from it, and will be tried again", "error", err)
		}
	})
	return nil
}

// Resume finishes the walks that a crash or an error cut short. It is for queue.Tend.
func (g *Graph) Resume(ctx context.Context) (time.Time, error) {
	events, err := db.All(ctx, g.db, func(row db.Row) (e event, err error) {
		err = row.Scan(&e.id, db.JSON(&e))
		return e, err
	}, `SELECT id, event FROM lineage_events ORDER BY id`)
	for _, e := range events {
		if _, busy := g.walking.Load(e.id); !busy {
			err = errors.Join(err, g.walk(ctx, e))
		}
	}
	return time.Time{}, err
}

// walk follows one event to its end. Every step can be repeated, so two processes may walk the same one.
func (g *Graph) walk(ctx context.Context, e event) (err error) {
	g.walking.Store(e.id, true)
	defer g.walking.Delete(e.id)
	switch e.Type {
	case restricted:
		err = g.restrict(ctx, e.Subjects[0], e.Was)
	case deleted:
		err = g.erase(ctx, e.Subjects)
	case corrected:
		err = g.correct(ctx, e.Subjects)
	}
	if err != nil {
		return fmt.Errorf("follow what was %s (%s): %w", e.Type, e.Subjects[0], err)
	}
	_, err = g.db.Exec(ctx, `DELETE FROM lineage_events WHERE id = $1`, e.id)
	return err
}

// Correct records that there is a newer version of each record, and tells all that used them.
func (g *Graph) Correct(ctx context.Context, tx *db.Tx, outdated ...Ref) error {
	if len(outdated) == 0 {
		return nil
	}
	return g.raise(ctx, tx, event{Type: corrected, Subjects: outdated})
}

func (g *Graph) correct(ctx context.Context, outdated []Ref) error {
	return g.visit(ctx, outdated, usedEdges, func(tx *db.Tx, ref Ref) (bool, error) {
		correct := g.handlers[ref.Kind].Correct
		if correct == nil {
			return false, nil
		}
		return false, correct(ctx, tx, ref, outdated)
	})
}

// edges is a condition that chooses the edges e that a walk follows.
type edges string

const (
	everyEdge edges = `TRUE`
	usedEdges edges = `e.used`
	// audienceEdges leave out what was only in the prompt of a record that a person has read and shared.
	audienceEdges edges = `(e.used OR NOT (SELECT shared FROM lineage_nodes WHERE ref = e.output))`
	// erasingEdges stop before a record that is kept.
	erasingEdges edges = `e.used AND NOT (SELECT keep FROM lineage_nodes WHERE ref = e.output)`
	// promptEdges stop after a record that is kept: it stays, so the prompts that it was in have lost nothing.
	promptEdges edges = `NOT EXISTS (SELECT 1 FROM lineage_nodes WHERE ref = e.input AND keep
		AND ref NOT IN (SELECT value FROM subjects))`
)

// reach returns all that the edges lead to from the start, without the start. It blocks no writer.
func (g *Graph) reach(ctx context.Context, start []Ref, along edges) ([]Ref, error) {
	found, err := db.All(ctx, g.db, db.Column[Ref], `
		WITH RECURSIVE subjects (value) AS `+g.listed()+`, reached (ref) AS (
			SELECT value FROM subjects
			UNION
			SELECT e.output FROM reached JOIN lineage_edges e ON e.input = reached.ref WHERE `+string(along)+`
		) SELECT ref FROM reached`, db.JSON(start))
	isStart := setOf(start)
	return slices.DeleteFunc(found, func(ref Ref) bool { return isStart[ref] }), err
}

// visit calls fn for all that the edges lead to. What is made from a record after fn has changed it
// takes the change over in Add. What was made just before is found by looking again, until fn changes nothing.
func (g *Graph) visit(ctx context.Context, start []Ref, along edges, fn func(*db.Tx, Ref) (changed bool, err error)) error {
	visited := map[Ref]bool{}
	for again := true; again; {
		again = false
		if err := g.awaitAdds(ctx); err != nil {
			return err
		}
		found, err := g.reach(ctx, start, along)
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(ref Ref) bool { return visited[ref] })
		err = g.Batches(ctx, len(found), func(tx *db.Tx, i int) error {
			changed, err := fn(tx, found[i])
			visited[found[i]] = true
			again = again || changed
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// longestBatch is how long a walk keeps another writer waiting, which a turn is several times. It is real time, whatever the clock.
const longestBatch = 3 * time.Millisecond

// Batches calls step for 0 to n-1, in transactions short enough that no chat waits for them.
func (g *Graph) Batches(ctx context.Context, n int, step func(tx *db.Tx, i int) error) error {
	for next := 0; next < n; {
		err := g.db.Write(ctx, func(tx *db.Tx) error {
			for began := time.Now(); next < n && time.Since(began) < longestBatch; next++ {
				if err := step(tx, next); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// On PostgreSQL a transaction that adds an edge could miss a walk's changes while
// the walk misses its edge. So each holds this lock shared, and a walk waits for
// them all before it looks for more. SQLite runs one transaction at a time.
const addLock = `(hashtextextended('lineage', 0))`

func awaitWalks(ctx context.Context, tx *db.Tx) error {
	if !tx.Postgres() {
		return nil
	}
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared`+addLock)
	return err
}

func (g *Graph) awaitAdds(ctx context.Context) error {
	if !g.db.Postgres() {
		return nil
	}
	_, err := g.db.Exec(ctx, `SELECT pg_advisory_xact_lock`+addLock)
	return err
}

func setOf(refs []Ref) map[Ref]bool {
	set := make(map[Ref]bool, len(refs))
	for _, ref := range refs {
		set[ref] = true
	}
	return set
}
