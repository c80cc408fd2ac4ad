// Package llm talks to language models. It holds the messages that every
// provider understands, and the chain that retries and falls back between them.
package llm

import (
	"encoding/json"
	"strings"
)

// A Role says who wrote a message. Tool results are the user's.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one side's turn to speak. Its JSON form is stored in transcripts.
// A request may hold several messages of one role in a row, such as one for each
// tool result; providers merge them where they must.
type Message struct {
	Role   Role    `json:"role"`
	Blocks []Block `json:"blocks"`
	Model  string  `json:"model,omitempty"` // the "provider/model" that wrote an assistant message
	// Afresh marks a reply that was written without the thinking before it,
	// which a provider had rejected. That thinking is never sent again.
	Afresh bool `json:"afresh,omitempty"`
}

// A BlockType says which fields of a Block are used.
type BlockType string

// The block types.
const (
	TextBlock     BlockType = "text"        // Text
	ThinkingBlock BlockType = "thinking"    // Text, Opaque
	CallBlock     BlockType = "tool_call"   // ID, Name, Input, Opaque
	ResultBlock   BlockType = "tool_result" // ID, Name, Text, IsError
	ImageBlock    BlockType = "image"       // MediaType, Data
)

// A Block is one part of a message.
type Block struct {
	Type      BlockType       `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"` // raw, because key order matters to prompt caches
	IsError   bool            `json:"is_error,omitempty"`
	MediaType string          `json:"media_type,omitempty"`
	Data      []byte          `json:"data,omitempty"`
	// Opaque is what a provider needs back unchanged, such as a signature. It
	// goes only to the provider that made it.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// ResultText returns a tool result for a protocol that cannot flag a failed one.
func (b Block) ResultText() string {
	if b.IsError {
		return "Error: " + b.Text
	}
	return b.Text
}

// UserText returns a user message of plain text.
func UserText(text string) Message {
	return Message{Role: User, Blocks: []Block{{Type: TextBlock, Text: text}}}
}

// Text returns the message's text blocks, joined as they were streamed.
func (m Message) Text() string {
	var text strings.Builder
	for _, block := range m.Blocks {
		if block.Type == TextBlock {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}

// Calls returns the message's tool calls.
func (m Message) Calls() []Block {
	var calls []Block
	for _, block := range m.Blocks {
		if block.Type == CallBlock {
			calls = append(calls, block)
		}
	}
	return calls
}
