package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// These tests are about what programs and .env files written for Open Executive rely on.

func TestTheAdminTokenOnlyCancelsActions(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Env: []string{"SCHEDULED_ADMIN_TOKEN=only-for-cancelling"}})
	action := c.Do("POST", "/scheduled", apptest.Object{"intent_text": "Call the bank", "run_at": "2030-01-01T09:00:00Z"}).Want(201).Object()
	path, outsider := fmt.Sprint("/scheduled/", action["id"]), c.Client
	outsider.Token = ""
	outsider.Do("GET", path, nil, "X-Admin-Token", "only-for-cancelling").Want(401)
	outsider.Do("DELETE", path, nil, "X-Api-Key", "only-for-cancelling").Want(401)
	outsider.Do("DELETE", path, nil, "X-Admin-Token", "wrong").Want(401)
	if got := outsider.Do("DELETE", path, nil, "X-Admin-Token", "only-for-cancelling").Want(200).Object(); got["status"] != "cancelled" {
		t.Errorf("the action is %v", got["status"])
	}
}

func TestAnAssertedCallerIsNotTakenForTheOwner(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Env: []string{"CALLER_ASSERTION_PUBLIC_KEYS=k"}})
	c.Do("GET", "/people/me", nil, "X-Caller-Assertion", "signed").Want(401)
	if warnings := fmt.Sprint(c.App.Config.Warnings()); !strings.Contains(warnings, "CALLER_ASSERTION_PUBLIC_KEYS") {
		t.Errorf("warnings = %s", warnings)
	}
}

func TestTheProfileMayLieElsewhere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "acme.yaml")
	if err := os.WriteFile(path, []byte("company:\n  name: Acme\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := apptest.Start(t, apptest.Options{Env: []string{"COMPANY_PROFILE_PATH=" + path}})
	c.Do("PATCH", "/company-profile", apptest.Object{"stage": "Seed"}).Want(200)
	if text, err := os.ReadFile(path); err != nil || !strings.Contains(string(text), "stage: Seed") {
		t.Errorf("the file holds %q, %v", text, err)
	}
	c = apptest.Start(t, apptest.Options{Env: []string{"COMPANY_PROFILE_PATH=./data/p.yaml"}, Files: map[string]string{"data/p.yaml": "name: Near"}})
	if got := c.Get("/company-profile").Object()["name"]; got != "Near" {
		t.Errorf("a relative path gave %v", got)
	}
}

func TestErrorsHaveOpenExecutivesShape(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Env: []string{"BACKEND_ALLOWED_ORIGINS=http://a.test, http://b.test/"}})
	for _, tt := range []struct {
		method, path string
		body         any
		status       int
		detail       string
	}{
		{"POST", "/chat", apptest.Object{"session_id": nil}, 422, "[map[loc:[body message] msg:this is required type:missing]]"},
		{"POST", "/chat", nil, 422, "[map[loc:[body] msg:request body is required type:missing]]"},
		{"GET", "/audit/logs?limit=0", nil, 422, "[map[loc:[query limit] msg:expected number >= 1 type:value_error]]"},
		{"GET", "/audit/sessions/a%20b", nil, 400, "That is not a session id. GET /sessions lists them."},
		{"POST", "/webhook/google-chat", apptest.Object{}, 503, "This channel is not set up."},
		{"GET", "/nowhere", nil, 404, "Not Found"},
		{"PUT", "/chat", nil, 405, "Method Not Allowed"},
	} {
		if got := fmt.Sprint(c.Do(tt.method, tt.path, tt.body).Want(tt.status).Object()["detail"]); got != tt.detail {
			t.Errorf("%s %s: detail = %s, want %s", tt.method, tt.path, got, tt.detail)
		}
	}
	c.Do("OPTIONS", "/chat", nil, "Origin", "http://b.test").Want(http.StatusNoContent)
}

func TestHealthCountsSkills(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Files: map[string]string{"skills/memo/SKILL.md": "---\nname: memo\ndescription: Write a memo.\n---\nBe brief.\n"}})
	health := c.Get("/health").Object()
	if bundled, _ := health["builtin_skills"].(float64); bundled == 0 || health["company_skills"] != 1.0 {
		t.Errorf("health = %v", health)
	}
}

func TestDebugEventsSayHowATurnEnded(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Script:     llmtest.Sequence(llmtest.Text("Yes."), llmtest.Fail(400, "no")),
		Background: func(llmtest.Request) llmtest.Reply { return llmtest.Text("A title") },
	})
	var kinds []any
	for range 2 {
		for _, e := range c.Ask("s", "Well?").Finish().Of("debug_event") {
			kinds = append(kinds, e["kind"])
		}
	}
	if diff := cmp.Diff([]any{"turn_accepted", "turn_complete", "turn_accepted", "turn_error"}, kinds); diff != "" {
		t.Error(diff)
	}
}

func TestTheAuditLogListsTheTypesThatItHolds(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Do("POST", "/company-profile", apptest.Object{"name": "Acme"}).Want(201)
	c.Do("POST", "/people", apptest.Object{"full_name": "Bo"}).Want(201)
	var page struct {
		Items []struct {
			Type string `json:"event_type"`
		}
		Types []string `json:"event_types"`
	}
	c.Get("/audit/logs").Into(&page)
	if len(page.Items) < 2 {
		t.Fatalf("the log has %v", page.Items)
	}
	for _, item := range page.Items {
		if !slices.Contains(page.Types, item.Type) {
			t.Errorf("event_types lacks %s", item.Type)
		}
	}
}

func TestASnoozeWithoutAnOffsetIsUTC(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	path := fmt.Sprint("/alerts/", c.Do("POST", "/alerts", apptest.Object{"source": "bank", "external_id": "1", "subject": "Low"}).Want(202).Object()["id"])
	apptest.Until(t, "the alert is listed", func() bool { return c.Get(path).Object()["status"] == "unread" })
	until := c.Clock.Now().UTC().AddDate(0, 0, 2).Format("2006-01-02T15:04:05")
	if got := c.Do("POST", path+"/snooze", apptest.Object{"until": until}).Want(200).Object()["snoozed_until"]; got != until+".000000+00:00" {
		t.Errorf("snoozed until %v, want %s", got, until)
	}
}

func TestMemoriesCanBePosted(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, colleague := c.Join("Bo", access.RoleTeam, people.Details{})
		for kind, body := range map[string]apptest.Object{
			"decisions": {"domain": "finance", "summary": "Raise prices"}, "initiatives": {"title": "Pricing"},
			"advice": {"query_summary": "When?", "advice_summary": "In May"}, "commitments": {"summary": "Tell customers", "due_date": "2027-05-01"},
		} {
			path := "/memories/" + kind
			c.Do("POST", path, apptest.Object{}).Want(422)
			colleague.Do("POST", path, body).Want(403)
			c.Do("POST", path, body).Want(201)
			c.Do("POST", path, body).Want(201)
			stored := c.Get(path).List()
			if len(stored) != 1 || len(colleague.Get(path).List()) != 0 {
				t.Fatalf("%s = %v, want one that only leadership sees", kind, stored)
			}
			for field, want := range body {
				if stored[0][field] != want {
					t.Errorf("%s: %s = %v, want %v", kind, field, stored[0][field], want)
				}
			}
		}
	})
}
