// Package workflow runs graphs of steps, each a turn by an agent: those of a
// workflow file, and those that a team's manager builds. A step's result and the
// start of whatever it frees are one transaction, so a crash repeats nothing.
package workflow

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
	"github.com/cabinet/cabinet/internal/work/workflow/records"
)

const (
	// Cause is the cause of every step's turn.
	Cause = "workflow"
	// Topic is the event published, with a run's id, whenever the run changes.
	Topic = "workflows"
)

// Deps are what a Service is made of.
type Deps struct {
	Engine    *turn.Engine
	Desk      *approval.Desk
	Recipes   *recipe.Catalog
	Schedules *schedule.Scheduler
	// Models returns those of the named models that are connected, or a fault if none is.
	Models  func(names []string) ([]llm.Model, error)
	Records records.Reader
	// Link returns the address of a run's page.
	Link func(runID string) string
}

// A Service starts, steers and reads runs.
type Service struct {
	Deps
	e *turn.Engine
}

// New returns the service, and registers its hooks, jobs and tools with the engine.
func New(deps Deps) *Service {
	s := &Service{deps, deps.Engine}
	s.e.OnPrepare(s.admit)
	s.e.OnFinish(s.finished)
	s.e.AddTools(s.runTool(), signOffTool())
	queue.Handle(s.e.Queue, s.listRecords)
	queue.Handle(s.e.Queue, s.release)
	queue.Handle(s.e.Queue, s.report)
	queue.Handle(s.e.Queue, s.handBack)
	s.addJobKinds()
	return s
}

// lock orders all changes to graphs. One lock serves them all, because a team's
// agent is shared between runs. A finishing turn takes it while holding its
// conversation, so its holder must never wait for a busy conversation: stopping
// a step and reporting to the starter are jobs for that reason.
func lock(ctx context.Context, tx *db.Tx) error { return tx.Lock(ctx, "workflows") }

// change locks a run, lets edit change it, and moves it on.
func (s *Service) change(ctx context.Context, tx *db.Tx, id string, edit func(*Run) error) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	r, err := load(ctx, tx, `id = $1`, id)
	if err != nil {
		return err
	}
	if err := edit(r); err != nil {
		return err
	}
	if err := s.advance(ctx, tx, r); err != nil || r.Team == "" {
		return err
	}
	return s.advanceTeams(ctx, tx)
}

// steer is change on behalf of a reader, in a transaction of its own.
func (s *Service) steer(ctx context.Context, c access.Clearance, id string, edit func(*db.Tx, *Run) error) error {
	return s.e.DB.Write(ctx, func(tx *db.Tx) error {
		return s.change(ctx, tx, id, func(r *Run) error {
			if !r.seenBy(c) {
				return errNoRun()
			}
			return edit(tx, r)
		})
	})
}

func (s *Service) announce(tx *db.Tx, r *Run) {
	tx.AfterCommit(func() { s.e.Bus.Publish(Topic, r.Label, map[string]string{"id": r.ID}) })
}
