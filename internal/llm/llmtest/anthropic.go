package llmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// messagesAPI is Anthropic's. It takes any model name, and holds one that it
// does not know to the strictest rules.
type messagesAPI struct{}

type messagesRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	Tools     []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
		Cache             *cacheControl   `json:"cache_control"`
	}
	ToolChoice   struct{ Type, Name string } `json:"tool_choice"`
	Thinking     struct{ Type, Display string }
	OutputConfig struct{ Effort string } `json:"output_config"`
	System       []contentBlock
	Messages     []struct {
		Role    llm.Role
		Content []contentBlock
	}
}

type cacheControl struct{ Type, TTL string }

type contentBlock struct {
	Type, Text, Signature, Data, ID, Name, Content string
	Thinking                                       *string
	Input                                          json.RawMessage
	ToolUseID                                      string `json:"tool_use_id"`
	IsError                                        bool   `json:"is_error"`
	Source                                         struct {
		Type      string
		MediaType string `json:"media_type"`
		Data      []byte
	}
	Cache *cacheControl `json:"cache_control"`
}

func (messagesAPI) read(s *Server, r *Request) *refusal {
	if refused := checkKey(cmp.Or(r.Header.Get("X-Api-Key"), bearer(r))); refused != nil {
		return refused
	}
	if refused := checkWorkspace(r.Header); refused != nil {
		return refused
	}
	if version := r.Header.Get("Anthropic-Version"); version != "2023-06-01" && version != "2026-10-21" {
		return invalid("anthropic-version: %q is not a version", version)
	}
	var in messagesRequest
	if refused := decodeStrictly(r.Body, &in); refused != nil {
		return refused
	}
	markers, refused := in.fill(r)
	if refused = cmp.Or(refused, in.checkSettings(), r.check(128), checkSignatures(r), checkImages(r)); refused != nil {
		return refused
	}
	prefixes := r.prefixes(fmt.Sprint(in.ToolChoice, in.Thinking, in.OutputConfig))
	window := 1_000_000
	if in.old() {
		window = 200_000
	}
	if tokens := prefixes[len(prefixes)-1].tokens; tokens > window {
		return &refusal{status: http.StatusBadRequest, message: fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, window)}
	}
	if refused := placeMarkers(prefixes, markers); refused != nil {
		return refused
	}
	minimum := map[string]int{"claude-sonnet-4-6": 1024, "claude-opus-4-7": 2048, "claude-haiku-4-5": 4096}[in.Model]
	r.Usage = s.useCache(prefixes, cmp.Or(minimum, 512))
	return nil
}

func (in messagesRequest) old() bool { return strings.Contains(in.Model, "-4-5") }

// fill converts the request, and returns each block's marker in the cache's order.
func (in messagesRequest) fill(r *Request) (markers []*cacheControl, refused *refusal) {
	r.Model, r.MaxTokens, r.Effort, r.NoTools = in.Model, in.MaxTokens, in.OutputConfig.Effort, in.ToolChoice.Type == "none"
	for _, t := range in.Tools {
		r.Tools, markers = append(r.Tools, llm.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema}), append(markers, t.Cache)
	}
	for _, b := range in.System {
		block, bad := b.neutral()
		r.System, markers, refused = append(r.System, block.Text), append(markers, b.Cache), cmp.Or(refused, bad)
	}
	for _, m := range in.Messages {
		if len(m.Content) == 0 || m.Role != llm.User && m.Role != llm.Assistant {
			return nil, invalid("messages: each needs content and the role user or assistant")
		}
		for _, b := range m.Content {
			block, bad := b.neutral()
			r.addBlock(m.Role, block)
			markers, refused = append(markers, b.Cache), cmp.Or(refused, bad)
		}
	}
	return markers, refused
}

func (b contentBlock) neutral() (llm.Block, *refusal) {
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return llm.Block{}, invalid("text content blocks must be non-empty")
	case b.Type == "text":
		return llm.Block{Type: llm.TextBlock, Text: b.Text}, nil
	case b.Type == "thinking" && b.Thinking != nil && b.Cache == nil:
		return llm.Block{Type: llm.ThinkingBlock, Text: *b.Thinking, Opaque: encode(b.Signature)}, nil
	case b.Type == "tool_use" && isName(b.Name, 128):
		return llm.Block{Type: llm.CallBlock, ID: b.ID, Name: b.Name, Input: b.Input}, nil
	case b.Type == "tool_result":
		return llm.Block{Type: llm.ResultBlock, ID: b.ToolUseID, Text: b.Content, IsError: b.IsError}, nil
	case b.Type == "image" && slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, b.Source.MediaType):
		return llm.Block{Type: llm.ImageBlock, MediaType: b.Source.MediaType, Data: b.Source.Data}, nil
	default:
		return llm.Block{}, invalid("a %q block is unknown, lacks a field or has one that it may not", b.Type)
	}
}

func (in messagesRequest) checkSettings() *refusal {
	switch {
	case !in.Stream:
		return invalid("this fake only streams")
	case in.Model == "" || in.MaxTokens < 1 || in.MaxTokens > 128_000 || in.old() && in.MaxTokens > 64_000:
		return invalid("model or max_tokens is out of range")
	case in.old() && (in.Thinking.Type == "adaptive" || in.OutputConfig.Effort != ""):
		return invalid("adaptive thinking is not supported on this model")
	case !in.old() && in.Thinking.Type != "" && in.Thinking.Type != "adaptive":
		return invalid(`"thinking.type.%s" is not supported for this model.`, in.Thinking.Type)
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, in.OutputConfig.Effort):
		return invalid("output_config.effort: %q is not an effort", in.OutputConfig.Effort)
	case in.ToolChoice.Type == "any" || in.ToolChoice.Type == "tool":
		return invalid(`tool_choice: type "tool" and "any" are not supported for this model.`)
	default:
		return nil
	}
}

func placeMarkers(prefixes []prefix, markers []*cacheControl) *refusal {
	count, short := 0, false
	for i, marker := range markers {
		switch {
		case marker == nil:
			continue
		case marker.Type != "ephemeral" || !slices.Contains([]string{"", "5m", "1h"}, marker.TTL):
			return invalid("cache_control: unknown type or ttl")
		case marker.TTL != "1h":
			prefixes[i].ttl, short = 5*time.Minute, true
		case short:
			return invalid("a ttl='1h' cache_control block must not come after a ttl='5m' one")
		default:
			prefixes[i].ttl = time.Hour
		}
		if count++; count > 4 {
			return invalid("A maximum of 4 blocks with cache_control may be provided.")
		}
	}
	return nil
}

// checkSignatures verifies each thinking block. A signature holds digests of the
// block's text, of the prompt before it without thinking, and of the previous
// thinking, which may be missing only if all earlier thinking is.
func checkSignatures(r *Request) *refusal {
	var refused *refusal
	walkThinking(r, func(b llm.Block, prompt digest, previous string) {
		parts := strings.Split(strings.Trim(string(b.Opaque), `"`), ".")
		switch {
		case len(parts) != 3 || parts[0] != digest(0).then(b.Text).String():
			refused = &refusal{status: http.StatusBadRequest, message: "`thinking` blocks cannot be modified"}
		case parts[1] != prompt.String() || previous != "" && parts[2] != previous:
			refused = &refusal{status: http.StatusBadRequest, message: "Invalid `signature` in `thinking` block. The block is bound to a different conversation."}
		}
	})
	return refused
}

// walkThinking returns the digests that the next thinking block is bound to.
func walkThinking(r *Request, visit func(b llm.Block, prompt digest, previous string)) (prompt digest, previous string) {
	prompt = prompt.then(r.System...)
	for _, spec := range r.Tools {
		prompt = prompt.then(spec.Name, spec.Description, string(spec.Schema))
	}
	for _, m := range r.Messages {
		for _, b := range m.Blocks {
			if b.Type == llm.ThinkingBlock {
				visit(b, prompt, previous)
				previous = prompt.String()
				continue
			}
			if b.Type == llm.CallBlock { // key order and escapes do not count here
				var input any
				_ = json.Unmarshal(b.Input, &input)
				b.Input = encode(input)
			}
			prompt = prompt.thenBlock(m.Role, b)
		}
	}
	return prompt, previous
}

func (messagesAPI) frames(r Request, reply Reply) (content, end string) {
	start := object{"id": "msg_1", "type": "message", "role": "assistant", "model": r.Model, "content": []any{}}
	last := object{"delta": object{"stop_reason": reply.Stop}}
	u := reply.Usage
	if !reply.NoUsage {
		start["usage"] = object{
			"input_tokens": u.Input, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite, "output_tokens": 1,
			"cache_creation": object{"ephemeral_1h_input_tokens": u.CacheWrite1h, "ephemeral_5m_input_tokens": u.CacheWrite - u.CacheWrite1h},
		}
		last["usage"] = object{"output_tokens": u.Output}
	}
	var out strings.Builder
	out.WriteString(sse("message_start", object{"message": start}) + sse("ping", object{}))
	index := 0
	block := func(opening object, kind, field, text string, more ...object) {
		out.WriteString(sse("content_block_start", object{"index": index, "content_block": opening}))
		var deltas []object
		for _, piece := range pieces(text) {
			deltas = append(deltas, object{"type": kind, field: piece})
		}
		for _, delta := range append(deltas, more...) {
			out.WriteString(sse("content_block_delta", object{"index": index, "delta": delta}))
		}
		out.WriteString(sse("content_block_stop", object{"index": index}))
		index++
	}
	if reply.Thinking != "" {
		prompt, previous := walkThinking(&r, func(llm.Block, digest, string) {})
		signature := fmt.Sprintf("%s.%s.%s", digest(0).then(reply.Thinking), prompt, previous)
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.Thinking, object{"type": "signature_delta", "signature": signature})
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.input())
	}
	return out.String(), sse("message_delta", last) + sse("message_stop", object{})
}

func (messagesAPI) failure(status int, message string) ([]byte, string) {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 504: "timeout_error", 529: "overloaded_error",
	}[status]
	body := object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": message}}
	return encode(body), sse("error", body)
}

func (messagesAPI) contentType() string { return "text/event-stream" }

func checkWorkspace(header http.Header) *refusal {
	named := header.Values("Anthropic-Workspace-Id")
	switch {
	case len(named) == 0 && header.Get("X-Api-Key") == UnscopedKey:
		return &refusal{status: http.StatusBadRequest,
			message: "anthropic-workspace-id is required when authenticating with an identity-linked API key"}
	case len(named) > 0 && named[0] != Workspace:
		return &refusal{status: http.StatusBadRequest, message: "anthropic-workspace-id header must be a valid workspace ID."}
	default:
		return nil
	}
}

func checkImages(r *Request) *refusal {
	count, longest := 0, 0
	for _, m := range r.Messages {
		for _, block := range m.Blocks {
			if block.Type == llm.ImageBlock {
				header, _, _ := image.DecodeConfig(bytes.NewReader(block.Data))
				count, longest = count+1, max(longest, header.Width, header.Height)
			}
		}
	}
	if count > 100 || longest > 8000 || count > 20 && longest > 2000 {
		return invalid("too many images, or image dimensions exceed max allowed size: %d, up to %d pixels", count, longest)
	}
	return nil
}
