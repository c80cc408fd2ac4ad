package workflow

import (
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// Admit keeps a step from calling a model once its run has been stopped, or its reader may no longer see the run.
func (s *Service) Admit(ctx context.Context, at *turn.Situation) error {
	r, err := scanRun(s.DB.QueryRow(ctx, selectRuns+`id = $1`, at.Turn.Owner.RunID))
	switch {
	case err != nil:
		return err
	case r.Status == Stopped && at.Turn.Unattended:
		return fault.Conflict("The run was stopped.")
	case !at.Caller.Clearance.Sees(r.Label):
		return fault.Forbidden("Whoever started this run may no longer see what it is based on.")
	}
	return nil
}

// Finished stores what a turn means for a run, inside the transaction that ends the turn.
func (s *Service) Finished(ctx context.Context, tx *db.Tx, c conversation.Conversation, t conversation.Turn) error {
	err := s.change(ctx, tx, t.Owner.RunID, func(r *Run) error {
		if err := s.linkTurn(ctx, tx, r, t); err != nil {
			return err
		}
		step := r.Step(t.Owner.Number)
		if step == nil || step.ConversationID != c.ID || step.Status != graph.Running && step.Status != graph.Held {
			return nil
		}
		return s.endStep(ctx, tx, r, step, t)
	})
	return fault.UnlessGone(err) // the run was deleted
}

func (s *Service) endStep(ctx context.Context, tx *db.Tx, r *Run, step *Step, t conversation.Turn) error {
	step.dirty = true
	step.Evidence = step.Evidence.With(Evidence{Sources: t.Outcome.Given, Label: t.Label.Marks()})
	if id := approval.ReportedBy(t); id != 0 {
		eff, err := s.Ledger.Load(ctx, tx, id)
		if err != nil {
			return err
		}
		if why := refusal(eff); why != "" {
			step.Status, step.Error, step.Expired = graph.Failed, fault.Notice{Cause: why}, eff.Status == effect.Expired
			return nil
		}
	}
	switch {
	case t.Outcome.Reason == conversation.ReasonBudget:
		step.Status, step.Error = graph.Paused, t.Outcome.Error
		step.Ceiling = s.ceilingMet(t)
	case t.Outcome.Reason == conversation.ReasonPaused && step.Kind == recipe.SignOff:
		return s.answered(ctx, tx, r, step, t)
	case t.Outcome.Reason == conversation.ReasonPaused:
		step.Status = graph.Queued // the engine holds its next turn back until work may go on
	case t.Outcome.Reason == conversation.ReasonTimeout:
		step.Status, step.Error = graph.Failed, fault.Notice{
			Code: "step_timeout", Cause: "It took longer than its time limit.",
			Remedy: "Retry it, or raise {setting}.", Setting: "workflows.stepTimeoutMinutes",
		}
	case t.Status == conversation.Stopped:
		step.Status, step.Error = graph.Failed, fault.Say("It was stopped.")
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
	step.Output = phrase.Paragraphs(step.Output, strings.TrimSpace(t.Answer))
	if step.Kind == recipe.SignOff {
		step.Output = ""
	}
	unsettled, err := s.Ledger.Unsettled(ctx, tx, step.ConversationID)
	if err != nil {
		return err
	}
	pending, err := s.Conversations.Pending(ctx, tx, step.ConversationID)
	if err != nil || unsettled+pending > 0 {
		step.Status = graph.Held
		return err
	}
	if step.Kind == recipe.SignOff {
		step.Output = "Signed off: " + step.Prompt
	}
	if step.Output == "" && r.Team == "" {
		step.Status, step.Error = graph.Failed, fault.Say("The model gave no answer. Retry the step.")
		return nil
	}
	step.Status, step.answered = graph.Delegating, true // the resolver completes one that has no children
	if step.Kind != recipe.Assemble {
		return nil
	}
	return s.publish(ctx, tx, r, deliverable.Version{Text: r.compose(step), Note: "Written by the workflow"}, step.Evidence)
}

// publish stores a run's document as a deliverable with the run's id. That draws on whatever the run did.
func (s *Service) publish(ctx context.Context, tx *db.Tx, r *Run, v deliverable.Version, basis Evidence) error {
	used, err := s.Publisher.UsedSources(ctx, tx, r.Ref())
	if err != nil {
		return err
	}
	own, err := s.Lineage.Node(ctx, tx, r.Ref()) // without its holds, which the deliverable inherits and can lose again
	if err != nil {
		return err
	}
	d := deliverable.Deliverable{
		ID: r.ID, Title: r.Title, Workflow: r.Workflow, Follows: r.Origin.Follows,
		AuthorID: r.Origin.PersonID, Label: own.Label, Scope: r.scope(),
	}
	v.Basis = deliverable.Basis{Sources: basis.Sources, Said: basis.Said, Label: basis.Label}
	return s.Publisher.Adopt(ctx, tx, &d, v, append(used, lineage.Given(r.Ref())...)...)
}
