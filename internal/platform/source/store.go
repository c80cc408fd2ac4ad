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
)

// A Store keeps sources.
type Store struct {
	db        *db.DB
	listeners []Listener
}

// A Listener learns, inside the same transaction, that the sources of an origin
// have been deleted or given a new label, so that it can deal with its copies.
type Listener func(ctx context.Context, tx *db.Tx, origin string, deleted bool) error

// NewStore returns the store of sources.
func NewStore(d *db.DB) *Store { return &Store{db: d} }

// OnChange adds a listener. Call it before the store is used.
func (s *Store) OnChange(l Listener) { s.listeners = append(s.listeners, l) }

// Record stores the sources and fills in their ids. The same passage of the same
// origin always gets the same id.
func (s *Store) Record(ctx context.Context, tx *db.Tx, sources []Source) error {
	for i := range sources {
		src := &sources[i]
		digest := src.digest()
		err := tx.QueryRow(ctx, `SELECT id FROM sources WHERE digest = $1`, digest).Scan(&src.ID)
		if errors.Is(err, sql.ErrNoRows) {
			err = tx.QueryRow(ctx, `
				INSERT INTO sources (digest, kind, origin, version, title, location, url, body, data, dated_at, tainted, visibility, owner_id)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
				ON CONFLICT (digest) DO UPDATE SET digest = excluded.digest RETURNING id`,
				digest, src.Kind, src.Origin, src.Version, src.Title, src.Location, src.URL, src.Text, string(src.Data),
				src.Date, src.Tainted, src.Label.Visibility, src.Label.OwnerID).Scan(&src.ID)
		}
		if err != nil {
			return fmt.Errorf("record a source: %w", err)
		}
	}
	return nil
}

func (s Source) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %q %q %q %v %v %q %s",
		s.Kind, s.Origin, s.Version, s.Title, s.Location, s.URL, s.Label, s.Tainted, s.Data, s.Text))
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
			SELECT id, kind, origin, version, title, location, url, body, data, dated_at, tainted, superseded, deleted, visibility, owner_id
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
		db.Time(&s.Date), &s.Tainted, &s.Superseded, &s.Deleted, &s.Label.Visibility, &s.Label.OwnerID)
	return s, err
}

// Supersede marks the origin's sources from before the given version as outdated.
func (s *Store) Supersede(ctx context.Context, tx *db.Tx, origin string, version int64) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET superseded = TRUE WHERE origin = $1 AND version < $2`, origin, version)
	return err
}

// Relabel gives the origin's sources the origin's new label.
func (s *Store) Relabel(ctx context.Context, tx *db.Tx, origin string, label access.Label) error {
	// The digest covers the label, so these rows must not be found by it again.
	_, err := tx.Exec(ctx, `UPDATE sources SET visibility = $2, owner_id = $3, digest = CAST(id AS TEXT) WHERE origin = $1`,
		origin, label.Visibility, label.OwnerID)
	if err != nil {
		return err
	}
	return s.notify(ctx, tx, origin, false)
}

// Delete blanks the origin's sources. Their ids remain, so that an old citation says what happened.
func (s *Store) Delete(ctx context.Context, tx *db.Tx, origin string) error {
	if _, err := tx.Exec(ctx, `UPDATE sources SET deleted = TRUE WHERE origin = $1`, origin); err != nil {
		return err
	}
	return s.blank(ctx, tx, origin)
}

// blank takes the text from an origin's deleted sources, once the listeners have read it.
func (s *Store) blank(ctx context.Context, tx *db.Tx, origin string) error {
	if err := s.notify(ctx, tx, origin, true); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE sources SET title = 'Deleted', location = '', url = '', body = '', data = '', digest = CAST(id AS TEXT)
		WHERE origin = $1 AND deleted`, origin)
	return err
}

func (s *Store) notify(ctx context.Context, tx *db.Tx, origin string, deleted bool) error {
	for _, listen := range s.listeners {
		if err := listen(ctx, tx, origin, deleted); err != nil {
			return err
		}
	}
	return nil
}
