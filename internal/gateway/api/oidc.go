package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// The cookie holds one attempt's state, nonce and PKCE verifier, so any replica can finish it.
const (
	oidcPath   = "/auth/oidc"
	oidcCookie = "cabinet_oidc"
)

var errNotOnRoster = errors.New("the account has no verified address of a colleague on the roster")

type openID struct {
	*Server
	providers sync.Map // issuer to *oidc.Provider
}

// OpenID adds sign-in through the OpenID Connect provider in gateway.oidc. A
// browser begins at /auth/oidc, and a failure ends at /app/sign-in with the
// problem "oidc" or "roster".
func OpenID(s *Server) {
	o := &openID{Server: s}
	s.mux.HandleFunc("GET "+oidcPath, func(w http.ResponseWriter, r *http.Request) {
		target, err := o.begin(w, r)
		o.redirect(w, r, target, err)
	})
	s.mux.HandleFunc("GET "+oidcPath+"/callback", func(w http.ResponseWriter, r *http.Request) {
		o.remember(w, "", -1)
		by, err := o.finish(r)
		var page string
		if err == nil {
			page, err = s.startSession(w, r, by, people.Origin{}, "OpenID Connect")
		}
		o.redirect(w, r, page, err)
	})
}

func (o *openID) redirect(w http.ResponseWriter, r *http.Request, target string, err error) {
	if err != nil {
		o.Log.Warn("a sign-in by OpenID Connect failed", "cause", err)
		target = "/app/sign-in?problem=oidc"
		if errors.Is(err, errNotOnRoster) {
			target = "/app/sign-in?problem=roster"
		}
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

func (o *openID) remember(w http.ResponseWriter, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: oidcCookie, Value: value, Path: oidcPath, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(o.URL(), "https://"),
	})
}

// client returns the provider's settings, and the context for calls to it.
func (o *openID) client(r *http.Request) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	ctx := oidc.ClientContext(r.Context(), &http.Client{Timeout: 15 * time.Second})
	settings := o.Settings().Gateway.OIDC
	if settings.Issuer == "" || settings.ClientID == "" {
		return nil, nil, nil, errors.New("gateway.oidc.issuer and gateway.oidc.clientId are not set")
	}
	known, ok := o.providers.Load(settings.Issuer)
	if !ok {
		provider, err := oidc.NewProvider(ctx, settings.Issuer)
		// Settings drop a final slash, which some providers have in their name.
		if other, differs := errors.AsType[*oidc.IssuerMismatchError](err); differs && other.Discovered == settings.Issuer+"/" {
			provider, err = oidc.NewProvider(ctx, other.Discovered)
		}
		if err != nil {
			return nil, nil, nil, fmt.Errorf("check gateway.oidc.issuer, which for Microsoft must name your tenant's id: %w", err)
		}
		known, _ = o.providers.LoadOrStore(settings.Issuer, provider)
	}
	provider := known.(*oidc.Provider)
	return ctx, provider, &oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: settings.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: o.URL() + oidcPath + "/callback", Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// begin returns where to send the browser.
func (o *openID) begin(w http.ResponseWriter, r *http.Request) (string, error) {
	// The cookie must be set under the name that the provider sends the browser back to.
	if !strings.HasSuffix(o.URL(), "//"+r.Host) && !r.URL.Query().Has("moved") {
		return o.URL() + oidcPath + "?moved", nil
	}
	_, _, client, err := o.client(r)
	if err != nil {
		return "", err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	o.remember(w, state+"."+nonce+"."+verifier, 600)
	return client.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("prompt", "select_account")), nil
}

// finish returns the colleague for whom the provider vouches.
func (o *openID) finish(r *http.Request) (nobody people.Person, err error) {
	var attempt []string
	if cookie, err := r.Cookie(oidcCookie); err == nil {
		attempt = strings.Split(cookie.Value, ".")
	}
	switch query := r.URL.Query(); {
	case len(attempt) != 3 || attempt[0] != query.Get("state"):
		return nobody, errors.New("the sign-in was not begun in this browser, or took more than ten minutes")
	case query.Has("error"):
		return nobody, fmt.Errorf("the provider answered %.60q", query.Get("error"))
	}
	ctx, provider, client, err := o.client(r)
	if err != nil {
		return nobody, err
	}
	granted, err := client.Exchange(ctx, r.URL.Query().Get("code"), oauth2.VerifierOption(attempt[2]))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused { // its text may repeat the request
		return nobody, fmt.Errorf("the provider refused the code (%.60q); check gateway.oidc.clientSecret", refusal.ErrorCode)
	} else if err != nil {
		return nobody, err
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: client.ClientID, Now: o.Clock.Now}).Verify(ctx, raw)
	if err != nil {
		return nobody, err
	}
	// Microsoft sends no email_verified. Its xms_edov says that the address's domain belongs to the account's tenant.
	var claims struct {
		Email          string `json:"email"`
		Verified       any    `json:"email_verified"`
		DomainVerified any    `json:"xms_edov"`
	}
	if err := token.Claims(&claims); err != nil || token.Nonce != attempt[1] {
		return nobody, errors.New("the ID token does not belong to this sign-in")
	}
	yes := func(claim any) bool {
		return slices.Contains([]string{"true", "1"}, strings.ToLower(fmt.Sprint(claim)))
	}
	if !yes(claims.Verified) && !yes(claims.DomainVerified) {
		return nobody, fmt.Errorf("%w: the ID token has neither email_verified nor xms_edov", errNotOnRoster)
	}
	by, err := o.People.ByEmail(ctx, claims.Email)
	if err != nil || by.Clearance().Level < access.LevelTeam {
		return nobody, errors.Join(errNotOnRoster, err)
	}
	return by, nil
}
