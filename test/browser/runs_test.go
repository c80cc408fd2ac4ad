package browser

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const gated = `
title: Price review
steps:
  - {id: draft, title: Draft it, prompt: Draft.}
  - {id: gate, title: Check it, needs: draft, signOff: "Is the draft right?"}
`

// dear answers at a cost of $1.20.
func dear(llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Text: "Prices can rise.", Usage: &llm.Usage{Output: 120_000}}
}

func TestARunWaitsForItsSignOffAndForMoreBudget(t *testing.T) {
	c := demo(t)
	c.Write("workflows/price_review.yaml", gated)
	c.SetScript(dear)
	b := signedIn(t, c.Client)
	b.visit("/app/settings/budgets")
	b.fill("One workflow", "-1")
	b.click("Save")
	b.blames("budget.runUsd", "The budget for one workflow must be at least")
	b.fill("One workflow", "1")
	b.click("Save")
	b.click("Work")
	b.click("Price review")
	b.click("Start")
	b.see("Waiting for approval", "Is the draft right?")

	b.click("Today")
	b.click("Read the work so far")
	b.see("Prices can rise.")
	b.click("Approve")
	b.see("Paused at its budget")
	run := read[string](b, `location.pathname`)
	b.click("Today")
	b.see("Price review has paused")
	b.click("the run’s page")
	b.until(`location.pathname === %s`, run)
	b.click("Let it spend more")
	b.see("Ask for changes", "Prices can rise.")
}

func TestSpendWarnsAtFourFifthsAndAnAnswerSaysWhenItIsSpent(t *testing.T) {
	c := demo(t)
	c.Settle()
	c.SetScript(dear)
	c.Ask("", "Can prices rise?")
	b := signedIn(t, c.Client)
	for _, state := range []struct {
		usd    float64
		warned bool
	}{{1.6, false}, {1.45, true}} {
		set(c, "budget.dailyUsd", state.usd)
		for _, path := range []string{"/app", "/app/spend"} {
			b.visit(path)
			if text := read[string](b, `document.body.innerText`); strings.Contains(text, "% of today’s budget is used") != state.warned {
				t.Errorf("with $1.20 of $%v spent, %s reads %s", state.usd, path, text)
			}
		}
	}
	b.see("By agent", "By cause", "Month’s projection", "Read from the cache")

	set(c, "budget.dailyUsd", 1)
	b.click("Chat")
	b.ask("And by how much?")
	b.see("Raise the daily budget")
	chat := read[string](b, `location.pathname`)
	b.click("Change the budgets")
	b.fill("A day", "5")
	b.click("Save")
	b.see("of $5.00")
	b.visit(chat)
	b.click("Ask again")
	b.see("Prices can rise.")
}

// team plays a manager who hands out two tasks. The second waits until it is let go.
func team(c *apptest.Cabinet, letGo chan struct{}) {
	set(c, "teams.launch.manager", "executive")
	set(c, "teams.launch.members", []string{"cfo", "cmo"})
	task := func(to, name string, needs ...int) llmtest.Reply {
		return llmtest.Call("delegate_task", llmtest.Args{"workflowId": 1, "to": to, "name": name, "prompt": "Do it.", "dependsOn": append([]int{}, needs...)})
	}
	plan := []llmtest.Reply{llmtest.Call("create_workflow", llmtest.Args{"name": "Launch plan"}), task("cfo", "launch_costs"), task("cmo", "messaging", 1), llmtest.Text("The team is at work.")}
	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.UserText(), "[workflow:"):
			return llmtest.Text("The team has finished.")
		case strings.Contains(r.Prompt(), "You are doing task 1"):
			return llmtest.Text("Costs are low.")
		case strings.Contains(r.Prompt(), "You are doing task 2"):
			return llmtest.Reply{Text: "Lead with spoilage.", Wait: letGo}
		}
		return plan[min(len(r.Messages)/2, len(plan)-1)]
	})
}

func TestATeamsTasksAreFollowedAsTheyRun(t *testing.T) {
	c, letGo := demo(t), make(chan struct{})
	team(c, letGo)
	b := signedIn(t, c.Client)
	b.click("Chat")
	b.ask("Plan the launch.")
	b.see("The team is at work.", "Hand to Chief Financial Officer")
	b.click("Work")
	b.click("Team tasks")
	b.click("Launch plan")
	b.until(`all(".graph .state").map(words).join() === "Done,Working"`)
	close(letGo)
	b.until(`all(".graph .state").map(words).join() === "Done,Done"`)
	b.look(narrow, "light")
	b.click("Launch costs")
	b.see("Chief Financial Officer", "Costs are low.")
}
