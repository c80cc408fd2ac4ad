package browser

import (
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const owlDraft = `{"summary": "Owls.",
	"profile": {"name": "Acme", "currency": "EUR", "financials": {"key_metrics": {"cash": 777000, "churn": "4%"}},
		"org_structure": {"leadership_team": ["Zed Invented, COO"]}},
	"people": [{"full_name": "Ana", "is_principal": true}, {"full_name": "Zed Invented"}, {"full_name": "Benn", "leadership": true}],
	"departments": [{"title": "Legal", "head_person_name": "Zed Invented"}, {"title": "Owl care", "head_person_name": "Benn"}],
	"goals": [{"title": "Sue", "department_title": "Legal"}, {"title": "Hatch", "owner_name": "Benn", "department_title": "Owl care"}]}`

// change gives the field that shows one value another.
func (b *tab) change(from, to string) {
	b.t.Helper()
	b.until(`Object.assign(shown("input, textarea").find((field) => field.value === %s), {value: %s})
		.dispatchEvent(new Event("input", {bubbles: true}))`, from, to)
}

func TestADraftIsResumedCorrectedAndSavedAsItIsShown(t *testing.T) {
	c := start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Call("emit_company_draft", owlDraft))})
	b := signedIn(t, c.Client)
	b.click("Skip for now")
	b.fill("What do you do", "We rent owls to farms.")
	b.click("Continue")
	b.see("Check the draft")
	b.visit("/app/company")
	b.click("Go on where you left off")

	b.change("cash: 777000\nchurn: 4%", "churn: 4%")
	b.change("Zed Invented, COO", "")
	b.change("Benn", "Ben")
	b.change("Owl care", "Aviary")
	for _, row := range []string{"Zed Invented", "Legal", "Sue"} {
		b.click("Remove " + row)
	}
	b.shoot("draft")
	b.click("Save and continue")
	b.see("Add your documents")
	apptest.Holds(t, c.Get("/company-profile").Body, `"currency":"EUR"`, `"churn":"4%"`, "!777000", "!Zed")
	apptest.Holds(t, c.Get("/people").Body, `"Ben"`, "!Benn", "!Zed")
	apptest.Holds(t, c.Get("/departments").Body, "Aviary", `"head_person_id":2`, "Hatch", "!Owl care", "!Legal", "!Sue")

	b.visit("/app/company")
	b.click("Update by interview")
	c.SetScript(llmtest.Sequence(llmtest.Call("emit_company_draft", `{"summary": "Owls.", "profile": {"name": "Acme"},
		"people": [{"full_name": "Ana", "is_principal": true}, {"full_name": "Ben"}],
		"goals": [{"title": "Hatch"}]}`)))
	before := c.Get("/people").Body + c.Get("/departments").Body
	b.fill("What do you do", "The same.")
	b.click("Continue")
	b.click("Save and continue")
	b.see("Add your documents")
	if after := c.Get("/people").Body + c.Get("/departments").Body; after != before {
		t.Errorf("the same again turned\n%s into\n%s", before, after)
	}
}

func TestTheFormTakesTheFoundersNameAndCurrency(t *testing.T) {
	c := start(t, apptest.Options{NoModel: true})
	b := signedIn(t, c.Client)
	b.visit("/app/setup/form")
	b.fill("Your name", "Ana Ruiz")
	b.fill("Name", "Acme")
	b.fill("Currency", "EUR")
	b.fill("The financial year starts in", "4")
	b.fill("Yearly revenue", "-5")
	b.click("Save and continue")
	b.until(`document.activeElement.matches("[name$=arr]:invalid")`)
	b.fill("Yearly revenue", "900000")
	b.shoot("form")
	b.click("Save and continue")
	b.see("Add your documents")
	b.visit("/app/company")
	b.see("Ana Ruiz", "EUR", "April", "900,000")
}

func TestAFormLeftOpenUndoesNobodysChange(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/company/edit")
	c.Do(http.MethodPatch, "/company-profile", `{"headcount": 15, "stage": "Series A",
		"financials": {"key_metrics": {"nps": 61}}}`).Want(http.StatusOK)
	b.fill("Mission", "Keep it cold.")
	b.fill("Stage", "Bridge")
	b.click("Save")
	b.blames("stage", "someone changed this to “Series A”")
	b.click("Save")
	b.see("Keep it cold.", "Bridge")
	apptest.Holds(t, c.Get("/company-profile").Body, `"headcount":15`, `"key_metrics":{"nps":61}`)

	b.click("People")
	b.click("Teo Lindqvist")
	b.fill("Job", "Chief Engineer")
	c.Do(http.MethodPatch, read[string](b, `location.pathname.replace("/app/company", "")`), `{"leadership": false}`).Want(http.StatusOK)
	b.click("Save")
	b.see("Chief Engineer", "Team")
}
