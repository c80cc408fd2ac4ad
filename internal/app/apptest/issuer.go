package apptest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/gateway/api"
)

// LoginHost is where an Issuer asks a browser's user, so that they come back from another site, as in life.
// The browser has to resolve it to the loopback address.
const LoginHost = "login.test"

// An Issuer is an OpenID provider that insists on a registered client and address, PKCE, and codes used once.
type Issuer struct {
	*httptest.Server
	mu       sync.Mutex
	callback string
	claims   Object
	codes    map[string]url.Values
}

// StartIssuer runs one until the test ends. Its client is "cabinet", with the secret "client-secret".
func StartIssuer(t *testing.T, now time.Time) *Issuer {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: "RS256"}}}
	i := &Issuer{codes: map[string]url.Values{}}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mu.Lock()
		defer i.mu.Unlock()
		q := r.URL.Query()
		switch r.URL.Path {
		case "/auth":
			if q.Get("client_id") != "cabinet" || q.Get("redirect_uri") != i.callback || q.Get("response_type") != "code" ||
				q.Get("scope") != "openid email" || q.Get("code_challenge_method") != "S256" || q.Get("state") == "" || q.Get("nonce") == "" {
				http.Error(w, "invalid_request", http.StatusBadRequest)
				return
			}
			code := rand.Text()
			i.codes[code] = q
			back := i.callback + "?code=" + code + "&state=" + q.Get("state")
			if strings.Contains(r.Header.Get("Accept"), "text/html") {
				back = strings.Replace(i.URL, "127.0.0.1", LoginHost, 1) + "/consent?back=" + url.QueryEscape(back)
			}
			http.Redirect(w, r, back, http.StatusFound)
		case "/consent":
			fmt.Fprintf(w, `<!DOCTYPE html><a href="%s">Allow</a>`, html.EscapeString(q.Get("back")))
		case "/token":
			asked := i.codes[r.PostFormValue("code")]
			delete(i.codes, r.PostFormValue("code"))
			if id, secret, _ := r.BasicAuth(); id != "cabinet" || secret != "client-secret" || r.PostFormValue("redirect_uri") != i.callback ||
				r.PostFormValue("grant_type") != "authorization_code" || oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != asked.Get("code_challenge") {
				api.WriteJSON(w, http.StatusBadRequest, Object{"error": "invalid_grant"})
				return
			}
			claims := Object{"iss": i.URL, "aud": "cabinet", "sub": "1", "exp": now.Add(time.Hour).Unix(), "nonce": asked.Get("nonce")}
			maps.Copy(claims, i.claims)
			text, _ := json.Marshal(claims)
			api.WriteJSON(w, http.StatusOK, Object{"access_token": "a", "token_type": "Bearer", "id_token": oidctest.SignIDToken(key, "k", "RS256", string(text))})
		default:
			keys.ServeHTTP(w, r)
		}
	}))
	keys.SetIssuer(i.URL)
	t.Cleanup(i.Close)
	return i
}

// Expect registers a Cabinet, and sets what the next ID tokens claim.
func (i *Issuer) Expect(c *Cabinet, claims Object) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.callback, i.claims = c.URL+"/auth/oidc/callback", claims
}
