package browser

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

// The questions that the scripted Executive can answer.
const (
	askRunway = "How long is our runway if Halden Foods leaves?"
	askDraft  = "Chart our customers, and draft a note to Halden."
	askToSave = "Save our terms for Halden in a file."
	decide    = "We will offer Halden 8% off for a three-year term."
)

var sourceTag = regexp.MustCompile(`<source id="(S\d+)"`)

// ref returns the id of the last source in the prompt that holds the words.
func ref(r llmtest.Request, words string) string {
	prompt := r.Prompt()
	tags := sourceTag.FindAllStringSubmatch(prompt[:max(0, strings.LastIndex(prompt, words))], -1)
	if len(tags) == 0 {
		return "S0"
	}
	return tags[len(tags)-1][1]
}

// executive plays the Executive and its specialists.
func executive(r llmtest.Request) llmtest.Reply {
	first := len(r.Results()) == 0
	switch asked := r.UserText(); {
	case strings.Contains(strings.ToLower(asked), "morning brief"):
		return llmtest.Text("**Halden’s notice period ends this month.** Their reply to our terms is overdue from Priya, so call Ruth Ellery today.\n\n" +
			"- The terms for Halden wait for your approval.\n- Hiring stays on hold until the renewal is signed.\n- The board pack is due on Thursday.")
	case strings.HasSuffix(asked, askRunway) && first:
		return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "What does losing Halden Foods do to our cash?"}).
			And("search_knowledge", llmtest.Args{"query": "Halden Foods renewal notice, cash and burn"}).
			And("calculate", llmtest.Args{"expression": "cash = 2160000\nburn = 120000\nlost_margin = 18000 * 78%\nnew_burn = burn + lost_margin\nrunway_months = cash / new_burn"})
	case strings.HasSuffix(asked, askRunway):
		return llmtest.Text(fmt.Sprintf(`**About 16.1 months, down from 18.** We hold $2,160,000 and burn $120,000 a month [%s]. Halden pays $18,000 of our monthly revenue [%s].

| | Halden renews | Halden leaves |
|---|--:|--:|
| Monthly burn | $120,000 | $134,040 |
| Runway | 18 months | 16.1 months |

Settle the renewal before you hire: either side can give notice up to 60 days before 1 March [%s]. Winning a customer of that size would cost perhaps $237,000.`,
			ref(r, "burned $120,000"), ref(r, "invoiced monthly"), ref(r, "written notice at least")))
	case strings.HasSuffix(asked, askDraft) && first:
		return llmtest.Call("chart", llmtest.Args{"kind": "bar", "title": "Monthly revenue by customer", "sql": "SELECT customer, mrr FROM financial_model_customers LIMIT 5"})
	case strings.HasSuffix(asked, askDraft):
		return llmtest.Text("Halden is by far our largest customer.\n\n![Revenue](chart:" + ref(r, "</source>") + ")\n\n" +
			"```email\nTo: ruth@halden.example\nSubject: Our renewal\n\nDear Ruth,\n\nCould we talk this week about a longer term?\n\nMaren\n```")
	case strings.HasSuffix(asked, askToSave) && first:
		return llmtest.Call("write_file", llmtest.Args{"path": "halden-terms.md", "content": "Three years, with a cap on liability."})
	case strings.HasSuffix(asked, askToSave):
		return llmtest.Text("The terms are ready to save once you approve.")
	}
	return llmtest.Text("The Halden renewal is the largest risk of the coming quarter.")
}

// background plays the fast model, which finds one decision and one alert.
func background(r llmtest.Request) llmtest.Reply {
	const verdict = "emit_alert_decision"
	switch _, said, _ := strings.Cut(r.UserText(), "<user>"); {
	case strings.Contains(said, decide):
		return llmtest.Call("store_memories", llmtest.Args{"decisions": []any{llmtest.Args{
			"domain": "finance", "summary": "Offer Halden 8% off for a three-year term", "rationale": "A longer term is worth more than the discount.", "user_commitment_quote": decide,
		}}})
	case r.HasTool(verdict) && strings.Contains(r.UserText(), rivalsMail):
		return llmtest.Call(verdict, `{"alert": true, "severity": "high", "headline": "Halden is talking to Polarmetric",
			"body": "Ruth Ellery writes that a rival has offered a trial before the notice date.", "suggested_action": "Call Ruth this week."}`)
	case r.HasTool(verdict):
		return llmtest.Call(verdict, llmtest.Args{"alert": false})
	}
	return llmtest.Text("A conversation")
}

const rivalsMail = "Polarmetric has offered us a trial in December."

func postMail(c *apptest.Cabinet) {
	c.Do(http.MethodPost, "/alerts", apptest.Object{"source": "email", "external_id": "1", "from": "ruth@halden.example", "body": rivalsMail}).Want(http.StatusAccepted)
}

// demo runs the demo company on a Monday morning.
func demo(t testing.TB) *apptest.Cabinet { return demoOn(t, false) }

func demoOn(t testing.TB, postgres bool) *apptest.Cabinet {
	t.Helper()
	c := start(t, apptest.Options{
		Postgres: postgres, Script: executive, Background: background, Now: time.Date(2026, time.December, 7, 9, 0, 0, 0, time.UTC),
		Settings: map[string]any{"memory.extract": true, "alerts.enabled": true, "briefs.enabled": true},
	})
	if err := c.App.LoadDemo(context.Background()); err != nil {
		t.Fatal(err)
	}
	return c
}

// start runs a Cabinet whose settings, when they look for a local model, find only the fake.
func start(t testing.TB, options apptest.Options) *apptest.Cabinet {
	t.Helper()
	c := apptest.Start(t, options)
	for _, name := range []string{"ollama", "llamacpp"} {
		set(c, "providers."+name+".baseUrl", c.Model.BaseURL(name))
	}
	return c
}

func set(c *apptest.Cabinet, key string, value any) {
	c.T.Helper()
	if err := c.App.Config.Set(key, value); err != nil {
		c.T.Fatal(err)
	}
}

// busyDemo is the demo company with something on every page.
func busyDemo(t testing.TB) *apptest.Cabinet { return fill(demo(t)) }

func fill(c *apptest.Cabinet) *apptest.Cabinet {
	for _, talk := range [][2]string{{askToSave, "Terms for Halden"}, {askDraft, "A note to Halden"}, {askRunway, "Runway without Halden"}} {
		c.Do(http.MethodPatch, "/sessions/"+c.Ask("", talk[0]).SessionID, apptest.Object{"title": talk[1]}).Want(http.StatusOK)
		c.Clock.Advance(time.Minute)
	}
	c.Do(http.MethodPost, fmt.Sprintf("/people/%d/tokens", c.Owner.ID), apptest.Object{"name": "Reporting script"})
	remember(c)
	postMail(c)
	c.Do(http.MethodPost, "/api/schedules", apptest.Object{"name": "Cash check", "prompt": "Compare our cash with the plan.", "schedule": apptest.Object{"cron": "30 8 * * 1"}}).Want(http.StatusCreated)
	c.Stream(http.MethodPost, "/workflows/board_prep/runs", c.Get("/workflows/board_prep/sample").Object()["inputs"]).Finish()
	c.Settle()
	c.Get("/api/schedules")
	c.Do(http.MethodPost, "/api/schedules/brief-morning/run", nil).Want(http.StatusOK)
	c.Settle()
	return c
}

func remember(c *apptest.Cabinet) {
	now, save := c.Clock.Now(), func(m memory.Memory) int64 {
		m.Label, m.PersonID = access.Label{Visibility: access.Leadership, OwnerID: c.Owner.ID}, c.Owner.ID
		saved, err := c.App.Memory.Save(context.Background(), c.Owner.Clearance(), m)
		if err != nil {
			c.T.Fatal(err)
		}
		return saved.ID
	}
	day := func(offset int) time.Time { return deadline.DayOf(now).AddDate(0, 0, offset) }
	save(memory.Memory{Kind: memory.Decision, Domain: "marketing", Summary: "Take a stand at the September trade show", Outcome: "Four leads and no contract. Not again next year.", CreatedAt: day(-120)})
	hire := save(memory.Memory{Kind: memory.Decision, Domain: "hr", Summary: "Hire two engineers in January", Rationale: "Predictive alerts are late.", CreatedAt: day(-40)})
	save(memory.Memory{Kind: memory.Decision, Domain: "hr", Summary: "Hold both hires until Halden has renewed", Rationale: "Without Halden we would raise in April.", Supersedes: hire, Due: day(30), CreatedAt: day(-3)})
	save(memory.Memory{Kind: memory.Commitment, Summary: "Get Halden’s reply to our terms", Assignee: "Priya Raman", Due: day(-3)})
	save(memory.Memory{Kind: memory.Commitment, Summary: "Send the board pack", Assignee: "Maren Okafor", Due: day(3)})
	save(memory.Memory{Kind: memory.Initiative, Title: "Predictive compressor alerts", Summary: "A pilot runs at two dairies."})
}
