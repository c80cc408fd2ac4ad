package browser

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestAWorkflowEndsInADownload(t *testing.T) {
	c, release := demo(t), make(chan struct{})
	c.SetScript(llmtest.Sequence(llmtest.Reply{Text: "# The board pack\n\nSales could reach $9,731,000.", Wait: release}))
	b := signedIn(t, c.Client)
	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads})
	b.must(err)

	b.click("Work")
	b.click("Annual plan")
	b.click("Show an example")
	b.until(`location.search`)
	b.fill("Year", "Y")
	b.click("Start")
	b.blames("year_label", "characters")
	b.fill("Year", "FY2027")
	b.click("Start")
	b.until(`["Working", "Not started"].every((state) => all(".graph .state").map(words).includes(state))`)
	close(release)
	b.see("The board pack")
	b.until(`all(".graph .state").every((state) => words(state) === "Done") && all(".notice.warn")[0].innerText.includes("9,731,000")`)

	b.click("Edit")
	b.fill("The document", "# The board pack\n\nWe ask for patience.")
	b.click("Save")
	b.see("Version 2", "We ask for patience.")
	c.SetScript(llmtest.Sequence(llmtest.Text("# The board pack\n\nWe ask for patience. And for money.")))
	b.click("Ask for changes")
	b.fill("What should change?", "Ask for money too.")
	b.click("Revise")
	b.see("Version 3", "And for money.")
	b.click("Version 2")
	b.lose("And for money.")
	b.click("Word")
	var files []string
	apptest.Until(t, "the download", func() bool {
		files, _ = filepath.Glob(filepath.Join(downloads, "*.docx"))
		return len(files) == 1 && func() bool { r, err := zip.OpenReader(files[0]); return err == nil && r.Close() == nil }()
	})
	file, err := zip.OpenReader(files[0])
	b.must(err)
	defer file.Close()
	if text, err := fs.ReadFile(file, "word/document.xml"); !strings.Contains(string(text), "We ask for patience.") {
		t.Errorf("%s lacks the edit (%v)", files[0], err)
	}
}

func TestWhatIsRememberedCanBeSharedEditedAndDeleted(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask(decide)
	b.see("Remembered as a decision · only for you")
	b.click("Share")
	b.fill("Who may see it", "team")
	b.click("Save")
	b.see("shared with everyone")
	b.click("Edit")
	b.fill("How it turned out", "Signed in January.")
	b.click("Save")
	apptest.Until(t, "the edit", func() bool { return strings.Contains(c.Get("/memories/decisions").Body, "Signed in January.") })
	b.visit("/app/decisions")
	b.see("Outcome: Signed in January.")
	b.click("Offer Halden")
	b.click("Delete")
	b.click("Delete for good")
	b.see("No decisions yet")
}

func TestTodayKeepsUpWithoutAReload(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.see("Good morning, Maren", "Nothing needs your attention")
	postMail(c)
	b.see("Halden is talking to Polarmetric")
	b.click("Done")
	b.see("Nothing needs your attention")
	b.visit("/app/alerts?show=all")
	b.click("Reopen")
	b.see("Reopened")
	b.click("Today")
	b.see("Halden is talking to Polarmetric")
	c.Ask("", askToSave)
	b.click("Decline")
	b.lose("Waiting for you")
}

func TestAScheduleIsMadeInPlainWordsAndRun(t *testing.T) {
	c := demo(t)
	b := signedIn(t, c.Client)
	b.click("Work")
	b.click("Schedules")
	b.click("New schedule")
	b.fill("Name", "Risk check")
	b.fill("What should the Executive do?", "Name our largest risk.")
	b.fill("When", "once")
	b.click("Create")
	b.see("Choose the date.")
	b.fill("When", "* * 2")
	b.fill("At", "08:30")
	b.click("Create")
	b.see("Every Tuesday at 08:30", "Tomorrow, 08:30")
	b.click("Run now")
	b.see("The Halden renewal is the largest risk")
	b.click("Edit")
	b.fill("When", "once")
	b.fill("Date", "2026-12-24")
	b.click("Save")
	b.see("24 Dec, 08:30")
	b.click("Pause")
	b.until(`named("button", "Switch on")`)
	b.visit("/app")
	b.see("Messages for you", "The Halden renewal is the largest risk")
	b.click("Mark as read")
	b.lose("Messages for you")
}

func TestABriefsTimeCanBeChanged(t *testing.T) {
	b := signedIn(t, demo(t).Client)
	b.click("Work")
	b.click("Schedules")
	b.click("Morning brief")
	b.click("Change the time")
	b.fill("Every day at", "06:45")
	b.click("Save")
	b.see("Every day at 06:45", "Tomorrow, 06:45")
}

func TestAWorkflowsFormIsFilledInFromWhatIsKnown(t *testing.T) {
	c := demo(t)
	c.SetScript(llmtest.Sequence(llmtest.Text(`<input name="year_label">FY2030</input><input name="strategic_thesis">Win the dairies.</input>`)))
	b := signedIn(t, c.Client)
	b.visit("/app/workflows/start/annual_plan")
	b.fill("Year", "FY2027")
	b.click("Fill in from what Cabinet knows")
	b.until(`named("textarea", "Strategic thesis").value === "Win the dairies." && named("input", "Year").value === "FY2027"`)
}
