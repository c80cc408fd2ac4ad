package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

const twoSteps = `
title: Secret plan
steps:
  - {id: draft, title: Draft it, prompt: Draft.}
`

func TestTodayAccountsForEveryMessageAndAFailedRun(t *testing.T) {
	for name, postgres := range map[string]bool{"sqlite": false, "postgres": true} {
		t.Run(name, func(t *testing.T) {
			c := demoOn(t, postgres)
			remind := func(name, text string) {
				body := apptest.Object{"name": name, "prompt": text, "reminder": true, "schedule": apptest.Object{"at": "in 1 minute"}}
				c.Do(http.MethodPost, "/api/schedules", body).Want(http.StatusCreated)
			}
			for i := range 24 {
				remind(fmt.Sprint("Call ", i), "Call them.")
			}
			c.Pass(2 * time.Minute)
			remind("Morning brief", "Brief the night shift.")
			remind("Pack", strings.Repeat("A long paragraph of the pack.\n\n", 100)+"The last word.")
			c.Pass(2 * time.Minute)
			c.Do(http.MethodPost, "/api/schedules/brief-morning/run", nil).Want(http.StatusOK)
			c.Settle()
			c.Write("workflows/secret_plan.yaml", twoSteps)
			c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Fail(http.StatusBadRequest, "no") })
			c.Stream(http.MethodPost, "/workflows/secret_plan/runs", apptest.Object{}).Finish()
			apptest.Holds(t, c.Get("/today").Body, "Secret plan did not finish")
			apptest.Holds(t, c.Get("/app").Body, "Brief the night shift", "All 26 unread messages", "!The last word")
			if postgres {
				return
			}

			b := signedIn(t, c.Client)
			b.see("Secret plan", "Failed")
			b.until(`all("#news h2").map(words).slice(-2).join() === "Alerts,Messages for you"`)
			b.shoot("today")
			b.click("Read all of it")
			b.see("The last word.")
			b.click("Messages")
			b.see("1–20 of 26")
			b.click("Mark all as read")
			b.see("Nothing unread")
		})
	}
}

func TestTheOwnerResumesAColleaguesRunOnceTheDayHasRoom(t *testing.T) {
	c := demo(t)
	c.Write("workflows/secret_plan.yaml", twoSteps)
	c.Settle()
	c.SetScript(dear)
	set(c, "budget.dailyUsd", 1)
	_, tam := c.Join("Tam Reyes", access.RoleTeam, people.Details{})
	run := tam.Stream(http.MethodPost, "/workflows/secret_plan/runs", apptest.Object{}).Finish().Frames[0]["run_id"].(string)
	c.Settle()
	told := len(c.Told())
	refused := c.Do(http.MethodPost, "/workflows/runs/"+run[:8]+"/resume", nil).Want(http.StatusConflict)
	apptest.Holds(t, refused.Body, "budget.dailyUsd")
	apptest.Holds(t, tam.Get("/app/workflows/runs/"+run).Body, "The owner has been told")
	apptest.Holds(t, c.Get("/app").Body+c.Get("/today").Body, "!Secret plan")

	b := signedIn(t, c.Client)
	b.visit("/app/workflows/runs/" + run)
	b.see("A private run by Tam Reyes")
	b.shoot("paused")
	b.click("Raise the daily budget first")
	b.fill("A day", "20")
	b.click("Save")
	b.see("of $20.00")
	b.click("Today")
	b.click("Let it spend more")
	b.lose("A private run by Tam Reyes")
	apptest.Until(t, "the run", func() bool { return tam.Get("/workflows/runs/" + run).Object()["status"] == "done" })
	if now := len(c.Told()); now != told {
		t.Errorf("the owner had %d messages, and now has %d", told, now)
	}
}

func TestTodayHasTheMeetingsAndSaysWhenTheCalendarFails(t *testing.T) {
	c, calendar := demo(t), synctest.NewCalendar(t)
	calendar.Put(0, "Halden renewal <b>call</b>")
	for key, value := range calendar.Settings("work") {
		if err := c.App.Config.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	promise := memory.Memory{Kind: memory.Commitment, Summary: "Send Halden the uptime report", Label: access.PrivateTo(c.Owner.ID)}
	if _, err := c.App.Memory.Save(t.Context(), c.Owner.Clearance(), promise); err != nil {
		t.Fatal(err)
	}
	c.Do(http.MethodPost, "/sync/work", nil).Want(http.StatusOK)
	calendar.Revoke(true)
	c.Do(http.MethodPost, "/sync/work", nil).Want(http.StatusOK)

	b := signedIn(t, c.Client)
	b.see("Halden renewal <b>call</b>", "Send Halden the uptime report", "meetings may be missing")
	b.shoot("meetings")
	b.click("Your calendar work")
	b.see("has nothing at the address")
}
