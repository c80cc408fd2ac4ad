package anthropic

import (
	"encoding/json"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// The request has types of its own, because the SDK's re-encode a tool call's
// input, and its key order matters to the cache.
type request struct {
	Model        string         `json:"model"`
	MaxTokens    int            `json:"max_tokens"`
	Stream       bool           `json:"stream"`
	Tools        []toolSpec     `json:"tools,omitempty"`
	ToolChoice   map[string]any `json:"tool_choice,omitempty"`
	Thinking     map[string]any `json:"thinking,omitempty"`
	OutputConfig map[string]any `json:"output_config,omitempty"`
	System       []block        `json:"system,omitempty"`
	Messages     []message      `json:"messages"`
}

type toolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    llm.Role `json:"role"`
	Content []block  `json:"content"`
}

type block struct {
	Type     string  `json:"type"`
	Text     string  `json:"text,omitempty"`
	Thinking *string `json:"thinking,omitempty"` // required, even when empty
	seal
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Source    map[string]any  `json:"source,omitempty"`
	Cache     *marker         `json:"cache_control,omitempty"`
}

// A seal is the Opaque of a thinking block: its signature, or its data if it was redacted.
type seal struct {
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

type marker struct {
	Type string `json:"type"`
	TTL  string `json:"ttl,omitempty"`
}

func newRequest(call llm.Call) request {
	req := request{Model: call.Model.ID, MaxTokens: call.MaxTokens, Stream: true}
	for _, spec := range call.Tools {
		req.Tools = append(req.Tools, toolSpec(spec))
	}
	if call.NoTools && len(req.Tools) > 0 {
		req.ToolChoice = map[string]any{"type": "none"}
	}
	if call.Effort != "" && call.Model.Effort {
		req.Thinking = map[string]any{"type": "adaptive"}
		req.OutputConfig = map[string]any{"effort": call.Effort}
	}
	for _, part := range call.System {
		if strings.TrimSpace(part) != "" {
			req.System = append(req.System, block{Type: "text", Text: part})
		}
	}
	for _, m := range call.Messages {
		content := make([]block, 0, len(m.Blocks))
		for _, b := range m.Blocks {
			if converted, ok := newBlock(b); ok {
				content = append(content, converted)
			}
		}
		req.Messages = append(req.Messages, message{m.Role, content})
	}
	if call.Model.Caching && !call.OneOff {
		req.mark()
	}
	return req
}

func newBlock(b llm.Block) (block, bool) {
	switch b.Type {
	case llm.ThinkingBlock:
		var s seal
		if json.Unmarshal(b.Opaque, &s) != nil || s == (seal{}) {
			return block{}, false
		}
		if s.Data != "" {
			return block{Type: "redacted_thinking", seal: s}, true
		}
		return block{Type: "thinking", Thinking: &b.Text, seal: s}, true
	case llm.CallBlock:
		return block{Type: "tool_use", ID: b.ID, Name: b.Name, Input: b.Input}, true
	case llm.ResultBlock:
		return block{Type: "tool_result", ToolUseID: b.ID, Content: b.Text, IsError: b.IsError}, true
	case llm.ImageBlock:
		return block{Type: "image", Source: map[string]any{"type": "base64", "media_type": b.MediaType, "data": b.Data}}, true
	default:
		return block{Type: "text", Text: b.Text}, true
	}
}

// mark places the four cache markers. The last two system parts get an hour, so
// that a change to the last keeps the rest. The newest user message writes this
// request's entry. The one before it sits where the previous request wrote its
// own, which a read would miss from 20 or more blocks away.
func (r *request) mark() {
	for i := max(len(r.System)-2, 0); i < len(r.System); i++ {
		r.System[i].Cache = &marker{Type: "ephemeral", TTL: "1h"}
	}
	for _, i := range []int{len(r.Messages) - 3, len(r.Messages) - 1} {
		if i >= 0 {
			content := r.Messages[i].Content
			content[len(content)-1].Cache = &marker{Type: "ephemeral"}
		}
	}
}
