// Package schedule runs jobs at their times. A run is stored in the transaction
// that moves its job on to the next instant, so each instant runs once on any
// number of replicas. What a job does is up to its Kind; when it runs, who reads
// its output and what follows a failure is the same for all.
package schedule

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm"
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
)

const (
	loop      = "schedules"
	cause     = "schedule"
	keyPrefix = "schedule:" // of a job's lock and of its messages
)

// Topic is the event published, with an Event, when a run starts or ends.
const Topic = "schedules"

// An Event says how a run stands.
type Event struct {
	Job        string `json:"job"`
	Agent      string `json:"agent"`
	Status     Status `json:"status"`
	Suppressed bool   `json:"suppressed,omitempty"`
	Note       string `json:"note,omitempty"`
	Permanent  bool   `json:"permanent,omitempty"`
}

// A Kind is a sort of job.
type Kind struct {
	// Check refuses a job that is being made or changed. It may be nil.
	Check func(ctx context.Context, j Job) error
	// Plan says what a run is to do, and changes nothing: another replica may be planning the same run.
	// A fault of the kinds Invalid, NotFound and Forbidden disables the job, and any other error is retried.
	Plan func(ctx context.Context, d Due) (Work, error)
}

// Due is a job that is about to run.
type Due struct {
	Job
	Person   people.Person
	Audience Audience
}

// Work is what a run does. The first of Skip, Start, Prompt and Text that is set decides.
type Work struct {
	Skip string // why there is nothing to do
	// Start begins other work in the run's transaction. The run lasts until that work calls Finish.
	Start func(ctx context.Context, tx *db.Tx, runID int64) error

	Prompt  string // for the job's agent
	Options conversation.Options
	Sources []source.Source
	From    []lineage.Ref // the records that Text quotes

	Text   string // sent as it is or, with a Prompt, if the model gives no answer
	Footer string // ends whatever is sent
	Mark   string // becomes the job's, unless the run fails
	// Forbidden is a regular expression for what the model must not say. If it does, Text is sent in its place.
	Forbidden string
}

// Deps are what a Scheduler is made of.
type Deps struct {
	Lineage       *lineage.Graph
	Engine        *turn.Engine
	DB            *db.DB
	Queue         *queue.Queue
	Bus           *event.Bus
	Clock         clockwork.Clock
	Log           *slog.Logger
	Audit         *audit.Log
	Settings      func() *config.Settings
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	People        *people.Store
	Company       *company.Store
	Agents        *agent.Catalog
	ModelsFor     func(agent.Agent) []string
	Post          Post
	// Models returns those of the named models that are connected, or a fault if none is.
	Models func(names []string) ([]llm.Model, error)
}

// A Scheduler keeps and runs jobs. Add kinds and standing jobs before the queue starts.
type Scheduler struct {
	Deps
	kinds    map[string]Kind
	standing []func(context.Context, people.Person) ([]Job, error)
	started  time.Time
	reviewed atomic.Int64 // when Review last ran, in Unix seconds
}

// New returns a scheduler that runs nothing by itself until Watch.
func New(deps Deps) *Scheduler {
	s := &Scheduler{Deps: deps, started: deps.Clock.Now()}
	s.kinds = map[string]Kind{Prompt: {Plan: planPrompt}, Reminder: {Plan: planReminder}}
	s.Lineage.Handle(lineage.Schedule, lineage.Handler{Describe: s.describe, Relabel: s.relabel, Erase: s.erase})
	s.Lineage.Handle(runKind, lineage.Handler{Erase: eraseRun})
	return s
}

// AddKind adds a sort of job.
func (s *Scheduler) AddKind(name string, k Kind) { s.kinds[name] = k }

// Watch has the queue start jobs as they fall due.
func (s *Scheduler) Watch() { s.Queue.Tend(loop, s.Tick) }

// Tick starts the jobs that are due, and returns when the next one is.
func (s *Scheduler) Tick(ctx context.Context) (next time.Time, err error) {
	const batch, reviewEvery = 100, 30 // seconds
	if !s.Settings().Scheduler.Enabled {
		return next, nil
	}
	if since := s.Clock.Now().Unix() - s.reviewed.Load(); since >= reviewEvery || since < 0 {
		if err := s.Review(ctx); err != nil && ctx.Err() == nil {
			s.Log.Warn("the schedules could not be checked against the settings", "error", err)
		}
	}
	due, err := db.All(ctx, s.DB, scanJob, selectJobs+`wake_at > 0 AND wake_at <= $1 ORDER BY wake_at LIMIT $2`, s.Clock.Now(), batch)
	for _, j := range due {
		if _, failure := s.start(ctx, j, false); !errors.Is(failure, errMoved) {
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		return next, err
	}
	err = s.DB.QueryRow(ctx, `SELECT MIN(wake_at) FROM schedules WHERE wake_at > 0`).Scan(db.Time(&next))
	return next, err
}

func planReminder(_ context.Context, d Due) (Work, error) { return Work{Text: d.Prompt}, nil }

func planPrompt(_ context.Context, d Due) (Work, error) {
	const note = "<scheduled>This is a scheduled job, and nobody is there to answer questions. Do the work now. " +
		"Your answer is delivered as it is, so do not send it yourself, and do not schedule it again.</scheduled>"
	w := Work{Prompt: "[" + d.Name + "] " + d.Prompt, Options: conversation.Options{Context: note, Query: d.Prompt}}
	if d.Origin == "" { // otherwise a model wrote it
		w.Options.Said = d.Prompt
	}
	return w, nil
}
