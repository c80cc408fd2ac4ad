package app_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/admin/backup"
	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func TestAnotherReplicaWatchesAndStopsARunningTurn(t *testing.T) {
	a := apptest.Start(t, apptest.Options{Postgres: true, Background: apptest.NothingToKeep, Script: func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "So far, so good", Stall: true}
	}})
	first := a.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Go on", "session_id": "s"})
	first.Next("chunk")
	b := a.Replica()
	second := b.Stream(http.MethodGet, "/sessions/s/stream", nil)
	for second.Text != "So far, so good" && second.Next("chunk") != nil {
		continue
	}
	b.Ask("s", "/stop")
	for _, stream := range []*apptest.Stream{first.Finish(), second.Finish()} {
		if stream.Text != "So far, so good" || len(stream.Of("stopped")) != 1 {
			t.Errorf("frames = %v", stream.Frames)
		}
	}
}

func TestSettingsAndBudgetsHoldAcrossReplicas(t *testing.T) {
	a := apptest.Start(t, apptest.Options{Postgres: true, Background: apptest.NothingToKeep, Script: func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Noted.", Usage: &llm.Usage{Input: 1000, Output: 8000}}
	}})
	b := a.Replica()
	if err := a.App.Config.Set("budget.dailyUsd", 1); err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	var refused atomic.Int32
	for i := range 20 {
		all.Go(func() {
			refused.Add(int32(len([]*apptest.Cabinet{a, b}[i%2].Ask(fmt.Sprint("s", i), "Hello").Of("error"))))
		})
	}
	done := make(chan struct{})
	go func() { all.Wait(); close(done) }()
	apptest.Until(t, "every question to end", func() bool {
		a.Clock.Advance(10 * time.Millisecond) // a call that waits for another replica's polls by the clock
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
	status, err := b.App.Models.Spend.Status(t.Context())
	if err != nil || status.Day.LimitUSD != 1 || status.Day.SpentUSD > 1 || refused.Load() == 0 || refused.Load() == 20 {
		t.Errorf("%d of 20 refused, with %+v (%v)", refused.Load(), status.Day, err)
	}
}

func TestWrongTokensAreCountedAcrossReplicas(t *testing.T) {
	a := apptest.Start(t, apptest.Options{Postgres: true, Settings: map[string]any{"gateway.rateLimit.failedSignInsPerMinute": 3}})
	b := a.Replica()
	try := func(c *apptest.Cabinet, token string) int {
		return apptest.Client{T: t, URL: c.URL, Token: token}.Do(http.MethodGet, "/sessions", nil).Status
	}
	apptest.Until(t, "one replica's wrong tokens to count on the other", func() bool {
		try(a, "wrong-1")
		try(a, "wrong-2")
		return try(b, "wrong-3") == http.StatusTooManyRequests
	})
}

func TestOneReplicaHoldsADutyAndAnotherTakesItOver(t *testing.T) {
	var holders, terms atomic.Int32
	a := apptest.Start(t, apptest.Options{Postgres: true, Prepare: func(a *app.App) {
		a.Queue.Solo("test", func(ctx context.Context) {
			if holders.Add(1) > 1 {
				t.Error("two replicas hold the duty")
			}
			terms.Add(1)
			<-ctx.Done()
			holders.Add(-1)
		})
	}})
	a.Replica()
	apptest.Until(t, "a holder", func() bool { return terms.Load() == 1 })
	a.Stop()
	apptest.Until(t, "a successor", func() bool { return terms.Load() == 2 })
}

func TestAWorkspaceCopiedIntoPostgresGoesOnWhereItWas(t *testing.T) {
	url := dbtest.PostgresURL(t)
	var stalled atomic.Bool
	opts := apptest.Options{Background: apptest.NothingToKeep, Script: func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Heard: " + apptest.Question(r), Stall: apptest.Question(r) == "Second" && !stalled.Swap(true)}
	}}
	old := apptest.Start(t, opts)
	old.Upload("costs.csv", "item,amount\nPangolin food,1200\n").Want(http.StatusOK)
	old.Ask("s", "First")
	old.Do(http.MethodPost, "/chat/background", apptest.Object{"message": "Second", "session_id": "s"}).Want(http.StatusOK)
	apptest.Until(t, "the second turn to start", stalled.Load)
	documents := old.Get("/documents").Body
	old.Stop()
	if _, err := backup.CopyToPostgres(t.Context(), old.Home, url); err != nil {
		t.Fatal(err)
	}
	if _, err := backup.CopyToPostgres(t.Context(), old.Home, url); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("a second copy: %v", err)
	}
	opts.Env = []string{"DATABASE_URL=" + url}
	moved := apptest.Start(t, opts)
	moved.Ask("s", "Third")
	for _, want := range []string{"Heard: First", "Heard: Second", "Heard: Third"} {
		if messages := moved.Get("/sessions/s/messages").Body; !strings.Contains(messages, want) {
			t.Errorf("%q is not in %s", want, messages)
		}
	}
	if moved.Get("/documents").Body != documents || !strings.Contains(moved.Get("/search?q=pangolin").Body, "costs.csv") {
		t.Error("the document changed, or is not found")
	}
}

func TestReadinessAndMetrics(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		stranger := apptest.Client{T: t, URL: c.URL}
		stranger.Get("/ready")
		stranger.Do(http.MethodGet, "/metrics", nil).Want(http.StatusUnauthorized)
		c.Ask("s", "Hello")
		metrics := c.Get("/metrics").Body
		for _, want := range []string{`cabinet_turns_total{cause="chat",status="done"} 1`, `cabinet_budget_usd{period="day"} 20`, "cabinet_approvals_waiting 0", "go_goroutines "} {
			if !strings.Contains(metrics, "\n"+want) {
				t.Errorf("the metrics lack %s:\n%s", want, metrics)
			}
		}
		if err := c.App.Queue.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		stranger.Do(http.MethodGet, "/ready", nil).Want(http.StatusServiceUnavailable)
	})
}
