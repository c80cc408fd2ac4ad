package llm

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	// DefaultMaxTokens lets the Executive and nine specialists, four of them on
	// the deep model, reserve their worst cases at once within the default turn budget.
	DefaultMaxTokens = 16000

	maxAttempts = 3 // for each model
	firstWait   = 500 * time.Millisecond
	longestWait = 30 * time.Second // past this, the fallbacks are asked before a Retry-After is waited for
)

// ChainOptions are what a Chain is made of.
type ChainOptions struct {
	// Resolve looks up a model for each call, so that keys can change at run
	// time. Its error is a fault, which wraps ErrNoModel if only a key is missing.
	Resolve func(name string) (Model, error)
	// Local returns the models for a request that is local only, given those that it prefers.
	Local func(ctx context.Context, preferred []string) []string
	Meter Meter
	Clock clockwork.Clock
	Log   *slog.Logger
	// Notify, if set, tells the owner of a rejected key or an empty account,
	// even when a fallback answers. It is called once a day for each problem.
	Notify func(ctx context.Context, notice fault.Notice)
}

// A Chain is a Completer that retries a model and then falls back to the next.
type Chain struct {
	opts   ChainOptions
	health health
}

// NewChain returns a Chain.
func NewChain(opts ChainOptions) *Chain {
	return &Chain{opts: opts, health: health{last: map[keyed]Health{}, told: map[keyed]notice{}}}
}

// Complete implements Completer. If it fails, text that it streamed has been withdrawn
// with a Restart, unless ctx ended.
func (c *Chain) Complete(ctx context.Context, req Request, watch func(Delta)) (Reply, error) {
	models, err := c.allowed(ctx, req)
	if err != nil {
		return Reply{}, err
	}
	run := &completion{chain: c, screen: screen{watch: watch}}
	return run.fallBack(ctx, req, models)
}

// Probe makes one small call, without retries, and returns a fault if the model
// cannot be used. It offers a tool, because some servers take none.
func (c *Chain) Probe(ctx context.Context, model Model, account Account) error {
	call := Call{Model: model, Request: Request{
		Messages:  []Message{UserText("Reply with the word OK.")},
		Tools:     []ToolSpec{{"note", "Keep a note.", []byte(`{"type":"object","properties":{"text":{"type":"string"}}}`)}},
		MaxTokens: 32, OneOff: true, Account: account,
	}}
	_, err := (&completion{chain: c}).attempt(ctx, call)
	if failure, failed := errors.AsType[*Failure](err); failed {
		// Thinking may use up so small a limit, but then the service has answered.
		if failure.Kind != CutOff && failure.Kind != Empty {
			return failure.explain(model).Fault(fault.ErrInvalid, failure)
		}
	} else if err != nil {
		return err
	}
	c.health.answered(model, c.opts.Clock.Now())
	return nil
}

// Lookup returns the connected models, or why the preferred one is not.
func (c *Chain) Lookup(names []string) ([]Model, error) {
	var models []Model
	var first error
	for _, name := range names {
		model, err := c.opts.Resolve(name)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		models = append(models, model)
	}
	if len(models) == 0 {
		return nil, cmp.Or(first, NoModel("this agent", "defaultModel", ""))
	}
	return models, nil
}

// A completion is the state of one Complete, across attempts and models.
type completion struct {
	chain    *Chain
	screen   screen
	cost     float64
	waitOver func() // set while it waits out an outage
}

// ask tries one model until it answers or another attempt is pointless.
func (r *completion) ask(ctx context.Context, req Request, model Model) (Reply, error) {
	call := Call{Request: req, Model: model}
	call.MaxTokens = min(cmp.Or(req.MaxTokens, DefaultMaxTokens), model.MaxOutput)
	call.Messages = fit(req.Messages, model, true)
	afresh := false
	for attempt := 1; ; attempt++ {
		reply, err := r.attempt(ctx, call)
		if err == nil {
			reply.Message.Afresh = afresh
			return reply, nil
		}
		failure, failed := errors.AsType[*Failure](err)
		if !failed {
			return Reply{}, err
		}
		r.screen.clear()
		r.chain.opts.Log.WarnContext(ctx, "model call failed", "model", model.Name, "attempt", attempt, "why", failure.Error())
		switch kind := failure.Kind; {
		case kind == BadThinking && !afresh:
			afresh, call.Messages = true, fit(req.Messages, model, false)
		case attempt >= maxAttempts:
			return Reply{}, failure
		case kind == CutOff && call.MaxTokens < model.MaxOutput:
			// Thinking alone can use up a small limit, so doubling that is not enough.
			call.MaxTokens = min(max(2*call.MaxTokens, 4096), model.MaxOutput)
		case kind == Busy || kind == RateLimited || kind == Unreachable:
			if err := r.chain.wait(ctx, failure, attempt); err != nil {
				return Reply{}, err
			}
		case kind == Broken, attempt == 1 && (kind == Stalled || kind == Empty || kind == CutOff):
		default:
			return Reply{}, failure
		}
	}
}

// wait pauses before a retry, or returns the failure if the pause would be too long.
func (c *Chain) wait(ctx context.Context, failure *Failure, attempt int) error {
	pause := firstWait << (2 * (attempt - 1))
	pause -= rand.N(pause / 4) // so that nine specialists do not return in step
	if failure.RetryAfter != nil {
		pause = *failure.RetryAfter
	}
	if pause > longestWait {
		return failure
	}
	return c.sleep(ctx, pause)
}

// allowed returns the models that may be given the request.
func (c *Chain) allowed(ctx context.Context, req Request) ([]Model, error) {
	if !req.Label.LocalOnly {
		return c.Lookup(req.Models)
	}
	var names []string
	if c.opts.Local != nil {
		names = c.opts.Local(ctx, req.Models)
	}
	if len(names) == 0 {
		notice := fault.Notice{
			Code:    "no_local_model",
			Cause:   "This is local only, and no local model is connected.",
			Remedy:  "Start one on the company's own machines, and name it in {setting}.",
			Setting: "localModel",
		}
		return nil, notice.Fault(fault.ErrUnavailable, ErrNoModel)
	}
	return c.Lookup(names)
}
