package llm

import (
	"strings"
	"sync"
	"time"
)

const (
	shortCoolDown = time.Minute
	longCoolDown  = 10 * time.Minute
	noticeEvery   = 24 * time.Hour
)

// health remembers which models failed lately, and what the owner has been told.
type health struct {
	mu      sync.Mutex
	cooling map[keyed]time.Time // by model: until when
	told    map[keyed]notice    // by provider
}

// Entries are bound to the key, so that a new key is tried at once.
type keyed struct{ name, key string }

type notice struct {
	model string
	at    time.Time
}

func accountOf(m Model) keyed {
	provider, _, _ := strings.Cut(m.Name, "/")
	return keyed{provider, m.Key}
}

// order moves models that are cooling down to the end. They stay as a last
// resort, so a cool-down never refuses a call that could have been answered.
func (h *health) order(models []Model, now time.Time) []Model {
	h.mu.Lock()
	defer h.mu.Unlock()
	var ready, cooling []Model
	for _, m := range models {
		if now.Before(h.cooling[keyed{m.Name, m.Key}]) {
			cooling = append(cooling, m)
		} else {
			ready = append(ready, m)
		}
	}
	return append(ready, cooling...)
}

func (h *health) answered(m Model) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.cooling, keyed{m.Name, m.Key})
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
	case Busy, Unreachable, Stalled:
		rest = shortCoolDown
		if f.RetryAfter != nil {
			rest = min(max(rest, *f.RetryAfter), time.Hour)
		}
	case BadKey, NoCredit, NoSuchModel:
		rest = longCoolDown
	default:
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cooling == nil {
		h.cooling, h.told = map[keyed]time.Time{}, map[keyed]notice{}
	}
	h.cooling[keyed{m.Name, m.Key}] = now.Add(rest)
	if last, told := h.told[accountOf(m)]; !f.Is(ErrAccount) || told && now.Sub(last.at) < noticeEvery {
		return false
	}
	h.told[accountOf(m)] = notice{m.Name, now}
	return true
}
