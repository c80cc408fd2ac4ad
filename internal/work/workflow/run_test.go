package workflow_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

const diamond = `
inputs:
  - {name: topic, required: true, minLength: 3}
  - {name: extra}
steps:
  - {id: left, agent: cfo, prompt: "Cost {{topic}}."}
  - {id: right, agent: cmo, prompt: Sell it.}
  - {id: optional, when: extra, prompt: More.}
  - {id: join, agent: cso, needs: [left, right, optional], prompt: Weigh both.}
`

func with(file string, script llmtest.Script) apptest.Options {
	return apptest.Options{Script: script, Files: map[string]string{"workflows/job.yaml": file}}
}

// begin starts the workflow "job", and returns the path of its run.
func begin(c apptest.Client, query ...string) string {
	c.T.Helper()
	answer := c.Do(http.MethodPost, "/workflows/job/runs?stream=false"+strings.Join(query, ""), apptest.Object{"topic": "a price of $49"})
	return fmt.Sprint("/workflows/runs/", answer.Want(http.StatusOK).Object()["run_id"])
}

// rest waits until a run has stopped moving.
func rest(c apptest.Client, run string) (detail api.RunDetail) {
	c.T.Helper()
	c.Stream(http.MethodGet, run+"/events", nil).Finish()
	c.Get(run).Into(&detail)
	return detail
}

func want(t testing.TB, r api.RunDetail, states string) {
	t.Helper()
	got := string(r.Status) + ":"
	for _, s := range r.Steps {
		got += " " + string(s.Status)
	}
	if got != states {
		t.Fatalf("the run is %q, want %q: %+v", got, states, r.Steps)
	}
}

func calls(c *apptest.Cabinet, step string) (n int) {
	for _, r := range c.Model.Requests() {
		if stepOf(r) == step {
			n++
		}
	}
	return n
}

func TestIndependentStepsRunTogetherAndAClientCanAttachAgain(t *testing.T) {
	apptest.Each(t, with(diamond, nil), func(t *testing.T, c *apptest.Cabinet) {
		release := make(chan struct{})
		c.SetScript(func(r llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: writer(r).Text, Wait: release} })
		first := c.Stream(http.MethodPost, "/workflows/job/runs", apptest.Object{"topic": "a launch"})
		run := fmt.Sprint("/workflows/runs/", first.Next("run_created")["run_id"])
		first.Close()
		apptest.Until(t, "both steps to be at the model", func() bool { return calls(c, "left") == 1 && calls(c, "right") == 1 })
		close(release)
		again := c.Stream(http.MethodGet, run+"/events", nil).Finish()
		if len(again.Of("step_start")) != 6 || len(again.Of("step_done")) != 6 || len(again.Of("artifact")) != 1 || len(again.Of("done")) != 1 {
			t.Errorf("events = %v", again.Frames)
		}
		want(t, rest(c.Client, run), "done: completed completed completed skipped completed completed")
	})
}

func TestARetryRunsOnlyWhatFailed(t *testing.T) {
	apptest.Each(t, with(diamond, nil), func(t *testing.T, c *apptest.Cabinet) {
		c.SetScript(func(r llmtest.Request) llmtest.Reply {
			if stepOf(r) == "left" {
				return llmtest.Fail(http.StatusBadRequest, "refused")
			}
			return writer(r)
		})
		run := begin(c.Client)
		want(t, rest(c.Client, run), "error: completed failed completed skipped cancelled cancelled")
		c.SetScript(writer)
		c.Do(http.MethodPost, run+"/retry", nil).Want(http.StatusOK)
		want(t, rest(c.Client, run), "done: completed completed completed skipped completed completed")
		if calls(c, "right") != 1 || calls(c, "join") != 1 {
			t.Errorf("right ran %d times and join %d", calls(c, "right"), calls(c, "join"))
		}
		c.Do(http.MethodPost, run+"/retry", nil).Want(http.StatusConflict)
		c.Do(http.MethodDelete, run, nil).Want(http.StatusOK)
		c.Do(http.MethodGet, run, nil).Want(http.StatusNotFound)
	})
}

func TestStoppingARunEndsItsModelCalls(t *testing.T) {
	var ended atomic.Int32
	c := apptest.Start(t, with(diamond, func(r llmtest.Request) llmtest.Reply {
		<-r.Context.Done()
		ended.Add(1)
		return llmtest.Text("Too late.")
	}))
	run := begin(c.Client)
	c.Model.Await(t.Context(), 2)
	c.Do(http.MethodPost, run+"/stop", nil).Want(http.StatusOK)
	apptest.Until(t, "both calls to end", func() bool { return ended.Load() == 2 })
	want(t, rest(c.Client, run), "stopped: completed cancelled cancelled skipped cancelled cancelled")
}

func TestAStepFailsAtItsTimeLimit(t *testing.T) {
	c := apptest.Start(t, with("steps: [{id: slow, timeout: 5s, prompt: Think.}]", func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Hm", Stall: true}
	}))
	run := begin(c.Client)
	c.Model.Await(t.Context(), 1)
	c.Clock.Advance(6 * time.Second)
	r := rest(c.Client, run)
	want(t, r, "error: failed cancelled")
	if !strings.Contains(*r.Error, "time limit") {
		t.Errorf("error = %q", *r.Error)
	}
}

const gated = `
steps:
  - {id: draft, prompt: Draft.}
  - {id: gate, needs: draft, signOff: "Is the draft right?"}
`

func TestASignOffWaitsForDaysAndAcrossARestart(t *testing.T) {
	apptest.Each(t, with(gated, writer), func(t *testing.T, c *apptest.Cabinet) {
		approved, rejected, ignored := begin(c.Client), begin(c.Client), begin(c.Client)
		for _, run := range []string{approved, rejected, ignored} {
			want(t, rest(c.Client, run), "awaiting_human: completed awaiting_approval blocked")
		}
		skip(c, 5*24*time.Hour)
		c.Do(http.MethodPost, approved+"/decision", apptest.Object{"decision": "approve"}).Want(http.StatusOK)
		want(t, rest(c.Client, approved), "done: completed completed completed")
		c.Do(http.MethodPost, approved+"/decision", apptest.Object{"decision": "approve"}).Want(http.StatusConflict)
		c.Do(http.MethodPost, rejected+"/decision", apptest.Object{"decision": "reject"}).Want(http.StatusOK)
		want(t, rest(c.Client, rejected), "error: completed failed cancelled")
		skip(c, 3*24*time.Hour)
		apptest.Until(t, "the request to expire", func() bool { return c.Get(ignored).Object()["status"] == "timed_out" })
		if n := len(c.Model.Requests()); n != 4 {
			t.Errorf("%d model calls, want three drafts and one document", n)
		}
	})
}

func TestARunPausesAtItsBudgetUntilTheOwnerLetsItGoOn(t *testing.T) {
	const chain = "steps: [{id: one, prompt: A.}, {id: two, needs: one, prompt: B.}]"
	apptest.Each(t, with(chain, func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: writer(r).Text, Usage: &llm.Usage{Output: 120_000}}
	}), func(t *testing.T, c *apptest.Cabinet) {
		_, colleague := c.Join("Lee", access.RoleLeadership, people.Details{})
		colleague.Do(http.MethodPost, "/workflows/job/runs?budget_usd=500", "{}").Want(http.StatusForbidden)
		run := begin(colleague, "&budget_usd=1")
		want(t, rest(colleague, run), "paused: completed paused blocked")
		colleague.Do(http.MethodPost, run+"/resume", nil).Want(http.StatusForbidden)
		c.Do(http.MethodPost, run+"/resume", nil).Want(http.StatusOK)
		r := rest(colleague, run)
		want(t, r, "done: completed completed completed")
		if calls(c, "one") != 1 || calls(c, "two") != 1 || r.CostUSD <= 1 {
			t.Errorf("%d calls that cost $%v", len(c.Model.Requests()), r.CostUSD)
		}
	})
}

func TestARunSeesOnlyWhatItsStarterMay(t *testing.T) {
	c := apptest.Start(t, with("steps: [{id: pay, search: salaries, prompt: Report.}]", writer))
	c.Upload("pay.md", "Salaries: the zebrafish bonus is secret.").Want(http.StatusOK)
	_, junior := c.Join("Sam", access.RoleTeam, people.Details{})
	rest(junior, begin(junior))
	if strings.Contains(c.Model.Requests()[0].Prompt(), "zebrafish") {
		t.Error("a team member's run read a leadership document")
	}
	run := begin(c.Client)
	rest(c.Client, run)
	if !strings.Contains(c.Model.Requests()[2].Prompt(), "zebrafish") {
		t.Error("the owner's run did not read it")
	}
	for _, path := range []string{"", "/events", "/document", "/versions", "/download"} {
		junior.Do(http.MethodGet, run+path, nil).Want(http.StatusNotFound)
	}
	junior.Do(http.MethodDelete, run, nil).Want(http.StatusNotFound)
	junior.Do(http.MethodPost, "/workflows/weekly_review/runs", "{}").Want(http.StatusForbidden)
}

func TestBadRequestsStartNothing(t *testing.T) {
	opts := with(diamond, nil)
	opts.NoModel, opts.Files["workflows/broken.yaml"] = true, "steps:\n  - id: a\n    promt: x\n"
	c := apptest.Start(t, opts)
	for _, test := range []struct {
		name, body string
		status     int
		says       string
	}{
		{"job", `{"topic":`, http.StatusBadRequest, "JSON"},
		{"job", `{"topik":"pricing"}`, http.StatusUnprocessableEntity, "no such input"},
		{"job", `{"topic":"x"}`, http.StatusUnprocessableEntity, "at least 3"},
		{"job", `{"topic":"pricing"}`, http.StatusServiceUnavailable, "model"},
		{"broken", `{}`, http.StatusUnprocessableEntity, "workflows/broken.yaml, line 3"},
		{"nothing", `{}`, http.StatusNotFound, "board_prep"},
	} {
		if body := c.Do(http.MethodPost, "/workflows/"+test.name+"/runs", test.body).Want(test.status).Body; !strings.Contains(body, test.says) {
			t.Errorf("%s %s: %s", test.name, test.body, body)
		}
	}
	if runs := c.Get("/workflows/runs").Object()["runs"].([]any); len(runs) > 0 || !strings.Contains(c.Get("/workflows").Body, "broken.yaml, line 3") {
		t.Errorf("runs = %v, or the gallery does not report the file", runs)
	}
}

func TestARunStartedInChatDeliversItsDocumentThere(t *testing.T) {
	c := apptest.Start(t, with(diamond, func(r llmtest.Request) llmtest.Reply {
		switch {
		case stepOf(r) != "":
			return writer(r)
		case r.HasTool("run_workflow") && len(r.Results()) == 0:
			return llmtest.Call("run_workflow", llmtest.Args{"name": "job", "inputs": llmtest.Args{"topic": "a launch"}})
		}
		return llmtest.Text("It is under way.")
	}))
	session := c.Ask("", "Write the launch paper.").SessionID
	apptest.Until(t, "the document", func() bool {
		return strings.Contains(c.Get("/sessions/"+session+"/messages").Body, "All is reconciled.")
	})
}
