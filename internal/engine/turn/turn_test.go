package turn_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestStopKeepsWhatWasSaidAndTheConversationGoesOn(t *testing.T) {
	script := llmtest.Sequence(llmtest.Reply{Text: "The first half", Stall: true}, llmtest.Text("Next answer."))
	c := apptest.Start(t, apptest.Options{Script: script, Background: apptest.NothingToKeep})
	s := c.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Go", "client_turn_id": "turn-0001"})
	for s.Text != "The first half" {
		s.Next("chunk")
	}
	c.Do(http.MethodPost, "/chat/stop", apptest.Object{"client_turn_id": "turn-0001"}).Want(http.StatusOK)
	s.Finish()
	if len(s.Of("stopped")) != 1 || s.Frames[len(s.Frames)-1]["type"] != "done" {
		t.Fatalf("frames = %v, want stopped and then done", s.Frames)
	}
	if m := c.Get("/sessions/" + s.SessionID + "/messages").List()[1]; m["content"] != "The first half" || m["stopped"] != true {
		t.Errorf("stored answer = %v, want the part, marked as stopped", m)
	}
	c.Do(http.MethodPost, "/chat/stop", apptest.Object{"client_turn_id": "turn-0001"}).Want(http.StatusNotFound)
	if next := c.Ask(s.SessionID, "Again"); next.Text != "Next answer." {
		t.Errorf("next answer = %q, frames %v", next.Text, next.Frames)
	}
}

func TestAClientMayLeaveAndAttachAgain(t *testing.T) {
	end := make(chan struct{})
	text := strings.Repeat("Längere Antwort. ", 300)
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Text: text, Pause: end}), Background: apptest.NothingToKeep})
	first := c.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Go"})
	first.Next("chunk")
	first.Close()
	second := c.Stream(http.MethodGet, "/sessions/"+first.SessionID+"/stream", nil)
	for second.Text != text {
		if second.Next("chunk") == nil {
			t.Fatalf("the stream ended early: %v", second.Frames)
		}
	}
	close(end)
	second.Finish()
	if second.Text != text || len(c.Turns()) != 1 {
		t.Errorf("after attaching: %d characters from %d calls, want %d from one", len(second.Text), len(c.Turns()), len(text))
	}
}

func TestInputThatArrivesMidTurnIsAnsweredInOrder(t *testing.T) {
	release := make(chan struct{})
	echo := func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Re " + apptest.Question(r), Wait: release}
	}
	c := apptest.Start(t, apptest.Options{Script: echo, Background: apptest.NothingToKeep})
	var streams []*apptest.Stream
	for _, word := range []string{"one", "two", "three"} {
		streams = append(streams, c.Stream(http.MethodPost, "/chat", apptest.Object{"message": word, "session_id": "burst"}))
	}
	close(release)
	var got []string
	for _, s := range streams {
		got = append(got, s.Finish().Text)
	}
	if fmt.Sprint(got) != "[Re one Re two Re three]" || len(c.Turns()[2].Messages) != 5 {
		t.Errorf("answers = %v, and the last prompt has %d messages", got, len(c.Turns()[2].Messages))
	}
}

func TestAMessageSentTwiceIsAnsweredOnce(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep})
	body := apptest.Object{"message": "Hello", "client_turn_id": "turn-0002"}
	first, second := c.Stream(http.MethodPost, "/chat", body).Finish(), c.Stream(http.MethodPost, "/chat", body).Finish()
	if first.Text != second.Text || first.SessionID != second.SessionID || len(c.Turns()) != 1 {
		t.Errorf("answers %q and %q came from %d calls, want the same from one", first.Text, second.Text, len(c.Turns()))
	}
}

func TestABrokenReplyIsWithdrawnAndNeverReplayed(t *testing.T) {
	script := llmtest.Sequence(llmtest.Reply{Text: "Half a thought", Status: 529, Message: "Overloaded"}, llmtest.Text("Whole."), llmtest.Text("More."))
	c := apptest.Start(t, apptest.Options{Script: script, Background: apptest.NothingToKeep})
	s := c.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Go"})
	if s.Next("restart") == nil {
		t.Fatalf("frames = %v, want a restart", s.Frames)
	}
	apptest.Until(t, "the second attempt", func() bool { c.Clock.Advance(50 * time.Millisecond); return len(c.Turns()) > 1 })
	if s.Finish().Text != "Whole." {
		t.Errorf("answer = %q, want only the second attempt", s.Text)
	}
	c.Ask(s.SessionID, "And?")
	if strings.Contains(c.Turns()[2].Prompt(), "Half a thought") {
		t.Error("the broken reply was sent to the model again")
	}
}

func TestATurnThatRepeatsAFailingCallEndsAndSaysWhy(t *testing.T) {
	stubborn := func(llmtest.Request) llmtest.Reply { return llmtest.Call("no_such_tool", nil) }
	c := apptest.Start(t, apptest.Options{Script: stubborn, Background: apptest.NothingToKeep})
	s := c.Ask("", "Go")
	if failures := s.Of("error"); len(failures) != 1 || !strings.Contains(failures[0]["message"].(string), "no_such_tool") || len(c.Turns()) > 6 {
		t.Errorf("after %d calls: errors %v", len(c.Turns()), failures)
	}
	c.SetScript(nil)
	if next := c.Ask(s.SessionID, "Never mind"); next.Text != "Noted." {
		t.Errorf("the transcript was left unusable: %v", next.Frames)
	}
}

func TestAShutdownLeavesTheTurnToResumeWithoutPayingTwice(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			var slow, quick atomic.Int32
			c := apptest.Start(t, apptest.Options{Postgres: postgres, Background: apptest.NothingToKeep, Script: func(r llmtest.Request) llmtest.Reply {
				switch {
				case r.HasTool("consult_specialist"):
				case strings.Contains(r.UserText(), "afford") && slow.Add(1) == 1:
					return llmtest.Reply{Text: "Thinking", Stall: true}
				case strings.Contains(r.UserText(), "Whom"):
					quick.Add(1)
				}
				return apptest.Consulting(r)
			}})
			s := c.Stream(http.MethodPost, "/chat", apptest.Object{"message": "Should we hire?", "session_id": "resumed"})
			apptest.Until(t, "one specialist to finish", func() bool {
				return slow.Load() == 1 && c.Get("/audit/logs?event_type=specialist_consult").Object()["total"] == 1.0
			})
			c.Restart()
			s.Close()
			if again := c.Stream(http.MethodGet, "/sessions/resumed/stream", nil).Finish(); again.Text != "Hire one engineer." {
				t.Fatalf("frames = %v", again.Frames)
			}
			if quick.Load() != 1 || slow.Load() != 2 {
				t.Errorf("the finished specialist was called %d times and the other %d, want 1 and 2", quick.Load(), slow.Load())
			}
		})
	}
}

func TestThirtyTurnsAreNinetyPercentCacheReads(t *testing.T) {
	long := func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Thinking: "Weighing it.", Text: strings.Repeat("Keep the burn flat and watch the pipeline. ", 20)}
	}
	c := apptest.Start(t, apptest.Options{Script: long, Background: apptest.NothingToKeep, Files: map[string]string{"company/profile.yaml": "name: Acme\nstage: seed\n"}})
	topics := []string{"runway", "pricing", "hiring plan", "board deck", "churn", "term sheet", "positioning", "roadmap", "sales quota", "vendor contract"}
	for i := range 30 {
		c.Ask("long", "What should I do about our "+topics[i%len(topics)]+" this quarter?")
		c.Clock.Advance(2 * time.Minute)
	}
	turns := c.Turns()
	share := llmtest.CacheShare(turns)
	t.Logf("%.1f%% of the input tokens were cache reads", 100*share)
	if len(turns) != 30 || share < 0.9 {
		t.Errorf("%d calls read %.1f%% from the cache, want 30 and at least 90%%", len(turns), 100*share)
	}
	if turns[0].SystemText() != turns[29].SystemText() || !strings.Contains(turns[29].UserText(), "2026-03-02 10:58") {
		t.Error("the time must ride in the newest message, and the system text must not change")
	}
}

// Everything that adds to it is switched on: search, an MCP server, a team to manage and the browser skill's program.
func TestTheExecutivesFixedTextStaysSmall(t *testing.T) {
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "agent-browser"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs)
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep, Settings: map[string]any{
		"search.provider": "brave", "search.brave.apiKey": "key", "mcp.servers.mail.command": "mail-server",
		"teams.staff.manager": "executive", "teams.staff.members": []string{"atlas", "cfo", "cmo"},
	}})
	c.Ask("", "Hello")
	r := c.Turns()[0]
	for _, name := range []string{"consult_specialist", "call_mcp_tool", "delegate_task", "manage_schedule", "save_memory", "shell_exec", "send_message"} {
		if !r.HasTool(name) {
			t.Errorf("%s is not counted", name)
		}
	}
	for _, s := range c.App.Skills.All("executive") {
		if inTask := s.Requires.Delegated; (inTask == nil || !*inTask) && !strings.Contains(r.SystemText(), map[bool]string{true: s.Body, false: s.Description}[s.Autoload]) {
			t.Errorf("the skill %s is not counted", s.Name)
		}
	}
	size := len(r.SystemText())
	for _, spec := range r.Tools {
		size += len(spec.Name) + len(spec.Description) + len(spec.Schema) + len(`{"name":"","description":"","input_schema":},`)
	}
	t.Logf("%d characters, with %d tools", size, len(r.Tools))
	if size >= 28000 {
		t.Errorf("the fixed text has %d characters, want under 28,000", size)
	}
}

func TestASoulIsReadAfreshAndAFolderAddsASpecialist(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep})
	c.Ask("edit", "Hello")
	c.Write("agents/executive/soul.md", "\uFEFFYou speak like a ship's captain.\r\n")
	c.Write("agents/cto/soul.md", "---\nname: CTO\nspecialist: true\ndomains: product, operations\n---\nYou know architecture.")
	c.SetScript(llmtest.Sequence(llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cto", "query": "Rewrite?"}), llmtest.Text("No."), llmtest.Text("Nay.")))
	if s := c.Ask("edit", "Rewrite?"); s.Text != "Nay." {
		t.Fatalf("frames = %v", s.Frames)
	}
	executive, cto := c.Turns()[1], c.Turns()[2]
	if !strings.HasPrefix(executive.SystemText(), "You speak like") || !strings.HasPrefix(cto.SystemText(), "You know") || cto.HasTool("consult_specialist") {
		t.Errorf("system texts: %.40q and %.40q", executive.SystemText(), cto.SystemText())
	}
	c.Write("agents/executive/soul.md", "---\ntier: enormous\n---\n")
	if failures := c.Ask("edit", "Hello").Of("error"); len(failures) != 1 || !strings.Contains(failures[0]["message"].(string), "agents/executive/soul.md") {
		t.Errorf("errors = %v, want one that names the file", failures)
	}
}

func TestCommandsNeedNoModelAndNewStartsAfresh(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep})
	c.Ask("s", "The code word is tangerine")
	for command, want := range map[string]string{"/help": "/stop", "/cost": "$0.", "/STOP": "Nothing is running", "/new": "afresh"} {
		if got := c.Ask("s", command).Text; !strings.Contains(got, want) {
			t.Errorf("%s = %q, want %q in it", command, got, want)
		}
	}
	c.Ask("s", "Hello")
	if turns := c.Turns(); len(turns) != 2 || len(turns[1].Messages) != 1 {
		t.Errorf("%d model calls, want two, the second with one message", len(turns))
	}
}

func TestASpentBudgetIsRefusedByName(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"budget.dailyUsd": 0.0001}})
	failures := c.Ask("", "Hello").Of("error")
	if len(failures) != 1 || !strings.Contains(failures[0]["message"].(string), "budget.dailyUsd") || len(c.Model.Requests()) != 0 {
		t.Errorf("errors = %v after %d calls", failures, len(c.Model.Requests()))
	}
}
