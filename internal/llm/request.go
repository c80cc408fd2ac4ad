package llm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// ErrNoModel means that no model of the request has a key or an address.
var ErrNoModel = errors.New("no model is connected")

// ErrTooLong means that the prompt does not fit the model's window. A shorter one may.
var ErrTooLong = errors.New("the prompt is too long")

// ErrAccount means that a provider refused the key or has no credit left.
// Trying again is useless until a person mends it.
var ErrAccount = errors.New("the provider refused the account")

// ErrRefused means that a model or its provider turned down what the request holds.
// A later request that still holds it would fail too.
var ErrRefused = errors.New("the request's content was refused")

// ErrEmpty means that the model, asked twice, ended its turn without a word or a call.
var ErrEmpty = errors.New("the answer was empty")

// A Completer answers requests. A Reply that it returns is whole and safe to
// store and act on; everything else is an error, and a fault if a user can mend it.
type Completer interface {
	// Complete streams the reply's text to watch, which may be nil.
	Complete(ctx context.Context, req Request, watch func(Delta)) (Reply, error)
}

// A Request is one model call.
type Request struct {
	Models    []string // "provider/model" names, the preferred one first
	System    []string // parts in order of how rarely they change
	Messages  []Message
	Tools     []ToolSpec
	MaxTokens int    // for thinking and text together; 0 means the default
	Effort    string // "low", "medium" or "high"; empty leaves it to the model
	NoTools   bool   // the tools stay in the prompt, but the model must answer in text
	OneOff    bool   // nothing will follow on this prefix, so writing it to the cache is waste
	Reported  bool   // the caller tells the owner if it fails
	Account   Account
	// Label is that of all the request holds. One that is local only goes to local models, whatever Models names.
	Label access.Label
}

// SystemText returns the system parts as one text.
func (r Request) SystemText() string { return strings.TrimSpace(strings.Join(r.System, "\n\n")) }

// A ToolSpec is a tool as a model sees it.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// An Account says whom and what a call is charged to.
type Account struct {
	Agent          string
	PersonID       int64
	Cause          string // "chat", "schedule", "workflow", "memory" and so on
	ConversationID string
	TurnID         int64   // calls with the same id share budget.turnUsd; with 0 the call has it alone
	Scope          string  // a further group with a ceiling of its own, such as "run:1f3a"
	ScopeUSD       float64 // that ceiling; 0 for none
}

// A Delta is a piece of a reply on its way.
type Delta struct {
	Text    string
	Restart bool // discard this call's text so far: it is being repeated
}

// A Reply is a finished model call.
type Reply struct {
	Message Message
	Usage   Usage
	CostUSD float64 // of every attempt, also those that were thrown away
}

// Usage counts a call's tokens. Input leaves out those read from or written to the cache.
type Usage struct {
	Input        int  `json:"input"`
	CacheRead    int  `json:"cache_read"`
	CacheWrite   int  `json:"cache_write"`
	CacheWrite1h int  `json:"cache_write_1h"` // the part of CacheWrite kept for an hour
	Output       int  `json:"output"`
	Estimated    bool `json:"estimated,omitempty"`
}

// Prompt returns the size of the whole prompt.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }
