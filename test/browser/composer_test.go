package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestAskingAgainKeepsTheFileAndWhatIsBeingTyped(t *testing.T) {
	c := demo(t)
	c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Fail(http.StatusBadRequest, "no") })
	c.Stream(http.MethodPost, "/chat/upload", apptest.Form{
		Fields: map[string]string{"message": strings.Repeat("What is the owl called? ", 100), "session_id": "owl"},
		Files:  []apptest.File{{Field: "files", Name: "owl.txt", Data: []byte("The owl is called Minerva.")}},
	}).Finish()
	c.SetScript(llmtest.Sequence(llmtest.Text("She has a name.")))
	const stillTyped = `named("textarea", "Message").value === "And the barn"`

	b := signedIn(t, c.Client)
	b.visit("/app/chat/owl")
	b.fill("Message", "And the barn")
	b.click("Ask again")
	b.see("She has a name.")
	b.until(stillTyped + ` && all(".question .reference").length === 2`)
	apptest.Holds(t, apptest.LastRequest(c).Prompt(), "Minerva")

	b.visit("/app/chat")
	b.until(`named("textarea", "Message").value === ""`)
	b.visit("/app/chat/owl")
	b.until(stillTyped)
	b.click("Send")
	b.until(`all(".exchange").length === 3`)
	b.visit("/app/chat/owl")
	b.until(`named("textarea", "Message").value === ""`)
}

func TestACopiedAnswerIsFormattedText(t *testing.T) {
	c := demo(t)
	session := c.Ask("", askRunway).SessionID
	b := signedIn(t, c.Client)
	b.visit("/app/chat/" + session)
	b.until(`navigator.clipboard.write = async ([item]) => { window.copied = item; }`)
	b.click("Copy")
	b.see("Copied")
	const pasted = `(await window.copied.getType(%s)).text()`
	apptest.Holds(t, read[string](b, pasted, "text/html"), "<strong>About 16.1 months", "<table", "![S", "!/app/")
	apptest.Holds(t, read[string](b, pasted, "text/plain"), "$237,000 (assumed)", "[1] board-memo.md", "![S", "!**")
}
