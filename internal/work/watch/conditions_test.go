package watch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// months returns a profit and loss from July on, with each month's revenue.
func months(revenues ...int) string {
	heads, income, rent, net := "Account", "Total revenue", "Total expenses", "Net income"
	for i, revenue := range revenues {
		heads += "," + time.Date(2026, time.July+time.Month(i), 1, 0, 0, 0, 0, time.UTC).Format("Jan 2006")
		income += fmt.Sprint(",", revenue)
		rent += ",9000"
		net += fmt.Sprint(",", revenue-9000)
	}
	return strings.Join([]string{"Acme Inc.", "Profit and Loss", heads, income, rent, net}, "\n")
}

var above100k = object{"number": "revenue", "op": ">", "value": 100000}

func TestABrokenConditionReopensItsDecisionOnce(t *testing.T) {
	apptest.Each(t, december, func(t *testing.T, c *apptest.Cabinet) {
		upload(c.Client, "books.csv", months(120000), "books", "actual")
		hire := decide(c.Client, "Hire two engineers.", above100k)
		apptest.Holds(t, c.Get("/memories/decisions").Body, `"number":"revenue"`, `"reopened":false`, "Revenue stays above $100,000")
		want := func(reopened bool, alerts int) {
			t.Helper()
			if got := isReopened(c.Client, hire); got != reopened || len(alertsFrom(c, "decision")) != alerts {
				t.Errorf("reopened is %v with %d open alerts, want %v with %d", got, len(alertsFrom(c, "decision")), reopened, alerts)
			}
		}
		upload(c.Client, "books.csv", months(120000, 110000))
		want(false, 0)
		upload(c.Client, "books.csv", months(120000, 110000, 95000))
		c.Restart()
		want(true, 1)
		apptest.Holds(t, apptest.PromptAfter(c, c.Client, "a", "Are we hiring?"), "Reopened on", "$95,000 in September 2026")
		apptest.Holds(t, c.Get("/app/decisions/decisions/"+hire).Body, "Reaffirm it", "Does not hold")
		apptest.Holds(t, c.Get("/app/alerts").Body, `<a href="/app/decisions/decisions/`+hire+`">Reopened: Hire`, "!decide again: http")

		c.Do("POST", "/memories/decisions/"+hire+"/reaffirm", nil).Want(http.StatusNoContent)
		upload(c.Client, "books.csv", months(120000, 110000, 95000, 90000))
		want(false, 0)
		apptest.Holds(t, apptest.PromptAfter(c, c.Client, "b", "Are we hiring?"), "Condition: Revenue stays above", "!Reopened")

		upload(c.Client, "books.csv", months(120000, 110000, 95000, 130000))
		want(false, 0)
		upload(c.Client, "books.csv", months(120000, 110000, 95000, 130000, 80000))
		want(true, 1)
		c.Do("POST", "/memories/decisions", object{"summary": "Hire nobody.", "supersedes": json.Number(hire)}).Want(http.StatusCreated)
		if isReopened(c.Client, hire) {
			t.Error("a superseded decision is still reopened")
		}
	})
}

func TestAReopenedDecisionsAlertLeadsToItInAChat(t *testing.T) {
	mail := channeltest.NewMail(t, nil)
	chat := channeltest.Connect(t, mail, december)
	c := chat.Cabinet
	upload(c.Client, "books.csv", months(120000), "books", "actual")
	hire := decide(c.Client, "Hire two engineers.", above100k)
	upload(c.Client, "books.csv", months(120000, 95000))
	chat.PassTime("the alert", func() bool { return strings.Contains(fmt.Sprint(mail.Sent()), "Reopened: Hire") })
	apptest.Holds(t, fmt.Sprint(mail.Sent()), c.URL+"/app/decisions/decisions/"+hire)
}

func TestAConditionIsEditedAndWaitsForACompleteMonth(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", months(120000), "books", "actual")
	hire := decide(c.Client, "Hire two engineers.", above100k)
	route := fmt.Sprint("/conditions/", c.Get("/conditions").List()[0]["id"])
	apptest.Holds(t, c.Get("/app/decisions/decisions/"+hire).Body, route)
	c.Do("PUT", route, object{"number": "revenue", "op": ">", "value": 80000}).Want(http.StatusOK)

	// December has only begun, and November is above the new limit.
	upload(c.Client, "books.csv", months(120000, 110000, 105000, 102000, 90000, 20000))
	apptest.Holds(t, c.Get("/conditions").Body, "Revenue stays above $80,000", "$90,000 in November 2026", "!$100,000")
	if isReopened(c.Client, hire) {
		t.Error("the old limit, or a partial month, has reopened the decision")
	}
}

func TestADecisionUsedTheFigureThatItGivesAsItsReason(t *testing.T) {
	opts := december
	opts.Settings = map[string]any{"memory.extract": true}
	opts.Background = func(r llmtest.Request) llmtest.Reply {
		decisions := []object{}
		if strings.Contains(r.Prompt(), "We will hire") {
			summary := "Hire two engineers, because revenue was strong."
			decisions = append(decisions, object{"domain": "hr", "summary": summary, "user_commitment_quote": "We will hire"})
		}
		return llmtest.Call("store_memories", llmtest.Args{"decisions": decisions})
	}
	c := apptest.Start(t, opts)
	upload(c.Client, "books.csv", original)
	answer(c, c.Client, "a", aboutRevenue, revenueWas)
	answer(c, c.Client, "a", "We will hire two engineers, because revenue was strong.", "Noted.")
	c.Settle()
	hire := fmt.Sprint(c.Get("/memories/decisions").List()[0]["id"])
	upload(c.Client, "books.csv", restated)
	if !isReopened(c.Client, hire) {
		t.Error("the decision was not reopened")
	}
}

func TestAWrongConditionStoresNothing(t *testing.T) {
	c := apptest.Start(t, december)
	for _, wrong := range []object{{"number": "happiness", "op": ">", "value": 1}, {"number": "cash", "op": "=", "value": 1}} {
		c.Do("POST", "/memories/decisions", object{"summary": "Hire.", "conditions": []object{wrong}}).Want(http.StatusUnprocessableEntity)
	}
	apptest.Holds(t, c.Get("/memories/decisions").Body, "!Hire")
	decide(c.Client, "Hire.", object{"number": "runway", "op": ">", "value": 15})
	apptest.Holds(t, c.Get("/app").Body, "stays above 15 months", "It cannot be tested")
}

func TestAConditionIsReadFromWordsAndWaitsToBeConfirmed(t *testing.T) {
	const said = "We will hire as long as revenue stays above $100K."
	opts := december
	opts.Settings = map[string]any{"memory.extract": true}
	opts.Background = func(r llmtest.Request) llmtest.Reply {
		decision := object{"domain": "hr", "summary": "Hire while revenue allows.", "user_commitment_quote": "We will hire"}
		return llmtest.Call("store_memories", llmtest.Args{"decisions": []object{decision}})
	}
	c := apptest.Start(t, opts)
	upload(c.Client, "books.csv", months(120000), "books", "actual")
	c.Ask("a", said)
	c.Settle()
	hire := fmt.Sprint(c.Get("/memories/decisions").List()[0]["id"])
	apptest.Holds(t, c.Get("/app/chat/a").Body, "Revenue stays above $100,000", "Confirm the condition")

	c.Do("POST", "/memories/decisions/"+hire+"/confirm", nil).Want(http.StatusNoContent)
	upload(c.Client, "books.csv", months(120000, 95000))
	if !isReopened(c.Client, hire) {
		t.Error("the confirmed condition did not reopen its decision")
	}
}

func TestAConditionWithNoDecisionAlertsOnlyWhoeverAskedForIt(t *testing.T) {
	c := apptest.Start(t, december)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(c.Client, "books.csv", months(120000), "books", "actual")
	c.SetScript(llmtest.Sequence(llmtest.Call("watch_number", above100k), llmtest.Text("It waits for you."), llmtest.Text("Done.")))
	held := c.Ask("a", "Tell me if revenue falls to $100K.").Of("approval")
	apptest.Holds(t, fmt.Sprint(held), "Revenue stays above $100,000")
	c.Do("POST", fmt.Sprint("/approvals/", held[0]["id"]), object{"decision": "approve"}).Want(http.StatusOK)
	c.Settle()

	for _, books := range []string{months(120000, 95000), months(120000, 95000, 90000)} {
		upload(c.Client, "books.csv", books)
		apptest.Holds(t, c.Get("/conditions").Body, `"state":"broken"`)
	}
	if alerts := alertsFrom(c, "condition"); len(alerts) != 1 || alerts[0].Headline != "Revenue was $95,000 in August 2026" {
		t.Errorf("the alerts are %+v", alerts)
	}
	apptest.Holds(t, sam.Get("/conditions").Body+sam.Get("/alerts").Body, "!Revenue")
}

func TestAGoalGradesItself(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", months(100000, 110000), "books", "actual", "visibility", "team")
	c.Do("POST", "/departments", object{"slug": "growth", "title": "Growth"})
	goal := c.Do("POST", "/departments/growth/goals", object{"key_result": "Reach $150K a month", "period_value": "2026-Q4"}).Object()
	c.Do("POST", "/conditions", object{"number": "revenue", "op": ">=", "value": 150000, "goal_id": goal["id"]}).Want(http.StatusCreated)
	want := func(texts ...string) {
		t.Helper()
		c.Get("/conditions")
		apptest.Holds(t, c.Get("/departments/growth").Body, texts...)
	}
	want(`"status":"on_track"`, "$110,000 in August 2026")
	upload(c.Client, "books.csv", months(100000, 110000, 116000))
	want(`"status":"at_risk"`)
	upload(c.Client, "books.csv", months(100000, 110000, 116000, 105000))
	want(`"status":"off_track"`, "$105,000 in October 2026")
	apptest.Holds(t, c.Get("/app/conditions").Body, "Goal: Reach $150K a month")

	c.Do("PATCH", "/documents/books.csv", object{"visibility": "leadership"}).Want(http.StatusOK)
	want("Not graded", "!105,000")
}
