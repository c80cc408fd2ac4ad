package people

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A TokenKind says what a token is good for.
type TokenKind string

// The kinds of token.
const (
	APIToken     TokenKind = "api"     // for programs
	SessionToken TokenKind = "session" // a browser's cookie
	LinkToken    TokenKind = "link"    // in a sign-in link: opens nothing itself, and is redeemed once
)

// How long a session and a sign-in link last unless their issuer says otherwise.
const (
	SessionLife = 30 * 24 * time.Hour
	LinkLife    = 15 * time.Minute
)

// A Token lets a person in. Only its hash is stored.
type Token struct {
	ID        int64     `json:"id"`
	Secret    string    `json:"token,omitempty"` // known only when it is issued
	Kind      TokenKind `json:"kind"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// IssueToken makes a token for a person. With a ttl of 0 an API token lasts
// until it is revoked, and the other kinds get their usual life.
func (s *Store) IssueToken(ctx context.Context, personID int64, kind TokenKind, name string, ttl time.Duration) (Token, error) {
	if len(name) > 200 {
		return Token{}, fault.Invalid("A token's name may have at most 200 characters.")
	}
	t := Token{Secret: "cab_" + strings.ToLower(rand.Text()), Kind: kind, Name: name, CreatedAt: s.clock.Now().UTC()}
	switch {
	case ttl != 0:
		t.ExpiresAt = t.CreatedAt.Add(ttl)
	case kind == SessionToken:
		t.ExpiresAt = t.CreatedAt.Add(SessionLife)
	case kind == LinkToken:
		t.ExpiresAt = t.CreatedAt.Add(LinkLife)
	}
	_, err := s.write(ctx, func(tx *db.Tx) (Person, error) {
		p, err := get(ctx, tx, personID)
		if err != nil {
			return p, err
		}
		if p.Archived {
			return p, fault.Conflict("This person is archived, so they cannot be given a token.")
		}
		if _, err := tx.Exec(ctx, `DELETE FROM tokens WHERE expires_at BETWEEN 1 AND $1`, t.CreatedAt); err != nil {
			return p, err
		}
		return p, tx.QueryRow(ctx, `INSERT INTO tokens (person_id, kind, name, digest, created_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`, personID, string(kind), name, digest(t.Secret), t.CreatedAt, t.ExpiresAt).Scan(&t.ID)
	})
	if err != nil {
		return Token{}, err
	}
	return t, nil
}

// ByToken returns the holder of a live API token or session.
func (s *Store) ByToken(ctx context.Context, secret string) (Person, error) {
	if err := s.Sync(ctx); err != nil {
		return Person{}, err
	}
	return scan(s.db.QueryRow(ctx, selectPeople+`JOIN tokens t ON t.person_id = p.id
		WHERE t.digest = $1 AND t.kind <> 'link' AND (t.expires_at = 0 OR t.expires_at > $2)`, digest(secret), s.clock.Now()))
}

// Redeem uses up a sign-in link and returns whose it was.
func (s *Store) Redeem(ctx context.Context, secret string) (Person, error) {
	return s.write(ctx, func(tx *db.Tx) (Person, error) {
		var id int64
		err := tx.QueryRow(ctx, `DELETE FROM tokens WHERE digest = $1 AND kind = 'link' AND expires_at > $2 RETURNING person_id`,
			digest(secret), s.clock.Now()).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			err = fault.NotFound("This sign-in link has been used or has expired. Ask for a new one.")
		}
		if err != nil {
			return Person{}, err
		}
		return get(ctx, tx, id)
	})
}

// Tokens lists a person's live tokens, without their secrets.
func (s *Store) Tokens(ctx context.Context, personID int64) ([]Token, error) {
	return db.All(ctx, s.db, func(row db.Row) (Token, error) {
		var t Token
		err := row.Scan(&t.ID, &t.Kind, &t.Name, db.Time(&t.CreatedAt), db.Time(&t.ExpiresAt))
		return t, err
	}, `SELECT id, kind, name, created_at, expires_at FROM tokens
		WHERE person_id = $1 AND (expires_at = 0 OR expires_at > $2) ORDER BY id`, personID, s.clock.Now())
}

// Revoke ends one of a person's tokens.
func (s *Store) Revoke(ctx context.Context, personID, tokenID int64) error {
	removed, err := s.db.Exec(ctx, `DELETE FROM tokens WHERE id = $1 AND person_id = $2`, tokenID, personID)
	if err == nil && removed == 0 {
		err = fault.NotFound("This person has no such token.")
	}
	return err
}

// SignOut ends the browser session with this secret, if there is one.
func (s *Store) SignOut(ctx context.Context, secret string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM tokens WHERE digest = $1 AND kind = 'session'`, digest(secret))
	return err
}
