package transfer_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

const (
	question = `{"timestamp":1760000000000,"role":"user","content":"Note my beehive."}` + "\n"
	answer   = `{"timestamp":1760000003000,"role":"assistant","content":"The hive is noted."}` + "\n"
	oldCall  = `{"timestamp":1760000001000,"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"save_memory","input":{"key":"hive"}}]}
{"timestamp":1760000002000,"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"Memory saved: hive"}]}
`
	newCall = `{"timestamp":1760000001000,"role":"assistant","content":[{"type":"tool-call","toolCallId":"t1","toolName":"save_memory","input":{"key":"hive"}}]}
{"timestamp":1760000002000,"role":"tool","content":[{"type":"tool-result","toolCallId":"t1","toolName":"save_memory","output":{"type":"text","value":"Memory saved: hive"}}]}
`
	archived = `{"timestamp":1750000000000,"role":"user","content":"When do lindens flower?"}
{"timestamp":1750000001000,"role":"assistant","content":[{"type":"text","text":"In June."}]}
`
	jobLog = `{"timestamp":1760000100000,"role":"user","content":"Weigh it."}
{"timestamp":1760000100500,"role":"assistant","content":"It gained a kilo."}
`
)

func layouts() map[string]files {
	all := map[string]files{
		"A": {
			"sessions/kim/atlas/active.jsonl": question + oldCall + answer, "sessions/kim/atlas/2025-06-16_10-00-00.jsonl": archived,
			"memory/hive.md": "One hive, by the shed.", "sessions/kim/jobs/weigh.jsonl": jobLog, "exec-approvals.json": `["mkdir honey", "curl"]`,
		},
		"B": {
			"sessions/kim/main.jsonl": question + newCall + answer, "sessions/kim/archives/main-2025-06-16_10-00-00.jsonl": archived,
			"agents/atlas/memory/hive.md": "One hive, by the shed.", "agents/atlas/sessions/jobs/weigh.jsonl": jobLog,
		},
		"C": {
			"sessions/kim/atlas/session.jsonl": question + newCall + answer, "sessions/kim/atlas/archives/session-2025-06-16_10-00-00.jsonl": archived,
			"agents/atlas/memory/hive.md": "One hive, by the shed.", "agents/atlas/sessions/jobs/weigh.jsonl": jobLog,
		},
	}
	for name, own := range all {
		all[name] = files{
			"openwren.json": `{ // the whole of users is replaced, so its first key is the owner
				users: {kim: {displayName: "Kim", channelIds: {telegram: 9007199254740993}}, lou: {displayName: "Lou"}},
				timezone: "Pacific/Auckland", "gateway.wsToken": "${env:WS_TOKEN}", "agents.drone.name": "Drone", colour: "red",
				"teams.apiary": {manager: "atlas", members: ["drone"]}, "search.brave.apiKey": "literal-key" }`,
			".env": "WS_TOKEN=old-token\nPORT=3000\n", "security.json": `{mode: "deny"}`, "exec-approvals.json": `{"atlas": ["mkdir", "curl"]}`,
			"agents/drone/soul.md": "You count bees.", "skills/wax/SKILL.md": "---\nname: wax\ndescription: Candles\n---\nMelt it.",
			"teams/apiary/survey/count.txt": "40000", "usage/summary.json": "{}",
			"schedules/jobs.json": `{
				"weigh": {"name": "Weigh the hive", "prompt": "Weigh it.", "schedule": {"cron": "0 8 * * 1"}, "user": "kim", "enabled": true},
				"feed-2": {"name": "Feed", "prompt": "Feed them.", "schedule": {"every": "7d"}, "enabled": false},
				"missed": {"name": "Missed", "prompt": "Order frames.", "schedule": {"at": "2025-01-05T09:00Z"}, "enabled": true},
				"broken": {"name": "Broken", "prompt": "Never.", "schedule": {"cron": "soon"}}}`,
			"schedules/runs/weigh.jsonl": `{"ts":1760000100000,"status":"ok","durationMs":500,"delivered":true}` + "\n",
		}
		maps.Copy(all[name], own)
	}
	return all
}

// goOn asks atlas something in the owner's main conversation, and returns the prompt that the strict fake accepted.
func goOn(t *testing.T, c *apptest.Cabinet) string {
	t.Helper()
	w, err := c.App.Engine.Ask(t.Context(), c.Owner.Clearance(), turn.Input{To: conversation.Main(c.Owner.ID, "atlas"), PersonID: c.Owner.ID, Text: "And now?"})
	must(t, err)
	defer w.Close()
	got, err := w.Wait(t.Context(), func(turn.Event) {})
	must(t, err)
	equal(t, "the answer", got.Turn.Answer+got.Turn.Outcome.Error.Error(), "Noted.")
	return c.Turns()[len(c.Turns())-1].Prompt()
}

func TestEveryLayoutImportsOnceAndGoesOn(t *testing.T) {
	for name, layout := range layouts() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, dir := apptest.Start(t, apptest.Options{}), write(t, t.TempDir(), layout)
			sqlite(t, dir, "data/workflows.db", `
				CREATE TABLE workflows (id, slug, name, manager_agent_id, status, started_at);
				CREATE TABLE tasks (id, slug, workflow_id, agent_id, assigned_by, prompt, status, result_summary);
				INSERT INTO workflows VALUES (4, 'survey', 'Survey', 'atlas', 'completed', 1760000000000);
				INSERT INTO tasks VALUES (7, 'count', 4, 'drone', 'atlas', 'Count them.', 'completed', 'Forty thousand.');`)
			settings, _ := c.App.Config.Text()
			rehearsed := moveIn(t, c, dir, true)
			now, _ := c.App.Config.Text()
			equal(t, "settings after a dry run", now, settings)
			equal(t, "conversations and files after a dry run", len(c.Get("/sessions").List())+len(read(t, filepath.Join(c.Home, "agents"))), 0)

			report := moveIn(t, c, dir, false)
			equal(t, "the dry run", moved(rehearsed)+leftOut(rehearsed), moved(report)+leftOut(report))
			equal(t, "left out", leftOut(report), ".env: PORT, exec-approvals.json: curl for atlas, openwren.json: colour, schedules/jobs.json: broken, usage")
			equal(t, "a repeat", moved(moveIn(t, c, write(t, t.TempDir(), layout), false)), "")

			old := apptest.Client{T: t, URL: c.URL, Token: "old-token"}
			equal(t, "conversations", len(old.Get("/sessions").List()), 2)
			owner, err := c.App.People.ByChannel(t.Context(), "telegram", "9007199254740993")
			must(t, err)
			equal(t, "the owner", owner.Name+" "+string(owner.Role), "Kim owner")
			s := c.App.Settings()
			equal(t, "settings", s.Security.Mode+" "+s.Teams["apiary"].Manager+" "+s.Search.Brave.APIKey, "deny atlas literal-key")
			home := read(t, c.Home)
			equal(t, "a key in the settings file", strings.Contains(home["cabinet.json5"], "literal-key"), false)
			holds(t, home["files/teams/apiary/survey/count.txt"]+home["agents/drone/soul.md"]+c.Get("/skills").Body, "40000", "You count bees.", "Candles")
			holds(t, c.Get("/grants").Body, `"scope":"mkdir"`)
			holds(t, c.Get("/search?q=shed&in=memory").Body+c.Get("/search?q=lindens&in=conversations").Body, "One hive", "When do lindens")
			holds(t, c.Get("/workflows/runs").Body, "Survey")
			for id, want := range map[string]string{"weigh": "active", "feed-2": "paused", "missed": "paused"} {
				job, err := c.App.Schedules.Get(t.Context(), owner.Clearance(), id)
				must(t, err)
				equal(t, id, string(job.State), want)
			}
			runs, err := c.App.Schedules.History(t.Context(), owner.Clearance(), "weigh", 10)
			must(t, err)
			equal(t, "the job's last output", runs[0].Output(), "It gained a kilo.")
			holds(t, goOn(t, c), "Note my beehive.", "Memory saved: hive", "The hive is noted.")
		})
	}
}

func TestADamagedSessionIsMended(t *testing.T) {
	t.Parallel()
	call, result, _ := strings.Cut(newCall, "\n")
	session := "\ufeff" + answer + // its question is lost
		question + call + "\r\n" + // no result
		`{"timestamp":1760000004000,"role":"user","content":"Torn in the mi` + strings.Replace(question, "beehive", "smoker", 1) +
		`{"timestamp":1760000005000,"role":"user","content":"Displayed only.","channel":"scheduler","isolated":true}` + "\n\n" +
		newCall + result + // the same id again, and a result twice
		strings.TrimSpace(answer) + question + "not JSON\n" + call + "\n" + `{"timestamp":17600`
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		const name = "sessions/owner/atlas/session.jsonl"
		report := moveIn(t, c, write(t, t.TempDir(), files{name: session, "openwren.json": "{,", "schedules/jobs.json": `{"a": {`}), false)
		equal(t, "left out", leftOut(report), "openwren.json, schedules/jobs.json, "+name+", "+name+" line 11, "+name+" line 13, "+name+" line 4")
		prompt := goOn(t, c)
		holds(t, prompt, "Note my smoker.", "unknown whether it ran")
		equal(t, "a display copy in the prompt", strings.Contains(prompt, "Displayed only."), false)
	})
}

func TestARepeatAddsWhatIsNewAndKeepsWhatIsHere(t *testing.T) {
	t.Parallel()
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"timezone": "UTC"}, Files: files{"agents/drone/soul.md": "Mine."}})
	dir := write(t, t.TempDir(), layouts()["C"])
	write(t, dir, files{
		"sessions/lou/atlas/session.jsonl": strings.Replace(question, "beehive", "salary", 1), "sessions/gone/atlas/session.jsonl": question,
		"sessions/kim/sessions.json": `{"version": 1, "sessions": {"f00d": {"agentId": "drone", "label": "Swarms", "createdAt": 1760000000000}}}`,
	})
	must(t, os.Symlink(filepath.Join(write(t, t.TempDir(), files{"outside": "Not theirs."}), "outside"), filepath.Join(dir, "link.txt")))
	holds(t, leftOut(moveIn(t, c, dir, false)), "agents/drone/soul.md", "openwren.json: timezone", "link.txt")
	equal(t, "kept", c.App.Settings().Timezone+read(t, c.Home)["agents/drone/soul.md"], "UTCMine.")
	equal(t, "the owner's conversations", len(c.Get("/sessions").List()), 3)
	job, err := c.App.Schedules.Get(t.Context(), c.Owner.Clearance(), "weigh")
	must(t, err)
	equal(t, "the job's zone", job.When.Zone, "Pacific/Auckland")

	c.Do("DELETE", "/sessions/f00d", nil)
	must(t, c.App.Schedules.Delete(t.Context(), c.Owner, "weigh"))
	write(t, dir, files{"sessions/kim/atlas/session.jsonl": question + newCall + answer + archived, "agents/atlas/memory/hive.md": "Two hives."})
	equal(t, "new", moved(moveIn(t, c, dir, false)), "1 notes, 1 conversations")
	equal(t, "the owner's conversations", len(c.Get("/sessions").List()), 2)
	prompt := goOn(t, c)
	equal(t, "the question, the new answer and Lou's", [3]int{strings.Count(prompt, "Note my beehive."), strings.Count(prompt, "In June."), strings.Count(prompt, "Note my salary")}, [3]int{1, 1, 0})
}

func TestALongConversationArrivesWhole(t *testing.T) {
	t.Parallel()
	c := apptest.Start(t, apptest.Options{})
	dir := write(t, t.TempDir(), files{"sessions/owner/main.jsonl": strings.Repeat(question+answer, 101)})
	equal(t, "moved, then again", moved(moveIn(t, c, dir, false))+moved(moveIn(t, c, dir, false)), "1 conversations")
	equal(t, "messages", c.Get("/sessions").List()[0]["message_count"], 202.0)
}
