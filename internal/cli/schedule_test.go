package cli

import (
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestSchedulesAndTodayWorkWithoutAServer(t *testing.T) {
	u := newUser(t, llmtest.Sequence(llmtest.Text("Cash is fine.")))
	u.run("today").want(t, 0, "Nothing needs your attention")
	u.run("schedule", "create", "Check the cash", "--name", "Cash", "--every", "4h", "--timezone", "Asia/Tokyo").want(t, 0, "Asia/Tokyo", "a month")
	u.run("schedule", "create", "Check", "--cron", "often").want(t, 1, "schedule.cron")
	u.run("schedule", "run", "cash").want(t, 0, "Cash is fine.")
	u.run("schedule", "history", "cash").want(t, 0, "JST", "$0.0", "Cash is fine.")
	u.run("today").want(t, 0, "Scheduled", "- Cash (")
	u.run("schedule", "disable", "cash").want(t, 0, "Disabled")
	u.run("schedule", "run", "cash").want(t, 1, "disabled")
	u.run("schedule").want(t, 0, "every 4 hours", "paused")
	u.run("schedule", "delete", "cash").want(t, 0, "Deleted")
}
