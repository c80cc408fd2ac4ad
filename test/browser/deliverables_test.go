package browser

import (
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestAnAnswerIsMadeReadyAndSentToAList(t *testing.T) {
	mail := channeltest.NewMail(t, nil)
	c := channeltest.Connect(t, mail, apptest.Options{Script: llmtest.Sequence(llmtest.Text("Goodwill is $777,123."))})
	c.Join("Ana Silva", access.RoleContact, people.Details{Email: "ana@fund.example"})
	c.Ask("s", "What is our goodwill?")
	b := signedIn(t, c.Client)
	tick := func(label string) { b.until(`(named("input", %s).checked = true)`, label) }

	b.visit("/app/deliverables/lists")
	b.click("New list")
	b.fill("Name", "Angels & Co.")
	tick("Ana Silva")
	b.click("Save")
	b.see("Angels & Co.")

	b.visit("/app/chat/s")
	b.click("Make this a document")
	b.see("Not ready to send", "$777,123 is untraced")
	b.click("Confirm in my name")
	b.see("Ready to send. Nothing")

	b.click("Edit")
	const staysOpen = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
	b.see("Edit the document")
	if read[bool](b, staysOpen) {
		t.Error("leaving an untouched editor asks")
	}
	b.fill("The document", "# Goodwill\n\nGoodwill is $777,123. We are content.")
	b.until(staysOpen)
	b.click("Save")
	b.click("What changed")
	b.until(`all("ins").some((added) => added.innerText.includes("content"))`)

	b.click("Goodwill")
	b.until(`(document.querySelector("[data-open=send]").click(), true)`)
	tick("Angels & Co.")
	b.click("Look it over")
	b.see("goodwill-v3.pdf", "ana@fund.example")
	b.click("Approve and send")
	if sent := c.Await("We are content."); sent.To != "ana@fund.example" || sent.FileName != "goodwill-v3.pdf" {
		t.Errorf("sent %s to %s", sent.FileName, sent.To)
	}
	b.see("Sent to Angels & Co.")
}
