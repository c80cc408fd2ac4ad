// Package ollama speaks Ollama's native chat API. Only there can a request set
// the context size, and ask for an error where Ollama would drop old messages unseen.
package ollama

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// A Provider is an llm.Provider. Its URL is the server's root.
type Provider struct{ wire.Endpoint }

type object = map[string]any

type message struct {
	Role     string     `json:"role"`
	Content  string     `json:"content"`
	Thinking string     `json:"thinking,omitempty"`
	Images   [][]byte   `json:"images,omitempty"`
	Calls    []toolCall `json:"tool_calls,omitempty"`
	ToolName string     `json:"tool_name,omitempty"`
	CallID   string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id,omitempty"`
	Function function `json:"function"`
}

type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type line struct {
	Message message
	Error   any
	Done    bool
	Reason  string `json:"done_reason"`
	Input   int    `json:"prompt_eval_count"`
	Output  int    `json:"eval_count"`
}

// Stream implements llm.Provider.
func (p Provider) Stream(ctx context.Context, call llm.Call) (llm.Outcome, error) {
	resp, err := p.Post(ctx, "/api/chat", request(call))
	if err != nil {
		return llm.Outcome{}, err
	}
	defer resp.Body.Close()
	var text, thought strings.Builder
	var calls []llm.Block
	var last line
	for lines := json.NewDecoder(wire.Body(resp, call.OnData)); !last.Done; {
		var data json.RawMessage
		var next line
		if lines.Decode(&data) != nil || json.Unmarshal(data, &next) != nil {
			break
		}
		if next.Error != nil {
			err = wire.Classify(http.StatusOK, resp.Header, data)
			break
		}
		last = next
		thought.WriteString(next.Message.Thinking)
		text.WriteString(next.Message.Content)
		call.OnText(next.Message.Content)
		for _, c := range next.Message.Calls {
			calls = append(calls, llm.Block{Type: llm.CallBlock, ID: c.ID, Name: c.Function.Name, Input: c.Function.Arguments})
		}
	}
	out := llm.Outcome{Began: true, Usage: llm.Usage{Input: last.Input, Output: last.Output}}
	out.Stop = map[string]llm.Stop{"stop": llm.StopDone, "length": llm.StopLength}[last.Reason]
	if thought.Len() > 0 {
		out.Blocks = append(out.Blocks, llm.Block{Type: llm.ThinkingBlock, Text: thought.String()})
	}
	out.Blocks = append(append(out.Blocks, llm.Block{Type: llm.TextBlock, Text: text.String()}), calls...)
	return out, err
}

// request says nothing of thinking, since asking a model that has none is an error.
func request(call llm.Call) object {
	var messages []message
	if system := call.SystemText(); system != "" {
		messages = append(messages, message{Role: "system", Content: system})
	}
	for _, m := range call.Messages {
		messages = append(messages, convert(m)...)
	}
	req := object{
		"model": call.Model.ID, "messages": messages, "stream": true, "truncate": false, "shift": false,
		"options": object{"num_ctx": call.Model.Window, "num_predict": call.MaxTokens},
	}
	var tools []object
	for _, spec := range call.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": spec.Name, "description": spec.Description, "parameters": spec.Schema}})
	}
	if len(tools) > 0 && !call.NoTools { // there is no tool_choice
		req["tools"] = tools
	}
	return req
}

func convert(m llm.Message) []message {
	var out []message
	var texts []string
	rest := message{Role: string(m.Role)}
	for _, b := range m.Blocks {
		switch b.Type {
		case llm.ResultBlock:
			out = append(out, message{Role: "tool", Content: b.ResultText(), ToolName: b.Name, CallID: b.ID})
		case llm.CallBlock:
			rest.Calls = append(rest.Calls, toolCall{b.ID, function{b.Name, b.Input}})
		case llm.ThinkingBlock:
			rest.Thinking += b.Text
		case llm.ImageBlock:
			rest.Images = append(rest.Images, b.Data)
		default:
			texts = append(texts, b.Text)
		}
	}
	if len(out) == len(m.Blocks) {
		return out
	}
	rest.Content = strings.Join(texts, "\n\n")
	return append(out, rest)
}
