//go:build linux

package torture

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/test/rig"
)

// unfinished lists what must come to an end by itself once the faults stop.
var unfinished = []string{
	`turns WHERE finished_at = 0`,
	`conversations WHERE active_turn <> 0`,
	`inbound WHERE message <> ''`,
	`outbox WHERE status IN ('pending', 'sending')`,
	`effects WHERE status IN ('held', 'approved', 'running')`,
	`schedule_runs WHERE status = 'running'`,
	`schedules WHERE slug LIKE 'job%' AND id NOT IN (SELECT job_id FROM schedule_runs)`,
	`workflow_runs WHERE status = 'running'`,
	`river_job WHERE state = 'running'`,
}

func (c *cluster) check() {
	c.must(c.post("/api/schedules/tick/disable", nil, nil))
	c.drain()
	c.checkMessages()
	c.checkEffects()
	c.checkJobs()
	c.checkRuns()
	// The fake model fails the test when it is sent an invalid transcript.
	client := apptest.Client{T: c, URL: c.servers[0].URL, Token: rig.Token}
	for _, id := range c.column(`SELECT id FROM conversations WHERE id LIKE 'talk%' OR id LIKE 'act%'`) {
		if answer := client.Ask(id, "chat_a"); answer.Text != "Answer to chat_a." {
			c.Errorf("conversation %s cannot go on: %v", id, answer.Frames)
		}
	}
	client.Do(http.MethodGet, "/ready", nil).Want(http.StatusOK)
	c.drain()
	c.checkSpend()
	c.none("jobs were given up", `SELECT kind FROM river_job WHERE state = 'discarded'`)
	for _, table := range []string{"turns", "outbox", "effects", "schedule_runs", "workflow_runs"} {
		c.Log(table, c.column(`SELECT COUNT(*) || ' ' || status FROM `+table+` GROUP BY status ORDER BY status`))
	}
	c.Log("turns failed because:", strings.Join(c.column(`SELECT COUNT(*) || ' ' || SUBSTR(outcome, 1, 90) FROM turns WHERE status = 'failed' GROUP BY SUBSTR(outcome, 1, 90) ORDER BY COUNT(*) DESC LIMIT 5`), "\n"))
}

// drain waits for the work to end, for as long as it makes headway.
func (c *cluster) drain() {
	var left, before []string
	for since := time.Now(); time.Since(since) < 90*time.Second; time.Sleep(200 * time.Millisecond) {
		c.approve()
		c.busy.Wait()
		before, left = left, nil
		for _, rows := range unfinished {
			if n := c.count(`SELECT COUNT(*) FROM ` + rows); n > 0 {
				left = append(left, fmt.Sprint(n, " ", rows))
			}
		}
		if left == nil && before == nil && time.Since(since) > time.Second {
			return
		} else if !slices.Equal(left, before) {
			since = time.Now()
		}
	}
	c.Log(c.column(`SELECT conversation_id || ' ' || status || ' ' || input FROM turns WHERE finished_at = 0 LIMIT 10`))
	c.Fatalf("work is stuck: %q\njobs: %q", left, c.column(`SELECT kind || ' ' || CAST(state AS TEXT) || ' ' || attempt FROM river_job WHERE finalized_at IS NULL`))
}

func (c *cluster) none(what, query string) {
	c.Helper()
	if found := c.column(query); len(found) > 0 {
		c.Errorf("%s: %q", what, found)
	}
}

func (c *cluster) missing(kind, query string) {
	c.Helper()
	have := c.column(query)
	c.Logf("%d acknowledged: %s", len(c.accepted[kind]), kind)
	for _, name := range c.accepted[kind] {
		if !slices.Contains(have, name) {
			c.Errorf("the %s %s was acknowledged and is lost", kind, name)
		}
	}
	if len(c.accepted[kind]) == 0 && *kills >= 100 {
		c.Errorf("no %s was ever acknowledged", kind)
	}
}

func (c *cluster) checkMessages() {
	const messages = `turns t JOIN conversations c ON c.id = t.conversation_id WHERE c.parent_id = '' AND (input LIKE 'chat%' OR input LIKE 'hook%' OR input LIKE 'consult%' OR input LIKE 'effect%')`
	c.missing("message", `SELECT input FROM `+messages)
	c.none("messages have two turns", `SELECT input FROM `+messages+` GROUP BY input HAVING COUNT(*) > 1`)
	c.none("messages have neither their answer nor a visible failure", `SELECT input || ': ' || status || ' ' || answer FROM `+messages+`
		AND NOT (status = 'done' AND (answer = 'Answer to ' || input || '.' OR input LIKE 'effect%' OR input LIKE 'consult%' AND answer LIKE 'Answer to %')
		OR status = 'failed' AND outcome LIKE '%"error":{%"cause":"_%')`)
	c.none("webhook messages have no reply, or two", `SELECT input FROM `+messages+` AND input LIKE 'hook%' AND t.id NOT IN (SELECT turn_id FROM outbox GROUP BY turn_id HAVING COUNT(*) = 1)`)
	sent := c.column(`SELECT t.input FROM turns t JOIN outbox o ON o.turn_id = t.id WHERE t.input LIKE 'hook%' AND t.status = 'done' AND o.status = 'sent'`)
	for _, name := range c.column(`SELECT input FROM turns WHERE input LIKE 'hook%'`) {
		if n := channeltest.Count(c.telegram, "Answer to "+name+"."); n > 1 || n == 0 && slices.Contains(sent, name) {
			c.Errorf("the answer to %s arrived %d times", name, n)
		}
	}
}

func (c *cluster) checkEffects() {
	c.missing("approval", `SELECT id FROM effects WHERE decided_by <> 0`)
	if ids := slices.Sorted(slices.Values(c.accepted["approval"])); len(ids) != len(slices.Compact(slices.Clone(ids))) {
		c.Errorf("an approval was accepted twice: %v", ids)
	}
	for _, effect := range c.column(`SELECT status || ' ' || input FROM effects`) {
		name := marker.FindString(effect)
		once, _ := filepath.Glob(filepath.Join(c.Home, "files", name))
		again, _ := filepath.Glob(filepath.Join(c.Home, "files", name+".~*"))
		if len(again) > 0 || strings.HasPrefix(effect, "done") && len(once) == 0 {
			c.Errorf("the effect %s happened %d times", effect, len(once)+len(again))
		}
	}
}

func (c *cluster) checkJobs() {
	c.missing("job", `SELECT prompt FROM schedules s JOIN schedule_runs r ON r.job_id = s.id GROUP BY prompt HAVING COUNT(*) = 1`)
	c.none("jobs were answered twice", `SELECT answer FROM turns WHERE status = 'done' AND answer LIKE 'Answer to job%' GROUP BY answer HAVING COUNT(*) > 1`)
	c.none("the routine's instants have gaps or overlaps after", `SELECT due_at FROM (
		SELECT r.due_at, folded, LEAD(r.due_at) OVER (ORDER BY r.due_at) AS following FROM schedule_runs r JOIN schedules s ON s.id = r.job_id WHERE s.slug = 'tick'
		) runs WHERE following <> due_at + 2000 * (1 + folded)`)
}

func (c *cluster) checkRuns() {
	c.missing("run", `SELECT id FROM workflow_runs WHERE status = 'error' AND error <> '' OR status = 'done' AND id IN (SELECT id FROM deliverables)`)
	c.none("steps were answered twice", `SELECT owner_number FROM turns t JOIN workflow_steps s ON s.conversation_id = t.conversation_id
		WHERE t.status = 'done' GROUP BY s.id, owner_number HAVING COUNT(*) > 1`)
}

func (c *cluster) checkSpend() {
	c.none("spend totals differ from their calls", `SELECT name FROM spend_totals t LEFT JOIN (
		SELECT 'day:' || day AS total, SUM(cost) AS cost FROM spend GROUP BY day UNION ALL
		SELECT 'turn:' || turn_id, SUM(cost) FROM spend GROUP BY turn_id) s ON s.total = t.name
		WHERE (name LIKE 'day:%' OR name LIKE 'turn:%') AND t.cost <> COALESCE(s.cost, 0)`)
	c.mu.Lock()
	defer c.mu.Unlock()
	charged := c.count(`SELECT COUNT(*) FROM spend WHERE cost > 0`)
	c.Logf("%d calls charged for %d replies", charged, c.answered)
	if charged < c.answered {
		c.Error("replies went uncharged")
	}
}
