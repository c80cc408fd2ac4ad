package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

const cookieName = "cabinet_session"

func unauthorized(text string) error { return &Problem{http.StatusUnauthorized, text} }

// Identify returns who is making a request, by its token or else its cookie.
func (s *Server) Identify(r *http.Request) (people.Person, error) {
	token := r.Header.Get("X-Api-Key")
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = cmp.Or(strings.TrimSpace(value), token)
	}
	if cookie, err := r.Cookie(cookieName); token == "" && err == nil {
		token = cookie.Value
	}
	by, err := s.ByToken(r, token)
	email := strings.TrimSpace(r.Header.Get("X-Caller-Email"))
	if err != nil || email == "" || by.Role != access.RoleOwner {
		return by, err
	}
	if by, err = s.People.ByEmail(r.Context(), email); errors.Is(err, fault.ErrNotFound) {
		err = fault.Forbidden("Nobody on the roster has the address in x-caller-email.")
	}
	return by, err
}

// ByToken returns whose token it is. Wrong guesses are limited for each address.
func (s *Server) ByToken(r *http.Request, token string) (people.Person, error) {
	if token == "" {
		return people.Person{}, unauthorized("Sign in first: send a token as 'Authorization: Bearer', or run `cabinet open`.")
	}
	gateway := &s.Settings().Gateway
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	digest := sha256.Sum256([]byte(token))
	owner := false
	for _, known := range gateway.OwnerTokens() {
		want := sha256.Sum256([]byte(known))
		owner = owner || subtle.ConstantTimeCompare(digest[:], want[:]) == 1
	}
	if !owner {
		// Issued tokens are too long to guess, so they work whatever others at the address have tried.
		if by, err := s.People.ByToken(r.Context(), token); !errors.Is(err, fault.ErrNotFound) {
			return by, err
		}
	}
	switch {
	case !s.guessers.allow(address, digest, owner, gateway.RateLimit.FailedSignInsPerMinute, s.Clock.Now()):
		return people.Person{}, fault.Limited("Too many wrong tokens. Wait a minute and try again.")
	case !owner:
		return people.Person{}, unauthorized("That token is not valid. The owner's is CABINET_TOKEN in the workspace's .env file.")
	}
	return s.People.Owner(r.Context())
}

// guessers counts the different wrong tokens that each address has tried this minute.
type guessers struct {
	mu      sync.Mutex
	since   time.Time
	wrong   map[string]map[[sha256.Size]byte]bool
	trusted map[string]bool // addresses that have shown an owner token, which nobody can lock out
}

func (g *guessers) allow(address string, token [sha256.Size]byte, right bool, limit int, now time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.trusted == nil {
		g.trusted = map[string]bool{}
	}
	if g.wrong == nil || now.Sub(g.since) >= time.Minute {
		g.since, g.wrong = now, map[string]map[[sha256.Size]byte]bool{}
	}
	switch {
	case len(g.wrong[address]) >= limit:
		return right && g.trusted[address]
	case right:
		g.trusted[address] = true
	case g.wrong[address] == nil:
		g.wrong[address] = map[[sha256.Size]byte]bool{token: true}
	default:
		g.wrong[address][token] = true
	}
	return true
}

// AddHealth adds fields to what /health tells a caller with a token.
func (s *Server) AddHealth(add func(ctx context.Context, by people.Person, fields map[string]any) error) {
	s.health = append(s.health, add)
}

func (s *Server) healthRoute() {
	Route(s, "GET /health", "Say whether the server is up and, with a token, how it is", func(ctx context.Context, by people.Person, _ *None) (map[string]any, error) {
		fields := map[string]any{"status": "ok", "version": s.Version}
		if by.Clearance().Level < access.LevelTeam {
			return fields, nil
		}
		for _, add := range s.health {
			if err := add(ctx, by, fields); err != nil {
				s.Log.Warn("a part of the health report failed", "error", err)
			}
		}
		return fields, nil
	}, Public)
}
