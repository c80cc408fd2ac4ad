package provider_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

var everyProvider = []string{
	sonnet, "anthropic/claude-haiku-4-5-20251001", gpt, "openai/gpt-4o", "google/gemini-3-pro", "openrouter/anthropic/claude-sonnet-5.5",
	"mistral/large", "groq/llama", "xai/grok", "deepseek/v4", "llmgateway/auto", "ollama/qwen3:8b", local, "vllm/Qwen/Qwen3-8B", "custom/model",
}

// TestContract holds every provider to the same behaviour.
func TestContract(t *testing.T) {
	d := dbtest.SQLite(t)
	for name, test := range map[string]func(*testing.T, *rig, string){
		"streams":       streams,
		"uses tools":    usesTools,
		"takes over":    takesOver,
		"asks again":    asksAgain,
		"gives up":      givesUp,
		"stalls":        stalls,
		"stops":         stops,
		"rejects a key": rejectsAKey,
		"sees images":   seesImages,
		"omits usage":   omitsUsage,
	} {
		for _, model := range everyProvider {
			t.Run(name+"/"+model, func(t *testing.T) { test(t, newRig(t, d, nil), model) })
		}
	}
}

func streams(t *testing.T, r *rig, model string) {
	const answer = "Sales rose 15.6% — <well> done.\n\ndata: 你好"
	end := make(chan struct{})
	r.server.SetScript(llmtest.Sequence(llmtest.Reply{Thinking: "Hm.", Text: answer, Pause: end, Usage: &llm.Usage{Input: 700, CacheRead: 300, Output: 40}}))
	var shown string
	reply, err := r.Complete(t.Context(), question(model), func(d llm.Delta) {
		if shown += d.Text; shown == answer { // the server holds back the end until now
			close(end)
		}
	})
	if err != nil || reply.Message.Text() != answer || reply.Message.Model != model {
		t.Fatalf("reply = %+v, %v", reply, err)
	}
	if u := reply.Usage; u.Prompt() != 1000 || u.Output != 40 || u.CacheRead != 300 && !strings.HasPrefix(model, "ollama") {
		t.Errorf("usage = %+v", u)
	}
	if got := r.last(); got.SystemText() != question().SystemText() || got.UserText() != "How did the quarter go?" || !strings.HasSuffix(model, "/"+got.Model) || got.MaxTokens == 0 {
		t.Errorf("the model received %s", got.Body)
	}
}

func usesTools(t *testing.T, r *rig, model string) {
	r.server.SetScript(llmtest.Sequence(
		llmtest.Reply{Thinking: "Two sums are needed.", Text: "One moment."}.And("calculate", sum("1<2")).And("calculate", sum("1/0")),
		llmtest.Reply{Thinking: "One more."}.And("calculate", nil),
		llmtest.Text("Done.").And("calculate", nil),
	))
	req := question(model)
	calls := r.ask(&req).Message.Calls()
	if len(calls) != 2 || calls[0].ID == calls[1].ID || string(calls[1].Input) != `{"expression":"1/0"}` {
		t.Fatalf("calls = %+v", calls)
	}
	req.Messages = append(req.Messages, result(calls[1], "division by zero", true), result(calls[0], "true", false), llm.UserText("And hurry."))
	calls = r.ask(&req).Message.Calls()
	got := r.last()
	var results []string
	for _, block := range got.Messages[2].Blocks[:2] {
		results = append(results, fmt.Sprintf("%s %s %v", block.Name, block.Text, block.IsError))
	}
	if !slices.Equal(results, []string{"calculate true false", "calculate division by zero true"}) || got.UserText() != "And hurry." {
		t.Errorf("the model received %s", got.Body)
	}
	needsThinking := slices.ContainsFunc([]string{"anthropic/", gpt, "openrouter/", "deepseek/", "ollama/"}, func(p string) bool { return strings.HasPrefix(model, p) })
	if strings.Contains(got.Prompt(), "Two sums are needed.") != needsThinking {
		t.Errorf("thinking should go back: %v, in %s", needsThinking, got.Body)
	}
	req.Messages, req.NoTools = append(req.Messages, result(calls[0], "", false)), true
	if last := r.ask(&req).Message; len(last.Calls()) > 0 || !r.last().NoTools && len(r.last().Tools) > 0 {
		t.Errorf("tools were forbidden, but the reply is %+v to %s", last, r.last().Body)
	}
}

// takesOver continues, as a fallback must, a tool loop that the others began.
func takesOver(t *testing.T, r *rig, model string) {
	r.server.SetScript(llmtest.Sequence(llmtest.Reply{Thinking: "Hm."}.And("calculate", sum("2+2"))))
	req := question()
	for _, name := range []string{sonnet, gpt, "google/gemini-3-pro", "openrouter/x/y", model} {
		req.Models = []string{name}
		call := r.ask(&req).Message.Calls()[0]
		req.Messages = append(req.Messages, result(call, "4", false))
	}
	if results := r.last().Results(); r.calls() != 5 || len(results) != 1 || results[0].Text != "4" {
		t.Errorf("after %d calls the model received %s", r.calls(), r.last().Body)
	}
}

func asksAgain(t *testing.T, r *rig, model string) {
	for name, spoiled := range map[string]llmtest.Reply{
		"dropped connection": {Text: "Half an", Cut: true},
		"error after a 200":  {Text: "Half an", Status: 529, Message: "Overloaded"},
		"output limit":       llmtest.Reply{Text: "Half an", Stop: "max_tokens"}.And("calculate", sum("2")),
		"unknown reason":     {Text: "Half an", Stop: "schema_enforcement_failed"},
		"paused":             {Text: "Half an", Stop: "pause_turn"},
		"broken arguments":   llmtest.Text("Half an").And("calculate", `{"expression": "2`),
		"empty":              {},
		"rate limit":         llmtest.Fail(429, "Slow down"),
	} {
		r.server.SetScript(llmtest.Sequence(spoiled, llmtest.Text("A whole answer.")))
		r.resets = 0
		req := question(model)
		if got := r.ask(&req).Message; got.Text() != "A whole answer." || len(got.Calls()) > 0 || (r.resets == 1) != (spoiled.Text != "") {
			t.Errorf("%s: reply %+v after %d restarts", name, got, r.resets)
		}
	}
}

func givesUp(t *testing.T, r *rig, model string) {
	for name, tt := range map[string]struct {
		reply llmtest.Reply
		calls int
		want  error
	}{
		"always cut":    {llmtest.Reply{Text: "Half", Cut: true}, 3, fault.ErrUnavailable},
		"overloaded":    {llmtest.Fail(503, "Busy"), 3, fault.ErrUnavailable},
		"always empty":  {llmtest.Text(" "), 2, llm.ErrEmpty},
		"too long":      {llmtest.Fail(400, "This model's maximum context length is 8 tokens"), 1, llm.ErrTooLong},
		"out of credit": {llmtest.Fail(402, "Pay"), 1, llm.ErrAccount},
		"refusal":       {llmtest.Reply{Text: "Half", Stop: "refusal"}, map[bool]int{false: 1, true: 3}[strings.HasPrefix(model, "ollama")], fault.ErrUnavailable},
	} {
		r.server.SetScript(llmtest.Sequence(tt.reply))
		r.server.Forget()
		if reply, err := r.try(question(model)); !errors.Is(err, tt.want) || r.calls() != tt.calls || r.shown != "" || len(reply.Message.Blocks) > 0 {
			t.Errorf("%s: %d calls, shown %q, error %v", name, r.calls(), r.shown, err)
		}
	}
}

func stalls(t *testing.T, r *rig, model string) {
	r.server.SetScript(llmtest.Sequence(llmtest.Reply{Text: "Two words", Stall: true}, llmtest.Text("A whole answer.")))
	reply, err := r.Complete(t.Context(), question(model), func(d llm.Delta) {
		r.watch(d)
		if r.shown == "Two words" {
			r.clock.Advance(10 * time.Minute)
		}
	})
	if err != nil || reply.Message.Text() != r.shown || r.shown != "A whole answer." {
		t.Errorf("shown %q, error %v", r.shown, err)
	}
}

func stops(t *testing.T, r *rig, model string) {
	r.server.SetScript(llmtest.Sequence(llmtest.Reply{Text: "Two words", Stall: true}))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if _, err := r.Complete(ctx, question(model, haiku), func(llm.Delta) { stop() }); !errors.Is(err, context.Canceled) || r.calls() != 1 {
		t.Errorf("%d calls, error %v", r.calls(), err)
	}
}

func rejectsAKey(t *testing.T, r *rig, model string) {
	service, _, _ := strings.Cut(model, "/")
	r.setKey(service, llmtest.BadKey)
	r.server.SetScript(llmtest.Sequence(llmtest.Fail(401, llmtest.BadKey))) // for Ollama, which has no keys
	_, err := r.try(question(model))
	if !errors.Is(err, llm.ErrAccount) || !strings.Contains(err.Error(), "providers."+service+".apiKey") || strings.Contains(err.Error(), llmtest.BadKey) {
		t.Errorf("error = %v", err)
	}
}

func seesImages(t *testing.T, r *rig, model string) {
	for _, sees := range []bool{true, false} {
		r.settings.Models = map[string]config.Model{model: {Images: &sees}}
		req := question(model)
		req.Messages[0].Blocks = append(req.Messages[0].Blocks, llm.Block{Type: llm.ImageBlock, MediaType: "image/png", Data: []byte("pixels")})
		r.ask(&req)
		sent := slices.ContainsFunc(r.last().Messages[0].Blocks, func(b llm.Block) bool { return string(b.Data) == "pixels" })
		if sent != sees || r.Images(req.Models) != sees || strings.Contains(r.last().UserText(), "left out") == sees {
			t.Errorf("images: %v, and the model received %s", sees, r.last().Body)
		}
	}
}

func omitsUsage(t *testing.T, r *rig, model string) {
	r.server.SetScript(llmtest.Sequence(llmtest.Reply{Text: "An answer.", NoUsage: true}))
	req := question(model)
	reply := r.ask(&req)
	free := slices.ContainsFunc([]string{"ollama/", "llamacpp/", "vllm/"}, func(p string) bool { return strings.HasPrefix(model, p) })
	if u := reply.Usage; !u.Estimated || u.Input == 0 || u.Output == 0 || (reply.CostUSD == 0) != free {
		t.Errorf("usage %+v at $%v", u, reply.CostUSD)
	}
}
