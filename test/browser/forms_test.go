package browser

import (
	"strings"
	"testing"
)

// A form whose fields and route disagree is refused as soon as it is sent, so each is sent as it stands.
func TestEveryFormThatEditsIsAccepted(t *testing.T) {
	b := signedIn(t, busyDemo(t).Client)
	const editing = `all("form[data-api^=PATCH], form[data-api^=PUT]").filter((form) => form.checkValidity() && form.querySelector("[name]"))`
	sent := 0
	for _, p := range b.crawl() {
		if !strings.Contains(p.HTML, `data-api="PATCH`) && !strings.Contains(p.HTML, `data-api="PUT`) {
			continue
		}
		b.visit(p.Path)
		// The page is never given the response, so it stays as it is for the next form.
		for _, outcome := range read[[]string](b, `(async (send, outcomes) => {
			for (const form of `+editing+`) outcomes.push(await new Promise((resolve) => {
				window.fetch = (path, request) => !request?.method ? send(path, request) : new Promise(() => send(path, request).then(async (r) => resolve(r.ok ? "" : path + ": " + await r.text())));
				form.requestSubmit();
			}));
			return outcomes;
		})(fetch.bind(window), [])`) {
			sent++
			if outcome != "" {
				t.Errorf("on %s, %s", p.Path, outcome)
			}
		}
	}
	if sent < 20 {
		t.Errorf("only %d forms were found", sent)
	}
}

func TestAddingAPersonATokenASkillAndAGuide(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/company/people")
	b.click("Add a person")
	b.fill("Name", "Tam Reyes")
	b.fill("Email", "teo@fernway.example")
	b.click("Add")
	b.blames("email", "already")
	b.fill("Email", "tam@fernway.example")
	b.click("Add")
	b.fill("Department", "sales")
	b.click("Save")
	b.click("Make a sign-in link")
	b.see("/auth/link?code=")
	b.visit("/app/company/departments/sales")
	b.see("Tam Reyes")

	b.visit("/app/settings/tokens")
	b.click("New token")
	b.fill("What is it for?", "Reports")
	b.click("Make the token")
	b.see("Copy it now")
	reports := c.Client
	reports.Token = read[string](b, `words(all("output")[0])`)
	reports.Get("/people/me")
	b.click("Close")
	b.until(`all("td").map(words).includes("Reports")`)

	b.visit("/app/agents/skills")
	b.click("Add a skill")
	b.until(`shown("[required]").map((field) => (field.value ||= "Price a deal")).length`)
	b.click("Add")
	b.until(`named("a", "Price a deal")`)

	b.visit("/app/documents/library")
	b.click("Add a guide")
	b.fill("Title", "Our discounts")
	b.fill("Text", "Never more than a tenth.")
	b.click("Add")
	b.click("Review queue")
	b.until(`location.pathname.endsWith("/review") && named("a", "Our discounts")`)
	b.click("Our discounts")
	b.fill("Verdict", "approved")
	b.click("Save the review")
	b.click("Library")
	b.click("Review queue")
	b.see("Nothing here")
}
