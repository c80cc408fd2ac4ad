// Package tool defines what an agent can call: a typed argument struct, a
// function and a declared effect. A tool only describes what a call would do.
// The engine decides whether it may run, and keeps the record.
package tool

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/disclosure"
)

// An Effect is what a call does to the world.
type Effect int

// The effects. All but Read go through the ledger and are refused in a
// conversation restricted to proposals. Instruct and Send also need approval while
// the prompt holds outside content.
const (
	Read     Effect = iota // changes nothing, so it is run again after a crash
	Change                 // changes something of the company's
	Instruct               // leaves text that a later turn will follow: notes, skills, schedules
	Send                   // sends data out
)

// A Caller is who is calling, for whom, and in what circumstances.
type Caller struct {
	Agent     string
	Domains   []string    // the agent's; empty for all
	PersonID  int64       // who asked; 0 for nobody
	Role      access.Role // that person's
	Clearance access.Clearance
	Label     access.Label // of the prompt, for whatever the call derives
	Zone      *time.Location

	ConversationID string // the root conversation, also inside a consultation
	TurnID         int64
	CallID         string      // unique, and the same when a call is repeated after a crash
	Cause          string      // "chat", "schedule", "workflow" and so on
	Owner          owner.Owner // the work that the turn is done for
	ReplyTo        string      // where the turn's answer goes; empty for the web

	UserText   string // the person's own words in this turn
	Unattended bool   // nobody is waiting for the answer
	Approved   bool   // a person allowed this call, now or with "always"
	// From is what the input of a call that changes something was made from, for whatever record it makes.
	From []lineage.Input

	// Supplied reports whether the user or a tool's result gave this text word for word.
	Supplied func(text string) bool
	// Withheld reports whether the prompt holds a source, or a tool's result, that the reader could not have had.
	Withheld func(reader access.Clearance) bool
	// Material returns what the prompt holds of the company's own, and what else. It is nil outside a turn.
	Material func() (disclosure.Material, error)
	// Fact returns the figure that some words name in a source that the conversation was given.
	Fact func(ref, words string) (source.Fact, error)
}

// A Plan says what one call would do, before it runs.
type Plan struct {
	Effect  Effect
	Summary string // in plain words: "Write the file plan.md"
	Ask     string // why the call needs approval; empty if it needs none
	Grant   string // the narrow thing that "always" would allow, such as "git status"; empty if nothing
	Message string // text that the call puts before a person, whose figures are checked first
	// Outbound says that the input goes to an outside service, though the call only reads.
	Outbound bool
}

// A Result is what a call gives back to the model.
type Result struct {
	Text string
	// Sources are recorded, given ids and shown to the model after Text.
	Sources []source.Source
	Tainted bool     // Text holds outside content
	EndTurn bool     // the turn ends here, with Text as its answer
	Reading *Reading // set by a tool that gives a document some pages at a time
	// From names the records that Text quotes, if they are not among Sources.
	From []lineage.Ref
}

// A Reading says how far one call got in a document, so that the user can be told what went unread.
type Reading struct {
	Document string
	Given    []int // pages
	Left     []int // pages that were asked for and did not fit
}

// A Tool is made by New.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Offered decides whether the caller gets the tool; nil means everyone. The
	// answer must be stable within a conversation, or the prompt cache is lost.
	Offered func(Caller) bool
	// ByRole offers it also to an agent whose own list of tools leaves it out, unless it is disabled.
	ByRole bool
	// KeepsLabel says that whatever a call stores gets the caller's label. Any other
	// effect needs approval while the prompt holds what is local only.
	KeepsLabel bool
	// Plan checks the input and describes the call. An error refuses it.
	Plan func(ctx context.Context, c Caller, input json.RawMessage) (Plan, error)
	// Run makes the call. The model reads the text of a fault, and of no other error.
	Run func(ctx context.Context, c Caller, input json.RawMessage) (Result, error)
}

// New returns a tool whose input is the struct A. Fields are named by their json
// tag, described by their doc tag, limited by an enum tag, and required unless
// they are omitempty.
func New[A any](name, description string, effect Effect, run func(context.Context, Caller, A) (Result, error)) Tool {
	return Planned(name, description, func(context.Context, Caller, A) (Plan, error) {
		return Plan{Effect: effect, Summary: PlainSummary(name)}, nil
	}, run)
}

// PlainSummary returns the summary of a call to a tool that words none of its own.
func PlainSummary(name string) string { return "Use " + name }

// Planned is New for a tool whose effect, or need for approval, depends on its input.
func Planned[A any](name, description string,
	plan func(context.Context, Caller, A) (Plan, error), run func(context.Context, Caller, A) (Result, error),
) Tool {
	schema := schemaOf[A]()
	return Tool{Name: name, Description: description, Schema: schema.encode(), Plan: typed(schema, plan), Run: typed(schema, run)}
}

// For returns the tool offered only to the callers that pass the test.
func (t Tool) For(offered func(Caller) bool) Tool {
	t.Offered = offered
	return t
}

// KeepingLabel returns the tools, each marked with KeepsLabel.
func KeepingLabel(tools ...Tool) []Tool {
	for i := range tools {
		tools[i].KeepsLabel = true
	}
	return tools
}

// Leadership reports whether everyone who reads the conversation, and the person asking, is leadership.
func Leadership(c Caller) bool {
	return c.Clearance.Level >= access.LevelLeadership && c.Role.Level() >= access.LevelLeadership
}

// Staff reports whether the conversation may see anything of the company's.
func Staff(c Caller) bool { return c.Clearance.Level >= access.LevelTeam }

func typed[A, R any](s *schema, fn func(context.Context, Caller, A) (R, error)) func(context.Context, Caller, json.RawMessage) (R, error) {
	return func(ctx context.Context, c Caller, input json.RawMessage) (R, error) {
		var args A
		if err := s.decode(input, &args); err != nil {
			var none R
			return none, err
		}
		return fn(ctx, c, args)
	}
}
