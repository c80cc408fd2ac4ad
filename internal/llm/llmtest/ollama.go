package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// ollamaAPI is Ollama's native one.
type ollamaAPI struct{}

type ollamaRequest struct {
	Model           string
	Stream          bool
	Truncate, Shift *bool
	Options         struct {
		Window    int `json:"num_ctx"`
		MaxTokens int `json:"num_predict"`
	}
	Tools    []functionTool
	Messages []struct {
		Role, Content, Thinking string
		Images                  [][]byte
		ToolName                string `json:"tool_name"`
		CallID                  string `json:"tool_call_id"`
		Calls                   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
}

func (ollamaAPI) read(_ *Server, r *Request) *refusal {
	var in ollamaRequest
	if refused := decodeStrictly(r.Body, &in); refused != nil {
		return refused
	}
	if in.Truncate == nil || *in.Truncate || in.Shift == nil || *in.Shift {
		return invalid("without truncate and shift set to false, Ollama drops old messages and says nothing")
	}
	r.Model, r.MaxTokens = in.Model, in.Options.MaxTokens
	r.addTools(in.Tools)
	for _, m := range in.Messages {
		role := llm.Role(m.Role)
		if m.Thinking != "" {
			r.addBlock(role, llm.Block{Type: llm.ThinkingBlock, Text: m.Thinking})
		}
		for _, image := range m.Images {
			r.addBlock(role, llm.Block{Type: llm.ImageBlock, Data: image})
		}
		switch {
		case m.Role == "system":
			r.System = append(r.System, m.Content)
		case m.Role == "tool":
			r.addBlock(llm.User, resultBlock(m.CallID, m.Content))
		case m.Content != "":
			r.addBlock(role, llm.Block{Type: llm.TextBlock, Text: m.Content})
		}
		for _, call := range m.Calls {
			r.addBlock(role, llm.Block{Type: llm.CallBlock, ID: call.ID, Name: call.Function.Name, Input: call.Function.Arguments})
		}
	}
	if refused := r.check(128); refused != nil {
		return refused
	}
	prefixes := r.prefixes("")
	if r.Usage.Input = prefixes[len(prefixes)-1].tokens; r.Usage.Input > cmp.Or(in.Options.Window, 4096) {
		return &refusal{status: http.StatusBadRequest, message: "the input length exceeds the context length"}
	}
	return nil
}

func (ollamaAPI) frames(_ Request, reply Reply) (content, end string) {
	var out strings.Builder
	send := func(field string, value any) {
		out.WriteString(string(encode(object{"message": object{"role": "assistant", field: value}, "done": false})) + "\n")
	}
	for _, piece := range pieces(reply.Thinking) {
		send("thinking", piece)
	}
	for _, piece := range pieces(reply.Text) {
		send("content", piece)
	}
	for _, call := range reply.Calls {
		var arguments any = call.input()
		if json.Valid([]byte(call.input())) {
			arguments = json.RawMessage(call.input())
		}
		send("tool_calls", []object{{"function": object{"name": call.Name, "arguments": arguments}}})
	}
	reason := map[string]string{"end_turn": "stop", "stop_sequence": "stop", "tool_use": "stop", "max_tokens": "length"}[reply.Stop]
	last := object{"message": object{"role": "assistant", "content": ""}, "done": true, "done_reason": cmp.Or(reason, reply.Stop)}
	if !reply.NoUsage {
		last["prompt_eval_count"], last["eval_count"] = reply.Usage.Prompt(), reply.Usage.Output
	}
	return out.String(), string(encode(last)) + "\n"
}

func (ollamaAPI) failure(_ int, message string) ([]byte, string) {
	body := encode(object{"error": message})
	return body, string(body) + "\n"
}

func (ollamaAPI) contentType() string { return "application/x-ndjson" }
