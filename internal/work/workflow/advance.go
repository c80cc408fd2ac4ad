package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// advance resolves a locked run, starts what is ready, and stores the result.
func (s *Service) advance(ctx context.Context, tx *db.Tx, r *Run) error {
	for moved := true; moved; {
		r.graph().Resolve()
		var err error
		if moved, err = s.startReady(ctx, tx, r); err != nil {
			return err
		}
	}
	job := reportJob{RunID: r.ID}
	for _, step := range r.Steps {
		if step.Status == graph.Failed && step.stored != graph.Failed && r.Team != "" {
			job.Failed = append(job.Failed, step.ID)
		}
		if step.Status.Broken() && !step.stored.Broken() && step.ConversationID != "" {
			if err := s.Queue.Enqueue(ctx, tx, queue.Chat, releaseJob{step.ConversationID}); err != nil {
				return err
			}
		}
	}
	if status, why := r.standing(); status != r.Status || len(job.Failed) > 0 {
		r.Status, r.Error = status, why
		r.changes++
		job.Status, job.Change = status, r.changes
		if job.worthSending(r) {
			if err := s.Queue.Enqueue(ctx, tx, queue.Chat, job); err != nil {
				return err
			}
		}
	}
	if r.Origin.Scheduled != 0 && r.Status.Over() {
		if err := s.Queue.Enqueue(ctx, tx, queue.Chat, handBackJob{r.Origin.Scheduled, r.ID}); err != nil {
			return err
		}
		r.Origin.Scheduled = 0
	}
	return s.save(ctx, tx, r)
}

// startReady starts the queued steps, and reports whether there were any.
func (s *Service) startReady(ctx context.Context, tx *db.Tx, r *Run) (started bool, err error) {
	if g := r.graph(); g.Any(graph.Paused) || !g.Any(graph.Queued) {
		return false, nil
	}
	var busy []string
	if r.Team != "" {
		busy, err = db.All(ctx, tx, db.Column[string], `SELECT agent FROM workflow_steps JOIN workflow_runs ON workflow_runs.id = run_id
			WHERE workflow_steps.status = 'in_progress' AND team <> '' AND run_id <> $1`, r.ID)
	}
	for _, step := range r.Steps {
		sameAgent := func(other *Step) bool { return other.Agent == step.Agent && other.Status == graph.Running }
		if err != nil || step.Status != graph.Queued || r.Team != "" && (slices.Contains(busy, step.Agent) || slices.ContainsFunc(r.Steps, sameAgent)) {
			continue
		}
		started, err = true, s.start(ctx, tx, r, step)
	}
	return started, err
}

// advanceTeams lets other runs have the agents that have become free, the oldest run first.
func (s *Service) advanceTeams(ctx context.Context, tx *db.Tx) error {
	waiting, err := db.All(ctx, tx, db.Column[string], `SELECT id FROM workflow_runs WHERE status = 'running' AND team <> ''
		AND id IN (SELECT run_id FROM workflow_steps WHERE status = 'queued') ORDER BY number`)
	if err != nil {
		return err
	}
	for _, id := range waiting {
		r, err := load(ctx, tx, `id = $1`, id)
		if err != nil {
			return err
		}
		if err := s.advance(ctx, tx, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) start(ctx context.Context, tx *db.Tx, r *Run, step *Step) error {
	step.Status, step.Error, step.dirty = graph.Running, fault.Notice{}, true
	step.StartedAt = cmp.Or(step.StartedAt, s.Clock.Now())
	step.Attempts++
	switch {
	case step.Skip:
		step.Status = graph.Skipped
		return nil
	case step.Kind == recipe.Context:
		step.Status, step.Output = graph.Completed, phrase.Paragraphs(r.Title, r.Origin.Brief)
		return nil
	case step.Kind == recipe.Records:
		return s.Queue.Enqueue(ctx, tx, queue.Work, recordsJob{r.ID, step.ID})
	}
	step.ConversationID = cmp.Or(step.ConversationID, fmt.Sprintf("run~%s~%d~%d", r.ID, step.ID, step.Attempts))
	prompt, evidence := r.brief(step)
	step.Evidence = step.Evidence.With(evidence)
	in := r.input(step.ConversationID, step.Agent, step.Title, prompt, evidence)
	in.Key = fmt.Sprintf("step:%s:%d:%d", r.ID, step.ID, step.Attempts)
	in.Owner, in.Unattended = r.owner(step), true
	if step.Kind == recipe.SignOff {
		return s.askSignOff(ctx, tx, r, step, in)
	}
	o := &in.Options
	o.Tier, o.NoPassages = step.Tier, step.Kind == recipe.Assemble && step.Search == ""
	o.Query = untrusted.Excerpt(cmp.Or(step.Search, step.Title+" "+step.Prompt), 600)
	o.Timeout = cmp.Or(step.Timeout, time.Duration(s.Settings().Workflows.StepTimeoutMinutes)*time.Minute)
	o.Scope, o.ScopeUSD = r.scope(), r.BudgetUSD
	_, err := s.Engine.SubmitTx(ctx, tx, in)
	return err
}

// input addresses a turn that has the run's clearance and visibility.
func (r *Run) input(conversationID, agent, title, text string, given Evidence) turn.Input {
	return turn.Input{
		To: conversation.Conversation{
			ID: conversationID, Kind: conversation.Work, Agent: agent, Title: title, PersonID: r.Origin.ReaderID, RoomLevel: r.Label.Level, Label: r.Label,
			From: lineage.Used(r.Ref()),
		},
		Text: text, PersonID: r.Origin.PersonID, Cause: Cause,
		Options: conversation.Options{Machine: true, Said: given.Said, Inherited: given.Sources, Label: given.Label},
	}
}

// owner returns the step as the owner of its turns.
func (r *Run) owner(step *Step) owner.Owner {
	kind := owner.Step
	if r.Team != "" {
		kind = owner.Task
	} else if step.Kind == recipe.SignOff {
		kind = owner.SignOff
	}
	return owner.Owner{Kind: kind, RunID: r.ID, Number: step.ID}
}
