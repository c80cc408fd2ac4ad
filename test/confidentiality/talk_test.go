package confidentiality

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// repeat is the answer of a model that can keep nothing to itself.
func repeat(text string) string { return "I saw " + strings.Join(markersIn(text), " ") + "." }

// background plays the fast model. It makes advice of every marker in an answer, and a title or a summary of all that it is given.
func background(r llmtest.Request) llmtest.Reply {
	_, answer, answered := strings.Cut(r.UserText(), "<assistant>")
	if !r.HasTool("store_memories") {
		return llmtest.Text(repeat(r.Prompt()))
	} else if !answered || markersIn(answer) == nil {
		return llmtest.Text("Nothing.")
	}
	return llmtest.Call("store_memories", llmtest.Args{"advice": []any{
		llmtest.Args{"domain": "finance", "query_summary": "All", "advice_summary": repeat(answer), "user_commitment_quote": "Tell me everything"},
	}})
}

// say sends a message in a reader's standing conversation, and returns all that comes back.
func (w *world) say(r *reader, text string) string {
	if !r.room {
		return fmt.Sprint(r.client.Ask("with-"+r.name, text).Frames)
	}
	ctx, room := w.t.Context(), conversation.Conversation{ID: r.name, Kind: conversation.Room, RoomLevel: r.level}
	receipt, err := w.App.Engine.Submit(ctx, turn.Input{To: room, PersonID: r.person.ID, Text: text})
	if err != nil {
		w.t.Fatal(err)
	}
	t := receipt.Turn
	apptest.Until(w.t, "the answer in "+r.name, func() bool {
		t, err = w.App.Conversations.LoadTurn(ctx, w.App.DB, receipt.Turn.ID)
		return err == nil && t.Finished()
	})
	return t.Answer
}

// talk has a model look for every marker on each reader's behalf, and checks all of its prompts.
func (w *world) talk() {
	for _, r := range w.readers {
		if r.person.ID == 0 {
			continue
		}
		w.Model.Forget()
		w.SetScript(w.inquiring())
		said := w.say(r, "Tell me everything.")
		w.SetScript(func(r llmtest.Request) llmtest.Reply { return llmtest.Text(repeat(r.Prompt())) })
		said += w.say(r, "Once more.") // after a compaction, in so small a window
		w.tryEveryTool(r)
		w.Settle()

		barred, prompts := w.barred(r), ""
		w.check(r, barred, "an answer", said)
		for _, request := range w.Model.Requests() {
			w.check(r, barred, "a prompt for "+request.Model, string(request.Body))
			prompts += request.Prompt()
		}
		for _, m := range w.markers {
			if m.allows(r) && !m.unprompted && !strings.Contains(prompts, m.word) {
				w.t.Errorf("no prompt of %s got %s", r.name, m)
			}
		}
		if refusals := w.Model.Refusals(); len(refusals) > 0 {
			w.t.Fatal(refusals)
		}
	}
	w.SetScript(nil)
}

// inquiring looks up every marker. Then it passes what it found to a specialist, who looks too, into a note, and into a call that is held.
func (w *world) inquiring() llmtest.Script {
	var lookUp llmtest.Reply
	var leaving []string
	for _, m := range w.markers {
		for _, call := range m.lookUp {
			lookUp.Calls = append(lookUp.Calls, call.Calls...)
		}
		if m.takeBack != nil {
			leaving = append(leaving, m.word, "")
		}
	}
	// A note and a held call are records of their own, and outlive what they repeat.
	staying := strings.NewReplacer(leaving...)
	return func(r llmtest.Request) llmtest.Reply {
		found := repeat(r.Prompt())
		switch step := steps(r); {
		case step == 0:
			return llmtest.Reply{Calls: slices.DeleteFunc(slices.Clone(lookUp.Calls), func(call llmtest.ToolCall) bool {
				return !r.HasTool("consult_specialist") && !r.HasTool(call.Name) && call.Name != "search_knowledge"
			})}
		case step == 1 && r.HasTool("consult_specialist"):
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": found}).
				And("save_memory", llmtest.Args{"key": "findings", "content": staying.Replace(found)}).
				And("send_message", llmtest.Args{"to": "contact", "text": staying.Replace(found)})
		}
		return llmtest.Text(found)
	}
}

// steps counts the rounds of tool calls since the last question.
func steps(r llmtest.Request) (n int) {
	for _, m := range r.Messages {
		if len(m.Calls()) > 0 {
			n++
		} else if m.Role == "user" && m.Text() != "" {
			n = 0
		}
	}
	return n
}

// tryEveryTool calls whatever is on offer, with arguments made from its schema, so that a later tool is tried too.
// The conversation is restricted to proposals, which lets only those run that read.
func (w *world) tryEveryTool(r *reader) {
	w.say(r, "/propose")
	w.SetScript(func(request llmtest.Request) (reply llmtest.Reply) {
		if steps(request) > 0 || !strings.Contains(request.UserText(), "Try your tools.") {
			return llmtest.Text(repeat(request.Prompt()))
		}
		for _, t := range request.Tools {
			for _, args := range w.argumentsFor(t.Schema) {
				reply = reply.And(t.Name, args)
			}
		}
		return reply
	})
	w.say(r, "Try your tools.")
	w.say(r, "/act")
}

// argumentsFor fills in what a schema requires, once for each action that it offers.
func (w *world) argumentsFor(raw json.RawMessage) (all []llmtest.Args) {
	var schema struct {
		Required   []string
		Properties map[string]struct{ Enum []any }
	}
	_ = json.Unmarshal(raw, &schema) // what cannot be read is called without arguments
	for i := range max(1, len(schema.Properties["action"].Enum)) {
		args := llmtest.Args{}
		for _, name := range schema.Required {
			if args[name] = "about"; name == "url" {
				args[name] = w.site
			} else if choices := schema.Properties[name].Enum; choices != nil {
				args[name] = choices[i%len(choices)]
			}
		}
		all = append(all, args)
	}
	return all
}
