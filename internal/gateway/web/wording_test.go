package web_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
)

func TestTheAuditPageNamesChangedSettingsByTheirLabels(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Do(http.MethodPatch, "/settings", apptest.Object{"budget.dailyUsd": 30, "budget.turnUsd": 2}).Want(http.StatusOK)
	apptest.Holds(t, c.Get("/app/audit").Body, "Changed the daily budget, the budget for one answer", "!dailyUsd")
}

func TestTodayMarksWhatIsOverdueByItsDateAndNotItsWords(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload("plan.txt", "We sell route planning.").Want(http.StatusOK)
	c.Ask("s", "Hello") // an unused workspace has no Today yet
	for days, owner := range map[int]string{-2: "Ben", 2: "The overdue accounts team"} {
		due := c.App.Clock.Now().AddDate(0, 0, days).Format("2006-01-02")
		body := apptest.Object{"summary": "Call the bank", "owner": owner, "due_date": due}
		c.Do(http.MethodPost, "/memories/commitments", body)
	}
	page := c.Get("/app").Body
	apptest.Holds(t, page, `class="late">Ben, overdue`, "The overdue accounts team")
	if late := strings.Count(page, `class="late"`); late != 1 {
		t.Errorf("%d items are marked late, want 1", late)
	}
}

func TestADecisionsPageShowsEachRemarkByItsSubject(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	var made struct{ ID int64 }
	c.Do(http.MethodPost, "/memories/decisions", apptest.Object{"summary": "Hire two engineers"}).Into(&made)
	c.App.Memory.SetFooting(func(_ context.Context, _ access.Clearance, all []memory.Memory) error {
		for i := range all {
			all[i].Remarks = []memory.Remark{
				{About: memory.AboutReopening, Text: "Think again."},
				{About: memory.AboutCondition, Text: "Listed with the conditions."},
				{Text: "Conditions have changed."},
			}
		}
		return nil
	})
	page := c.Get(fmt.Sprint("/app/decisions/decisions/", made.ID)).Body
	apptest.Holds(t, page, `class="notice warn"`, "Think again.", "Conditions have changed.", "!Listed with the conditions.")
}
