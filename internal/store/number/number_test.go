package number_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
	acme "github.com/cabinet/cabinet/internal/store/number/numbertest"
	"github.com/cabinet/cabinet/internal/store/people"
)

var withProfile = apptest.Options{Files: map[string]string{"company/profile.yaml": acme.Profile}}

func report(months ...acme.Month) string { return acme.ProfitAndLoss("Acme Inc.", months...) }

func closeOctober(c *apptest.Cabinet) {
	c.Upload("report.csv", report(acme.September, acme.October), "books", "actual").Want(200)
	c.Upload("bank-1.csv", acme.OctoberBank, "books", "actual").Want(200)
	c.Upload("mrr.csv", acme.Customers, "books", "Actuals").Want(200)
	c.Upload("budget.csv", acme.Budget, "books", "budget").Want(200)
}

func numbersOf(as apptest.Client) (list api.NumberList) {
	as.Get("/numbers").Into(&list)
	return list
}

// wantActuals compares a number's actual values, written as "2025-09=50000 2025-10=56000".
func wantActuals(t *testing.T, as apptest.Client, id, want string) {
	t.Helper()
	var got []string
	for _, n := range numbersOf(as).Numbers {
		for _, v := range n.Values {
			if n.ID == id && v.Scenario == book.Actual {
				got = append(got, fmt.Sprint(v.Period, "=", v.Value))
			}
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s has %q, want %q", id, got, want)
	}
}

func TestMonthsAccumulateAndADeletedFileTakesItsValues(t *testing.T) {
	apptest.Each(t, withProfile, func(t *testing.T, c *apptest.Cabinet) {
		closeOctober(c)
		c.Upload("report.csv", report(acme.November)).Want(200) // the next version of the books needs no mark
		c.Upload("restated.csv", report(acme.OctoberRestated, acme.November), "books", "actual").Want(200)
		c.Upload("bank-2.csv", acme.NovemberBank, "books", "actual").Want(200)
		c.Restart()
		wantActuals(t, c.Client, "revenue", "2025-09=50000 2025-10=52000 2025-11=58000")
		wantActuals(t, c.Client, "net_burn", "2025-10=40000 2025-11=36000")
		first := numbersOf(c.Client).Restatements[0]
		if first.Number != "revenue" || first.Old != 56000 || first.New != 52000 ||
			first.OldSource != "report.csv, C8" {
			t.Errorf("the first restatement is %+v", first)
		}
		apptest.Holds(t, c.Get("/numbers/burn").Body, `"place":"D5"`, "money raised or borrowed")

		c.Do(http.MethodDelete, "/documents/restated.csv", nil).Want(200)
		c.Do(http.MethodPut, "/documents/bank-2.csv/books", apptest.Object{"books": "none"}).Want(200)
		wantActuals(t, c.Client, "revenue", "2025-09=50000 2025-10=56000 2025-11=58000")
		wantActuals(t, c.Client, "net_burn", "2025-10=40000")
		if left := numbersOf(c.Client).Restatements; len(left) > 0 {
			t.Errorf("restatements remain: %+v", left)
		}
	})
}

func TestNothingIsTakenForTheBooksUnlessLeadershipSaysSo(t *testing.T) {
	c := apptest.Start(t, withProfile)
	_, colleague := c.Join("Tam", access.RoleTeam, people.Details{})
	c.Upload("report.csv", report(acme.September), "books", "actual", "visibility", "team").Want(200)

	c.Upload("next.csv", report(acme.October), "books", "forecast").Want(400)
	colleague.Upload("next.csv", report(acme.October), "books", "actual").Want(403)
	c.Do(http.MethodGet, "/documents/next.csv", nil).Want(404)
	colleague.Upload("report.csv", report(acme.November)).Want(200)
	c.Upload("report.csv", acme.ProfitAndLoss("Rival Corp", acme.October)).Want(200)
	receipt := c.Upload("next.csv", report(acme.October)).Want(200).Object()
	if receipt["books_offer"] != "actual" || receipt["continues"] != "report.csv" {
		t.Errorf("the receipt offers nothing: %v", receipt)
	}
	wantActuals(t, c.Client, "revenue", "2025-09=50000")
	apptest.Holds(t, c.Get("/app/numbers").Body, "It continues report.csv.", "not the name in your profile")

	c.Do(http.MethodPut, "/documents/next.csv/books", apptest.Object{"books": "actual"}).Want(200)
	wantActuals(t, c.Client, "revenue", "2025-09=50000 2025-10=56000")
	apptest.Holds(
		t,
		c.Upload("memo.txt", "We had a good month.", "books", "actual").Want(200).Body,
		"fills no built-in number",
	)
}

func TestTheOwnerSharesANumberWithoutItsSources(t *testing.T) {
	c := apptest.Start(t, withProfile)
	_, colleague := c.Join("Tam", access.RoleTeam, people.Details{})
	_, leader := c.Join("Lee", access.RoleLeadership, people.Details{})
	closeOctober(c)
	wantActuals(t, colleague, "mrr", "")

	leader.Do(http.MethodPatch, "/numbers/mrr", apptest.Object{"shared": true}).Want(403)
	c.Do(http.MethodPatch, "/numbers/mrr", apptest.Object{"shared": true}).Want(204)
	wantActuals(t, colleague, "mrr", "2025-09=50000 2025-10=56000")
	seen := apptest.PromptAfter(c, colleague, "", "How are we doing?")
	for _, path := range []string{"/numbers", "/numbers/mrr", "/numbers/cohorts", "/today", "/app/numbers", "/app/numbers/mrr", "/app/numbers/list",
		"/app/numbers/cohorts"} {
		seen += colleague.Get(path).Body
	}
	apptest.Holds(t, seen, "$56,000")
	apptest.MustHold(t, "what the team sees", seen, false, "mrr.csv", "budget.csv", "660000", "660,000", "Trade Shows")

	c.Do(http.MethodPatch, "/numbers/mrr", apptest.Object{"shared": false}).Want(204)
	wantActuals(t, colleague, "mrr", "")
}

func TestASavedQueryIsRunOnEachNewFile(t *testing.T) {
	apptest.Each(t, withProfile, func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("tickets sep.csv", "Opened,Topic\n2025-09-14,Login\n2025-09-20,Billing\n", "books", "actual").Want(200)
		entry := apptest.Object{
			"kind": "definition",
			"name": "Tickets",
			"unit": "count",
			"note": "Tickets opened in the month",
		}
		entry["query"] = "SELECT topic, count(*) FROM tickets_sep GROUP BY 1"
		apptest.Holds(t, c.Do(http.MethodPost, "/numbers/entries", entry).Want(400).Body, "a month and a number")
		entry["query"] = "SELECT substr(opened, 1, 7), count(*) FROM tickets_sep GROUP BY 1"
		added := c.Do(http.MethodPost, "/numbers/entries", entry).Want(200).Object()

		c.Upload("tickets oct.csv", "Opened,Topic\n2025-10-13,Login\n", "books", "actual").Want(200)
		c.Upload("others.csv", "Opened,Topic\n2025-11-13,Login\n").Want(200)
		wantActuals(t, c.Client, "tickets", "2025-09=2 2025-10=1")
		c.Do(http.MethodDelete, "/documents/"+url.PathEscape("tickets sep.csv"), nil).Want(200)
		wantActuals(t, c.Client, "tickets", "2025-10=1")
		c.Do(http.MethodDelete, fmt.Sprint("/numbers/entries/", added["id"]), nil).Want(204)
		wantActuals(t, c.Client, "tickets", "")
	})
}

func TestTypedValuesAndRatesAreSigned(t *testing.T) {
	c := apptest.Start(t, withProfile)
	closeOctober(c)
	c.Upload("uk.csv", acme.Subsidiary, "books", "actual").Want(200)
	wantActuals(t, c.Client, "cash", "2025-10=660000")
	rate := apptest.Object{"kind": "rate", "currency": "gbp", "amount": 1.25}
	apptest.Holds(t, c.Do(http.MethodPost, "/numbers/entries", rate).Want(400).Body, "needs its source")
	rate["note"] = "ECB"
	c.Do(http.MethodPost, "/numbers/entries", rate).Want(200)
	wantActuals(t, c.Client, "runway_months", "2025-10=17.75")

	c.Do(http.MethodPost, "/numbers/entries", apptest.Object{"kind": "value", "name": "cash", "period": "October", "amount": 800000}).
		Want(200)
	wantActuals(t, c.Client, "runway_months", "2025-10=20")
	apptest.Holds(t, c.Get("/numbers").Body, "Typed by ", "restated from $710,000 to $800,000")
}

func TestTheProfileAndTodayFollowTheBooks(t *testing.T) {
	c := apptest.Start(t, withProfile)
	closeOctober(c)
	apptest.Holds(
		t,
		c.Get("/company-profile").Body,
		`"runway_months":16.5`,
		`"burn_rate_monthly":40000`,
		`"annual_revenue_arr":672000`,
	)
	apptest.Holds(t, c.Get("/numbers").Body, "16.5 months in the books, but 25 months in the company profile")
	apptest.Holds(
		t,
		c.Get("/today").Body,
		"Revenue, October 2025: $56,000",
		"up 12.0% from September, 1.8% over budget",
		"more than a month old",
	)

	c.Do(http.MethodDelete, "/documents/bank-1.csv", nil).Want(200)
	apptest.Holds(t, c.Get("/company-profile").Body, `"runway_months":25`)
}

func TestThePagesLeadToTheCellsAndTheDownloadHasNoFormula(t *testing.T) {
	c := apptest.Start(t, withProfile)
	closeOctober(c)
	c.Do(http.MethodPost, "/numbers/entries", apptest.Object{
		"kind": "value", "name": "Seats <b>", "unit": "count", "period": "2025-10", "amount": 40, "note": "=1+1",
	}).Want(200)
	page := c.Get("/app/numbers").Body
	apptest.Holds(
		t,
		page,
		"$660,000",
		"16.5 months",
		"Against budget",
		"MRR in October 2025",
		"Balance sheet",
		"Missing",
		"/app/numbers/mrr_churn?month=2025-10",
	)
	apptest.Holds(t, c.Get("/app/numbers/net_burn?month=2025-10").Body, "place=D5", "Left out, as money raised")
	apptest.Holds(t, c.Get("/app/numbers/cohorts").Body, "MRR kept, by first month")
	apptest.Holds(t, c.Get("/app/numbers/list").Body, "Seats &lt;b&gt;", "6200 Trade Shows")

	workbook, err := excelize.OpenReader(strings.NewReader(c.Get("/numbers/download").Body))
	if err != nil {
		t.Fatal(err)
	}
	actuals, _ := workbook.GetRows("Actual")
	sources, _ := workbook.GetRows("Sources")
	apptest.Holds(t, fmt.Sprint(actuals, sources), "[Revenue USD 50,000.00 56,000.00]", "=1+1")
	for i := range sources {
		if formula, _ := workbook.GetCellFormula("Sources", fmt.Sprint("H", i+1)); formula != "" {
			t.Errorf("row %d has the formula %s", i+1, formula)
		}
	}
}

func TestTheDemoHasBooksWithNoModel(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	if err := c.App.LoadDemo(t.Context()); err != nil {
		t.Fatal(err)
	}
	apptest.Holds(
		t,
		c.Get("/app/numbers").Body,
		"November 2026",
		"$2,160,000",
		"$120,000",
		"$100,000",
		"Against budget",
		"was restated",
	)
}
