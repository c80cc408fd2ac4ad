package sharing_test

import (
	"fmt"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// use has the model call one tool, and returns the prompt that it then gets.
func use(c *apptest.Cabinet, as apptest.Client, name string, args llmtest.Args) string {
	c.SetScript(llmtest.Sequence(llmtest.Call(name, args), llmtest.Text("Done.")))
	return apptest.PromptAfter(c, as, "", "Go on.")
}

func TestANewVersionKeepsTheAudienceOfOnesOwnDocument(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		c.Upload("Handbook v1.md", "Holidays are 25 days.", "visibility", "team").Want(200)
		c.Upload("Handbook v2.md", "Holidays are 28 days.").Want(200)
		c.Do("POST", "/documents/Handbook v2.md/supersede", apptest.Object{"replaces": "Handbook v1.md"}).Want(200)
		holds(t, sam.Get("/documents/Handbook v2.md").Body, "28 days")

		sam.Upload("Handbook v2.md", "Holidays are 29 days.").Want(200)
		c.Upload("Handbook v2.md", "Holidays are 30 days.").Want(200)
		holds(t, sam.Get("/documents/Handbook v2.md").Body, "30 days")

		c.Upload("Handbook v3.md", "Holidays are cut.", "visibility", "leadership").Want(200)
		c.Do("POST", "/documents/Handbook v3.md/supersede", apptest.Object{"replaces": "Handbook v2.md"}).Want(200)
		sam.Do("GET", "/documents/Handbook v3.md", nil).Want(404)
	})
}

func TestALeadersVersionOfAColleaguesFileTakesNothingFromTheTeam(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		_, mia := c.Join("Mia", access.RoleTeam, people.Details{})
		sam.Upload("prices.md", "A seat costs $49.", "visibility", "team").Want(200)
		c.SetScript(llmtest.Sequence(llmtest.Text("A seat costs $49.")))
		mia.Ask("hers", "What does a seat cost?")

		receipt := c.Upload("prices.md", "A seat costs $59.").Want(200).Body
		holds(t, receipt, `"visibility":"leadership"`, `"earlier_visibility":"team"`, "only leadership sees this version")
		holds(t, mia.Get("/sessions/hers/messages").Body, "A seat costs $49.", `"superseded":true`)
		holds(t, mia.Get("/documents/prices.md?version=1").Body, "$49")
		mia.Do("GET", "/documents/prices.md", nil).Want(404)

		c.Do("PATCH", "/documents/prices.md", apptest.Object{"visibility": "team"}).Want(200)
		holds(t, mia.Get("/documents/prices.md").Body, "$59", "!only leadership")
	})
}

func budgetWithHiddenSalaries(t *testing.T) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("Pay 2027")
	for sheet, rows := range map[string][][]any{
		"Sheet1":   {{"Item", "Cost"}, {"Rent", 4200}, {"Travel", 900}},
		"Pay 2027": {{"Name", "Salary"}, {"Ottoline", 187654}, {"Perpetua", 143210}},
	} {
		for i := 0; i < len(rows) && err == nil; i++ {
			err = book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &rows[i])
		}
	}
	if err == nil {
		err = book.SetSheetVisible("Pay 2027", false)
	}
	file, writeErr := book.WriteToBuffer()
	if err != nil || writeErr != nil {
		t.Fatal(err, writeErr)
	}
	return file.String()
}

func TestHiddenSheetsAreKeptFromTheTeam(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		everything := func(as apptest.Client) string {
			all := as.Get("/documents/budget.xlsx").Body + as.Get("/app/documents/1").Body
			all += as.Get("/search?q=salary+rent&in=documents").Body
			all += use(c, as, "read_document", llmtest.Args{"name": "budget.xlsx"})
			all += use(c, as, "query_table", llmtest.Args{"sql": "SHOW TABLES"})
			all += use(c, as, "query_table", llmtest.Args{"sql": "SELECT * FROM budget_pay_2027"})
			for id := range 40 {
				all += as.Do("GET", fmt.Sprint("/sources/S", id), nil).Body
			}
			return all
		}
		receipt := c.Upload("budget.xlsx", budgetWithHiddenSalaries(t), "visibility", "team").Want(200).Body
		holds(t, receipt, "hidden sheet", "Pay 2027", "kept from the team")
		holds(t, everything(c.Client), "Ottoline")
		holds(t, everything(sam), "Rent", "!Ottoline", "!187654", "!Pay 2027")
		sam.Do("GET", "/documents/budget.xlsx/original", nil).Want(403)

		for _, visibility := range []string{"leadership", "team"} {
			c.Do("PATCH", "/documents/budget.xlsx", apptest.Object{"visibility": visibility}).Want(200)
		}
		holds(t, everything(sam), "Rent", "!Ottoline")

		sam.Do("PATCH", "/documents/budget.xlsx", apptest.Object{"share_hidden_sheets": true}).Want(403)
		c.Do("PATCH", "/documents/budget.xlsx", apptest.Object{"share_hidden_sheets": true}).Want(200)
		holds(t, everything(sam), "Ottoline")
		sam.Get("/documents/budget.xlsx/original")

		c.Do("PATCH", "/documents/budget.xlsx", apptest.Object{"share_hidden_sheets": false}).Want(200)
		holds(t, everything(sam), "Rent", "!Ottoline")
	})
}
