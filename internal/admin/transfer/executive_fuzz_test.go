package transfer_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/admin/transfer"
	"github.com/cabinet/cabinet/internal/app/apptest"
)

// oldRows has a sound row of each table, as its name, its columns and their values. A # is a number that is new each time.
var oldRows = [][3]string{
	{"people", "id,full_name,role,is_principal,department_slugs_json,email,telegram_chat_id,preferred_channel,reports_to_person_id,archived,created_at,kind,response_sla_hours,on_leave_until",
		`#|Ada|CFO|0|["hr"]|ada#@example.com|4#|any|#|0|2025-01-01T00:00:00|team|4|2026-01-02T00:00`},
	{"departments", "slug,title,specialist_key,charter_mission,charter_scope_json,authority_level,budget_usd,headcount,cadences_json,watched_entities_json",
		`d#|Crew #|chro|Hire.|["a"]|propose_only|1.5e6|3|{"weekly":"x"}|["Acme"]`},
	{"department_goals", "id,department_slug,period_type,period_value,key_result,target,current,status", `#|hr|quarter|2026-Q1|Hire #|2|1|at_risk`},
	{"decisions", "id,timestamp,domain,department,summary,rationale,outcome,tags", `#|2025-11-03T09:30:00.12+00:00|finance|hr|Lease #.|Cash.|Done|a,b`},
	{"initiatives", "id,title,status,created_at,updated_at,summary", `#|Dock #|planned|2025-10-01 08:00:00|1760000000000|Big`},
	{"advice_given", "id,timestamp,domain,query_summary,advice_summary", `#|2025-11-04|legal|Sign #?|Cap it.`},
	{"chat_messages", "id,session_id,role,content,created_at,feedback,stopped,sender_surface", `#|s-#|user|Buy?|2025-11-03T09:00|up|0|email`},
	{"scheduled_actions", "id,created_at,run_at,channel,channel_ref,intent_text,status,kind,originating_session_id,last_error",
		`#|2026-03-01|2036-04-01T09:00:00+00:00|slack_dm|U1|Chase.|pending|ad_hoc|s-1|Late`},
	{"alerts", "id,external_id,source,severity,headline,body,topic_tags,status,created_at,dedup_key,occurrence_count,snoozed_until,archived_at",
		`#|m#|email|high|Steel|Late.|["supply"]|unread|2026-03-01|k#|2|2026-03-02|`},
	{"mute_topics", "id,pattern", `#|steel`},
	{"workflow_runs", "run_id,workflow_name,title,inputs,artifact,created_at,updated_at", `r#|board_prep|Autumn|{"quarter": 3}|Text|2025-10-01|2025-10-02`},
}

// FuzzExecutiveRow checks that whatever a row holds, it is imported or named as left out, and never stops the import.
func FuzzExecutiveRow(f *testing.F) {
	old, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = old.Close() })
	old.SetMaxOpenConns(1)
	for i, table := range oldRows {
		f.Add(uint8(i), table[2])
		if _, err := old.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", table[0], table[1])); err != nil {
			f.Fatal(err)
		}
	}
	c, number := apptest.Start(f, apptest.Options{}), 0
	f.Fuzz(func(t *testing.T, which uint8, row string) {
		table := oldRows[int(which)%len(oldRows)]
		number++
		values := make([]any, 1+strings.Count(table[1], ","))
		for i, value := range strings.SplitN(strings.ReplaceAll(row, "#", fmt.Sprint(number)), "|", len(values)) {
			values[i] = value
		}
		_, err := old.Exec(fmt.Sprintf("REPLACE INTO %s (rowid, %s) VALUES (1%s)", table[0], table[1], strings.Repeat(", ?", len(values))), values...)
		must(t, err)
		report, err := transfer.ImportTables(t.Context(), c.App, old, table[0])
		must(t, err)
		if len(report.Counts)+len(report.LeftOut) == 0 {
			t.Fatal("the row was passed over in silence")
		}
	})
}
