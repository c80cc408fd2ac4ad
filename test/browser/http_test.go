package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

func TestEveryPageHasThePolicyAndSurvivesAnOddAddress(t *testing.T) {
	for name, postgres := range map[string]bool{"sqlite": false, "postgres": true} {
		t.Run(name, func(t *testing.T) {
			c := fill(demoOn(t, postgres))
			const odd = "q=%25%27%22&page=99999999999999999999&version=-1&at=x&before=-1&run=x&show=x&since=x&turn=x&agent=..%2F&figure=%3Cb%3E"
			for _, address := range listings(c) {
				if policy := c.Get(address).Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") {
					t.Errorf("%s has the policy %q", address, policy)
				}
				path, _, _ := strings.Cut(address, "?")
				for _, changed := range []string{path + "?" + odd, path + "9999999999", path + "%00"} {
					if r := c.Do(http.MethodGet, changed, nil); r.Status >= 500 || strings.Contains(r.Body, "<b>") {
						t.Errorf("%s: status %d", changed, r.Status)
					}
				}
			}
		})
	}
}

func TestAnOpenPageDoesNotHoldUpAShutdown(t *testing.T) {
	c := demo(t)
	apptest.Client{T: t, URL: c.URL}.Do(http.MethodGet, "/app/changes?topics=alerts", nil).Want(http.StatusUnauthorized)
	changes := c.Stream(http.MethodGet, "/app/changes?topics=alerts", nil)
	c.Restart()
	if frames := fmt.Sprint(changes.Finish().Frames); frames != "[map[]]" && frames != "[]" {
		t.Errorf("the stream told %s", frames)
	}
}

func TestEveryListSaysWhatWouldFillIt(t *testing.T) {
	c := start(t, apptest.Options{})
	for _, path := range []string{
		"alerts", "workflows/runs", "workflows/teams", "schedules", "documents", "documents?q=x", "documents/review", "decisions", "decisions/initiatives",
		"decisions/commitments", "decisions/advice", "decisions/notes", "company", "spend", "audit?q=x", "settings/approvals", "settings/tokens",
	} {
		if !strings.Contains(c.Get("/app/"+path).Body, `class="empty"`) {
			t.Errorf("%s has no empty state", path)
		}
	}
}

func TestPagesTellWhatIsSoNow(t *testing.T) {
	c := busyDemo(t)
	c.Write("workflows/price_review.yaml", gated)
	set(c, "budget.runUsd", 7)
	for path, texts := range map[string][]string{
		"/app":                  {"Waiting for you", "call Ruth Ellery today", "Halden is talking to Polarmetric", "Send the board pack", "of $20.00"},
		"/app/decisions":        {"Replaced by", "Replaces", "Four leads and no contract"},
		"/app/architecture":     {"Price review", "pauses and asks at $7.00", "Chief Financial Officer"},
		"/app/agents/executive": {"a seasoned operator", "Claude Sonnet", "Scheduling"},
	} {
		page := c.Get(path).Body
		for _, text := range texts {
			if !strings.Contains(page, text) {
				t.Errorf("%s does not say %q", path, text)
			}
		}
	}
}

func TestEachArchitectureSectionHasItsRoutes(t *testing.T) {
	c := demo(t)
	var list struct{ Sections []struct{ ID, Title string } }
	c.Get("/architecture/sections").Into(&list)
	page := c.Get("/app/architecture").Body
	for _, section := range list.Sections {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			written := c.Do(method, "/architecture/sections/"+section.ID, nil).Want(http.StatusOK).Object()
			if written["markdown"] == "" || written["title"] != section.Title || !strings.Contains(page, "<h2>"+section.Title+"</h2>") {
				t.Errorf("%s of %s gives %v", method, section.ID, written)
			}
		}
	}
	if len(list.Sections) < 9 {
		t.Errorf("the sections are %v", list.Sections)
	}
}
