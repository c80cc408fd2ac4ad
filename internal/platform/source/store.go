package source

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// A Store keeps sources.
type Store struct {
	db    *db.DB
	graph *lineage.Graph
}

// NewStore returns the store of sources, which from now on follow what they were made from.
func NewStore(d *db.DB, graph *lineage.Graph) *Store {
	s := &Store{db: d, graph: graph}
	graph.Handle(lineage.Source, lineage.Handler{Describe: s.describe, Relabel: relabel, Erase: erase, Correct: s.correct})
	return s
}

// Record stores the sources and fills in their ids. The same passage of the same origin always
// gets the same id. A new source also gets the given edges, besides those from its Origin and From.
func (s *Store) Record(ctx context.Context, tx *db.Tx, sources []Source, also ...lineage.Input) error {
	for i := range sources {
		src := &sources[i]
		err := tx.QueryRow(ctx, `SELECT id FROM sources WHERE digest = $1`, src.digest()).Scan(&src.ID)
		if errors.Is(err, sql.ErrNoRows) {
			err = s.insert(ctx, tx, src, also)
		}
		if err != nil {
			return fmt.Errorf("record a source: %w", err)
		}
	}
	return nil
}

func (s *Store) insert(ctx context.Context, tx *db.Tx, src *Source, also []lineage.Input) error {
	err := tx.QueryRow(ctx, `
		INSERT INTO sources (digest, kind, origin, version, title, location, url, body, data, dated_at, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (digest) DO UPDATE SET digest = excluded.digest RETURNING id`,
		src.digest(), src.Kind, src.Origin, src.Version, src.Title, src.Location, src.URL, src.Text, string(src.Data),
		src.Date, src.Label).Scan(&src.ID)
	if err != nil {
		return err
	}
	node := lineage.Node{Ref: lineage.Source.Ref(src.ID), Label: src.Label}
	label, err := s.graph.Add(ctx, tx, node, slices.Concat(lineage.Used(src.madeFrom()...), also)...)
	if err != nil || label == src.Label {
		return err
	}
	src.Label = label
	return relabel(ctx, tx, node.Ref, label)
}

func (s Source) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %v %q %q %q %v %q %s",
		s.Kind, s.Origin, s.Version, s.From, s.Title, s.Location, s.URL, s.Label, s.Data, s.Text))
	return hex.EncodeToString(sum[:16])
}

// Get returns one source that the clearance may see.
func (s *Store) Get(ctx context.Context, c access.Clearance, id int64) (Source, error) {
	found, err := s.List(ctx, c, []int64{id})
	if err != nil {
		return Source{}, err
	}
	if len(found) == 0 {
		return Source{}, fault.NotFound("There is no such source, or it is not shared with you.")
	}
	return found[0], nil
}

// List returns those of the ids that the clearance may see, in the order given.
func (s *Store) List(ctx context.Context, c access.Clearance, ids []int64) ([]Source, error) {
	byID := make(map[int64]Source, len(ids))
	for batch := range slices.Chunk(ids, 500) {
		in, args := db.In(nil, batch)
		found, err := db.All(ctx, s.db, scan, `
			SELECT id, kind, origin, version, title, location, url, body, data, dated_at, superseded, deleted, label
			FROM sources WHERE id IN `+in+` AND `+c.SQL("sources"), args...)
		if err != nil {
			return nil, fmt.Errorf("read sources: %w", err)
		}
		for _, src := range found {
			byID[src.ID] = src
		}
	}
	ordered := make([]Source, 0, len(byID))
	for _, id := range ids {
		if src, ok := byID[id]; ok {
			ordered = append(ordered, src)
			delete(byID, id)
		}
	}
	return ordered, nil
}

func scan(row db.Row) (s Source, err error) {
	err = row.Scan(&s.ID, &s.Kind, &s.Origin, &s.Version, &s.Title, &s.Location, &s.URL, &s.Text, db.JSON(&s.Data),
		db.Time(&s.Date), &s.Superseded, &s.Deleted, &s.Label)
	return s, err
}

// Supersede marks the origin's sources from before the given version as outdated.
func (s *Store) Supersede(ctx context.Context, tx *db.Tx, origin string, version int64) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET superseded = TRUE WHERE origin = $1 AND version < $2`, origin, version)
	return err
}

// Move hands an origin's sources to another, whose versions after the given one they become.
func (s *Store) Move(ctx context.Context, tx *db.Tx, from, to string, after int64) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET origin = $2, version = version + $3, `+forgetDigest+` WHERE origin = $1`,
		from, to, after)
	return err
}

// OfKind names every source of a kind that has not been deleted, whoever may see it.
func (s *Store) OfKind(ctx context.Context, kind Kind) ([]lineage.Ref, error) {
	ids, err := db.All(ctx, s.db, db.Column[int64], `SELECT id FROM sources WHERE kind = $1 AND NOT deleted`, kind)
	return lineage.Source.Refs(ids), err
}
