package people

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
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

// How long a session and a sign-in link last, at most.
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

	origin Origin
}

// IssueToken makes an API token for a person. With a life of 0 it lasts until it is revoked.
func (s *Store) IssueToken(ctx context.Context, personID int64, name string, life time.Duration) (Token, error) {
	if len(name) > 200 {
		return Token{}, fault.Invalid("A token's name may have at most 200 characters.")
	}
	return s.issue(ctx, personID, Token{Kind: APIToken, Name: name}, life)
}

// IssueSession makes the token that a browser keeps in its cookie.
func (s *Store) IssueSession(ctx context.Context, personID int64, origin Origin) (Token, error) {
	return s.issue(ctx, personID, Token{Kind: SessionToken, Name: "browser", origin: origin}, SessionLife)
}

// IssueLink makes the code of a sign-in link.
func (s *Store) IssueLink(ctx context.Context, personID int64, origin Origin) (Token, error) {
	return s.issue(ctx, personID, Token{Kind: LinkToken, Name: "sign-in link", origin: origin}, LinkLife)
}

func (s *Store) issue(ctx context.Context, personID int64, t Token, life time.Duration) (Token, error) {
	t.Secret = "cab_" + strings.ToLower(rand.Text())
	t.CreatedAt = s.clock.Now().UTC()
	if life != 0 {
		t.ExpiresAt = t.CreatedAt.Add(life)
	}
	if until := t.origin.Until; !until.IsZero() && until.Before(t.ExpiresAt) {
		t.ExpiresAt = until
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
		return p, tx.QueryRow(ctx, `
			INSERT INTO tokens (person_id, kind, name, digest, created_at, expires_at, origin)
			VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`,
			personID, string(t.Kind), t.Name, access.Digest(t.Secret), t.CreatedAt, t.ExpiresAt, db.JSON(t.origin)).Scan(&t.ID)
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
	p, _, err := s.tokenHolder(ctx, s.db, secret, false)
	return p, err
}

// ByLink returns whom a sign-in link is for, and leaves it unused.
func (s *Store) ByLink(ctx context.Context, secret string) (Person, error) {
	p, _, err := s.tokenHolder(ctx, s.db, secret, true)
	return p, err
}

// Redeem uses up a sign-in link, and returns whose it was and how it was obtained.
func (s *Store) Redeem(ctx context.Context, secret string) (Person, Origin, error) {
	var origin Origin
	p, err := s.write(ctx, func(tx *db.Tx) (p Person, err error) {
		p, origin, err = s.tokenHolder(ctx, tx, secret, true)
		if err != nil {
			return p, err
		}
		_, err = tx.Exec(ctx, `DELETE FROM tokens WHERE digest = $1`, access.Digest(secret))
		return p, err
	})
	return p, origin, err
}

// tokenHolder finds a live sign-in link, or else a live token of the other kinds.
func (s *Store) tokenHolder(ctx context.Context, q db.Querier, secret string, link bool) (Person, Origin, error) {
	var personID int64
	var origin Origin
	err := q.QueryRow(ctx, `SELECT person_id, origin FROM tokens
		WHERE digest = $1 AND (kind = 'link') = $2 AND (expires_at = 0 OR expires_at > $3)`,
		access.Digest(secret), link, s.clock.Now()).Scan(&personID, db.JSON(&origin))
	if errors.Is(err, sql.ErrNoRows) || s.lapsed(origin) {
		err = fault.NotFound("This token or link has been used, revoked or has expired. Ask for a new one.")
	}
	if err != nil {
		return Person{}, origin, err
	}
	p, err := get(ctx, q, personID)
	return p, origin, err
}

// Tokens lists a person's live tokens, without their secrets.
func (s *Store) Tokens(ctx context.Context, personID int64) ([]Token, error) {
	tokens, err := db.All(ctx, s.db, func(row db.Row) (Token, error) {
		var t Token
		err := row.Scan(&t.ID, &t.Kind, &t.Name, db.Time(&t.CreatedAt), db.Time(&t.ExpiresAt), db.JSON(&t.origin))
		return t, err
	}, `SELECT id, kind, name, created_at, expires_at, origin FROM tokens
		WHERE person_id = $1 AND (expires_at = 0 OR expires_at > $2) ORDER BY id`, personID, s.clock.Now())
	return slices.DeleteFunc(tokens, func(t Token) bool { return s.lapsed(t.origin) }), err
}

// Revoke ends one of a person's tokens, and the sessions and sign-in links that were obtained with it.
func (s *Store) Revoke(ctx context.Context, personID, tokenID int64) error {
	_, err := s.write(ctx, func(tx *db.Tx) (nobody Person, err error) {
		var revoked string
		var kind TokenKind
		err = tx.QueryRow(ctx, `DELETE FROM tokens WHERE id = $1 AND person_id = $2 RETURNING digest, kind`,
			tokenID, personID).Scan(&revoked, &kind)
		if errors.Is(err, sql.ErrNoRows) {
			err = fault.NotFound("This person has no such token.")
		}
		if err != nil {
			return nobody, err
		}
		// A session whose origin was never recorded may have come from any of the person's API tokens.
		_, err = tx.Exec(ctx, `DELETE FROM tokens
			WHERE origin LIKE $1 OR ($2 AND origin = '' AND kind <> 'api' AND person_id = $3)`,
			"%"+revoked+"%", kind == APIToken, personID)
		return nobody, err
	})
	return err
}

// SignOut ends the browser session with this secret, if there is one.
func (s *Store) SignOut(ctx context.Context, secret string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM tokens WHERE digest = $1 AND kind = 'session'`, access.Digest(secret))
	return err
}
