package plain_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func TestANoticeNamesItsSettingByLabelAndLeavesOutTheTerminal(t *testing.T) {
	for notice, want := range map[fault.Notice]string{
		{Cause: "{setting} must be at least 0.", Setting: "budget.dailyUsd"}:                                                              "The daily budget must be at least 0.",
		{Cause: "It is off ({setting}).", Setting: "alerts.enabled"}:                                                                      "It is off (the setting “alerts enabled”).",
		{Cause: "Refused.", Remedy: "Check {setting}.", Setting: "channels.slack.botToken", Terminal: "Its variable is SLACK_BOT_TOKEN."}: "Refused. Check Slack’s bot token.",
		{Cause: `q3_plan.pdf from ana_ruiz@acme.example has no sheet "cash_flow"`}:                                                        `q3_plan.pdf from ana_ruiz@acme.example has no sheet "cash_flow"`,
		{Cause: "budget.xlsx is over the budget."}:                                                                                        "budget.xlsx is over the budget.",
	} {
		if got := plain.Notice(notice); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAFormulaReadsAsOnPaper(t *testing.T) {
	for formula, want := range map[string]string{
		"18000 * 78%":                     "18,000 × 78%",
		"(cash - one_off) / new_burn":     "(Cash − One off) ÷ New burn",
		"add_months(2026-03-01, 2) ** 2":  "add months(2026-03-01, 2) ^ 2",
		"npv(0.0825, [-120000, 5k, 1e6])": "npv(0.0825, [-120,000, 5k, 1e6])",
	} {
		if got := plain.Formula(formula); got != want {
			t.Errorf("%s reads %s, want %s", formula, got, want)
		}
	}
}
