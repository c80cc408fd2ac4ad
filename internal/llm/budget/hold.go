package budget

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// errCrowded means that the call may fit once running calls have ended.
var errCrowded = errors.New("running calls hold the rest of the budget")

// A hold is the reservation of a running call.
type hold struct {
	id      int64
	day     string
	account llm.Account
	model   string
	price   llm.Price
	prompt  int   // estimated tokens
	cost    int64 // charged so far: the estimated prompt
	worst   int64
}

// The names of running totals.
func monthName(day string) string       { return "month:" + day[:len("2006-01")] }
func dayName(day string) string         { return "day:" + day }
func turnName(id int64) string          { return "turn:" + strconv.FormatInt(id, 10) }
func scopeName(scope string) string     { return "scope:" + scope }
func conversationName(id string) string { return "conversation:" + id }

// totals names the sums that the call counts towards. The order is fixed,
// because on PostgreSQL their row locks are what serialises reservations.
func (h *hold) totals() []string {
	names := []string{monthName(h.day), dayName(h.day)}
	if h.account.TurnID != 0 {
		names = append(names, turnName(h.account.TurnID))
	}
	if h.account.Scope != "" {
		names = append(names, scopeName(h.account.Scope))
	}
	if h.account.ConversationID != "" {
		names = append(names, conversationName(h.account.ConversationID))
	}
	return names
}

// add changes the call's totals, and returns them by name.
func (h *hold) add(ctx context.Context, tx *db.Tx, cost int64, estimates int) (map[string]int64, error) {
	args := []any{cost, estimates}
	var values []string
	for _, name := range h.totals() {
		args = append(args, name)
		values = append(values, "($"+strconv.Itoa(len(args))+", $1, $2)")
	}
	return db.Pairs[string, int64](ctx, tx, `INSERT INTO spend_totals (name, cost, estimates) VALUES `+strings.Join(values, ", ")+`
		ON CONFLICT (name) DO UPDATE SET cost = spend_totals.cost + excluded.cost, estimates = spend_totals.estimates + excluded.estimates
		RETURNING name, cost`, args...)
}

// A ceiling is a limit on one total.
type ceiling struct {
	total   string
	usd     float64
	title   string
	setting string
	remedy  string
}

func (h *hold) ceilings(l Limits) []ceiling {
	all := []ceiling{
		{monthName(h.day), l.MonthlyUSD, "monthly budget", "budget.monthlyUsd", "Raise {setting} in the settings, or wait for next month."},
		{dayName(h.day), l.DailyUSD, "daily budget", "budget.dailyUsd", "Raise {setting} in the settings, or wait for tomorrow."},
		{turnName(h.account.TurnID), l.TurnUSD, "budget for one turn", "budget.turnUsd", "Raise {setting} in the settings, or ask for less at once."},
	}
	if h.account.Scope != "" && h.account.ScopeUSD > 0 {
		// A scope's name may end with an id in brackets, which tells a reader nothing.
		title, _, _ := strings.Cut(h.account.Scope, " (")
		all = append(all, ceiling{scopeName(h.account.Scope), h.account.ScopeUSD, "budget of " + title, "", ""})
	}
	return all
}

// reserve charges the estimate and holds the worst case, or returns an error,
// which rolls the charge back.
func (m *Meter) reserve(ctx context.Context, tx *db.Tx, h *hold) error {
	limits, now := m.limitsNow(ctx, tx), m.clock.Now()
	h.day = now.In(limits.Zone).Format(time.DateOnly)
	totals, err := h.add(ctx, tx, h.cost, 1)
	if err != nil {
		return fmt.Errorf("add to the spend totals: %w", err)
	}
	charged, held, err := m.running(ctx, tx, now)
	if err != nil {
		return fmt.Errorf("read budget reservations: %w", err)
	}
	var crowded error
	for _, c := range h.ceilings(limits) {
		spent := max(totals[c.total]-h.cost-charged[c.total], 0)
		switch room := nanos(c.usd) - spent; {
		case h.worst == 0: // a free model works on after the money is gone
		case h.worst > room:
			return h.refusal(c, spent)
		case h.worst > room-held[c.total]:
			crowded = errCrowded
		}
	}
	if crowded != nil {
		return crowded
	}
	a := h.account
	return tx.QueryRow(ctx, `INSERT INTO spend (at, day, model, agent, cause, conversation_id, turn_id, scope, owner_id, input, cost, worst, holder, held_until, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) RETURNING id`,
		now, h.day, h.model, a.Agent, a.Cause, a.ConversationID, a.TurnID, a.Scope, a.PersonID, h.prompt, h.cost, h.worst, m.holder, m.heldUntil(),
		access.Label{Visibility: access.Leadership, OwnerID: a.PersonID}).Scan(&h.id)
}

// running returns, for each total, what live calls have been charged and what they hold.
func (m *Meter) running(ctx context.Context, tx *db.Tx, now time.Time) (charged, held map[string]int64, err error) {
	holds, err := db.All(ctx, tx, func(row db.Row) (h hold, err error) {
		err = row.Scan(&h.day, &h.account.TurnID, &h.account.Scope, &h.cost, &h.worst)
		return h, err
	}, `SELECT day, turn_id, scope, cost, worst FROM spend WHERE held_until > 0 AND held_until > $1 AND (holder = $2 OR $3)`, now, m.holder, tx.Postgres())
	charged, held = map[string]int64{}, map[string]int64{}
	for _, h := range holds {
		for _, name := range h.totals() {
			charged[name] += h.cost
			held[name] += h.worst
		}
	}
	return charged, held, err
}

func (h *hold) refusal(c ceiling, spent int64) error {
	notice := fault.Say("The %s of %s has no room for another model call: %s is spent, and the call could cost up to %s.",
		c.title, money(nanos(c.usd)), money(spent), money(h.worst))
	notice.Code, notice.Setting, notice.Remedy = "budget_spent", c.setting, c.remedy
	if h.price.Guessed {
		notice = notice.Then("The price of " + h.model + " is a guess: set the real one, " +
			"or 0 for a model that you run yourself, under models in the settings.")
	}
	return notice.Fault(fault.ErrLimited, ErrSpent)
}

func money(nanos int64) string {
	if usd := dollars(nanos); usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", dollars(nanos))
}

// settle records the real cost. A request that the provider turned away leaves no row.
func (h *hold) settle(ctx context.Context, tx *db.Tx, began bool, u llm.Usage, cost int64) error {
	estimates := -1
	if u.Estimated {
		estimates = 0
	}
	if _, err := h.add(ctx, tx, cost-h.cost, estimates); err != nil {
		return err
	}
	if !began {
		_, err := tx.Exec(ctx, `DELETE FROM spend WHERE id = $1`, h.id)
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE spend SET input = $2, cache_read = $3, cache_write = $4, output = $5, cost = $6, estimated = $7,
		worst = 0, holder = '', held_until = 0 WHERE id = $1`, h.id, u.Input, u.CacheRead, u.CacheWrite, u.Output, cost, u.Estimated)
	return err
}
