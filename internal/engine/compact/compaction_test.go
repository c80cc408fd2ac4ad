package compact_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestAPriceFromTurnTwoOfSixtyOutlivesCompaction(t *testing.T) {
	const window, rule = 24000, "From now on, answer in British English."
	var summaries atomic.Int32
	c := apptest.Start(t, apptest.Options{
		Settings: map[string]any{"agent.compaction.contextWindowTokens": window},
		Script: func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Thinking: "Hm.", Text: strings.Repeat("Quite so, and there is more to say. ", 40)}
		},
		Background: func(r llmtest.Request) llmtest.Reply {
			if len(r.Tools) > 0 {
				t.Error("the summariser was offered tools")
			}
			switch summaries.Add(1) {
			case 1:
				return llmtest.Fail(400, "no")
			case 2:
				return llmtest.Text(" ")
			}
			return llmtest.Text("They chatted.")
		},
	})
	messages, compacted := []string{rule, "Halden quoted $4,817 for the kiln."}, false
	for i := range 60 {
		messages = append(messages, fmt.Sprintf("Zzz %d.", i))
		prompt := apptest.PromptAfter(c, c.Client, "long", messages[i])
		apptest.MustHold(t, "the prompt", prompt, true, rule, messages[max(0, i-2)])
		if has := strings.Contains(prompt, compact.Marker); has && !compacted {
			compacted = true
			if turns := c.Turns(); summaries.Load() < 3 || turns[len(turns)-2].Usage.Prompt() < window*75/100 {
				t.Errorf("compacted after %d summaries, at %d tokens", summaries.Load(), turns[len(turns)-2].Usage.Prompt())
			}
		} else if i > 0 {
			apptest.MustHold(t, fmt.Sprint("prompt ", i), prompt, !has, "$4,817")
		}
	}
	if !compacted {
		t.Fatal("nothing was compacted")
	}
	apptest.MustHold(t, "the last prompt", apptest.PromptAfter(c, c.Client, "long", "What did the kiln cost?"), true, "$4,817")
	apptest.MustHold(t, "the search", c.Get("/search?q=kiln+quote&in=conversations").Body, true, "$4,817")
	apptest.MustHold(t, "the history", c.Get("/sessions/long/messages").Body, true, "$4,817")
}

// The fake refuses thinking that was altered, or that follows a changed prefix.
func TestAnOverflowIsCompactedAndTheTurnGoesOn(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: func(llmtest.Request) llmtest.Reply { return llmtest.Text("They chatted.") }})
	apptest.Remember(c, memory.Memory{Kind: memory.Note, Agent: "executive", Title: "k", Summary: "Keep this."})
	thinking := func(r llmtest.Reply) llmtest.Reply { r.Thinking = "Hm."; return r }
	c.SetScript(func(llmtest.Request) llmtest.Reply { return thinking(llmtest.Text("Fine.")) })
	for _, message := range []string{"Propose only, change nothing.", "Two", "Three"} {
		c.Ask("s", message)
	}
	c.SetScript(llmtest.Sequence(
		thinking(llmtest.Call("calculate", llmtest.Args{"expression": "6*7"})), llmtest.Fail(400, "prompt is too long: 250000 tokens > 200000 maximum"),
		thinking(llmtest.Call("forget_memory", llmtest.Args{"memory": "k"})), thinking(llmtest.Text("It is 42.")),
	))
	if answer := c.Ask("s", "Six sevens?"); answer.Text != "It is 42." {
		t.Fatalf("frames: %v", answer.Frames)
	}
	apptest.MustHold(t, "the prompt", apptest.LastRequest(c).Prompt(), true, compact.Marker, "Propose only, change nothing.", "Six sevens?", "6*7", "restricted to proposals")
	if refusals := c.Model.Refusals(); len(refusals) > 0 || len(c.Get("/memories/notes").List()) != 1 {
		t.Errorf("the note was deleted, or requests were refused: %v", refusals)
	}
}

func TestAfterCompactionOnlyLaterThinkingGoesBack(t *testing.T) {
	sum := func(thought string) llmtest.Reply {
		reply := llmtest.Call("calculate", llmtest.Args{"expression": "6*7"})
		reply.Thinking = thought
		return reply
	}
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep, Script: llmtest.Sequence(
		llmtest.Text("Hello."), sum("An old thought."), llmtest.Reply{Text: "It is 42.", Usage: &llm.Usage{Input: 190_000, Output: 5}},
		sum("First thought."), sum("Second thought."), llmtest.Text("Still 42."),
	)})
	for _, message := range []string{"Hello", "Six sevens?", "Are you sure?"} {
		c.Ask("s", message)
	}
	body := string(apptest.LastRequest(c).Body)
	apptest.MustHold(t, "the request", body, true, compact.Marker, "Six sevens?")
	apptest.MustHold(t, "the request", body, false, "An old thought.")
	if first, second := strings.Index(body, "First thought."), strings.Index(body, "Second thought."); first < 0 || second < first || len(c.Model.Refusals()) > 0 {
		t.Errorf("the thoughts are at %d and %d, and the refusals are %v", first, second, c.Model.Refusals())
	}
}

// repeating plays a model that asks the CFO about pay, and repeats and cites the secret whenever its prompt has it.
func repeating(secret string) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		switch last := r.Messages[len(r.Messages)-1]; {
		case r.HasTool("consult_specialist") && strings.HasSuffix(last.Text(), "payroll?"):
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "payroll"})
		case strings.Contains(r.Prompt(), secret):
			return llmtest.Text("It says " + secret + apptest.Citations(r, secret) + ".")
		}
		return llmtest.Text("Nothing to hide.")
	}
}

func TestWhatIsTakenBackLeavesPromptsAndSearch(t *testing.T) {
	const secret = "wombat7731"
	for name, takeBack := range map[string]func(*apptest.Cabinet, people.Person){
		"deleted": func(c *apptest.Cabinet, _ people.Person) { c.Do("DELETE", "/documents/pay.md", nil).Want(200) },
		"deleted after another": func(c *apptest.Cabinet, _ people.Person) {
			c.Do("DELETE", "/documents/dress.md", nil).Want(200)
			c.Do("DELETE", "/documents/pay.md", nil).Want(200)
		},
		"deleted as a later version": func(c *apptest.Cabinet, _ people.Person) {
			c.Upload("older.md", "Nothing yet.").Want(200)
			merged := c.Do("POST", "/documents/pay.md/supersede", apptest.Object{"replaces": "older.md"}).Want(200)
			c.Do("DELETE", fmt.Sprint("/documents/", merged.Object()["filename"]), nil).Want(200)
		},
		"restricted": func(c *apptest.Cabinet, _ people.Person) {
			c.Do("PATCH", "/documents/pay.md", apptest.Object{"visibility": "private"}).Want(200)
		},
		"demoted": func(c *apptest.Cabinet, p people.Person) {
			c.Do("PATCH", fmt.Sprint("/people/", p.ID), apptest.Object{"leadership": false}).Want(200)
		},
	} {
		t.Run(name, func(t *testing.T) {
			apptest.Each(t, apptest.Options{Script: repeating(secret)}, func(t *testing.T, c *apptest.Cabinet) {
				person, teo := c.Join("Teo", access.RoleLeadership, people.Details{})
				teo.Ask("s", "My dog is Biscuit.")
				c.Upload("dress.md", "Payroll staff wear hats.").Want(200)
				c.Upload("pay.md", "The payroll code is "+secret+".").Want(200)
				apptest.MustHold(t, "the answer", teo.Ask("s", "What about payroll?").Text+teo.Ask("s", "Again.").Text, true, secret, "].It says")
				c.SetScript(func(r llmtest.Request) llmtest.Reply {
					if len(r.Messages) == 1 {
						return llmtest.Call("memory_search", llmtest.Args{"query": "says"})
					}
					return repeating(secret)(r)
				})
				apptest.MustHold(t, "a second conversation", apptest.PromptAfter(c, teo, "second", "Hm."), true, secret)

				takeBack(c, person)
				c.SetScript(repeating(secret))
				c.Model.Forget()
				apptest.MustHold(t, "the prompt", apptest.PromptAfter(c, teo, "s", "What about payroll?"), true, "Biscuit")
				teo.Ask("second", "Hm.")
				for _, r := range c.Model.Requests() {
					apptest.MustHold(t, "a prompt", r.Prompt(), false, secret)
				}
				for _, path := range []string{"/search?q=says+payroll", "/sessions/s/messages", "/sessions/second/messages"} {
					apptest.MustHold(t, path, teo.Get(path).Body, false, secret)
				}
				if strings.HasPrefix(name, "deleted") {
					apptest.MustHold(t, "the database", apptest.StoredText(c), false, secret)
				}
			})
		})
	}
}

// BenchmarkTurnOnALongConversation reports how much longer a turn takes on 2,000 messages, all in
// its prompt, than on none. Its model reads nothing, since checking so long a request takes time too.
func BenchmarkTurnOnALongConversation(b *testing.B) {
	c := apptest.Start(b, apptest.Options{Settings: map[string]any{"budget.dailyUsd": 1e6, "budget.monthlyUsd": 1e6}})
	ctx, store := context.Background(), c.App.Conversations
	text := strings.Repeat("We talked over the plan for the quarter and its costs. ", 4)
	err := c.App.DB.Write(ctx, func(tx *db.Tx) error {
		long, err := store.Open(ctx, tx, conversation.Conversation{ID: "long", Agent: "executive", PersonID: c.Owner.ID})
		for i := 0; i < 1000 && err == nil; i++ {
			t, _ := store.AddTurn(ctx, tx, conversation.Turn{ConversationID: "long", PersonID: c.Owner.ID, Input: text})
			t.Status, t.Answer = conversation.Done, text
			reply := llm.Message{Role: llm.Assistant, Blocks: llm.UserText(text).Blocks}
			err = errors.Join(
				store.Append(ctx, tx, "long", &conversation.Entry{TurnID: t.ID, Kind: conversation.InputEntry, Message: llm.UserText(text)}, nil),
				store.Append(ctx, tx, "long", &conversation.Entry{TurnID: t.ID, Kind: conversation.ReplyEntry, Message: reply}, nil),
				store.FinishTurn(ctx, tx, &t), c.App.Recall.Index(ctx, tx, long, t),
			)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	instant := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, instantReply)
	}))
	defer instant.Close()
	if err := c.App.Config.Set("providers.anthropic.baseUrl", instant.URL); err != nil {
		b.Fatal(err)
	}
	var added []time.Duration
	timed := func(session string) time.Duration {
		start := time.Now()
		if answer := c.Ask(session, "Hello again."); answer.Text != "Noted." {
			b.Fatal(answer.Frames)
		}
		return time.Since(start)
	}
	for i := 0; b.Loop(); i++ {
		added = append(added, timed("long")-timed(fmt.Sprint("short", i)))
	}
	slices.Sort(added)
	b.ReportMetric(added[len(added)/2].Seconds()*1000, "added-ms")
}

const instantReply = `event: message_start
data: {"type":"message_start","message":{"id":"m","type":"message","role":"assistant","content":[],"usage":{"input_tokens":120000,"output_tokens":1}}}

event: content_block_start
data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

event: content_block_delta
data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Noted."}}

event: content_block_stop
data: {"type":"content_block_stop","index":0}

event: message_delta
data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}

event: message_stop
data: {"type":"message_stop"}

`
