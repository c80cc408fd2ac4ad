// Package budget prices every model call and keeps spend under its ceilings.
// A call first reserves its worst case in the database, so neither parallel
// calls nor other replicas can pass a ceiling, and a crash forgets no spend.
package budget

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// ErrSpent means that a call was refused because it could pass a ceiling.
var ErrSpent = errors.New("the budget is spent")

const (
	lease     = 10 * time.Second // how long the reservations of a dead replica last
	renewal   = 3 * time.Second
	pollEvery = 500 * time.Millisecond // while waiting for another replica's calls
)

// Limits are the ceilings in dollars, and the zone in which days and months begin.
type Limits struct {
	TurnUSD, DailyUSD, MonthlyUSD float64
	Zone                          *time.Location
}

// A Meter is an llm.Meter, and reports on what was spent. A process has one.
type Meter struct {
	db     *db.DB
	limits func() Limits
	zone   func(context.Context, db.Querier) *time.Location // may be nil
	clock  clockwork.Clock
	log    *slog.Logger
	holder string

	mu      sync.Mutex
	settled chan struct{} // closed and replaced whenever a call ends
}

// New returns a Meter that reads its limits afresh for each call.
func New(d *db.DB, limits func() Limits, clock clockwork.Clock, log *slog.Logger) *Meter {
	return &Meter{db: d, limits: limits, clock: clock, log: log, holder: rand.Text(), settled: make(chan struct{})}
}

// Reserve implements llm.Meter. A call that does not fit only because of running
// calls waits for them, since most cost far less than they reserve.
func (m *Meter) Reserve(ctx context.Context, call llm.Call) (func(llm.Outcome) (llm.Usage, float64), error) {
	worst := call.WorstUsage()
	h := &hold{account: call.Account, model: call.Model.Name, price: call.Model.Price, prompt: worst.Prompt()}
	h.worst, h.cost = nanos(h.price.Cost(worst)), nanos(h.price.Cost(llm.Usage{Input: h.prompt}))
	for {
		m.mu.Lock()
		settled := m.settled
		m.mu.Unlock()
		err := m.db.Write(ctx, func(tx *db.Tx) error { return m.reserve(ctx, tx, h) })
		if err == nil {
			break
		}
		if !errors.Is(err, errCrowded) {
			return nil, err
		}
		if err := m.wait(ctx, settled); err != nil {
			return nil, err
		}
	}
	// A call that was stopped is charged too.
	ctx = context.WithoutCancel(ctx)
	release := m.keep(ctx, h)
	return func(out llm.Outcome) (llm.Usage, float64) {
		release()
		return m.settle(ctx, h, out)
	}, nil
}

func (m *Meter) wait(ctx context.Context, settled <-chan struct{}) error {
	poll := m.clock.NewTimer(pollEvery)
	defer poll.Stop()
	select {
	case <-settled:
	case <-poll.Chan():
	case <-ctx.Done():
	}
	return ctx.Err()
}

// keep renews a reservation's lease until release is called.
func (m *Meter) keep(ctx context.Context, h *hold) (release func()) {
	if !m.db.Postgres() {
		return func() {}
	}
	done := make(chan struct{})
	ticker := m.clock.NewTicker(renewal)
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.Chan():
				_, err := m.db.Exec(ctx, `UPDATE spend SET held_until = $2 WHERE id = $1 AND held_until > 0`, h.id, m.heldUntil())
				if err != nil {
					m.log.WarnContext(ctx, "renew a budget reservation", "error", err)
				}
			}
		}
	}()
	return func() { close(done) }
}

// heldUntil returns the end of a new lease. SQLite serves one process, so there
// a reservation needs no renewing: any other holder is dead.
func (m *Meter) heldUntil() time.Time {
	if m.db.Postgres() {
		return m.clock.Now().Add(lease)
	}
	return m.clock.Now().Add(2 * time.Hour)
}

// settle replaces the reservation with what the call cost. If that cannot be
// written, the estimate stands, and the reply that was paid for is still used.
func (m *Meter) settle(ctx context.Context, h *hold, out llm.Outcome) (llm.Usage, float64) {
	usage, cost := h.charge(out)
	if err := m.db.Write(ctx, func(tx *db.Tx) error { return h.settle(ctx, tx, out.Began, usage, cost) }); err != nil {
		m.log.ErrorContext(ctx, "record a model call's cost", "error", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.settled)
	m.settled = make(chan struct{})
	return usage, dollars(cost)
}

// charge prices an outcome, estimating whatever the provider did not count.
func (h *hold) charge(out llm.Outcome) (llm.Usage, int64) {
	if !out.Began {
		return llm.Usage{}, 0
	}
	u := out.Usage
	u.Input, u.CacheRead, u.CacheWrite = max(u.Input, 0), max(u.CacheRead, 0), max(u.CacheWrite, 0)
	if u.Prompt() == 0 {
		u.Input, u.Estimated = h.prompt, true
	}
	if u.Output <= 0 {
		u.Output, u.Estimated = llm.BlockTokens(out.Blocks), true
	}
	if out.CostUSD > 0 {
		return u, nanos(out.CostUSD)
	}
	u.Estimated = u.Estimated || h.price.Guessed
	return u, nanos(h.price.Cost(u))
}

// nanos stops at a billion dollars, far below where sums would overflow.
func nanos(usd float64) int64     { return int64(math.Round(min(usd, 1e9) * 1e9)) }
func dollars(nanos int64) float64 { return float64(nanos) / 1e9 }

// FollowZone has days and months begin in the zone that a function reads from the database, in place of
// the zone of the Limits. Call it before the meter is used.
func (m *Meter) FollowZone(zone func(context.Context, db.Querier) *time.Location) { m.zone = zone }

// Zone returns the zone in which the budget's days and months begin.
func (m *Meter) Zone(ctx context.Context) *time.Location { return m.limitsNow(ctx, m.db).Zone }

func (m *Meter) limitsNow(ctx context.Context, q db.Querier) Limits {
	limits := m.limits()
	if m.zone != nil {
		limits.Zone = m.zone(ctx, q)
	}
	return limits
}
