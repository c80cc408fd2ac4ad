package workflow_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skip lets time pass while Cabinet is off.
func skip(c *apptest.Cabinet, d time.Duration) {
	c.Stop()
	c.Clock.Advance(d)
	c.Resume()
}

// ended waits for a job's nth run to end.
func ended(t *testing.T, c *apptest.Cabinet, slug string, n int) schedule.Run {
	t.Helper()
	var history []schedule.Run
	apptest.Until(t, "the job to end", func() bool {
		history, _ = c.App.Schedules.History(t.Context(), c.Owner.Clearance(), slug, 10)
		return len(history) == n && !history[0].FinishedAt.IsZero()
	})
	return history[0]
}

func TestTheWeeklyReviewRunsOnFridayInSoloMode(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"briefs.enabled": true}, Script: func(r llmtest.Request) llmtest.Reply {
		switch {
		case stepOf(r) == "assemble" && apptest.Fast(r):
			return llmtest.Text("1. Send the deck.")
		case strings.Contains(r.System[0], "Chief Financial Officer"):
			return llmtest.Text("- **At risk**: collections are slow.")
		}
		return llmtest.Text("The wrong agent answered.")
	}})
	ctx, own := t.Context(), c.Owner.Clearance()
	must(t, c.App.Schedules.Review(ctx))
	if _, err := c.App.Schedules.Get(ctx, own, "brief-weekly"); !errors.Is(err, fault.ErrNotFound) {
		t.Fatalf("a team's workspace has the job: %v", err)
	}
	remember := func(m memory.Memory) {
		m.Label = access.PrivateTo(c.Owner.ID)
		_, err := c.App.Memory.Save(ctx, own, m)
		must(t, err)
	}
	remember(memory.Memory{Kind: memory.Decision, Summary: "Drop the free plan"})
	remember(memory.Memory{Kind: memory.Initiative, Title: "Partner portal", Summary: "Scoping"})
	skip(c, 35*24*time.Hour)
	remember(memory.Memory{Kind: memory.Decision, Summary: "Hire a bookkeeper"})
	remember(memory.Memory{Kind: memory.Commitment, Summary: "Send the deck", Due: deadline.DayOf(c.Clock.Now())})
	slug, err := c.App.Company.CreateDepartment(ctx, "Money", "")
	must(t, err)
	must(t, c.App.Company.UpdateDepartment(ctx, slug, func(d *company.Department) error { d.Config.Specialist = new("cfo"); return nil }))
	c.Do(http.MethodPost, "/departments/"+slug+"/goals", apptest.Object{"key_result": "Collect the arrears", "target": "$40,000"})
	_, err = c.App.Company.UpdateWorkspace(ctx, func(w *company.Workspace) error { w.Mode = "solo"; return nil })
	must(t, err)
	c.Restart() // a review that is under way has read the old mode
	must(t, c.App.Schedules.Review(ctx))

	job, err := c.App.Schedules.Get(ctx, own, "brief-weekly")
	must(t, err)
	if job.Next().UTC().Format("Mon 15:04") != "Fri 16:00" {
		t.Fatalf("it is next due at %v", job.Next())
	}
	skip(c, job.Next().Sub(c.Clock.Now()))
	if run := ended(t, c, "brief-weekly", 1); run.Status != schedule.OK || !run.Delivered || run.CostUSD == 0 {
		t.Errorf("run = %+v", run)
	}
	notices, err := c.App.Outbox.Notices(ctx, own, false, 10)
	must(t, err)
	if len(notices) != 1 {
		t.Fatalf("notices = %+v", notices)
	}
	text := notices[0].Body.Text
	for _, part := range []string{
		"week to 10 April 2026", "## Goals by area", "$40,000 |", "collections are slow", "## What is due", "Send the deck (**overdue**", "## Quiet projects",
		"Partner portal", "## This week's decisions", "Hire a bookkeeper", "## Decisions to revisit", "Drop the free plan", "top three", "1. Send the deck.",
	} {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			t.Fatalf("no %q in its place in\n%s", part, notices[0].Body.Text)
		}
	}
}

func TestAScheduledRunIsRecordedWithItsTrueOutcome(t *testing.T) {
	apptest.Each(t, with(diamond, writer), func(t *testing.T, c *apptest.Cabinet) {
		job := schedule.Job{Name: "Monthly", Kind: schedule.Workflow, When: schedule.When{Cron: "0 9 1 * *"}, Data: `{"workflow":"job"}`, Isolated: true}
		if _, err := c.App.Schedules.Create(t.Context(), c.Owner, job); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "topic") {
			t.Fatalf("a job without its inputs gave %v", err)
		}
		job.Data = `{"workflow":"job","inputs":{"topic":"pricing"}}`
		job, err := c.App.Schedules.Create(t.Context(), c.Owner, job)
		must(t, err)
		for i, status := range []string{string(schedule.OK), string(schedule.Failed)} {
			_, err = c.App.Schedules.RunNow(t.Context(), c.Owner, job.Slug)
			must(t, err)
			if run := ended(t, c, job.Slug, i+1); string(run.Status) != status {
				t.Errorf("run = %+v, want %s", run, status)
			}
			c.SetScript(llmtest.Sequence(llmtest.Fail(http.StatusBadRequest, "refused")))
		}
	})
}
