package schedule_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/wren"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

type object = apptest.Object

const day = 24 * time.Hour

func TestMain(m *testing.M) {
	time.Local = time.UTC // the zone of a workspace that names none
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// create makes a job whose prompt is "Work on" and its name. More fields come in pairs.
func create(c apptest.Client, name string, when object, fields ...any) {
	c.T.Helper()
	job := object{"name": name, "prompt": "Work on " + name, "schedule": when}
	for i := 0; i < len(fields); i += 2 {
		job[fields[i].(string)] = fields[i+1]
	}
	c.Do("POST", "/api/schedules", job).Want(201)
}

func history(c apptest.Client, id string) []wren.Run {
	c.T.Helper()
	var body struct{ Runs []wren.Run }
	c.Get("/api/schedules/" + id + "/history").Into(&body)
	return body.Runs
}

func job(c apptest.Client, id string) (j wren.Job) {
	c.T.Helper()
	c.Get("/api/schedules/" + id).Into(&j)
	return j
}

func wantRuns(c apptest.Client, id, want string) {
	c.T.Helper()
	var got []string
	for _, r := range history(c, id) {
		word := string(r.Status)
		if r.Late {
			word += fmt.Sprint("-late+", r.Folded)
		}
		got = append(got, word)
	}
	if strings.Join(got, " ") != want {
		c.T.Fatalf("the runs of %s are %q, want %q: %+v", id, got, want, history(c, id))
	}
}

// wantTold checks that the owner has had one message for each text, in order.
func wantTold(c *apptest.Cabinet, texts ...string) {
	c.T.Helper()
	told := c.Told()
	if len(told) != len(texts) {
		c.T.Fatalf("the owner was told %+v, want %q", told, texts)
	}
	for i, text := range texts {
		if !strings.Contains(told[i].Text, text) {
			c.T.Errorf("message %d is %q, want %q in it", i, told[i].Text, text)
		}
	}
}

func downFor(c *apptest.Cabinet, d time.Duration) {
	c.Stop()
	c.Clock.Advance(d)
	c.Resume()
	c.RunDue()
}

func TestADigestIsSentOnceAndAMissedOneLate(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		create(c.Client, "Digest", object{"cron": "0 18 * * *"})
		c.Pass(8*time.Hour + 20*time.Minute)
		downFor(c, 0)
		wantRuns(c.Client, "digest", "ok")
		c.Pass(day - 21*time.Minute)
		downFor(c, 6*time.Minute)
		downFor(c, 3*day)
		wantRuns(c.Client, "digest", "ok ok-late+0 ok-late+2")
		wantTold(c, "[Digest] Noted.", "late: it was due on Tuesday 3 March 2026 at 18:00 (UTC)", "late: it was due on Wednesday")
		if run := history(c.Client, "digest")[0]; run.CostUSD <= 0 || !run.Delivered || run.Output != "Noted." {
			t.Errorf("the run is %+v", run)
		}
	})
}

func TestDistantJobsWaitAndOneOffsEnd(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		create(c.Client, "kept", object{"at": "2026-05-01T10:00"})
		create(c.Client, "gone", object{"at": "2026-05-01T19:00+09:00"}, "deleteAfterRun", true)
		create(c.Client, "monthly", object{"every": "30d"}, "reminder", true)
		c.Pass(30*day - time.Second)
		wantTold(c)
		c.Pass(30 * day)
		wantTold(c, "monthly")
		c.Pass(time.Second)
		c.Do("GET", "/api/schedules/gone", nil).Want(404)
		if j := job(c.Client, "kept"); j.Enabled || j.CompletedAt == "" || j.NextRun != nil || len(c.Told()) != 4 {
			t.Errorf("the job is %+v, and the owner was told %+v", j, c.Told())
		}
		c.Do("POST", "/api/schedules/kept/enable", nil).Want(200)
		c.Pass(time.Hour)
		wantRuns(c.Client, "kept", "ok ok")
	})
}

func TestALateRunKeepsToItsHours(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	create(c.Client, "hourly", object{"every": "1h", "activeHours": object{"start": "08:00", "end": "12:00"}})
	downFor(c, 17*time.Hour)
	wantRuns(c.Client, "hourly", "")
	c.Pass(5 * time.Hour)
	wantRuns(c.Client, "hourly", "ok-late+1")
}

func TestThreeFailedNightsAreRecordedAndReported(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Fail(503, "down"))})
	create(c.Client, "Nightly", object{"cron": "0 2 * * *"})
	c.Pass(3 * day)
	wantRuns(c.Client, "nightly", strings.TrimSpace(strings.Repeat("error ", 12)))
	wantTold(c, `"Nightly" failed`, `"Nightly" failed`, `"Nightly" failed`)
	runs := history(c.Client, "nightly")
	for i, wait := range []int64{30, 60, 300} {
		if got := (runs[i+1].TS - runs[i].TS) / 1000; got != wait || runs[i].ErrorType != "transient" || runs[i].Delivered {
			t.Errorf("attempt %+v was followed after %d s, want %d", runs[i], got, wait)
		}
	}
	if today := c.Get("/today").Body; !strings.Contains(today, `Nightly\" failed`) {
		t.Errorf("today: %s", today)
	}
	c.SetScript(nil)
	c.Pass(day)
	if job(c.Client, "nightly").LastError != "" {
		t.Error("a success did not clear the failure")
	}
}

func TestARetrySucceedsAfterARestart(t *testing.T) {
	apptest.Each(t, apptest.Options{Script: llmtest.Sequence(llmtest.Fail(503, "down"))}, func(_ *testing.T, c *apptest.Cabinet) {
		create(c.Client, "once", object{"at": "11:00"})
		c.Pass(time.Hour)
		c.SetScript(nil)
		downFor(c, time.Hour)
		wantRuns(c.Client, "once", "error ok")
		wantTold(c, "tried again", "[once] Noted.")
	})
}

func TestARunThatActedIsNotRepeated(t *testing.T) {
	send := llmtest.Call("send_message", llmtest.Args{"to": "me", "text": "The figures."})
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(send, llmtest.Fail(503, "down"))})
	create(c.Client, "once", object{"at": "11:00"})
	c.Pass(day)
	wantRuns(c.Client, "once", "error")
	wantTold(c, "The figures.", "now disabled")
}

func TestAPermanentErrorDisablesAColleaguesJobAndTellsTheOwnerNoSecret(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Fail(401, "invalid x-api-key"))})
	_, ann := c.Join("Ann", access.RoleTeam, people.Details{})
	create(ann, "Resignation", object{"every": "1h"})
	c.Pass(day)
	wantRuns(ann, "resignation", "error")
	wantTold(c, "A colleague's private schedule failed and is now disabled")
	if j := job(ann, "resignation"); j.Enabled || history(ann, "resignation")[0].ErrorType != "permanent" || strings.Contains(c.Told()[0].Text, "esignation") {
		t.Errorf("the job is %+v, and the owner was told %+v", j, c.Told())
	}
	if notices := ann.Get("/notices").Body; !strings.Contains(notices, "cabinet schedule enable resignation") {
		t.Errorf("Ann's notices: %s", notices)
	}
}

func TestAJobNeverOverlapsItself(t *testing.T) {
	release := make(chan struct{})
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Text: "Done.", Wait: release})})
	create(c.Client, "slow", object{"cron": "*/5 * * * * *"})
	for range 4 {
		c.Clock.Advance(5 * time.Second)
		_, err := c.App.Schedules.Tick(t.Context())
		must(t, err)
	}
	if again := c.Do("POST", "/api/schedules/slow/run", nil).Want(200).Object(); again["runId"] != nil || !job(c.Client, "slow").Running {
		t.Errorf("run now: %v", again)
	}
	close(release)
	c.RunDue()
	wantRuns(c.Client, "slow", "ok ok-late+2")
}

func TestAnInterruptedRunIsFinishedOnceEvenIfItsJobIsDeleted(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Stall: true}, llmtest.Text("Done."))})
	create(c.Client, "slow", object{"every": "1d"})
	c.Do("POST", "/api/schedules/slow/run", nil).Want(200)
	apptest.Until(t, "the model to be asked", func() bool { return len(c.Turns()) == 1 })
	c.Do("DELETE", "/api/schedules/slow", nil).Want(200)
	downFor(c, time.Second)
	c.Pass(2 * day)
	wantTold(c, "[slow] Done.")
	if left := rows(c, "schedules") + rows(c, "schedule_runs") + rows(c, "conversations"); left != 0 {
		t.Errorf("%d rows are left", left)
	}
}

func rows(c *apptest.Cabinet, table string) (n int) {
	must(c.T, c.App.DB.QueryRow(c.T.Context(), `SELECT COUNT(*) FROM `+table).Scan(&n))
	return n
}

func TestIsolationAndPruning(t *testing.T) {
	settings := map[string]any{"scheduler.runHistory.logRetention": 3, "scheduler.runHistory.sessionRetention": 2}
	apptest.Each(t, apptest.Options{Settings: settings}, func(t *testing.T, c *apptest.Cabinet) {
		create(c.Client, "apart", object{"every": "1h"})
		create(c.Client, "along", object{"every": "2h"}, "isolated", false)
		c.Pass(5 * time.Hour)
		var most [2]int
		for _, r := range c.Turns() {
			most[0], most[1] = max(most[0], strings.Count(r.Prompt(), "Work on apart")), max(most[1], strings.Count(r.Prompt(), "Work on along"))
		}
		wantRuns(c.Client, "apart", "ok ok ok")
		if most != [2]int{1, 2} || rows(c, "conversations") != 3 {
			t.Errorf("a prompt held %v runs of each job, and %d conversations are kept", most, rows(c, "conversations"))
		}
	})
}

func TestAPauseSkipsRoutinesAndHoldsOneOffs(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	create(c.Client, "routine", object{"every": "1h"})
	create(c.Client, "once", object{"at": "10:30"})
	c.Do("PUT", "/pause", object{"paused": true}).Want(200)
	c.Pass(90 * time.Minute)
	wantTold(c)
	c.Do("PUT", "/pause", object{"paused": false}).Want(200)
	c.Pass(time.Hour)
	wantRuns(c.Client, "routine", "skipped ok")
	wantTold(c, "once", "routine")
}

func TestARoutineFollowsItsPersonsZone(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		create(c.Client, "nine", object{"cron": "0 9 * * *"})
		c.Do("PUT", "/workspace", object{"timezone": "America/New_York"}).Want(200)
		c.Pass(time.Minute)
		if *job(c.Client, "nine").NextRun != "2026-03-02T14:00:00.000Z" {
			t.Errorf("the job is next due at %s", *job(c.Client, "nine").NextRun)
		}
	})
}

func TestReplicasRunEachInstantOnce(t *testing.T) {
	const jobs, hours = 6, 4
	a := apptest.Start(t, apptest.Options{Postgres: true})
	b := a.Replica()
	for i := range jobs {
		create(b.Client, fmt.Sprint("job ", i), object{"every": "1h"}, "reminder", i%2 == 0)
	}
	for range hours {
		a.Clock.Advance(time.Hour)
		var both sync.WaitGroup
		both.Go(func() { b.RunDue() })
		a.RunDue()
		both.Wait()
	}
	if len(a.Told()) != jobs*hours || len(a.Turns()) != jobs*hours/2 {
		t.Errorf("%d messages and %d model calls", len(a.Told()), len(a.Turns()))
	}
}
