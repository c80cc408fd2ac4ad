package provider_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func TestInheritance(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	r.settings.DefaultFallback = []string{haiku}
	for name, tt := range map[string]struct {
		set  config.Agent
		wish provider.Wish
		want []string
	}{
		"nothing":             {want: []string{sonnet, haiku}},
		"deep tier":           {wish: provider.Wish{Tier: "deep"}, want: []string{opus, haiku}},
		"no model twice":      {wish: provider.Wish{Tier: "fast"}, want: []string{haiku}},
		"model alone":         {set: config.Agent{Model: gpt}, wish: provider.Wish{Tier: "deep"}, want: []string{gpt, haiku}},
		"model and fallback":  {set: config.Agent{Model: gpt, Fallback: []string{local}}, want: []string{gpt, local}},
		"fallback alone":      {set: config.Agent{Fallback: []string{local}}, want: []string{sonnet, haiku}},
		"the soul's, untidy":  {wish: provider.Wish{Model: " claude-opus-5-5", Fallback: []string{"OpenAI/gpt-5.5, " + local + ","}}, want: []string{opus, gpt, local}},
		"settings beat souls": {set: config.Agent{Model: gpt}, wish: provider.Wish{Model: opus}, want: []string{gpt, haiku}},
	} {
		r.settings.Agents = map[string]config.Agent{"cfo": tt.set}
		if got := r.For("cfo", tt.wish); !slices.Equal(got, tt.want) {
			t.Errorf("%s: %q, want %q", name, got, tt.want)
		}
	}
}

func TestOneLocalModelServesEveryTier(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	r.setKey("anthropic", "")
	_, err := r.try(question(r.For("executive", provider.Wish{})...))
	if r.Connected() || !errors.Is(err, llm.ErrNoModel) || !strings.Contains(err.Error(), "ANTHROPIC_API_KEY") {
		t.Errorf("without a key: error = %v", err)
	}
	r.settings.DefaultModel = local
	if deep := r.For("cfo", provider.Wish{Tier: "deep"}); !r.Connected() || !slices.Equal(deep, []string{local}) {
		t.Errorf("the deep tier uses %q", deep)
	}
}

func TestWindow(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	for _, tt := range []struct {
		model         string
		setting, want int
	}{{sonnet, 0, 200_000}, {sonnet, 500_000, 500_000}, {sonnet, 25_000, 25_000}, {"claude-haiku-4-5", 500_000, 200_000}, {"ollama/qwen3", 0, 32_768}} {
		r.settings.Agent.Compaction.ContextWindowTokens = tt.setting
		if got := r.Window([]string{tt.model}); got != tt.want {
			t.Errorf("%+v: window = %d", tt, got)
		}
	}
}

func TestNineSpecialistsRunAtOnceWithinTheDefaultBudget(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		release := make(chan struct{})
		r := newRig(t, d, llmtest.Sequence(llmtest.Reply{Text: "Advice.", Wait: release}))
		var group errgroup.Group
		for i := range 9 {
			req := question(r.For("", provider.Wish{Tier: map[bool]string{true: "deep"}[i < 4]})...)
			req.Account.TurnID = 1
			req.System[0] = strings.Repeat("Advise well. ", 1000)
			req.Messages[0] = llm.UserText(strings.Repeat("Sales rose 15.6% in Q3. ", 1000))
			group.Go(func() error {
				_, err := r.Complete(t.Context(), req, nil)
				return err
			})
		}
		r.server.Await(t.Context(), 9) // none has to wait for another
		close(release)
		if err := group.Wait(); err != nil {
			t.Error(err)
		}
	})
}

func TestTheCapStopsAnUnpricedModelThatOmitsUsage(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(llmtest.Reply{Text: strings.Repeat("word ", 3000), NoUsage: true}))
	r.settings.Budget.DailyUSD = 1
	var err error
	for i := 0; i < 20 && err == nil; i++ {
		_, err = r.try(question("anthropic/claude-unheard-of", gpt))
	}
	status, _ := r.Spend.Status(t.Context())
	if day := status.Day; !errors.Is(err, budget.ErrSpent) || day.SpentUSD == 0 || day.SpentUSD > 1 || !day.Estimated {
		t.Errorf("spent %+v, error %v", day, err)
	}
	r.settings.Models = map[string]config.Model{"claude-unheard-of": {InputUSD: new(0.0), OutputUSD: new(0.0)}}
	if reply, err := r.try(question("claude-unheard-of")); err != nil || reply.CostUSD != 0 {
		t.Errorf("once priced at nothing: $%v, error %v", reply.CostUSD, err)
	}
}

func TestCheck(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	r.setKey("groq", "")
	for _, tt := range []struct {
		provider, key, url string
		reply              llmtest.Reply
		calls              int
		want               string
	}{
		{"anthropic", "sk-new", "", llmtest.Text("OK"), 1, ""},
		{"openai", "", "", llmtest.Reply{Thinking: "Hm", Stop: "max_tokens"}, 1, ""},
		{"anthropic", llmtest.BadKey, "", llmtest.Text("OK"), 0, "rejected the API key"},
		{"anthropic", "sk-new", "", llmtest.Fail(529, "Overloaded"), 1, "overloaded"},
		{"anthropic", "sk-new\u200b", "", llmtest.Text("OK"), 0, "Copy it again"},
		{"anthropic", "", r.server.BaseURL("other"), llmtest.Text("OK"), 0, "not sent to a new address"},
		{"ollama", "", "", llmtest.Fail(400, "m does not support tools"), 1, "does not support tools"},
		{"ollama", "", "", llmtest.Fail(404, "model not found"), 1, "downloaded first"},
		{"ollama", "", "ftp://host", llmtest.Text("OK"), 0, "must look like"},
		{"groq", "", "", llmtest.Text("OK"), 0, "needs an API key"},
		{"nameless", "", "", llmtest.Text("OK"), 0, "needs the address"},
	} {
		r.server.SetScript(llmtest.Sequence(tt.reply))
		r.server.Forget()
		err := r.Check(t.Context(), provider.Connection{Provider: tt.provider, APIKey: tt.key, BaseURL: tt.url, Model: "m"}, llm.Account{})
		if r.calls() != tt.calls || (err == nil) != (tt.want == "") || err != nil && (!errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), tt.want)) {
			t.Errorf("%s, wanting %q: %d calls, error %v", tt.provider, tt.want, r.calls(), err)
		}
	}
}

func TestDetect(t *testing.T) {
	r := newRig(t, dbtest.SQLite(t), nil)
	found := r.Detect(t.Context())
	if len(found) != 2 || found[0].Models[0] != llmtest.LocalModel || found[1].Window != llmtest.LocalWindow {
		t.Errorf("found %+v", found)
	}
	r.settings.Providers["ollama"] = config.Provider{BaseURL: r.server.URL + "/something-else"}
	if found := r.Detect(t.Context()); len(found) != 1 || found[0].Provider != "llamacpp" {
		t.Errorf("found %+v", found)
	}
}
