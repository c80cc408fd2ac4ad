package api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestAnAgentIsOverriddenAndReset(t *testing.T) {
	const head = "---\n# ours\nname: Chief\n---\n"
	c := apptest.Scripted(t, apptest.Options{Files: map[string]string{"agents/executive/soul.md": head}})
	if list := c.Get("/agents").List(); len(list) != 14 || list[0]["name"] != "executive" || list[0]["has_override"] != false {
		t.Fatalf("agents: %v", list)
	}
	before := c.Get("/agents/executive").Body
	got := c.Do("PATCH", "/agents/executive", apptest.Object{
		"prompt": "Be brief.", "model": "claude-opus-4-7", "instructions": "Use euros.", "role": "CEO", "use_deep_reasoning": true,
	}).Want(200).Object()
	if fmt.Sprint(got["overridden_fields"]) != "[instructions model prompt role use_deep_reasoning]" || got["model_default"] != "claude-sonnet-5-5" {
		t.Errorf("after the override: %v", got)
	}
	c.Ask("", "Hello")
	if r := apptest.LastRequest(c); r.Model != "claude-opus-4-7" || !strings.HasPrefix(r.SystemText(), "Be brief.\n\nUse euros.") {
		t.Errorf("the turn used %s with %.80q", r.Model, r.SystemText())
	}
	if got := c.Do("PATCH", "/agents/executive", `{"model": null}`).Want(200).Object(); got["model"] != "claude-sonnet-5-5" || got["role"] != "CEO" {
		t.Errorf("after resetting the model: %v", got)
	}
	c.Do("DELETE", "/agents/executive/override", nil).Want(204)
	soul, _ := os.ReadFile(filepath.Join(c.Home, "agents/executive/soul.md"))
	if after := c.Get("/agents/executive").Body; after != before || string(soul) != head {
		t.Errorf("after the reset: %s\nsoul.md: %q", after, soul)
	}
}

func TestAgentRoutesRefuse(t *testing.T) {
	c := apptest.Scripted(t, apptest.Options{}, llmtest.Fail(400, "no"))
	c.Do("GET", "/agents/nobody", nil).Want(404)
	c.Do("PATCH", "/agents/nobody", `{"role": "x"}`).Want(404)
	for _, body := range []string{`{"model": "not-a-model"}`, `{"model": "openai/gpt-5"}`, `{"instructions": "${env:CABINET_TOKEN}"}`} {
		c.Do("PATCH", "/agents/cfo", body).Want(400)
	}
	c.Do("PATCH", "/agents/cfo", apptest.Object{"instructions": strings.Repeat("x", 4001)}).Want(422)
	c.Do("POST", "/agents/cfo/test", `{"query": " "}`).Want(400)
	c.Do("POST", "/agents/cfo/test", `{"query": "Hello"}`).Want(502)
	_, team := c.Join("Ana", access.RoleTeam, people.Details{})
	team.Do("PATCH", "/agents/cfo", `{"prompt": "Mine."}`).Want(403)
	team.Do("POST", "/skills", `{"name": "x", "description": "x", "body": "x"}`).Want(403)
}

func TestATrialSavesNothing(t *testing.T) {
	c := apptest.Scripted(t, apptest.Options{}, llmtest.Text("Ahoy."))
	var models []string
	c.Get("/agents/models").Into(&models)
	got := c.Do("POST", "/agents/cfo/test", apptest.Object{"query": "Hello", "prompt": "Talk like a pirate.", "model": models[0]}).Want(200).Object()
	r := apptest.LastRequest(c)
	if got["response"] != "Ahoy." || r.Model != models[0] || !strings.HasPrefix(r.SystemText(), "Talk like") || c.Get("/agents/cfo").Object()["has_override"] != false {
		t.Errorf("got %v from %s with %.40q", got, r.Model, r.SystemText())
	}
}

func TestASkillAddedByRouteIsLoadedInTwoStages(t *testing.T) {
	c := apptest.Scripted(t, apptest.Options{}, llmtest.Call("load_skill", llmtest.Args{"name": "update"}).And("load_skill", llmtest.Args{"name": "web-fetch"}))
	draft := apptest.Object{"name": "update", "category": "board", "description": "Investor letters.", "when_to_use": "Monthly.", "body": "Open with cash."}
	c.Do("POST", "/skills", draft).Want(201)
	c.Do("POST", "/skills", draft).Want(409)
	draft["body"] = "Open with runway."
	if got := c.Do("PUT", "/skills/update", draft).Want(200).Object(); got["source"] != "company" || !strings.Contains(fmt.Sprint(got["used_by"]), "executive") {
		t.Errorf("skill: %v", got)
	}
	if got := c.Get("/skills/search?q=investor+letter&n=1").Body; !strings.Contains(got, `"name":"update"`) {
		t.Errorf("search: %s", got)
	}
	c.Ask("", "Write the update.")
	r := apptest.LastRequest(c)
	if system := r.SystemText(); !strings.Contains(system, "- update: Investor letters. Monthly.") || strings.Contains(system, "Open with runway") {
		t.Errorf("system text: %s", system)
	}
	if got := r.Results(); len(got) != 2 || got[0].Text != "Open with runway." || got[1].IsError {
		t.Errorf("results: %+v", got)
	}
	for name, want := range map[string]string{"update": "deleted", "web-fetch": "hidden"} {
		if got := c.Do("DELETE", "/skills/"+name, nil).Want(200).Object(); got["outcome"] != want {
			t.Errorf("deleting %s: %v", name, got)
		}
	}
	c.Do("GET", "/skills/update", nil).Want(404)
}

func TestWorkflowFileFollowsTheSoulAndIsKeptFromOutsiders(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep, Files: map[string]string{"agents/executive/workflow.md": "\uFEFFAsk Wagtail first.\r\n"}})
	c.Ask("", "Hello")
	if system := apptest.LastRequest(c).System; !strings.Contains(strings.Join(system, "\n"), "\nAsk Wagtail first.\n") {
		t.Errorf("system text = %q", system)
	}
	c.Write("agents/executive/workflow.md", "Ask Kestrel first.")
	c.Ask("", "Hello")
	apptest.MustHold(t, "the system text", apptest.LastRequest(c).SystemText(), true, "Ask Kestrel first.")
	_, contact := c.Join("Cy", access.RoleContact, people.Details{})
	contact.Ask("", "Hello")
	apptest.MustHold(t, "a contact's prompt", apptest.LastRequest(c).Prompt(), false, "Kestrel")
}
