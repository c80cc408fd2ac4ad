package queue

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	lull        = 30 * time.Millisecond
	longestWait = 2 * time.Second
)

// A rush is chat jobs starting and ending so close together that they need the
// processor and SQLite's one writer. A turn that only waits for its model is none.
type rush struct{ last atomic.Pointer[time.Time] }

func (r *rush) mark() { r.last.Store(new(time.Now())) }

// await returns at the next lull, or after longestWait, so that a rush without end only slows its caller.
func (r *rush) await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for last := r.last.Load(); last != nil && time.Since(*last) < lull && ctx.Err() == nil; last = r.last.Load() {
		select {
		case <-ctx.Done():
		case <-time.After(lull - time.Since(*last)):
		}
	}
}
