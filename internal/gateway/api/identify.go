package api

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

const cookieName = "cabinet_session"

func unauthorized(text string) error { return &Problem{Status: http.StatusUnauthorized, Detail: text} }

// tokenOf returns the token that a request shows or, without one, its cookie's secret.
func tokenOf(r *http.Request) string {
	token := r.Header.Get("X-Api-Key")
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = cmp.Or(strings.TrimSpace(value), token)
	}
	if cookie, err := r.Cookie(cookieName); token == "" && err == nil {
		token = cookie.Value
	}
	return token
}

// Identify returns who is making a request, by its token or else its cookie.
func (s *Server) Identify(r *http.Request) (people.Person, error) {
	by, err := s.ByToken(r, tokenOf(r))
	email := strings.TrimSpace(r.Header.Get("X-Caller-Email"))
	if err == nil && email == "" && r.Header.Get("X-Caller-Assertion") != "" {
		// Passed over, it would let whoever it names act as the owner.
		return people.Person{}, unauthorized("caller_assertion_invalid: Cabinet does not read x-caller-assertion. Send x-caller-email, or the person's own token.")
	}
	if err != nil || email == "" || by.Role != access.RoleOwner {
		return by, err
	}
	if by, err = s.actAs(r, by, email); errors.Is(err, fault.ErrNotFound) {
		err = fault.Forbidden("Nobody on the roster has the address in x-caller-email.")
	}
	return by, err
}

// ByToken returns whose token it is. Wrong guesses are limited for each address.
func (s *Server) ByToken(r *http.Request, token string) (people.Person, error) {
	return s.byToken(r, token, s.Settings().Gateway.OwnerTokens())
}

// identifyFor is Identify, except that a route may take X-Admin-Token from a caller who has no other token.
func (s *Server) identifyFor(to *route, r *http.Request) (people.Person, error) {
	token := r.Header.Get("X-Admin-Token")
	if !to.adminToken || token == "" || r.Header.Get("X-Api-Key")+r.Header.Get("Authorization") != "" {
		return s.Identify(r)
	}
	return s.byToken(r, token, []string{s.Settings().Gateway.AdminToken})
}

func (s *Server) byToken(r *http.Request, token string, owners []string) (people.Person, error) {
	if token == "" {
		return people.Person{}, unauthorized("Sign in first: send a token as 'Authorization: Bearer', or run `cabinet open`.")
	}
	gateway := &s.Settings().Gateway
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	digest := sha256.Sum256([]byte(token))
	owner := false
	for _, known := range owners {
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
	case !s.guessers.allow(guess{address, digest}, owner, gateway.RateLimit.FailedSignInsPerMinute, s.Clock.Now()):
		return people.Person{}, fault.Limited("Too many wrong tokens. Wait a minute and try again.")
	case !owner:
		s.Bus.Publish(guessTopic, access.Label{}, guess{address, digest})
		return people.Person{}, unauthorized("That token is not valid. The owner's is CABINET_TOKEN in the workspace's .env file.")
	}
	return s.People.Owner(r.Context())
}
