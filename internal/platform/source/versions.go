package source

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// RelabelVersion is Relabel for one version of an origin whose versions have labels of their own.
func (s *Store) RelabelVersion(ctx context.Context, tx *db.Tx, origin string, version int64, label access.Label) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET visibility = $3, owner_id = $4, digest = CAST(id AS TEXT) WHERE origin = $1 AND version = $2`,
		origin, version, label.Visibility, label.OwnerID)
	if err != nil {
		return err
	}
	return s.notify(ctx, tx, origin, false)
}

// Move hands an origin's sources to another, whose versions after the given one they become.
func (s *Store) Move(ctx context.Context, tx *db.Tx, from, to string, after int64) error {
	_, err := tx.Exec(ctx, `UPDATE sources SET origin = $2, version = version + $3, digest = CAST(id AS TEXT) WHERE origin = $1`, from, to, after)
	if err != nil {
		return err
	}
	// A later deletion of the new origin must find the conversations that held the old.
	_, err = tx.Exec(ctx, `INSERT INTO conversation_origins (origin, conversation_id, first_turn)
		SELECT $2, conversation_id, 0 FROM conversation_origins WHERE origin = $1
		ON CONFLICT (origin, conversation_id) DO UPDATE SET first_turn = 0`, from, to)
	return err
}

// DeleteVersion is Delete for one version of an origin.
func (s *Store) DeleteVersion(ctx context.Context, tx *db.Tx, origin string, version int64) error {
	changed, err := tx.Exec(ctx, `UPDATE sources SET deleted = TRUE WHERE origin = $1 AND version = $2 AND NOT deleted`, origin, version)
	if err != nil || changed == 0 {
		return err
	}
	return s.blank(ctx, tx, origin)
}

// Text returns a source's text whoever may see it. A listener can still read that of one being deleted.
func (s *Store) Text(ctx context.Context, tx *db.Tx, id int64) (text string, err error) {
	err = tx.QueryRow(ctx, `SELECT body FROM sources WHERE id = $1`, id).Scan(&text)
	return text, err
}

// Barred returns the ids of the origin's sources that are deleted, or that the clearance may not see.
func (s *Store) Barred(ctx context.Context, tx *db.Tx, c access.Clearance, origin string) ([]int64, error) {
	return db.All(ctx, tx, db.Column[int64], `SELECT id FROM sources WHERE origin = $1 AND (deleted OR NOT `+c.SQL("sources")+`)`, origin)
}

// Narrow is Relabel for the sources that have a wider audience than the label.
// The others stay as they are, since an earlier version may say more than the origin does now.
func (s *Store) Narrow(ctx context.Context, tx *db.Tx, origin string, label access.Label) error {
	changed, err := tx.Exec(ctx, `UPDATE sources SET visibility = $2, owner_id = $3, digest = CAST(id AS TEXT)
		WHERE origin = $1 AND visibility IN ('team', 'leadership') AND visibility <> $2 AND $2 <> 'team'`, origin, label.Visibility, label.OwnerID)
	if err != nil || changed == 0 {
		return err
	}
	return s.notify(ctx, tx, origin, false)
}
