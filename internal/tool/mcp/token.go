package mcp

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// A credential is a sign-in and what it takes to renew it.
type credential struct {
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Token        *oauth2.Token    `json:"token"`
}

func (s *server) save(ctx context.Context, cred credential) error {
	return s.client.db.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO mcp_sign_ins (server, url, credential) VALUES ($1, $2, $3)
			ON CONFLICT (server) DO UPDATE SET url = excluded.url, credential = excluded.credential`, s.name, s.config.URL, db.JSON(&cred))
		return err
	})
}

// An authorizer adds a server's headers and sign-in to the requests that go to it.
type authorizer struct {
	server   *server
	renewing sync.Mutex // a refresh token may be good for one use
}

func (a *authorizer) RoundTrip(req *http.Request) (*http.Response, error) {
	s := a.server
	if own, err := url.Parse(s.config.URL); err != nil || own.Scheme != req.URL.Scheme || own.Host != req.URL.Host {
		return nil, errors.New("redirected to another host, which must not see the credentials")
	}
	token, err := a.token(req.Context())
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	for name, value := range s.config.Headers {
		req.Header.Set(name, value)
	}
	if token != nil {
		token.SetAuthHeader(req)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		resp.Body = &watchedBody{ReadCloser: resp.Body, server: s}
	}
	s.refused.Store(err == nil && resp.StatusCode == http.StatusUnauthorized)
	return resp, err
}

// token returns nil if nobody has signed in to this URL, or the sign-in was revoked.
func (a *authorizer) token(ctx context.Context) (*oauth2.Token, error) {
	a.renewing.Lock()
	defer a.renewing.Unlock()
	s := a.server
	var cred credential
	err := s.client.db.QueryRow(ctx, `SELECT credential FROM mcp_sign_ins WHERE server = $1 AND url = $2`, s.name, s.config.URL).Scan(db.JSON(&cred))
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read sign-in: %w", err)
	case cred.Token.Valid() || cred.Token.RefreshToken == "":
		return cred.Token, nil
	}
	app := oauth2.Config{ClientID: cred.ClientID, ClientSecret: cred.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: cred.TokenURL, AuthStyle: cred.AuthStyle}}
	cred.Token, err = app.TokenSource(ctx, cred.Token).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("renew sign-in: %w", err)
	}
	return cred.Token, s.save(context.WithoutCancel(ctx), cred)
}
