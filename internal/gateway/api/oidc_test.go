package api_test

import (
	"maps"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestOpenIDSignsInColleaguesWithAVerifiedAddress(t *testing.T) {
	now := time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	provider := apptest.StartIssuer(t, now)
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
		claims := apptest.Object{"email": "ben@acme.example", "email_verified": true}
		maps.Copy(claims, attempt.claims)
		provider.Expect(c, claims)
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
