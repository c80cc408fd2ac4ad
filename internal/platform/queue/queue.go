// Package queue runs work in the background. A job is inserted in the
// transaction that calls for it and runs at least once, so its handler must be
// safe to repeat. Work that is due at a time is a Tend loop over its own table.
package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/riverqueue/river"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
)

// A Lane is a queue with workers of its own, so that one kind of work cannot starve another.
type Lane string

// The lanes.
const (
	Chat       Lane = "chat"       // someone is waiting
	Work       Lane = "work"       // schedules, workflow steps, tasks
	Background Lane = "background" // memory and triage
)

// maxAttempts bounds a job's retries, which back off from one second to about an hour.
const maxAttempts = 9

// A Queue runs jobs, timed loops and duties. Register them all before Start.
type Queue struct {
	db      *db.DB
	bus     *event.Bus
	clock   clockwork.Clock
	log     *slog.Logger
	replica string
	workers *river.Workers
	client  *river.Client[*sql.Tx]
	tenders []tender
	duties  []*duty
	stop    context.CancelFunc
	stopped <-chan struct{}
	running sync.WaitGroup
	working sync.Map // the ids of the jobs whose handlers are running
}

// New returns a queue that accepts jobs but runs none until Start.
func New(d *db.DB, bus *event.Bus, clock clockwork.Clock, log *slog.Logger) (*Queue, error) {
	q := &Queue{db: d, bus: bus, clock: clock, log: log, replica: d.Name(), workers: river.NewWorkers()}
	poll := 30 * time.Second // inserts are announced, so polling only covers a lost notice
	if d.Postgres() {
		poll = 2 * time.Second
	}
	client, err := river.NewClient(busDriver{d.JobDriver(), bus}, &river.Config{
		ID:      q.replica,
		Workers: q.workers,
		Queues: map[string]river.QueueConfig{
			string(Chat):       {MaxWorkers: 2000},
			string(Work):       {MaxWorkers: 32},
			string(Background): {MaxWorkers: 4},
		},
		FetchCooldown:               time.Millisecond,
		FetchPollInterval:           poll,
		JobTimeout:                  -1,
		RescueStuckJobsAfter:        24 * time.Hour,
		MaxAttempts:                 maxAttempts,
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      slog.New(warningsOnly{log.Handler()}),
	})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	q.client = client
	return q, nil
}

// Args are a job's arguments: a JSON struct whose Kind is stored and must never change.
type Args interface{ Kind() string }

// A Job is one attempt at some work.
type Job[T Args] struct {
	Args T
}

// Handle sets the function that works jobs of T's kind. An error means "try again later".
func Handle[T Args](q *Queue, work func(context.Context, Job[T]) error) {
	river.AddWorker(q.workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		if q.Stopping() { // River may fetch a job, even one just interrupted, as it stops
			return river.JobSnooze(0)
		}
		q.working.Store(job.ID, true)
		defer q.working.Delete(job.ID)
		err := work(ctx, Job[T]{Args: job.Args})
		if err != nil && q.Stopping() {
			return river.JobSnooze(0) // not a failure: it goes on at the next start
		}
		if err != nil {
			q.log.Warn("a job failed", "kind", job.Kind, "attempt", job.Attempt, "error", err)
		}
		return err
	}))
}

// Enqueue adds a job, which starts once the transaction commits.
func (q *Queue) Enqueue(ctx context.Context, tx *db.Tx, lane Lane, args Args) error {
	if _, err := q.client.InsertTx(context.WithoutCancel(ctx), tx.SQL(), args, &river.InsertOpts{Queue: string(lane)}); err != nil {
		return fmt.Errorf("enqueue %s: %w", args.Kind(), err)
	}
	tx.AfterCommit(func() { q.announce(lane) })
	return nil
}

func (q *Queue) announce(lane Lane) {
	q.bus.Publish(jobTopic, access.Label{}, map[string]Lane{"queue": lane})
}

// Start takes up the jobs of processes that died, and starts working.
func (q *Queue) Start(ctx context.Context) error {
	ctx, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	q.stopped = ctx.Done()
	if err := q.join(ctx); err != nil {
		return fmt.Errorf("recover interrupted jobs: %w", err)
	}
	if err := q.client.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	q.running.Go(func() { q.watchForStrays(ctx) })
	for _, t := range q.tenders {
		wakes := q.bus.Subscribe(wakeTopic(t.name))
		q.running.Go(func() { q.tend(ctx, t, wakes) })
	}
	return nil
}

// Stopping reports whether Stop has been called.
func (q *Queue) Stopping() bool {
	select {
	case <-q.stopped:
		return true
	default:
		return false
	}
}

// Stop interrupts all work and waits for it. Interrupted jobs go on at the next start, or on another replica.
func (q *Queue) Stop(ctx context.Context) error {
	if q.stop == nil {
		return nil
	}
	q.stop()
	err := q.client.StopAndCancel(ctx)
	q.running.Wait()
	if q.db.Postgres() && err == nil {
		_, err = q.db.Exec(ctx, `DELETE FROM replicas WHERE id = $1`, q.replica)
	}
	return err
}

// Holds reports whether a job of the kind, with this number among its arguments, is running or waiting to.
// One that has failed does not count, whether it was given up or will be tried again.
func (q *Queue) Holds(ctx context.Context, tx *db.Tx, kind, argument string, number int64) (found bool, err error) {
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM river_job
		WHERE state IN ('available', 'running', 'scheduled') AND kind = $1
		AND CAST(args ->> CAST($2 AS TEXT) AS BIGINT) = $3)`, kind, argument, number).Scan(&found)
	return found, err
}

// Counts says how many jobs are in each state.
type Counts struct{ Waiting, Running, Retrying, Failed uint64 }

// Counts counts the jobs of all replicas.
func (q *Queue) Counts(ctx context.Context) (n Counts, err error) {
	err = q.db.QueryRow(ctx, `SELECT COUNT(*) FILTER (WHERE state = 'available'), COUNT(*) FILTER (WHERE state = 'running'),
		COUNT(*) FILTER (WHERE state = 'retryable'), COUNT(*) FILTER (WHERE state = 'discarded')
		FROM river_job`).Scan(&n.Waiting, &n.Running, &n.Retrying, &n.Failed)
	return n, err
}

// Backlog counts the jobs that are waiting or running.
func (q *Queue) Backlog(ctx context.Context) (n int, err error) {
	err = q.db.QueryRow(ctx, `SELECT COUNT(*) FROM river_job WHERE state IN ('available', 'running')`).Scan(&n)
	return n, err
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}
