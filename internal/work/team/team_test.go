package team_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// A play gives the replies for each task by its name, and under "" the manager's. After its last, each says that it is done.
type play map[string][]llmtest.Reply

var taskName = regexp.MustCompile(`You are doing task \d+ \((\w+)\)`)

func taskOf(r llmtest.Request) string {
	if found := taskName.FindStringSubmatch(r.Prompt()); found != nil {
		return found[1]
	}
	return ""
}

func (p play) script(r llmtest.Request) llmtest.Reply {
	name, round := taskOf(r), len(r.Messages)/2
	switch {
	case apptest.Fast(r):
		return llmtest.Text("A title")
	case strings.Contains(r.UserText(), "[workflow:"):
		return llmtest.Text("I was told: " + r.UserText())
	case round < len(p[name]):
		return p[name][round]
	}
	return llmtest.Text("Result of (" + name + ").")
}

func options() apptest.Options {
	return apptest.Options{Settings: map[string]any{
		"teams.alpha.manager": "executive", "teams.alpha.members": []string{"cfo", "cmo", "atlas"},
		"teams.beta.manager": "atlas", "teams.beta.members": []string{"cpo"},
	}}
}

var create = llmtest.Call("create_workflow", llmtest.Args{"name": "Launch plan"})

func task(to, name string, needs ...int) llmtest.Args {
	return llmtest.Args{"workflowId": 1, "to": to, "name": name, "prompt": "Do it.", "dependsOn": append([]int{}, needs...)}
}

func delegate(to, name string, needs ...int) llmtest.Reply {
	return llmtest.Call("delegate_task", task(to, name, needs...))
}

// outcome waits until the manager has reported in the conversation, and returns that with the run.
func outcome(t *testing.T, c *apptest.Cabinet) (report string, run api.RunDetail) {
	t.Helper()
	apptest.Until(t, "the manager's report", func() bool {
		report = c.Get("/sessions/s/messages").Body
		return strings.Contains(report, "[workflow:complete]")
	})
	var list struct{ Runs []api.RunSummary }
	c.Get("/workflows/runs").Into(&list)
	c.Get("/workflows/runs/" + list.Runs[0].RunID).Into(&run)
	return report, run
}

func states(r api.RunDetail) string {
	text := string(r.Status) + ":"
	for _, s := range r.Steps {
		text += " " + string(s.Status)
	}
	return text
}

func requests(c *apptest.Cabinet, name string) []llmtest.Request {
	return slices.DeleteFunc(c.Turns(), func(r llmtest.Request) bool { return taskOf(r) != name })
}

func TestATeamBuildsOnItsResultsAndWakesItsManager(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		c.SetScript(play{
			"": {create, delegate("cfo", "costs"), delegate("atlas", "product", 1), delegate("gc", "forbidden")},
			"costs": {
				llmtest.Call("log_progress", llmtest.Args{"message": "Half way."}),
				llmtest.Call("complete_task", llmtest.Args{"summary": "Costs are low.", "deliverables": "costs.md"}),
			},
			"product": {delegate("cpo", "circular", 2), delegate("cpo", "spec")},
		}.script)
		c.Ask("s", "Plan the launch.")
		report, run := outcome(t, c)
		if states(run) != "done: completed completed completed" || run.Steps[2].Parent != "2" || !slices.Equal(run.Steps[0].Log, []string{"Half way."}) {
			t.Fatalf("run = %+v", run)
		}
		worker, sub, manager := requests(c, "costs"), requests(c, "product"), requests(c, "")
		if len(worker) != 2 || worker[0].HasTool("delegate_task") || sub[0].HasTool("create_workflow") || manager[0].HasTool("complete_task") {
			t.Error("complete_task did not end the turn, or an agent had another role's tools")
		}
		for _, test := range []struct{ in, want string }{
			{report, "Status: completed"},
			{report, "Result of (spec)"},
			{manager[0].Prompt(), "Do not poll"},
			{manager[4].Prompt(), `may not delegate to "gc"`},
			{worker[0].Prompt(), "Finish with complete_task"},
			{worker[0].Prompt(), "teams/alpha/launch-plan-2026-03-02-100000-1/"},
			{sub[0].Prompt(), "Costs are low."},
			{sub[0].Prompt(), "You will not be woken"},
			{sub[1].Prompt(), "That would deadlock"},
		} {
			if !strings.Contains(test.in, test.want) {
				t.Errorf("no %q in %s", test.want, test.in[max(0, len(test.in)-1500):])
			}
		}
		if _, err := os.Stat(filepath.Join(c.Home, "files/teams/alpha/launch-plan-2026-03-02-100000-1")); err != nil {
			t.Error(err)
		}
		c.SetScript(play{"": {llmtest.Call("query_workflow", llmtest.Args{"status": "completed", "date": "2026-03-02"})}}.script)
		c.Ask("other", "How is it going?")
		if all := c.Turns(); !strings.Contains(all[len(all)-1].Results()[0].Text, "log: Half way.") {
			t.Errorf("query_workflow gave %v", all[len(all)-1].Results())
		}
	})
}

func TestAFailedChildFailsItsParentAndTheManagerIsToldSo(t *testing.T) {
	c := apptest.Start(t, options())
	delegated, late := make(chan struct{}), delegate("cpo", "spec")
	late.Wait = delegated // a task that has already failed can gain no dependants
	c.SetScript(play{
		"":        {create, delegate("atlas", "product").And("delegate_task", task("cmo", "copy", 1))},
		"product": {late},
		"spec":    {{Status: http.StatusBadRequest, Message: "refused"}},
	}.script)
	c.Ask("s", "Plan the launch.")
	close(delegated)
	if report, run := outcome(t, c); states(run) != "error: failed cancelled failed" || !strings.Contains(report, "Status: failed") {
		t.Errorf("the run is %s, and the manager said %s", states(run), report)
	}
}

func TestATaskThatDependsOnACompletedOneStartsAtOnce(t *testing.T) {
	c := apptest.Start(t, options())
	completed, late := make(chan struct{}), delegate("cmo", "copy", 1)
	late.Wait = completed
	c.SetScript(play{"": {create, delegate("cfo", "costs"), late}}.script)
	asked := c.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Plan the launch.", "session_id": "s"})
	apptest.Until(t, "the first task", func() bool {
		runs := c.Get("/workflows/runs").Object()["runs"].([]any)
		return len(runs) == 1 && strings.Contains(c.Get(fmt.Sprint("/workflows/runs/", runs[0].(apptest.Object)["run_id"])).Body, `"completed"`)
	})
	close(completed)
	asked.Finish()
	if report, run := outcome(t, c); states(run) != "done: completed completed" || !strings.Contains(report, "Result of (copy)") {
		t.Errorf("the run is %s, and the manager said %s", states(run), report)
	}
}

func TestTasksOfOneNameAreBothMadeAndAnAgentDoesOneAtATime(t *testing.T) {
	c := apptest.Start(t, options())
	release := make(chan struct{})
	c.SetScript(play{
		"":     {create, delegate("cfo", "same").And("delegate_task", task("cfo", "same")).And("delegate_task", task("cmo", "same"))},
		"same": {{Text: "Done.", Wait: release}},
	}.script)
	c.Ask("s", "Plan the launch.")
	var run api.RunDetail
	c.Get(fmt.Sprint("/workflows/runs/", c.Get("/workflows/runs").Object()["runs"].([]any)[0].(apptest.Object)["run_id"])).Into(&run)
	if states(run) != "running: in_progress queued in_progress" {
		t.Errorf("the run is %s", states(run))
	}
	c.Restart()
	close(release)
	if _, run := outcome(t, c); states(run) != "done: completed completed completed" {
		t.Errorf("the run is %s", states(run))
	}
}

func TestAManagerIsGivenTheLikelyCostBeforeAnyTaskAndItIsTraced(t *testing.T) {
	opts := options()
	opts.Script = func(r llmtest.Request) llmtest.Reply {
		if results := r.Results(); len(results) > 0 {
			return llmtest.Text(strings.Join(regexp.MustCompile(`(?:A task for|The run pauses).*\$[\d.]+`).FindAllString(results[0].Text, -1), " "))
		}
		return create
	}
	s := apptest.Start(t, opts).Ask("s", "Plan the launch.")
	for _, want := range []string{"atlas will likely cost $0.", "cfo will likely cost $0.", "cmo will likely cost $0.", "its budget of $"} {
		if !strings.Contains(s.Text, want) || strings.Contains(s.Text, "$0.00") {
			t.Errorf("no %q with a price in %q", want, s.Text)
		}
	}
	if figures := fmt.Sprint(s.Of("sources")[0]["figures"]); strings.Count(figures, "traced:true") != 4 {
		t.Errorf("figures = %s", figures)
	}
}
