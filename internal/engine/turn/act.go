package turn

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/tool"
)

// ApprovalTopic is the event published, with the effect's id, when a call is held or decided.
const ApprovalTopic = "approvals"

// ExpiryLoop names the timed work that expires held calls.
const ExpiryLoop = "approval-expiry"

var (
	// ErrUnknown is the result of a call that had started when the process died.
	ErrUnknown = fault.Conflict("The outcome of this call is unknown: Cabinet was interrupted while it ran. It was not repeated. " +
		"Tell the user so, and do not repeat it unless they ask.")
	errProposeOnly = fault.Forbidden("Refused: this conversation is restricted to proposals, so nothing was changed. The user can lift that with /act.")
)

const (
	taintReason = "This conversation holds outside content, such as a web page or an email, that could have prompted this."
	heldText    = "Held for approval: this call has not run. Tell the user what is waiting. Do not repeat it or try another way; " +
		"its result will arrive as a new message if it is approved."
)

// refuse answers a call that may not run now. Before a crash it may have, and then that is the answer.
func (r *run) refuse(ctx context.Context, c call, refusal error) error {
	if interrupted, err := r.interrupted(ctx, c); interrupted || err != nil {
		return err
	}
	return r.answer(ctx, c, tool.Result{}, refusal, nil)
}

// interrupted answers a call that the ledger shows as started. A result is
// journalled together with the ledger's last word, so such a call never ended.
func (r *run) interrupted(ctx context.Context, c call) (bool, error) {
	started, err := r.e.ledger.ByCall(ctx, r.e.db, c.caller.CallID)
	if err != nil {
		return false, fault.UnlessGone(err)
	}
	return true, r.recordEffect(ctx, c, started, effect.Unknown, tool.Result{}, ErrUnknown)
}

// act takes a call through the ledger: it is refused, held for approval, or run exactly once.
func (r *run) act(ctx context.Context, c call) error {
	if interrupted, err := r.interrupted(ctx, c); interrupted || err != nil {
		return err
	}
	reason, err := r.reason(ctx, &c)
	if err != nil {
		return err
	}
	if c.caller.From, err = r.inputsOf(ctx, c.Input); err != nil {
		return err
	}
	eff := effect.Effect{
		CallID: c.caller.CallID, ConversationID: c.caller.ConversationID, TurnID: c.caller.TurnID, Agent: r.Agent.ID,
		PersonID: c.caller.PersonID, Tool: c.Name, Input: c.Input, Summary: storable(c.plan.Summary), Reason: reason, Grant: c.plan.Grant,
		Status: effect.Running, Label: c.caller.Label, From: c.caller.From,
	}
	err = r.write(ctx, func(tx *db.Tx, now conversation.Standing) error {
		switch {
		case now.StopRequested:
			return errStopped
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case now.ProposeOnly && c.plan.Effect != tool.Read:
			return errProposeOnly
		case reason != "":
			return nil
		}
		return r.e.ledger.Add(ctx, tx, &eff)
	})
	switch {
	case errors.Is(err, errProposeOnly):
		return r.answer(ctx, c, tool.Result{}, err, nil)
	case err != nil:
		return err
	case reason != "":
		return r.hold(ctx, c, eff)
	}
	result, failure := Invoke(ctx, c.tool, c.caller, c.Input)
	switch {
	case failure == nil:
		return r.recordEffect(ctx, c, eff, effect.Done, result, nil)
	case ctx.Err() != nil:
		return r.recordEffect(ctx, c, eff, effect.Unknown, result, ErrUnknown)
	default:
		return r.recordEffect(ctx, c, eff, effect.Failed, result, failure)
	}
}

// reason returns why the call needs approval, or nothing. No standing approval covers what outside content may have prompted.
func (r *run) reason(ctx context.Context, c *call) (string, error) {
	if c.caller.Label.Tainted && (c.plan.Effect == tool.Instruct || c.plan.Effect == tool.Send) {
		c.plan.Grant = ""
		if c.plan.Ask != "" {
			return c.plan.Ask + " " + taintReason, nil
		}
		return taintReason, nil
	}
	if c.plan.Ask == "" || c.plan.Grant == "" {
		return c.plan.Ask, nil
	}
	allowed, err := r.e.ledger.Allows(ctx, effect.Grant{PersonID: c.caller.PersonID, Agent: r.Agent.ID, Tool: c.Name, Scope: c.plan.Grant})
	c.caller.Approved = allowed
	if allowed {
		return "", err
	}
	return c.plan.Ask, err
}

func (r *run) hold(ctx context.Context, c call, eff effect.Effect) error {
	eff.Status = effect.Held
	if timeout := r.e.settings().Security.ApprovalTimeout; timeout > 0 {
		eff.ExpiresAt = r.e.clock.Now().Add(time.Duration(timeout) * time.Second)
	}
	err := r.answer(ctx, c, tool.Result{Text: heldText}, nil, func(tx *db.Tx) error {
		err := r.e.ledger.Add(ctx, tx, &eff)
		r.audit(ctx, tx, audit.Approval, "Asked: "+eff.Summary, map[string]any{"approval": eff.ID, "tool": eff.Tool, "status": eff.Status})
		r.e.queue.Wake(tx, ExpiryLoop)
		return err
	})
	if err == nil {
		r.stream.publish(Event{Type: ApprovalEvent, EffectID: eff.ID, Step: c.step})
		r.e.bus.Publish(ApprovalTopic, eff.Label, map[string]int64{"id": eff.ID})
	}
	return err
}

func (r *run) recordEffect(ctx context.Context, c call, eff effect.Effect, status effect.Status, result tool.Result, failure error) error {
	err := r.answer(ctx, c, result, failure, func(tx *db.Tx) error {
		_, err := r.e.ledger.Move(ctx, tx, eff.ID, effect.Running, status)
		return err
	})
	if err == nil && status == effect.Done {
		r.stream.publish(Event{Type: ActionEvent, EffectID: eff.ID, Step: c.step})
	}
	return err
}
