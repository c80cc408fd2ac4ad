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
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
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
	Key, Cause, ReplyTo string
	Owner               owner.Owner
	Unattended          bool
	Options             conversation.Options
	// LocalOnly marks the conversation so, before anything is said in it.
	LocalOnly bool
	// Attachments are recorded as sources and shown to the model.
	Attachments []source.Source
	// documents are those that AddFile has stored.
	documents []int64
	// From is what the input was made from, if code wrote it from stored records.
	From []lineage.Input
}

// A Receipt says that an input is safely stored.
type Receipt struct {
	Turn      conversation.Turn
	Duplicate bool // Turn is the earlier one with the same key
}

// Submit stores an input and, for an idle conversation, its job. A command is carried out at once.
func (e *Engine) Submit(ctx context.Context, in Input) (Receipt, error) {
	return db.Result(ctx, e.db, func(tx *db.Tx) (Receipt, error) {
		return e.SubmitTx(ctx, tx, in)
	})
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
		if earlier, err := e.conversations.TurnByKey(ctx, tx, in.Key); !errors.Is(err, fault.ErrNotFound) {
			return Receipt{Turn: earlier, Duplicate: true}, err
		}
	}
	c, err := e.open(ctx, tx, in)
	if err != nil {
		return Receipt{}, err
	}
	if in.LocalOnly {
		if err := e.conversations.SetLocalOnly(ctx, tx, &c, true); err != nil {
			return Receipt{}, err
		}
	}
	if err := e.documents.Tie(ctx, tx, c.ID, in.documents); err != nil {
		return Receipt{}, err
	}
	if err := e.record(ctx, tx, c.Label, c.ID, 0, in.Attachments); err != nil {
		return Receipt{}, err
	}
	in.Options.Sources = append(in.Options.Sources, ids(in.Attachments)...)
	t, err := e.conversations.AddTurn(ctx, tx, conversation.Turn{
		ConversationID: c.ID, Key: in.Key, PersonID: in.PersonID, Cause: cmp.Or(in.Cause, "chat"), Owner: in.Owner,
		ReplyTo: in.ReplyTo, Input: in.Text, Unattended: in.Unattended, Options: in.Options,
	}, in.From...)
	if err != nil {
		return Receipt{}, err
	}
	if command, args, ok := e.command(t); ok {
		err = e.obey(ctx, tx, command, c, &t, args)
		return Receipt{Turn: t}, err
	}
	if !t.Options.Machine && asksForProposalsOnly.MatchString(t.Input) {
		err = e.conversations.SetProposeOnly(ctx, tx, c.ID, true)
	}
	if err == nil {
		err = e.keepGoing(ctx, tx, c)
	}
	return Receipt{Turn: t}, err
}

func (e *Engine) accept(in *Input) error {
	in.Text = storable(in.Text)
	in.To.Agent = cmp.Or(in.To.Agent, e.settings().DefaultAgent)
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
	c, err := e.conversations.Open(ctx, tx, in.To)
	if err != nil || in.To.ID != "" || c.Address == "" || c.ActiveTurn != 0 || c.MessageCount == 0 || in.Options.Machine {
		return c, err
	}
	lapsed := func(step Step) bool { return step.Lapsed != nil && step.Lapsed(ctx, c) }
	if !slices.ContainsFunc(e.steps, lapsed) {
		return c, nil
	}
	if err := e.conversations.Reset(ctx, tx, c); err != nil {
		return c, err
	}
	in.To.ProposeOnly = c.ProposeOnly // only a person lifts it
	in.To.Label.LocalOnly = c.Label.LocalOnly
	return e.conversations.Open(ctx, tx, in.To)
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
	next, err := e.conversations.Activate(ctx, tx, conversationID)
	if err != nil || next.ID == 0 {
		return err
	}
	lane := queue.Chat
	if next.Unattended {
		lane = queue.Work
	}
	return e.queue.Enqueue(ctx, tx, lane, job{conversationID, next.ID})
}

// wake locks a conversation and keeps it going.
func (e *Engine) wake(ctx context.Context, tx *db.Tx, conversationID string) error {
	c, err := e.conversations.Lock(ctx, tx, conversationID)
	if err != nil {
		return err
	}
	return e.keepGoing(ctx, tx, c)
}

// keepGoing advances a locked conversation that is idle. If its active turn's job
// has failed, as in a long outage of the database, it gives the turn a new one.
func (e *Engine) keepGoing(ctx context.Context, tx *db.Tx, c conversation.Conversation) error {
	if c.ActiveTurn == 0 {
		return e.advance(ctx, tx, c.ID)
	}
	active := job{ConversationID: c.ID, TurnID: c.ActiveTurn}
	held, err := e.queue.Holds(ctx, tx, active.Kind(), "turn", active.TurnID)
	if err != nil || held {
		return err
	}
	return e.queue.Enqueue(ctx, tx, queue.Chat, active)
}

// Stop ends one of a conversation's turns, or with 0 all that are running or waiting, and returns how many.
func (e *Engine) Stop(ctx context.Context, tx *db.Tx, conversationID string, turnID int64) (int, error) {
	if err := tx.Lock(ctx, conversation.Origin(conversationID)); err != nil {
		return 0, err
	}
	stopped, err := e.conversations.RequestStop(ctx, tx, conversationID, turnID)
	if err != nil || len(stopped) == 0 {
		return 0, err
	}
	e.interrupt(tx, stopped)
	return len(stopped), e.wake(ctx, tx, conversationID)
}

func (e *Engine) interrupt(tx *db.Tx, turns []int64) {
	tx.AfterCommit(func() {
		for _, id := range turns {
			e.bus.Publish(controlTopic(id), access.Label{}, stopOrder)
		}
	})
}

// SetPaused stops all unattended work and holds back more, or lets it go on.
func (e *Engine) SetPaused(ctx context.Context, tx *db.Tx, personID int64, paused bool) error {
	if paused {
		running, err := e.conversations.Pause(ctx, tx, personID)
		e.interrupt(tx, running)
		return err
	}
	waiting, err := e.conversations.Resume(ctx, tx)
	for _, id := range waiting {
		err = errors.Join(err, e.wake(ctx, tx, id))
	}
	return err
}
