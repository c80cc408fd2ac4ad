package watch_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

const (
	aboutRevenue = "What was total revenue in October?"
	revenueWas   = "Total revenue was $146,350 in October 2026."
)

func TestARestatementFlagsExactlyWhatUsedTheOldFigure(t *testing.T) {
	for _, name := range []string{"books.csv", "Restated for the auditors.csv"} {
		t.Run(name, func(t *testing.T) {
			apptest.Each(t, december, func(t *testing.T, c *apptest.Cabinet) { restate(t, c, name) })
		})
	}
}

func restate(t *testing.T, c *apptest.Cabinet, name string) {
	upload(c.Client, "books.csv", original)
	update := answer(c, c.Client, "update", aboutRevenue, revenueWas+" Rent was $9,275 in October.")
	growth := answer(c, c.Client, "growth", "How did total revenue grow?", "Total revenue growth was 11.7% in October.",
		calculate("growth = (146350 - 131000) / 131000"))
	sum := answer(c, c.Client, "sum", "And both months?", "Subscriptions for the two months came to $253,200.",
		query("SELECT sum(value) AS subscriptions FROM books_long WHERE account = 'Subscriptions'"))
	answer(c, c.Client, "rent", "What was the rent?", "Rent was $9,275 in October 2026.")
	answer(c, c.Client, "rounded", aboutRevenue, "Total revenue was more than $130,000 in October 2026.")
	made := c.Do("POST", "/deliverables", object{"session_id": "update", "message_id": update}).Object()["id"]
	hire := decide(c.Client, "Hire two engineers, since October's total revenue was $146,350.")
	stay := decide(c.Client, "Keep the office, since October's rent was $9,275.")
	calls := len(c.Model.Requests())

	c.Clock.Advance(time.Minute)
	upload(c.Client, name, restated)
	found := corrections(c.Client)
	wantAffected(t, found,
		fmt.Sprintf("answer %d: $146,350 → $134,350", update),
		fmt.Sprintf("answer %d: 11.7%% → 2.6%%", growth),
		fmt.Sprintf("answer %d: $253,200 → $241,200", sum),
		fmt.Sprintf("deliverable %s: $146,350 → $134,350", made),
		"decision "+hire+": $146,350 → $134,350",
	)
	first := found[0]
	if first.Subject != "Total revenue" || first.Period != "2026-10" || first.Old != 146350.0 || first.New != 134350.0 {
		t.Errorf("the correction is %+v", first)
	}
	if !isReopened(c.Client, hire) || isReopened(c.Client, stay) || len(c.Model.Requests()) != calls {
		t.Error("only the decision that used revenue should be reopened, and without a model")
	}

	apptest.Holds(t, c.Get("/app/chat/update").Body, "now $134,350")
	apptest.Holds(t, c.Get("/sessions/update/messages").Body, "It is now $134,350")
	apptest.Holds(t, c.Get(fmt.Sprint("/deliverables/", made, "/download?format=md")).Body, "$146,350", "$134,350")
	apptest.Holds(t, c.Get("/app").Body, "from 146,350 to 134,350", "Reopened decisions")
	apptest.Holds(t, c.Get(fmt.Sprint("/app/corrections/", found[0].ID)).Body, "Decision: Hire two engineers", "!Keep the office")
	apptest.Holds(t, apptest.PromptAfter(c, c.Client, "later", "Are we hiring?"), "Reopened on", "$146,350 is now $134,350")

	// A later file that repeats the new value is no news.
	c.Restart()
	c.Clock.Advance(time.Minute)
	upload(c.Client, name, strings.Replace(restated, "21400", "21500", 1))
	if again := corrections(c.Client); len(again) != len(found) || len(notices(c)) != 1 || len(alertsFrom(c, "decision")) != 1 {
		t.Errorf("there are %d corrections, %d notices and %d alerts", len(again), len(notices(c)), len(alertsFrom(c, "decision")))
	}
}

func TestAChangeToASyncedFileIsARestatement(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("books.csv", original)
	options := december
	options.Settings = folder.Settings("office")
	c := apptest.Start(t, options)
	c.Do("POST", "/sync/office", nil).Want(http.StatusOK)
	update := answer(c, c.Client, "update", aboutRevenue, revenueWas)

	folder.Write("books.csv", restated)
	c.Do("POST", "/sync/office", nil).Want(http.StatusOK)
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $146,350 → $134,350", update))
}

func TestAFigureThatRoundsToTheSameIsLeftAlone(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original)
	exact := answer(c, c.Client, "a", aboutRevenue, revenueWas)
	answer(c, c.Client, "b", aboutRevenue, "Total revenue was $146K in October 2026.")
	upload(c.Client, "books.csv", statement(133750))
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $146,350 → $146,100", exact))
}

func TestWhatCannotBeRecomputedIsSaidAndAnUncoveredMonthIsLeftAlone(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original)
	hosting := answer(c, c.Client, "a", "What did hosting cost?", "Hosting was $23,960 in October 2026.")
	answer(c, c.Client, "b", "And both months?", "Rent for the two months together came to $18,425.",
		query("SELECT sum(value) AS rent FROM books_long WHERE account = 'Rent'"))

	upload(c.Client, "books.csv", "Acme Inc.\nProfit and Loss\nAccount,Nov 2026\nTotal revenue,151000\nRent,9400\nHosting,25100\n")
	wantAffected(t, corrections(c.Client))

	upload(c.Client, "books.csv", strings.Replace(original, "Hosting,21400,23960\n", "", 1))
	found := corrections(c.Client)
	wantAffected(t, found, fmt.Sprintf("answer %d: $23,960 → ?", hosting))
	if len(found) != 1 || found[0].New != nil || found[0].Problem == "" {
		t.Errorf("the corrections are %+v", found)
	}
	apptest.Holds(t, c.Get("/sessions/a/messages").Body, "cannot be recomputed")
}

func TestEachReaderHearsOnlyOfWhatTheyMaySee(t *testing.T) {
	c := apptest.Start(t, december)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(c.Client, "books.csv", original, "visibility", "team")
	own := answer(c, c.Client, "own", aboutRevenue, revenueWas)
	answer(c, sam, "sams", aboutRevenue, revenueWas)
	hire := decide(c.Client, "Hire, since October's total revenue was $146,350.")

	c.Clock.Advance(time.Minute)
	upload(c.Client, "audit.csv", restated, "visibility", "leadership")
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $146,350 → $134,350", own), "decision "+hire+": $146,350 → $134,350")
	wantAffected(t, corrections(sam))
	for _, path := range []string{"/app", "/app/chat/sams", "/memories/decisions", "/app/corrections", "/alerts"} {
		apptest.Holds(t, sam.Get(path).Body, "!134,350", "!Reopened")
	}

	c.Do("PATCH", "/documents/audit.csv", object{"visibility": "team"}).Want(http.StatusOK)
	if got := affected(corrections(sam)); len(got) != 2 || slices.Contains(got, fmt.Sprintf("answer %d: $146,350 → $134,350", own)) {
		t.Errorf("once the file is shared, Sam hears of %v", got)
	}
	if !isReopened(sam, hire) || len(alertsFrom(c, "decision")) != 1 {
		t.Error("the decision should now be open for Sam too, with no second alert")
	}

	c.Do("DELETE", "/documents/audit.csv", nil)
	wantAffected(t, corrections(c.Client))
	apptest.Holds(t, apptest.StoredText(c), "!134,350", "!134350")
}

func TestAPersonCorrectsAValue(t *testing.T) {
	c := apptest.Start(t, december)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(c.Client, "books.csv", original, "visibility", "team")
	id := answer(c, c.Client, "a", "What was the rent?", "Rent was $9,275 in October 2026.")
	yearly := answer(c, c.Client, "b", "What is rent for a year?", "Yearly rent comes to $111,300.", calculate("yearly_rent = 9275 * 12"))
	apptest.Holds(t, c.Get(fmt.Sprint("/app/answers/", id, "/figures/0")).Body, "The right value")

	sam.Do("POST", "/corrections", object{"document": "books.csv", "cell": "C7", "value": 1}).Want(http.StatusForbidden)
	c.Do("POST", "/corrections", object{"message_id": yearly, "value": 1}).Want(http.StatusBadRequest)
	c.Do("POST", "/corrections", object{"message_id": id, "value": "soon"}).Want(http.StatusBadRequest)
	made := c.Do("POST", "/corrections", object{"message_id": id, "value": "$9,725"}).Want(http.StatusCreated).Object()
	wantAffected(t, corrections(c.Client),
		fmt.Sprintf("answer %d: $9,275 → $9,725", id), fmt.Sprintf("answer %d: $111,300 → $116,700", yearly))

	answer(c, c.Client, "c", "What was the rent?", "Rent was $9,725 in October 2026.")
	apptest.Holds(t, apptest.LastRequest(c).Prompt(), "from 9,275 to 9,725")
	c.SetScript(llmtest.Sequence(llmtest.Text("Rent was $9,275 in October 2026.")))
	apptest.Holds(t, fmt.Sprint(c.Ask("d", "What was the rent?").Of("sources")), "status:stale")

	c.Do("DELETE", fmt.Sprint("/corrections/values/", made["id"]), nil).Want(http.StatusNoContent)
	corrections(c.Client)
	apptest.Holds(t, c.Get("/sessions/a/messages").Body, "!9,725")
}

func TestACorrectedCellReachesWhatItsFileWorksOutFromIt(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original+"Net margin,76.7%,77.3%\n", "books", "actual")
	upload(c.Client, "Model.xlsx", string(workbooktest.File(workbooktest.Model)))
	costs := answer(c, c.Client, "a", "What were total expenses?", "Total expenses were $33,235 in October 2026.")
	income := answer(c, c.Client, "b", "How did we do?", "Net income was $113,115 in October 2026.", llmtest.Call("read_numbers", llmtest.Args{}))
	margin := answer(c, c.Client, "c", "What was the net margin?", "Net margin was 77.3% in October 2026.")
	answer(c, c.Client, "d", "And the rest?", "Total revenue was $146,350 in October 2026. Total expenses were $30,550 in September 2026.")
	run := func(output string) any {
		plan := object{"document": "Model.xlsx", "changes": []object{{"cell": "Inputs!B3", "value": 0}}, "outputs": []string{output}}
		return c.Do("POST", "/scenarios", plan).Want(http.StatusOK).Object()["id"]
	}
	cash := run("Plan!E7")
	run("Hiring plan!D4")

	c.Do("POST", "/corrections", object{"document": "books.csv", "cell": "C7", "value": 9725}).Want(http.StatusCreated)
	c.Do("POST", "/corrections", object{"document": "books.csv", "cell": "C8", "value": 24000}).Want(http.StatusCreated)
	apptest.Holds(t, strings.Join(affected(corrections(c.Client)), "\n"),
		fmt.Sprintf("answer %d: $33,235 → $33,725", costs), fmt.Sprintf("answer %d: $113,115 → $112,625", income),
		fmt.Sprintf("answer %d: 77.3%% → ?", margin), "!146,350", "!30,550", "!scenario")

	answer(c, c.Client, "e", "What were total expenses?", "Total expenses were $33,725 in October 2026.")
	c.SetScript(llmtest.Sequence(llmtest.Text("Total expenses were $33,235 in October 2026.")))
	apptest.Holds(t, fmt.Sprint(c.Ask("f", "What were total expenses?").Of("sources")), "status:stale")

	c.Do("POST", "/corrections", object{"document": "Model.xlsx", "cell": "Inputs!B1", "value": 90000}).Want(http.StatusCreated)
	scenarios := slices.DeleteFunc(affected(corrections(c.Client)), func(line string) bool { return !strings.HasPrefix(line, "scenario") })
	if len(scenarios) != 1 || !strings.HasPrefix(scenarios[0], fmt.Sprint("scenario ", cash)) || !strings.HasSuffix(scenarios[0], "48,000 → 38,000") {
		t.Errorf("the scenarios that are reported are %q", scenarios)
	}
}

func TestAValueIsCorrectedInChatOnceThePersonApproves(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original)
	id := answer(c, c.Client, "a", "What was the rent?", "Rent was $9,275 in October 2026.")
	ref := strings.Trim(apptest.Citations(apptest.LastRequest(c), "9275"), " []")
	call := llmtest.Call("correct_figure", llmtest.Args{"source": ref, "figure": "Rent, Oct 2026", "value": "9725"})
	c.SetScript(llmtest.Sequence(call, llmtest.Text("It waits for you."), llmtest.Text("Done.")))
	held := c.Ask("a", "No, the rent was really 9,725.").Of("approval")
	apptest.Holds(t, fmt.Sprint(held), "Rent, October 2026: from 9,275 to 9,725")
	wantAffected(t, corrections(c.Client))

	c.Do("POST", fmt.Sprint("/approvals/", held[0]["id"]), object{"decision": "approve"}).Want(http.StatusOK)
	c.Settle()
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $9,275 → $9,725", id))
}

func TestTheBooksNumbersAndScenariosAreFollowed(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original, "books", "actual")
	read := llmtest.Call("read_numbers", llmtest.Args{})
	income := answer(c, c.Client, "a", "How did we do?", "Net income was $113,115 in October 2026.", read)
	answer(c, c.Client, "b", "And before?", "Revenue was $131,000 in September 2026.", read)
	upload(c.Client, "Model.xlsx", string(workbooktest.File(workbooktest.Model)))
	run := func(output string) any {
		plan := object{"document": "Model.xlsx", "changes": []object{{"cell": "Inputs!B3", "value": 0}}, "outputs": []string{output}}
		return c.Do("POST", "/scenarios", plan).Want(http.StatusOK).Object()["id"]
	}
	cash := run("Plan!E7")
	run("Hiring plan!D4")

	upload(c.Client, "books.csv", restated)
	upload(c.Client, "Model.xlsx", string(workbooktest.File(strings.Replace(workbooktest.Model, "| 100000", "| 90000", 1))))
	found := corrections(c.Client)
	got := affected(found)
	if len(got) != 2 || got[0] != fmt.Sprintf("answer %d: $113,115 → $101,115", income) || !strings.HasPrefix(got[1], fmt.Sprint("scenario ", cash)) {
		t.Errorf("the holders are %q", got)
	}
	if kept := c.Get("/scenarios").Body; strings.Contains(kept, "rerun_of") || len(notices(c)) != 1 {
		t.Errorf("there are %d notices, and the scenarios are %s", len(notices(c)), kept)
	}
}

func TestASentDeliverableOffersACorrectedVersionAndADraft(t *testing.T) {
	mail := channeltest.NewMail(t, nil)
	chat := channeltest.Connect(t, mail, december)
	c := chat.Cabinet
	c.Join("Ana", access.RoleContact, people.Details{Email: "ana@fund.example"})
	toAna := func() int {
		return len(slices.DeleteFunc(mail.Sent(), func(m channeltest.Sent) bool { return m.To != "ana@fund.example" }))
	}
	upload(c.Client, "books.csv", original)
	text := "# October update\n\nTotal revenue was $146,350 in October 2026, a strong month. Rent was $9,275 in October."
	id := answer(c, c.Client, "update", aboutRevenue, text)
	route := fmt.Sprint("/deliverables/", c.Do("POST", "/deliverables", object{"session_id": "update", "message_id": id}).Object()["id"])
	sending := c.Do("POST", route+"/sendings", object{"to": []string{"Ana"}, "format": "md"}).Object()
	c.Do("POST", fmt.Sprint(route, "/sendings/", sending["id"], "/approve"), nil)
	chat.PassTime("the update", func() bool { return toAna() == 1 })

	upload(c.Client, "books.csv", restated)
	found := corrections(c.Client)
	i := slices.IndexFunc(found[0].Affected, func(a api.Affected) bool { return a.Kind == "message" })
	if i < 0 || !slices.Equal(found[0].Affected[i].Recipients, []string{"Ana"}) {
		t.Fatalf("the holders are %+v", found[0].Affected)
	}
	apptest.Holds(t, c.Get("/app"+route).Body, "Make a corrected version", "The old figures went to Ana")

	version := c.Do("POST", route+"/corrections/version", nil).Want(http.StatusOK).Body
	apptest.Holds(t, version, `"version":2`, "Total revenue was $134,350 in October 2026, a strong month.", "!Rent")
	apptest.Holds(t, c.Get(route+"/download?format=md").Body, "$134,350", "$9,275", "!146,350", "!stale", "!untraced", "!still hold")
	apptest.Holds(t, c.Get("/app"+route).Body, "Check that these sentences still hold", "!Make a corrected version")

	draft := c.Do("POST", route+"/corrections/draft", nil).Want(http.StatusOK).Body
	apptest.Holds(t, draft, "Total revenue, October 2026: $134,350", "restated from $146,350", `"to":["Ana"]`, `"sending":`)
	c.Pass(time.Minute)
	if toAna() != 1 {
		t.Error("something was sent unasked")
	}
}

func TestChartsAndMessagesThatHoldAnOldFigureAreReported(t *testing.T) {
	c := apptest.Start(t, december)
	c.Join("Sam", access.RoleLeadership, people.Details{})
	upload(c.Client, "books.csv", original)
	draw := func(session, account string) {
		sql := "SELECT period, value FROM books_long WHERE account = '" + account + "'"
		first := llmtest.Call("chart", llmtest.Args{"sql": sql, "kind": "bar", "title": account})
		c.SetScript(func(r llmtest.Request) llmtest.Reply {
			shown := source.ShownIn(r.Prompt())
			if !strings.Contains(r.Prompt(), `kind="chart"`) {
				return first
			}
			return llmtest.Text(fmt.Sprintf("![%s](chart:S%d)", account, shown[len(shown)-1].ID))
		})
		c.Ask(session, "Draw it.")
	}
	draw("revenue", "Subscriptions")
	draw("rent", "Rent")
	answer(c, c.Client, "tell", "Tell Sam what total revenue was in October.", "Done.",
		llmtest.Call("send_message", llmtest.Args{"to": "Sam", "text": revenueWas}))

	upload(c.Client, "books.csv", restated)
	found := corrections(c.Client)
	got := strings.Join(affected(found), "\n")
	apptest.Holds(t, got, "answer 1: Subscriptions → ?", "$146,350 → $134,350", "!Rent")
	apptest.Holds(t, c.Get("/corrections").Body, `"recipients":["Sam"]`)
	apptest.Holds(t, c.Get("/app/chat/revenue").Body, "must be drawn again")
}

func TestAChartOfTheBooksIsReportedOnlyIfAPointChanges(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original, "books", "actual")
	for _, name := range []string{"revenue", "operating_expenses"} {
		c.SetScript(func(r llmtest.Request) llmtest.Reply {
			shown := source.ShownIn(r.Prompt())
			if !strings.Contains(r.Prompt(), `kind="chart"`) {
				return llmtest.Call("read_numbers", llmtest.Args{"names": []string{name}, "chart": true})
			}
			return llmtest.Text(fmt.Sprintf("![%s](chart:S%d)", name, shown[len(shown)-1].ID))
		})
		c.Ask(name, "Draw it.")
	}
	apptest.Holds(t, c.Get("/app/chat/revenue").Body, "<svg", "Revenue by month", "146,350")

	upload(c.Client, "books.csv", restated, "books", "actual")
	apptest.Holds(t, strings.Join(affected(corrections(c.Client)), "\n"), "answer 1: revenue → ?", "!operating_expenses")
}

func TestADecisionsOwnDateDoesNotHideTheFigureInItsReason(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original)
	for _, summary := range []string{
		"Hire two engineers in March, since October revenue of $146,350 beat the budget",
		"Move in March, since October rent was $9,275",
	} {
		c.Do("POST", "/memories/decisions", object{"summary": summary})
	}
	upload(c.Client, "books.csv", restated)
	apptest.Holds(t, strings.Join(affected(corrections(c.Client)), "\n"), "decision 1: $146,350 → $134,350", "!decision 2")
}

func TestTheCopyOfADocumentInAChatShowsItsNewValues(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original, "books", "actual")
	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.UserText(), "<task name="):
			return llmtest.Text("# October\n\nRevenue was $146,350 in October 2026. Rent was $9,275.")
		case len(r.Results()) == 0:
			inputs := llmtest.Args{
				"month_label": "October 2026", "highlights": "Revenue was above the plan.", "lowlights": "The rent has gone up.",
			}
			return llmtest.Call("run_workflow", llmtest.Args{"name": "investor_update", "inputs": inputs})
		}
		return llmtest.Text("It is under way.")
	})
	page := "/app/chat/" + c.Ask("", "Write the update.").SessionID
	apptest.Until(t, "the document", func() bool { return strings.Contains(c.Get(page).Body, "Edit, download or send it") })
	apptest.Holds(t, c.Get(page).Body, "$146,350", "!$134,350")

	upload(c.Client, "books.csv", restated)
	affected := corrections(c.Client)[0].Affected
	apptest.Holds(t, c.Get(page).Body, "$134,350")
	copied := affected[len(affected)-1]
	apptest.Holds(t, c.Get(fmt.Sprint("/app/answers/", copied.ID, "/figures/0")).Body, "It is now $134,350")
}
