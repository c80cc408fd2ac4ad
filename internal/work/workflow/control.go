package workflow

import (
	"cmp"
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// mayChange refuses someone who only shares the room in which a run was started.
func mayChange(by people.Person, r *Run) error {
	if by.ID != r.Origin.PersonID && by.Clearance().Level < access.LevelLeadership {
		return fault.Forbidden("Only whoever started this run, or someone in leadership, may change it.")
	}
	return nil
}

// act changes a run on a person's behalf, and records that they did.
func (s *Service) act(ctx context.Context, by people.Person, id, did string, edit func(*db.Tx, *Run) error) error {
	return s.steer(ctx, by.Clearance(), id, func(tx *db.Tx, r *Run) error {
		if err := mayChange(by, r); err != nil {
			return err
		}
		s.audit(ctx, tx, r, by.ID, did)
		return edit(tx, r)
	})
}

// Stop cancels every step that has not finished. Finished ones keep their results.
func (s *Service) Stop(ctx context.Context, by people.Person, id string) error {
	return s.act(ctx, by, id, "Stopped", func(_ *db.Tx, r *Run) error {
		if r.Status.Over() {
			return fault.Conflict("This run has already ended.")
		}
		r.stop()
		return nil
	})
}

func (r *Run) stop() {
	r.Status, r.Error, r.openTurn = Stopped, fault.Notice{}, 0
	for _, step := range r.Steps {
		if !step.Status.Final() {
			step.Status, step.Error = graph.Cancelled, fault.Say("The run was stopped.")
		}
	}
}

// Retry runs the failed and cancelled steps again, and no others.
func (s *Service) Retry(ctx context.Context, by people.Person, id string) error {
	return s.act(ctx, by, id, "Retried", func(_ *db.Tx, r *Run) error {
		if !r.graph().Any(graph.Failed, graph.Cancelled) {
			return fault.Conflict("No step of this run has failed, so there is nothing to retry.")
		}
		r.Status = Running
		for _, step := range r.Steps {
			if !step.Status.Broken() {
				continue
			}
			step.Status, step.Error, step.FinishedAt, step.dirty = graph.Delegating, fault.Notice{}, time.Time{}, true
			if !step.answered {
				step.Status, step.Result, step.ConversationID, step.StartedAt = graph.Blocked, Result{}, "", time.Time{}
			}
		}
		return nil
	})
}

// Resume lets a paused run spend moreUSD beyond what it has spent, or with 0
// another budget.runUsd. It is for the owner, who need not be able to read the run.
func (s *Service) Resume(ctx context.Context, by people.Person, id string, moreUSD float64) error {
	if by.Role != access.RoleOwner {
		return fault.Forbidden("Only the owner may let a run spend more.")
	}
	id, err := s.resumable(ctx, id)
	if err != nil {
		return err
	}
	spent, err := s.Meter.ScopeCost(ctx, (&Run{ID: id}).scope())
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		return s.change(ctx, tx, id, func(r *Run) error {
			if !r.graph().Any(graph.Paused) {
				return fault.Conflict("This run is not paused.")
			}
			r.BudgetUSD = 0
			if cmp.Or(moreUSD, s.Settings().Budget.RunUSD) > 0 {
				r.BudgetUSD = spent.USD + cmp.Or(moreUSD, s.Settings().Budget.RunUSD)
			}
			for _, step := range r.Steps {
				if step.Status == graph.Paused {
					step.Status = graph.Queued
				}
			}
			s.audit(ctx, tx, r, by.ID, "Resumed")
			return nil
		})
	})
}

type releaseJob struct {
	ConversationID string `json:"conversation"`
}

func (releaseJob) Kind() string { return "workflow_release" }

// release stops the turns of a step that has failed or been cancelled, and withdraws its held calls.
func (s *Service) release(ctx context.Context, j queue.Job[releaseJob]) error {
	held, err := s.held(ctx, j.Args.ConversationID)
	if err != nil {
		return err
	}
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := s.Engine.Stop(ctx, tx, j.Args.ConversationID, 0)
		for _, eff := range held {
			if err == nil {
				_, err = s.Ledger.Move(ctx, tx, eff.ID, effect.Held, effect.Expired)
			}
		}
		return err
	})
	return fault.UnlessGone(err)
}

// Follow passes the run to emit now and after each change, until it ends or waits for a person.
func (s *Service) Follow(ctx context.Context, c access.Clearance, id string, emit func(*Run)) (*Run, error) {
	changes := s.Bus.Subscribe(Topic)
	defer changes.Close()
	look := time.NewTicker(2 * time.Second) // an event may be lost
	defer look.Stop()
	for {
		r, err := s.Get(ctx, c, id)
		if err != nil {
			return nil, err
		}
		emit(r)
		if r.Status != Running {
			return r, nil
		}
		for changed := false; !changed; {
			select {
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			case <-look.C:
				changed = true
			case e := <-changes.Events():
				changed = string(e.Data) == `{"id":"`+id+`"}`
			}
		}
	}
}
