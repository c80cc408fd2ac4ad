package api_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// drafted has the model draft at once, and returns the draft as the body of its commit.
func drafted(c *apptest.Cabinet, draft string) (body apptest.Object, notes string) {
	c.SetScript(llmtest.Sequence(llmtest.Call("emit_company_draft", draft)))
	turn := c.Do("POST", "/onboard/interview/start", describing("We rent owls.")).Want(200).Object()
	return apptest.Object{
		"session_id": turn["session_id"], "profile": turn["draft"], "people": turn["draft_people"],
		"departments": turn["draft_departments"], "goals": turn["draft_goals"],
	}, fmt.Sprint(turn["confidence_notes"])
}

func row(body apptest.Object, list string, i int) apptest.Object {
	return body[list].([]any)[i].(apptest.Object)
}

// organisation writes out the people, the departments and their goals.
func organisation(c *apptest.Cabinet) string {
	var lines []string
	names := map[any]any{nil: "nobody"}
	for _, p := range c.Get("/people?include_archived=true").List() {
		names[p["id"]] = p["full_name"]
		lines = append(lines, fmt.Sprintf("%v leads=%v archived=%v", p["full_name"], p["leadership"], p["archived"]))
	}
	for _, d := range c.Get("/departments").List() {
		config := d["config"].(apptest.Object)
		lines = append(lines, fmt.Sprintf("%v under %v", config["title"], names[config["head_person_id"]]))
		for _, goal := range d["goals"].([]any) {
			g := goal.(apptest.Object)
			lines = append(lines, fmt.Sprintf("- %v (%v) by %v", g["key_result"], g["target"], names[g["owner_person_id"]]))
		}
	}
	return strings.Join(lines, "\n")
}

const owlCompany = `{"summary": "Owls.", "profile": {"name": "Acme", "headcount": 3},
	"people": [{"full_name": "Ana", "is_principal": true}, {"full_name": "Ben", "leadership": true}, {"full_name": "Cy"}],
	"departments": [{"title": "Owl care", "head_person_name": "Ben"}],
	"goals": [{"title": "Hatch owls", "target": "10", "owner_name": "Ben", "department_title": "Owl care"}]}`

func TestACorrectedNameIsFollowedThroughTheDraft(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	body, _ := drafted(c, owlCompany)
	withoutDepartment := maps.Clone(body)
	withoutDepartment["departments"] = []any{}
	apptest.Holds(t, c.Do("POST", "/onboard/interview/commit", withoutDepartment).Want(422).Body, "was removed")

	row(body, "people", 1)["full_name"] = "Benjamin"
	row(body, "departments", 0)["title"] = "Aviary"
	c.Do("POST", "/onboard/interview/commit", body).Want(200)
	want := "Ana leads=true archived=false\nBenjamin leads=true archived=false\nCy leads=false archived=false\n" +
		"Aviary under Benjamin\n- Hatch owls (10) by Benjamin"
	if got := organisation(c); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnboardingAgainChangesOnlyWhatItWasAskedTo(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		first, _ := drafted(c, owlCompany)
		c.Do("POST", "/onboard/interview/commit", first).Want(200)
		c.Do("POST", fmt.Sprintf("/people/%v/archive", c.Get("/people").List()[2]["id"]), nil).Want(204)

		again, notes := drafted(c, strings.NewReplacer(`"leadership": true`, `"leadership": false`, `"10"`, `"20"`).Replace(owlCompany))
		apptest.Holds(t, notes, "Cy is archived", "Ben belongs to leadership")
		apptest.Holds(t, apptest.LastRequest(c).Prompt(), `"slug":"owl_care"`, "!Cy")
		c.Do("PATCH", "/company-profile", `{"headcount": 4}`).Want(200) // while the draft lies open
		row(again, "departments", 0)["title"] = "Aviary"
		again["people"] = append(again["people"].([]any), apptest.Object{"full_name": "cy"})
		apptest.Holds(t, c.Do("POST", "/onboard/interview/commit", again).Want(200).Body, `"headcount":4`)
		want := "Ana leads=true archived=false\nBen leads=true archived=false\nCy leads=false archived=true\n" +
			"Aviary under Ben\n- Hatch owls (20) by Ben"
		if got := organisation(c); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}

		third, _ := drafted(c, owlCompany)
		row(third, "people", 1)["leadership"] = false
		c.Do("POST", "/onboard/interview/commit", third).Want(200)
		apptest.Holds(t, organisation(c), "Ben leads=false", "Aviary under Ben", "!Owl care")
	})
}

func TestImpossibleFiguresAreRefusedUnlessTheFileHadThem(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Files: map[string]string{"company/profile.yaml": "name: Acme\nrunway: -2"}})
	for _, change := range []string{`{"annual_revenue_arr": -5}`, `{"currency": "Owl coins"}`, `{"founding_year": 22}`} {
		c.Do("PATCH", "/company-profile", change).Want(422)
	}
	c.Do("PATCH", "/company-profile", `{"currency": "eur"}`).Want(200)
}

func TestADeletedDepartmentHasNoMembers(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Do("POST", "/departments", `{"title": "Sales"}`).Want(201)
	c.Do("POST", "/people", `{"full_name": "Ben", "department_slugs": ["sales"]}`).Want(201)
	c.Do("DELETE", "/departments/sales", nil).Want(204)
	apptest.Holds(t, c.Get("/people").Body, "Ben", "!sales")
}
