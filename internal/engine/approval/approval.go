// Package approval decides what becomes of held calls. An approved call runs
// exactly as it was stored, at most once, after its right to run has been
// checked again. What came of it goes back to the conversation as new input.
package approval

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Decision is a person's answer to a held call.
type Decision string

// The decisions. Always is Approve, and also allows the call's narrow scope from now on, if it has one.
const (
	Approve Decision = "approve"
	Reject  Decision = "reject"
	Always  Decision = "always"
)

// Deps are what a Service is made of.
type Deps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Audit         *audit.Log
	Conversations *conversation.Store
	Ledger        *effect.Ledger
}

// A Service takes decisions and carries them out.
type Service struct{ Deps }

// New returns the service, and registers its job and its expiry loop.
func New(deps Deps) *Service {
	d := &Service{deps}
	queue.Handle(d.Queue, d.work)
	d.Queue.Tend(turn.ExpiryLoop, d.expire)
	return d
}

// ResultKey returns the key of the turn that reports what came of a held call.
func ResultKey(id int64) string { return "effect:" + strconv.FormatInt(id, 10) }

// ReportedBy returns the held call that a turn reports on, or 0.
func ReportedBy(t conversation.Turn) int64 {
	number, found := strings.CutPrefix(t.Key, "effect:")
	if !found {
		return 0
	}
	id, _ := strconv.ParseInt(number, 10, 64)
	return id
}

// MayDecide reports whether a person who can see the call is entitled to decide it.
func MayDecide(by people.Person, eff effect.Effect) bool {
	level := by.Clearance().Level
	return level >= access.LevelLeadership || level >= access.LevelTeam && by.ID == eff.PersonID
}

// Decide records a person's decision. It fails with a conflict if the call is no longer held.
func (d *Service) Decide(ctx context.Context, by people.Person, id int64, decision Decision) (effect.Effect, error) {
	eff, err := d.Ledger.Get(ctx, by.Clearance(), id)
	if err != nil {
		return effect.Effect{}, err
	}
	if !MayDecide(by, eff) {
		return effect.Effect{}, fault.Forbidden("Only the person who asked, or someone in leadership, may decide this.")
	}
	eff.Status = effect.Approved
	if decision == Reject {
		eff.Status = effect.Rejected
	} else if decision != Approve && decision != Always {
		return effect.Effect{}, fault.Invalid("The decision must be approve, reject or always.")
	}
	return eff, d.DB.Write(ctx, func(tx *db.Tx) error {
		c, err := d.Conversations.Lock(ctx, tx, eff.ConversationID)
		if err != nil {
			return err
		}
		if decided, err := d.Ledger.Decide(ctx, tx, id, by.ID, eff.Status); err != nil {
			return err
		} else if !decided {
			return fault.Conflict("This request has already been decided, or has expired.")
		}
		d.note(ctx, tx, eff, by.Name)
		if decision == Reject {
			return d.decline(ctx, tx, eff, "It was rejected")
		}
		if c.ProposeOnly {
			return fault.Conflict("This conversation is restricted to proposals. Send /act there first, then approve.")
		}
		if decision == Always && eff.Grant != "" {
			if err := d.Ledger.Allow(ctx, tx, effect.Grant{PersonID: eff.PersonID, Agent: eff.Agent, Tool: eff.Tool, Scope: eff.Grant}); err != nil {
				return err
			}
		}
		return d.Queue.Enqueue(ctx, tx, queue.Chat, job{ID: id})
	})
}

// note puts a change of status in the audit log, and tells those who watch.
func (d *Service) note(ctx context.Context, tx *db.Tx, eff effect.Effect, actor string) {
	d.Audit.RecordTx(ctx, tx, audit.Event{
		Type: audit.Approval, ConversationID: eff.ConversationID, TurnID: strconv.FormatInt(eff.TurnID, 10), Actor: actor,
		Summary: fmt.Sprintf("%s: %s", eff.Status, eff.Summary), Label: eff.Label,
		Details: map[string]any{"approval": eff.ID, "tool": eff.Tool, "status": eff.Status},
	})
	tx.AfterCommit(func() { d.Bus.Publish(turn.ApprovalTopic, eff.Label, map[string]int64{"id": eff.ID}) })
}

// decline tells the conversation, without a model, that a call will not run.
func (d *Service) decline(ctx context.Context, tx *db.Tx, eff effect.Effect, why string) error {
	eff.Summary = d.repeatable(ctx, tx, eff)
	return d.report(ctx, tx, eff, turn.Input{
		Text:    fmt.Sprintf("The held %s call did not run. %s. Do not try it again unless the user asks. It was: %s", eff.Tool, why, eff.Summary),
		Options: conversation.Options{Canned: fmt.Sprintf("Not done: %s\n\n%s.", eff.Summary, why)},
	})
}

// repeatable returns a call's summary, or only its tool if the conversation has since lost a clearance or a source.
func (d *Service) repeatable(ctx context.Context, q db.Querier, eff effect.Effect) string {
	t, turnErr := d.Conversations.LoadTurn(ctx, q, eff.TurnID)
	c, err := d.Conversations.Load(ctx, q, eff.ConversationID)
	now, readerErr := d.Engine.ClearanceOf(ctx, c)
	if errors.Join(turnErr, err, readerErr) != nil || t.Withdrawn || now.Level < t.Label.Level || !eff.Label.Covers(c.Label.At(now.Level)) {
		return unrepeatable(eff)
	}
	return eff.Summary
}

func unrepeatable(eff effect.Effect) string { return "an earlier request to use " + eff.Tool }

// report submits what came of a call, as a continuation of the turn that made it.
func (d *Service) report(ctx context.Context, tx *db.Tx, eff effect.Effect, in turn.Input) error {
	t, err := d.Conversations.LoadTurn(ctx, tx, eff.TurnID)
	if err != nil {
		return err
	}
	in.To, in.Key = conversation.Conversation{ID: eff.ConversationID}, ResultKey(eff.ID)
	in.PersonID, in.Cause, in.Owner, in.ReplyTo, in.Unattended = t.PersonID, t.Cause, t.Owner, t.ReplyTo, t.Unattended
	if eff.Summary != lineage.Erased && eff.Summary != unrepeatable(eff) {
		in.From = append(in.From, lineage.Used(eff.Ref())...)
	}
	o := &in.Options
	o.Machine, o.NoPassages, o.Resumes, o.Label = true, true, t.ID, o.Label.Join(eff.Label.Marks())
	o.Tier, o.Timeout, o.Scope, o.ScopeUSD, o.Channel = t.Options.Tier, t.Options.Timeout, t.Options.Scope, t.Options.ScopeUSD, t.Options.Channel
	_, err = d.Engine.SubmitTx(ctx, tx, in)
	return err
}

// expire declines the calls whose time is up, and returns when the next one's is.
func (d *Service) expire(ctx context.Context) (time.Time, error) {
	for {
		due, err := d.Ledger.Expiring(ctx, 1)
		if err != nil || len(due) == 0 {
			return time.Time{}, err
		}
		eff := due[0]
		if eff.ExpiresAt.After(d.Clock.Now()) {
			return eff.ExpiresAt, nil
		}
		eff.Status = effect.Expired
		err = d.move(ctx, eff, effect.Held, func(tx *db.Tx) error { return d.decline(ctx, tx, eff, "It expired without approval") })
		if err != nil {
			return time.Time{}, err
		}
	}
}

// move gives the effect its new status and runs then, unless someone else has moved it first.
func (d *Service) move(ctx context.Context, eff effect.Effect, from effect.Status, then func(*db.Tx) error) error {
	return d.DB.WriteLocked(ctx, conversation.Origin(eff.ConversationID), func(tx *db.Tx) error {
		if moved, err := d.Ledger.Move(ctx, tx, eff.ID, from, eff.Status); err != nil || !moved {
			return err
		}
		d.note(ctx, tx, eff, eff.Agent)
		return then(tx)
	})
}
