package number_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	acme "github.com/cabinet/cabinet/internal/store/number/numbertest"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// statuses returns what the check made of each figure of an answer.
func statuses(answer *apptest.Stream) map[string]string {
	found := map[string]string{}
	for _, event := range answer.Of("sources") {
		figures, _ := event["figures"].([]any)
		for _, item := range figures {
			figure, _ := item.(map[string]any)
			found[fmt.Sprint(figure["text"])] = fmt.Sprint(figure["status"])
		}
	}
	return found
}

func answering(text string) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		return llmtest.Text(strings.NewReplacer(
			"[results]",
			apptest.Citations(r, "Revenue, Oct", "Revenue, Nov"),
			"[cash]",
			apptest.Citations(r, "Runway, "),
		).Replace(text))
	}
}

func TestOneCallAnswersHowTheMonthWent(t *testing.T) {
	c := apptest.Start(t, withProfile)
	closeOctober(c)
	c.SetScript(answering("October revenue was $56,000 against a budget of $55,000[results]. " +
		"Payroll was $2,000 under budget[results]. Net burn was $40,000, and runway is 16.5 months[cash]. " +
		"Burn leaves out $200,000 of money raised[cash]. Gross margin was 0.6 points under budget[results].\n\n" +
		"| October | Actual | Budget | Variance |\n|-|-|-|-|\n| Gross margin | 80.4% | 80.9% | -0.6 percentage points |"))
	answer := c.Ask("", "How did October go against budget, and what is our runway?")
	got := statuses(answer)
	for text, status := range got {
		if status != "sourced" && status != "calculated" {
			t.Errorf("%s is %s", text, status)
		}
	}
	if len(got) < 5 || len(c.Turns()) != 1 {
		t.Errorf("%d calls gave the figures %v", len(c.Turns()), got)
	}
}

func TestNewBooksComeWithTheQuestionAndLeaveThePrefixAlone(t *testing.T) {
	c := apptest.Start(t, withProfile)
	closeOctober(c)
	session := c.Ask("", "Hello").SessionID
	before := apptest.PromptAfter(c, c.Client, session, "And again")
	if strings.Count(before, "Net burn, Oct 2025: $40,000") != 1 || strings.Contains(before, "Runway: 25") {
		t.Errorf("the prompt should have the books once, and not the profile's runway:\n%s", before)
	}
	c.Upload("restated.csv", report(acme.OctoberRestated, acme.November), "books", "actual").Want(200)
	c.Upload("bank-2.csv", acme.NovemberBank, "books", "actual").Want(200)
	c.SetScript(answering("October revenue was $56,000[results]."))
	answer := c.Ask(session, "What was October's revenue?")
	after := apptest.LastRequest(c).Prompt()
	if !strings.HasPrefix(after, before) {
		t.Error("the new month changed what had been sent")
	}
	apptest.Holds(t, after, "Net burn, Nov 2025: $36,000", "restated from $56,000 to $52,000")
	if status := statuses(answer)["$56,000"]; status != "stale" && status != "conflict" {
		t.Errorf("the old revenue is %q", status)
	}
	c.SetScript(
		answering(
			"October revenue was restated from $56,000 to $52,000[results]. September revenue was $50,000[results].",
		),
	)
	want := map[string]string{"$56,000": "sourced", "$52,000": "sourced", "$50,000": "sourced"}
	if got := statuses(c.Ask(session, "Has anything changed?")); !maps.Equal(got, want) {
		t.Errorf("figures = %v, want %v", got, want)
	}
}

func TestLocalOnlyValuesStayOutOfThePrompt(t *testing.T) {
	c := apptest.Start(t, withProfile)
	c.Upload("report.csv", report(acme.October), "books", "actual").Want(200)
	c.Upload("bank.csv", acme.OctoberBank, "books", "actual", "local_only", "true").Want(200)
	prompt := apptest.PromptAfter(c, c.Client, "", "Hello")
	apptest.Holds(t, prompt, "$56,000")
	apptest.MustHold(t, "the prompt", prompt, false, "660,000", "16.5")
}

func TestTheToolReadsAnyNumberByNameAndPeriod(t *testing.T) {
	c := apptest.Scripted(t, withProfile, llmtest.Call("read_numbers", apptest.Object{
		"names": []string{
			"Trade shows",
			"bridge",
			"cohorts",
			"variances",
			"profits of doom",
		},
		"period": "2025-09..2025-10",
	}))
	closeOctober(c)
	apptest.Holds(
		t,
		apptest.PromptAfter(c, c.Client, "", "Go on"),
		"6200 Trade Shows, Oct 2025: $12,000",
		"actual: $17,000",
		"Churned MRR, Oct 2025: -$5,000",
		"1: 2 customers, $48,000 (96%)",
		"- Payroll: $70,000; budget $72,000",
		"no number named",
	)
}

func TestSayingSoMarksAFileAndADefinitionWaitsForApproval(t *testing.T) {
	c := apptest.Scripted(t, withProfile,
		llmtest.Call("update_books", apptest.Object{"action": "mark", "name": "report.csv", "as": "actual"}),
		llmtest.Call("update_books", apptest.Object{
			"action":  "definition",
			"name":    "Wage share",
			"unit":    "percent",
			"note":    "Wages over revenue",
			"formula": "line_wages / revenue",
		}))
	c.Upload("report.csv", report(acme.September)).Want(200)
	held := c.Ask("", "report.csv is our actuals. Track wages as a share of revenue.").Of("approval")
	wantActuals(t, c.Client, "revenue", "2025-09=50000")
	wantActuals(t, c.Client, "wage_share", "")
	if len(held) != 1 {
		t.Fatalf("held: %v", held)
	}
	c.Do(http.MethodPost, fmt.Sprint("/approvals/", held[0]["id"]), apptest.Object{"decision": "approve"}).Want(200)
	c.Settle()
	c.Upload("report.csv", report(acme.October)).Want(200)
	wantActuals(t, c.Client, "wage_share", "2025-09=140 2025-10=125")
}

func TestAModelCannotMarkAFileUnasked(t *testing.T) {
	c := apptest.Scripted(
		t,
		withProfile,
		llmtest.Call("update_books", apptest.Object{"action": "mark", "name": "report.csv", "as": "actual"}),
	)
	c.Upload("report.csv", report(acme.September)).Want(200)
	if held := c.Ask("", "Summarise report.csv").Of("approval"); len(held) != 1 {
		t.Errorf("held: %v", held)
	}
	wantActuals(t, c.Client, "revenue", "")
}

func TestAScenarioStartsFromTheBooksCash(t *testing.T) {
	c := apptest.Start(t, withProfile)
	model := workbooktest.File(
		"# Plan\nLine | 2025-10-01 | 2025-11-01\nNet cash flow | -30000 | -30000\nClosing cash | =500000+B2 | =B3+C2",
	)
	c.Upload("model.xlsx", string(model)).Want(200)
	request := apptest.Object{"document": "model.xlsx", "from_books": true, "outputs": []string{"Plan!C3"}}
	apptest.Holds(t, c.Do(http.MethodPost, "/scenarios", request).Want(400).Body, "no cash or MRR")
	c.Upload("bank.csv", acme.OctoberBank, "books", "actual").Want(200)
	apptest.Holds(t, c.Do(http.MethodPost, "/scenarios", request).Body, `"baseline":440000`, `"value":630000`)
}
