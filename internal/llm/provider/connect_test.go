package provider_test

import (
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func openWorkspace(t *testing.T, environ ...string) (*provider.Models, *config.Store) {
	store, err := config.Open(t.TempDir(), environ)
	if err != nil {
		t.Fatal(err)
	}
	m := provider.New(provider.Options{Settings: store.Current, DB: dbtest.SQLite(t), Clock: clockwork.NewFakeClock(), Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(m.Close)
	return m, store
}

func TestConnectMovesTheTiersAlong(t *testing.T) {
	server := llmtest.Start(t, nil)
	m, store := openWorkspace(t, "ANTHROPIC_BASE_URL="+server.URL+"/v1")
	for _, step := range []struct {
		give        provider.Connection
		plain, deep []string
	}{
		{provider.Connection{Provider: "Anthropic", APIKey: " \"sk-first\"\n"}, []string{sonnet}, []string{opus}},
		{provider.Connection{Provider: "llama.cpp", BaseURL: strings.TrimPrefix(server.BaseURL("llamacpp"), "http://")}, []string{local}, []string{local}},
		{provider.Connection{Provider: "openai", APIKey: "sk-second", BaseURL: server.BaseURL("openai"), Model: gpt, Fallback: true}, []string{local, gpt}, []string{local, gpt}},
		{provider.Connection{Provider: "openai", APIKey: "sk-third"}, []string{local, gpt}, []string{local, gpt}},
		{provider.Connection{Provider: "anthropic"}, []string{sonnet, gpt}, []string{opus, gpt}},
	} {
		if _, err := m.Connect(t.Context(), store, step.give, llm.Account{}); err != nil {
			t.Fatalf("%s: %v", step.give.Provider, err)
		}
		if plain, deep := m.For("", provider.Wish{}), m.For("", provider.Wish{Tier: "deep"}); !slices.Equal(plain, step.plain) || !slices.Equal(deep, step.deep) {
			t.Errorf("after %s the models are %q and %q", step.give.Provider, plain, deep)
		}
	}
	text, _ := store.Text()
	if p := store.Current().Providers; strings.Contains(text, "sk-") || p["anthropic"].APIKey != "sk-first" || p["openai"].APIKey != "sk-third" {
		t.Errorf("the keys belong in .env only:\n%s", text)
	}
	if got := m.Window([]string{local}); got != llmtest.LocalWindow {
		t.Errorf("window = %d", got)
	}
}

func TestConnectReplacesAKeyOfTheEnvironment(t *testing.T) {
	server := llmtest.Start(t, nil)
	m, store := openWorkspace(t, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+llmtest.BadKey)
	if _, err := m.Connect(t.Context(), store, provider.Connection{Provider: "anthropic", APIKey: llmtest.Key}, llm.Account{}); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Complete(t.Context(), question(sonnet), nil); err != nil {
		t.Error(err)
	}
}

func TestAFailedConnectSavesNothing(t *testing.T) {
	server := llmtest.Start(t, nil)
	m, store := openWorkspace(t, "ANTHROPIC_BASE_URL="+server.URL)
	files := func() string {
		text, _ := store.Text()
		env, _ := os.ReadFile(store.Path(config.EnvName))
		return text + string(env)
	}
	before := files()
	for _, c := range []provider.Connection{
		{Provider: "anthropic", APIKey: llmtest.BadKey},
		{Provider: "anthropic"},
		{Provider: "gateway.wsToken", BaseURL: server.BaseURL("custom"), Model: "m"},
		{Provider: "custom", BaseURL: server.BaseURL("custom"), APIKey: llmtest.Key},
		{Provider: "custom", BaseURL: server.BaseURL("custom"), APIKey: llmtest.Key, Model: "${env:CABINET_TOKEN}"},
		{Provider: "ollama", BaseURL: server.URL + "/something-else"},
	} {
		if _, err := m.Connect(t.Context(), store, c, llm.Account{}); !errors.Is(err, fault.ErrInvalid) || files() != before {
			t.Errorf("%+v: error = %v", c, err)
		}
	}
}
