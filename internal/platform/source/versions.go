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
	return err
}
