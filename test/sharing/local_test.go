package sharing_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const (
	marker   = "Zyxmarker"
	salaries = "name,salary\n" + marker + ",187654\nBea,91000\n"
)

// withLocalModel adds a local model that plays the script to the settings.
func withLocalModel(t *testing.T, settings map[string]any, script llmtest.Script) *llmtest.Server {
	local := llmtest.Start(t, script)
	settings["providers.llamacpp.baseUrl"] = local.BaseURL("llamacpp")
	settings["providers.llamacpp.contextWindow"] = 100_000
	settings["defaultFallback"] = []string{"llamacpp/" + llmtest.LocalModel}
	return local
}

// received returns all that a model's server has been sent.
func received(server *llmtest.Server) string {
	var all strings.Builder
	for _, r := range server.Requests() {
		all.Write(r.Body)
	}
	return all.String()
}

// awaitTriage moves the clock until waiting events have been judged.
func awaitTriage(c *apptest.Cabinet, done func() bool) {
	apptest.Until(c.T, "triage", func() bool {
		c.Clock.Advance(time.Second)
		return done()
	})
	c.Settle()
}

// prying is a hosted model that tries every way to the file.
func prying(r llmtest.Request) llmtest.Reply {
	if !r.HasTool("consult_specialist") || len(r.Results()) > 0 {
		return llmtest.Text("I could not find it.")
	}
	return llmtest.Call("search_knowledge", llmtest.Args{"query": "salary"}).
		And("read_document", llmtest.Args{"name": "salaries.csv"}).
		And("query_table", llmtest.Args{"sql": "SHOW TABLES"}).
		And("query_table", llmtest.Args{"sql": "SELECT * FROM salaries"}).
		And("memory_search", llmtest.Args{"query": "salary"}).
		And("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Who has the top salary?"})
}

func TestWithoutALocalModelTheFileIsLeftOutAndTheUserIsTold(t *testing.T) {
	opts := apptest.Options{Script: prying, Settings: map[string]any{"memory.extract": true, "alerts.enabled": true}}
	apptest.Each(t, opts, func(t *testing.T, c *apptest.Cabinet) {
		holds(t, c.Upload("salaries.csv", salaries, "local_only", "true").Want(200).Body, `"local_only":true`)
		for _, question := range []string{"Who has the top salary?", "Hello"} {
			answer := c.Ask("", question)
			holds(t, fmt.Sprint(answer.Of("sources")), "salaries.csv was left out", "no local model")
		}
		holds(t, c.Upload("salaries.csv", salaries+"Cy,5\n").Body, `"local_only":true`)
		awaitTriage(c, func() bool { return strings.Contains(c.Get("/alerts").Body, "salaries.csv") })
		holds(t, received(c.Model), "!"+marker, "!187654")
		holds(t, c.Get("/search?q=salary&in=documents").Body, marker)
	})
}

func TestAQuestionThatNeedsALocalFileGoesToTheLocalModel(t *testing.T) {
	settings := map[string]any{"memory.extract": true, "alerts.enabled": true}
	local := withLocalModel(t, settings, func(r llmtest.Request) llmtest.Reply {
		switch {
		case r.HasTool("store_memories"):
			return llmtest.Call("store_memories", llmtest.Args{"decisions": []any{
				llmtest.Args{"domain": "hr", "summary": "Keep " + marker, "user_commitment_quote": "We keep them"},
			}})
		case r.HasTool("consult_specialist") && len(r.Results()) == 0:
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Is " + marker + " overpaid?"}).
				And("save_memory", llmtest.Args{"key": "top", "content": marker + " earns most"})
		}
		return llmtest.Text(marker + " earns 187654.")
	})
	apptest.Each(t, apptest.Options{Settings: settings}, func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
		holds(t, c.Ask("pay", "How is the weather?").Text, "Noted.")
		holds(t, c.Ask("pay", "Who has the top salary? We keep them.").Text, marker)
		holds(t, c.Ask("pay", "Thanks.").Text, marker)
		c.Settle()
		holds(t, c.Get("/memories/decisions").Body, marker, `"local_only":true`)
		holds(t, c.Get("/sessions/pay/messages").Body, `"local_only":true`)

		holds(t, c.Ask("other", "How is the weather?").Text, "Noted.")
		c.SetScript(prying)
		holds(t, c.Ask("third", "Hello").Text, marker)
		awaitTriage(c, func() bool { return strings.Contains(received(local), "emit_alert_decision") })
		holds(t, received(c.Model), "!"+marker, "!187654")
		holds(t, received(local), "overpaid")
		local.Forget()
	})
}

func TestAFailingLocalModelIsNotReplacedByAHostedOne(t *testing.T) {
	settings := map[string]any{}
	withLocalModel(t, settings, llmtest.Sequence(llmtest.Fail(400, "broken")))
	c := apptest.Start(t, apptest.Options{Settings: settings})
	c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
	if failures := c.Ask("", "Who has the top salary?").Of("error"); len(failures) != 1 {
		t.Errorf("errors: %v", failures)
	}
	holds(t, received(c.Model), "!"+marker)
}

func TestMarkingAFileLaterReachesTheConversationsThatReadIt(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Text(marker+" earns 187654."), llmtest.Text("Fine."))})
	c.Upload("salaries.csv", salaries).Want(200)
	c.Ask("pay", "Who has the top salary?")
	c.Do("PATCH", "/documents/salaries.csv", apptest.Object{"local_only": true}).Want(200)
	c.Model.Forget()
	answer := c.Ask("pay", "And the weather?")
	holds(t, answer.Text+fmt.Sprint(answer.Of("sources")), "Fine.", "left out")
	use(c, c.Client, "memory_search", llmtest.Args{"query": "earns"})
	holds(t, received(c.Model), "!"+marker)
	holds(t, c.Get("/sessions/pay/messages").Body, marker)
}

func TestALocalConversationReachesNoHostedModel(t *testing.T) {
	settings := map[string]any{"memory.extract": true, "alerts.enabled": true, "agent.compaction.contextWindowTokens": 9000}
	local := withLocalModel(t, settings, llmtest.Sequence(llmtest.Text("Heard.")))
	apptest.Each(t, apptest.Options{Settings: settings}, func(t *testing.T, c *apptest.Cabinet) {
		c.Do("POST", "/chat", apptest.Object{"session_id": "a", "message": marker + " is ill.", "local_only": true}).Want(200)
		attach(c.Client, "a", "note.txt", marker+" has a doctor's note.")
		for range 3 {
			c.Ask("a", strings.Repeat(marker+" needs rest. ", 500))
		}
		c.Ask("b", "/local")
		c.Ask("b", marker+" again.")
		c.Ask("c", "Hello")
		c.Do("PATCH", "/sessions/c", apptest.Object{"local_only": true}).Want(200)
		c.Ask("c", marker+" once more.")
		c.Settle()
		holds(t, c.Get("/sessions/a").Body+c.Get("/documents/note.txt").Body, `"local_only":true`, `!"local_only":false`)
		holds(t, c.Get("/app/chat/b").Body, "Local only")

		use(c, c.Client, "memory_search", llmtest.Args{"query": "ill rest"})
		holds(t, received(c.Model), "!"+marker)
		holds(t, received(local), "Write the summary")
	})
}

func TestALocalConversationWithoutALocalModelSaysSo(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	body := c.Do("POST", "/chat", apptest.Object{"message": marker, "local_only": true}).Want(200).Body
	holds(t, body, "no local model is connected")
	holds(t, received(c.Model), "!"+marker)
}

func TestAnOllamaModelThatRunsElsewhereIsNotLocal(t *testing.T) {
	ollama := llmtest.Start(t, llmtest.Sequence(llmtest.Text("From Ollama.")))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/tags" {
			ollama.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, `{"models": [{"name": "near:latest"}, {"name": "far:latest", "remote_host": "https://ollama.example"}]}`)
	}))
	t.Cleanup(front.Close)
	for model, isLocal := range map[string]bool{"near": true, "far": false} {
		ollama.Forget()
		c := apptest.Start(t, apptest.Options{Settings: map[string]any{
			"providers.ollama.baseUrl": front.URL, "defaultModel": "ollama/" + model,
		}})
		c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
		c.Ask("", "Who has the top salary?")
		if got := strings.Contains(received(ollama), marker); got != isLocal {
			t.Errorf("%s got the file: %v", model, got)
		}
	}
}

func TestLocalTextIsNotEmbeddedByAHostedProvider(t *testing.T) {
	var mu sync.Mutex
	var embedded strings.Builder
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		embedded.Write(body)
		mu.Unlock()
		var request struct{ Input []string }
		_ = json.Unmarshal(body, &request)
		var data []apptest.Object
		for i := range request.Input {
			data = append(data, apptest.Object{"index": i, "embedding": []float32{1, 0, 0, 1}})
		}
		_ = json.NewEncoder(w).Encode(apptest.Object{"data": data})
	}))
	t.Cleanup(embedder.Close)
	settings := map[string]any{"providers.acme.baseUrl": embedder.URL, "knowledge.embedder": "acme/small"}
	withLocalModel(t, settings, llmtest.Sequence(
		llmtest.Call("search_knowledge", llmtest.Args{"query": marker}), llmtest.Text(marker+" earns most.")))
	c := apptest.Start(t, apptest.Options{Settings: settings})
	sent := func() string {
		if err := c.App.Index.EmbedPending(t.Context()); err != nil {
			t.Fatal(err)
		}
		mu.Lock()
		defer mu.Unlock()
		return embedded.String()
	}
	c.Upload("handbook.md", "Holidays are 25 days.").Want(200)
	c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
	c.Ask("", "Who has the top salary?")
	holds(t, sent(), "Holidays", "!"+marker)
	holds(t, c.Get("/search?q=salary&in=documents").Body, marker)

	c.Do("PATCH", "/documents/salaries.csv", apptest.Object{"local_only": false}).Want(200)
	holds(t, sent(), marker)
}

func TestLocalTextLeavesOnlyWithApproval(t *testing.T) {
	settings := map[string]any{}
	service := startSearch(t, settings)
	withLocalModel(t, settings, llmtest.Sequence(
		llmtest.Call("search_web", llmtest.Args{"query": "market pay"}).
			And("write_file", llmtest.Args{"path": "pay.md", "content": marker}),
		llmtest.Text(marker+" earns most."),
	))
	c, telegram, say := onTelegram(t, apptest.Options{Settings: settings})
	c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
	say(channeltest.Said{Text: "Who has the top salary?"})
	channeltest.Await(t, telegram, "local only")
	holds(t, fmt.Sprint(telegram.Sent()), "!"+marker, "!market pay")
	if held := c.Get("/approvals").Body; strings.Count(held, "local only") != 2 || service.got("market pay") {
		t.Errorf("held: %s", held)
	}

	apptest.Until(t, "the outbox to empty", func() bool {
		open, err := c.App.Outbox.Heads(t.Context())
		return err == nil && len(open) == 0
	})
	say(channeltest.Said{Text: "/show"})
	channeltest.Await(t, telegram, marker+" earns most")
}

const payWorkflow = `title: Pay
description: Who earns most.
steps:
  - {id: find, agent: cfo, search: salary, prompt: Who has the top salary?}
  - {id: verse, agent: cmo, needs: [find], prompt: Write a haiku.}
document: One page.
`

func TestAWorkflowThatReadsALocalFileStaysLocalFromThereOn(t *testing.T) {
	settings := map[string]any{}
	local := withLocalModel(t, settings, llmtest.Sequence(llmtest.Text(marker+" earns most.")))
	c := apptest.Start(t, apptest.Options{Settings: settings, Files: map[string]string{"workflows/pay.yaml": payWorkflow}})
	c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
	holds(t, c.Do("POST", "/workflows/pay/runs", apptest.Object{}).Want(200).Body, marker)
	holds(t, received(local), "Write a haiku")
	holds(t, received(c.Model), "!"+marker)
}

func TestAnotherAssistantGetsNothingThatIsLocalOnly(t *testing.T) {
	settings := map[string]any{}
	withLocalModel(t, settings, llmtest.Sequence(llmtest.Text(marker+" earns most.")))
	c := apptest.Start(t, apptest.Options{Settings: settings})
	c.Upload("salaries.csv", salaries, "local_only", "true").Want(200)
	c.Ask("pay", "Who has the top salary?")
	call := func(name string, arguments apptest.Object) string {
		request := apptest.Object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": apptest.Object{"name": name, "arguments": arguments}}
		return c.Do("POST", "/mcp", request, "Accept", "application/json, text/event-stream").Want(200).Body
	}
	holds(t, call("search", apptest.Object{"query": "salary earns"}), "!"+marker)
	for _, session := range []string{"", "pay"} {
		holds(t, call("ask", apptest.Object{"question": "Who has the top salary?", "session_id": session}), "was left out", "!"+marker)
	}
}
