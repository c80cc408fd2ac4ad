package openai

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// unsigned stands in for the signature of a call that Gemini did not write, as
// Google documents it.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

type object = map[string]any

type chatRequest struct {
	Model               string        `json:"model"`
	Stream              bool          `json:"stream"`
	StreamOptions       object        `json:"stream_options,omitempty"`
	MaxTokens           int           `json:"max_tokens,omitempty"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitempty"`
	Effort              string        `json:"reasoning_effort,omitempty"`
	Tools               []object      `json:"tools,omitempty"`
	ToolChoice          string        `json:"tool_choice,omitempty"`
	Messages            []chatMessage `json:"messages"`
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          any             `json:"content"` // a string or parts
	Calls            []chatCall      `json:"tool_calls,omitempty"`
	CallID           string          `json:"tool_call_id,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func (p Chat) request(call llm.Call) chatRequest {
	req := chatRequest{Model: call.Model.ID, Stream: true, MaxTokens: call.MaxTokens}
	if p.Dialect != Mistral { // which refuses the field and always sends usage
		req.StreamOptions = object{"include_usage": true}
	}
	if p.Dialect == OpenAI {
		req.MaxTokens, req.MaxCompletionTokens = 0, call.MaxTokens
	}
	if call.Model.Effort {
		req.Effort = call.Effort
		if p.Dialect == OpenAI && len(call.Tools) > 0 {
			req.Effort = "none" // its reasoning models take tools here only so
		}
	}
	for _, spec := range call.Tools {
		req.Tools = append(req.Tools, object{"type": "function", "function": object{"name": spec.Name, "description": spec.Description, "parameters": spec.Schema}})
	}
	if call.NoTools && len(req.Tools) > 0 {
		req.ToolChoice = "none"
	}
	// Many chat templates take only one system message.
	if system := call.SystemText(); system != "" {
		req.Messages = append(req.Messages, chatMessage{Role: "system", Content: system})
	}
	for _, m := range call.Messages {
		if m.Role == llm.Assistant {
			req.Messages = append(req.Messages, p.assistant(m))
		} else {
			req.Messages = append(req.Messages, p.user(m)...)
		}
	}
	if call.Model.Caching && !call.OneOff {
		mark(req.Messages)
	}
	return req
}

func (p Chat) assistant(m llm.Message) chatMessage {
	out := chatMessage{Role: "assistant", Content: m.Text()}
	var thought string
	for _, b := range m.Blocks {
		switch b.Type {
		case llm.ThinkingBlock:
			thought, out.ReasoningDetails = b.Text, b.Opaque
		case llm.CallBlock:
			call := chatCall{ID: b.ID, Type: "function", Extra: b.Opaque}
			call.Function.Name, call.Function.Arguments = b.Name, string(b.Input)
			if p.Dialect == Gemini && len(out.Calls) == 0 && len(call.Extra) == 0 {
				call.Extra = json.RawMessage(unsigned)
			}
			out.Calls = append(out.Calls, call)
		}
	}
	if len(out.Calls) > 0 && m.Text() == "" {
		out.Content = nil
	}
	if p.Dialect == DeepSeek {
		out.ReasoningContent = &thought
	}
	return out
}

// user returns a message for each tool result, and then one for the rest.
func (p Chat) user(m llm.Message) []chatMessage {
	var out []chatMessage
	var texts []string
	var images []object
	for _, b := range m.Blocks {
		switch b.Type {
		case llm.ResultBlock:
			out = append(out, chatMessage{Role: "tool", CallID: b.ID, Content: b.ResultText()})
		case llm.ImageBlock:
			images = append(images, object{"type": "image_url", "image_url": object{"url": dataURL(b)}})
		default:
			texts = append(texts, b.Text)
		}
	}
	if len(texts)+len(images) == 0 {
		return out
	}
	if len(out) > 0 && p.Dialect == Mistral { // which lets no user speak right after a tool
		out = append(out, chatMessage{Role: "assistant", Content: "I have the results."})
	}
	text := strings.Join(texts, "\n\n")
	if len(images) == 0 {
		return append(out, chatMessage{Role: "user", Content: text})
	}
	if text != "" {
		images = append(images, object{"type": "text", "text": text})
	}
	return append(out, chatMessage{Role: "user", Content: images})
}

// mark places the cache markers that a gateway passes on to Claude: on the system
// text, on the newest message, and where the previous request put its last.
func mark(messages []chatMessage) {
	set := func(m *chatMessage, marker object) {
		if text, plain := m.Content.(string); plain {
			m.Content = []object{{"type": "text", "text": text}}
		}
		parts := m.Content.([]object)
		parts[len(parts)-1]["cache_control"] = marker
	}
	if messages[0].Role == "system" {
		set(&messages[0], object{"type": "ephemeral", "ttl": "1h"})
	}
	set(&messages[len(messages)-1], object{"type": "ephemeral"})
	for i := len(messages) - 2; i > 0; i-- {
		if messages[i].Role == "assistant" {
			set(&messages[i-1], object{"type": "ephemeral"})
			return
		}
	}
}

func dataURL(image llm.Block) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
