package app

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

func (a *App) wireMonitoring(context.Context) error {
	counted := metrics.NewSet()
	seconds := []float64{1, 2, 5, 10, 20, 40, 80, 160, 320}
	a.Engine.OnFinish(func(_ context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
		tx.AfterCommit(func() {
			counted.GetOrCreateCounter(fmt.Sprintf(`cabinet_turns_total{cause=%q,status=%q}`, t.Cause, t.Status)).Inc()
			counted.GetOrCreatePrometheusHistogramExt("cabinet_turn_duration_seconds", seconds).Update(a.Clock.Since(t.CreatedAt).Seconds())
		})
		return nil
	})
	api.Monitoring(a.API, a.ready, func(ctx context.Context, w io.Writer) error {
		metrics.WriteGaugeUint64(w, fmt.Sprintf(`cabinet_build_info{version=%q}`, a.Version), 1)
		counted.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
		return a.writeGauges(ctx, w)
	})
	return nil
}

func (a *App) ready(ctx context.Context) error {
	if a.Queue.Stopping() {
		return fault.Unavailable("This replica is shutting down.")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := a.DB.QueryRow(ctx, `SELECT 1`).Scan(new(int)); err != nil {
		return fault.Unavailable("The database cannot be reached.")
	}
	return nil
}

// writeGauges reports on the whole workspace, so every replica gives the same values.
func (a *App) writeGauges(ctx context.Context, w io.Writer) error {
	spend, err := a.Models.Spend.Status(ctx)
	if err != nil {
		return err
	}
	metrics.WriteGaugeFloat64(w, `cabinet_spend_usd{period="day"}`, spend.Day.SpentUSD)
	metrics.WriteGaugeFloat64(w, `cabinet_spend_usd{period="month"}`, spend.Month.SpentUSD)
	metrics.WriteGaugeFloat64(w, `cabinet_budget_usd{period="day"}`, spend.Day.LimitUSD)
	metrics.WriteGaugeFloat64(w, `cabinet_budget_usd{period="month"}`, spend.Month.LimitUSD)
	for _, gauge := range []struct{ name, rows string }{
		{`cabinet_jobs{state="waiting"}`, `river_job WHERE state = 'available'`},
		{`cabinet_jobs{state="running"}`, `river_job WHERE state = 'running'`},
		{`cabinet_jobs{state="retrying"}`, `river_job WHERE state = 'retryable'`},
		{`cabinet_jobs{state="failed"}`, `river_job WHERE state = 'discarded'`},
		{`cabinet_outbox_messages{status="pending"}`, `outbox WHERE status = 'pending'`},
		{`cabinet_outbox_messages{status="failed"}`, `outbox WHERE status = 'failed'`},
		{`cabinet_approvals_waiting`, `effects WHERE status = 'held'`},
	} {
		var n uint64
		if err := a.DB.QueryRow(ctx, `SELECT COUNT(*) FROM `+gauge.rows).Scan(&n); err != nil {
			return err
		}
		metrics.WriteGaugeUint64(w, gauge.name, n)
	}
	return nil
}
