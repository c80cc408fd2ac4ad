package mcp

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const signInTimeout = 10 * time.Minute

// A signIn is an OAuth flow that waits for the browser to come back.
type signIn struct {
	page   chan string
	answer chan *auth.AuthorizationResult
	done   chan error
}

// StartSignIn returns the page at which a person lets Cabinet use the server.
// That page sends the browser on to callback, whose handler calls FinishSignIn.
func (c *Client) StartSignIn(ctx context.Context, name, callback string) (string, error) {
	s, err := c.server(name)
	if err != nil {
		return "", err
	}
	if s.config.URL == "" {
		return "", fault.Invalid("The service %s is a program on this machine, and signs in by itself. See its own instructions.", name)
	}
	flow := &signIn{page: make(chan string, 1), answer: make(chan *auth.AuthorizationResult, 1), done: make(chan error, 1)}
	go func() {
		ctx, done := c.within(context.WithoutCancel(ctx), signInTimeout)
		defer done()
		flow.done <- s.authorize(ctx, callback, flow)
	}()
	select {
	case page := <-flow.page:
		return page, nil
	case <-flow.done: //nolint:errcheck // its text can quote the server, or a URL with a key in it
		return "", fault.Unavailable("The sign-in to %s could not start. Check its url; if it does not register clients by itself, set mcp.servers.%s.oauth.clientId.", name, name)
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// FinishSignIn takes the query of the callback. Its state, good for one use, proves who started the flow.
func (c *Client) FinishSignIn(ctx context.Context, state, code, issuer string) error {
	flow := c.takeSignIn(state)
	if flow == nil {
		return fault.NotFound("This sign-in is unknown or has expired. Start it again.")
	}
	flow.answer <- &auth.AuthorizationResult{Code: code, State: state, Iss: issuer}
	select {
	case err := <-flow.done:
		if err != nil {
			return fault.Unavailable("The sign-in was declined or could not be completed. Start it again.")
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) takeSignIn(state string) *signIn {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.signIns, state)
	return c.signIns[state]
}

func (c *Client) awaitBrowser(ctx context.Context, flow *signIn, address string) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if page.Host == "accounts.google.com" { // which gives a refresh token only when asked in this way
		page.RawQuery += "&access_type=offline&prompt=consent"
	}
	state := page.Query().Get("state")
	c.mu.Lock()
	c.signIns[state] = flow
	c.mu.Unlock()
	defer c.takeSignIn(state)
	flow.page <- page.String()
	select {
	case answer := <-flow.answer:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *server) authorize(ctx context.Context, callback string, flow *signIn) error {
	client := &http.Client{Timeout: 30 * time.Second}
	options := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: callback, RequestRefreshToken: true, Client: client,
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return s.client.awaitBrowser(ctx, flow, args.URL)
		},
		NewTokenSource: func(_ context.Context, app *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), s.save(ctx, credential{app.ClientID, app.ClientSecret, app.Endpoint.TokenURL, app.Endpoint.AuthStyle, token})
		},
	}
	own := s.config.OAuth
	if len(own.Scopes) > 0 {
		options.ScopeFilter = func([]string) []string { return own.Scopes }
	}
	if own.ClientID == "" {
		options.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Cabinet", RedirectURIs: []string{callback}, GrantTypes: []string{"authorization_code", "refresh_token"}, TokenEndpointAuthMethod: "none",
		}}
	} else {
		options.PreregisteredClient = &oauthex.ClientCredentials{ClientID: own.ClientID}
		if own.ClientSecret != "" {
			options.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: own.ClientSecret}
		}
	}
	handler, err := auth.NewAuthorizationCodeHandler(options)
	if err != nil {
		return err
	}
	// The refusal of a bare request says where to sign in. Without one, the SDK tries the well-known addresses.
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.config.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	resp.StatusCode = http.StatusUnauthorized
	return handler.Authorize(ctx, req, resp)
}
