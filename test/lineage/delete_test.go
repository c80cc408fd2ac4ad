package lineage_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

const pay = "Dana Reyes has a salary of $187,500."

func TestADeletionErasesWhatUsedTheFileAndNothingElse(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("party.md", "The FY2027 party is at the Quokka Club. Book a caterer by the end of May.").Want(200)
		c.Upload("lease.md", "The lease on the office runs until the spring.").Want(200)
		c.SetScript(citing("At the Quokka Club.", "Quokka", reading("party.md"), reading("lease.md")))
		c.Ask("s", "Where is the party?")
		answer(c, c.Client, "s", "Plan hiring.", "Hire two welders by the end of June.")
		answer(c, c.Client, "s", "Name the product.", "Call it Kestrel, for FY2027.")

		plan := deletion(c.Client, "/documents/party.md")
		wantListed(t, "erased", plan.Erased, "answer: Where is the party?")
		wantListed(t, "given", plan.Given, "answer: Plan hiring.", "answer: Name the product.")
		apptest.Holds(t, c.Get("/app/delete/document/1").Body, "Erased with it", "Where is the party?", "Plan hiring.")
		c.Do("DELETE", "/documents/party.md?also=answer:99", nil).Want(400)
		c.Do("DELETE", "/documents/party.md", nil).Want(200)

		apptest.Holds(t, c.Get("/sessions/s/messages").Body, "Where is the party?", "two welders", "Kestrel", "!Quokka")
		apptest.Holds(t, c.Get("/search?q=welders&in=conversations").Body, "two welders")
		apptest.Holds(t, apptest.PromptAfter(c, c.Client, "s", "Go on."), "two welders", "Kestrel", "runs until the spring", "!Quokka")
		apptest.Holds(t, onDisk(c), "Kestrel", "!Quokka")
		if refusals := c.Model.Refusals(); len(refusals) > 0 {
			t.Error(refusals)
		}
	})
}

func TestANoteAndARunStayMarkedUnlessTicked(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("pay.md", pay).Want(200)
		answer(c, c.Client, "s", "Note her pay.", "Done.",
			reading("pay.md"), noting("first", "Dana Reyes has a salary of $187,500."), noting("second", "Her salary is $187,500."))
		c.SetScript(citing("# Pay\n\n"+pay, "187,500"))
		run := runMemo(c.Client, "salary")

		plan := deletion(c.Client, "/documents/pay.md")
		wantListed(t, "kept", plan.Kept,
			"deliverable: Memo: salary", "note: first: "+pay, "note: second: Her salary is $187,500.", "workflow run: Memo: salary")
		c.Do("DELETE", "/documents/pay.md?also="+plan.Kept.Records[1].Ref, nil).Want(200)

		apptest.Holds(t, c.Get("/memories/notes").Body, "Her salary is $187,500.", `"source_deleted":true`, "!first")
		apptest.Holds(t, c.Get(run+"/document").Body, "187,500", "has been deleted")
		page := c.Get("/app" + run).Body
		if at := strings.Index(page, "has been deleted"); at < 0 || at > strings.Index(page, "/download?") {
			t.Error("the run's page does not warn above its downloads")
		}
	})
}

func TestAcceptingANewerVersionErasesNothing(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("costs.csv", "vendor,amount\nHosting,1200\nRent,800\n").Want(200)
		c.Upload("costs v2.csv", "vendor,amount\nHosting,1350\nRent,800\n").Want(200)
		for table, total := range map[string]string{"costs": "2000", "costs_v2": "2150"} {
			query := llmtest.Call("query_table", llmtest.Args{"sql": "SELECT sum(amount) AS total FROM " + table})
			c.SetScript(citing("The total is "+total+".", total, query))
			c.Ask(table, "What is the total?")
		}
		c.Do("POST", "/documents/costs v2.csv/supersede", apptest.Object{"replaces": "costs.csv"}).Want(200)
		both := func() string {
			return c.Get("/sessions/costs/messages").Body + c.Get("/sessions/costs_v2/messages").Body
		}
		apptest.Holds(t, both(), "The total is 2000", "The total is 2150", `"superseded":true`)

		c.Do("DELETE", "/documents/costs v2.csv", nil).Want(200)
		apptest.Holds(t, both(), "!total is 2000", "!total is 2150")
	})
}

func TestADeletedConversationLeavesNoSourceAndItsNameCanBeUsedAgain(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		sum := llmtest.Call("calculate", llmtest.Args{"expression": "narwhals = 6 * 7"})
		consult := llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Count the narwhals."})
		answer(c, c.Client, "other", "Count.", "Many.", llmtest.Call("calculate", llmtest.Args{"expression": "seals = 6 * 7"}))
		c.SetScript(llmtest.Sequence(sum, consult, llmtest.Text("Many narwhals."), llmtest.Text("Lots of narwhals.")))
		c.Do("POST", "/chat/upload", apptest.Form{
			Fields: map[string]string{"message": "Read about narwhals.", "session_id": "s"},
			Files:  []apptest.File{{Field: "files", Name: "offer.md", Data: []byte("The narwhal clause is void.")}},
		}).Want(200)
		c.Settle()
		apptest.Holds(t, onDisk(c), "narwhal clause")
		var attached int64
		if err := c.App.DB.QueryRow(t.Context(), `SELECT MIN(id) FROM sources WHERE title = 'offer.md'`).Scan(&attached); err != nil {
			t.Fatal(err)
		}
		route := fmt.Sprint("/sources/S", attached)
		apptest.Holds(t, c.Get(route).Body, "narwhal clause")

		c.Do("DELETE", "/sessions/s", nil).Want(204)
		apptest.Holds(t, c.Do("GET", route, nil).Body, "!narwhal")
		apptest.MustHold(t, "a later backup", backedUp(c), false, "narwhal")
		apptest.MustHold(t, "a later backup", backedUp(c), true, "seals")
		apptest.Holds(t, onDisk(c), "seals", "!narwhal")
		answer(c, c.Client, "s", "Hello again.", "Welcome back.")
		apptest.Holds(t, c.Get("/sessions/s/messages").Body, "Welcome back.")
	})
}

func TestADocumentDeliveredIntoAChatHasSourcesAndIsTakenBack(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("pay.md", pay).Want(200)
		start := llmtest.Call("run_workflow", llmtest.Args{"name": "memo", "inputs": llmtest.Args{"subject": "salary"}})
		c.SetScript(func(r llmtest.Request) llmtest.Reply {
			if r.HasTool("run_workflow") {
				return citing("Started.", "\x00", start)(r)
			}
			return citing("# Pay\n\n"+pay, "187,500")(r)
		})
		c.Ask("s", "Write a memo.")
		c.Settle()
		messages := c.Get("/sessions/s/messages").List()
		apptest.Holds(t, fmt.Sprint(messages[len(messages)-1]), "# Pay", "title:pay.md")

		c.Do("DELETE", "/documents/pay.md?also=kept", nil).Want(200)
		apptest.Holds(t, c.Get("/sessions/s/messages").Body, "Started.", "!187,500")
		c.Settle()
		apptest.Holds(t, onDisk(c), "!187,500")
	})
}

func TestAnAnswerBeingWrittenLosesAFileThatIsDeleted(t *testing.T) {
	for text, want := range map[string]string{"Her salary is $187,500.": "This was removed", "Ask her yourself.": "Ask her yourself."} {
		c := apptest.Start(t, options())
		c.Upload("pay.md", pay).Want(200)
		release := make(chan struct{})
		c.SetScript(citing("", "", reading("pay.md"), llmtest.Reply{Text: text, Wait: release}))
		stream := c.Stream("POST", "/chat", apptest.Object{"message": "What is her salary?", "session_id": "s"})
		c.Model.Await(t.Context(), 2)
		c.Do("DELETE", "/documents/pay.md", nil).Want(200)
		close(release)

		apptest.Holds(t, stream.Finish().Text, want, "!187,500")
		c.Settle()
		apptest.Holds(t, onDisk(c), "!187,500")
	}
}

func TestARestrictionHidesNotesAndRunsUntilTheFileIsSharedAgain(t *testing.T) {
	apptest.Each(t, options(), func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		c.Upload("pay.md", pay, "visibility", "team").Want(200)
		answer(c, sam, "s", "Note her pay.", "She gets $187,500.", reading("pay.md"), noting("dana", "About $187,500."))
		c.SetScript(citing("# Pay\n\n"+pay, "187,500"))
		run := runMemo(sam, "salary")
		routes := []string{"/sessions/s/messages", "/memories/notes", "/search?q=187,500", run, run + "/document", run + "/download?format=md"}
		read := func(want bool) {
			t.Helper()
			for _, route := range routes {
				body := strings.ReplaceAll(sam.Do("GET", route, nil).Body, `"187,500"`, "")
				apptest.MustHold(t, route, body, want, "187,500")
			}
		}
		read(true)

		share(c.Client, "/documents/pay.md", access.Leadership)
		read(false)
		c.Model.Forget()
		sam.Do("POST", run+"/revise", apptest.Object{"instruction": "Shorten it."}).Want(404)
		answer(c, sam, "s", "Again?", "I cannot say.", llmtest.Call("memory_search", llmtest.Args{"query": "dana gets"}))
		for _, r := range c.Model.Requests() {
			apptest.Holds(t, r.Prompt(), "!187,500")
		}

		share(c.Client, "/documents/pay.md", access.Team)
		read(true)
		apptest.Holds(t, apptest.PromptAfter(c, sam, "s", "And now?"), "She gets $187,500.", "I cannot say.")
	})
}

func TestASharedNoteFollowsOnlyWhatItUsed(t *testing.T) {
	c := apptest.Start(t, options())
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	c.Upload("pay.md", pay).Want(200)
	answer(c, c.Client, "s", "Take notes.", "Done.", reading("pay.md"), noting("dana", pay), noting("lunch", "Lunch is at noon."))
	share(c.Client, "/memories/notes/1", access.Team)
	share(c.Client, "/memories/notes/2", access.Team)
	apptest.Holds(t, sam.Get("/memories/notes").Body, "187,500", "Lunch")

	share(c.Client, "/documents/pay.md", access.Private)
	apptest.Holds(t, sam.Get("/memories/notes").Body, "!187,500", "Lunch")
	share(c.Client, "/documents/pay.md", access.Leadership)
	apptest.Holds(t, sam.Get("/memories/notes").Body, "187,500", "Lunch")
}

func TestAFileThatAModelWroteFollowsWhatItUsed(t *testing.T) {
	c := apptest.Start(t, options())
	_, lee := c.Join("Lee", access.RoleLeadership, people.Details{})
	c.Upload("pay.md", pay).Want(200)
	answer(c, c.Client, "s", "Write it down.", "Done.", reading("pay.md"), llmtest.Call("write_file", llmtest.Args{"path": "dana.md", "content": pay}))
	c.Do("POST", "/approvals/1", apptest.Object{"decision": "approve"}).Want(200)
	c.Settle()

	share(c.Client, "/documents/pay.md", access.Private)
	c.SetScript(citing("Hm.", "\x00", llmtest.Call("read_file", llmtest.Args{"path": "./dana.md"})))
	apptest.Holds(t, apptest.PromptAfter(c, lee, "", "Read it."), "was written from material", "!187,500")

	wantListed(t, "kept", deletion(c.Client, "/documents/pay.md").Kept, "file: dana.md")
	c.Do("DELETE", "/documents/pay.md?also=file:dana.md", nil).Want(200)
	if _, err := os.Stat(filepath.Join(c.Home, "files", "dana.md")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the file is still there: %v", err)
	}
}

func TestAnHourAfterADeletionPostgresHasNewFilesAndChatsGoOn(t *testing.T) {
	opts := options()
	opts.Postgres = true
	c := apptest.Start(t, opts)
	c.Upload("pay.md", pay).Want(200)
	number := func(query string) (n int64) {
		if err := c.App.DB.QueryRow(t.Context(), query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	const file = `SELECT CAST(pg_relation_filenode('document_originals') AS BIGINT)`
	before := number(file)
	c.Do("DELETE", "/documents/pay.md", nil).Want(200)
	apptest.Until(t, "the rewrite", func() bool {
		c.Clock.Advance(time.Hour)
		apptest.Holds(t, c.Ask("", "Hello.").Text, "Noted.")
		return number(file) != before
	})
}
