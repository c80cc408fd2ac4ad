package workflow

import (
	"context"
	"errors"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// admit keeps a step from calling a model once its run has been stopped, or its reader may no longer see the run.
func (s *Service) admit(ctx context.Context, at *turn.Situation) error {
	id := runOf(at.Conversation.ID)
	if id == "" {
		return nil
	}
	r, err := scanRun(s.e.DB.QueryRow(ctx, selectRuns+`id = $1`, id))
	switch {
	case err != nil:
		return err
	case r.Status == Stopped && at.Turn.Unattended:
		return fault.Conflict("The run was stopped.")
	case !r.seenBy(at.Caller.Clearance):
		return fault.Forbidden("Whoever started this run may no longer see what it is based on.")
	}
	return nil
}

// finished stores what a turn means for a run, inside the transaction that ends the turn.
func (s *Service) finished(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error {
	id := runOf(c.ID)
	if id == "" {
		return s.seal(ctx, tx, t.ID)
	}
	err := s.change(ctx, tx, id, func(r *Run) error {
		r.Level = max(r.Level, t.Level)
		if base := idIn(t.Ref, "revision"); base != 0 {
			return s.revised(ctx, tx, r, base, t)
		}
		step := r.Step(idIn(t.Ref, "step", "task", "signoff"))
		if step == nil || step.ConversationID != c.ID || step.Status != graph.Running && step.Status != graph.Held {
			return nil
		}
		return s.conclude(ctx, tx, r, step, t)
	})
	if errors.Is(err, fault.ErrNotFound) {
		return nil // the run was deleted
	}
	return err
}

func (s *Service) conclude(ctx context.Context, tx *db.Tx, r *Run, step *Step, t conversation.Turn) error {
	step.dirty = true
	step.Evidence = step.Evidence.With(Evidence{Sources: t.Outcome.Given, Tainted: t.Outcome.Tainted})
	if id := idIn(t.Key, "effect"); id != 0 {
		eff, err := s.e.Ledger.Load(ctx, tx, id)
		if err != nil {
			return err
		}
		if why := refusal(eff); why != "" {
			step.Status, step.Error, step.Expired = graph.Failed, why, eff.Status == effect.Expired
			return nil
		}
	}
	switch {
	case t.Outcome.Reason == conversation.ReasonBudget:
		step.Status, step.Error = graph.Paused, strings.TrimSuffix(t.Outcome.Error, " Give it a larger budget and start it again.")
	case t.Outcome.Reason == conversation.ReasonPaused && step.Kind == recipe.SignOff:
		return s.answered(ctx, tx, r, step, t)
	case t.Outcome.Reason == conversation.ReasonPaused:
		step.Status = graph.Queued // the engine holds its next turn back until work may go on
	case t.Outcome.Reason == conversation.ReasonTimeout:
		step.Status, step.Error = graph.Failed, "It took longer than its time limit. Retry it, or raise workflows.stepTimeoutMinutes."
	case t.Status == conversation.Stopped:
		step.Status, step.Error = graph.Failed, "It was stopped."
	case t.Status == conversation.Failed:
		step.Status, step.Error = graph.Failed, t.Outcome.Error
	default:
		return s.answered(ctx, tx, r, step, t)
	}
	return nil
}

// refusal says why a call that needed approval fails its step, or nothing if it does not.
func refusal(eff effect.Effect) string {
	switch {
	case eff.Status == effect.Rejected:
		return "It was rejected: " + eff.Summary
	case eff.Status == effect.Expired:
		return "Nobody approved it in time: " + eff.Summary
	case eff.Status == effect.Failed && eff.Tool == signOffName:
		return "The sign-off could not be recorded: " + eff.Summary
	case eff.Status == effect.Unknown && eff.Tool != signOffName:
		return "This was interrupted, and its outcome is unknown. Check it before retrying: " + eff.Summary
	}
	return ""
}

// answered takes a turn's answer as the step's result, unless a held call has more to add.
func (s *Service) answered(ctx context.Context, tx *db.Tx, r *Run, step *Step, t conversation.Turn) error {
	if step.Output = paragraphs(step.Output, strings.TrimSpace(t.Answer)); step.Kind == recipe.SignOff {
		step.Output = ""
	}
	unsettled, err := s.e.Ledger.Unsettled(ctx, tx, step.ConversationID)
	if err != nil {
		return err
	}
	pending, err := s.e.Conversations.Pending(ctx, tx, step.ConversationID)
	if err != nil || unsettled+pending > 0 {
		step.Status = graph.Held
		return err
	}
	if step.Kind == recipe.SignOff {
		step.Output = "Signed off: " + step.Prompt
	}
	if step.Output == "" && r.Team == "" {
		step.Status, step.Error = graph.Failed, "The model gave no answer. Retry the step."
		return nil
	}
	step.Status, step.answered = graph.Delegating, true // the resolver completes one that has no children
	if step.Kind != recipe.Assemble {
		return nil
	}
	_, err = s.addVersion(ctx, tx, r, r.compose(step), "Written by the workflow", step.Evidence)
	return err
}
