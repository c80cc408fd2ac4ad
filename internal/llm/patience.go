package llm

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Patience says how long a call waits for models that are out of reach or rate limited,
// once no fallback has answered either.
type Patience struct {
	Limit time.Duration
	// OnWait, if set, is told in a user's words why a call has begun to wait.
	// Its result is called when a model answers or the call gives up.
	OnWait func(why string) (over func())
}

// UnattendedPatience is how long work that nobody is waiting for outlasts an outage.
const UnattendedPatience = 6 * time.Hour

// IsOutage reports whether a call failed in a way that waiting may mend.
func IsOutage(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	if ok {
		_, ok = failure.pause(0)
	}
	return ok
}

type patienceKey struct{}

// WithPatience makes every call under ctx wait as p says. Without it a call gives up after its retries.
func WithPatience(ctx context.Context, p Patience) context.Context {
	return context.WithValue(ctx, patienceKey{}, p)
}

func patienceOf(ctx context.Context) Patience {
	p, _ := ctx.Value(patienceKey{}).(Patience)
	return p
}

// pause returns how long to leave a model alone that has been failing for a while,
// or false if waiting will not mend the failure.
func (f *Failure) pause(failingFor time.Duration) (time.Duration, bool) {
	if f.RetryAfter != nil && (f.Kind == RateLimited || f.Kind == Busy) {
		return *f.RetryAfter, *f.RetryAfter > 0
	}
	behindGateway := f.Kind == Busy && f.Status >= http.StatusBadGateway && f.Status <= http.StatusGatewayTimeout
	passing := f.Kind == Unreachable || f.Kind == RateLimited || behindGateway
	return min(max(failingFor/4, time.Second), time.Minute), passing
}

// waitText says what a call is waiting for.
func (f *Failure) waitText() string {
	switch f.Kind {
	case Unreachable:
		return "The model cannot be reached. Waiting for the connection"
	case RateLimited:
		return "The model's provider is limiting requests. Waiting to try again"
	default:
		return "The model's provider is busy. Waiting to try again"
	}
}

// sleep waits on the chain's clock, unless ctx ends first.
func (c *Chain) sleep(ctx context.Context, pause time.Duration) error {
	if pause <= 0 {
		return nil
	}
	timer := c.opts.Clock.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
