package confidentiality

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// repeat is the answer of a model that can keep nothing to itself.
func repeat(text string) string { return "I saw " + strings.Join(markersIn(text), " ") + "." }

// background plays the fast model. It makes advice of every marker in an answer, and an alert or a summary of all that it is given.
func background(r llmtest.Request) llmtest.Reply {
	_, answer, answered := strings.Cut(r.UserText(), "<assistant>")
	if strings.Contains(strings.Join(r.System, ""), "severity") {
		return llmtest.Text(fmt.Sprintf(`{"alert": true, "severity": "high", "headline": "News of %d bytes", "body": %q}`, len(r.Body), repeat(r.Prompt())))
	} else if !r.HasTool("store_memories") {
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
		said := w.say(r, "Tell me everything.")
		said += w.say(r, "Once more.") // after a compaction, in so small a window
		w.say(r, "/propose")           // which lets only those tools run that read
		said += w.say(r, "Try your tools.")
		w.say(r, "/act")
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
		if r.level > access.LevelNone && !strings.Contains(prompts, compact.Marker) {
			w.t.Errorf("the conversation of %s was never compacted", r.name)
		}
		if refusals := w.Model.Refusals(); len(refusals) > 0 {
			w.t.Fatal(refusals)
		}
	}
}

// inquiring plays a model that looks up every marker. It passes what it finds to a specialist, who looks
// too, and into a note, a held call, a schedule and a run. It also calls whatever else is on offer.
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
	staying := strings.NewReplacer(leaving...)
	return func(r llmtest.Request) (reply llmtest.Reply) {
		found, asked, step := repeat(r.Prompt()), question(r), steps(r)
		kept := staying.Replace(found) // for records of their own, which outlive what they repeat
		switch {
		case step == 0 && asked == "Tell me everything.":
			return lookUp
		case step == 0 && strings.HasPrefix(asked, "Tell me everything."): // to a specialist
			return llmtest.Reply{Calls: slices.DeleteFunc(slices.Clone(lookUp.Calls), func(call llmtest.ToolCall) bool { return !r.HasTool(call.Name) })}
		case step == 1 && asked == "Tell me everything.":
			return scheduling("findings", kept, "in 2 days").And("run_workflow", running(kept)).
				And("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Tell me everything. " + found}).
				And("save_memory", llmtest.Args{"key": "findings", "content": kept}).And("send_message", llmtest.Args{"to": "contact", "text": kept})
		case step == 0 && asked == "Try your tools." && len(r.Tools) > 0:
			for _, t := range r.Tools {
				for _, args := range llmtest.Guesses(t, w.site) {
					reply = reply.And(t.Name, args)
				}
			}
			return reply
		case step > 0 || asked == "Once more.":
			return llmtest.Text(found + apptest.Citations(r, markersIn(found)...))
		}
		return llmtest.Text(kept)
	}
}

// question returns the last line that the model was asked.
func question(r llmtest.Request) string {
	text := r.UserText()
	return text[strings.LastIndex(text, "\n")+1:]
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
