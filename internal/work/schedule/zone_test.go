package schedule_test

import (
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func TestTheFirstBrowsersZoneRulesRemindersAndTheBudgetsDay(t *testing.T) {
	morningInLosAngeles := time.Date(2026, time.March, 2, 18, 25, 0, 0, time.UTC)
	apptest.Each(t, apptest.Options{Now: morningInLosAngeles}, func(t *testing.T, c *apptest.Cabinet) {
		tell := func(who apptest.Client, zone string) any {
			return who.Do("POST", "/people/me/browser-zone", object{"timezone": zone}).Want(200).Object()["timezone"]
		}
		_, tam := c.Join("Tam", access.RoleTeam, people.Details{})
		got := [3]any{tell(tam, "Asia/Tokyo"), tell(c.Client, "America/Los_Angeles"), tell(c.Client, "Europe/Berlin")}
		if got != [3]any{"Asia/Tokyo", "America/Los_Angeles", "America/Los_Angeles"} {
			t.Errorf("a colleague, the owner and the owner's second browser are in %v", got)
		}
		call := object{"name": "Call", "prompt": "Call Dana", "reminder": true, "schedule": object{"at": "2026-03-02T15:00"}}
		apptest.Holds(t, c.Do("POST", "/api/schedules", call).Want(201).Body, "2026-03-02T23:00:00", "America/Los_Angeles")
		status, err := c.App.Models.Spend.Status(t.Context())
		if midnight := time.Date(2026, time.March, 3, 8, 0, 0, 0, time.UTC); err != nil || !status.Day.ResetsAt.Equal(midnight) {
			t.Errorf("the budget's day ends at %v (%v)", status.Day.ResetsAt, err)
		}
	})
}

func TestAReminderIsNotUsedUpBeforeItsTime(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	call := object{"name": "Call", "prompt": "Call Dana", "reminder": true, "schedule": object{"at": "2026-03-01T15:00"}}
	apptest.Holds(t, c.Do("POST", "/api/schedules", call).Want(400).Body, "has passed")
	c.Do("POST", "/scheduled", object{"intent_text": "Call Dana", "run_at": "2026-03-01T15:00"}).Want(400)

	call["schedule"] = object{"at": "2026-03-02T15:00"}
	c.Do("POST", "/api/schedules", call).Want(201)
	c.Do("PATCH", "/api/schedules/call", object{"schedule": object{"at": "2026-03-02T09:00"}}).Want(400)
	c.Do("POST", "/api/schedules/call/run", nil).Want(200)
	apptest.Holds(t, c.Get("/api/schedules/call").Body, `"enabled":true`, "2026-03-02T15:00:00")
	c.Pass(6 * time.Hour)
	if told := c.Told(); len(told) != 2 {
		t.Errorf("want one reminder at once and one at its time, got %v", told)
	}
	c.Do("PATCH", "/api/schedules/call", object{"name": "Called"}).Want(200)
}
