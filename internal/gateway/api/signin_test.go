package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestEveryRouteWantsAToken(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	nobody := apptest.Client{T: t, URL: c.URL}
	if health := nobody.Get("/health").Object(); len(health) != 2 || health["status"] != "ok" {
		t.Errorf("health without a token = %v, want only status and version", health)
	}
	for path, methods := range c.Get("/openapi.json").Object()["paths"].(apptest.Object) {
		for method, op := range methods.(apptest.Object) {
			if op.(apptest.Object)["security"] != nil {
				nobody.Do(strings.ToUpper(method), strings.NewReplacer("{", "", "}", "").Replace(path), nil).Want(http.StatusUnauthorized)
			} else if path != "/health" && path != "/ready" {
				t.Errorf("%s %s is open to anyone", method, path)
			}
		}
	}
}

func TestOtherHostsAndSitesAreRefused(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"gateway.publicUrl": "https://cabinet.example"}})
	for header, want := range map[[2]string]int{
		{"Origin", "https://evil.example"}: 403, {"Origin", "null"}: 403, {"Origin", "http://127.0.0.1:1"}: 403, {"Host", "evil.example"}: 403,
		{"Origin", c.URL}: 200, {"Origin", "https://cabinet.example"}: 200, {"Host", "cabinet.example"}: 200, {"Host", "localhost:9"}: 200,
	} {
		if got := c.Do(http.MethodGet, "/sessions", nil, header[0], header[1]).Status; got != want {
			t.Errorf("%v: status %d, want %d", header, got, want)
		}
	}
}

// signInWith posts to a sign-in route as a browser does, and returns the session's cookie, if it got one.
func signInWith(c *apptest.Cabinet, route string, form url.Values) (cookie, location string) {
	browser := apptest.Client{T: c.T, URL: c.URL}
	r := browser.Do(http.MethodPost, route, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	cookie, _, _ = strings.Cut(r.Header.Get("Set-Cookie"), ";")
	return cookie, r.Header.Get("Location")
}

func linkCode(client apptest.Client) url.Values {
	link, _ := url.Parse(client.Do(http.MethodPost, "/auth/links", nil).Object()["url"].(string))
	return link.Query()
}

func TestASignInLinkWorksOnceAndNotForAPreview(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	browser, code := apptest.Client{T: t, URL: c.URL}, linkCode(c.Client)
	for _, method := range []string{http.MethodHead, http.MethodGet, http.MethodGet} {
		preview := browser.Do(method, "/auth/link?"+code.Encode(), nil).Want(http.StatusOK)
		if cookie := preview.Header.Get("Set-Cookie"); cookie != "" {
			t.Errorf("%s was given %s", method, cookie)
		}
	}
	cookie, _ := signInWith(c, "/auth/link", code)
	if again, _ := signInWith(c, "/auth/link", code); again != "" {
		t.Errorf("a second use was given %s", again)
	}
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusOK)
	browser.Do(http.MethodPost, "/auth/sign-out", nil, "Cookie", cookie)
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusUnauthorized)
}

func TestRevokingATokenEndsItsBrowsersAndStreams(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	person, tam := c.Join("Tam", access.RoleLeadership, people.Details{})
	typed, _ := signInWith(c, "/auth/token", url.Values{"token": {tam.Token}})
	linked, _ := signInWith(c, "/auth/link", linkCode(tam))
	alerts := tam.Stream(http.MethodGet, "/alerts/stream", nil)
	browsersGet := func(status int) {
		for _, cookie := range []string{typed, linked} {
			apptest.Client{T: t, URL: c.URL}.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(status)
		}
	}
	browsersGet(http.StatusOK)

	route := fmt.Sprintf("/people/%d/tokens", person.ID)
	var list struct{ Tokens []people.Token }
	c.Get(route).Into(&list)
	c.Do(http.MethodDelete, fmt.Sprint(route, "/", list.Tokens[0].ID), nil).Want(http.StatusNoContent)
	browsersGet(http.StatusUnauthorized)
	c.Clock.Advance(time.Second)
	c.Do(http.MethodPost, "/alerts", `{"source": "bank", "external_id": "1", "body": "Overdrawn"}`)
	if frames := alerts.Finish().Of("alert"); len(frames) > 0 {
		t.Errorf("the stream went on with %v", frames)
	}
}

func TestChangingAnOwnerTokenEndsItsBrowsers(t *testing.T) {
	const key, token = "gateway.wsToken", "first-token-0123456789abcdefghij"
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{key: token}})
	browser := apptest.Client{T: t, URL: c.URL}
	cookie, _ := signInWith(c, "/auth/token", url.Values{"token": {token}})
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusOK)
	if err := c.App.Config.Set(key, "other-token-0123456789abcdefghij"); err != nil {
		t.Fatal(err)
	}
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusUnauthorized)
}

func TestSigningInLeadsOnlyToCabinetsOwnPages(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	for next, want := range map[string]string{
		"/app/documents?q=rent": "/app/documents?q=rent", "": "/app", "//other.example/app/": "/app",
		"https://other.example/app/": "/app", `/app/../\other.example`: "/app",
	} {
		if _, got := signInWith(c, "/auth/token", url.Values{"token": {c.Token}, "next": {next}}); got != want {
			t.Errorf("%q leads to %q", next, got)
		}
	}
}

func TestWrongTokensAreLimitedWithoutLockingOutTheOwner(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Get("/sessions")
	var last int
	for i := range 21 {
		last = apptest.Client{T: t, URL: c.URL, Token: fmt.Sprint("guess", i)}.Do(http.MethodGet, "/sessions", nil).Status
	}
	c.Get("/sessions")
	if last != http.StatusTooManyRequests {
		t.Errorf("the 21st guess got %d, want 429", last)
	}
}

func TestConversationsBelongToTheirPerson(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	_, tam := c.Join("Tam", access.RoleTeam, people.Details{Email: "tam@acme.example"})
	c.Ask("mine", "Payroll is secret")
	if s := tam.Ask("mine", "What did they say?"); s.SessionID == "mine" {
		t.Error("a colleague joined someone else's conversation")
	}
	tam.Do(http.MethodGet, "/sessions/mine/messages", nil, "X-Caller-Email", "owner@acme.example").Want(http.StatusNotFound)
	tam.Do(http.MethodGet, "/audit/logs", nil).Want(http.StatusForbidden)
	c.Do(http.MethodGet, "/sessions/mine", nil, "X-Caller-Email", "Tam@Acme.example").Want(http.StatusNotFound)
	c.Do(http.MethodGet, "/sessions", nil, "X-Caller-Email", "who@else.example").Want(http.StatusForbidden)
}
