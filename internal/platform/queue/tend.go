package queue

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
)

const (
	// longestNap covers a lost wake-up, and timers that stand still while a laptop sleeps.
	longestNap = time.Minute
	tendRetry  = 5 * time.Second
)

type tender struct {
	name string
	fn   func(context.Context) (time.Time, error)
	// nudge wakes the loop in this process alone. It is nil for a loop that has no need to.
	nudge chan struct{}
}

func (t tender) wake() {
	select {
	case t.nudge <- struct{}{}:
	default:
	}
}

// Tend calls fn at the start, after each Wake, at the time that fn last returned
// (the zero time means nothing is due), and at least once a minute. It runs on
// every replica, so fn claims its rows in a transaction.
func (q *Queue) Tend(name string, fn func(ctx context.Context) (next time.Time, err error)) {
	q.tenders = append(q.tenders, tender{name: name, fn: fn})
}

// Wake calls the named Tend function again once the transaction commits.
func (q *Queue) Wake(tx *db.Tx, name string) {
	tx.AfterCommit(func() { q.bus.Publish(wakeTopic(name), access.Label{}, nil) })
}

func wakeTopic(name string) string { return "wake:" + name }

func (q *Queue) tend(ctx context.Context, t tender, wakes *event.Subscription) {
	defer wakes.Close()
	for ctx.Err() == nil {
		for len(wakes.Events()) > 0 {
			<-wakes.Events()
		}
		next, err := t.fn(ctx)
		nap := longestNap
		if err != nil && ctx.Err() == nil {
			q.log.Warn("timed work failed", "name", t.name, "error", err)
			nap = tendRetry
		} else if !next.IsZero() {
			nap = min(nap, next.Sub(q.clock.Now()))
		}
		timer := q.clock.NewTimer(nap)
		select {
		case <-timer.Chan():
		case <-wakes.Events():
		case <-t.nudge:
		case <-ctx.Done():
		}
		timer.Stop()
	}
}
