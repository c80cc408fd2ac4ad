package turn

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// chatPatience is how long a chat waits for a model that is out of reach or rate limited.
const chatPatience = time.Minute

// waitingStep is the Step of the activity that says so, which no round of calls has.
const waitingStep = -1

// limitTime ends the returned context at the turn's time limit, if it has one, and has
// its model calls wait out an outage. Time spent on that does not count towards the limit.
func (r *run) limitTime(ctx context.Context) (limited context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := &countdown{clock: r.e.clock, left: r.Turn.Options.Timeout, expire: func() { cancel(errTimeout) }}
	limit.start()
	stop = limit.pause
	if r.root != r {
		return ctx, stop // a consultation has its parent's patience
	}
	patience := llm.Patience{Limit: chatPatience}
	if r.Turn.Unattended || r.Turn.Options.Channel == people.Email {
		patience.Limit = llm.UnattendedPatience
	}
	patience.OnWait = func(why string) func() {
		limit.pause()
		over := r.stream.waiting(why)
		if patience.Limit == chatPatience {
			r.tellChannel(ctx, why)
		}
		return func() {
			over()
			limit.resume()
		}
	}
	return llm.WithPatience(ctx, patience), stop
}

// tellChannel says, once in a turn, why the answer is late. A chat service shows nothing of the stream.
func (r *run) tellChannel(ctx context.Context, why string) {
	if r.Turn.ReplyTo == "" {
		return
	}
	m := outbox.Message{
		Key:         fmt.Sprint("waiting:", r.Turn.ID),
		Destination: r.Turn.ReplyTo,
		Body:        outbox.Body{Text: why + "."},
		Label:       access.PrivateTo(0), // it holds nothing of the company's
	}
	if err := r.e.outbox.Post(ctx, m); err != nil {
		r.e.log.Warn("a chat was not told that its answer is late", "turn", r.Turn.ID, "error", err)
	}
}

// waiting shows why nothing is happening, until over is called.
func (s *stream) waiting(why string) (over func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.latest
	if before.Step == waitingStep {
		return func() {} // a call beside this one has said it
	}
	s.latest = Event{Type: ActivityEvent, Text: why, Step: waitingStep}
	s.publish(s.latest)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.latest = before
		if before.Type == "" {
			s.latest = Event{Type: ActivityEvent, Text: "Thinking"}
		}
		s.publish(s.latest)
	}
}

// A countdown calls expire when its time is used up. One with no time to begin with never does.
type countdown struct {
	clock  clockwork.Clock
	expire func()

	mu      sync.Mutex
	left    time.Duration
	since   time.Time
	timer   clockwork.Timer
	holders int // calls of pause that have not been resumed
}

func (c *countdown) start() {
	if c.left > 0 {
		c.since, c.timer = c.clock.Now(), c.clock.AfterFunc(c.left, c.expire)
	}
}

func (c *countdown) pause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holders++
	if c.holders == 1 && c.timer != nil {
		c.timer.Stop()
		c.left = max(c.left-c.clock.Since(c.since), time.Nanosecond)
	}
}

func (c *countdown) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holders--
	if c.holders == 0 {
		c.start()
	}
}
