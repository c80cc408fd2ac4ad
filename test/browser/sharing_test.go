package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestShareSavesAReasonThatWasEditedOnThePage(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask(decide)
	b.click("Edit")
	b.fill("Why", "To keep the account.")
	b.click("Share")
	b.see("Others get exactly what is below", "Also share my own words")
	b.fill("Who may see it", "team")
	b.shoot("share")
	b.until(`(document.querySelector("dialog[open] form").requestSubmit(), true)`)
	b.see("Saved")
	apptest.Holds(t, c.Get("/memories/decisions").Body, "To keep the account.", `"visibility":"team"`, "!share_quote")
}

func TestADeletionListsWhatGoesAndTakesATickedLineOfTheProfile(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Files: map[string]string{"company/profile.yaml": "name: Acme\n"}})
	c.Upload("plan.md", "We will buy Quillon for $187,500.").Want(200)
	changes := llmtest.Args{"key_metrics": llmtest.Args{"Price of Quillon": "$187,500"}}
	c.SetScript(llmtest.Sequence(
		llmtest.Call("read_document", llmtest.Args{"name": "plan.md"}),
		llmtest.Call("update_company_profile", llmtest.Args{"changes": changes}),
		llmtest.Text("We will buy Quillon for $187,500."),
	))
	c.Ask("s", "Put the plan in the profile.")
	b := signedIn(t, c.Client)
	b.visit("/app/delete/document/1")
	b.see("Erased with it", "Put the plan in the profile.", "Kept, though they drew on it")
	b.shoot("deletion")
	b.until(`(document.querySelector("input[value='profile:1']").click(), true)`)
	b.until(`!document.body.innerText.includes("Kept, though")`)
	b.click("Delete for good")
	apptest.Until(t, "the line to go", func() bool { return !strings.Contains(c.Get("/company-profile").Body, "Quillon") })
}

func TestALeaderIsAskedWhoSeesTheirVersionOfAColleaguesFile(t *testing.T) {
	c := demo(t)
	_, colleague := c.Join("Ines", access.RoleTeam, people.Details{})
	colleague.Upload("prices.txt", "A seat costs $49.", "visibility", "team").Want(200)
	b := signedIn(t, c.Client)
	file := func(text string) []string {
		path := filepath.Join(t.TempDir(), "prices.txt")
		b.must(os.WriteFile(path, []byte(text), 0o600))
		return []string{path}
	}
	b.visit("/app/documents")
	b.do(chromedp.SetUploadFiles("[data-upload] input[type=file]", file("A seat costs $59.")))
	b.see("only leadership sees this version")
	b.shoot("audience")
	b.click("Share it with everyone")
	b.see("Everyone sees it.")

	b.visit("/app/chat")
	b.do(chromedp.SetUploadFiles("#composer input[type=file]", file("A seat costs $69.")))
	b.ask("Here are the new prices.")
	b.see("Is prices.txt a newer version")
	b.shoot("offer")
	b.click("Make it the next version of prices.txt")
	b.see("is now version 3")
	apptest.Holds(t, colleague.Get("/documents/prices.txt").Body, "$69")

	b.visit("/app/chat")
	b.click("Start a local-only conversation")
	b.see("This conversation is local only now", "Local only")
}
