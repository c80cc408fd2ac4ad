package provider_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

// serveRaw points the model's provider at a server that gives one fixed response,
// and returns the bodies that it receives.
func (r *rig) serveRaw(model, contentType, response string) *[]string {
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		body, _ := io.ReadAll(hr.Body)
		bodies = append(bodies, string(body))
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, response)
	}))
	r.t.Cleanup(server.Close)
	service, _, _ := strings.Cut(model, "/")
	r.settings.Providers[service] = config.Provider{BaseURL: server.URL, APIKey: llmtest.Key}
	return &bodies
}

func events(data ...string) string {
	return "data: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n"
}

func delta(body string) string { return `{"choices":[{"delta":` + body + `}]}` }

func TestStreamsThatStrayFromTheCommonForm(t *testing.T) {
	const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	r := newRig(t, dbtest.SQLite(t), nil)
	for name, tt := range map[string]struct{ model, stream, want string }{
		"no [DONE], and nulls": {"custom/m", events(`{"error":null,"usage":null,"choices":[{"delta":{"content":"Hi","tool_calls":null}}]}`, stop), "Hi"},
		"[DONE] but no finish": {"custom/m", events(delta(`{"content":"Hi"}`), "[DONE]"), "broken or incomplete"},
		"content in parts":     {"mistral/m", events(delta(`{"content":[{"type":"thinking","thinking":[{"text":"Hm"}]},{"type":"text","text":"Hi"}]}`), stop), "Hi"},
		"inline thinking":      {local, events(delta(`{"content":"<thi"}`), delta(`{"content":"nk>Hm</think>\n\nHi"}`), stop), "Hi"},
		"a refusal field":      {"custom/m", events(delta(`{"refusal":"No."}`), stop), "declined"},
		"one index for all": {"google/m", events(
			delta(`{"tool_calls":[{"index":0,"function":{"name":"a","arguments":"{\"x\":1}"}}]}`),
			delta(`{"tool_calls":[{"index":0,"function":{"name":"a","arguments":"{\"x\":2}"}}]}`), stop), `a{"x":1}a{"x":2}`},
		"interleaved calls": {"custom/m", events(
			delta(`{"tool_calls":[{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\":"}},{"index":1,"id":"2","function":{"name":"b"}}]}`),
			delta(`{"tool_calls":[{"index":0,"id":"1","function":{"name":"a","arguments":"1}"}}]}`), stop), `a{"x":1}b{}`},
		"a refusal event": {gpt, events(`{"type":"response.refusal.delta","delta":"No."}`, `{"type":"response.completed","response":{}}`), "declined"},
		"an error event":  {gpt, events(`{"type":"error","code":"insufficient_quota","message":"Quota"}`), "out of credit"},
		"a filled window": {sonnet, events(`{"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`, `{"type":"message_stop"}`), "too long"},
		"a web page":      {"ollama/m", "<html>Sign in</html>", "broken or incomplete"},
	} {
		r.serveRaw(tt.model, "text/event-stream", tt.stream)
		reply, err := r.try(question(tt.model))
		got := r.shown
		for _, call := range reply.Message.Calls() {
			got += call.Name + string(call.Input)
		}
		if err == nil && got != tt.want || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

func TestOpenRouterStatesCostAndHidesErrorsInA200(t *testing.T) {
	const model = "openrouter/some/model"
	r := newRig(t, dbtest.SQLite(t), nil)
	r.serveRaw(model, "text/event-stream", events(`{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":15,"cost":0.125}}`))
	if reply, err := r.try(question(model)); err != nil || reply.CostUSD != 0.125 || reply.Usage != (llm.Usage{Input: 10, Output: 5}) {
		t.Errorf("reply %+v, error %v", reply, err)
	}
	r.serveRaw(model, "application/json", `{"error":{"code":402,"message":"Top up"}}`)
	if _, err := r.try(question(model)); err == nil || !strings.Contains(err.Error(), "out of credit") {
		t.Errorf("error = %v", err)
	}
}

func TestHiddenThinkingGoesBackUnchanged(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	bodies := r.serveRaw(sonnet, "text/event-stream", events(
		`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"c2VjcmV0"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"signature_delta","signature":"c2ln"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":""}}`,
		`{"type":"something_new"}`,
		`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"t1","name":"calculate","input":{}}}`,
		`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"z\": 1, \"a\": 2}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`,
	))
	req := question(sonnet)
	call := r.ask(&req).Message.Calls()[0]
	req.Messages = append(req.Messages, result(call, "4", false))
	r.ask(&req)
	const want = `[{"type":"redacted_thinking","data":"c2VjcmV0"},{"type":"thinking","thinking":"","signature":"c2ln"},{"type":"tool_use","id":"t1","name":"calculate","input":{"z":1,"a":2}}]`
	if sent := (*bodies)[1]; !strings.Contains(sent, want) {
		t.Errorf("sent %s", sent)
	}
}

// BenchmarkComplete times a call with 28,000 characters of fixed text, from the
// reservation to the settlement. The fake server's work is included.
func BenchmarkComplete(b *testing.B) {
	server := llmtest.Start(b, nil)
	settings := config.Defaults()
	settings.Providers["anthropic"] = config.Provider{BaseURL: server.URL, APIKey: llmtest.Key}
	settings.Budget.DailyUSD, settings.Budget.MonthlyUSD = 1e6, 1e6
	m := provider.New(provider.Options{Settings: func() *config.Settings { return settings }, DB: dbtest.SQLite(b), Clock: clockwork.NewRealClock(), Log: slog.New(slog.DiscardHandler)})
	defer m.Close()
	req := question(sonnet)
	req.System[0] = strings.Repeat("Advise a firm.", 2000)
	for b.Loop() {
		if _, err := m.Complete(b.Context(), req, nil); err != nil {
			b.Fatal(err)
		}
		server.Forget()
	}
}
