package remember

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

type job struct {
	TurnID int64 `json:"turn"`
}

func (job) Kind() string { return "remember" }

// Finished queues an answered message of a colleague's to be read, or carries out "Share this with leadership".
func (k Keeper) Finished(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error {
	if !ownWords(t) || t.Status != conversation.Done || t.Label.Level < access.LevelTeam || c.ProposeOnly {
		return nil
	}
	if with, alone := sharing(t.Input); alone {
		before, _, err := k.Conversations.Neighbours(ctx, tx, t)
		if err != nil || before == 0 || c.PersonID != t.PersonID {
			return err
		}
		return k.Store.ShareTurn(ctx, tx, access.Clearance{Level: t.Label.Level, PersonID: t.PersonID}, before, with)
	}
	if t.Outcome.Reason == conversation.ReasonNoModel || !k.Settings().Memory.Extract {
		return nil
	}
	return k.Queue.Enqueue(ctx, tx, queue.Background, job{t.ID})
}

func ownWords(t conversation.Turn) bool {
	return !t.Options.Machine && !t.Options.Label.Tainted && t.Options.Canned == "" && t.PersonID != 0
}

// An exchange is a finished turn that is being read.
type exchange struct {
	turn.Situation
	before conversation.Turn // whose answer the person may be accepting
	known  []memory.Memory
	staff  []people.Person
	// memories are those to store, each with what it was made from.
	memories []memory.Memory
}

func (k Keeper) work(ctx context.Context, j queue.Job[job]) error {
	x, err := k.load(ctx, j.Args.TurnID)
	var found findings
	if x != nil && err == nil {
		found, err = k.ask(ctx, x)
	}
	if x != nil && err == nil {
		err = k.trace(ctx, x, found)
	}
	if x != nil && err == nil {
		err = k.DB.Write(context.WithoutCancel(ctx), func(tx *db.Tx) error { return k.keep(context.WithoutCancel(ctx), tx, x, found) })
	}
	for _, final := range []error{fault.ErrNotFound, llm.ErrNoModel, llm.ErrEmpty, llm.ErrTooLong, llm.ErrAccount, budget.ErrSpent} {
		if errors.Is(err, final) {
			return nil
		}
	}
	return err
}

// load returns the exchange, or nil if it is not to be read.
func (k Keeper) load(ctx context.Context, turnID int64) (*exchange, error) {
	x := new(exchange)
	t, err := k.Conversations.LoadTurn(ctx, k.DB, turnID)
	if err != nil {
		return nil, err
	}
	c, err := k.Conversations.Load(ctx, k.DB, t.ConversationID)
	if err != nil {
		return nil, err
	}
	if done, err := k.Conversations.Remembered(ctx, k.DB, t.ID); err != nil || done {
		return nil, err
	}
	t.Options.NoTools = true
	if x.Situation, err = k.Engine.Situate(ctx, c, t, c.Agent); err != nil || x.Caller.Clearance.Level < t.Label.Level || x.Caller.Role.Level() < access.LevelTeam {
		return nil, err
	}
	x.Caller.Clearance.Level = t.Label.Level
	if before, _, err := k.Conversations.Neighbours(ctx, k.DB, t); err != nil {
		return nil, err
	} else if before > c.ClearedAfter {
		if x.before, err = k.Conversations.LoadTurn(ctx, k.DB, before); err != nil {
			return nil, err
		}
	}
	if x.staff, err = k.People.List(ctx, x.Caller.Clearance, people.Filter{}); err != nil {
		return nil, err
	}
	x.known, err = k.bearingOn(ctx, x.Caller.Clearance, t.Input)
	return x, err
}

// prompt leaves out an answer that outside content or a revoked source may have shaped.
func (x *exchange) prompt() string {
	const longestAnswer = 6000
	var b strings.Builder
	add := func(tag, text string) {
		if text != "" {
			fmt.Fprintf(&b, "<%s>\n%s\n</%[1]s>\n", tag, strings.ReplaceAll(text, "</", "&lt;/"))
		}
	}
	answer := func(tag string, t conversation.Turn) {
		if !t.Label.Tainted && !t.Withdrawn && x.MayHold(t.Label) {
			add(tag, untrusted.Excerpt(t.Answer, longestAnswer))
		}
	}
	add("today", x.Turn.CreatedAt.In(x.Caller.Zone).Format("Monday 2006-01-02"))
	add("speaker", x.Person.Name)
	var known []string
	for _, m := range x.known {
		known = append(known, m.Name()+": "+untrusted.Excerpt(strings.ReplaceAll(m.Text(), "\n", ". "), 300))
	}
	add("known", strings.Join(known, "\n"))
	answer("assistant_before", x.before)
	add("user", x.Turn.Input)
	answer("assistant", x.Turn)
	return b.String()
}

func (k Keeper) ask(ctx context.Context, x *exchange) (found findings, err error) {
	reply, err := k.Model.Complete(ctx, llm.Request{
		Models: k.Models(), System: []string{task}, Messages: []llm.Message{llm.UserText(x.prompt())}, Effort: "low", OneOff: true,
		Tools:   []llm.ToolSpec{{Name: toolName, Description: "Store what is worth remembering.", Schema: tool.SchemaOf[findings]()}},
		Account: llm.Account{Agent: x.Agent.ID, PersonID: x.Turn.PersonID, Cause: "memory", ConversationID: x.Conversation.ID},
		Label:   x.Caller.Label,
	}, nil)
	for _, call := range reply.Message.Calls() {
		if call.Name == toolName {
			var more findings
			_ = json.Unmarshal(call.Input, &more) // a field of the wrong type stays empty, and the rest is read
			found = findings{
				append(found.Decisions, more.Decisions...), append(found.Initiatives, more.Initiatives...), append(found.Advice, more.Advice...),
				append(found.Commitments, more.Commitments...), append(found.Updates, more.Updates...),
			}
		}
	}
	return found, err
}

// trace turns the findings into memories, and works out which sources of the exchange each one uses.
func (k Keeper) trace(ctx context.Context, x *exchange, found findings) error {
	t := x.Turn
	sources := slices.Concat(t.Outcome.Given, t.Outcome.Cited, x.before.Outcome.Given, x.before.Outcome.Cited)
	x.memories = found.memories(t.Input, t.Label.Tainted || t.Withdrawn)
	for i := range x.memories {
		m := &x.memories[i]
		used, err := k.Engine.Uses(ctx, x.Caller.Clearance, m.Text(), sources)
		if err != nil {
			return err
		}
		// Advice is the answer in short.
		m.From = append(lineage.Used(used...), lineage.Input{Ref: t.Ref(), Used: m.Kind == memory.Advice})
	}
	return nil
}

// keep stores the findings, once.
func (k Keeper) keep(ctx context.Context, tx *db.Tx, x *exchange, found findings) error {
	conversations, clearance := k.Conversations, x.Caller.Clearance
	if _, err := conversations.Lock(ctx, tx, x.Conversation.ID); err != nil {
		return err
	}
	t, err := conversations.LoadTurn(ctx, tx, x.Turn.ID)
	if err != nil {
		return err
	}
	if first, err := conversations.SetRemembered(ctx, tx, t.ID); err != nil || !first {
		return err
	}
	var stored []int64
	note := func(m memory.Memory, err error) error {
		if _, refused := fault.Message(err); refused {
			return nil // one bad item costs only itself
		}
		stored = append(stored, m.ID)
		return err
	}
	if t.Withdrawn && !x.Turn.Withdrawn { // since it was read, so only the person's own words may be kept
		x.memories = found.memories(t.Input, true)
	}
	for _, m := range x.memories {
		m.PersonID, m.ConversationID, m.TurnID, m.Label, m.CreatedAt = t.PersonID, t.ConversationID, t.ID, x.Derived(), t.CreatedAt
		if m.Kind == memory.Commitment {
			m.Assignee, m.AssigneeID = x.whoIs(m.Assignee)
		}
		if _, known := x.knows(m.Supersedes); !known {
			m.Supersedes = 0
		}
		saved, added, err := k.Store.SaveTx(ctx, tx, clearance, m)
		if err == nil && added && saved.Kind == memory.Decision {
			err = k.Decided(ctx, tx, saved, t.Input)
		}
		if err := note(saved, err); err != nil {
			return err
		}
	}
	for _, u := range found.Updates {
		if old, ok := x.knows(u.ID); ok && stated(t.Input, u.Quote) {
			if err := note(k.Store.UpdateTx(ctx, tx, clearance, u.ID, x.updating(old, u))); err != nil {
				return err
			}
		}
	}
	if len(stored) == 0 {
		return nil
	}
	k.Audit.RecordTx(ctx, tx, audit.Event{
		Type: "memory_extraction", ConversationID: t.ConversationID, TurnID: strconv.FormatInt(t.ID, 10), Actor: x.Agent.ID,
		Summary: "Remembered from a message", Details: map[string]any{"memories": stored}, Label: x.Derived(),
	})
	return k.share(ctx, tx, x)
}

// updating returns the edit for an update. What is said in private is not written into a shared memory.
func (x *exchange) updating(old memory.Memory, u update) func(*memory.Memory) error {
	return func(m *memory.Memory) error {
		if m.Kind == memory.Commitment {
			m.Status = cmp.Or(u.Status, m.Status)
		}
		if m.Kind == memory.Decision && u.Outcome != "" && old.SameAudience(x.Derived()) {
			m.Outcome = untrusted.Excerpt(u.Outcome, longestText)
			if x.Turn.Label.Tainted || !x.Derived().Covers(m.Label) {
				m.Outcome = untrusted.Excerpt(u.Quote, longestText)
			}
		}
		return nil
	}
}

// share carries out a request that came with the message, or that followed before it had been read.
func (k Keeper) share(ctx context.Context, tx *db.Tx, x *exchange) error {
	with, _ := sharing(x.Turn.Input)
	_, after, err := k.Conversations.Neighbours(ctx, tx, x.Turn)
	if err == nil && after != 0 {
		var next conversation.Turn
		next, err = k.Conversations.LoadTurn(ctx, tx, after)
		if wish, alone := sharing(next.Input); alone && ownWords(next) && next.Status == conversation.Done {
			with = wish
		}
	}
	if err != nil || with == "" || x.Conversation.PersonID != x.Turn.PersonID {
		return err
	}
	return k.Store.ShareTurn(ctx, tx, x.Caller.Clearance, x.Turn.ID, with)
}

func (x *exchange) knows(id int64) (memory.Memory, bool) {
	i := slices.IndexFunc(x.known, func(m memory.Memory) bool { return m.ID == id })
	if i < 0 {
		return memory.Memory{}, false
	}
	return x.known[i], true
}

// whoIs finds a commitment's owner on the roster, by a name that only one person has.
func (x *exchange) whoIs(name string) (string, int64) {
	if slices.Contains([]string{"", "i", "me", "we", "user", "the user", "speaker"}, strings.ToLower(strings.TrimSpace(name))) {
		return x.Person.Name, x.Person.ID
	}
	matches := slices.DeleteFunc(slices.Clone(x.staff), func(p people.Person) bool { return !within(p.Name, name) })
	if len(matches) == 1 {
		return matches[0].Name, matches[0].ID
	}
	return name, 0
}
