package browser

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestAFigureOpensItsCalculationAndADraftItsMail(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask(askRunway)
	b.see("could not be traced")
	b.look(narrow, "light")
	b.click("$134,040")
	b.until(`all("#source[open] .table mark").map(words).join() === "134,040"`)
	b.see("Burn + Lost margin")
	b.until(`((figure) => figure.top > 90 && figure.bottom < all("#source")[0].getBoundingClientRect().top)(named("a", "$134,040").getBoundingClientRect())`)
	b.click("Close the source")

	b.click("Good answer")
	b.until(`named("button", "Good answer").ariaPressed === "true"`)

	b.ask(askDraft)
	b.see("A draft. Nothing has been sent.")
	for _, s := range []screen{narrow, wide} {
		b.look(s, "light")
		b.until(`shown(".plot svg").length === 1 && all(".plot")[0].scrollWidth <= all(".plot")[0].clientWidth &&
			shown(".plot text").every((text) => text.getBoundingClientRect().height > 10 || !words(text))`)
	}
	if link := read[string](b, `named("a", "Open in mail").href`); !strings.HasPrefix(link, "mailto:ruth@halden.example?subject=Our%20renewal&body=Dear%20Ruth") {
		t.Errorf("the draft opens %s", link)
	}
	b.until(`all(".answer-tools > .muted").every((cost) => /\$0\.\d*[1-9]/.test(words(cost)))`)
	b.until(`(all(".exchange").at(-1).querySelector("a.reference").click(), true)`)
	b.until(`all("#source[open]")[0].innerText.includes("Customers!A4:C10")`)
}

func TestNothingIsDoneUntilItIsApproved(t *testing.T) {
	c := demo(t)
	file := filepath.Join(c.Home, "files", "halden-terms.md")
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask(askToSave)
	b.see("Nothing happens until you approve", "Three years, with a cap on liability.")
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the file was written before the approval")
	}
	b.click("Approve")
	b.see("The Halden renewal is the largest risk", "Done")
	if text, err := os.ReadFile(file); string(text) != "Three years, with a cap on liability." {
		t.Errorf("the file holds %q (%v)", text, err)
	}
}

func TestAnAnswerOutlastsAReloadAndADroppedConnection(t *testing.T) {
	c, finish := demo(t), make(chan struct{})
	c.SetScript(llmtest.Sequence(llmtest.Reply{Text: "Hire **after** the renewal.", Pause: finish}))
	target, _ := url.Parse(c.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	var streams atomic.Int32
	network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/live") {
			streams.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(network.Close)
	b := signedIn(t, apptest.Client{T: t, URL: network.URL, Token: c.Token})
	const halfway = `all("[data-live] .prose")[0].innerText === "Hire after the renewal." && words(all(".activity")[0]) === "Writing"`

	b.visit("/app/chat")
	b.ask("When should we hire?")
	b.until(halfway)
	b.visit(read[string](b, `location.pathname`))
	b.until(halfway)

	before := streams.Load()
	network.CloseClientConnections()
	apptest.Until(t, "the browser to connect again", func() bool { return streams.Load() > before })
	b.until(halfway)
	close(finish)
	b.until(`named("button", "Good answer")`)
	if text := read[string](b, `all("#thread")[0].innerText`); strings.Count(text, "Hire after the renewal.") != 1 || len(c.Turns()) != 1 {
		t.Errorf("after %d calls of the model, the thread reads %q", len(c.Turns()), text)
	}
}

func TestAnAnswerSaysWhatIsBeingDoneAndStopKeepsWhatWasWritten(t *testing.T) {
	c := demo(t)
	consulted := make(chan struct{})
	c.SetScript(llmtest.Sequence(
		llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "How is the cash?"}),
		llmtest.Reply{Text: "It is fine.", Wait: consulted}, llmtest.Reply{Text: "The first half", Stall: true}))
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask("Go on at length.")
	b.see("Working through the analysis")
	close(consulted)
	b.see("The first half")
	b.click("Stop")
	b.see("Stopped before the end.", "The first half")
}

func TestADroppedFileIsSentAndAnAnswersMarkupStaysText(t *testing.T) {
	c := demo(t)
	var fetched atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	t.Cleanup(outside.Close)
	markup := `<img src="` + outside.URL + `/a.png"><script>document.title = "ran"</script>`
	c.SetScript(llmtest.Sequence(llmtest.Text("![logo](" + outside.URL + "/b.png) [press](javascript:alert(1))\n\n" + markup)))
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.until(`((files) => {
		files.items.add(new File(["The owl is called Minerva."], "<b>owl.txt", {type: "text/plain"}));
		return !all("[data-drop]")[0].dispatchEvent(new DragEvent("drop", {bubbles: true, cancelable: true, dataTransfer: files}));
	})(new DataTransfer())`)
	b.ask("Read <i>this</i>.")
	b.until(`named("button", "Good answer")`)
	for _, text := range []string{"Read <i>this</i>.", "owl.txt", "Picture not shown: logo", "<script>"} {
		b.until(`document.body.innerText.includes(%s)`, text)
	}
	if !strings.Contains(c.Turns()[0].Prompt(), "Minerva") {
		t.Error("the model was not given the file")
	}
	if n := read[int](b, `all("#thread :is(img, script, i, b, a[href^=javascript])").length`); n > 0 || fetched.Load() > 0 {
		t.Errorf("%d elements came of the text, and %d outside requests", n, fetched.Load())
	}
}

func TestConversationsAreFoundByTheirWords(t *testing.T) {
	b := signedIn(t, busyDemo(t).Client)
	b.visit("/app/chat")
	b.fill("Search conversations", "runway")
	b.until(`(named("input", "Search conversations").focus(), true)`)
	b.keys("\r")
	b.until(`location.search && all("#conversation-list a span").map(words).join() === "Runway without Halden"`)
}

func TestAStandingApprovalIsListedAndCanBeTakenBack(t *testing.T) {
	c := demo(t)
	c.Ask("", askToSave)
	b := signedIn(t, c.Client)
	b.visit("/app/settings/approvals")
	b.click("Always allow")
	b.see("Executive · Write a file")
	b.click("Take back")
	b.see("It asks every time")
}

func TestTheAuditLogIsFilteredAndLeadsToAnAnswersTrace(t *testing.T) {
	c := demo(t)
	c.Ask("", askRunway)
	b := signedIn(t, c.Client)
	b.click("Oversight")
	b.click("Audit")
	b.fill("Kind", "specialist_consult")
	b.click("Search")
	b.until(`location.search && all("tbody tr").length === 1`)
	b.click("Consulted Chief Financial Officer")
	b.see("Trace of an answer", askRunway, "What does losing Halden Foods do to our cash?", "Search the documents", "16.1")
}
