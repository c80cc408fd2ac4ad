package llmtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// chatAPI is Chat Completions as one provider speaks it.
type chatAPI struct{ provider string }

type chatRequest struct {
	Model         string
	Stream        bool
	StreamOptions *struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	Effort              string `json:"reasoning_effort"`
	ToolChoice          string `json:"tool_choice"`
	Tools               []functionTool
	Messages            []chatMessage
}

type functionTool struct {
	Type     string
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

func (r *Request) addTools(tools []functionTool) {
	for _, t := range tools {
		r.Tools = append(r.Tools, llm.ToolSpec{Name: t.Function.Name, Description: t.Function.Description, Schema: t.Function.Parameters})
	}
}

type chatMessage struct {
	Role             string
	Content          parts
	CallID           string  `json:"tool_call_id"`
	ReasoningContent *string `json:"reasoning_content"`
	ReasoningDetails []struct {
		Type, Text, Signature string
		Index                 int
	} `json:"reasoning_details"`
	Calls []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
		Extra    json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

// parts are a message's content, which may be written as one string.
type parts []struct {
	Type, Text string
	Image      struct{ URL string } `json:"image_url"`
	Cache      *cacheControl        `json:"cache_control"`
}

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	type plain parts
	return json.Unmarshal(data, (*plain)(p))
}

const geminiSignature = `{"google":{"thought_signature":"c2lnbmVk"}}`

func (p chatAPI) read(s *Server, r *Request) *refusal {
	if refused := checkKey(bearer(r)); refused != nil && (p.provider != "llamacpp" || bearer(r) != "") {
		return refused
	}
	var in chatRequest
	if refused := cmp.Or(decodeStrictly(r.Body, &in), p.checkSettings(in)); refused != nil {
		return refused
	}
	r.Model, r.MaxTokens, r.Effort, r.NoTools = in.Model, in.MaxTokens+in.MaxCompletionTokens, in.Effort, in.ToolChoice == "none"
	r.usageUnasked = in.StreamOptions == nil && p.provider != "mistral" && p.provider != "openrouter"
	r.addTools(in.Tools)
	markers := make([]*cacheControl, len(r.Tools))
	for i, m := range in.Messages {
		if refused := p.checkMessage(m, in.Messages[:i]); refused != nil {
			return refused
		}
		markers = append(markers, m.fill(r)...)
	}
	if refused := r.check(64); refused != nil {
		return refused
	}
	prefixes := r.prefixes("")
	if tokens := prefixes[len(prefixes)-1].tokens; p.provider == "llamacpp" && tokens > LocalWindow {
		return &refusal{status: http.StatusBadRequest, message: fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens)", tokens, LocalWindow)}
	}
	if p.provider != "openrouter" || !strings.Contains(in.Model, "claude") {
		if cmp.Or(markers...) != nil {
			return invalid("Extra inputs are not permitted: cache_control")
		}
		r.Usage = s.useAutomaticCache(prefixes)
		return nil
	}
	refused := placeMarkers(prefixes, markers)
	r.Usage = s.useCache(prefixes, 512)
	return refused
}

func (p chatAPI) checkSettings(in chatRequest) *refusal {
	switch {
	case !in.Stream || in.Model == "":
		return invalid("this fake needs a model, and only streams")
	case p.provider == "openai" && in.MaxTokens != 0:
		return invalid("Unsupported parameter: 'max_tokens' is not supported with this model.")
	case p.provider != "openai" && in.MaxCompletionTokens != 0:
		return invalid("Extra inputs are not permitted: max_completion_tokens")
	case p.provider == "openai" && reasons(in.Model) && len(in.Tools) > 0 && in.Effort != "none":
		return invalid("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions.", in.Model)
	case p.provider == "mistral" && in.StreamOptions != nil:
		return invalid("Extra inputs are not permitted: stream_options")
	case in.ToolChoice != "" && len(in.Tools) == 0:
		return invalid("'tool_choice' is only allowed when 'tools' are specified.")
	default:
		return nil
	}
}

func (p chatAPI) checkMessage(m chatMessage, before []chatMessage) *refusal {
	switch {
	case m.Role == "system" && len(before) > 0:
		return invalid("the system message must be at the beginning")
	case len(m.Content) == 0 && len(m.Calls) == 0:
		return invalid("a message needs content or tool_calls")
	case (m.ReasoningContent != nil) != (p.provider == "deepseek" && m.Role == "assistant"):
		return invalid("reasoning_content must be passed back to DeepSeek, and to no other")
	case p.provider == "mistral" && m.Role == "user" && len(before) > 0 && before[len(before)-1].Role == "tool":
		return invalid("Unexpected role 'user' after role 'tool'")
	}
	for _, detail := range m.ReasoningDetails {
		if p.provider != "openrouter" || detail.Signature != sign(detail.Text) {
			return invalid("reasoning_details were changed, or are another provider's")
		}
	}
	for i, call := range m.Calls {
		signed := string(call.Extra) == geminiSignature || strings.Contains(string(call.Extra), "skip_thought_signature_validator")
		if p.provider == "google" && i == 0 && !signed || p.provider != "google" && call.Extra != nil {
			return invalid("a function call needs its thought_signature on Gemini, and has none elsewhere")
		}
		if len(call.ID) > 40 || p.provider == "mistral" && (len(call.ID) != 9 || strings.ContainsAny(call.ID, "_-")) {
			return invalid("the tool call id %q has the wrong form", call.ID)
		}
	}
	return nil
}

// fill adds the message to r, and returns the cache marker of each block.
func (m chatMessage) fill(r *Request) (markers []*cacheControl) {
	add := func(role llm.Role, block llm.Block, marker *cacheControl) {
		r.addBlock(role, block)
		markers = append(markers, marker)
	}
	for _, detail := range m.ReasoningDetails {
		add(llm.Assistant, llm.Block{Type: llm.ThinkingBlock, Text: detail.Text}, nil)
	}
	if m.ReasoningContent != nil && *m.ReasoningContent != "" {
		add(llm.Assistant, llm.Block{Type: llm.ThinkingBlock, Text: *m.ReasoningContent}, nil)
	}
	for _, part := range m.Content {
		switch {
		case m.Role == "system":
			r.System, markers = append(r.System, part.Text), append(markers, part.Cache)
		case m.Role == "tool":
			add(llm.User, resultBlock(m.CallID, part.Text), part.Cache)
		case part.Type == "image_url":
			add(llm.User, imageBlock(part.Image.URL), part.Cache)
		default:
			add(llm.Role(m.Role), llm.Block{Type: llm.TextBlock, Text: part.Text}, part.Cache)
		}
	}
	for _, call := range m.Calls {
		add(llm.Assistant, llm.Block{Type: llm.CallBlock, ID: call.ID, Name: call.Function.Name, Input: json.RawMessage(call.Function.Arguments)}, nil)
	}
	return markers
}

func (p chatAPI) frames(r Request, reply Reply) (content, end string) {
	var out strings.Builder
	send := func(delta object) { out.WriteString(data(object{"choices": []object{{"index": 0, "delta": delta}}})) }
	if p.provider == "openrouter" {
		out.WriteString(": OPENROUTER PROCESSING\n\n")
	}
	send(object{"role": "assistant", "content": nil})
	for _, piece := range pieces(reply.Thinking) {
		if p.provider == "openrouter" {
			send(object{"reasoning": piece, "reasoning_details": []object{{"type": "reasoning.text", "text": piece, "index": 0}}})
		} else {
			send(object{"reasoning_content": piece})
		}
	}
	if p.provider == "openrouter" && reply.Thinking != "" {
		send(object{"reasoning_details": []object{{"type": "reasoning.text", "signature": sign(reply.Thinking), "index": 0}}})
	}
	for _, piece := range pieces(reply.Text) {
		send(object{"content": piece})
	}
	for i, call := range reply.Calls {
		for _, delta := range p.callDeltas(i, call) {
			send(object{"tool_calls": []object{delta}})
		}
	}
	finish := cmp.Or(map[string]string{
		"end_turn": "stop", "stop_sequence": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter",
	}[reply.Stop], reply.Stop)
	if p.provider == "google" && finish == "tool_calls" {
		finish = "stop"
	}
	end = data(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	u := reply.Usage
	if !reply.NoUsage && !r.usageUnasked {
		end += data(object{"choices": []object{}, "usage": object{
			"prompt_tokens": u.Prompt(), "completion_tokens": u.Output, "total_tokens": u.Prompt() + u.Output,
			"prompt_tokens_details": object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		}})
	}
	return out.String(), end + "data: [DONE]\n\n"
}

func (p chatAPI) callDeltas(i int, call ToolCall) []object {
	if p.provider == "google" {
		deltas := []object{{"id": "", "type": "function", "function": object{"name": call.Name, "arguments": call.input()}}}
		if i == 0 {
			deltas = append(deltas, object{"extra_content": json.RawMessage(geminiSignature)})
		}
		return deltas
	}
	deltas := []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}
	for _, piece := range pieces(call.input()) {
		deltas = append(deltas, object{"index": i, "function": object{"arguments": piece}})
	}
	return deltas
}

func (p chatAPI) failure(status int, message string) ([]byte, string) {
	body := object{"error": object{"message": message, "code": status}}
	if p.provider == "google" {
		return encode([]object{body}), data(body)
	}
	return encode(body), data(body)
}

func (chatAPI) contentType() string { return "text/event-stream" }

func data(v object) string { return "data: " + string(encode(v)) + "\n\n" }

func sign(text string) string { return digest(0).then(text).String() }

func bearer(r *Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }

// reasons reports whether one of OpenAI's models is a reasoning model.
func reasons(model string) bool { return !strings.HasPrefix(model, "gpt-4") }

func resultBlock(id, text string) llm.Block {
	text, failed := strings.CutPrefix(text, "Error: ")
	return llm.Block{Type: llm.ResultBlock, ID: id, Text: text, IsError: failed}
}

func imageBlock(url string) llm.Block {
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	image, _ := base64.StdEncoding.DecodeString(encoded) // check refuses an image without data
	return llm.Block{Type: llm.ImageBlock, MediaType: mediaType, Data: image}
}
