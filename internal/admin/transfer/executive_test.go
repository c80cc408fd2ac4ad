package transfer_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// The tables lack some of the columns that later versions added.
const episodic = `
CREATE TABLE people (id INTEGER PRIMARY KEY, full_name, role, is_principal, department_slugs_json, email, telegram_chat_id, preferred_channel, reports_to_person_id, archived, created_at, kind);
INSERT INTO people VALUES (1, 'Ada Obi', 'Controller', 0, '["hr"]', 'ada@example.com', NULL, 'any', 2, 0, '2025-01-01T00:00:00', 'team'),
	(2, 'Mo Lind', 'CEO', 1, '[]', 'mo@example.com', '4242', 'telegram', NULL, 0, '2025-01-01T00:00:00', 'team'),
	(3, 'Typo', '', 0, '[]', 'not an address', NULL, 'any', NULL, 0, '2025-01-01T00:00:00', 'contact');
CREATE TABLE person_authority_scope (id, person_id, scope_token);
INSERT INTO person_authority_scope VALUES (1, 1, 'spend_lt_2k');
CREATE TABLE departments (slug, title, specialist_key, charter_mission, authority_level, head_person_id, budget_usd REAL);
INSERT INTO departments VALUES ('hr', 'Crew', 'chro', 'Hire well.', 'propose_only', 1, 1500000.0);
CREATE TABLE department_okrs (id, department_slug, quarter, key_result, target, current, status);
INSERT INTO department_okrs VALUES (1, 'hr', '2026-Q1', 'Hire two welders', '2', '1', 'at_risk');
CREATE TABLE decisions (id, timestamp, domain, summary, rationale, outcome);
INSERT INTO decisions VALUES (1, '2025-11-03T09:30:00.123456+00:00', 'finance', 'Lease the crane.', 'Cash is short.', NULL);
CREATE TABLE initiatives (id, title, status, created_at, updated_at, summary);
INSERT INTO initiatives VALUES (1, 'Second dock', 'planned', '2025-10-01 08:00:00', '2025-10-02 08:00:00', '');
CREATE TABLE advice_given (id, timestamp, domain, query_summary, advice_summary);
INSERT INTO advice_given VALUES (1, '2025-11-04T09:30:00', 'legal', 'Sign it?', 'Cap the liability.');
CREATE TABLE sessions (session_id, title, created_at, caller_person_id);
INSERT INTO sessions VALUES ('s-1', 'Cranes', '2025-11-03T09:00:00', NULL), ('s-2', 'My raise', '2025-11-03T09:00:00', 1), ('s-3', 'Lost', '2025-11-03T09:00:00', 3);
CREATE TABLE chat_messages (id, session_id, role, content, created_at, feedback);
INSERT INTO chat_messages VALUES (1, 's-1', 'user', 'Buy or lease?', '2025-11-03T09:00:00', NULL), (2, 's-1', 'assistant', 'Lease.', '2025-11-03T09:01:00', 'up'),
	(3, 's-2', 'user', 'How do I ask?', '2025-11-03T09:00:00', NULL);
CREATE TABLE scheduled_actions (id, created_at, run_at, channel, channel_ref, intent_text, status, kind);
INSERT INTO scheduled_actions VALUES (5, '2026-03-01T00:00:00', '2026-04-01T09:00:00+00:00', 'slack_dm', 'U1', 'Chase the yard.', 'pending', 'ad_hoc'),
	(6, '2026-03-01T00:00:00', '2026-04-02T09:00:00+00:00', 'email', 'ada@example.com', 'Never mind.', 'cancelled', 'ad_hoc'),
	(7, '2026-03-01T00:00:00', '2026-03-03T08:00:00+00:00', '__internal__', '', 'Brief.', 'pending', 'principal_brief_morning');
CREATE TABLE alerts (id, external_id, source, severity, headline, body, topic_tags, status, created_at);
INSERT INTO alerts VALUES (1, 'm1', 'email', 'high', 'Steel is late', 'Two weeks.', '["supply"]', 'unread', '2026-03-01T00:00:00');
CREATE TABLE user_preferences (id, severity_threshold, quiet_hours_start, quiet_hours_end, quiet_hours_tz, channels_enabled);
INSERT INTO user_preferences VALUES (1, 'high', '22:00', '07:00', 'UTC', 'web,slack_dm,persisted');
CREATE TABLE workflow_runs (run_id, workflow_name, title, status, inputs, artifact, created_at);
INSERT INTO workflow_runs VALUES ('r1', 'board_prep', 'Autumn board', 'done', '{"quarter": 3}', '# Autumn', '2025-10-01T00:00:00');
CREATE TABLE audit_log (id, summary);
INSERT INTO audit_log VALUES (1, 'A turn');`

func TestOpenExecutiveMovesIn(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), files{
		"company/profile.yaml": "company:\n  name: Lind Boats\n", "company/docs/terms.md": "Hulls carry a warranty.",
		"company/docs/plan.xlsx": "PK\x03\x04 cut short", "chroma_db/chroma.sqlite3": "vectors",
	})
	sqlite(t, dir, "episodic_memory.db", episodic)
	apptest.Each(t, apptest.Options{Settings: map[string]any{"alerts.enabled": true, "briefs.enabled": false}}, func(t *testing.T, c *apptest.Cabinet) {
		rehearsed := moveIn(t, c, dir, true)
		equal(t, "the profile after a dry run", read(t, c.Home)["company/profile.yaml"], "")
		report := moveIn(t, c, dir, false)
		equal(t, "the dry run", moved(rehearsed), moved(report))
		equal(t, "left out", leftOut(report), "chroma_db, company/docs/plan.xlsx, conversation s-3, episodic_memory.db: audit_log, person 3 (Typo), "+
			"scheduled briefs, cadences, scans and workflow timers (1)")
		equal(t, "a repeat", moved(moveIn(t, c, dir, false)), "")

		owner, err := c.App.People.ByEmail(t.Context(), "mo@example.com")
		must(t, err)
		equal(t, "the owner", owner.ID, c.Owner.ID)
		for path, wanted := range map[string][]string{
			"/people":                     {"Mo Lind", "spend_lt_2k", `"reports_to_person_id":1`},
			"/company-profile":            {"Lind Boats"},
			"/departments/hr":             {"Crew", "Hire two welders", "1500000", `"head_person_id":2`},
			"/memories/decisions":         {"Lease the crane.", "Cash is short.", "2025-11-03T09:30:00"},
			"/memories/initiatives":       {"Second dock", "planned"},
			"/memories/advice":            {"Cap the liability."},
			"/sessions/s-1/messages":      {"Buy or lease?", `"feedback":"up"`},
			"/scheduled":                  {"Chase the yard.", "2026-04-01T09:00:00"},
			"/scheduled?status=cancelled": {"Never mind."},
			"/alerts":                     {"Steel is late", `"waiting":0`},
			"/alerts/preferences":         {"22:00", "slack_dm"},
			"/workflows/runs/r1":          {"# Autumn"},
			"/search?q=hulls":             {"terms.md"},
		} {
			holds(t, c.Get(path).Body, wanted...)
		}
		c.Do("GET", "/sessions/s-2/messages", nil).Want(404)
		holds(t, c.Do("GET", "/sessions/s-2/messages", nil, "x-caller-email", "ada@example.com").Body, "How do I ask?")
		equal(t, "the answer", c.Ask("s-1", "Why?").Text, "Noted.")
		holds(t, c.Turns()[0].Prompt(), "Buy or lease?")
	})
}
