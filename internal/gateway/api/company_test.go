package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestTheProfileChangesByFileAPIAndChatFromTheNextTurn(t *testing.T) {
	script := func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 && strings.Contains(r.UserText(), "14 people") {
			return llmtest.Call("update_company_profile", llmtest.Args{"changes": llmtest.Args{"headcount": 14}})
		}
		return llmtest.Text("Noted.")
	}
	apptest.Each(t, apptest.Options{Script: script, Background: llmtest.Sequence(llmtest.Text("Title"))}, func(t *testing.T, c *apptest.Cabinet) {
		_, colleague := c.Join("Cy", access.RoleTeam, people.Details{})
		prompt := func(as apptest.Client) string {
			as.Ask("", "Hello")
			turns := c.Turns()
			return turns[len(turns)-1].Prompt()
		}
		c.Do("GET", "/company-profile", nil).Want(404)
		c.Do("PATCH", "/company-profile", `{"name": "Acme"}`).Want(404)

		c.Write("company/profile.yaml", "name: Acme\nheadcount: 9\nfinancials: {burn_rate_monthly: 41k, runway_months: 17}\n")
		apptest.Holds(t, prompt(c.Client), "Headcount: 9", "41,000 USD")
		apptest.Holds(t, prompt(colleague), "Headcount: 9", "!41,000")
		apptest.Holds(t, colleague.Get("/company-profile").Body, `"name":"Acme"`, `"burn_rate_monthly":null`, `"vendors":[]`)
		apptest.Holds(t, c.Get("/health").Body, `"company_name":"Acme"`, `"company_profile_loaded":true`)

		apptest.Holds(t, c.Do("PATCH", "/company-profile", `{"financials": {"runway_months": 12.5, "key_metrics": {"nps": 61}}, "later": 1}`).Want(200).Body,
			`"headcount":9`, `"burn_rate_monthly":null`, `"runway_months":12.5`, `"nps":61`)
		apptest.Holds(t, c.Do("PATCH", "/company-profile", `{"headcount": "umpteen"}`).Want(422).Body, "headcount", "!umpteen")
		c.Do("PATCH", "/company-profile", `{"name": ""}`).Want(422)
		colleague.Do("PATCH", "/company-profile", `{"headcount": 1}`).Want(403)

		colleague.Ask("", "We are 14 people now")
		apptest.Holds(t, prompt(c.Client), "Headcount: 9")
		c.Ask("", "We are 14 people now")
		apptest.Holds(t, prompt(c.Client), "Headcount: 14", "12.5 months")

		c.Write("company/profile.yaml", "name: Acme\nmission: a: b\n")
		apptest.Holds(t, c.Do("GET", "/company-profile", nil).Want(409).Body, "line 2")
		apptest.Holds(t, prompt(c.Client), "Headcount: 14")
	})
}

func TestTheRosterThroughTheAPI(t *testing.T) {
	apptest.Each(t, apptest.Options{Settings: map[string]any{"users.dee.channelIds.telegram": 55}}, func(t *testing.T, c *apptest.Cabinet) {
		apptest.Holds(t, c.Do("POST", "/people", `{"full_name": "Ana", "is_principal": true}`).Want(201).Body, fmt.Sprintf(`"id":%d,`, c.Owner.ID))
		c.Do("POST", "/people", `{"full_name": "Other", "is_principal": true}`).Want(409)
		added := c.Do("POST", "/people", `{"full_name": "Ben", "role": "CTO", "email": "ben@acme.example", "slack_user_id": "U1", "discord_user_id": null,
			"authority_scope": ["legal_sign"], "availability": [{"weekdays": [0], "start_local": "09:00", "end_local": "17:00"}]}`).Want(201)
		apptest.Holds(t, added.Body, `"leadership":false`, `"kind":"team"`, `"response_sla_hours":24`, `"preferred_channel":"any"`, `"timezone":"UTC"`)
		path := fmt.Sprint("/people/", added.Object()["id"])
		c.Do("POST", "/people", `{"full_name": "Twin", "email": "BEN@acme.example"}`).Want(409)
		for _, bad := range []string{`{}`, `{"full_name": "X", "email": "x"}`, `{"full_name": "X", "timezone": "Mars"}`, `{"full_name": "X", "kind": "cat"}`, `{"full_name": 7}`} {
			c.Do("POST", "/people", bad).Want(422)
		}
		guest := c.Do("POST", "/people", `{"full_name": "Guest", "kind": "contact"}`).Want(201).Object()
		apptest.Holds(t, c.Get("/people").Body, "Ana", "Ben", `"telegram_chat_id":"55"`, "!Guest")
		apptest.Holds(t, c.Get("/people/by-scope/legal_sign").Body, "Ben", "!Ana")
		c.Do("GET", "/people/by-scope/all", nil).Want(400)

		token := c.Do("POST", path+"/tokens", nil).Want(200).Object()
		ben := apptest.Client{T: t, URL: c.URL, Token: token["token"].(string)}
		apptest.Holds(t, ben.Get("/people?include_contacts=true").Body, "Ana", "!Guest")
		ben.Do("GET", fmt.Sprint("/people/", guest["id"]), nil).Want(404)
		ben.Do("POST", "/people", `{"full_name": "Friend"}`).Want(403)
		ben.Do("PATCH", path, `{"timezone": "Asia/Tokyo", "leadership": true}`).Want(403)
		ben.Do("POST", fmt.Sprint("/people/", c.Owner.ID, "/tokens"), nil).Want(403)
		ben.Do("GET", fmt.Sprint("/people/", c.Owner.ID, "/tokens"), nil).Want(403)
		ben.Do("PATCH", path, `{"timezone": "Asia/Tokyo"}`).Want(200)
		apptest.Holds(t, c.Do("PATCH", path, `{"leadership": true, "slack_user_id": null}`).Want(200).Body, `"slack_user_id":null`, "Asia/Tokyo", "CTO")
		apptest.Holds(t, ben.Get("/people/me").Body, `"is_principal":false`, `"leadership":true`)

		apptest.Holds(t, ben.Get(path+"/tokens").Body, `"kind":"api"`, "!"+ben.Token)
		c.Do("DELETE", fmt.Sprint(path, "/tokens/", token["id"]), nil).Want(204)
		ben.Do("GET", "/people/me", nil).Want(401)
		ben.Token = c.Do("POST", path+"/tokens", `{"name": "laptop"}`).Want(200).Object()["token"].(string)
		c.Do("POST", path+"/archive", nil).Want(204)
		ben.Do("GET", "/people/me", nil).Want(401)
		c.Do("GET", "/people/me", nil, "X-Caller-Email", "ben@acme.example").Want(403)
		apptest.Holds(t, c.Get("/people").Body, "!Ben")
		apptest.Holds(t, c.Get("/people?include_archived=true").Body, "Ben")
	})
}

func TestDepartmentsGoalsAndTheWorkspace(t *testing.T) {
	apptest.Each(t, apptest.Options{Background: llmtest.Sequence(llmtest.Text("Title"))}, func(t *testing.T, c *apptest.Cabinet) {
		cy, colleague := c.Join("Cy", access.RoleTeam, people.Details{Departments: []string{"hr"}})
		apptest.Holds(t, c.Do("POST", "/departments", `{"title": "People & Talent"}`).Want(201).Body, `"slug":"hr"`, `"specialist_key":"chro"`, "propose_only")
		c.Do("POST", "/departments", `{"title": "HR"}`).Want(409)
		c.Do("POST", "/departments", `{"title": " "}`).Want(422)
		colleague.Do("POST", "/departments", `{"title": "Fun"}`).Want(403)
		c.Do("PATCH", "/departments/hr", `{"head_person_id": 999}`).Want(422)
		apptest.Holds(t, c.Do("PATCH", "/departments/hr", apptest.Object{"head_person_id": cy.ID, "budget_usd": 77000, "headcount": 2, "specialist_key": "gc",
			"charter": apptest.Object{"mission": "Hire well"}}).Want(200).Body, "77000", "chro", fmt.Sprintf(`"member_person_ids":[%d]`, cy.ID))

		goal := c.Do("POST", "/departments/hr/goals", `{"key_result": "Hire two engineers"}`).Want(201)
		apptest.Holds(t, goal.Body, `"period_value":"2026-Q1"`, "on_track")
		path := fmt.Sprint("/departments/hr/goals/", goal.Object()["id"])
		c.Do("POST", "/departments/hr/goals", `{"key_result": "Close the Lyon office", "visibility": "leadership"}`).Want(201)
		c.Do("POST", "/departments/none/goals", `{"key_result": "x"}`).Want(404)
		c.Do("PATCH", path, `{"status": "fine"}`).Want(422)
		apptest.Holds(t, c.Do("PATCH", path, `{"status": "at_risk"}`).Want(200).Body, "two engineers", "at_risk")
		apptest.Holds(t, colleague.Get("/departments").Body, "two engineers", "Hire well", "!Lyon", "!77000")

		apptest.Holds(t, c.Do("PUT", "/workspace", `{"mode": "solo", "timezone": "Asia/Tokyo"}`).Want(200).Body, `"effective_timezone":"Asia/Tokyo"`)
		for _, bad := range []string{`{"mode": "duo"}`, `{"timezone": "Mars"}`, `{"colour": "red"}`} {
			c.Do("PUT", "/workspace", bad).Want(422)
		}
		colleague.Do("PUT", "/workspace", `{"mode": "team"}`).Want(403)
		colleague.Ask("", "Hello")
		apptest.Holds(t, c.Turns()[0].Prompt(), "Mode: solo", "led by Cy", "two engineers", "19:00", "!Lyon")
		apptest.Holds(t, c.Do("PUT", "/workspace", `{"timezone": null}`).Want(200).Body, `"mode":"solo"`, `"timezone":null`)

		c.Do("DELETE", path, nil).Want(204)
		c.Do("DELETE", path, nil).Want(404)
		c.Do("DELETE", "/departments/hr", nil).Want(204)
		c.Do("GET", "/departments/hr", nil).Want(404)
	})
}
