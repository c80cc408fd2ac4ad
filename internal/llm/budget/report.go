package budget

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// A Cost is a sum of calls. One that is still running counts with its prompt.
type Cost struct {
	USD       float64 `json:"usd"`
	Estimated bool    `json:"estimated"` // some of it rests on a guessed price or token count
}

// TurnCost returns what a turn has cost. Like ScopeCost and ConversationCost,
// it is for a caller that has checked its right to the thing itself.
func (m *Meter) TurnCost(ctx context.Context, turnID int64) (Cost, error) {
	return m.total(ctx, turnName(turnID))
}

// ScopeCost returns what the calls with this llm.Account.Scope have cost.
func (m *Meter) ScopeCost(ctx context.Context, scope string) (Cost, error) {
	return m.total(ctx, scopeName(scope))
}

// ConversationCost returns what the calls with this llm.Account.ConversationID have cost.
func (m *Meter) ConversationCost(ctx context.Context, id string) (Cost, error) {
	return m.total(ctx, conversationName(id))
}

func (m *Meter) total(ctx context.Context, name string) (Cost, error) {
	var cost, estimates int64
	err := m.db.QueryRow(ctx, `SELECT cost, estimates FROM spend_totals WHERE name = $1`, name).Scan(&cost, &estimates)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Cost{}, fmt.Errorf("read a spend total: %w", err)
	}
	return Cost{USD: dollars(cost), Estimated: estimates > 0}, nil
}

// A Status says how much of each ceiling is used.
type Status struct {
	TurnLimitUSD float64 `json:"turn_limit_usd"`
	Day          Period  `json:"day"`
	Month        Period  `json:"month"`
	// ProjectedUSD is the month's spend if its average so far, over at least a day, goes on.
	ProjectedUSD float64 `json:"projected_month_usd"`
}

// A Period is the current day or month.
type Period struct {
	SpentUSD  float64   `json:"spent_usd"`
	LimitUSD  float64   `json:"limit_usd"`
	Estimated bool      `json:"estimated"`
	ResetsAt  time.Time `json:"resets_at"`
}

// Status returns the whole workspace's spend against its ceilings.
func (m *Meter) Status(ctx context.Context) (Status, error) {
	limits := m.limitsNow(ctx, m.db)
	now := m.clock.Now().In(limits.Zone)
	today, dayErr := m.total(ctx, dayName(now.Format(time.DateOnly)))
	month, monthErr := m.total(ctx, monthName(now.Format(time.DateOnly)))
	y, mo, d := now.Date()
	first := time.Date(y, mo, 1, 0, 0, 0, 0, limits.Zone)
	passed := max(now.Sub(first), 24*time.Hour)
	return Status{
		TurnLimitUSD: limits.TurnUSD,
		ProjectedUSD: dollars(nanos(month.USD * first.AddDate(0, 1, 0).Sub(first).Hours() / passed.Hours())),
		Day:          Period{today.USD, limits.DailyUSD, today.Estimated, time.Date(y, mo, d+1, 0, 0, 0, 0, limits.Zone)},
		Month:        Period{month.USD, limits.MonthlyUSD, month.Estimated, first.AddDate(0, 1, 0)},
	}, errors.Join(dayErr, monthErr)
}

// Totals sum a group of calls.
type Totals struct {
	Calls      int64   `json:"calls"`
	Input      int64   `json:"input_tokens"`
	CacheRead  int64   `json:"cache_read_input_tokens"`
	CacheWrite int64   `json:"cache_creation_input_tokens"`
	Output     int64   `json:"output_tokens"`
	CostUSD    float64 `json:"cost_usd"`
	Estimated  bool    `json:"estimated"`
}

// CacheRate returns the share of prompt tokens that were read from a cache.
func (t Totals) CacheRate() float64 {
	return float64(t.CacheRead) / float64(max(t.Input+t.CacheRead+t.CacheWrite, 1))
}

func (t Totals) plus(o Totals) Totals {
	return Totals{
		t.Calls + o.Calls, t.Input + o.Input, t.CacheRead + o.CacheRead, t.CacheWrite + o.CacheWrite,
		t.Output + o.Output, dollars(nanos(t.CostUSD) + nanos(o.CostUSD)), t.Estimated || o.Estimated,
	}
}

// A Group is the calls of one day, model, agent, person (by id; "0" is nobody) or cause.
type Group struct {
	Key string `json:"key"`
	Totals
}

// A Report breaks usage down. Days come oldest first, the others dearest first.
type Report struct {
	Totals   Totals  `json:"totals"`
	ByDay    []Group `json:"by_day"`
	ByModel  []Group `json:"by_model"`
	ByAgent  []Group `json:"by_agent"`
	ByPerson []Group `json:"by_person"`
	ByCause  []Group `json:"by_cause"`
}

// Usage reports on the calls from since up to until; a zero time sets no bound.
// Leadership sees every call, and others their own.
func (m *Meter) Usage(ctx context.Context, c access.Clearance, since, until time.Time) (Report, error) {
	type line struct {
		keys [5]string
		Totals
	}
	if until.IsZero() {
		until = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	lines, err := db.All(ctx, m.db, func(row db.Row) (l line, err error) {
		var person, cost, estimates int64
		err = row.Scan(&l.keys[0], &l.keys[1], &l.keys[2], &person, &l.keys[4], &l.Calls, &l.Input, &l.CacheRead, &l.CacheWrite, &l.Output, &cost, &estimates)
		l.keys[3], l.CostUSD, l.Estimated = strconv.FormatInt(person, 10), dollars(cost), estimates > 0
		return l, err
	}, `SELECT day, model, agent, owner_id, cause, COUNT(*), SUM(input), SUM(cache_read), SUM(cache_write), SUM(output), SUM(cost),
			COUNT(*) FILTER (WHERE estimated)
		FROM spend WHERE at >= $1 AND at < $2 AND `+c.SQL("spend")+` GROUP BY day, model, agent, owner_id, cause`, since, until)
	if err != nil {
		return Report{}, fmt.Errorf("sum model usage: %w", err)
	}
	var report Report
	for _, l := range lines {
		report.Totals = report.Totals.plus(l.Totals)
	}
	for i, groups := range []*[]Group{&report.ByDay, &report.ByModel, &report.ByAgent, &report.ByPerson, &report.ByCause} {
		sums := map[string]Totals{}
		for _, l := range lines {
			sums[l.keys[i]] = sums[l.keys[i]].plus(l.Totals)
		}
		*groups = []Group{}
		for _, key := range slices.Sorted(maps.Keys(sums)) {
			*groups = append(*groups, Group{key, sums[key]})
		}
		if groups != &report.ByDay {
			slices.SortStableFunc(*groups, func(a, b Group) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
		}
	}
	return report, nil
}

// ModelsCalled lists the chat models that have answered a call.
func (m *Meter) ModelsCalled(ctx context.Context) ([]string, error) {
	return db.All(ctx, m.db, db.Column[string], `SELECT DISTINCT model FROM spend WHERE cause <> 'embedding'`)
}

// TurnTokens sums the tokens of all the calls of a turn that began at the given time.
func (m *Meter) TurnTokens(ctx context.Context, turnID int64, began time.Time) (u llm.Usage, err error) {
	err = m.db.QueryRow(ctx, `
		SELECT CAST(COALESCE(SUM(input), 0) AS BIGINT), CAST(COALESCE(SUM(cache_read), 0) AS BIGINT),
			CAST(COALESCE(SUM(cache_write), 0) AS BIGINT), CAST(COALESCE(SUM(output), 0) AS BIGINT)
		FROM spend WHERE at >= $2 AND turn_id = $1`, turnID, began).Scan(&u.Input, &u.CacheRead, &u.CacheWrite, &u.Output)
	return u, err
}
