package channel

import (
	"context"
	"sync"
	"time"
)

// A task is the next thing to do in a lane, which does one at a time.
type task struct {
	lane string
	due  time.Time
	run  func(context.Context) error
}

// work runs the tasks that list gives, lanes side by side, and looks again whenever one ends or the topic has news.
func (h *Hub) work(ctx context.Context, topic string, list func(context.Context) ([]task, error)) {
	const mostAtOnce, longestNap, afterError = 32, time.Minute, 5 * time.Second
	news := h.Bus.Subscribe(topic)
	defer news.Close()
	var running sync.WaitGroup
	defer running.Wait()
	busy, ended := map[string]bool{}, make(chan string, mostAtOnce)
	for ctx.Err() == nil {
		for len(news.Events()) > 0 {
			<-news.Events()
		}
		nap := longestNap
		tasks, err := list(ctx)
		if err != nil {
			h.warn(ctx, "waiting messages could not be listed", err)
			tasks, nap = nil, afterError
		}
		for _, t := range tasks {
			if wait := h.Clock.Until(t.due); wait > 0 {
				nap = min(nap, wait)
			} else if !busy[t.lane] && len(busy) < mostAtOnce {
				busy[t.lane] = true
				running.Go(func() {
					if err := t.run(ctx); err != nil {
						h.warn(ctx, "a message will be tried again", err)
						h.sleep(ctx, afterError)
					}
					ended <- t.lane
				})
			}
		}
		timer := h.Clock.NewTimer(nap)
		select {
		case lane := <-ended:
			delete(busy, lane)
		case <-news.Events():
		case <-timer.Chan():
		case <-ctx.Done():
		}
		timer.Stop()
	}
}
