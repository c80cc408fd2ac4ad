package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// responsesAPI is OpenAI's Responses API, used without stored items.
type responsesAPI struct{}

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Store               *bool
	MaxTokens           int    `json:"max_output_tokens"`
	ToolChoice          string `json:"tool_choice"`
	Include             []string
	Reasoning           *struct{ Effort string }
	Tools               []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
	Input []inputItem
}

type inputItem struct {
	Type, ID, Name, Arguments, Output, Phase string
	Role                                     llm.Role
	CallID                                   string `json:"call_id"`
	Encrypted                                string `json:"encrypted_content"`
	Summary                                  []any
	Content                                  []struct {
		Type, Text, Detail string
		Image              string `json:"image_url"`
	}
}

func (responsesAPI) read(s *Server, r *Request) *refusal {
	var in responsesRequest
	if refused := cmp.Or(checkKey(bearer(r)), decodeStrictly(r.Body, &in)); refused != nil {
		return refused
	}
	switch {
	case !in.Stream || in.Store == nil || *in.Store:
		return invalid("this fake only streams, and stores nothing")
	case in.MaxTokens < 16:
		return invalid("Invalid 'max_output_tokens': integer below minimum value.")
	case !reasons(in.Model) && (in.Reasoning != nil || len(in.Include) > 0):
		return invalid("Reasoning is not supported with this model.")
	}
	r.Model, r.MaxTokens, r.NoTools = in.Model, in.MaxTokens, in.ToolChoice == "none"
	if in.Reasoning != nil {
		r.Effort = in.Reasoning.Effort
	}
	if in.Instructions != "" {
		r.System = []string{in.Instructions}
	}
	for _, t := range in.Tools {
		if t.Type != "function" || t.Strict == nil {
			return invalid("tools: %s needs a type, and without strict its optional arguments become required", t.Name)
		}
		r.Tools = append(r.Tools, llm.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Parameters})
	}
	for _, item := range in.Input {
		if refused := item.fill(r); refused != nil {
			return refused
		}
	}
	if refused := r.check(64); refused != nil {
		return refused
	}
	r.Usage = s.useAutomaticCache(r.prefixes(""))
	return nil
}

func (item inputItem) fill(r *Request) *refusal {
	if item.ID != "" {
		return invalid("Item with id '%s' not found. Items are not persisted when `store` is set to false.", item.ID)
	}
	switch item.Type {
	case "reasoning":
		if item.Summary == nil {
			return invalid("Missing required parameter: 'summary'.")
		}
		signature, text, _ := strings.Cut(item.Encrypted, ".")
		if signature != sign(text) {
			return &refusal{status: http.StatusBadRequest, message: "The encrypted content could not be verified."}
		}
		r.addBlock(llm.Assistant, llm.Block{Type: llm.ThinkingBlock, Text: text})
	case "function_call":
		r.addBlock(llm.Assistant, llm.Block{Type: llm.CallBlock, ID: item.CallID, Name: item.Name, Input: json.RawMessage(item.Arguments)})
	case "function_call_output":
		r.addBlock(llm.User, resultBlock(item.CallID, item.Output))
	}
	for _, part := range item.Content {
		switch string(item.Role) + " " + part.Type {
		case "user input_text", "assistant output_text":
			r.addBlock(item.Role, llm.Block{Type: llm.TextBlock, Text: part.Text})
		case "user input_image":
			r.addBlock(item.Role, imageBlock(part.Image))
		default:
			return invalid("Invalid value: '%s' for the role '%s'.", part.Type, item.Role)
		}
	}
	return nil
}

func (responsesAPI) frames(r Request, reply Reply) (content, end string) {
	var out strings.Builder
	out.WriteString(sse("response.created", object{"response": object{"status": "in_progress", "usage": nil, "error": nil}}))
	send := func(item object, event, text string) {
		out.WriteString(sse("response.output_item.added", object{"item": object{"type": item["type"]}}))
		for _, piece := range pieces(text) {
			out.WriteString(sse(event, object{"delta": piece}))
		}
		item["id"] = "item_1"
		out.WriteString(sse("response.output_item.done", object{"item": item}))
	}
	if reply.Thinking != "" {
		item := object{"type": "reasoning", "summary": []any{}}
		if strings.Contains(string(r.Body), `"reasoning.encrypted_content"`) {
			item["encrypted_content"] = sign(reply.Thinking) + "." + reply.Thinking
		}
		send(item, "", "")
	}
	if reply.Text != "" {
		send(object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}, "response.output_text.delta", reply.Text)
	}
	for _, call := range reply.Calls {
		send(object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.input()}, "response.function_call_arguments.delta", call.input())
	}
	kind, response := "response.completed", object{}
	if reply.Stop != "end_turn" && reply.Stop != "tool_use" && reply.Stop != "stop_sequence" {
		reason := cmp.Or(map[string]string{"max_tokens": "max_output_tokens", "refusal": "content_filter"}[reply.Stop], reply.Stop)
		kind, response["incomplete_details"] = "response.incomplete", object{"reason": reason}
	}
	u := reply.Usage
	if !reply.NoUsage {
		response["usage"] = object{"input_tokens": u.Prompt(), "output_tokens": u.Output, "input_tokens_details": object{"cached_tokens": u.CacheRead}}
	}
	return out.String(), sse(kind, object{"response": response})
}

func (responsesAPI) failure(_ int, message string) ([]byte, string) {
	return encode(object{"error": object{"message": message, "code": nil}}),
		sse("response.failed", object{"response": object{"error": object{"code": "server_error", "message": message}}})
}

func (responsesAPI) contentType() string { return "text/event-stream" }
