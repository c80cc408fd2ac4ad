package provider_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

// claudeFails has every Claude model give the reply, and the others answer.
func claudeFails(reply llmtest.Reply) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		if strings.HasPrefix(r.Model, "claude") {
			return reply
		}
		return llmtest.Text("From the fallback.")
	}
}

func TestOverloadFallsBackAndCoolsDown(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), claudeFails(llmtest.Fail(529, "Overloaded")))
	r.settings.DefaultFallback = []string{gpt}
	for _, step := range []struct {
		after time.Duration
		calls int
	}{{0, 4}, {59 * time.Second, 1}, {time.Second, 4}} {
		r.clock.Advance(step.after)
		r.server.Forget()
		req := question(sonnet, gpt)
		if reply := r.ask(&req); reply.Message.Model != gpt || r.calls() != step.calls {
			t.Errorf("%v later, %s answered after %d calls, want %d", step.after, reply.Message.Model, r.calls(), step.calls)
		}
	}
	if s := r.Statuses()[0]; !strings.Contains(s.Problem, "overloaded") || !s.RestingUntil.After(r.clock.Now()) || len(r.notices) > 0 {
		t.Errorf("status %+v, notices %q", s, r.notices)
	}
	r.server.SetScript(nil)
	req := question(sonnet) // a model at rest is still tried when there is no other
	r.ask(&req)
	if r.Statuses()[0].Problem != "" {
		t.Errorf("status after an answer: %+v", r.Statuses()[0])
	}
}

func TestBillingIsNotRetriedAndTheOwnerIsToldOnce(t *testing.T) {
	for _, reply := range []llmtest.Reply{
		llmtest.Fail(400, "Your credit balance is too low to access the API."),
		llmtest.Fail(403, "Key budget exceeded."),
		llmtest.Fail(429, "enforced_spend_limit_reached"),
	} {
		r := newRig(t, dbtest.SQLite(t), claudeFails(reply))
		for range 2 {
			req := question(sonnet, gpt)
			r.ask(&req)
			r.clock.Advance(time.Hour)
		}
		if r.calls() != 4 || len(r.notices) != 1 || !strings.Contains(r.notices[0], "out of credit") {
			t.Errorf("%s: %d calls, notices %q", reply.Message, r.calls(), r.notices)
		}
	}
}

func TestANewKeyEndsTheCoolDown(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	for _, step := range [][2]string{{llmtest.BadKey, gpt}, {llmtest.Key, sonnet}, {"", gpt}} {
		r.setKey("anthropic", step[0])
		req := question(sonnet, gpt)
		if got := r.ask(&req).Message.Model; got != step[1] {
			t.Errorf("with the key %q, %s answered", step[0], got)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(llmtest.Reply{Status: 429, RetryAfter: 20 * time.Second}, llmtest.Text("OK.")))
	r.settings.Providers["anthropic"] = config.Provider{BaseURL: r.server.URL, APIKey: llmtest.Key, IdleSeconds: 3600}
	start, done := r.clock.Now(), make(chan error)
	go func() {
		_, err := r.try(question(sonnet))
		done <- err
	}()
	r.server.Await(t.Context(), 1)
	if err := r.advanceUntil(done); err != nil || r.calls() != 2 || r.clock.Since(start) < 20*time.Second {
		t.Errorf("%d calls in %v, error %v", r.calls(), r.clock.Since(start), err)
	}

	r.server.SetScript(claudeFails(llmtest.Reply{Status: 429, RetryAfter: 5 * time.Minute}))
	req := question(sonnet, gpt)
	r.ask(&req)
	if r.calls() != 4 || r.Statuses()[0].RestingUntil != r.clock.Now().Add(5*time.Minute) {
		t.Errorf("a long wait should become a cool-down: %d calls, %+v", r.calls(), r.Statuses()[0])
	}
}

// advanceUntil moves the clock on gently until a call ends.
func (r *rig) advanceUntil(done <-chan error) error {
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(time.Millisecond):
			r.clock.Advance(100 * time.Millisecond)
		}
	}
}

func TestAServerThatIsDown(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer down.Close()
	r.settings.Providers["ollama"] = config.Provider{BaseURL: down.URL}
	done := make(chan error)
	go func() {
		_, err := r.try(question("ollama/qwen3"))
		done <- err
	}()
	if err := r.advanceUntil(done); err == nil || !strings.Contains(err.Error(), "providers.ollama.baseUrl") {
		t.Errorf("error = %v", err)
	}
}

func TestARedirectDoesNotCarryTheKeyAway(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	moved := httptest.NewServer(http.RedirectHandler(r.server.URL+"/v1/messages", http.StatusTemporaryRedirect))
	defer moved.Close()
	r.settings.Providers["anthropic"] = config.Provider{BaseURL: moved.URL, APIKey: llmtest.Key}
	if _, err := r.try(question(sonnet)); err == nil || r.calls() > 0 {
		t.Errorf("%d calls arrived, error %v", r.calls(), err)
	}
}

func TestACutOffReplyGetsMoreRoomAndBothAreCharged(t *testing.T) {
	usage := &llm.Usage{Input: 1000, Output: 1000}
	r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(llmtest.Reply{Thinking: "Hm", Stop: "max_tokens", Usage: usage}, llmtest.Reply{Text: "OK.", Usage: usage}))
	req := question(sonnet)
	req.MaxTokens = 100
	if reply := r.ask(&req); r.last().MaxTokens != 4096 || reply.CostUSD != 0.024 {
		t.Errorf("asked again for %d tokens, at $%v in all", r.last().MaxTokens, reply.CostUSD)
	}
}

func TestThinkingIsDroppedOnceItsPrefixHasChanged(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(llmtest.Reply{Thinking: "Hm."}.And("calculate", sum("2+2"))))
	req := question(sonnet)
	step := func() {
		call := r.ask(&req).Message.Calls()[0]
		req.Messages = append(req.Messages, result(call, "4", false))
	}
	step()
	step()
	req.Messages[0] = llm.UserText("A summary of the conversation so far.")
	step()
	step()
	if refused, kept := len(r.server.Refusals()), strings.Count(r.last().Prompt(), "Hm."); refused != 1 || kept != 1 {
		t.Errorf("%d refusals and %d thinking blocks sent, want one of each", refused, kept)
	}
}

func TestADamagedHistoryIsMended(t *testing.T) {
	call := llm.Block{Type: llm.CallBlock, ID: "functions.calculate:0", Name: "calculate"}
	asked := llm.Message{Role: llm.Assistant, Blocks: []llm.Block{call}}
	r := newRig(t, dbtest.SQLite(t), nil)
	for _, model := range everyProvider {
		for _, history := range [][]llm.Message{
			{result(call, "an orphan", false)},
			{asked, llm.UserText("no result came")},
			{llm.UserText("Go"), asked, result(call, "4", false), asked, result(call, "the same id", false), result(call, "twice", false)},
			{llm.UserText(" "), {Role: llm.Assistant, Blocks: llm.UserText("a prefill").Blocks}},
		} {
			req := question(model)
			req.Messages = history
			r.ask(&req) // the server fails the test if it must refuse one
		}
	}
}

func TestToolCallsWrittenAsText(t *testing.T) {
	const call = `{"name": "calculate", "arguments": {"expression": "2+2"}}`
	r := newRig(t, dbtest.SQLite(t), nil)
	for text, want := range map[string]string{
		call: "call",
		"<think>Hm.</think>\n<tool_call>\n" + call + "\n</tool_call>":                                       "call",
		"<tool_call><function=calculate>\n<parameter=expression>\n2+2\n</parameter></function></tool_call>": "call",
		"```json\n" + call + "\n```":                             "call",
		"For example, you could write " + call:                   "text",
		call + " is how a call looks.":                           "text",
		`{"name": "Ada", "age": 36}`:                             "text",
		`{"name": "shell_exec", "arguments": {"command": "ls"}}`: "retry",
		`{"name": "calculate", "arguments": {"sum": "2+2"}}`:     "retry",
	} {
		r.server.SetScript(llmtest.Sequence(llmtest.Text(text), llmtest.Text("retry")))
		req := question(local)
		message := r.ask(&req).Message
		got := message.Text()
		if calls := message.Calls(); len(calls) == 1 && string(calls[0].Input) == `{"expression":"2+2"}` && got == "" {
			got = "call"
		} else if len(calls) == 0 && got == text {
			got = "text"
		}
		if got != want {
			t.Errorf("%q gave %+v, want a %s", text, message, want)
		}
	}
}

func TestALongConversationIsReadFromTheCache(t *testing.T) {
	for _, model := range []string{sonnet, gpt, "openrouter/anthropic/claude-sonnet-5.5"} {
		r := newRig(t, dbtest.SQLite(t), func(r llmtest.Request) llmtest.Reply {
			reply := llmtest.Reply{Thinking: "Hm.", Text: strings.Repeat("Advice. ", 100)}
			for i := 0; i < 12 && strings.HasSuffix(r.UserText(), "0") && len(r.Results()) == 0; i++ {
				reply = reply.And("calculate", sum("2+2")) // more blocks than a cache read looks back over
			}
			return reply
		})
		req := question(model)
		req.System[0] = strings.Repeat("Advise well. ", 1500)
		for turn := range 30 {
			req.Messages = append(req.Messages, llm.UserText(fmt.Sprint(strings.Repeat("A passage. ", 200), turn)))
			if calls := r.ask(&req).Message.Calls(); len(calls) > 0 {
				for _, call := range calls {
					req.Messages = append(req.Messages, result(call, "4", false))
				}
				r.ask(&req)
			}
			r.clock.Advance(2 * time.Minute)
		}
		sent := r.server.Requests()
		for i := 1; i < len(sent); i++ {
			if sent[i].Usage.CacheRead != sent[i-1].Usage.Prompt() {
				t.Fatalf("%s: call %d read %d tokens of the %d before", model, i, sent[i].Usage.CacheRead, sent[i-1].Usage.Prompt())
			}
		}
		if share := llmtest.CacheShare(sent); share < 0.9 {
			t.Errorf("%s: %.1f%% of the input came from the cache", model, 100*share)
		}
	}
}

func TestNoMarkersWhereCachingIsOffOrWasted(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	for _, tt := range []struct{ caching, oneOff bool }{{false, false}, {true, true}} {
		req := question(sonnet)
		r.settings.Agent.Caching, req.OneOff = tt.caching, tt.oneOff
		r.ask(&req)
		if strings.Contains(string(r.last().Body), "cache_control") {
			t.Errorf("%+v: %s", tt, r.last().Body)
		}
	}
}

func TestALocalWindowIsSetAndNeverOverrunUnseen(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	req := question("ollama/qwen3")
	req.Messages[0] = llm.UserText(strings.Repeat("word ", 16_000)) // five times Ollama's default
	r.ask(&req)
	r.settings.Models = map[string]config.Model{"ollama/qwen3": {ContextWindow: 8192}}
	for _, model := range []string{"ollama/qwen3", local} {
		req.Models = []string{model, sonnet}
		if _, err := r.try(req); !errors.Is(err, llm.ErrTooLong) {
			t.Errorf("%s: error = %v", model, err)
		}
	}
}

func TestAServerInOpenAIsPlaceMayLackTheResponsesAPI(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	var paths []string
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		paths = append(paths, hr.URL.Path)
		if hr.URL.Path == "/v1/responses" {
			http.NotFound(w, hr)
			return
		}
		hr.URL.Path = "/openai" + hr.URL.Path
		r.server.ServeHTTP(w, hr)
	}))
	defer front.Close()
	for _, api := range []string{"", "chat"} {
		r.settings.Providers["openai"] = config.Provider{BaseURL: front.URL + "/", APIKey: llmtest.Key, API: api}
		req := question(gpt)
		r.ask(&req)
	}
	if want := []string{"/v1/responses", "/v1/chat/completions", "/v1/chat/completions"}; !slices.Equal(paths, want) {
		t.Errorf("paths = %q", paths)
	}
}
