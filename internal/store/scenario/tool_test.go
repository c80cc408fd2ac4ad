package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// statuses returns what the figure check made of each figure in an answer.
func statuses(stream *apptest.Stream) string {
	var all []string
	for _, f := range stream.Of("sources")[0]["figures"].([]any) {
		figure := f.(map[string]any)
		all = append(all, fmt.Sprint(figure["text"], " ", figure["status"], " ", figure["place"], " (", figure["reason"], ")"))
	}
	return strings.Join(all, "\n")
}

func TestResultsAreFactsAndAChangeThatNobodyGaveIsAnAssumption(t *testing.T) {
	hire := llmtest.Args{"document": "Model", "name": "Analyst", "changes": []llmtest.Args{
		{"cell": "Hiring plan", "row": llmtest.Args{"Role": "Analyst", "Start": "2027-03-01", "Salary": 60000}},
	}}
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		switch cited := apptest.Citations(r, "| Baseline | Scenario"); {
		case cited != "":
			return llmtest.Text("With the hire, closing cash in April 2027 would be $49,051" + cited + ". " +
				"In the baseline, closing cash in March 2027 would be $70,410" + cited + ". " +
				"Closing cash in January 2027 would be $65,410" + cited + ".")
		case strings.Contains(r.Prompt(), "Lists that take new rows"):
			return llmtest.Call("run_scenario", hire)
		}
		return llmtest.Call("read_model", llmtest.Args{})
	}})
	upload(c, workbooktest.Model)

	given := statuses(c.Ask("", "What if we hire an analyst at $60k in March?"))
	apptest.Holds(t, given, "$49,051 calculated Plan!E7", "$70,410 sourced Plan!D7", "$65,410 conflict")
	apptest.Holds(t, apptest.LastRequest(c).Prompt(), "2027-04 | Plan!E7 | 59051 | 49051 | -10000", `kind="chart"`)

	chosen := statuses(c.Ask("", "What if we hire an analyst in March?"))
	apptest.Holds(t, chosen, "$49,051 assumed", "$70,410 sourced")
	apptest.Holds(t, apptest.LastRequest(c).Prompt(), "Assumption at 'Hiring plan'!A5. New row: Analyst, Start 2027-03-01, Salary 60000.")
}

func TestAnAnswerMayQuoteTheChangesAndWhatAGoalSeekFound(t *testing.T) {
	plan := llmtest.Args{
		"document": "Model.xlsx", "name": "Lost customer",
		"changes": []llmtest.Args{{"cell": "Plan!D2", "add": -3310}},
		"seek":    llmtest.Args{"input": "Opening cash", "output": "Plan!E7", "target": 60000},
	}
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		cited := apptest.Citations(r, "| Baseline | Scenario")
		if cited == "" {
			return llmtest.Call("run_scenario", plan)
		}
		return llmtest.Text("With $3,310 less revenue in March, opening cash would have to be $107,900 in place of $100,000" +
			cited + ".\n\n| Closing cash | Baseline | Scenario |\n|---|---|---|\n| Feb 2027 | $83,100 | $91,000 |\n" +
			"| Mar 2027 | $75,000 | $70,410 |\n\nClosing cash in April is then $60,000" + cited)
	}})
	upload(c, workbooktest.Model)
	got := statuses(c.Ask("", "If we lose $3,310 of revenue in March, what must we open with to keep $60,000?"))
	apptest.Holds(t, got, "$3,310 calculated", "$107,900 calculated", "$100,000 sourced", "$83,100 sourced", "$91,000 calculated")
	apptest.Holds(t, got, "$75,000 conflict") // the columns of March are swapped
	apptest.Holds(t, got, "$60,000 calculated")
}
