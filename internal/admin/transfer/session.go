package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// A record is one line of Open Wren's session files.
type record struct {
	Timestamp int64   `json:"timestamp"`
	Role      string  `json:"role"`
	Content   content `json:"content"`
	Channel   string  `json:"channel,omitempty"`
	Isolated  bool    `json:"isolated,omitempty"` // for display: the model never saw it
	// Cabinet's export adds these, which Open Wren ignores.
	Machine   bool   `json:"machine,omitempty"`
	Tainted   bool   `json:"tainted,omitempty"`
	LocalOnly bool   `json:"local_only,omitempty"`
	Stopped   bool   `json:"stopped,omitempty"`
	Feedback  string `json:"feedback,omitempty"`
	// Confirmations say who confirmed which of an answer's figures. They are for the reader of an export:
	// an import leaves them out, since a file cannot give a person's word.
	Confirmations []string `json:"confirmations,omitempty"`
}

// A part is a block of a record, in the AI SDK's style or the older one of Anthropic.
type part struct {
	Type     string          `json:"type"`
	Text     string          `json:"text,omitempty"`
	CallID   string          `json:"toolCallId,omitempty"`
	ToolName string          `json:"toolName,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`

	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	UseID   string          `json:"tool_use_id,omitempty"`
	Content json.RawMessage `json:"content,omitempty"`
}

type output struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// content is a list of parts. A single text is written as a string.
type content []part

func said(text string) content { return content{{Type: "text", Text: text}} }

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = said(text)
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

// MarshalJSON implements json.Marshaler.
func (c content) MarshalJSON() ([]byte, error) {
	if len(c) == 1 && c[0].Type == "text" {
		return json.Marshal(c[0].Text)
	}
	return json.Marshal([]part(c))
}

func (c content) text() string {
	var texts []string
	for _, p := range c {
		if p.Type == "text" && strings.TrimSpace(p.Text) != "" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// result returns a tool's result as text, and whether it is an error.
func (p part) result() (string, bool) {
	raw, wrapped := p.Output, output{}
	if len(raw) == 0 {
		raw = p.Content
	} else if json.Unmarshal(raw, &wrapped) == nil && len(wrapped.Value) > 0 {
		raw = wrapped.Value
	}
	var c content
	if json.Unmarshal(raw, &c) != nil || c.text() == "" && !bytes.HasPrefix(raw, []byte(`"`)) {
		return string(raw), strings.HasPrefix(wrapped.Type, "error")
	}
	return c.text(), strings.HasPrefix(wrapped.Type, "error")
}

func (m *importer) session(name string) []record {
	return lines(m, name, "timestamp", func(r record) bool {
		return slices.Contains([]string{"user", "assistant", "tool"}, r.Role) && len(r.Content) > 0
	})
}

// An exchange is a turn with its part of the transcript.
type exchange struct {
	conversation.Turn
	entries  []conversation.Entry
	isolated bool
}

const (
	lostInput  = "(The message that this answers was not recorded.)"
	lostResult = "No result was recorded for this call, so it is unknown whether it ran."
)

// A mender makes records into turns that a strict provider accepts: every call has an id of its own and exactly one result.
type mender struct {
	turns    []*exchange
	open     [2]*exchange // those that wait for an answer: in the conversation, and for display only
	waiting  []llm.Block  // calls without a result so far, each with its old id in Text
	ids      map[string]bool
	now      time.Time
	unusable int
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// exchanges returns the turns in some records, and how many parts had no place in them. Records without a time get the last one, or start.
func exchanges(records []record, start time.Time) ([]*exchange, int) {
	b := &mender{ids: map[string]bool{}, now: start}
	for _, r := range records {
		if r.Timestamp > 0 {
			b.now = time.UnixMilli(r.Timestamp).UTC()
		}
		var calls []llm.Block
		for _, p := range r.Content {
			switch p.Type {
			case "tool-result", "tool_result":
				b.result(p)
			case "tool-call", "tool_use":
				calls = append(calls, b.call(p))
			case "text", "reasoning", "thinking":
			default:
				b.unusable++
			}
		}
		if text := r.Content.text(); r.Role == "assistant" && (text != "" || len(calls) > 0) {
			b.reply(r, text, calls)
		} else if r.Role == "user" && text != "" {
			b.input(r, text)
		}
	}
	b.closeCalls()
	return b.turns, b.unusable
}

func lane(r record) int {
	if r.Isolated {
		return 1
	}
	return 0
}

func (e *exchange) add(kind conversation.EntryKind, role llm.Role, blocks ...llm.Block) {
	if !e.isolated {
		e.entries = append(e.entries, conversation.Entry{Kind: kind, Message: llm.Message{Role: role, Blocks: blocks}, Label: e.Label.Marks()})
	}
}

func (b *mender) input(r record, text string) *exchange {
	if !r.Isolated {
		b.closeCalls()
	}
	e := &exchange{isolated: r.Isolated, Turn: conversation.Turn{Cause: "chat", Input: text, Status: conversation.Stopped, CreatedAt: b.now, FinishedAt: b.now}}
	e.Options.Machine = r.Machine || r.Channel == "scheduler" || strings.HasPrefix(text, compact.Marker) || strings.HasPrefix(text, "[workflow:")
	e.Options.Label.Tainted, e.Label.Tainted = r.Tainted, r.Tainted
	e.Label.LocalOnly = r.LocalOnly
	if r.Channel == "scheduler" {
		e.Cause = "schedule"
	} else if r.Channel != "webui" {
		e.Options.Channel = r.Channel
	}
	e.add(conversation.InputEntry, llm.User, llm.Block{Type: llm.TextBlock, Text: text})
	b.turns, b.open[lane(r)] = append(b.turns, e), e
	return e
}

func (b *mender) call(p part) llm.Block {
	old := cmp.Or(p.CallID, p.ID)
	id := cmp.Or(notInName.ReplaceAllString(old, "_"), "call")
	if b.ids[id] || len(id) > 40 {
		id = fmt.Sprint("imported_", digest(id, len(b.ids))[:16])
	}
	b.ids[id] = true
	if !bytes.HasPrefix(p.Input, []byte("{")) {
		p.Input = json.RawMessage("{}")
	}
	name := notInName.ReplaceAllString(cmp.Or(p.ToolName, p.Name, "unknown"), "_")
	return llm.Block{Type: llm.CallBlock, ID: id, Name: name[:min(len(name), 64)], Input: p.Input, Text: old}
}

func (b *mender) reply(r record, text string, calls []llm.Block) {
	e := b.open[lane(r)]
	if e == nil {
		e = b.input(record{Machine: true, Isolated: r.Isolated}, lostInput)
	}
	var blocks []llm.Block
	if text != "" {
		blocks = append(blocks, llm.Block{Type: llm.TextBlock, Text: text})
	}
	if !r.Isolated {
		b.closeCalls()
		b.waiting = calls
	}
	for _, call := range calls {
		call.Text = ""
		blocks = append(blocks, call)
	}
	e.add(conversation.ReplyEntry, llm.Assistant, blocks...)
	e.FinishedAt = b.now
	if len(calls) == 0 {
		e.Answer, e.Feedback, b.open[lane(r)] = text, r.Feedback, nil
		if !r.Stopped {
			e.Status = conversation.Done
		}
	}
}

func (b *mender) result(p part) {
	i := slices.IndexFunc(b.waiting, func(call llm.Block) bool { return call.Text == cmp.Or(p.CallID, p.UseID) })
	if i < 0 {
		b.unusable++
		return
	}
	e, call := b.open[0], b.waiting[i]
	text, failed := p.result()
	e.Label.Tainted = e.Label.Tainted || call.Name == "fetch_url" || call.Name == "search_web" || strings.Contains(text, "[BEGIN UNTRUSTED")
	e.add(conversation.ResultEntry, llm.User, llm.Block{Type: llm.ResultBlock, ID: call.ID, Name: call.Name, Text: text, IsError: failed})
	b.waiting = slices.Delete(b.waiting, i, i+1)
}

func (b *mender) closeCalls() {
	for _, call := range b.waiting {
		b.open[0].add(conversation.ResultEntry, llm.User, llm.Block{Type: llm.ResultBlock, ID: call.ID, Name: call.Name, Text: lostResult, IsError: true})
	}
	b.waiting = nil
}

// records returns a turn as Open Wren would have written it, without the context and thinking that its prompts held.
func (e exchange) records() []record {
	at, tainted := e.CreatedAt.UnixMilli(), e.Options.Label.Tainted || e.Label.Tainted
	var tools []record
	for _, entry := range e.entries {
		tainted = tainted || entry.Label.Tainted
		var calls content
		for _, block := range entry.Message.Blocks {
			p := part{CallID: block.ID, ToolName: block.Name}
			switch block.Type {
			case llm.CallBlock:
				p.Type, p.Input = "tool-call", block.Input
				calls = append(calls, p)
			case llm.ResultBlock:
				kind := map[bool]string{false: "text", true: "error-text"}[block.IsError]
				p.Type = "tool-result"
				p.Output, _ = json.Marshal(map[string]string{"type": kind, "value": block.Text}) // strings always encode
				if len(tools) == 0 || tools[len(tools)-1].Role != "tool" {
					tools = append(tools, record{Timestamp: at, Role: "tool"})
				}
				tools[len(tools)-1].Content = append(tools[len(tools)-1].Content, p)
			default:
			}
		}
		if len(calls) > 0 {
			tools = append(tools, record{Timestamp: at, Role: "assistant", Content: calls})
		}
	}
	channel := cmp.Or(e.Options.Channel, "webui")
	if e.Cause == "schedule" {
		channel = "scheduler"
	}
	all := append([]record{{
		Timestamp: at, Role: "user", Content: said(cmp.Or(e.Input, lostInput)), Channel: channel, Isolated: e.isolated, Machine: e.Options.Machine, Tainted: tainted,
		LocalOnly: e.Label.LocalOnly,
	}}, tools...)
	if e.Answer == "" {
		return all
	}
	var report figure.Report
	_ = json.Unmarshal(e.Outcome.Check, &report) // an answer that was not checked has no report
	return append(all, record{
		Timestamp: cmp.Or(e.FinishedAt, e.CreatedAt).UnixMilli(), Role: "assistant", Content: said(e.Answer),
		Isolated: e.isolated, Stopped: e.Status != conversation.Done, Feedback: e.Feedback,
		Confirmations: report.ConfirmationNotes(),
	})
}
