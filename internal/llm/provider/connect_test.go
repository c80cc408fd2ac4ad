package provider_test

import (
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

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

func TestAnUnscopedKeyIsAskedForItsWorkspace(t *testing.T) {
	server := llmtest.Start(t, nil)
	m, store := openWorkspace(t, "ANTHROPIC_BASE_URL="+server.URL)
	connect := func(key, workspace string) error {
		c := provider.Connection{Provider: "anthropic", APIKey: key, WorkspaceID: workspace}
		_, err := m.Connect(t.Context(), store, c, llm.Account{})
		return err
	}
	for _, wrong := range []string{"", "Default"} {
		if err := connect(llmtest.UnscopedKey, wrong); err == nil || !strings.Contains(err.Error(), "wrkspc_") {
			t.Errorf("with the workspace %q: %v", wrong, err)
		}
	}
	if err := connect(llmtest.UnscopedKey, " "+llmtest.Workspace); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Complete(t.Context(), question(sonnet), nil); err != nil {
		t.Error(err)
	}
	if err := connect(llmtest.Key, ""); err != nil || store.Current().Providers["anthropic"].WorkspaceID != "" {
		t.Errorf("the old key's workspace stayed, or: %v", err)
	}
}

func TestAModelThatWasLeftStaysOnTheMenu(t *testing.T) {
	server := llmtest.Start(t, nil)
	m, store := openWorkspace(t, "ANTHROPIC_BASE_URL="+server.URL, "OPENAI_BASE_URL="+server.BaseURL("openai"))
	if status := m.Statuses()[0]; status.Connected || status.InputUSD != 2 {
		t.Errorf("before any key: %+v", status)
	}
	for _, name := range []string{sonnet, gpt, "openai/gpt-99.1"} {
		service, id, _ := strings.Cut(name, "/")
		c := provider.Connection{Provider: service, Model: id, APIKey: llmtest.Key}
		if _, err := m.Connect(t.Context(), store, c, llm.Account{}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := m.Choices(), []string{"openai/gpt-99.1", haiku, opus, sonnet, gpt}; !slices.Equal(got, want) {
		t.Errorf("the menu has %q, want %q", got, want)
	}
	if !m.Statuses()[0].Guessed {
		t.Error("an unknown model has a price")
	}
	if err := provider.SetPrice(store, "openai/gpt-99.1", 1, 0); err != nil || m.Statuses()[0].Guessed {
		t.Errorf("after a price was given: %+v, %v", m.Statuses()[0], err)
	}
}

func TestAModelThatNeverAnsweredStaysOnTheMenuAcrossARestart(t *testing.T) {
	const unknown = "openai/gpt-99.1"
	store, err := config.Open(t.TempDir(), []string{"OPENAI_API_KEY=" + llmtest.Key})
	if err != nil {
		t.Fatal(err)
	}
	clock := clockwork.NewFakeClock()
	opts := provider.Options{Settings: store.Current, DB: dbtest.SQLite(t), Clock: clock, Log: slog.New(slog.DiscardHandler)}
	for _, name := range []string{unknown, gpt} {
		if err := store.Edit(map[string]any{"defaultModel": name}, nil); err != nil {
			t.Fatal(err)
		}
		if menu := provider.New(opts).Choices(); !slices.Contains(menu, unknown) {
			t.Errorf("with %s as the default, the menu has %q", name, menu)
		}
	}
	clock.Advance(31 * 24 * time.Hour)
	if menu := provider.New(opts).Choices(); slices.Contains(menu, unknown) {
		t.Errorf("a month later, the menu has %q", menu)
	}
}
