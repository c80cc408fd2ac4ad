package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

const signOffName = "sign_off"

type signOffArgs struct {
	RunID    string `json:"run_id"`
	Question string `json:"question"`
}

// signOffTool is what an approved sign-off runs. No model is ever offered it.
func signOffTool() tool.Tool {
	return tool.New(signOffName, "Record a sign-off.", tool.Change, func(context.Context, tool.Caller, signOffArgs) (tool.Result, error) {
		return tool.Result{Text: "Signed off.", EndTurn: true}, nil
	}).For(func(c tool.Caller) bool { return c.Owner.Kind == owner.SignOff })
}

// askSignOff holds a call in the ledger, where it is shown, decided and expired like any other.
func (s *Service) askSignOff(ctx context.Context, tx *db.Tx, r *Run, step *Step, in turn.Input) error {
	in.Text, in.Options.Canned = "", step.Prompt
	receipt, err := s.Engine.SubmitTx(ctx, tx, in)
	if err != nil {
		return err
	}
	input, err := json.Marshal(signOffArgs{r.ID, step.Prompt})
	if err != nil {
		return err
	}
	eff := effect.Effect{
		CallID: in.Key, ConversationID: step.ConversationID, TurnID: receipt.Turn.ID, Agent: step.Agent, PersonID: r.Origin.PersonID,
		Tool: signOffName, Input: input, Summary: r.Title + ": " + step.Prompt, Reason: "The workflow asks for a sign-off. " + s.Link(r.ID),
		Status: effect.Held, Label: r.Label, From: lineage.Given(r.Ref()),
	}
	if wait := cmp.Or(step.Timeout, time.Duration(s.Settings().Security.ApprovalTimeout)*time.Second); wait > 0 {
		eff.ExpiresAt = s.Clock.Now().Add(wait)
	}
	s.Queue.Wake(tx, turn.ExpiryLoop)
	tx.AfterCommit(func() { s.Bus.Publish(turn.ApprovalTopic, eff.Label, map[string]int64{"id": eff.ID}) })
	return s.Ledger.Add(ctx, tx, &eff)
}

// held returns a conversation's calls that wait for a decision.
func (s *Service) held(ctx context.Context, conversationID string) ([]effect.Effect, error) {
	effects, err := s.Ledger.Since(ctx, conversationID, 0)
	return slices.DeleteFunc(effects, func(eff effect.Effect) bool { return eff.Status != effect.Held }), err
}

// Waiting returns the oldest request for approval of a run that Get returned.
func (r *Run) Waiting() (oldest effect.Effect, waits bool) {
	for _, step := range r.Steps {
		for _, eff := range step.Approvals {
			if !waits || eff.ID < oldest.ID {
				oldest, waits = eff, true
			}
		}
	}
	return oldest, waits
}

// Decide answers the one thing that a run waits for: more budget if it is paused, or else its oldest request.
func (s *Service) Decide(ctx context.Context, by people.Person, id string, decision approval.Decision) error {
	r, err := s.Get(ctx, by.Clearance(), id)
	if err != nil {
		return err
	}
	switch eff, waits := r.Waiting(); {
	case r.graph().Any(graph.Paused) && decision == approval.Reject:
		return s.Stop(ctx, by, id)
	case r.graph().Any(graph.Paused):
		return s.Resume(ctx, by, id, 0)
	case waits:
		_, err := s.Approvals.Decide(ctx, by, eff.ID, decision)
		return err
	}
	return fault.Conflict("This run is not waiting for a decision.")
}
