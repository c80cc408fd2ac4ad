package people

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Origin says how a browser's session or a sign-in link was obtained, so that it ends when that does.
// The zero value is for one that rests on no token, such as a sign-in through OpenID Connect.
type Origin struct {
	// Tokens are the digests of the issued tokens and sessions that led to it. Revoking any of them ends it.
	Tokens []string `json:"tokens,omitempty"`
	// OwnerToken is the digest of the token from the settings that led to it. Changing that token ends it.
	OwnerToken string `json:"owner_token,omitempty"`
	// Until is when the API token that led to it expires, if that ever does.
	Until time.Time `json:"until,omitzero"`
}

// OriginOf returns the origin of whatever is obtained by showing a token, a session's secret or an owner token.
func (s *Store) OriginOf(ctx context.Context, secret string) (Origin, error) {
	shown := access.Digest(secret)
	if s.isOwnerToken(shown) {
		return Origin{OwnerToken: shown}, nil
	}
	var origin Origin
	var kind TokenKind
	var expires time.Time
	err := s.db.QueryRow(ctx, `SELECT kind, expires_at, origin FROM tokens WHERE digest = $1`, shown).
		Scan(&kind, db.Time(&expires), db.JSON(&origin))
	if errors.Is(err, sql.ErrNoRows) {
		return origin, fault.NotFound("That token has been revoked.")
	}
	origin.Tokens = append(origin.Tokens, shown)
	if kind == APIToken {
		origin.Until = expires
	}
	return origin, err
}

func (s *Store) isOwnerToken(shown string) bool {
	if s.settings == nil {
		return false
	}
	return slices.ContainsFunc(s.settings().Gateway.OwnerTokens(), func(token string) bool {
		return access.Digest(token) == shown
	})
}

// lapsed reports whether the origin is an owner token that has since been changed.
func (s *Store) lapsed(origin Origin) bool {
	return origin.OwnerToken != "" && !s.isOwnerToken(origin.OwnerToken)
}
