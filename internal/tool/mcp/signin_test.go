package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A guarded server wants PKCE, gives a first token that is already stale, and takes each refresh token once.
type guarded struct {
	mu        sync.Mutex
	challenge string
	issued    int
	mcp       http.Handler
}

func (g *guarded) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	base := "http://" + r.Host
	reply := func(status int, body args) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	switch r.URL.Path {
	case "/resource":
		reply(200, args{"resource": base + "/mcp", "authorization_servers": []string{base}})
	case "/.well-known/oauth-authorization-server":
		reply(200, args{
			"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token", "registration_endpoint": base + "/register",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	case "/register":
		reply(201, args{"client_id": "client", "token_endpoint_auth_method": "none"})
	case "/token":
		first := r.FormValue("code") == "code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == g.challenge
		if !first && r.FormValue("refresh_token") != fmt.Sprint("refresh", g.issued) {
			reply(400, args{"error": "invalid_grant"})
			return
		}
		g.issued++
		reply(200, args{
			"access_token": fmt.Sprint("access", g.issued), "refresh_token": fmt.Sprint("refresh", g.issued), "token_type": "Bearer",
			"expires_in": map[bool]int{true: 1, false: 3600}[first],
		})
	default:
		if r.Header.Get("Authorization") != "Bearer access2" {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+base+`/resource"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		g.mcp.ServeHTTP(w, r)
	}
}

func TestSignInIsRenewedAndOutlivesTheConnection(t *testing.T) {
	g := &guarded{mcp: streamable(newServer(nil), true)}
	f := connect(t, map[string]config.MCPServer{"s": overHTTP(t, g)})
	if got := f.use(true, "echo", nil).Shown(); !strings.Contains(got, "wants a sign-in") {
		t.Errorf("before the sign-in: %s", got)
	}
	address, err := f.StartSignIn(t.Context(), "s", "http://127.0.0.1/callback")
	if err != nil {
		t.Fatal(err)
	}
	page, _ := url.Parse(address)
	g.mu.Lock()
	g.challenge = page.Query().Get("code_challenge")
	g.mu.Unlock()
	state := page.Query().Get("state")
	for i, tt := range []struct {
		state string
		want  error
	}{{"guessed", fault.ErrNotFound}, {state, nil}, {state, fault.ErrNotFound}} {
		if err := f.FinishSignIn(t.Context(), tt.state, "code", ""); !errors.Is(err, tt.want) {
			t.Fatalf("callback %d: error = %v, want %v", i, err, tt.want)
		}
	}
	for range 2 {
		if got := f.use(true, "echo", nil).Shown(); !strings.Contains(got, "got {}") {
			t.Errorf("after the sign-in: %s", got)
		}
		f.Close()
	}
}
