package apptest

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/store/outbox"
)

// Pass moves the clock on, stopping at each time when a schedule is due until its run has ended.
func (c *Cabinet) Pass(d time.Duration) {
	c.T.Helper()
	end := c.Clock.Now().Add(d)
	c.must(c.App.Schedules.Review(context.Background()))
	for {
		next := c.RunDue()
		if next.IsZero() || next.After(end) {
			c.Clock.Advance(c.Clock.Until(end))
			return
		}
		c.Clock.Advance(c.Clock.Until(next))
	}
}

// RunDue runs the schedules that are due, waits for their turns, and returns when the next is due.
func (c *Cabinet) RunDue() (next time.Time) {
	c.T.Helper()
	ctx := context.Background()
	busy := func() (n int) {
		c.must(c.App.DB.QueryRow(ctx, `SELECT COUNT(*) FROM conversations WHERE active_turn <> 0`).Scan(&n))
		return n
	}
	Until(c.T, "the schedules to run", func() bool {
		_, err := c.App.Schedules.Tick(ctx)
		c.must(err)
		if busy() > 0 {
			return false
		}
		next, err = c.App.Schedules.Tick(ctx)
		c.must(err)
		return busy() == 0 && (next.IsZero() || next.After(c.Clock.Now()))
	})
	return next
}

// Told returns what has been addressed to the owner or left on the web for them, oldest first.
func (c *Cabinet) Told() (messages []outbox.Body) {
	c.T.Helper()
	found, err := c.App.Outbox.Notices(context.Background(), c.Owner.Clearance(), false, 10000)
	c.must(err)
	for i := range found {
		messages = append(messages, found[len(found)-1-i].Body)
	}
	return messages
}
