package watch_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/numbertest"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// correct gives a cell another value, and returns the route that takes it back.
func correct(as apptest.Client, document, cell string, value any) string {
	as.T.Helper()
	made := as.Do("POST", "/corrections", object{"document": document, "cell": cell, "value": value})
	return fmt.Sprint("/corrections/values/", made.Want(http.StatusCreated).Object()["id"])
}

// wantNumbers checks a month of the books, given as "revenue=52000". A number without a value is "cash=none".
func wantNumbers(as apptest.Client, month string, want ...string) {
	as.T.Helper()
	var list api.NumberList
	as.Get("/numbers?period=" + month).Want(http.StatusOK).Into(&list)
	for _, pair := range want {
		id, _, _ := strings.Cut(pair, "=")
		got := id + "=none"
		for _, n := range list.Numbers {
			if n.ID == id && len(n.Values) > 0 {
				got = fmt.Sprintf("%s=%.8g", id, n.Values[0].Value)
			}
		}
		if got != pair {
			as.T.Errorf("in %s the books have %s, want %s", month, got, pair)
		}
	}
}

var acme = numbertest.ProfitAndLoss("Acme Inc.", numbertest.September, numbertest.October)

// octoberSubscriptions is the cell of acme that holds 56,000.
const octoberSubscriptions = "C7"

func TestTheBooksReadACorrectedCellUntilItIsTakenBack(t *testing.T) {
	apptest.Each(t, december, func(t *testing.T, c *apptest.Cabinet) {
		upload(c.Client, "books.csv", acme, "books", "actual")
		revenue := answer(c, c.Client, "a", "What was revenue?", "Revenue was $56,000 in October 2025.")
		margin := answer(c, c.Client, "b", "And the margin?", "Gross margin was 80.4% in October 2025.")
		answer(c, c.Client, "c", "And before?", "Revenue was $50,000 in September 2025.")
		hire := decide(c.Client, "Hire two engineers.", object{"number": "revenue", "op": ">", "value": 53000})

		undo := correct(c.Client, "books.csv", octoberSubscriptions, 44000)
		c.Restart()
		wantNumbers(c.Client, "2025-10", "revenue=44000", "gross_profit=33000", "gross_margin=75", "net_income=-53000")
		wantNumbers(c.Client, "2025-09", "revenue=50000")
		wantAffected(t, corrections(c.Client),
			fmt.Sprintf("answer %d: $56,000 → $44,000", revenue), fmt.Sprintf("answer %d: 80.4%% → 75.0%%", margin))
		if !isReopened(c.Client, hire) || len(notices(c)) != 1 {
			t.Errorf("reopened is %v, with %d notices", isReopened(c.Client, hire), len(notices(c)))
		}
		for _, path := range []string{"/numbers", "/app/numbers", "/app/numbers/revenue"} {
			apptest.Holds(t, c.Get(path).Body, "Revenue for October 2025 was restated from $56,000 to $44,000.", "corrected by ")
		}
		after := answer(c, c.Client, "d", "What was revenue?", "Gross margin was 75.0% in October 2025.")
		apptest.Holds(t, apptest.LastRequest(c).Prompt(), "Revenue, Oct 2025: $44,000")

		c.Do("DELETE", undo, nil).Want(http.StatusNoContent)
		wantNumbers(c.Client, "2025-10", "revenue=56000", "net_income=-41000")
		apptest.Holds(t, c.Get("/numbers").Body, "!44,000")
		apptest.Holds(t, strings.Join(affected(corrections(c.Client)), "\n"), fmt.Sprintf("answer %d: 75.0%% → 80.4%%", after))
		apptest.Holds(t, c.Get("/sessions/a/messages").Body, "!44,000")
	})
}

func TestACorrectionHoldsUntilALaterFileGivesAnotherValue(t *testing.T) {
	for _, name := range []string{"books.csv", "November.csv"} {
		c := apptest.Start(t, december)
		upload(c.Client, "books.csv", acme, "books", "actual")
		correct(c.Client, "books.csv", octoberSubscriptions, 44000)
		later := func(months ...numbertest.Month) {
			c.Clock.Advance(time.Minute)
			upload(c.Client, name, numbertest.ProfitAndLoss("Acme Inc.", months...), "books", "actual")
		}
		later(numbertest.November)
		wantNumbers(c.Client, "2025-10", "revenue=44000")
		later(numbertest.October, numbertest.November)
		wantNumbers(c.Client, "2025-10", "revenue=44000", "gross_margin=75")
		later(numbertest.OctoberRestated, numbertest.November)
		wantNumbers(c.Client, "2025-10", "revenue=52000")
	}
}

func TestAnAnswerThatUsedAPersonsValueIsReportedWhenThatEnds(t *testing.T) {
	for _, now := range []string{"9,275", "9,800"} {
		c := apptest.Start(t, december)
		upload(c.Client, "books.csv", original)
		undo := correct(c.Client, "books.csv", "C7", 9725)
		id := answer(c, c.Client, "a", "What was the rent?", "Rent was $9,725 in October 2026.")
		upload(c.Client, "books.csv", strings.Replace(original, "21400", "21500", 1))
		wantAffected(t, corrections(c.Client))
		if now == "9,275" {
			c.Do("DELETE", undo, nil).Want(http.StatusNoContent)
		} else {
			upload(c.Client, "books.csv", strings.Replace(original, "9275", "9800", 1))
		}
		wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $9,725 → $%s", id, now))

		c.Do("DELETE", "/documents/books.csv", nil).Want(http.StatusOK)
		apptest.Holds(t, apptest.StoredText(c), "!9275", "!9725")
	}
}

func TestACorrectedCellReachesEveryKindOfBooks(t *testing.T) {
	const inThousands = "Acme Inc.\nProfit and Loss\nIn thousands of USD\nKonto;Sep 2025;Oct 2025\n" +
		"Revenue;1.200,5;1.300,5\nRent;(20,5);(21,5)\nWages;(300,0);(310,0)\nTotal expenses;(320,5);(331,5)\nNet income;880,0;969,0\n"
	const unexplained = "Profit and Loss\nAccount,Sep 2025,Oct 2025\nRevenue,5000,6000\nRent,300,320\nNet income,1234,1777\n"
	tests := map[string]struct {
		name, content, cell string
		value               any
		want                []string
	}{
		"a transaction":  {"bank.csv", numbertest.OctoberBank, "D4", -32000, []string{"net_burn=60000", "runway_months=11"}},
		"a balance":      {"bank.csv", numbertest.OctoberBank, "F2", "$600,000", []string{"cash=600000", "runway_months=15"}},
		"a customer":     {"mrr.csv", numbertest.Customers, "C5", 31000, []string{"mrr=53000", "mrr_expansion=1000"}},
		"scaled commas":  {"pl.csv", inThousands, "C6", -25250, []string{"operating_expenses=335250", "net_income=965250"}},
		"an unknown sum": {"pl.csv", unexplained, "C4", 350, []string{"revenue=6000", "line_rent=350", "net_income=none"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c := apptest.Start(t, december)
			upload(c.Client, tt.name, tt.content, "books", "actual")
			correct(c.Client, tt.name, tt.cell, tt.value)
			wantNumbers(c.Client, "2025-10", tt.want...)
		})
	}
}

func TestABudgetsFormulasFollowACorrectedInput(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "Model.xlsx", string(workbooktest.File(workbooktest.Model)), "books", "budget")
	correct(c.Client, "Model.xlsx", "Inputs!B3", "20%")
	wantNumbers(c.Client, "2027-02", "revenue=14400", "net_income=-5600", "cash=86400")
}

func TestQueriesAndSavedQueriesReadACorrectedCell(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", original, "books", "actual")
	const bothMonths = "SELECT sum(value) AS rent FROM books_long WHERE account = 'Rent'"
	before := answer(c, c.Client, "a", "And both months?", "Rent for the two months together came to $18,425.", query(bothMonths))
	answer(c, c.Client, "b", "And hosting?", "Hosting for the two months together came to $45,360.",
		query("SELECT sum(value) AS hosting FROM books_long WHERE account = 'Hosting'"))
	c.Do("POST", "/numbers/entries", object{
		"kind": "definition", "name": "Premises", "unit": "currency", "note": "The rent",
		"query": "SELECT period, value FROM books_long WHERE account = 'Rent'",
	}).Want(http.StatusOK)

	undo := correct(c.Client, "books.csv", "C7", 9725)
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $18,425 → $18,875", before))
	wantNumbers(c.Client, "2026-10", "premises=9725")
	after := answer(c, c.Client, "c", "And both months?", "Rent for the two months together came to $18,875.", query(bothMonths))

	c.Do("DELETE", undo, nil).Want(http.StatusNoContent)
	apptest.Holds(t, strings.Join(affected(corrections(c.Client)), "\n"), fmt.Sprintf("answer %d: $18,875 → $18,425", after))
	wantNumbers(c.Client, "2026-10", "premises=9275")
}

func TestAFigureThatAnAnswerHasFromTheBooksIsCorrectedInItsCell(t *testing.T) {
	c := apptest.Start(t, december)
	upload(c.Client, "books.csv", "Profit and Loss\nAccount,Sep 2025,Oct 2025\nRevenue,5100,6200\n"+
		"Rent,-310,-320\nWages,-2200,-2450\nTotal expenses,-2510,-2770\nNet income,2590,3430\n", "books", "actual")
	id := answer(c, c.Client, "a", "How did we do?", "Operating expenses were $2,770 in October 2025.")
	apptest.Holds(t, c.Get(fmt.Sprint("/app/answers/", id, "/figures/0")).Body, "The right value")
	c.Do("POST", "/corrections", object{"message_id": id, "value": 2900}).Want(http.StatusCreated)
	wantNumbers(c.Client, "2025-10", "operating_expenses=2900", "net_income=3300")
}

func TestOnlyLeadershipCorrectsTheBooksAndACorrectionIsSharedWithItsFile(t *testing.T) {
	c := apptest.Start(t, december)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(sam, "sams.csv", numbertest.Customers, "visibility", "team")
	c.Do("PUT", "/documents/sams.csv/books", object{"books": "actual"}).Want(http.StatusOK)
	sam.Do("POST", "/corrections", object{"document": "sams.csv", "cell": "C5", "value": 1}).Want(http.StatusForbidden)

	upload(c.Client, "books.csv", acme, "books", "actual", "visibility", "leadership")
	correct(c.Client, "books.csv", octoberSubscriptions, 44000)
	c.Clock.Advance(time.Minute)
	again := numbertest.ProfitAndLoss("Acme Inc.", numbertest.October, numbertest.November)
	upload(c.Client, "November.csv", again, "books", "actual", "visibility", "team")
	wantNumbers(c.Client, "2025-10", "revenue=44000")
	wantNumbers(sam, "2025-10", "revenue=none")
	c.SetScript(llmtest.Sequence(query("SELECT * FROM november"), llmtest.Text("Done.")))
	sam.Ask("sams", "What is in the November file?")
	apptest.Holds(t, apptest.LastRequest(c).Prompt()+sam.Get("/numbers").Body, "58000", "!44000", "!44,000")

	c.Do("PATCH", "/documents/books.csv", object{"visibility": "team"}).Want(http.StatusOK)
	wantNumbers(sam, "2025-10", "revenue=44000")

	c.Do("DELETE", "/documents/books.csv", nil).Want(http.StatusOK)
	wantNumbers(c.Client, "2025-10", "revenue=56000")
}

func TestAScenarioFromTheBooksFollowsThem(t *testing.T) {
	cash := func(amount int) string {
		return fmt.Sprintf("Acme Inc.\nBalance Sheet\nAccount,Nov 2026,Dec 2026\nCash,95000,%d\nTotal assets,95000,%[1]d\n", amount)
	}
	options := december
	options.Now = time.Date(2027, 1, 7, 9, 0, 0, 0, time.UTC)
	c := apptest.Start(t, options)
	upload(c.Client, "balances.csv", cash(80000), "books", "actual")
	upload(c.Client, "Model.xlsx", string(workbooktest.File(workbooktest.Model)))
	run := func(output string) any {
		plan := object{"document": "Model.xlsx", "from_books": true, "outputs": []string{output}}
		return c.Do("POST", "/scenarios", plan).Want(http.StatusOK).Object()["id"]
	}
	closing := run("Plan!E7")
	run("Plan!E2")
	said := answer(c, c.Client, "a", "Where does cash end?", "In the Latest scenario, closing cash would be $39,051 in April 2027.",
		llmtest.Call("run_scenario", llmtest.Args{"document": "Model.xlsx", "name": "Latest", "from_books": true, "outputs": []string{"Plan!E7"}}))

	upload(c.Client, "balances.csv", cash(70000))
	found := corrections(c.Client)
	wantAffected(t, found, fmt.Sprintf("scenario %v: 39,051 → 29,051", closing), "scenario 3: 39,051 → 29,051",
		fmt.Sprintf("answer %d: $39,051 → $29,051", said))
	if len(found) != 1 || found[0].Subject != "Cash" || found[0].New != 70000.0 || len(notices(c)) != 1 {
		t.Errorf("there are %d notices of %+v", len(notices(c)), found)
	}
	apptest.Holds(t, c.Get(fmt.Sprint("/app/scenarios/", closing)).Body, "The books have changed")
	apptest.Holds(t, c.Do("POST", fmt.Sprint("/scenarios/", closing, "/rerun"), nil).Body, `"value":29051`)

	c.Do("PUT", "/documents/balances.csv/books", object{"books": "none"}).Want(http.StatusOK)
	if got := affected(corrections(c.Client)); !slices.Contains(got, fmt.Sprintf("scenario %v: 39,051 → ?", closing)) {
		t.Errorf("without the books, the holders are %q", got)
	}
}

// closing has the books of September and October, with a budget and customers who pay in two currencies.
func closing(c *apptest.Cabinet) {
	const customers = "customer,month,mrr,currency\nArden,2025-09,30000,USD\nBirch,2025-09,900,EUR\n" +
		"Arden,2025-10,34000,USD\nBirch,2025-10,900,EUR\nCole,2025-10,5000,USD\nDune,2025-10,8000,USD\n"
	upload(c.Client, "books.csv", acme, "books", "actual")
	upload(c.Client, "bank.csv", numbertest.OctoberBank, "books", "actual")
	upload(c.Client, "customers.csv", customers, "books", "actual")
	upload(c.Client, "budget.csv", numbertest.Budget, "books", "budget")
}

func TestAnOrdinaryAccountOfTheMonthNeedsNoRepair(t *testing.T) {
	c := apptest.Start(t, december)
	closing(c)
	for i, text := range []string{
		"The overspend has two causes. Hosting was $500 over budget in October 2025.",
		"Cash is $197,500 ahead of plan only because we raised $200,000.",
		"Cash was $660,000. The runway rests on one month of burn.",
		"We ended October 2025 with 4 customers, 2 more than in September.",
	} {
		answer(c, c.Client, fmt.Sprint(i), "How did October go?", text)
	}
}

func TestTheNextMonthLeavesAloneWhatTheBooksStillSay(t *testing.T) {
	c := apptest.Start(t, december)
	closing(c)
	answer(c, c.Client, "a", "How did October go?", "Payroll was $70,000 in October 2025, $2,000 under budget.")
	answer(c, c.Client, "b", "And cash?", "Net burn leaves out $200,000 of money raised in October 2025.")
	revenue := answer(c, c.Client, "c", "And revenue?", "Revenue was $56,000 in October 2025.")

	upload(c.Client, "bank-november.csv", numbertest.NovemberBank, "books", "actual")
	upload(c.Client, "books.csv", numbertest.ProfitAndLoss("Acme Inc.", numbertest.OctoberRestated, numbertest.November), "books", "actual")
	wantAffected(t, corrections(c.Client), fmt.Sprintf("answer %d: $56,000 → $52,000", revenue))
}
