package browser

import (
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

func TestTimesAreTheBrowsersAndSaySo(t *testing.T) {
	c := demo(t) // at 01:00 in Los Angeles
	b := open(t, c.URL)
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/Los_Angeles"})
	b.must(err)
	b.visit("/app/schedules")
	b.fill("Access token", c.Token)
	b.click("Sign in")
	b.see("Every day at 08:00 Los Angeles time", "Today, 08:00 PST")

	b.click("New schedule")
	b.fill("Name", "Call Dana")
	b.fill("What should the Executive do?", "Call Dana.")
	b.until(`named("input", "Just remind me").checked = true`)
	b.fill("When", "once")
	b.fill("Date", "2026-12-06")
	b.fill("At", "08:00")
	b.click("Create")
	b.blames("time", "That time has passed")
	b.shoot("schedule")
	b.fill("Date", "2026-12-07")
	b.click("Create")
	b.see("Once: Today, 08:00 PST")
	b.click("Run now")
	b.see("Done", "Pause")
	b.click("Edit")
	b.fill("At", "15:00")
	b.click("Save")
	b.see("Once: Today, 15:00 PST")

	b.click("Settings")
	b.fill("The company’s time zone", "America/New_York")
	b.click("Save the company’s zone")
	b.see("takes your time to be 04:00")
	b.shoot("settings")
}

func TestAnUnusualScheduleIsToldInWordsAndItsTimeChanged(t *testing.T) {
	c := demo(t)
	for name, when := range map[string]apptest.Object{"Pipeline": {"cron": "30 8 * * MON,THU"}, "Risks": {"every": "4h"}} {
		c.Do(http.MethodPost, "/api/schedules", apptest.Object{"name": name, "prompt": "Look.", "schedule": when}).Want(http.StatusCreated)
	}
	b := signedIn(t, c.Client)
	b.visit("/app/schedules/pipeline")
	b.see("Every Monday and Thursday at 08:30")
	b.click("Edit")
	b.fill("At", "10:15")
	b.click("Save")
	b.see("Every Monday and Thursday at 10:15")

	b.visit("/app/schedules/risks")
	b.click("Edit")
	b.until(`named("select", "When") && !named("input", "At")`)
	b.fill("Name", "Risk watch")
	b.click("Save")
	b.see("Risk watch", "Every 4 hours")
}
