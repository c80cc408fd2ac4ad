package schedule_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

func TestARefusedJobIsNotSaved(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		for want, change := range map[string]object{
			"schedule.cron": {"schedule": object{"cron": "99 * * * *"}}, "no time that will come": {"schedule": object{"cron": "0 0 30 2 *"}},
			"schedule.every": {"schedule": object{"every": 5}}, "exactly one": {"schedule": nil}, "name": {"name": " "}, "prompt": {"prompt": ""},
			"not text": {"prompt": "a\x00"}, "agent": {"agent": "nobody"}, "channel": {"channel": "pigeon"}, "user": {"user": "no\x00body"},
		} {
			body := object{"name": "x", "prompt": "x", "schedule": object{"every": "1h"}}
			maps.Copy(body, change)
			if got := fmt.Sprint(c.Do("POST", "/api/schedules", body).Want(400).Object()["error"]); !strings.Contains(got, want) {
				t.Errorf("%v: %s", change, got)
			}
		}
		c.Do("POST", "/api/schedules", "[1]").Want(400)
		c.Do("GET", "/api/schedules/a%00%ff", nil).Want(404)
		if rows(c, "schedules") != 0 {
			t.Error("a refused job was saved")
		}
	})
}

func TestJobsAreNamedChangedAndKeptPrivate(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		for _, name := range []string{"Cash: Check!", "cash check", "Heartbeat executive", "日報"} {
			create(c.Client, name, object{"every": "1h"})
		}
		for _, id := range []string{"cash-check-2", "job-heartbeat-executive", fmt.Sprint("job-", c.Clock.Now().UnixMilli())} {
			job(c.Client, id)
		}
		c.Do("PATCH", "/api/schedules/cash-check", object{"prompt": "Other", "schedule": object{"cron": "bad"}}).Want(400)
		c.Do("PATCH", "/api/schedules/cash-check", object{"name": "Cash", "schedule": object{"every": "2h"}}).Want(200)
		j := job(c.Client, "cash-check")
		if got := fmt.Sprintln(j.Name, j.Prompt, *j.NextRun, j.User, j.CreatedBy, j.Isolated); got != "Cash Work on Cash: Check! 2026-03-02T12:00:00.000Z owner api true\n" {
			t.Errorf("the job is %s", got)
		}
		c.Do("POST", "/api/schedules/cash-check/disable", nil).Want(200)
		c.Do("POST", "/api/schedules/cash-check/run", nil).Want(200)
		c.Pass(2 * time.Hour)
		c.Do("PATCH", "/api/schedules/cash-check", object{"enabled": true}).Want(200)
		c.RunDue()
		wantRuns(c.Client, "cash-check", "")

		_, lead := c.Join("Lee", access.RoleLeadership, people.Details{})
		for _, route := range []string{"GET ", "GET /history", "DELETE ", "POST /run", "POST /disable"} {
			method, path, _ := strings.Cut(route, " ")
			lead.Do(method, "/api/schedules/cash-check"+path, nil).Want(404)
		}
		lead.Do("POST", "/api/schedules", object{"name": "x", "prompt": "x", "schedule": object{"every": "1h"}, "user": "owner"}).Want(403)
		if got := lead.Get("/api/schedules").Body + lead.Get("/scheduled?status=all").Body + lead.Get("/today").Body; strings.Contains(got, "ash") {
			t.Errorf("a colleague sees %s", got)
		}
	})
}

func TestScheduledActions(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	later := c.Do("POST", "/scheduled", object{"intent_text": "Later", "run_at": "2026-03-04T09:00:00+00:00"}).Want(201).Object()
	c.Do("POST", "/scheduled", object{"title": "Soon", "prompt": "Sooner", "scheduled_for": "2026-03-03T09:00"}).Want(201)
	if list := c.Get("/scheduled").List(); len(list) != 2 || list[0]["intent_text"] != "Sooner" || list[1]["run_at"] != "2026-03-04T09:00:00.000000+00:00" {
		t.Errorf("pending: %v", list)
	}
	for _, query := range []string{"status=odd", "limit=0", "limit=1001", "limit=x", "order=up"} {
		c.Do("GET", "/scheduled?"+query, nil).Want(400)
	}
	path := fmt.Sprint("/scheduled/", later["id"])
	c.Do("DELETE", path, nil).Want(200)
	c.Do("DELETE", path, nil).Want(409)
	c.Do("DELETE", "/scheduled/99", nil).Want(404)
	c.Pass(3 * day)
	wantTold(c, "[Soon] Noted.")
	if list := c.Get("/scheduled?status=all&order=desc").List(); list[0]["status"] != "cancelled" || list[1]["status"] != "done" {
		t.Errorf("all: %v", list)
	}
}

func TestAnImportedJobKeepsItsIDAndState(t *testing.T) {
	c, ctx := apptest.Start(t, apptest.Options{}), t.Context()
	add := func(tx *db.Tx) error {
		j, err := c.App.Schedules.Import(ctx, tx, c.Owner, schedule.Job{Slug: "old-7", Name: "Old", Prompt: "x", State: schedule.Paused, When: schedule.When{Every: "1m"}})
		if err != nil {
			return err
		}
		return c.App.Schedules.ImportRun(ctx, tx, schedule.Run{JobID: j.ID, Status: schedule.Failed, Note: fault.Say("timeout")})
	}
	must(t, c.App.DB.Write(ctx, add))
	c.Pass(day)
	wantRuns(c.Client, "old-7", "error")
	if !errors.Is(c.App.DB.Write(ctx, add), fault.ErrConflict) {
		t.Error("the same id was imported twice")
	}
}
