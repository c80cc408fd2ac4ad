package queue_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/queue"
)

type greet struct{ Name string }

func (greet) Kind() string { return "greet" }

func start(t *testing.T, d *db.DB, clock clockwork.Clock, register func(*queue.Queue)) *queue.Queue {
	t.Helper()
	q, err := queue.New(d, &event.Bus{}, clock, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	register(q)
	if err := q.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = q.Stop(context.Background()) })
	return q
}

func TestInterruptedJobGoesOnAtNextStart(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		began := make(chan string)
		register := func(q *queue.Queue) {
			queue.Handle(q, func(ctx context.Context, job queue.Job[greet]) error {
				began <- job.Args.Name
				<-ctx.Done()
				return ctx.Err()
			})
		}
		first := start(t, d, clockwork.NewRealClock(), register)
		if err := d.Write(t.Context(), func(tx *db.Tx) error { return first.Enqueue(t.Context(), tx, queue.Chat, greet{"Ada"}) }); err != nil {
			t.Fatal(err)
		}
		<-began
		if err := first.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		// This is what a killed process leaves.
		if _, err := d.Exec(t.Context(), `UPDATE river_job SET state = 'running', attempt = 1, attempted_by = `+killed(d)); err != nil {
			t.Fatal(err)
		}
		start(t, d, clockwork.NewRealClock(), register)
		if name := <-began; name != "Ada" {
			t.Errorf("resumed with %q", name)
		}
	})
}

func TestTendRunsWhenDue(t *testing.T) {
	clock := clockwork.NewFakeClock()
	due := clock.Now().Add(10 * time.Second)
	calls := make(chan time.Time, 8)
	start(t, dbtest.SQLite(t), clock, func(q *queue.Queue) {
		queue.Handle(q, func(context.Context, queue.Job[greet]) error { return nil })
		q.Tend("test", func(context.Context) (time.Time, error) {
			calls <- clock.Now()
			if clock.Now().Before(due) {
				return due, nil
			}
			return time.Time{}, nil
		})
	})
	<-calls
	if err := clock.BlockUntilContext(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	clock.Advance(10 * time.Second)
	if at := <-calls; !at.Equal(due) {
		t.Errorf("ran at %v, want %v", at, due)
	}
}

func killed(d *db.DB) string {
	if d.Postgres() {
		return `ARRAY['killed']`
	}
	return `jsonb('["killed"]')`
}
