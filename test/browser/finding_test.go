package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const longName = "Fernway_Consolidated_Management_Accounts_FY2026_Q4_Final_Reviewed_By_Auditors_v12.csv"

// inSight is a function that tells whether an element lies within the window.
const inSight = `((e) => ((box) => box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth)(e.getBoundingClientRect()))`

func TestAHitDeepInASheetOrATextOpensThere(t *testing.T) {
	c := start(t, apptest.Options{})
	var ledger, notes strings.Builder
	ledger.WriteString("Customer,Invoice,Amount\n")
	for row := 2; row <= 2000; row++ {
		name, topic := "Dairy", "deliveries"
		if row == 1501 {
			name, topic = "Zanzibar Ices", "quokkas"
		}
		fmt.Fprintf(&ledger, "%s,INV-%d,%d\n", name, row, 7*row)
		fmt.Fprintf(&notes, "Note %d is about %s, and nothing else.\n\n", row, topic)
	}
	c.Upload(longName, ledger.String()).Want(http.StatusOK)
	c.Upload("notes.txt", notes.String()).Want(http.StatusOK)
	b := signedIn(t, c.Client)
	b.visit("/app/documents")
	b.shoot("documents")
	b.visit("/app/documents?q=quokkas")
	b.click("notes.txt")
	b.until(`all("[data-found] p").filter((p) => p.innerText.includes("quokkas")).some(` + inSight + `)`)
	b.visit("/app/documents?q=Zanzibar")
	b.shoot("hits")
	b.click(longName)
	b.until(`all("tr.found")[0].innerText.includes("INV-1501") && ` + inSight + `(all("tr.found")[0])`)
	b.shoot("reader")

	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 {
			return llmtest.Call("search_knowledge", llmtest.Args{"query": "Zanzibar"})
		}
		return llmtest.Text("It owes 10507 [" + ref(r, "INV-1501") + "].")
	})
	b.visit("/app/chat/" + c.Ask("", "What does Zanzibar owe?").SessionID)
	b.click("Source 1")
	b.click("Open the document")
	b.until(`all("[data-found]")[0].innerText.includes("INV-1501")`)
}

func TestOnAPhoneAConversationIsFoundByPartOfAWordOrAnAttachment(t *testing.T) {
	const wideTable = "| Line | January | February | March | April | May | June |\n|---|--:|--:|--:|--:|--:|--:|\n" +
		"| Payroll | steady | steady | steady | rising | rising | rising |"
	c := start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text(wideTable) }})
	c.Stream(http.MethodPost, "/chat/upload", apptest.Form{
		Fields: map[string]string{"message": "Check the **Übergabe** and the depreciation.", "session_id": "old"},
		Files:  []apptest.File{{Field: "files", Name: longName, Data: []byte("a,b\n1,2")}},
	}).Finish()
	for range 12 {
		c.Ask("old", "And then?")
	}
	c.Do(http.MethodPatch, "/sessions/old", apptest.Object{"title": "Accounts"}).Want(http.StatusOK)
	for _, words := range []string{"auditors", "%C3%BCberg", "deprec+check"} {
		apptest.Holds(t, c.Get("/sessions?q="+words).Body, `"message_id":1,`)
	}
	apptest.Holds(t, c.Get("/sessions?q=channel").Body, "!old")

	b := signedIn(t, c.Client)
	b.look(narrow, "light")
	b.visit("/app/chat")
	b.click("Conversations")
	b.fill("Search conversations", "deprec")
	b.until(`(named("input", "Search conversations").focus(), true)`)
	b.keys("\r")
	b.until(`location.search && shown(".excerpt")[0].innerText.includes("Übergabe and the depreciation")`)
	b.shoot("results")
	b.look(narrow, "light")
	b.click("Accounts")
	b.until(`all("[data-found] .question > *").every(` + inSight + `) && all("[data-found]").length && named("a", "Latest messages")`)
	b.until(`((table) => (table.scrollLeft = 999, table.scrollLeft > 0 && ` + inSight + `(table.querySelector("td"))))(all(".prose .table")[0])`)
	b.shoot("found")
}

func TestTheAuditIsSearchedForTheNamesThatItShows(t *testing.T) {
	c := demo(t)
	c.Ask("", askRunway)
	c.Do(http.MethodPost, "/people", apptest.Object{"full_name": "Tam Reyes"}).Want(http.StatusCreated)
	for words, row := range map[string]string{
		"tam+reyes": "Added Tam Reyes", "Maren": "Added Tam Reyes", "financial+officer": "Consulted Chief Financial Officer",
	} {
		apptest.Holds(t, c.Get("/app/audit?q="+words).Body, row)
	}
	apptest.Holds(t, c.Get("/app/audit?q=tam+reyes").Body, "!Consulted Chief")
}
