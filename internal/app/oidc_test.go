package app_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// An issuer is an OpenID provider that insists on a registered client and address, PKCE, and codes used once.
type issuer struct {
	*httptest.Server
	mu       sync.Mutex
	callback string
	claims   apptest.Object
	codes    map[string]url.Values
}

func startIssuer(t *testing.T, now time.Time) *issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: "RS256"}}}
	i := &issuer{codes: map[string]url.Values{}}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mu.Lock()
		defer i.mu.Unlock()
		switch q := r.URL.Query(); r.URL.Path {
		case "/auth":
			if q.Get("client_id") != "cabinet" || q.Get("redirect_uri") != i.callback || q.Get("response_type") != "code" ||
				q.Get("scope") != "openid email" || q.Get("code_challenge_method") != "S256" || q.Get("state") == "" || q.Get("nonce") == "" {
				http.Error(w, "invalid_request", http.StatusBadRequest)
				return
			}
			code := rand.Text()
			i.codes[code] = q
			http.Redirect(w, r, i.callback+"?code="+code+"&state="+q.Get("state"), http.StatusFound)
		case "/token":
			asked := i.codes[r.PostFormValue("code")]
			delete(i.codes, r.PostFormValue("code"))
			if id, secret, _ := r.BasicAuth(); id != "cabinet" || secret != "client-secret" || r.PostFormValue("redirect_uri") != i.callback ||
				r.PostFormValue("grant_type") != "authorization_code" || oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != asked.Get("code_challenge") {
				api.WriteJSON(w, http.StatusBadRequest, apptest.Object{"error": "invalid_grant"})
				return
			}
			claims := apptest.Object{"iss": i.URL, "aud": "cabinet", "sub": "1", "exp": now.Add(time.Hour).Unix(), "nonce": asked.Get("nonce")}
			maps.Copy(claims, i.claims)
			text, _ := json.Marshal(claims)
			api.WriteJSON(w, http.StatusOK, apptest.Object{"access_token": "a", "token_type": "Bearer", "id_token": oidctest.SignIDToken(key, "k", "RS256", string(text))})
		default:
			keys.ServeHTTP(w, r)
		}
	}))
	keys.SetIssuer(i.URL)
	t.Cleanup(i.Close)
	return i
}

func TestOpenIDSignsInColleaguesWithAVerifiedAddress(t *testing.T) {
	now := time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	provider := startIssuer(t, now)
	c := apptest.Start(t, apptest.Options{Now: now, Settings: map[string]any{
		"gateway.oidc.issuer": provider.URL, "gateway.oidc.clientId": "cabinet", "gateway.oidc.clientSecret": "client-secret",
	}})
	c.Join("Ben", access.RoleTeam, people.Details{Email: "ben@acme.example"})
	c.Join("Guest", access.RoleContact, people.Details{Email: "guest@acme.example"})
	gone, _ := c.Join("Gone", access.RoleTeam, people.Details{Email: "gone@acme.example"})
	if err := c.App.People.Archive(t.Context(), gone.ID); err != nil {
		t.Fatal(err)
	}
	const welcome, failed, unknown = "/app", "/app/sign-in?problem=oidc", "/app/sign-in?problem=roster"
	for name, attempt := range map[string]struct {
		claims apptest.Object
		want   string
	}{
		"Google":            {apptest.Object{"email": "Ben@acme.example"}, welcome},
		"Microsoft":         {apptest.Object{"email_verified": nil, "xms_edov": true}, welcome},
		"unverified":        {apptest.Object{"email_verified": false}, unknown},
		"no word on it":     {apptest.Object{"email_verified": nil}, unknown},
		"a stranger":        {apptest.Object{"email": "who@acme.example"}, unknown},
		"a contact":         {apptest.Object{"email": "guest@acme.example"}, unknown},
		"archived":          {apptest.Object{"email": "gone@acme.example"}, unknown},
		"no address":        {apptest.Object{"email": ""}, unknown},
		"another client's":  {apptest.Object{"aud": "other"}, failed},
		"another issuer's":  {apptest.Object{"iss": "https://other.example"}, failed},
		"another sign-in's": {apptest.Object{"nonce": "other"}, failed},
		"expired":           {apptest.Object{"exp": now.Add(-time.Minute).Unix()}, failed},
	} {
		provider.mu.Lock()
		provider.callback, provider.claims = c.URL+"/auth/oidc/callback", apptest.Object{"email": "ben@acme.example", "email_verified": true}
		maps.Copy(provider.claims, attempt.claims)
		provider.mu.Unlock()
		jar, _ := cookiejar.New(nil)
		browser := http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
			if strings.HasPrefix(next.URL.Path, "/app") {
				return http.ErrUseLastResponse
			}
			return nil
		}}
		visit := func(path string) *http.Response {
			resp, err := browser.Get(c.URL + path)
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
			return resp
		}
		ended, in := visit("/auth/oidc").Header.Get("Location"), visit("/people/me").StatusCode == http.StatusOK
		if ended != attempt.want || in != (attempt.want == welcome) {
			t.Errorf("%s: ended at %q, signed in: %v", name, ended, in)
		}
	}
	if ended := c.Do("GET", "/auth/oidc/callback?code=x&state=", nil).Header.Get("Location"); ended != failed {
		t.Errorf("a callback that nobody began ended at %q", ended)
	}
}
