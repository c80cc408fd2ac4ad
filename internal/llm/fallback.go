package llm

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A candidate is one of a request's models, and how it has fared.
type candidate struct {
	model    Model
	failure  *Failure  // the latest
	due      time.Time // when it may be asked next
	givenUp  bool
	reported bool // the caller tells the owner of its failure
}

// fallBack asks each model in turn. When all have failed, it asks again those whose
// trouble may pass, for as long as the context's Patience allows.
func (r *completion) fallBack(ctx context.Context, req Request, models []Model) (Reply, error) {
	clock, patience := r.chain.opts.Clock, patienceOf(ctx)
	var candidates []*candidate
	for i, model := range r.chain.health.order(models, clock.Now()) {
		candidates = append(candidates, &candidate{model: model, reported: req.Reported && i == len(models)-1})
	}
	defer r.endWait()
	var failingSince time.Time
	for next := soonest(candidates); next != nil; next = soonest(candidates) {
		if next.failure != nil {
			r.beginWait(patience, next.failure)
			if err := r.chain.sleep(ctx, next.due.Sub(clock.Now())); err != nil {
				return Reply{}, err
			}
		}
		reply, err := r.ask(ctx, req, next.model)
		failure, failed := errors.AsType[*Failure](err)
		if !failed {
			if err == nil {
				r.chain.health.answered(next.model, clock.Now())
			}
			return reply, err
		}
		if failure.Kind == TooLong {
			// The caller can shorten the prompt, which beats changing the model for good.
			return Reply{}, failure.explain(next.model).Fault(fault.ErrTooLarge, failure)
		}
		now := clock.Now()
		news := r.chain.health.failed(next.model, failure, now)
		if notify := r.chain.opts.Notify; news && !next.reported && notify != nil {
			notify(ctx, failure.explain(next.model))
		}
		if failingSince.IsZero() {
			failingSince = now
		}
		next.failed(failure, now, now.Sub(failingSince), patience.Limit)
	}
	return Reply{}, explainAll(candidates)
}

// failed records a failure, and when to ask again if that is within the limit.
func (c *candidate) failed(failure *Failure, now time.Time, failingFor, limit time.Duration) {
	pause, mayPass := failure.pause(failingFor)
	if failure.RetryAfter == nil {
		pause = min(pause, limit-failingFor) // the last try comes at the limit
	}
	c.failure, c.due = failure, now.Add(pause)
	c.givenUp = !mayPass || pause <= 0 || failingFor+pause > limit
}

// soonest returns the candidate to ask next, or nil. Those not yet asked come first, in order.
func soonest(candidates []*candidate) *candidate {
	open := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.givenUp })
	if len(open) == 0 {
		return nil
	}
	return slices.MinFunc(open, func(a, b *candidate) int { return a.due.Compare(b.due) })
}

// explainAll gives each model's failure, and the remedy for the first.
func explainAll(candidates []*candidate) error {
	var reasons []string
	var causes []error
	for _, c := range candidates {
		reasons = append(reasons, c.failure.explain(c.model).Cause)
		causes = append(causes, c.failure)
	}
	notice := candidates[0].failure.explain(candidates[0].model)
	notice.Cause = strings.Join(reasons, " ")
	return notice.Fault(fault.ErrUnavailable, causes...)
}

func (r *completion) beginWait(patience Patience, failure *Failure) {
	if r.waitOver == nil && patience.OnWait != nil {
		r.waitOver = patience.OnWait(failure.waitText())
	}
}

func (r *completion) endWait() {
	if r.waitOver != nil {
		r.waitOver()
		r.waitOver = nil
	}
}
