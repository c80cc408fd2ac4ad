package api_test

import (
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestAPastedKeyIsTestedSavedAndNeverShown(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	if shown := c.Get("/models"); shown.Object()["connected"] != false || !strings.Contains(shown.Body, "needs ANTHROPIC_API_KEY") {
		t.Errorf("before: %s", shown.Body)
	}
	connect := func(client apptest.Client, key string) apptest.Response {
		return client.Do(http.MethodPost, "/models/connect", apptest.Object{"provider": "anthropic", "api_key": key, "base_url": c.Model.URL})
	}
	_, leader := c.Join("Lee", access.RoleLeadership, people.Details{})
	connect(leader, llmtest.Key).Want(http.StatusForbidden)
	refused := connect(c.Client, llmtest.BadKey).Want(http.StatusBadRequest)
	accepted := connect(c.Client, llmtest.Key).Want(http.StatusOK)
	if o := accepted.Object(); o["connected"] != true || o["model"] != "anthropic/claude-sonnet-5-5" || len(c.Model.Requests()) != 1 {
		t.Errorf("after %d calls: %s", len(c.Model.Requests()), accepted.Body)
	}
	if answer := c.Ask("", "Hello").Text; answer != "Noted." {
		t.Errorf("without a restart, the answer is %q", answer)
	}
	c.Restart()
	after := leader.Get("/models")
	if all := refused.Body + accepted.Body + after.Body + c.Get("/audit/logs").Body; after.Object()["connected"] != true || strings.Contains(all, "sk-llmtest") {
		t.Errorf("shown: %s", all)
	}
}

func TestALocalServerIsFoundAndAnswers(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	for _, name := range []string{"ollama", "llamacpp"} {
		if err := c.App.Config.Set("providers."+name+".baseUrl", c.Model.BaseURL(name)); err != nil {
			t.Fatal(err)
		}
	}
	if found := c.Do(http.MethodPost, "/models/detect", nil).Want(http.StatusOK); strings.Count(found.Body, llmtest.LocalModel) != 2 {
		t.Errorf("found %s", found.Body)
	}
	c.Do(http.MethodPost, "/models/connect", apptest.Object{"provider": "ollama"}).Want(http.StatusOK)
	if s := c.Ask("", "Hello"); s.Text != "Noted." || s.Of("done")[0]["cost_usd"] != 0.0 {
		t.Errorf("frames: %v", s.Frames)
	}
}

func TestAFallbackContinuesFromTheRecordedResult(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Settings: map[string]any{"defaultFallback": "claude-sonnet-4-6"},
		Script: func(r llmtest.Request) llmtest.Reply {
			switch {
			case len(r.Results()) == 0:
				return llmtest.Reply{Thinking: "A sum."}.And("calculate", llmtest.Args{"expression": "6*7"})
			case r.Model == "claude-sonnet-5-5":
				return llmtest.Reply{Text: "It is", Status: 529, Message: "Overloaded"}
			}
			return llmtest.Text("Done.")
		},
		Background: llmtest.Sequence(llmtest.Text("A title")),
	})
	s := c.Ask("", "What is six times seven?")
	if calls := c.Turns(); s.Text != "Done." || len(s.Of("restart")) != 3 || len(calls) != 5 || len(calls[4].Results()) != 1 {
		t.Errorf("%d calls, frames %v", len(calls), s.Frames)
	}
}

func TestUsageReport(t *testing.T) {
	opts := apptest.Options{
		Now:      time.Date(2026, time.March, 1, 15, 0, 0, 0, time.UTC), // midnight in Tokyo
		Settings: map[string]any{"timezone": "Asia/Tokyo"},
		Script:   llmtest.Sequence(llmtest.Reply{Text: "Noted.", Usage: &llm.Usage{Input: 10_000, CacheRead: 90_000, Output: 100}}),
	}
	apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
		tess, member := c.Join("Tess", access.RoleTeam, people.Details{})
		_, err := c.App.Models.Complete(t.Context(), llm.Request{
			Models: []string{"claude-sonnet-5-5"}, Account: llm.Account{Agent: "cfo", PersonID: tess.ID, Cause: "chat"},
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var got struct {
			Totals   api.UsageRow
			ByDay    []api.UsageRow `json:"by_day"`
			ByAgent  []api.UsageRow `json:"by_agent"`
			ByPerson []api.UsageRow `json:"by_person"`
			BySource []api.UsageRow `json:"by_source"`
			Budget   budget.Status
		}
		for _, path := range []string{"/usage?since=2026-03-02&until=2026-03-02", "/audit/usage?until=2026-03-01T15:00:00Z"} {
			answer := c.Get(path)
			answer.Into(&got)
			if got.Totals.CostUSD != 0.03 || got.Totals.CacheRate != 0.9 || got.ByDay[0].Day != "2026-03-02" || got.ByAgent[0].Agent != "cfo" ||
				got.ByPerson[0].Person != "Tess" || got.BySource[0].Source != "chat" || got.Budget.Day.LimitUSD != 20 || math.Abs(got.Budget.ProjectedUSD-0.93) > 1e-6 {
				t.Errorf("%s: %s", path, answer.Body)
			}
			member.Do(http.MethodGet, path, nil).Want(http.StatusForbidden)
		}
		c.Get("/usage?until=2026-03-01").Into(&got)
		if got.Totals.Calls != 0 || got.ByDay == nil {
			t.Errorf("the day before: %+v", got)
		}
		c.Do(http.MethodGet, "/usage?since=yesterday", nil).Want(http.StatusUnprocessableEntity)
	})
}
