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
)

// The questions that the scripted Executive can answer.
const (
	askRunway = "How long is our runway if Halden Foods leaves?"
	askDraft  = "Chart our customers, and draft a note to Halden."
	askToSave = "Save our terms for Halden in a file."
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
	case !r.HasTool("consult_specialist"):
		return llmtest.Text("The Halden renewal is the largest risk of the coming quarter.")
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

Settle the renewal before you hire: either side can give notice up to 60 days before 1 March [%s]. Winning a customer of that size would cost perhaps $85,000.`,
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
	return llmtest.Text("That is settled.")
}

// background plays the fast model.
func background(llmtest.Request) llmtest.Reply { return llmtest.Text("A conversation") }

// demo runs the demo company on a Monday morning.
func demo(t testing.TB) *apptest.Cabinet {
	t.Helper()
	c := apptest.Start(t, apptest.Options{Script: executive, Background: background, Now: time.Date(2026, time.December, 7, 9, 0, 0, 0, time.UTC)})
	if err := c.App.LoadDemo(context.Background()); err != nil {
		t.Fatal(err)
	}
	return c
}

// busyDemo is the demo company with something on every page.
func busyDemo(t testing.TB) *apptest.Cabinet {
	t.Helper()
	c := demo(t)
	for _, talk := range [][2]string{{askToSave, "Terms for Halden"}, {askDraft, "A note to Halden"}, {askRunway, "Runway without Halden"}} {
		c.Do(http.MethodPatch, "/sessions/"+c.Ask("", talk[0]).SessionID, apptest.Object{"title": talk[1]}).Want(http.StatusOK)
		c.Clock.Advance(time.Minute)
	}
	c.Do(http.MethodPost, fmt.Sprintf("/people/%d/tokens", c.Owner.ID), apptest.Object{"name": "Reporting script"})
	c.Settle()
	return c
}
