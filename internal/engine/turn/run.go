package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/engine/loop"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// maxCrashes is how often a turn may be interrupted without warning before it is given up.
const maxCrashes = 3

var (
	errStopped = errors.New("the turn was stopped")
	errTimeout = fault.Unavailable("The answer took longer than its time limit, so I stopped. Ask a narrower question.")
	errCrashes = fault.Unavailable("Cabinet was interrupted three times while working on this, so I gave it up. Please ask again.")
)

// A run is one process's attempt at a turn or a consultation. It is a loop.Turn.
type run struct {
	Situation
	e      *Engine
	root   *run    // itself, unless this is a consultation
	stream *stream // the root's
	prefix conversation.Prefix

	mu    sync.Mutex // guards Transcript while calls run side by side
	first int        // where in Transcript this turn begins
	begun bool
}

// work is the job of a conversation's active turn.
func (e *Engine) work(ctx context.Context, j queue.Job[job]) error {
	control := e.Bus.Subscribe(controlTopic(j.Args.TurnID))
	defer control.Close()
	r := &run{e: e}
	err := e.DB.WriteUnsynced(ctx, func(tx *db.Tx) (err error) {
		r.Conversation, r.Turn, err = e.Conversations.Claim(ctx, tx, j.Args.ConversationID, j.Args.TurnID)
		return err
	})
	if err == nil {
		r.root, r.stream = r, newStream(e.Bus, r.Conversation, r.Turn)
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

// settle ends the turn, unless the process is shutting down and can leave it to be resumed.
func (r *run) settle(ctx context.Context, failure error) error {
	leaving := ctx.Err()
	ctx = context.WithoutCancel(ctx)
	if failure != nil && leaving != nil {
		return errors.Join(leaving, r.e.DB.Write(ctx, func(tx *db.Tx) error { return r.e.Conversations.Release(ctx, tx, r.Lease) }))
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
	if limit := r.Turn.Options.Timeout; limit > 0 {
		timed, cancel := context.WithCancelCause(ctx)
		defer r.e.Clock.AfterFunc(limit, func() { cancel(errTimeout) }).Stop()
		ctx = timed
	}
	if !r.begun {
		if err := r.begin(ctx); err != nil {
			return err
		}
	}
	return loop.Run(ctx, r, r.e.Settings().Agent.MaxIterations)
}

// load works out the situation and, for a turn that had begun, reads its journal.
func (r *run) load(ctx context.Context) (err error) {
	if r.Turn.Prefix != "" {
		if r.Transcript, err = r.e.Conversations.Transcript(ctx, r.e.DB, r.Conversation); err != nil {
			return err
		}
		r.first = slices.IndexFunc(r.Transcript, func(e conversation.Entry) bool { return e.TurnID == r.Turn.ID && e.Kind == conversation.InputEntry })
		r.begun = r.first >= 0
		r.show(r.text())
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
	r.Caller.Withheld = func(reader access.Clearance) bool { return r.withheld(ctx, reader) }
	if !r.begun {
		r.Turn.Level = r.Caller.Clearance.Level
		return nil
	}
	if r.Turn.Level > r.Caller.Clearance.Level {
		return fault.Forbidden("What this conversation may see changed while I was answering. Please ask again.")
	}
	r.prefix, err = r.e.Conversations.LoadPrefix(ctx, r.Turn.Prefix)
	return err
}

// write runs fn in a transaction that holds the lease. Durable waits for the disk.
func (r *run) write(ctx context.Context, durable bool, fn func(*db.Tx, conversation.Standing) error) error {
	write := r.e.DB.WriteUnsynced
	if durable {
		write = r.e.DB.Write
	}
	// What has been paid for or done is recorded even if the turn has just been stopped.
	ctx = context.WithoutCancel(ctx)
	return write(ctx, func(tx *db.Tx) error {
		now, err := r.e.Conversations.Hold(ctx, tx, r.Lease)
		if err != nil {
			return err
		}
		return fn(tx, now)
	})
}

// entry returns a new entry of this turn.
func (r *run) entry(kind conversation.EntryKind, m llm.Message, tainted bool) conversation.Entry {
	return conversation.Entry{TurnID: r.Turn.ID, Kind: kind, Message: m, Level: r.Turn.Level, Tainted: tainted}
}

// own returns this turn's entries.
func (r *run) own() []conversation.Entry {
	if !r.begun {
		return nil
	}
	return r.Transcript[r.first:]
}

func (r *run) tainted() bool {
	return r.Turn.Options.Tainted || slices.ContainsFunc(r.Transcript, func(e conversation.Entry) bool { return e.Tainted })
}

// text returns all that the turn has said so far.
func (r *run) text() string {
	var parts []string
	for _, e := range r.own() {
		text := e.Message.Text()
		if e.Kind == conversation.EndingEntry {
			text = e.Message.Blocks[0].Text
		} else if e.Kind != conversation.ReplyEntry {
			continue
		}
		if strings.TrimSpace(text) != "" {
			parts = append(parts, text)
		}
	}
	return storable(strings.Join(parts, "\n\n"))
}

// show makes text the answer so far. A consultation is not heard.
func (r *run) show(text string) {
	if r.root == r {
		r.stream.set(text)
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
	if r.root != r {
		watch = nil
	}
	reply, err := r.e.Model.Complete(ctx, llm.Request{
		Models: r.Models, System: r.prefix.System, Tools: r.prefix.Tools, Messages: prompt(r.Transcript, r.Conversation.ThinkingFrom),
		Effort: r.Agent.Effort, NoTools: last && len(r.own()) > 1, Account: r.Account(), Reported: r.Turn.Options.Reported,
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
	entry := r.entry(conversation.ReplyEntry, reply.Message, r.tainted())
	// A final reply is followed at once by the turn's last transaction, which waits for the disk.
	err = r.write(ctx, len(reply.Message.Calls()) > 0, func(tx *db.Tx, _ conversation.Standing) error {
		if err := r.e.Conversations.Append(ctx, tx, r.Conversation.ID, &entry, nil); err != nil {
			return err
		}
		return r.e.Conversations.SetPromptTokens(ctx, tx, r.Conversation.ID, reply.Usage.Prompt()+reply.Usage.Output)
	})
	if err == nil {
		r.Transcript = append(r.Transcript, entry)
		r.show(r.text())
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
