package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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

func TestASignInLinkWorksOnce(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	browser := apptest.Client{T: t, URL: c.URL}
	link := strings.TrimPrefix(c.Do(http.MethodPost, "/auth/links", nil).Object()["url"].(string), c.URL)
	cookie := browser.Do(http.MethodGet, link, nil).Header.Get("Set-Cookie")
	if !strings.Contains(cookie, "HttpOnly") || browser.Do(http.MethodGet, link, nil).Header.Get("Set-Cookie") != "" {
		t.Fatalf("first cookie %q; a second use must give none", cookie)
	}
	cookie, _, _ = strings.Cut(cookie, ";")
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusOK)
	browser.Do(http.MethodPost, "/auth/sign-out", nil, "Cookie", cookie)
	browser.Do(http.MethodGet, "/sessions", nil, "Cookie", cookie).Want(http.StatusUnauthorized)
}

func TestWrongTokensAreLimitedWithoutLockingOutTheOwner(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Get("/sessions")
	var last int
	for i := range 21 {
		last = apptest.Client{T: t, URL: c.URL, Token: fmt.Sprint("guess", i)}.Do(http.MethodGet, "/sessions", nil).Status
	}
	if c.Get("/sessions"); last != http.StatusTooManyRequests {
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
