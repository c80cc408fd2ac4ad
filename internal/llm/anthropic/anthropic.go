// Package anthropic speaks the Messages API. The SDK supplies the transport,
// the API version and the event decoder; retries are left to the chain.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// A Provider is an llm.Provider. Its URL may end in /v1 or not.
type Provider struct {
	wire.Endpoint
	WorkspaceID string // for a key that is not scoped to one workspace
}

// Stream implements llm.Provider.
func (p Provider) Stream(ctx context.Context, call llm.Call) (llm.Outcome, error) {
	body, err := wire.Encode(newRequest(call))
	if err != nil {
		return llm.Outcome{}, err
	}
	// Not NewClient, which reads the environment and builds every service of the API.
	// Not WithAPIKey, which sends a bearer token: proxies look for the documented header.
	client := sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(p.URL, "/v1") + "/"), option.WithHeader("X-Api-Key", p.Key),
		option.WithHTTPClient(p.HTTP), option.WithMaxRetries(0),
	}}
	if p.WorkspaceID != "" {
		client.Options = append(client.Options, option.WithHeader("Anthropic-Workspace-Id", p.WorkspaceID))
	}
	var resp *http.Response
	err = client.Post(ctx, "v1/messages", nil, &resp, option.WithRequestBody("application/json", body))
	if refused, ok := errors.AsType[*sdk.Error](err); ok {
		return llm.Outcome{}, wire.Classify(refused.StatusCode, refused.Response.Header, []byte(refused.RawJSON()))
	}
	if err != nil {
		return llm.Outcome{}, &llm.Failure{Kind: llm.Unreachable}
	}
	defer resp.Body.Close()
	reply := reply{onText: call.OnText, open: map[int]*part{}}
	err = reply.read(resp, call.OnData)
	return reply.outcome(), err
}

type event struct {
	Type    string
	Index   int
	Message struct{ Usage *usage }
	Usage   *usage
	Block   struct {
		Type, ID, Name, Text, Thinking string
		Input                          json.RawMessage
		seal
	} `json:"content_block"`
	Delta struct {
		Text, Thinking, Signature string
		PartialJSON               string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Creation   struct {
		Hour int `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Output int `json:"output_tokens"`
}

// A reply gathers a stream's events.
type reply struct {
	onText func(string)
	parts  []*part
	open   map[int]*part
	usage  usage
	stop   string
}

type part struct {
	kind, id, name string
	input          json.RawMessage
	body           strings.Builder // text, thinking or input
	seal           seal
}

func (r *reply) read(resp *http.Response, onData func()) error {
	for data := range wire.Events(resp, onData) {
		// Counts are cumulative, so decoding each over the last is right.
		e := event{Usage: &r.usage}
		e.Message.Usage = &r.usage
		if json.Unmarshal(data, &e) != nil {
			break
		}
		switch e.Type {
		case "message_start":
			r.usage.Output = 0 // a placeholder, which would pass for a count if the stream broke
		case "content_block_start":
			p := &part{kind: e.Block.Type, id: e.Block.ID, name: e.Block.Name, input: e.Block.Input, seal: e.Block.seal}
			r.parts, r.open[e.Index] = append(r.parts, p), p
			p.body.WriteString(e.Block.Text + e.Block.Thinking)
			r.onText(e.Block.Text)
		case "content_block_delta":
			if p := r.open[e.Index]; p != nil {
				p.body.WriteString(e.Delta.Text + e.Delta.Thinking + e.Delta.PartialJSON)
				p.seal.Signature += e.Delta.Signature
				r.onText(e.Delta.Text)
			}
		case "message_delta":
			r.stop = cmp.Or(e.Delta.StopReason, r.stop)
		case "message_stop":
			return nil
		case "error":
			return wire.Classify(http.StatusOK, resp.Header, data)
		}
	}
	return &llm.Failure{Kind: llm.Broken}
}

func (r *reply) outcome() llm.Outcome {
	out := llm.Outcome{Began: true, Usage: llm.Usage{
		Input: r.usage.Input, CacheRead: r.usage.CacheRead, CacheWrite: r.usage.CacheWrite,
		CacheWrite1h: r.usage.Creation.Hour, Output: r.usage.Output,
	}}
	for _, p := range r.parts {
		switch p.kind {
		case "text":
			out.Blocks = append(out.Blocks, llm.Block{Type: llm.TextBlock, Text: p.body.String()})
		case "thinking", "redacted_thinking":
			opaque, _ := json.Marshal(p.seal) // two strings always encode
			out.Blocks = append(out.Blocks, llm.Block{Type: llm.ThinkingBlock, Text: p.body.String(), Opaque: opaque})
		case "tool_use":
			input := cmp.Or(p.body.String(), string(p.input))
			out.Blocks = append(out.Blocks, llm.Block{Type: llm.CallBlock, ID: p.id, Name: p.name, Input: json.RawMessage(input)})
		}
	}
	// pause_turn belongs to server tools, which are never offered. Like
	// schema_enforcement_failed and any new reason, it leaves the reply incomplete.
	switch r.stop {
	case "end_turn", "tool_use", "stop_sequence":
		out.Stop = llm.StopDone
	case "max_tokens":
		out.Stop = llm.StopLength
	case "model_context_window_exceeded":
		out.Stop = llm.StopWindow
	case "refusal":
		out.Stop = llm.StopRefused
	}
	return out
}
