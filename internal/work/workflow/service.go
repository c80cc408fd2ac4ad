// Package workflow runs graphs of steps, each a turn by an agent: those of a
// workflow file, and those that a team's manager builds. A step's result and the
// start of whatever it frees are one transaction, so a crash repeats nothing.
package workflow

import (
	"context"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/publish"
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
	Lineage       *lineage.Graph
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Sources       *source.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	People        *people.Store
	Company       *company.Store
	Agents        *agent.Catalog
	Meter         *budget.Meter
	ModelsFor     func(agent.Agent) []string
	Approvals     *approval.Service
	Publisher     *publish.Service
	Recipes       *recipe.Catalog
	Schedules     *schedule.Scheduler
	// Models returns those of the named models that are connected, or a fault if none is.
	Models  func(names []string) ([]llm.Model, error)
	Records records.Reader
	// Link returns the address of a run's page.
	Link func(runID string) string
}

// A Service starts, steers and reads runs.
type Service struct{ Deps }

// New returns the service, and registers its jobs.
func New(deps Deps) *Service {
	s := &Service{deps}
	queue.Handle(s.Queue, s.listRecords)
	queue.Handle(s.Queue, s.release)
	queue.Handle(s.Queue, s.report)
	queue.Handle(s.Queue, s.handBack)
	s.addJobKinds()
	s.Lineage.Handle(lineage.Run, lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase})
	return s
}

// Tools returns the tools that start a workflow and sign a step off.
func (s *Service) Tools() []tool.Tool { return []tool.Tool{s.runTool(), signOffTool()} }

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
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		return s.change(ctx, tx, id, func(r *Run) error {
			if !c.Sees(r.Label) {
				return errNoRun()
			}
			return edit(tx, r)
		})
	})
}

func (s *Service) announce(tx *db.Tx, r *Run) {
	tx.AfterCommit(func() { s.Bus.Publish(Topic, r.Label, map[string]string{"id": r.ID}) })
}
