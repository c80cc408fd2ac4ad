package schedule_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// byTheClock finds, without the scheduler's arithmetic, when a zone's clocks first reach a time on each of some days.
func byTheClock(zone *time.Location, from, to time.Time, clock string, on func(time.Time) bool) (instants []time.Time) {
	var last string
	for at := from.In(zone); !at.After(to); at = at.Add(30 * time.Minute) {
		if date := at.Format(time.DateOnly); date != last && at.Format("15:04") >= clock {
			last = date
			if on(at) && at.After(from) {
				instants = append(instants, at.UTC())
			}
		}
	}
	return instants
}

func TestAYearInThreeZonesWithRandomRestarts(t *testing.T) {
	ctx, start := t.Context(), time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	c := apptest.Start(t, apptest.Options{Now: start, Settings: map[string]any{"scheduler.runHistory.logRetention": 1000}, Prepare: func(a *app.App) {
		a.Schedules.AddKind("tick", schedule.Kind{Plan: func(context.Context, schedule.Due) (schedule.Work, error) {
			return schedule.Work{Skip: "Counted."}, nil
		}})
	}})
	type routine struct {
		person   people.Person
		slug     string
		instants func(end time.Time) []time.Time
	}
	var routines []routine
	for _, name := range []string{"Europe/Berlin", "America/New_York", "Australia/Sydney"} {
		zone, _ := time.LoadLocation(name)
		person, _ := c.Join(name, access.RoleTeam, people.Details{Zone: name})
		add := func(when schedule.When, instants func(time.Time) []time.Time) {
			j, err := c.App.Schedules.Create(ctx, person, schedule.Job{Kind: "tick", Name: name, When: when})
			must(t, err)
			routines = append(routines, routine{person, j.Slug, instants})
		}
		cron := func(line, clock string, on func(time.Time) bool) {
			add(schedule.When{Cron: line}, func(end time.Time) []time.Time { return byTheClock(zone, start, end, clock, on) })
		}
		cron("30 2 * * *", "02:30", func(time.Time) bool { return true })
		cron("30 1 * * SUN", "01:30", func(at time.Time) bool { return at.Weekday() == time.Sunday })
		cron("0 9 31 * *", "09:00", func(at time.Time) bool { return at.Day() == 31 })
		add(schedule.When{Every: "100h"}, func(end time.Time) (instants []time.Time) {
			for at := start.Add(100 * time.Hour); !at.After(end); at = at.Add(100 * time.Hour) {
				instants = append(instants, at)
			}
			return instants
		})
		add(schedule.When{At: "2026-08-15T12:00"}, func(time.Time) []time.Time { return []time.Time{time.Date(2026, 8, 15, 12, 0, 0, 0, zone)} })
	}
	random, restarts := rand.New(rand.NewPCG(7, 2026)), 0
	for ; c.Clock.Now().Year() == 2026; restarts++ {
		c.Pass(time.Duration(random.IntN(20*24*60)) * time.Minute)
		c.Stop()
		c.Clock.Advance(time.Duration(random.IntN([]int{2, 90, 5 * 24 * 60}[restarts%3])) * time.Minute)
		c.Resume()
	}
	c.RunDue()
	var runs, folded int
	for _, r := range routines {
		history, err := c.App.Schedules.History(ctx, r.person.Clearance(), r.slug, 1000)
		must(t, err)
		due := r.instants(c.Clock.Now())
		for _, run := range slices.Backward(history) {
			covered := 1 + int(run.Folded)
			if len(due) < covered || !run.DueAt.Equal(due[0]) || due[covered-1].After(run.StartedAt) {
				t.Fatalf("%s: a run for %v and %d more, where %v were due", r.slug, run.DueAt, run.Folded, due[:min(covered, len(due))])
			}
			if run.Late != run.StartedAt.After(run.DueAt) {
				t.Errorf("%s: due %v, started %v, late %v", r.slug, run.DueAt, run.StartedAt, run.Late)
			}
			due, runs, folded = due[covered:], runs+1, folded+int(run.Folded)
		}
		if len(due) > 0 {
			t.Errorf("%s never ran for %v", r.slug, due)
		}
	}
	t.Logf("%d restarts, %d runs, %d instants folded", restarts, runs, folded)
	if folded == 0 {
		t.Error("no downtime was long enough to fold runs")
	}
}

// BenchmarkAnIdleMinute is all that the scheduler does in a minute in which none of 10,000 jobs is due.
func BenchmarkAnIdleMinute(b *testing.B) {
	c, ctx := apptest.Start(b, apptest.Options{}), b.Context()
	must(b, c.App.DB.Write(ctx, func(tx *db.Tx) (err error) {
		for i := 0; i < 10000 && err == nil; i++ {
			_, err = c.App.Schedules.Import(ctx, tx, c.Owner, schedule.Job{Name: fmt.Sprint(i), Prompt: "Check.", When: schedule.When{Cron: "0 9 1 * *"}})
		}
		return err
	}))
	for b.Loop() {
		must(b, c.App.Schedules.Review(ctx))
		_, err := c.App.Schedules.Tick(ctx)
		must(b, err)
	}
}
