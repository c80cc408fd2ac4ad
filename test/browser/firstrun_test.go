package browser

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestTheFirstRunEndsInACitedAnswer(t *testing.T) {
	c := start(t, apptest.Options{NoModel: true, Background: background})
	set(c, "providers.anthropic.baseUrl", c.Model.URL)
	b := signedIn(t, c.Client)

	b.click("Skip for now")
	b.see("Connect a model", "Anthropic Console", "costs about $")
	b.fill("API key", llmtest.BadKey)
	b.click("Test and connect")
	b.blames("api_key", "Enter a current key")
	b.fill("API key", llmtest.Key)
	b.click("Test and connect")

	b.see("Tell it about your company")
	c.SetScript(llmtest.Sequence(
		llmtest.Call("ask_clarifying_question", llmtest.Args{"question": "Who runs it?"}),
		llmtest.Call("emit_company_draft", `{"summary": "Owls.", "profile": {"name": "Acme"}, "people": [{"full_name": "Ana", "is_principal": true}]}`)))
	b.fill("What do you do", "We rent owls to farms.")
	b.click("Continue")
	b.fill("Who runs it?", "Ana does.")
	b.click("Answer")
	b.see("Check the draft")
	b.fill("Name", "Acme Owls")
	b.click("Save and continue")

	b.see("Add your documents")
	lease := filepath.Join(t.TempDir(), "lease.md")
	b.must(os.WriteFile(lease, []byte("# Barn lease\n\nThe rent for the barn is $4,250 a month."), 0o600))
	b.until(`shown("[data-upload]").length`)
	b.do(chromedp.SetUploadFiles("[data-upload] input[type=file]", []string{lease}))
	b.see("Added")
	b.click("Ask your first question")

	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 {
			return llmtest.Call("search_knowledge", llmtest.Args{"query": "rent for the barn"})
		}
		return llmtest.Text("The rent is $4,250 a month [" + ref(r, "$4,250") + "]. Feed may cost $7,310.")
	})
	b.ask("What is the rent for the barn?")
	b.see("Acme Owls", "1 of 2 figures could not be traced")
	if untraced := read[string](b, `all(".figure.untraced").map(words).join()`); untraced != "$7,310" {
		t.Errorf("marked as untraced: %q", untraced)
	}
	b.click("Source 1")
	b.until(`all("#source[open] .passage")[0].innerText.includes("The rent for the barn is $4,250")`)
	b.click("$4,250")
	b.until(`all("#source .passage mark").map(words).join() === "$4,250"`)
	b.click("Open the document")
	b.see("Download")
	if heading := read[string](b, `words(all("h1")[0])`); !strings.Contains(heading, "lease.md") {
		t.Errorf("the citation led to %q", heading)
	}
}

func TestTheFirstRunShowsNumbersBeforeAModelIsConnected(t *testing.T) {
	const statement = "Profit and Loss\nAcme\nFebruary 2026\n\n,Total\nIncome,\nSales,830\nTotal Income,830\n" +
		"Expenses,\nRent,400\nTotal Expenses,400\nNet Income,430\n"
	c := start(t, apptest.Options{NoModel: true})
	b := signedIn(t, c.Client)
	b.see("Start with your numbers")
	file := filepath.Join(t.TempDir(), "february.csv")
	b.must(os.WriteFile(file, []byte(statement), 0o600))
	b.until(`shown("[data-upload]").length`)
	b.do(chromedp.SetUploadFiles("[data-upload] input[type=file]", []string{file}))
	b.see("Revenue", "$830")
	b.shoot("first-numbers")
	b.click("Go on")
	b.see("Anthropic Console")

	b.visit("/app")
	b.see("The numbers need no model")
	b.click("Numbers")
	b.see("$830")
	b.shoot("navigation")
	b.click("Scenarios")
	b.until(`all("#nav [aria-current], .siblings [aria-current]").map(words).join() === "Numbers,Scenarios"`)
}

func TestSigningInWithATokenAndOut(t *testing.T) {
	c := demo(t)
	b := open(t, c.URL)
	b.visit("/app/documents")
	b.fill("Access token", "not-the-token")
	b.click("Sign in")
	b.see("That token is not valid")
	b.fill("Access token", apptest.OwnerToken)
	b.click("Sign in")
	b.see("Maren Okafor")
	if cookies := read[string](b, `document.cookie`); cookies != "" {
		t.Errorf("scripts can read the cookie %q", cookies)
	}
	b.click("Sign out")
	b.see("Access token")
	b.visit("/app/documents")
	b.see("Access token")
}

func TestSigningInWithTheCompanysAccount(t *testing.T) {
	c := demo(t)
	issuer := apptest.StartIssuer(t, c.Clock.Now())
	for key, value := range map[string]string{"issuer": issuer.URL, "clientId": "cabinet", "clientSecret": "client-secret"} {
		set(c, "gateway.oidc."+key, value)
	}
	b := open(t, c.URL)
	b.visit("/app")
	for _, attempt := range [][2]string{{"who@other.example", "must be on the company's list of people"}, {"teo@fernway.example", "Good morning, Teo"}} {
		issuer.Expect(c, apptest.Object{"email": attempt[0], "email_verified": true})
		b.click("Continue with your company account")
		b.click("Allow")
		b.see(attempt[1])
	}
}

func TestWithoutAModelTheFormAndSearchStillWork(t *testing.T) {
	c := start(t, apptest.Options{NoModel: true})
	c.Upload("lease.md", "The rent for the barn is $4,250 a month.").Want(http.StatusOK)
	b := signedIn(t, c.Client)
	b.click("Skip for now")
	b.click("Do this later")
	b.fill("Name", "Acme Owls")
	b.click("Save and continue")
	b.click("Ask your first question")
	b.ask("What is the rent for the barn?")
	b.see("These passages match", "No model is connected", "$4,250")
	b.click("Connect a model")
	b.see("Anthropic Console")
}
