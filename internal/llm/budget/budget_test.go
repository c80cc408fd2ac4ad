package budget_test

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func newClock() *clockwork.FakeClock {
	return clockwork.NewFakeClockAt(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
}

func newMeter(d *db.DB, clock clockwork.Clock, turn, day, month float64) *budget.Meter {
	limits := budget.Limits{TurnUSD: turn, DailyUSD: day, MonthlyUSD: month, Zone: time.FixedZone("JST", 9*3600)}
	return budget.New(d, func() budget.Limits { return limits }, clock, slog.New(slog.DiscardHandler))
}

// dollarCall can cost $1 at most: 1,000 output tokens at a tenth of a cent, and a free prompt.
func dollarCall(account llm.Account) llm.Call {
	return llm.Call{
		Request: llm.Request{Messages: []llm.Message{llm.UserText("Hello")}, MaxTokens: 1000, Account: account},
		Model:   llm.Model{Name: "test/model", Price: llm.Price{Rates: llm.Rates{Output: 1000}}},
	}
}

func costing(usd float64) llm.Outcome {
	return llm.Outcome{Began: true, Usage: llm.Usage{Input: 10, Output: int(math.Round(usd * 1000))}}
}

func reserve(t *testing.T, m *budget.Meter, call llm.Call) func(llm.Outcome) (llm.Usage, float64) {
	t.Helper()
	settle, err := m.Reserve(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	return settle
}

func today(t *testing.T, m *budget.Meter) budget.Period {
	t.Helper()
	status, err := m.Status(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return status.Day
}

func TestParallelCallsNeverPassACeiling(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		meters := []*budget.Meter{newMeter(d, clockwork.NewRealClock(), 5, 7.5, 200)}
		if d.Postgres() { // a second replica
			meters = append(meters, newMeter(d, clockwork.NewRealClock(), 5, 7.5, 200))
		}
		var allowed atomic.Int64
		var wg sync.WaitGroup
		for i := range 24 {
			wg.Go(func() {
				settle, err := meters[i%len(meters)].Reserve(t.Context(), dollarCall(llm.Account{TurnID: int64(i + 1)}))
				if err == nil {
					allowed.Add(1)
					settle(costing(1))
				} else if !errors.Is(err, budget.ErrSpent) {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if spent := today(t, meters[0]).SpentUSD; allowed.Load() != 7 || spent != 7 {
			t.Errorf("%d calls spent $%v of $7.50, want 7 and $7", allowed.Load(), spent)
		}
	})
}

func TestRefusalNamesTheBudget(t *testing.T) {
	tests := map[string]struct {
		turn, day, month, scope float64
	}{
		"budget.turnUsd":    {1.5, 9, 9, 9},
		"budget.dailyUsd":   {9, 1.5, 9, 9},
		"budget.monthlyUsd": {9, 9, 1.5, 9},
		"budget of run:1":   {9, 9, 9, 1.5},
	}
	for want, tt := range tests {
		t.Run(want, func(t *testing.T) {
			m := newMeter(dbtest.SQLite(t), newClock(), tt.turn, tt.day, tt.month)
			call := dollarCall(llm.Account{TurnID: 1, Scope: "run:1", ScopeUSD: tt.scope})
			reserve(t, m, call)(costing(1))
			_, err := m.Reserve(t.Context(), call)
			if !errors.Is(err, fault.ErrLimited) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "$1.50") {
				t.Errorf("error = %v", err)
			}
			call.Model.Price = llm.Price{}
			reserve(t, m, call)(costing(1)) // a free model works on
		})
	}
}

func TestACallWaitsForRunningOnes(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock := newClock()
		m := newMeter(d, clock, 1.5, 20, 200)
		call := dollarCall(llm.Account{TurnID: 1})
		for _, step := range []struct {
			runningCosts float64
			want         error
		}{{0.1, nil}, {0.9, budget.ErrSpent}} {
			settleRunning := reserve(t, m, call)
			result := make(chan error)
			go func() {
				settle, err := m.Reserve(t.Context(), call)
				if err == nil {
					settle(costing(0.1))
				}
				result <- err
			}()
			timers := map[bool]int{false: 1, true: 2}[d.Postgres()] // the waiting call's, and a lease's
			if err := clock.BlockUntilContext(t.Context(), timers); err != nil {
				t.Fatal(err)
			}
			settleRunning(costing(step.runningCosts))
			if err := <-result; !errors.Is(err, step.want) {
				t.Errorf("after a call of $%v: error = %v, want %v", step.runningCosts, err, step.want)
			}
		}
	})
}

func TestAWaitingCallCanBeStopped(t *testing.T) {
	clock := newClock()
	m := newMeter(dbtest.SQLite(t), clock, 5, 1.5, 200)
	defer reserve(t, m, dollarCall(llm.Account{}))(costing(0))
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		_ = clock.BlockUntilContext(ctx, 1)
		stop()
	}()
	if _, err := m.Reserve(ctx, dollarCall(llm.Account{})); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestReservationsOfAKilledProcess(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		call := dollarCall(llm.Account{TurnID: 1})
		call.Model.Price.Input = 1000
		// The dead process's clock stands still, so it renews nothing.
		defer reserve(t, newMeter(d, newClock(), 1.5, 20, 200), call)(llm.Outcome{})
		clock := newClock()
		if d.Postgres() {
			clock.Advance(11 * time.Second)
		}
		m := newMeter(d, clock, 1.5, 20, 200)
		if day := today(t, m); day.SpentUSD == 0 || !day.Estimated {
			t.Errorf("the lost call's prompt is not charged: %+v", day)
		}
		reserve(t, m, call)(costing(0.1))
	})
}

func TestCharges(t *testing.T) {
	text := []llm.Block{{Type: llm.TextBlock, Text: "An answer of some length."}}
	tests := map[string]struct {
		out       llm.Outcome
		guessed   bool
		want      float64 // -1 for any positive sum
		estimated bool
	}{
		"counted":         {out: llm.Outcome{Began: true, Usage: llm.Usage{Input: 1000, CacheRead: 10_000, CacheWrite: 3000, CacheWrite1h: 1000, Output: 500}}, want: 0.017},
		"no usage":        {out: llm.Outcome{Began: true, Blocks: text}, want: -1, estimated: true},
		"no output count": {out: llm.Outcome{Began: true, Blocks: text, Usage: llm.Usage{Input: 5}}, want: -1, estimated: true},
		"unpriced model":  {out: llm.Outcome{Began: true, Usage: llm.Usage{Input: 1000, Output: 100}}, guessed: true, want: 0.003, estimated: true},
		"stated cost":     {out: llm.Outcome{Began: true, Usage: llm.Usage{Input: 1, Output: 1}, CostUSD: 0.25}, guessed: true, want: 0.25},
		"turned away":     {},
	}
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		m := newMeter(d, newClock(), 5, 20, 200)
		for name, tt := range tests {
			call := dollarCall(llm.Account{ConversationID: name})
			call.Model.Price = llm.Price{Rates: llm.Rates{Input: 2, Output: 10, CacheRead: 0.1}, Guessed: tt.guessed}
			_, usd := reserve(t, m, call)(tt.out)
			stored, err := m.ConversationCost(t.Context(), name)
			if err != nil || stored != (budget.Cost{USD: usd, Estimated: tt.estimated}) || usd != tt.want && (tt.want >= 0 || usd <= 0) {
				t.Errorf("%s: charged $%v, stored %+v, %v", name, usd, stored, err)
			}
		}
	})
}

func TestDaysBeginInTheWorkspaceZone(t *testing.T) {
	clock := newClock() // 21:00 there
	m := newMeter(dbtest.SQLite(t), clock, 5, 1, 200)
	reserve(t, m, dollarCall(llm.Account{}))(costing(1))
	clock.Advance(3*time.Hour - time.Second)
	if _, err := m.Reserve(t.Context(), dollarCall(llm.Account{})); !errors.Is(err, budget.ErrSpent) {
		t.Fatalf("before midnight: error = %v", err)
	}
	clock.Advance(time.Second)
	reserve(t, m, dollarCall(llm.Account{}))(costing(0.5))
	status, err := m.Status(t.Context())
	if err != nil || status.Day.SpentUSD != 0.5 || status.Month.SpentUSD != 1.5 {
		t.Fatalf("status = %+v, %v", status, err)
	}
	if want := 1.5 / 10 * 31; math.Abs(status.ProjectedUSD-want) > 1e-6 {
		t.Errorf("ten days into March, the projection is $%v, want $%v", status.ProjectedUSD, want)
	}
}

func TestUsageIsGroupedAndFiltered(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock := newClock()
		m := newMeter(d, clock, 5, 20, 200)
		reserve(t, m, dollarCall(llm.Account{Agent: "executive", PersonID: 1, Cause: "chat"}))(costing(0.25))
		clock.Advance(24 * time.Hour)
		reserve(t, m, dollarCall(llm.Account{Agent: "cfo", PersonID: 2, Cause: "chat"}))(costing(0.5))
		all, err := m.Usage(t.Context(), access.Clearance{PersonID: 1, Level: access.LevelLeadership}, time.Time{}, time.Time{})
		if err != nil || all.Totals.CostUSD != 0.75 || all.ByAgent[0].Key != "cfo" || all.ByDay[0].Key != "2026-03-10" || len(all.ByCause) != 1 {
			t.Errorf("leadership sees %+v, %v", all, err)
		}
		own, err := m.Usage(t.Context(), access.Clearance{PersonID: 2, Level: access.LevelTeam}, time.Time{}, time.Time{})
		if err != nil || own.Totals.CostUSD != 0.5 {
			t.Errorf("a member sees %+v, %v", own.Totals, err)
		}
	})
}
