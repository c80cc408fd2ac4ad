package llm

import (
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	shortCoolDown = time.Minute
	longCoolDown  = 10 * time.Minute
	noticeEvery   = 24 * time.Hour
)

// A Health is how a model's latest call in this process went. It is zero before the first.
type Health struct {
	At           time.Time    `json:"last_call_at,omitzero"`
	Problem      string       `json:"problem,omitempty"`      // with the remedy
	Notice       fault.Notice `json:"-"`                      // Problem as data
	RestingUntil time.Time    `json:"resting_until,omitzero"` // until then its fallbacks go first
}

// Health returns what is known of the model, without calling it.
func (c *Chain) Health(m Model) Health {
	c.health.mu.Lock()
	defer c.health.mu.Unlock()
	return c.health.last[keyed{m.Name, m.Key}]
}

// health remembers which models failed lately, and what the owner has been told.
type health struct {
	mu   sync.Mutex
	last map[keyed]Health // by model
	told map[keyed]notice // by provider
}

// Entries are bound to the key, so that a new key is tried at once.
type keyed struct{ name, key string }

type notice struct {
	model string
	at    time.Time
}

func accountOf(m Model) keyed { return keyed{m.provider(), m.Key} }

// order moves models that are cooling down to the end. They stay as a last
// resort, so a cool-down never refuses a call that could have been answered.
func (h *health) order(models []Model, now time.Time) []Model {
	h.mu.Lock()
	defer h.mu.Unlock()
	var ready, cooling []Model
	for _, m := range models {
		if now.Before(h.last[keyed{m.Name, m.Key}].RestingUntil) {
			cooling = append(cooling, m)
		} else {
			ready = append(ready, m)
		}
	}
	return append(ready, cooling...)
}

func (h *health) answered(m Model, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last[keyed{m.Name, m.Key}] = Health{At: now}
	// A key may be barred from one model only, so another's success proves nothing.
	if h.told[accountOf(m)].model == m.Name {
		delete(h.told, accountOf(m))
	}
}

// failed starts a cool-down if the fault lay with the provider, and reports
// whether the owner should hear of it.
func (h *health) failed(m Model, f *Failure, now time.Time) (news bool) {
	var rest time.Duration
	switch f.Kind {
	case Busy, RateLimited, Unreachable, Stalled, SmallPlan:
		rest = shortCoolDown
		if f.RetryAfter != nil {
			rest = min(max(rest, *f.RetryAfter), time.Hour)
		}
	case BadKey, NoCredit, NoSuchModel, NoQuota, DayQuota, NoTools, NoWorkspace:
		rest = longCoolDown
	default:
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last[keyed{m.Name, m.Key}] = Health{At: now, Problem: f.explain(m).Error(), Notice: f.explain(m), RestingUntil: now.Add(rest)}
	if last, told := h.told[accountOf(m)]; !f.Is(ErrAccount) || told && now.Sub(last.at) < noticeEvery {
		return false
	}
	h.told[accountOf(m)] = notice{m.Name, now}
	return true
}
