package llmtest

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// A Script plays the model. It is called from many goroutines at once.
type Script func(Request) Reply

// A Request is what the server received, in any protocol. Account is empty,
// since it is not sent.
type Request struct {
	llm.Request
	Model  string    // without the provider
	Usage  llm.Usage // of the prompt, as the server counts it, cache included
	Header http.Header
	Body   []byte
	// Context ends when the client goes away or the server closes. A script that
	// blocks must give up then.
	Context context.Context

	usageUnasked bool
}

// UserText returns the text of the newest user message that has any, without tool results.
func (r Request) UserText() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == llm.User && m.Text() != "" {
			return m.Text()
		}
	}
	return ""
}

// Results returns the tool results that the model is to react to, each with its tool's Name.
func (r Request) Results() []llm.Block {
	var results []llm.Block
	for _, block := range r.Messages[len(r.Messages)-1].Blocks {
		if block.Type == llm.ResultBlock {
			results = append(results, block)
		}
	}
	return results
}

// HasTool reports whether the tool is offered.
func (r Request) HasTool(name string) bool {
	return slices.ContainsFunc(r.Tools, func(spec llm.ToolSpec) bool { return spec.Name == name })
}

// Prompt returns all the text that the model can read, apart from tool definitions.
func (r Request) Prompt() string {
	parts := slices.Clone(r.System)
	for _, m := range r.Messages {
		for _, block := range m.Blocks {
			parts = append(parts, block.Text+string(block.Input))
		}
	}
	return strings.Join(parts, "\n")
}

// A Reply is what the server does with a request.
type Reply struct {
	Thinking string
	Text     string // streamed in up to three pieces
	Calls    []ToolCall
	Stop     string     // an Anthropic stop reason, which other protocols translate; by default the natural one
	Usage    *llm.Usage // reported in place of the server's own count
	NoUsage  bool

	// Status makes the reply an error with this Message. After any Text it is an
	// error inside the stream. It carries a Retry-After of RetryAfter, so by
	// default a retry does not wait for a fake clock.
	Status     int
	Message    string
	RetryAfter time.Duration
	Body       string // an error's whole body, which is sent without a Retry-After

	Wait  <-chan struct{} // nothing is sent until it is closed
	Pause <-chan struct{} // the content is sent, and the end once it is closed
	Stall bool            // the content is sent, and then nothing
	Cut   bool            // the content is sent, and then the connection drops
}

// A ToolCall is a call that the model makes.
type ToolCall struct {
	Name  string
	Input any    // a string is sent as it is, valid JSON or not; anything else is encoded
	ID    string // by default a new one
}

func (c ToolCall) input() string {
	switch input := c.Input.(type) {
	case nil:
		return "{}"
	case string:
		return input
	default:
		return string(encode(input))
	}
}

// Args is a tool call's input.
type Args = map[string]any

// Text answers in words.
func Text(text string) Reply { return Reply{Text: text} }

// Call answers with a tool call.
func Call(name string, input any) Reply { return Reply{}.And(name, input) }

// And adds a tool call.
func (r Reply) And(name string, input any) Reply {
	r.Calls = append(slices.Clip(r.Calls), ToolCall{Name: name, Input: input})
	return r
}

// Fail answers with an HTTP error.
func Fail(status int, message string) Reply { return Reply{Status: status, Message: message} }

// Sequence gives the replies in order, and then the last again and again.
func Sequence(replies ...Reply) Script {
	var next atomic.Int64
	return func(Request) Reply { return replies[min(int(next.Add(1)), len(replies))-1] }
}

func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// pieces splits text into up to three parts, between characters.
func pieces(text string) []string {
	runes := []rune(text)
	var parts []string
	for part := range slices.Chunk(runes, len(runes)/3+1) {
		parts = append(parts, string(part))
	}
	return parts
}
