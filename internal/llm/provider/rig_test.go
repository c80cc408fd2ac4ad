package provider_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	sonnet = "anthropic/claude-sonnet-5-5"
	opus   = "anthropic/claude-opus-5-5"
	haiku  = "anthropic/claude-haiku-5-5"
	gpt    = "openai/gpt-5.5"
	local  = "llamacpp/" + llmtest.LocalModel
)

// A rig is Models with every provider pointed at one fake server.
type rig struct {
	*provider.Models
	t        *testing.T
	server   *llmtest.Server
	settings *config.Settings
	clock    *clockwork.FakeClock

	mu      sync.Mutex
	shown   string // what a user would have on screen
	resets  int
	notices []string
}

func newRig(t *testing.T, d *db.DB, script llmtest.Script) *rig {
	r := &rig{t: t, server: llmtest.Start(t, script), settings: config.Defaults()}
	r.clock = clockwork.NewFakeClockAt(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	r.server.SetClock(r.clock)
	for _, known := range append(config.KnownProviders(), config.KnownProvider{Name: "vllm"}, config.KnownProvider{Name: "custom"}) {
		r.setKey(known.Name, llmtest.Key)
	}
	r.Models = provider.New(provider.Options{
		Settings: func() *config.Settings { return r.settings }, DB: d, Clock: r.clock, Log: slog.New(slog.DiscardHandler),
		Notify: func(_ context.Context, notice fault.Notice) { r.notices = append(r.notices, notice.Error()) },
	})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) setKey(service, key string) {
	r.settings.Providers[service] = config.Provider{BaseURL: r.server.BaseURL(service), APIKey: key}
}

func (r *rig) watch(d llm.Delta) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if d.Restart {
		r.shown, r.resets = "", r.resets+1
	}
	r.shown += d.Text
}

func (r *rig) try(req llm.Request) (llm.Reply, error) {
	r.shown = ""
	return r.Complete(r.t.Context(), req, r.watch)
}

// ask completes the request, checks that the screen holds just the reply, and
// appends the reply as it would come back from storage.
func (r *rig) ask(req *llm.Request) llm.Reply {
	r.t.Helper()
	reply, err := r.try(*req)
	if err != nil {
		r.t.Fatal(err)
	}
	if strings.TrimSpace(r.shown) != strings.TrimSpace(reply.Message.Text()) {
		r.t.Errorf("shown %q, but the reply is %q", r.shown, reply.Message.Text())
	}
	var stored llm.Message
	data, _ := json.Marshal(reply.Message)
	if err := json.Unmarshal(data, &stored); err != nil {
		r.t.Fatal(err)
	}
	req.Messages = append(req.Messages, stored)
	return reply
}

func (r *rig) calls() int { return len(r.server.Requests()) }

func (r *rig) last() llmtest.Request { return r.server.Requests()[r.calls()-1] }

func question(models ...string) llm.Request {
	return llm.Request{
		Models: models, System: []string{"You advise a founder.", "The company sells tea."}, Effort: "high",
		Messages: []llm.Message{llm.UserText("How did the quarter go?")},
		Tools: []llm.ToolSpec{{
			Name: "calculate", Description: "Work out a sum.",
			Schema: json.RawMessage(`{"type":"object","properties":{"expression":{"type":"string"}},"required":["expression"]}`),
		}},
	}
}

func result(call llm.Block, text string, failed bool) llm.Message {
	return llm.Message{Role: llm.User, Blocks: []llm.Block{{Type: llm.ResultBlock, ID: call.ID, Name: call.Name, Text: text, IsError: failed}}}
}

func sum(expression string) llmtest.Args { return llmtest.Args{"expression": expression} }
