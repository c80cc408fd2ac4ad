//go:build optin

package provider_test

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

// TestRealServers checks the protocols against real servers, and not what their models say.
func TestRealServers(t *testing.T) {
	for _, service := range []string{"llamacpp", "ollama"} {
		t.Run(service, func(t *testing.T) {
			variable := "CABINET_TEST_" + strings.ToUpper(service)
			if os.Getenv(variable) == "" {
				t.Skipf("set %s to the address of a running server with an instruction-tuned model", variable)
			}
			converse(t, service, os.Getenv(variable))
		})
	}
}

func converse(t *testing.T, service, address string) {
	r := newRig(t, dbtest.SQLite(t), nil)
	found, ok := r.Look(t.Context(), service, address)
	if !ok || len(found.Models) == 0 || found.Window == 0 && service == "llamacpp" {
		t.Fatalf("found %+v", found)
	}
	window := cmp.Or(found.Window, 8192)
	r.settings.Providers[service] = config.Provider{BaseURL: address, ContextWindow: window}
	if err := r.Check(t.Context(), provider.Connection{Provider: service, Model: found.Models[0]}, llm.Account{}); err != nil {
		t.Fatal(err)
	}

	req := question(service + "/" + found.Models[0])
	req.Messages[0] = llm.UserText("What is the capital of France? Answer in one word.")
	first := r.ask(&req)
	t.Logf("first reply %q, %+v", first.Message.Text(), first.Usage)
	if first.Usage.Estimated || first.CostUSD != 0 {
		t.Errorf("usage %+v at $%v", first.Usage, first.CostUSD)
	}

	call := llm.Block{Type: llm.CallBlock, ID: "call_1", Name: "calculate", Input: []byte(`{"expression":"17*3"}`)}
	req.Messages = append(req.Messages, llm.UserText("What is 17 times 3?"), llm.Message{Role: llm.Assistant, Blocks: []llm.Block{call}}, result(call, "51", false))
	req.NoTools = true
	second := r.ask(&req)
	t.Logf("after a tool result %q, %+v", second.Message.Text(), second.Usage)

	req.Messages = []llm.Message{llm.UserText(strings.Repeat("one two ", window))}
	if _, err := r.try(req); !errors.Is(err, llm.ErrTooLong) {
		t.Errorf("past the window: error = %v", err)
	}
}
