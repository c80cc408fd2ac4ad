package queue

import (
	"context"
	"log/slog"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/event"
)

type chore struct{}

func (chore) Kind() string { return "chore" }

func TestAJobMarkedAsRunningThatNobodyWorksIsFreedAtTheSecondLook(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx := t.Context()
		q, err := New(d, &event.Bus{}, clockwork.NewFakeClock(), slog.Default())
		if err != nil {
			t.Fatal(err)
		}
		Handle(q, func(context.Context, Job[chore]) error { return nil })
		mark := `UPDATE river_job SET state = 'running', attempt = 1`
		if d.Postgres() {
			mark += `, attempted_by = ARRAY['` + d.Name() + `']`
		}
		for range 2 {
			if err := d.Write(ctx, func(tx *db.Tx) error { return q.Enqueue(ctx, tx, Work, chore{}) }); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := d.Exec(ctx, mark); err != nil {
			t.Fatal(err)
		}
		q.working.Store(int64(1), true)
		var suspects []attempt
		for look, want := range []int{0, 1} {
			if suspects, err = q.freeStrays(ctx, suspects); err != nil {
				t.Fatal(err)
			}
			if freed, _ := db.All(ctx, d, db.Column[int64], `SELECT id FROM river_job WHERE state = 'available'`); len(freed) != want || want > 0 && freed[0] != 2 {
				t.Errorf("look %d freed %v", look+1, freed)
			}
		}
	})
}
