package provider

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/anthropic"
	"github.com/cabinet/cabinet/internal/llm/ollama"
	"github.com/cabinet/cabinet/internal/llm/openai"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// A canned stream answers every request, without a network.
type canned string

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

// FuzzStream gives any stream to each protocol's reader, which must end with an outcome or a known failure.
func FuzzStream(f *testing.F) {
	events := func(all ...string) string { return "data: " + strings.Join(all, "\n\ndata: ") + "\n\n" }
	f.Add(events(`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"x"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}`, `{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}`, `{"type":"message_stop"}`))
	f.Add(events(`{"choices":[{"delta":{"content":"a","tool_calls":[{"index":0,"id":"a","function":{"name":"x","arguments":"{}"}}]},"finish_reason":"stop"}]}`, "[DONE]"))
	f.Add(events(`{"type":"response.output_text.delta","delta":"a"}`, `{"type":"response.completed","response":{"output":[{"type":"function_call","call_id":"a","name":"x"}]}}`))
	f.Add(`{"message":{"content":"a","tool_calls":[{"function":{"name":"x","arguments":{}}}]},"done":true}` + "\n")
	f.Fuzz(func(t *testing.T, stream string) {
		at := wire.Endpoint{URL: "http://model.invalid", HTTP: &http.Client{Transport: canned(stream)}}
		call := llm.Call{Request: llm.Request{Messages: []llm.Message{llm.UserText("Hello")}}, OnText: func(string) {}, OnData: func() {}}
		for _, p := range []llm.Provider{anthropic.Provider{Endpoint: at}, openai.Chat{Endpoint: at}, openai.Responses{Endpoint: at}, ollama.Provider{Endpoint: at}} {
			_, err := p.Stream(t.Context(), call)
			if _, known := errors.AsType[*llm.Failure](err); err != nil && !known {
				t.Fatalf("%T: %v", p, err)
			}
		}
	})
}
