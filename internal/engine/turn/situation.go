package turn

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
)

// A Situation is a turn with everything that follows from who asks and who listens.
type Situation struct {
	Conversation conversation.Conversation
	Turn         conversation.Turn
	Lease        conversation.Lease // the root conversation's, also in a consultation
	Agent        agent.Agent
	Person       people.Person // who asked
	Caller       tool.Caller
	Models       []string
	Tools        map[string]tool.Tool
	Transcript   []conversation.Entry // from the conversation's start
	Overflow     bool                 // the model has refused the prompt as too long
	Compacted    bool                 // set by whoever summarised earlier turns for this one
}

// Situate works out, as things stand now, what the agent may see and use in a conversation's turn.
func (e *Engine) Situate(ctx context.Context, c conversation.Conversation, t conversation.Turn, agentID string) (Situation, error) {
	s := Situation{Conversation: c, Turn: t, Tools: map[string]tool.Tool{}}
	var err error
	if s.Agent, err = e.agents.Get(agentID); err != nil {
		return s, err
	}
	if t.PersonID != 0 {
		if s.Person, err = e.people.Get(ctx, t.PersonID); err != nil {
			return s, err
		}
	}
	clearance := s.Person.Clearance()
	if c.PersonID == 0 || c.PersonID != s.Person.ID {
		if clearance, err = e.ClearanceOf(ctx, c); err != nil {
			return s, err
		}
	}
	s.Caller = tool.Caller{
		Agent: agentID, Domains: s.Agent.Domains, PersonID: t.PersonID, Clearance: clearance,
		Label: c.Label.At(clearance.Level).Join(t.Options.Label.Marks()),
		Zone:  e.company.Zone(ctx, s.Person), ConversationID: c.ID, TurnID: t.ID, Cause: t.Cause, Owner: t.Owner, ReplyTo: t.ReplyTo,
		Unattended: t.Unattended, Supplied: func(string) bool { return false },
		Withheld: func(access.Clearance) bool { return true },
	}
	if !s.Person.Archived {
		s.Caller.Role = s.Person.Role
	}
	if !t.Options.Machine {
		s.Caller.UserText = t.Input
	}
	s.Models = e.modelsFor(s.Agent)
	if tier := t.Options.Tier; tier != "" {
		s.Models, s.Agent.Effort = e.modelsFor(agent.Agent{Tier: tier}), ""
	}
	s.Caller.Clearance.Reader = access.HostedModel
	if s.Caller.Label.LocalOnly || t.Label.LocalOnly {
		e.keepLocal(ctx, &s)
	}
	if !t.Options.NoTools {
		e.offer(&s)
	}
	return s, nil
}

// ClearanceOf returns what a conversation's readers may see now.
func (e *Engine) ClearanceOf(ctx context.Context, c conversation.Conversation) (access.Clearance, error) {
	if c.PersonID == 0 {
		return access.Clearance{Level: c.RoomLevel}, nil
	}
	reader, err := e.people.Get(ctx, c.PersonID)
	return reader.Clearance(), err
}

func (e *Engine) offer(s *Situation) {
	tools := []tool.Tool{e.consultTool(), e.restrictTool()}
	for _, step := range e.stepsOf(s.Turn) {
		tools = append(tools, step.Tools...)
	}
	for _, t := range tools {
		wanted := s.Agent.Has(t.Name) || t.ByRole && !s.Agent.Lacks(t.Name)
		if wanted && (t.Offered == nil || t.Offered(s.Caller)) {
			s.Tools[t.Name] = t
		}
	}
}

// ToolNames returns the names of the tools on offer. Providers cache prompts by exact prefix, so they are sorted.
func (s *Situation) ToolNames() []string { return slices.Sorted(maps.Keys(s.Tools)) }

// Account returns what the turn's model calls are charged to.
func (s *Situation) Account() llm.Account {
	return llm.Account{
		Agent: s.Agent.ID, PersonID: s.Caller.PersonID, Cause: s.Caller.Cause, ConversationID: s.Caller.ConversationID,
		TurnID: s.Caller.TurnID, Scope: s.Turn.Options.Scope, ScopeUSD: s.Turn.Options.ScopeUSD,
	}
}

// Derived returns the label of what is made in the turn from words that are not outside content.
func (s *Situation) Derived() access.Label {
	label := s.Turn.Label
	label.Tainted = false
	return label
}

// MayHold reports whether all who read the conversation now may see something with the label, and so may its model.
func (s *Situation) MayHold(label access.Label) bool {
	level := s.Caller.Clearance.Level
	return label.Level <= level && label.Covers(s.Conversation.Label.At(level)) && (s.Local() || !label.LocalOnly)
}

// Query returns what to look up for the turn.
func (s *Situation) Query() string { return cmp.Or(s.Turn.Options.Query, s.Turn.Input) }

// Prefix returns the system text and tools with which a turn would begin.
func (e *Engine) Prefix(ctx context.Context, s *Situation) (conversation.Prefix, error) {
	system := []string{s.Agent.Prompt()}
	for _, step := range e.stepsOf(s.Turn) {
		if step.System != nil {
			system = append(system, step.System(s))
		}
	}
	// A specialist's system text is the same for every company, and its profile comes with the question.
	if s.Conversation.Kind != conversation.Consult {
		organisation, err := e.company.Organisation(ctx, s.Caller.Clearance)
		if err != nil {
			return conversation.Prefix{}, err
		}
		system = append(system, phrase.Paragraphs(e.company.Prompt(s.Caller.Clearance), organisation))
	}
	p := conversation.Prefix{System: slices.DeleteFunc(system, func(part string) bool { return part == "" })}
	for _, name := range s.ToolNames() {
		t := s.Tools[name]
		p.Tools = append(p.Tools, llm.ToolSpec{Name: name, Description: t.Description, Schema: t.Schema})
	}
	return p, nil
}

// setting tells the model the time, who is speaking, and what it may do.
func (e *Engine) setting(s *Situation) string {
	now := e.clock.Now().In(s.Caller.Zone)
	lines := []string{fmt.Sprintf("<now>%s (%s)</now>", now.Format("Monday 2006-01-02 15:04"), s.Caller.Zone)}
	add := func(tag, text string) {
		if text != "" {
			lines = append(lines, "<"+tag+">"+strings.ReplaceAll(text, "<", "&lt;")+"</"+tag+">")
		}
	}
	if s.Caller.Role != "" {
		add("user", strings.TrimSpace(s.Person.Name+" ("+string(s.Caller.Role)+")"))
	}
	add("channel", s.Turn.Options.Channel)
	switch level := s.Caller.Clearance.Level; {
	case level == access.LevelNone:
		add("audience", "Someone outside the company can read this. You know nothing of the company here.")
	case s.Conversation.Kind == conversation.Room:
		add("audience", "A shared room. You see only what everyone in it may see.")
	}
	if s.Conversation.ProposeOnly {
		add("restriction", "Propose only: every tool that changes something is refused until the user sends /act.")
	}
	if s.Conversation.Kind == conversation.Consult && tool.Staff(s.Caller) {
		add("company_stage", e.company.Stage())
		lines = append(lines, e.company.Prompt(s.Caller.Clearance))
	}
	return strings.Join(lines, "\n")
}
