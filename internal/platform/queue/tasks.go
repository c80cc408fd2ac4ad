package queue

import (
	"context"
	"sync"
	"time"
)

// mostTasks bounds the tasks of one loop that run at once.
const mostTasks = 32

// A Task is the next thing to do for a key, such as a chat. Tasks with the same key run one at a time.
type Task struct {
	Key string
	Due time.Time
	// Run is called again after a pause if it fails, provided that the task is still listed.
	Run func(context.Context) error
}

// TendTasks is a Tend loop for slow work, to be called from a Solo duty. It starts the listed
// tasks as they fall due, and lists them again when one ends or the topic has an event.
// It returns once ctx has ended and so have its tasks.
func (q *Queue) TendTasks(ctx context.Context, topic string, list func(context.Context) ([]Task, error)) {
	var running sync.WaitGroup
	defer running.Wait()
	busy := map[string]bool{}
	ended := make(chan string, mostTasks)
	loop := tender{name: topic, nudge: make(chan struct{}, 1)}
	loop.fn = func(ctx context.Context) (next time.Time, err error) {
		// Keys are freed before the listing, which could otherwise hold a task that has just been done.
		for len(ended) > 0 {
			delete(busy, <-ended)
		}
		tasks, err := list(ctx)
		if err != nil {
			return next, err
		}
		for _, task := range tasks {
			switch {
			case task.Due.After(q.clock.Now()):
				if next.IsZero() || task.Due.Before(next) {
					next = task.Due
				}
			case !busy[task.Key] && len(busy) < mostTasks:
				busy[task.Key] = true
				running.Go(func() {
					q.runTask(ctx, topic, task)
					ended <- task.Key
					loop.wake()
				})
			}
		}
		return next, nil
	}
	q.tend(ctx, loop, q.bus.Subscribe(topic))
}

func (q *Queue) runTask(ctx context.Context, topic string, task Task) {
	err := task.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return
	}
	q.log.Warn("a task will be tried again", "name", topic, "error", err)
	pause := q.clock.NewTimer(tendRetry)
	defer pause.Stop()
	select {
	case <-pause.Chan():
	case <-ctx.Done():
	}
}
