package turn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// MaxMessage is the most characters that a person's message may have.
const MaxMessage = 32000

// An Input is something for an agent to answer. The submitter has already
// decided that the person may speak in the conversation.
type Input struct {
	// To is found by its ID or else its Address, and created if it does not exist.
	To       conversation.Conversation
	Text     string
	PersonID int64
	// The rest are as in conversation.Turn. Cause defaults to "chat".
	Key, Cause, Ref, ReplyTo string
	Unattended               bool
	Options                  conversation.Options
	// Attachments are recorded as sources and shown to the model.
	Attachments []source.Source
}

// A Receipt says that an input is safely stored.
type Receipt struct {
	Turn      conversation.Turn
	Duplicate bool // Turn is the earlier one with the same key
}

// Submit stores an input and, for an idle conversation, its job. A command is carried out at once.
func (e *Engine) Submit(ctx context.Context, in Input) (receipt Receipt, err error) {
	err = e.DB.Write(ctx, func(tx *db.Tx) (err error) {
		receipt, err = e.SubmitTx(ctx, tx, in)
		return err
	})
	return receipt, err
}

// SubmitTx is Submit inside the caller's transaction.
func (e *Engine) SubmitTx(ctx context.Context, tx *db.Tx, in Input) (Receipt, error) {
	if err := e.accept(&in); err != nil {
		return Receipt{}, err
	}
	if in.Key != "" {
		if err := tx.Lock(ctx, "input:"+in.Key); err != nil {
			return Receipt{}, err
		}
		if earlier, err := e.Conversations.TurnByKey(ctx, tx, in.Key); !errors.Is(err, fault.ErrNotFound) {
			return Receipt{Turn: earlier, Duplicate: true}, err
		}
	}
	c, err := e.open(ctx, tx, in)
	if err != nil {
		return Receipt{}, err
	}
	if err := e.record(ctx, tx, c.Label, in.Attachments); err != nil {
		return Receipt{}, err
	}
	in.Options.Sources = append(in.Options.Sources, ids(in.Attachments)...)
	t, err := e.Conversations.AddTurn(ctx, tx, conversation.Turn{
		ConversationID: c.ID, Key: in.Key, PersonID: in.PersonID, Cause: cmp.Or(in.Cause, "chat"), Ref: in.Ref,
		ReplyTo: in.ReplyTo, Input: in.Text, Unattended: in.Unattended, Options: in.Options,
	})
	if err != nil {
		return Receipt{}, err
	}
	if command, args, ok := e.command(t); ok {
		err = e.obey(ctx, tx, command, c, &t, args)
		return Receipt{Turn: t}, err
	}
	if !t.Options.Machine && asksForProposalsOnly().MatchString(t.Input) {
		err = e.Conversations.SetProposeOnly(ctx, tx, c.ID, true)
	}
	if err == nil && c.ActiveTurn == 0 {
		err = e.advance(ctx, tx, c.ID)
	}
	return Receipt{Turn: t}, err
}

func (e *Engine) accept(in *Input) error {
	in.Text = storable(in.Text)
	in.To.Agent = cmp.Or(in.To.Agent, e.Settings().DefaultAgent)
	switch {
	case in.Options.Machine:
		return nil
	case utf8.RuneCountInString(in.Text) > MaxMessage:
		return fault.TooLarge("A message may have at most 32,000 characters. Shorten it, or attach it as a file.")
	case strings.TrimSpace(in.Text) != "":
		return nil
	case len(in.Attachments)+len(in.Options.Files)+len(in.Options.Images) == 0 && in.Options.Context == "":
		return fault.Invalid("The message is empty. Write a question first.")
	}
	in.Text = "(see the attachment)"
	return nil
}

// storable removes what PostgreSQL refuses in text.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

func (e *Engine) open(ctx context.Context, tx *db.Tx, in Input) (conversation.Conversation, error) {
	c, err := e.Conversations.Open(ctx, tx, in.To)
	if err != nil || in.To.ID != "" || c.Address == "" || c.ActiveTurn != 0 || c.MessageCount == 0 || in.Options.Machine {
		return c, err
	}
	if !slices.ContainsFunc(e.lapses, func(lapsed func(context.Context, conversation.Conversation) bool) bool { return lapsed(ctx, c) }) {
		return c, nil
	}
	if err := e.Conversations.Reset(ctx, tx, c); err != nil {
		return c, err
	}
	in.To.ProposeOnly = c.ProposeOnly // only a person lifts it
	return e.Conversations.Open(ctx, tx, in.To)
}

// record stores the sources that have no id yet. Those without a label get the given one.
func (e *Engine) record(ctx context.Context, tx *db.Tx, label access.Label, sources []source.Source) error {
	for i := range sources {
		if sources[i].ID != 0 {
			continue
		}
		sources[i].Text = storable(sources[i].Text)
		if sources[i].Label.Visibility == "" {
			sources[i].Label = label
		}
		if err := e.Sources.Record(ctx, tx, sources[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func ids(sources []source.Source) []int64 {
	var list []int64
	for _, src := range sources {
		list = append(list, src.ID)
	}
	return list
}

type job struct {
	ConversationID string `json:"conversation"`
	TurnID         int64  `json:"turn"`
}

func (job) Kind() string { return "turn" }

// advance gives the conversation's next waiting turn a job, or marks it idle. The caller holds its lock.
func (e *Engine) advance(ctx context.Context, tx *db.Tx, conversationID string) error {
	next, err := e.Conversations.Activate(ctx, tx, conversationID)
	if err != nil || next.ID == 0 {
		return err
	}
	lane := queue.Chat
	if next.Unattended {
		lane = queue.Work
	}
	return e.Queue.Enqueue(ctx, tx, lane, job{conversationID, next.ID})
}

// wake advances a conversation if it is idle.
func (e *Engine) wake(ctx context.Context, tx *db.Tx, conversationID string) error {
	c, err := e.Conversations.Lock(ctx, tx, conversationID)
	if err != nil || c.ActiveTurn != 0 {
		return err
	}
	return e.advance(ctx, tx, c.ID)
}

// Stop ends one of a conversation's turns, or with 0 all that are running or waiting, and returns how many.
func (e *Engine) Stop(ctx context.Context, tx *db.Tx, conversationID string, turnID int64) (int, error) {
	if err := tx.Lock(ctx, conversation.Origin(conversationID)); err != nil {
		return 0, err
	}
	stopped, err := e.Conversations.RequestStop(ctx, tx, conversationID, turnID)
	if err != nil || len(stopped) == 0 {
		return 0, err
	}
	e.interrupt(tx, stopped)
	return len(stopped), e.wake(ctx, tx, conversationID)
}

func (e *Engine) interrupt(tx *db.Tx, turns []int64) {
	tx.AfterCommit(func() {
		for _, id := range turns {
			e.Bus.Publish(controlTopic(id), access.Label{}, stopOrder)
		}
	})
}

// SetPaused stops all unattended work and holds back more, or lets it go on.
func (e *Engine) SetPaused(ctx context.Context, tx *db.Tx, personID int64, paused bool) error {
	if paused {
		running, err := e.Conversations.Pause(ctx, tx, personID)
		e.interrupt(tx, running)
		return err
	}
	waiting, err := e.Conversations.Resume(ctx, tx)
	for _, id := range waiting {
		err = errors.Join(err, e.wake(ctx, tx, id))
	}
	return err
}
