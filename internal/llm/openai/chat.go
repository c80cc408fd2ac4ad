// Package openai speaks OpenAI's two protocols: the Responses API, and Chat
// Completions, which many other services and local servers copy loosely.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// A Dialect names a service whose requests must differ from the common form.
type Dialect int

// The dialects.
const (
	Common Dialect = iota
	OpenAI
	Gemini
	Mistral
	DeepSeek
)

// Chat is an llm.Provider for Chat Completions.
type Chat struct {
	wire.Endpoint
	Dialect Dialect
}

// Stream implements llm.Provider.
func (p Chat) Stream(ctx context.Context, call llm.Call) (llm.Outcome, error) {
	resp, err := p.Post(ctx, "/chat/completions", p.request(call))
	if err != nil {
		return llm.Outcome{}, err
	}
	defer resp.Body.Close()
	reply := chatReply{onText: call.OnText}
	err = reply.read(resp, call.OnData)
	return reply.outcome(), err
}

type chunk struct {
	Error   any
	Usage   *chatUsage
	Choices []struct {
		Delta        chatDelta
		FinishReason string `json:"finish_reason"`
	}
}

type chatDelta struct {
	Content            content
	Refusal, Reasoning string
	ReasoningContent   string      `json:"reasoning_content"`
	ReasoningDetails   []object    `json:"reasoning_details"`
	Calls              []callDelta `json:"tool_calls"`
}

// content is a string, or from Mistral's reasoning models a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += content(part.Text)
	}
	return err
}

type callDelta struct {
	Index    *int
	ID       string
	Function struct{ Name, Arguments string }
	Extra    json.RawMessage `json:"extra_content"`
}

type chatUsage struct {
	Prompt     int          `json:"prompt_tokens"`
	Completion int          `json:"completion_tokens"`
	Total      int          `json:"total_tokens"`
	Details    cacheDetails `json:"prompt_tokens_details"`
	Cost       any          // in dollars, from OpenRouter; others use the name for other things
}

// cacheDetails are parts of the prompt's count, not additions to it.
type cacheDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

func (d cacheDetails) usage(prompt, output int) llm.Usage {
	return llm.Usage{Input: prompt - d.Cached - d.Written, CacheRead: d.Cached, CacheWrite: d.Written, Output: output}
}

// A chatReply gathers a stream's chunks.
type chatReply struct {
	onText        func(string)
	text, thought strings.Builder
	details       []object
	calls         []*partialCall
	usage         chatUsage
	finish        string
	refused       bool
}

type partialCall struct {
	index     *int
	id, name  string
	arguments strings.Builder
	extra     json.RawMessage
}

func (r *chatReply) read(resp *http.Response, onData func()) error {
	for data := range wire.Events(resp, onData) {
		if string(data) == "[DONE]" {
			break
		}
		var c chunk
		if json.Unmarshal(data, &c) != nil {
			return &llm.Failure{Kind: llm.Broken}
		}
		if c.Usage != nil {
			r.usage = *c.Usage
		}
		if c.Error != nil {
			return wire.Classify(http.StatusOK, resp.Header, data)
		}
		for _, choice := range c.Choices {
			r.add(choice.Delta)
			r.finish = cmp.Or(choice.FinishReason, r.finish)
		}
	}
	// The finish reason vouches for the reply: not every server sends [DONE].
	return nil
}

func (r *chatReply) add(d chatDelta) {
	r.text.WriteString(string(d.Content))
	r.onText(string(d.Content))
	r.thought.WriteString(cmp.Or(d.ReasoningContent, d.Reasoning))
	r.refused = r.refused || d.Refusal != ""
	for _, detail := range d.ReasoningDetails {
		r.addDetail(detail)
	}
	for _, delta := range d.Calls {
		call := r.callFor(delta)
		call.id, call.name = cmp.Or(call.id, delta.ID), cmp.Or(call.name, delta.Function.Name)
		call.arguments.WriteString(delta.Function.Arguments)
		if len(delta.Extra) > 0 && string(delta.Extra) != "null" {
			call.extra = delta.Extra
		}
	}
}

// addDetail joins the pieces of OpenRouter's reasoning, whose signature comes
// last and covers the whole text.
func (r *chatReply) addDetail(piece object) {
	field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[stringAt(piece, "type")]
	n := len(r.details)
	if field == "" || n == 0 || stringAt(r.details[n-1], "type") != stringAt(piece, "type") || stringAt(r.details[n-1], "signature") != "" {
		r.details = append(r.details, piece)
		return
	}
	last := r.details[n-1]
	last[field] = stringAt(last, field) + stringAt(piece, field)
	if signature := stringAt(piece, "signature"); signature != "" {
		last["signature"] = signature
	}
}

func stringAt(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

// callFor finds the call that a delta continues, or starts one. Gemini gives no
// index, or the same to every call, so there a new id or name marks the start.
func (r *chatReply) callFor(d callDelta) *partialCall {
	for _, call := range slices.Backward(r.calls) {
		if d.Index != nil && call.index != nil && *d.Index != *call.index {
			continue
		}
		if d.ID != "" && call.id != "" && d.ID != call.id {
			break
		}
		if d.ID == "" && d.Function.Name != "" && call.name != "" && (d.Index == nil || json.Valid([]byte(call.arguments.String()))) {
			break
		}
		return call
	}
	r.calls = append(r.calls, &partialCall{index: d.Index})
	return r.calls[len(r.calls)-1]
}

func (r *chatReply) outcome() llm.Outcome {
	u := r.usage
	// Gemini and xAI count thinking only in the total.
	out := llm.Outcome{Began: true, Usage: u.Details.usage(u.Prompt, max(u.Completion, u.Total-u.Prompt))}
	out.CostUSD, _ = u.Cost.(float64)
	if r.thought.Len() > 0 || len(r.details) > 0 {
		thinking := llm.Block{Type: llm.ThinkingBlock, Text: r.thought.String()}
		if len(r.details) > 0 {
			thinking.Opaque, _ = json.Marshal(r.details) // it was decoded from JSON
		}
		out.Blocks = append(out.Blocks, thinking)
	}
	if r.text.Len() > 0 {
		out.Blocks = append(out.Blocks, llm.Block{Type: llm.TextBlock, Text: r.text.String()})
	}
	for _, call := range r.calls {
		out.Blocks = append(out.Blocks, llm.Block{Type: llm.CallBlock, ID: call.id, Name: call.name, Input: json.RawMessage(call.arguments.String()), Opaque: call.extra})
	}
	switch r.finish {
	case "stop", "tool_calls", "function_call":
		out.Stop = llm.StopDone
	case "length":
		out.Stop = llm.StopLength
	case "model_length":
		out.Stop = llm.StopWindow
	}
	if r.refused || r.finish == "content_filter" {
		out.Stop = llm.StopRefused
	}
	return out
}
