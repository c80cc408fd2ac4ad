package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
)

const theEnd = "That is the very end."

// lengthy returns about so many bytes of paragraphs and tables, full of figures.
func lengthy(size int) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, "## Quarter\n\nRent & rates were $%d,500, and \"rising\".\n\n| a | b |\n|---|---|\n%s\n", 10+i, strings.Repeat("| 1 | 2 |\n", 12))
	}
	return b.String() + theEnd
}

func TestLongThingsAreHeldBackUntilAskedFor(t *testing.T) {
	c, text := demo(t), lengthy(120_000)
	c.Upload("long.md", text).Want(http.StatusOK)
	c.Upload("line.txt", strings.Repeat("<&> ", 50_000)).Want(http.StatusOK)
	c.Do(http.MethodPost, "/knowledge/builtin", apptest.Object{"domain": "board", "filename": "long.md", "content": "# Long\n\n" + text})
	note, err := c.App.Memory.Save(t.Context(), c.Owner.Clearance(), memory.Memory{
		Kind: memory.Note, Agent: "executive", Title: "long", Summary: strings.Repeat(`"&" `, 7_000) + theEnd, PersonID: c.Owner.ID, Label: access.PrivateTo(c.Owner.ID),
	})
	if err != nil {
		t.Fatal(err)
	}
	c.SetScript(llmtest.Sequence(llmtest.Call("write_file", llmtest.Args{"path": "long.md", "content": text}), llmtest.Text("It waits.")))
	c.Ask("long", "Save it.")
	c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Text(text) })
	c.Ask("long", strings.Repeat("<“&”> ", 5_000))
	c.Write("workflows/long.yaml", "steps: [{id: draft, prompt: Draft.}]")
	c.Stream(http.MethodPost, "/workflows/long/runs", apptest.Object{}).Finish()
	c.Get("/api/schedules")
	c.Do(http.MethodPost, "/api/schedules/brief-morning/run", nil).Want(http.StatusOK)
	c.Settle()

	assets, noteURL := assetBytes(c), fmt.Sprint("/app/decisions/notes/", note.ID)
	for _, path := range append(listings(c), noteURL, "/app/schedules/brief-morning", "/app/documents/4", "/app/documents/5", "/app/documents/library/builtin:board:long.md") {
		if size := assets + len(c.Get(path).Body); size > heaviest {
			t.Errorf("%s weighs %d bytes", path, size)
		}
	}

	b := signedIn(t, c.Client)
	b.visit("/app/chat/long")
	const answer = `all(".exchange").at(-1)`
	b.until(`!`+answer+`.textContent.includes(%s) && named("button", "Good answer")`, theEnd)
	b.until(`(` + answer + `.querySelector(".prose + [data-whole]").click(), true)`)
	b.until(answer+`.textContent.includes(%s)`, theEnd)
	b.until(`(navigator.clipboard.write = async ([item]) => { window.copied = await (await item.getType("text/plain")).text(); }, ` + answer + `.querySelector("[data-copy-from]").click(), true)`)
	b.until(`window.copied.includes(%s)`, theEnd)

	b.visit(noteURL)
	b.click("This is long")
	b.until(`named("textarea", "The note").value.endsWith(%s)`, theEnd)
	b.fill("The note", "Short now.")
	b.click("Save")
	b.until(`!all("[data-long]").length && named("textarea", "The note").value === "Short now."`)
}

func TestALongConversationIsPaged(t *testing.T) {
	c := start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text(lengthy(2_500)) }})
	const turns = 12
	for i := range turns {
		c.Ask("long", fmt.Sprint("Question ", i))
	}
	b, assets, seen := signedIn(t, c.Client), assetBytes(c), 0
	for b.visit("/app/chat/long"); ; b.click("Earlier messages") {
		b.see(fmt.Sprint("Question ", turns-seen-1))
		seen += read[int](b, `all(".exchange").length`)
		if size := assets + len(c.Get(read[string](b, `location.pathname + location.search`)).Body); size > heaviest {
			t.Errorf("a page weighs %d bytes", size)
		}
		if !read[bool](b, `!!named("a", "Earlier messages")`) {
			break
		}
	}
	if seen != turns {
		t.Errorf("the pages hold %d of %d exchanges", seen, turns)
	}
}
