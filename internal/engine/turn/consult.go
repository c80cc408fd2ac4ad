package turn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
)

const consultName = conversation.ConsultTool

// runKey finds, in a reading tool's context, the run that called it.
type runKey struct{}

type consultArgs struct {
	Specialist string `json:"specialist"`
	Query      string `json:"query"`
	Context    string `json:"context,omitempty"`
}

// consultTool lists the specialists as they are now, so that a new folder needs no restart.
func (e *Engine) consultTool() tool.Tool {
	var about strings.Builder
	about.WriteString("Ask one specialist for an analysis. Several calls in one reply run in parallel.")
	var names []string
	for _, a := range e.agents.Specialists() {
		names = append(names, a.ID)
		about.WriteString("\n" + a.ID + ": " + strings.TrimPrefix(a.Description, "Consult on "))
	}
	t := tool.New(consultName, about.String(), tool.Read, func(ctx context.Context, c tool.Caller, args consultArgs) (tool.Result, error) {
		if !slices.Contains(names, args.Specialist) {
			return tool.Result{}, fault.Invalid("There is no such specialist. Choose one of: %s.", strings.Join(names, ", "))
		}
		return ctx.Value(runKey{}).(*run).consult(ctx, c, args)
	})
	enum, _ := json.Marshal(names)
	t.Schema = json.RawMessage(`{"type":"object","properties":{"specialist":{"type":"string","enum":` + string(enum) + `},` +
		`"query":{"type":"string","description":"The precise question."},` +
		`"context":{"type":"string","description":"Facts, constraints and source ids that they need."}},"required":["specialist","query"]}`)
	return t.For(func(c tool.Caller) bool { return c.Agent == agent.Executive })
}

// consult runs the same loop on a child conversation, under the parent's lease
// and budget. The child's id derives from the call, so it resumes after a crash.
func (r *run) consult(ctx context.Context, c tool.Caller, args consultArgs) (tool.Result, error) {
	child := &run{e: r.e, root: r.root, stream: r.stream}
	child.Lease = r.Lease
	if err := r.openChild(ctx, child, c, args); err != nil {
		return tool.Result{}, err
	}
	if !child.Turn.Finished() {
		r.stream.publish(Event{Type: ConsultEvent, Agent: args.Specialist})
		failure := child.drive(ctx)
		if failure != nil && r.e.queue.Stopping() {
			return tool.Result{}, failure
		}
		if err := child.finish(context.WithoutCancel(ctx), failure); err != nil {
			return tool.Result{}, err
		}
		r.stream.publish(Event{Type: ConsultedEvent, Agent: args.Specialist})
	}
	outcome := child.Turn.Outcome
	if child.Turn.Status == conversation.Stopped {
		return tool.Result{}, errStopped
	}
	if child.Turn.Status != conversation.Done {
		return tool.Result{}, fault.Unavailable("The analysis could not be done: %s", outcome.Error)
	}
	sources, err := r.e.sources.List(ctx, c.Clearance.For(child.Turn.Label), outcome.Given)
	return tool.Result{Text: child.Turn.Answer, Sources: sources, Tainted: child.Turn.Label.Tainted, From: []lineage.Ref{child.Turn.Ref()}}, err
}

var sourceRef = regexp.MustCompile(`\bS\d+\b`)

func (r *run) openChild(ctx context.Context, child *run, c tool.Caller, args consultArgs) error {
	options := conversation.Options{
		Machine: true, Label: c.Label.Marks(), Sources: slices.Clone(r.Turn.Options.Sources), Query: phrase.Paragraphs(args.Query, c.UserText),
		Scope: r.Turn.Options.Scope, ScopeUSD: r.Turn.Options.ScopeUSD,
	}
	r.mu.Lock()
	given := sourcesOf(r.Transcript)
	r.mu.Unlock()
	for _, ref := range sourceRef.FindAllString(args.Query+" "+args.Context, 20) {
		if id, _ := source.ParseRef(ref); slices.Contains(given, id) {
			options.Sources = append(options.Sources, id)
		}
	}
	id, parent := "consult~"+c.CallID, r.Conversation // no client may choose an id with a tilde
	return r.write(ctx, func(tx *db.Tx, _ conversation.Standing) (err error) {
		child.Conversation, err = r.e.conversations.Open(ctx, tx, conversation.Conversation{
			ID: id, Kind: conversation.Consult, Agent: args.Specialist, ParentID: parent.ID,
			PersonID: parent.PersonID, RoomLevel: parent.RoomLevel, Label: parent.Label,
		})
		if err != nil {
			return err
		}
		if child.Turn, err = r.e.conversations.TurnByKey(ctx, tx, id); errors.Is(err, fault.ErrNotFound) {
			child.Turn, err = r.e.conversations.AddTurn(ctx, tx, conversation.Turn{
				ConversationID: id, Key: id, PersonID: c.PersonID, Cause: c.Cause, Owner: c.Owner, Unattended: c.Unattended,
				Input: storable(phrase.Paragraphs(args.Query, args.Context)), Options: options,
			}, lineage.Given(r.Turn.Ref())...)
		}
		return err
	})
}

// noteConsultation records whether this consultation has left its field unexamined.
func (r *run) noteConsultation(p *progress) {
	field := cmp.Or(r.Agent.Name, r.Conversation.Agent)
	if len(r.Agent.Domains) > 0 {
		field = r.Agent.Domains[0] + " (" + field + ")"
	}
	switch {
	case r.Turn.Status != conversation.Failed:
		delete(p.Unexamined, field)
	case r.Turn.Outcome.Reason == conversation.ReasonBudget:
		p.Unexamined[field] = "The budget ran out. Ask about it by itself."
	default:
		p.Unexamined[field] = r.Turn.Outcome.Error.Error()
	}
}
