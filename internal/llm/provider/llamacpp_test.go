//go:build optin

package provider_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

// TestRealLlamaCpp checks the protocol against a real server, and not what the model says.
func TestRealLlamaCpp(t *testing.T) {
	address := os.Getenv("CABINET_TEST_LLAMACPP")
	if address == "" {
		t.Skip("needs llama.cpp: set CABINET_TEST_LLAMACPP to the address of a running llama-server")
	}
	r := newRig(t, dbtest.SQLite(t), nil)
	found, ok := r.Look(t.Context(), "llamacpp", address)
	if !ok || len(found.Models) == 0 || found.Window == 0 {
		t.Fatalf("found %+v", found)
	}
	r.settings.Providers["llamacpp"] = config.Provider{BaseURL: address}
	if err := r.Check(t.Context(), provider.Connection{Provider: "llamacpp", Model: found.Models[0]}, llm.Account{}); err != nil {
		t.Fatal(err)
	}

	req := question("llamacpp/" + found.Models[0])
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

	req.Messages = []llm.Message{llm.UserText(strings.Repeat("one two ", found.Window))}
	if _, err := r.try(req); !errors.Is(err, llm.ErrTooLong) {
		t.Errorf("past the window: error = %v", err)
	}
}
