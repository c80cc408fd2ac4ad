package deliverable

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Link shows an edition to anyone who has its address. Only a digest of the address's secret is stored.
type Link struct {
	ID        int64
	Edition   Edition
	Name      string // whom it is for
	Revoked   bool
	Openings  int64
	OpenedAt  time.Time // the last time
	ExpiresAt time.Time
}

// Live reports whether the link can be opened.
func (l Link) Live(now time.Time) bool { return !l.Revoked && now.Before(l.ExpiresAt) }

const selectLinks = `SELECT l.id, l.name, l.revoked, l.openings, l.opened_at, l.expires_at, ` + editionColumns + `
	FROM deliverable_links l JOIN deliverable_editions e ON e.id = l.edition_id WHERE `

func errNoLink() error { return fault.NotFound("There is no such link.") }

func scanLink(row db.Row) (l Link, err error) {
	own := []any{&l.ID, &l.Name, &l.Revoked, &l.Openings, db.Time(&l.OpenedAt), db.Time(&l.ExpiresAt)}
	err = row.Scan(append(own, l.Edition.columns()...)...)
	return l, db.IfNoRows(err, errNoLink())
}

// AddLink stores a link to a stored edition of the deliverable, fills in its id, and returns its secret.
func (s *Store) AddLink(ctx context.Context, tx *db.Tx, d Deliverable, l *Link) (secret string, err error) {
	secret = NewID()
	s.announce(tx, d)
	err = tx.QueryRow(ctx, `INSERT INTO deliverable_links (digest, edition_id, name, revoked, openings, opened_at, expires_at)
		VALUES ($1, $2, $3, FALSE, 0, 0, $4) RETURNING id`, access.Digest(secret), l.Edition.ID, l.Name, l.ExpiresAt).Scan(&l.ID)
	return secret, err
}

// Links returns a deliverable's links, the latest first.
func (s *Store) Links(ctx context.Context, d Deliverable) ([]Link, error) {
	return db.All(ctx, s.db, scanLink, selectLinks+`e.deliverable_id = $1 ORDER BY l.id DESC`, d.ID)
}

// LiveLink returns the link that has a secret, unless it is revoked or has expired.
func (s *Store) LiveLink(ctx context.Context, secret string) (Link, error) {
	l, err := scanLink(s.db.QueryRow(ctx, selectLinks+`l.digest = $1`, access.Digest(secret)))
	if err == nil && !l.Live(s.clock.Now()) {
		return Link{}, errNoLink()
	}
	return l, err
}

// CountOpening records that a link has just been opened.
func (s *Store) CountOpening(ctx context.Context, l Link) error {
	_, err := s.db.Exec(ctx, `UPDATE deliverable_links SET openings = openings + 1, opened_at = $2 WHERE id = $1`,
		l.ID, s.clock.Now())
	return err
}

// Revoke ends one of a deliverable's links for good.
func (s *Store) Revoke(ctx context.Context, tx *db.Tx, d Deliverable, linkID int64) error {
	changed, err := tx.Exec(ctx, `UPDATE deliverable_links SET revoked = TRUE
		WHERE id = $1 AND edition_id IN (SELECT id FROM deliverable_editions WHERE deliverable_id = $2)`, linkID, d.ID)
	if err == nil && changed == 0 {
		return errNoLink()
	}
	s.announce(tx, d)
	return err
}

// LinkRows are the links that have not been revoked.
var LinkRows = db.Revocable{
	List: `SELECT digest, id FROM deliverable_links WHERE NOT revoked`,
	End:  `UPDATE deliverable_links SET revoked = TRUE WHERE digest = $1`,
}
