package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/tool"
)

// ResultHeading comes before an approved call's own result, in the input that reports it.
const ResultHeading = "\nIts result:\n"

type job struct {
	ID int64 `json:"effect"`
}

func (job) Kind() string { return "approved_call" }

// work runs an approved call. One that an earlier attempt had started is reported as unknown.
func (d *Service) work(ctx context.Context, j queue.Job[job]) error {
	eff, err := d.Ledger.Load(ctx, d.DB, j.Args.ID)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return nil // its conversation was deleted
	case err != nil:
		return err
	case eff.Status == effect.Running:
		return d.recordResult(ctx, eff, tool.Result{}, turn.ErrUnknown)
	case eff.Status != effect.Approved:
		return nil
	}
	t, caller, err := d.entitled(ctx, eff)
	if _, refused := fault.Message(err); refused {
		return d.recordResult(ctx, eff, tool.Result{}, err)
	} else if err != nil {
		return err
	}
	var mine bool
	err = d.DB.Write(ctx, func(tx *db.Tx) (err error) {
		mine, err = d.Ledger.Move(ctx, tx, eff.ID, effect.Approved, effect.Running)
		return err
	})
	if err != nil || !mine {
		return err
	}
	eff.Status = effect.Running
	result, failure := turn.Invoke(ctx, t, caller, eff.Input)
	if failure != nil && ctx.Err() != nil {
		failure = turn.ErrUnknown
	}
	return d.recordResult(context.WithoutCancel(ctx), eff, result, failure)
}

// entitled returns the call's tool and caller, if the agent and the person may still make it.
func (d *Service) entitled(ctx context.Context, eff effect.Effect) (t tool.Tool, caller tool.Caller, err error) {
	c, err := d.Conversations.Load(ctx, d.DB, eff.ConversationID)
	if err != nil {
		return t, caller, err
	}
	asked, err := d.Conversations.LoadTurn(ctx, d.DB, eff.TurnID)
	if err != nil {
		return t, caller, err
	}
	s, err := d.Engine.Situate(ctx, c, asked, eff.Agent)
	if err != nil {
		return t, caller, err
	}
	t, offered := s.Tools[eff.Tool]
	if !offered || !s.MayHold(eff.Label) || c.ProposeOnly {
		return t, caller, fault.Forbidden("It did not run, because it is no longer allowed in this conversation.")
	}
	caller = s.Caller
	caller.CallID, caller.Label, caller.Approved = eff.CallID, caller.Label.Join(eff.Label.Marks()), true
	if caller.From, err = d.Ledger.Inputs(ctx, eff); err != nil {
		return t, caller, err
	}
	caller.Clearance = caller.Clearance.For(caller.Label)
	_, err = t.Plan(ctx, caller, eff.Input)
	return t, caller, err
}

func (d *Service) recordResult(ctx context.Context, eff effect.Effect, result tool.Result, failure error) error {
	from := eff.Status
	eff.Summary = d.repeatable(ctx, d.DB, eff)
	in := turn.Input{Options: conversation.Options{Label: access.Label{Tainted: result.Tainted}}}
	in.From = lineage.Given(result.From...)
	if failure == nil {
		eff.Status, in.Attachments = effect.Done, result.Sources
		in.Text = fmt.Sprintf("The held %s call was approved and has run: %s", eff.Tool, eff.Summary) + ResultHeading + cmp.Or(result.Text, "(see the sources above, if any)")
		if result.EndTurn {
			in.Options.Canned = result.Text
		}
	} else {
		eff.Status = effect.Failed
		if errors.Is(failure, turn.ErrUnknown) {
			eff.Status = effect.Unknown
			in.Options.Canned = "This was interrupted and not repeated, so its outcome is unknown. Please check it: " + eff.Summary
		}
		in.Text = fmt.Sprintf("The held %s call was approved but did not succeed: %s\n%s", eff.Tool, eff.Summary, d.Engine.Explain(failure))
	}
	return d.move(ctx, eff, from, func(tx *db.Tx) error { return d.report(ctx, tx, eff, in) })
}

// MarkInterrupted keeps a call of a restored database from running. A server then tells its conversation to check the outcome.
func MarkInterrupted(ctx context.Context, tx *db.Tx, callID string) error {
	id, err := effect.MarkStarted(ctx, tx, callID)
	if err != nil {
		return err
	}
	return queue.Leave(ctx, tx, queue.Chat, job{id})
}
