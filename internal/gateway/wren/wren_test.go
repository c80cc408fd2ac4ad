package wren_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

type object = apptest.Object

type frame struct {
	Type    string
	Payload object
}

type client struct {
	t    *testing.T
	conn *websocket.Conn
	seen []frame
}

func dial(t *testing.T, as apptest.Client) *client {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), as.URL+"/ws?token="+as.Token, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &client{t: t, conn: conn}
}

func (c *client) send(text string) {
	c.t.Helper()
	if err := c.conn.Write(c.t.Context(), websocket.MessageText, []byte(text)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) say(text string) { c.send(`{"type":"message","text":"` + text + `"}`) }

func (c *client) read() (f frame, err error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	err = wsjson.Read(ctx, c.conn, &f)
	return f, err
}

// until reads up to a frame of this type.
func (c *client) until(kind string) object {
	c.t.Helper()
	for {
		f, err := c.read()
		if err != nil {
			c.t.Fatalf("waiting for %s after %v: %v", kind, c.seen, err)
		}
		c.seen = append(c.seen, f)
		if f.Type == kind {
			return f.Payload
		}
	}
}

// order returns the types of the frames since it was last called, without repeats.
func (c *client) order() string {
	var kinds []string
	for _, f := range c.seen {
		kinds = append(kinds, f.Type)
	}
	c.seen = nil
	return strings.Join(slices.Compact(kinds), " ")
}

func (c *client) wantOrder(want string) {
	c.t.Helper()
	if got := c.order(); got != want {
		c.t.Errorf("frames = %s, want %s", got, want)
	}
}

func background(llmtest.Request) llmtest.Reply { return llmtest.Text("A title") }

func calculating() apptest.Options {
	return apptest.Options{Background: background, Script: func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 {
			return llmtest.Call("calculate", llmtest.Args{"expression": "6*7"})
		}
		return llmtest.Text("The product is 42.")
	}}
}

func TestATurnIsStreamedAndThenInTheSession(t *testing.T) {
	apptest.Each(t, calculating(), func(t *testing.T, c *apptest.Cabinet) {
		ws := dial(t, c.Client)
		ws.say("Six times seven?")
		if use := ws.until("tool_use"); use["toolName"] != "calculate" || use["args"].(object)["expression"] != "6*7" {
			t.Errorf("tool_use = %v", use)
		}
		out := ws.until("message_out")
		if !strings.HasPrefix(out["text"].(string), "The product is 42 (assumed).") || out["channel"] != "websocket" || out["userId"] != "owner" || out["agentId"] != "executive" {
			t.Errorf("message_out = %v", out)
		}
		ws.wantOrder("message_in agent_typing tool_use tool_result token message_out")

		var history struct {
			Messages []object
			Total    int
		}
		c.Get("/api/sessions/executive/messages?limit=2").Into(&history)
		if m := history.Messages; history.Total != 3 || len(m) != 2 || m[0]["kind"] != "tool_call" || !strings.Contains(m[0]["result"].(string), "42") || m[1]["role"] != "assistant" {
			t.Errorf("history = %+v", history)
		}
		if status := c.Get("/api/status").Object(); status["sessionCount"] != 1.0 || status["agentCount"].(float64) < 10 {
			t.Errorf("status = %v", status)
		}
		c.Do(http.MethodPost, "/api/sessions/executive/clear", nil).Want(http.StatusOK)
		c.Get("/api/sessions/executive/messages").Into(&history)
		if history.Total != 0 {
			t.Errorf("after clearing, history = %+v", history)
		}
	})
}

func TestBadFramesLeaveTheConnectionAlive(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"channels.rateLimit.maxMessages": 2}})
	ws := dial(t, c.Client)
	for _, tt := range [][2]string{
		{`{"type":"message","text":42}`, "Empty message"},
		{`{"type":"message","text":"  "}`, "Empty message"},
		{`null`, "Invalid JSON"},
		{`{"type":`, "Invalid JSON"},
		{`{"type":"message","text":"hi","agentId":{"a":1}}`, "Unknown agent"},
		{`{"type":"message","text":"hi","agentId":"nobody"}`, "Unknown agent: nobody"},
		{`{"type":"confirm_response","nonce":"x","answer":"yes"}`, "nonce"},
	} {
		ws.send(tt[0])
		if got := ws.until("error")["error"].(string); !strings.Contains(got, tt[1]) {
			t.Errorf("%s gave %q, want %q", tt[0], got, tt[1])
		}
	}
	ws.send(`{"type":"unheard-of"}`)
	ws.say("/HELP")
	if help := ws.until("message")["text"].(string); !strings.Contains(help, "/new") {
		t.Errorf("help = %q", help)
	}
	ws.say("one too many")
	if got := ws.until("error")["error"]; got != "Rate limited" {
		t.Errorf("error = %q", got)
	}
	ws.send(`{"type":"status"}`)
	if status := ws.until("status"); len(status["agents"].([]any)) < 10 {
		t.Errorf("status = %v", status)
	}
	ws.wantOrder("error message error status")
}

func TestWhoMayConnect(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	for _, token := range []string{"", "wrong"} {
		if _, err := dial(t, apptest.Client{URL: c.URL, Token: token}).read(); websocket.CloseStatus(err) != 4001 {
			t.Errorf("token %q: %v, want 4001", token, err)
		}
	}
	_, resp, err := websocket.Dial(t.Context(), c.URL+"/ws?token="+c.Token, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"https://other.example"}}})
	if err == nil || resp.StatusCode != http.StatusForbidden {
		t.Errorf("a foreign origin gave %v", err)
	}
	if body := (apptest.Client{T: t, URL: c.URL}).Do(http.MethodGet, "/api/status", nil).Want(http.StatusUnauthorized).Object(); body["error"] == nil {
		t.Errorf("body = %v", body)
	}

	ws := dial(t, c.Client)
	ws.send(`{"type":"status"}`)
	ws.until("status")
	closed := make(chan error, 1)
	go func() { _, err := ws.read(); closed <- err }()
	c.Restart()
	if err := <-closed; websocket.CloseStatus(err) != websocket.StatusGoingAway {
		t.Errorf("shutting down gave %v, want 1001", err)
	}
}

func TestOnlyOnesOwnTurnsAreHeard(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	_, colleague := c.Join("Tess", access.RoleTeam, people.Details{})
	own, other := dial(t, c.Client), dial(t, colleague)
	session := c.Ask("", "About the sale of the company").SessionID
	if in := own.until("message_in"); in["text"] != "About the sale of the company" {
		t.Errorf("message_in = %v", in)
	}
	own.until("message_out")
	own.wantOrder("message_in agent_typing message_out")
	colleague.Ask("", "My own question")
	if in := other.until("message_in"); in["text"] != "My own question" {
		t.Errorf("the colleague heard %v", in)
	}
	colleague.Do(http.MethodGet, "/api/sessions/"+session+"/messages", nil).Want(http.StatusNotFound)
}

func TestAFailedTurnIsAnAgentError(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Fail(http.StatusUnauthorized, "invalid x-api-key"))})
	ws := dial(t, c.Client)
	ws.say("Hello")
	if failed := ws.until("agent_error"); failed["error"] == "" {
		t.Errorf("agent_error = %v", failed)
	}
}

func TestConfirmation(t *testing.T) {
	var posted atomic.Int32
	post := tool.Planned("post", "Post.", func(context.Context, tool.Caller, struct{}) (tool.Plan, error) {
		return tool.Plan{Effect: tool.Send, Summary: "Post the note", Ask: "It leaves the company."}, nil
	}, func(context.Context, tool.Caller, struct{}) (tool.Result, error) {
		posted.Add(1)
		return tool.Result{Text: "note created"}, nil
	})
	c := apptest.Start(t, apptest.Options{Background: background, Tools: []tool.Tool{post}})
	ws := dial(t, c.Client)
	ask := func() string {
		c.SetScript(llmtest.Sequence(llmtest.Call("post", nil), llmtest.Text("It awaits you."), llmtest.Text("That is settled.")))
		ws.say("Post it")
		request := ws.until("confirm_request")
		if request["command"] != "Post the note" {
			t.Errorf("confirm_request = %v", request)
		}
		return request["nonce"].(string)
	}
	for answer, want := range map[string]string{"yes": "That is settled.", "perhaps": "It was rejected."} {
		ws.send(`{"type":"confirm_response","nonce":"` + ask() + `","answer":"` + answer + `"}`)
		if text := ws.until("message_out")["text"].(string); !strings.Contains(text, want) {
			t.Errorf("after %q: %q, want %q", answer, text, want)
		}
		if order := ws.order(); !strings.HasPrefix(order, "message_in agent_typing tool_use confirm_request tool_result") {
			t.Errorf("frames = %s", order)
		}
	}
	ask()
	_ = ws.conn.CloseNow()
	apptest.Until(t, "leaving to count as a no", func() bool { return !strings.Contains(c.Get("/approvals").Body, `"held"`) })
	if posted.Load() != 1 {
		t.Errorf("%d posted", posted.Load())
	}
}

func TestNamedSessions(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		path := "/api/sessions/" + c.Do(http.MethodPost, "/api/sessions", nil).Want(http.StatusCreated).Object()["id"].(string)
		c.Do(http.MethodPatch, path, object{"label": "Pricing"}).Want(http.StatusOK)
		if got := c.Get(path).Object(); got["label"] != "Pricing" || !strings.Contains(c.Get("/api/sessions").Body, "Pricing") {
			t.Errorf("session = %v", got)
		}
		for _, body := range []string{`{"label":3}`, `{"label":"a\u0000"}`, `[`, `{"agentId":"nobody"}`, `{"agentId":"a\u0000"}`} {
			c.Do(http.MethodPost, "/api/sessions", body).Want(http.StatusBadRequest)
		}
		c.Do(http.MethodGet, path+"/messages?limit=x", nil).Want(http.StatusBadRequest)
		c.Do(http.MethodGet, "/api/sessions/%00", nil).Want(http.StatusNotFound)
		c.Do(http.MethodDelete, path, nil).Want(http.StatusOK)
		c.Do(http.MethodGet, path, nil).Want(http.StatusNotFound)
	})
}

func TestScheduledRunsAreHeardByThoseWhoMaySeeThem(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	_, colleague := c.Join("Tess", access.RoleTeam, people.Details{})
	own, other := dial(t, c.Client), dial(t, colleague)
	job, err := c.App.Schedules.Create(t.Context(), c.Owner, schedule.Job{
		Kind: schedule.Prompt, Name: "Cash check", Prompt: "Check the cash.", When: schedule.When{Every: "1d"}, Isolated: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	own.send(`{"type":"status"}`)
	if scheduler := own.until("status")["scheduler"].(object); scheduler["jobs"].(object)["total"] != 1.0 || scheduler["nextRun"] == nil {
		t.Errorf("scheduler = %v", scheduler)
	}
	if _, err := c.App.Schedules.RunNow(t.Context(), c.Owner, job.Slug); err != nil {
		t.Fatal(err)
	}
	if run := own.until("schedule_run"); run["jobId"] != job.Slug || run["status"] != "ok" {
		t.Errorf("schedule_run = %v", run)
	}
	other.send(`{"type":"status"}`)
	if scheduler := other.until("status")["scheduler"].(object); scheduler["jobs"].(object)["total"] != 0.0 {
		t.Errorf("the colleague's scheduler = %v", scheduler)
	}
	other.wantOrder("status")
}

func TestAnApprovedCommandGivesItsReasonAndItsOutput(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Background: background, Files: map[string]string{"files/plan.md": "Hire in May."},
		Settings: map[string]any{"security.tiers.safe": []string{"ls"}, "security.tiers.privileged": []string{"cat"}},
		Script:   llmtest.Sequence(llmtest.Call("shell_exec", llmtest.Args{"command": "cat plan.md", "reason": "To read the plan"}), llmtest.Text("Fine.")),
	})
	ws := dial(t, c.Client)
	ws.say("Read it")
	request := ws.until("confirm_request")
	if request["command"] != "cat plan.md" || !strings.HasPrefix(request["reason"].(string), "To read the plan (") {
		t.Errorf("confirm_request = %v", request)
	}
	ws.send(`{"type":"confirm_response","nonce":"` + request["nonce"].(string) + `","answer":"yes"}`)
	if result := ws.until("tool_result")["result"]; result != "Exit status 0.\n\nHire in May." {
		t.Errorf("result = %q", result)
	}
}
