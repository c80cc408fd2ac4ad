package shelf_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const costs = "Line,Sep 2026,Oct 2026\nHosting,9400,12960\nLegal fees,2600,8400\nTravel,1150,1730\n"

func start(t *testing.T) *apptest.Cabinet {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep})
	c.Upload("costs.csv", costs).Want(200)
	return c
}

// ask has the model make some calls, a step at a time, and then answer. A "%s" in a call
// or in the answer stands for the id of the last query. It returns the answer's figures.
func ask(c *apptest.Cabinet, session, answer string, calls ...[2]string) (*apptest.Stream, []apptest.Object) {
	step := 0
	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		fill := func(text string) string {
			ids := regexp.MustCompile(`id="(S\d+)" kind="query"`).FindAllStringSubmatch(r.Prompt(), -1)
			if len(ids) == 0 {
				return text
			}
			return strings.ReplaceAll(text, "%s", ids[len(ids)-1][1])
		}
		if step == len(calls) {
			return llmtest.Text(fill(answer))
		}
		name, input := calls[step][0], fill(calls[step][1])
		step++
		return llmtest.Call(name, llmtest.Args{map[bool]string{true: "expression",
			false: "sql"}[name == "calculate"]: input})
	})
	stream := c.Ask(session, "And what now?")
	var figures []apptest.Object
	for _, f := range stream.Of("sources")[0]["figures"].([]any) {
		figures = append(figures, f.(apptest.Object))
	}
	return stream, figures
}

func wantStatuses(t *testing.T, figures []apptest.Object, want string) {
	t.Helper()
	var got, reasons []string
	for _, f := range figures {
		got, reasons = append(got, fmt.Sprint(f["status"])), append(reasons, fmt.Sprint(f["reason"]))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("figures are %s, want %s: %q", got, want, reasons)
	}
}

func TestARowThatWasNotSelectedStillContradicts(t *testing.T) {
	c := start(t)
	_, figures := ask(c, "", "Legal fees were $12,960 in October [%s].",
		[2]string{"query_table", "SELECT oct_2026 AS legal FROM costs WHERE line = 'Hosting'"})
	wantStatuses(t, figures, "conflict")
	apptest.Holds(t, fmt.Sprint(figures[0]["reason"], figures[0]["place"]), "Legal fees", "$8,400", "C2")
	// The model was never given this cell, so the check records a source for it.
	ref := figures[0]["instead"].(apptest.Object)["source"]
	apptest.Holds(t, fmt.Sprint(c.Get(fmt.Sprint("/sources/", ref)).Object()), "costs.csv")
}

func TestANewVersionIsToldOnceAndMakesOnlyChangedValuesStale(t *testing.T) {
	c := start(t)
	sums := [2]string{"query_table", "SELECT sum(sep_2026) AS september, sum(oct_2026) AS october, max(oct_2026) AS most FROM costs"}
	const answer = "Costs were $13,150 in September and $23,090 in October, of which hosting was $12,960 [%s]."
	stream, figures := ask(c, "", answer, sums)
	wantStatuses(t, figures, "calculated calculated sourced")

	c.Upload("costs.csv", strings.Replace(costs, "12960", "11460", 1)).Want(200)
	c.Settle()
	_, figures = ask(c, stream.SessionID, answer)
	wantStatuses(t, figures, "calculated stale stale")
	apptest.Holds(t, fmt.Sprint(figures), "21,590", "11,460")

	ask(c, stream.SessionID, "Noted.")
	if told := strings.Count(apptest.LastRequest(c).Prompt(), "A newer version has replaced"); told != 1 {
		t.Errorf("the model was told %d times", told)
	}
}

func TestACalculationNamesItsInputs(t *testing.T) {
	c := start(t)
	_, figures := ask(c, "", "Hosting and travel come to $176,280 a year.",
		[2]string{"query_table", "SELECT * FROM costs"},
		[2]string{"calculate", `yearly = (%s("Hosting", "Oct 2026") + %s("Travel", "October")) * 12`})
	wantStatuses(t, figures, "calculated")
	apptest.Holds(t, fmt.Sprint(figures[0]["fact"]), "C2", "C4", "costs.csv")
}

func TestAChartIsMarkedForItsData(t *testing.T) {
	c := start(t)
	for sql, want := range map[string]string{
		"SELECT line, oct_2026 FROM costs":                "",
		"SELECT line, sep_2026 AS october FROM costs":     "conflict",
		"SELECT line, oct_2026 * 1.3 AS grown FROM costs": "assumed",
	} {
		c.SetScript(func(r llmtest.Request) llmtest.Reply {
			if id := regexp.MustCompile(`id="(S\d+)" kind="chart"`).FindStringSubmatch(r.Prompt()); id != nil {
				return llmtest.Text("![Costs](chart:" + id[1] + ")")
			}
			return llmtest.Call("chart", llmtest.Args{"sql": sql, "title": "Costs"})
		})
		var figures []apptest.Object
		for _, f := range c.Ask("", "Draw it.").Of("sources")[0]["figures"].([]any) {
			figures = append(figures, f.(apptest.Object))
		}
		wantStatuses(t, figures, want)
	}
}
