package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/disk"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

func (a *App) wireMonitoring() {
	a.counted = metrics.NewSet()
	api.Monitoring(a.API, a.ready, func(ctx context.Context, w io.Writer) error {
		metrics.WriteGaugeUint64(w, fmt.Sprintf(`cabinet_build_info{version=%q}`, a.Version), 1)
		a.counted.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
		return a.writeGauges(ctx, w)
	})
}

// countTurn adds a finished turn to this replica's metrics.
func (a *App) countTurn(_ context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
	seconds := []float64{1, 2, 5, 10, 20, 40, 80, 160, 320}
	tx.AfterCommit(func() {
		a.counted.GetOrCreateCounter(fmt.Sprintf(`cabinet_turns_total{cause=%q,status=%q}`, t.Cause, t.Status)).Inc()
		durations := a.counted.GetOrCreatePrometheusHistogramExt("cabinet_turn_duration_seconds", seconds)
		durations.Update(a.Clock.Since(t.CreatedAt).Seconds())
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
	if err := disk.Check(a.Config.Home()); disk.Full(err) {
		return fault.Unavailable("The workspace's disk is full.")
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
	jobs, jobsErr := a.Queue.Counts(ctx)
	messages, messagesErr := a.Outbox.Counts(ctx)
	held, heldErr := a.Ledger.CountHeld(ctx)
	if err := errors.Join(jobsErr, messagesErr, heldErr); err != nil {
		return err
	}
	metrics.WriteGaugeUint64(w, `cabinet_jobs{state="waiting"}`, jobs.Waiting)
	metrics.WriteGaugeUint64(w, `cabinet_jobs{state="running"}`, jobs.Running)
	metrics.WriteGaugeUint64(w, `cabinet_jobs{state="retrying"}`, jobs.Retrying)
	metrics.WriteGaugeUint64(w, `cabinet_jobs{state="failed"}`, jobs.Failed)
	metrics.WriteGaugeUint64(w, `cabinet_outbox_messages{status="pending"}`, messages.Pending)
	metrics.WriteGaugeUint64(w, `cabinet_outbox_messages{status="failed"}`, messages.Failed)
	metrics.WriteGaugeUint64(w, `cabinet_approvals_waiting`, held)
	return nil
}
