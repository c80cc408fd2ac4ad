package publish_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/store/number/numbertest"
	"github.com/cabinet/cabinet/internal/work/publish"
)

// settle fixes or confirms the first obstacle whose title has some words.
func settle(c apptest.Client, route, words, action string) api.DeliverableDetail {
	c.T.Helper()
	obstacles := get(c, route).Obstacles
	at := slices.IndexFunc(obstacles, func(o publish.Obstacle) bool { return strings.Contains(o.Title, words) })
	if at < 0 {
		c.T.Fatalf("no obstacle is about %q: %+v", words, obstacles)
	}
	return call(c, http.MethodPost, route+"/obstacles/"+obstacles[at].Key+"/"+action, nil)
}

func TestATypedFigureIsStatedUnlessAFileDisagrees(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	route := memo(c)
	moved := strings.Replace(get(c.Client, route).Content, "Goodwill is $777,123.", "", 1) +
		"\n\nOur goodwill is now $777,123. The grant is $31,999. Hosting was $25,100 in October 2026."
	d := call(c.Client, http.MethodPut, route, apptest.Object{"content": moved})
	apptest.Holds(t, statusOf(d, "$31,999"), "stated: Stated by "+c.Owner.Name)
	apptest.Holds(t, statusOf(d, "$25,100"), "conflict", "23,960")
	apptest.Holds(t, statusOf(d, "$777,123"), "untraced")

	apptest.Holds(t, statusOf(settle(c.Client, route, "$777,123", "confirm"), "$777,123"), "stated: Confirmed by")
	d = settle(c.Client, route, "$25,100", "fix")
	apptest.Holds(t, d.Content, "Hosting was $23,960 in October 2026.")
	if !d.Ready || d.Warning != "" {
		t.Errorf("still in the way: %+v", d.Obstacles)
	}
}

func TestANewerSourceStandsInTheWayAndAContradictedFigureStaysMarked(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	route := memo(c)
	settle(c.Client, route, "$777,123", "confirm")
	c.Upload("costs.csv", strings.Replace(costs, "146350", "144100", 1), "visibility", "team").Want(http.StatusOK)
	d := settle(c.Client, route, "costs.csv has a newer version", "fix")
	apptest.Holds(t, statusOf(d, "$146,350"), "stale", "144,100")
	settle(c.Client, route, "$122,390", "confirm")
	if d = settle(c.Client, route, "$146,350", "confirm"); !d.Ready || d.Warning == "" {
		t.Errorf("ready = %v, with the warning %q", d.Ready, d.Warning)
	}
	apptest.Holds(t, c.Get(route+"/download?format=md").Body, "newer version of its source", "!144,100")
}

func TestTheSecondReaderSeesEachSentenceOnce(t *testing.T) {
	var readings atomic.Int32
	c := apptest.Start(t, apptest.Options{Background: func(r llmtest.Request) llmtest.Reply {
		if !r.HasTool("report_reading") {
			return llmtest.Text("A title")
		}
		readings.Add(1)
		return llmtest.Call("report_reading", llmtest.Args{"objections": []llmtest.Args{{"figure": 1, "reason": "It is bookings."}}})
	}})
	route := memo(c)
	d := call(c.Client, http.MethodPut, route, apptest.Object{"content": get(c.Client, route).Content + "\n\nThanks."})
	apptest.Holds(t, statusOf(d, "$146,350"), "conflict: It is bookings.")
	c.Settle()
	if readings.Load() != 1 {
		t.Errorf("%d readings", readings.Load())
	}
}

func TestARevisionKeepsAHandEditAndAQuestionReplacesNothing(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		const first = "# Plan\n\nThe opening.\n\nThe risks.\n\nThe close."
		route := create(c.Client, apptest.Object{"content": first})
		edited := make(chan struct{})
		c.SetScript(func(llmtest.Request) llmtest.Reply {
			<-edited
			return llmtest.Text("# Plan\n\nA new opening.\n\nFewer risks.\n\nThe close.")
		})
		running := call(c.Client, http.MethodPost, route+"/revise?background=true", apptest.Object{"instruction": "Shorten it."})
		c.Do(http.MethodPost, route+"/revise", apptest.Object{"instruction": "Again."}).Want(http.StatusConflict)
		apptest.Holds(t, c.Get("/app"+route).Body, "is revising this")
		byHand := strings.NewReplacer("The opening", "My opening", "The close", "My close").Replace(first)
		call(c.Client, http.MethodPut, route, apptest.Object{"content": byHand})
		close(edited)
		c.Settle()
		d := get(c.Client, route)
		if d.Content != "# Plan\n\nMy opening.\n\nFewer risks.\n\nMy close." || !running.Revision.Running || d.CostUSD <= 0 {
			t.Errorf("revised = %+v", d)
		}

		for _, question := range []string{"Which risks do you mean?", "# A question\n\nWhich risks do you mean?", "I cannot do that."} {
			c.SetScript(llmtest.Sequence(llmtest.Text(question)))
			refusal := c.Do(http.MethodPost, route+"/revise", apptest.Object{"instruction": "Cut those."}).Want(http.StatusConflict)
			apptest.Holds(t, refusal.Body, "unchanged")
			if now := get(c.Client, route); now.Version != 3 || now.Revision.Reply != question {
				t.Errorf("after %q: %+v", question, now)
			}
		}

		late := apptest.Object{"content": first + "\n\nA postscript.", "base_version": 1}
		c.Do(http.MethodPut, route, late).Want(http.StatusConflict)
		apptest.Holds(t, call(c.Client, http.MethodPost, route+"/versions", late).Content, "Fewer risks.", "A postscript.")
		apptest.Holds(t, c.Get(route+"/compare?from=1&to=3").Body, `"removed","text":"The"`, `"added","text":"Fewer"`)
		if d = call(c.Client, http.MethodPost, route+"/versions/1/restore", nil); d.Version != 5 || d.Content != first {
			t.Errorf("restored = %+v", d)
		}
	})
}

func TestNextMonthsStartsFromTheVersionThatReadersGot(t *testing.T) {
	const update = "# Update\n\n| Number | Now |\n|---|---|\n%s\n\n## Next month\n\nWe will %s."
	const job = "series: true\nrunTitle: 'Update: {{month}}'\ninputs: [{name: month}]\nsteps: [{id: work, prompt: Write.}]"
	apptest.Each(t, apptest.Options{Files: map[string]string{"workflows/job.yaml": job}}, func(t *testing.T, c *apptest.Cabinet) {
		run := func(month, rows string) string {
			c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Text(fmt.Sprintf(update, rows, "hire a seller")) })
			stream := c.Stream(http.MethodPost, "/workflows/job/runs", apptest.Object{"month": month}).Finish()
			return "/deliverables/" + stream.Of("done")[0]["run_id"].(string)
		}
		october := run("October", "| Cash | $5,100 |\n| Churn | 3.2% |")
		link(c.Client, october)
		call(c.Client, http.MethodPut, october, apptest.Object{"content": fmt.Sprintf(update, "| Cash | $5,100 |", "UNSENT")})

		november := run("November", "| Cash | $4,900 |")
		apptest.Holds(t, apptest.LastRequest(c).Prompt(), "Cash\nChurn", "We will hire a seller.", "$5,100 (untraced)", "!UNSENT")
		apptest.Holds(t, c.Get(november).Body, "dropped_number", "Cash, Churn")
		apptest.Holds(t, c.Get("/deliverables").Body, "Update: October", "Update: November")

		next := call(c.Client, http.MethodPost, october+"/next", apptest.Object{"period": "December"})
		c.Settle()
		apptest.Holds(t, apptest.LastRequest(c).Prompt(), "Cash\nChurn", "edition for December")
		apptest.Holds(t, get(c.Client, "/deliverables/"+next.ID).Content, "| Cash |")
	})
}

func TestALaterMonthsDifferenceDoesNotStandInTheWay(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload("report.csv", numbertest.ProfitAndLoss("Acme Inc.", numbertest.September, numbertest.October), "books", "actual").Want(http.StatusOK)
	c.Upload("mrr.csv", strings.ReplaceAll(numbertest.Customers, "34000", "9000")+"Arden,2025-08,30000\nBirch,2025-08,20000\n", "books", "actual").
		Want(http.StatusOK)
	for text, want := range map[string]string{
		"Revenue was $50,000 in September 2025.": "!does not tie out in October",
		"Revenue was $56,000 in October 2025.":   "does not tie out in October",
	} {
		c.SetScript(llmtest.Sequence(llmtest.Call("read_numbers", llmtest.Args{"names": []string{"revenue"}}), llmtest.Text(text)))
		session := strings.Fields(text)[4]
		done := c.Ask(session, "What was revenue?").Of("done")[0]
		route := create(c.Client, apptest.Object{"session_id": session, "message_id": done["message_id"]})
		apptest.Holds(t, c.Get(route).Body, want)
	}
}
