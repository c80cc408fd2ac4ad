package browser

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// tabTo presses Tab until the focus is on the named control, and fails if it never gets there or cannot be seen.
func (b *tab) tabTo(name string) {
	b.t.Helper()
	for range 200 {
		b.keys(kb.Tab)
		if read[bool](b, `document.activeElement !== document.body && words(document.activeElement).startsWith(%s)`, name) {
			if !read[bool](b, `document.activeElement.matches("textarea") || getComputedStyle(document.activeElement).outlineStyle !== "none"`) {
				b.t.Errorf("nothing shows that %q has the focus", name)
			}
			return
		}
	}
	b.t.Fatalf("Tab never reaches %q", name)
}

func (b *tab) focusIsOn(name string) {
	b.t.Helper()
	b.until(`document.activeElement !== document.body && words(document.activeElement).startsWith(%s)`, name)
}

func TestTheKeyboardIsEnough(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.focusIsOn("Message")
	b.keys(askRunway + kb.Enter)
	b.see("could not be traced")

	b.tabTo("$2,160,000")
	b.keys(kb.Enter)
	b.focusIsOn("Close the source")
	b.keys(kb.Escape)
	b.focusIsOn("$2,160,000")

	b.tabTo("Message")
	b.keys(askToSave + kb.Enter)
	b.see("Nothing happens until you approve")
	b.tabTo("Decline")
	b.keys(kb.Enter)
	b.see("Declined")

	b.visit("/app/company/departments")
	b.tabTo("Skip to the content")
	b.keys(kb.Enter)
	b.keys(kb.Tab)
	b.focusIsOn("Add a department")
	b.keys(kb.Enter)
	b.focusIsOn("Name")
	b.keys("Research" + kb.Enter)
	b.until(`!all(":modal").length && named("a", "Research")`)

	b.look(narrow, "light")
	b.tabTo("Menu")
	b.keys(kb.Enter)
	b.tabTo("Documents")
	b.keys(kb.Enter)
	b.see("Drop files here")
}
