package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/disclosure"
)

// maxCrashes is how often a turn may be interrupted without warning before it is given up.
const maxCrashes = 3

var (
	errStopped    = errors.New("the turn was stopped")
	errTimeout    = fault.Unavailable("The answer took longer than its time limit, so I stopped. Ask a narrower question.")
	errRestricted = fault.Forbidden("What this conversation may see changed while I was answering. Please ask again.")
	errCrashes    = fault.Unavailable("Cabinet was interrupted three times while working on this, so I gave it up. Please ask again.")
)

// A run is one process's attempt at a turn or a consultation. It is a loop.Turn.
type run struct {
	Situation
	e      *Engine
	root   *run    // itself, unless this is a consultation
	stream *stream // the root's
	prefix conversation.Prefix

	mu       sync.Mutex // guards Transcript while calls run side by side
	first    int        // where in Transcript this turn begins
	begun    bool
	progress progress // of the root alone, and guarded by its mu

	promptTokens int    // as the model last counted them
	final        *draft // the checked answer, once there is one

	leftOut bool     // something that is local only was needed, and could not be given
	notices []string // for the user; guarded by mu
}

// work is the job of a conversation's active turn.
func (e *Engine) work(ctx context.Context, j queue.Job[job]) error {
	release, err := e.isolate(ctx, j.Args.TurnID)
	if err != nil {
		return err
	}
	defer release()
	control := e.bus.Subscribe(controlTopic(j.Args.TurnID))
	defer control.Close()
	r := &run{e: e}
	err = e.db.Write(ctx, func(tx *db.Tx) (err error) {
		r.Conversation, r.Turn, err = e.conversations.Claim(ctx, tx, j.Args.ConversationID, j.Args.TurnID)
		return err
	})
	if err == nil {
		r.root, r.stream = r, newStream(e.bus, r.Conversation, r.Turn)
		r.Lease = conversation.Lease{ConversationID: r.Conversation.ID, TurnID: r.Turn.ID, Fence: r.Conversation.Fence}
		running, cancel := context.WithCancelCause(ctx)
		go e.attend(running, cancel, r.Lease, r.stream, control)
		e.announce(r.Conversation, r.Turn)
		failure := r.drive(running)
		cancel(nil)
		err = r.settle(ctx, failure)
	}
	if errors.Is(err, conversation.ErrFenced) {
		return nil
	}
	return err
}

// isolate makes the turns that have been interrupted twice run one at a time. A crash counts against
// every turn that is running, so those that only ran beside its cause would otherwise fail with it.
func (e *Engine) isolate(ctx context.Context, turnID int64) (release func(), err error) {
	t, err := e.conversations.LoadTurn(ctx, e.db, turnID)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	if t.Attempts != maxCrashes-1 || t.StopRequested {
		return func() {}, nil
	}
	select {
	case e.suspect <- struct{}{}:
		return func() { <-e.suspect }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// settle ends the turn, unless the process is shutting down and can leave it to be resumed.
func (r *run) settle(ctx context.Context, failure error) error {
	leaving := ctx.Err()
	ctx = context.WithoutCancel(ctx)
	if failure != nil && leaving != nil {
		return errors.Join(leaving, r.e.db.Write(ctx, func(tx *db.Tx) error { return r.e.conversations.Release(ctx, tx, r.Lease) }))
	}
	return r.finish(ctx, failure)
}

// drive takes the turn from wherever its journal ends to its answer.
func (r *run) drive(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in a turn: %v", p)
		}
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	if err := r.load(ctx); err != nil {
		return err
	}
	switch {
	case r.Turn.StopRequested:
		return errStopped
	case r.Turn.Attempts > maxCrashes:
		return errCrashes
	case r.Turn.Options.Canned != "":
		return nil
	}
	ctx, stop := r.limitTime(ctx)
	defer stop()
	if !r.begun {
		if err := r.begin(ctx); err != nil {
			return err
		}
	}
	return r.converse(ctx)
}

// load works out the situation and, for a turn that had begun, reads its journal.
func (r *run) load(ctx context.Context) (err error) {
	if r.progress, err = loadProgress(r.Turn); err != nil {
		return err
	}
	if r.Turn.Prefix != "" {
		if r.Transcript, err = r.e.conversations.Transcript(ctx, r.e.db, r.Conversation); err != nil {
			return err
		}
		r.first = slices.IndexFunc(r.Transcript, func(e conversation.Entry) bool { return e.TurnID == r.Turn.ID && e.Kind == conversation.InputEntry })
		r.begun = r.first >= 0
		r.show()
	}
	s, err := r.e.Situate(ctx, r.Conversation, r.Turn, r.Conversation.Agent)
	if err != nil {
		return err
	}
	s.Lease, s.Transcript = r.Lease, r.Transcript
	if r.root != r {
		s.Caller.ConversationID, s.Caller.TurnID, s.Caller.UserText = r.root.Conversation.ID, r.root.Turn.ID, r.root.Caller.UserText
		s.Caller.ReplyTo = r.root.Turn.ReplyTo
	}
	r.Situation = s
	r.Caller.Supplied = func(text string) bool { return r.supplied(ctx, text) }
	r.Caller.Fact = func(ref, words string) (source.Fact, error) { return r.fact(ctx, ref, words) }
	r.Caller.Withheld = func(reader access.Clearance) bool { return r.withheld(ctx, reader) }
	r.Caller.Material = func() (disclosure.Material, error) { return r.material(ctx) }
	if !r.begun {
		r.Turn.Label = r.Caller.Label
		return nil
	}
	if r.Turn.Label.Level > r.Caller.Clearance.Level {
		return errRestricted
	}
	r.prefix, err = r.e.conversations.LoadPrefix(ctx, r.Turn.Prefix)
	if slices.ContainsFunc(r.prefix.Tools, func(t llm.ToolSpec) bool { return t.Name == localToolName }) {
		r.Tools[localToolName] = localTool()
	}
	return err
}

// write runs fn in a transaction that holds the lease.
func (r *run) write(ctx context.Context, fn func(*db.Tx, conversation.Standing) error) error {
	// What has been paid for or done is recorded even if the turn has just been stopped.
	ctx = context.WithoutCancel(ctx)
	return r.e.db.Write(ctx, func(tx *db.Tx) error {
		now, err := r.e.conversations.Hold(ctx, tx, r.Lease)
		if err != nil {
			return err
		}
		return fn(tx, now)
	})
}

// entry returns a new entry of this turn, whose content has the given marks.
func (r *run) entry(kind conversation.EntryKind, m llm.Message, marks access.Label) conversation.Entry {
	marks.LocalOnly = marks.LocalOnly || r.Local()
	return conversation.Entry{TurnID: r.Turn.ID, Kind: kind, Message: m, Label: r.Turn.Label.Audience().Join(marks.Marks())}
}

// own returns this turn's entries.
func (r *run) own() []conversation.Entry {
	if !r.begun {
		return nil
	}
	return r.Transcript[r.first:]
}

// promptLabel returns the turn's label with the marks of all that its prompt holds by now.
func (r *run) promptLabel() access.Label {
	label := r.Turn.Label.Join(r.Turn.Options.Label.Marks())
	label.LocalOnly = label.LocalOnly || r.Local()
	for _, e := range r.Transcript {
		label = label.Join(e.Label.Marks())
	}
	return label
}

// transcript returns a copy of Transcript, for use while calls may be adding to it.
func (r *run) transcript() []conversation.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.Transcript)
}

// text returns all that the turn has said so far or, once it has been repaired, its last whole answer.
func (r *run) text() string {
	var parts []string
	repairing := false
	for _, e := range r.own() {
		text := e.Message.Text()
		if e.Kind == conversation.EndingEntry {
			text = e.Message.Blocks[0].Text
		}
		switch {
		case e.Kind == conversation.RepairEntry:
			repairing = true
		case e.Kind != conversation.ReplyEntry && e.Kind != conversation.EndingEntry, strings.TrimSpace(text) == "":
		case !repairing:
			parts = append(parts, text)
		case len(e.Message.Calls()) == 0:
			parts = []string{text}
		}
	}
	return storable(strings.Join(parts, "\n\n"))
}

// show brings watchers up to date with the answer so far. A consultation is not heard, and nor is an answer under repair.
func (r *run) show() {
	switch {
	case r.root != r:
	case r.repairing():
		r.stream.set("")
		r.stream.activity(checking, len(r.own()))
	default:
		r.stream.set(r.text())
	}
}

// Messages implements loop.Turn.
func (r *run) Messages() (messages []llm.Message, ended bool) {
	for _, e := range r.own() {
		messages = append(messages, e.Message)
		ended = ended || e.Kind == conversation.EndingEntry
	}
	return messages, ended
}

// Ask implements loop.Turn.
func (r *run) Ask(ctx context.Context, last bool) error {
	if err := r.refreshLabel(ctx); err != nil {
		return err
	}
	before, gap := r.text(), ""
	if before != "" {
		gap = "\n\n"
	}
	pending := gap
	watch := func(d llm.Delta) {
		if d.Restart {
			pending = gap
			r.stream.restart(before)
		}
		if d.Text != "" {
			r.stream.add(pending + d.Text)
			pending = ""
		}
	}
	if r.root != r || r.repairing() {
		watch = nil
	}
	reply, err := r.e.model.Complete(ctx, llm.Request{
		Models: r.Models, System: r.prefix.System, Tools: r.prefix.Tools, Messages: prompt(r.Transcript, r.Conversation.ThinkingFrom),
		Effort: r.Agent.Effort, NoTools: last && len(r.own()) > 1, Account: r.Account(), Reported: r.Turn.Options.Reported,
		Label: r.promptLabel(),
	}, watch)
	if errors.Is(err, llm.ErrTooLong) && r.root == r && !r.Overflow {
		r.Overflow = true
		if moved, failure := r.makeRoom(ctx); moved || failure != nil {
			return failure // the loop asks again
		}
	}
	if err != nil {
		return err
	}
	r.promptTokens = reply.Usage.Prompt() + reply.Usage.Output
	entry := r.entry(conversation.ReplyEntry, reply.Message, r.promptLabel())
	err = r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
		if err := r.e.conversations.Append(ctx, tx, r.Conversation.ID, &entry, nil); err != nil {
			return err
		}
		return r.e.conversations.SetPromptTokens(ctx, tx, r.Conversation.ID, r.promptTokens)
	})
	if err == nil {
		r.Transcript = append(r.Transcript, entry)
		r.show()
	}
	return err
}

// prompt turns entries into messages: results in the order of their calls, and no thinking from before thinkingFrom.
func prompt(entries []conversation.Entry, thinkingFrom int64) []llm.Message {
	isThinking := func(b llm.Block) bool { return b.Type == llm.ThinkingBlock }
	messages := make([]llm.Message, 0, len(entries))
	for _, e := range entries {
		m := e.Message
		if e.ID < thinkingFrom && slices.ContainsFunc(m.Blocks, isThinking) {
			m.Blocks = slices.DeleteFunc(slices.Clone(m.Blocks), isThinking)
		}
		if len(m.Blocks) > 0 {
			messages = append(messages, m)
		}
	}
	for i, m := range messages {
		if calls := m.Calls(); len(calls) > 1 && i+len(calls) < len(messages) {
			place := func(m llm.Message) int {
				return slices.IndexFunc(calls, func(call llm.Block) bool { return call.ID == m.Blocks[0].ID })
			}
			slices.SortStableFunc(messages[i+1:i+1+len(calls)], func(a, b llm.Message) int { return place(a) - place(b) })
		}
	}
	return messages
}
