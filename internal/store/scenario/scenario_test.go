package scenario_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func upload(c *apptest.Cabinet, cells string, fields ...string) {
	c.Upload("Model.xlsx", string(workbooktest.File(cells)), fields...).Want(http.StatusOK)
}

func noGrowth(as apptest.Client, outputs ...string) (sc api.Scenario) {
	as.Do("POST", "/scenarios", apptest.Object{
		"document": "model.xlsx", "name": "No growth", "outputs": outputs,
		"changes": []apptest.Object{{"cell": "Inputs!B3", "value": 0}, {"cell": "Hiring plan!C4", "value": "=C3/2"}},
	}).Want(http.StatusOK).Into(&sc)
	return sc
}

func outputsOf(sc api.Scenario) string {
	var all []string
	for _, o := range sc.Outputs {
		all = append(all, fmt.Sprintf("%s %.0f→%.0f", o.Cell, o.Baseline, o.Value))
	}
	return strings.Join(all, ", ")
}

func TestAScenarioIsKeptComparedDownloadedAndRerun(t *testing.T) {
	apptest.Each(t, apptest.Options{NoModel: true}, func(t *testing.T, c *apptest.Cabinet) {
		upload(c, workbooktest.Model)
		original := c.Get("/documents/Model.xlsx/original").Body
		sc := noGrowth(c.Client, "Plan!D7:E7", "Hiring plan!D4")
		if got := outputsOf(sc); got != "Plan!D7 70410→66000, Plan!E7 59051→52000, Hiring plan!D4 6000→4000" {
			t.Errorf("the outputs are %s", got)
		}
		if again := noGrowth(c.Client, "Plan!D7:E7", "Hiring plan!D4"); again.ID != sc.ID {
			t.Error("asking twice kept two scenarios")
		}
		path := fmt.Sprint("/scenarios/", sc.ID)

		download := c.Get(path + "/download").Want(http.StatusOK)
		apptest.Holds(t, download.Header.Get("Content-Disposition"), "Model - No growth.xlsx")
		c.Upload("Copy.xlsx", download.Body).Want(http.StatusOK)
		apptest.Holds(t, c.Get("/documents/Copy.xlsx").Body, "Closing cash | 90000 | 80000 | 66000 | 52000")
		if c.Get("/documents/Model.xlsx/original").Body != original {
			t.Error("the original was altered")
		}

		upload(c, strings.Replace(workbooktest.Model, "Opening cash | 100000", "Opening cash | 90000", 1))
		var later api.Scenario
		c.Do("POST", path+"/rerun", nil).Want(http.StatusOK).Into(&later)
		if later.RerunOf != sc.ID || later.Version != 2 || later.Outputs[1].Value != 42000.0 {
			t.Errorf("the rerun is %+v", later)
		}
		compared := fmt.Sprintf("/scenarios/compare?ids=%d,%d", sc.ID, later.ID)
		apptest.Holds(
			t,
			c.Get(compared).Want(http.StatusOK).Body,
			"No growth, version 2",
			"2027-04 | 59051 | 52000 | 42000",
		)
		apptest.Holds(
			t,
			c.Get(fmt.Sprintf("/app/scenarios/compare?id=%d&id=%d&line=Revenue", sc.ID, later.ID)).Body,
			"<svg",
			"14,641",
		)
		apptest.Holds(
			t,
			c.Get("/app"+path).Want(http.StatusOK).Body,
			"Run it on the latest version",
			"10% in the workbook",
			"52,000",
		)

		c.Do("PUT", path, apptest.Object{"changes": []apptest.Object{{"cell": "Rent", "add": 1}}, "outputs": []string{"Plan!E7"}}).
			Into(&sc)
		if outputsOf(sc) != "Plan!E7 59051→59047" || !strings.HasPrefix(sc.Name, "Rent") {
			t.Errorf("the edited scenario is %+v", sc)
		}
		c.Do("DELETE", path, nil).Want(http.StatusNoContent)
		c.Do("GET", path, nil).Want(http.StatusNotFound)
	})
}

func TestACellThatCannotBeTrustedHasAProblemAndANullValue(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	upload(c, "# S\nUnits | 4\nPrice | =PRICEFEED(1) → 5\nSales | =B1*B2 → 20\nEach | =8/B1 → 2")
	body := c.Do("POST", "/scenarios", apptest.Object{
		"document": "Model.xlsx",
		"changes":  []apptest.Object{{"cell": "S!B1", "value": nil}},
		"outputs":  []string{"S!B3:B4"},
	}).Want(http.StatusOK).Body
	apptest.Holds(
		t,
		body,
		`"value":null,"problem":"It depends on S!B2, which uses PRICEFEED`,
		`"problem":"It gives the error #DIV/0!.","baseline":2`,
	)

	c.Upload("costs.csv", "Item,Cost\nRent,1\n").Want(http.StatusOK)
	apptest.Holds(
		t,
		c.Do("POST", "/scenarios", apptest.Object{"document": "costs.csv"}).Want(http.StatusBadRequest).Body,
		"save it as .xlsx",
	)
}

func TestAScenarioHasItsWorkbooksAudienceAndGoesWithIt(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	_, colleague := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(c, workbooktest.Model)
	path := fmt.Sprint("/scenarios/", noGrowth(c.Client).ID)
	wantSeen := func(status int) {
		t.Helper()
		for _, address := range []string{path, path + "/download", path + "/report", "/app" + path, "/documents/Model.xlsx/formulas"} {
			colleague.Do("GET", address, nil).Want(status)
		}
		apptest.MustHold(t, "the list", colleague.Get("/scenarios").Body, status == http.StatusOK, "No growth")
	}
	share := func(visibility string) {
		c.Do("PATCH", "/documents/Model.xlsx", apptest.Object{"visibility": visibility}).Want(http.StatusOK)
	}
	wantSeen(http.StatusNotFound)
	share("team")
	wantSeen(http.StatusOK)
	colleague.Do("DELETE", path, nil).Want(http.StatusForbidden)
	share("leadership")
	wantSeen(http.StatusNotFound)
	share("team")
	wantSeen(http.StatusOK)

	apptest.Holds(t, c.Get("/documents/Model.xlsx/deletion").Want(http.StatusOK).Body, `"kind":"scenario"`, "No growth")
	c.Do("DELETE", "/documents/Model.xlsx", nil).Want(http.StatusOK)
	apptest.MustHold(t, "the database", apptest.StoredText(c), false, "No growth")
}

func TestAScenarioStartsFromActualBalances(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	upload(c, workbooktest.Model)
	leader := access.Clearance{Level: access.LevelLeadership}
	d, err := c.App.Scenarios.Model(t.Context(), leader)
	if err != nil {
		t.Fatal(err)
	}
	for month, want := range map[string]string{"2026-12": "Inputs!B1 39051", "2027-02": "Plan!C7 55951", "2026-06": "no row of closing cash"} {
		change, err := c.App.Scenarios.StartFrom(
			t.Context(),
			leader,
			d,
			scenario.Actual{Number: "cash", Month: month, Value: 80000, From: "the bank"},
		)
		got := fmt.Sprint(err)
		if err == nil {
			result, _ := c.App.Scenarios.Try(
				t.Context(),
				leader,
				d,
				workbook.Plan{Changes: []workbook.Change{change}, Outputs: []string{"Plan!E7"}},
			)
			got = change.Cell + " " + result.Outputs[0].String()
		}
		apptest.Holds(t, got, want)
	}
}

func TestHiddenSheetsKeepScenariosFromTheTeam(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	_, colleague := c.Join("Sam", access.RoleTeam, people.Details{})
	upload(c, workbooktest.Model+"\n# ~Pay\nBonus | 77777", "visibility", "team")
	path := fmt.Sprint("/scenarios/", noGrowth(c.Client, "Pay!B1").ID)
	colleague.Do("GET", path, nil).Want(http.StatusNotFound)
	colleague.Do("POST", "/scenarios", apptest.Object{"document": "Model.xlsx"}).Want(http.StatusForbidden)
	colleague.Do("GET", "/documents/Model.xlsx/formulas", nil).Want(http.StatusForbidden)
	apptest.MustHold(t, "the page", colleague.Get("/app/scenarios").Body, false, "No growth")
}
