package plain_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
)

func TestMessagesLoseInternalNamesAndKeepPeoplesOwn(t *testing.T) {
	for exact, want := range map[string]string{
		"If this keeps happening, set fastModel to a more capable model.": "If this keeps happening, set the model for titles and summaries to a more capable model.",
		"budget.dailyUsd must be at least 0.":                             "The daily budget must be at least 0.",
		"Check SLACK_BOT_TOKEN (xoxb-).":                                  "Check Slack’s bot token (xoxb-).",
		"Triage is switched off (alerts.enabled).":                        "Alert screening is switched off (the setting “alerts enabled”).",
		"anthropic/claude-opus-5-5 declined to answer.":                   "Claude Opus 5.5 declined to answer.",
		"A goal needs a key_result.":                                      "A goal needs a key result.",
		`q3_plan.pdf from ana_ruiz@acme.example has no sheet "cash_flow"`: `q3_plan.pdf from ana_ruiz@acme.example has no sheet "cash_flow"`,
		"budget.xlsx is over the budget.":                                 "budget.xlsx is over the budget.",
	} {
		if got := plain.Message(exact); got != want {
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
