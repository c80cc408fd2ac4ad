package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

const tracedEvents = 100

type auditPage struct {
	*Visit
	events []audit.Event
	paging ui.Paging
	people *people.Store
	// For a trace: the answer if the viewer may read it, and each consultation by its event.
	answer    *turn.Answer
	consulted map[int64]turn.Answer
}

// Audit adds the audit log and the trace of one answer.
func Audit(s *Site) {
	s.Page("/app/audit", access.LevelLeadership, func(v *Visit) (view View, err error) {
		p := auditPage{Visit: v, paging: ui.PagingOf(v.Request.URL, listedRows), people: s.e.People}
		f := audit.Filter{Type: v.Query("type"), Contains: v.Query("q"), Limit: p.paging.Size, Offset: p.paging.Offset}
		f.Since, _ = time.ParseInLocation(time.DateOnly, v.Query("since"), v.Now.Location()) // a date field is a date, or empty
		if until, err := time.ParseInLocation(time.DateOnly, v.Query("until"), v.Now.Location()); err == nil {
			f.Until = until.AddDate(0, 0, 1).Add(-time.Millisecond)
		}
		p.events, p.paging.Total, err = s.e.Audit.List(v.Ctx, v.Clearance, f)
		return View{Title: "Audit", Body: p.log()}, err
	})
	s.Page("/app/audit/answers/{id}", access.LevelLeadership, func(v *Visit) (View, error) {
		p := auditPage{Visit: v, people: s.e.People, consulted: map[int64]turn.Answer{}}
		err := p.loadTrace(s.e)
		return View{Title: "Trace of an answer", Body: p.trace(), Layout: Narrow}, err
	})
}

func (p *auditPage) loadTrace(e *turn.Engine) (err error) {
	if p.events, _, err = e.Audit.List(p.Ctx, p.Clearance, audit.Filter{TurnID: id(p.ID()), Limit: tracedEvents}); err != nil {
		return err
	}
	slices.Reverse(p.events)
	switch t, err := e.Conversations.GetTurn(p.Ctx, p.Clearance, p.ID()); {
	case err == nil:
		answers, err := e.Answers(p.Ctx, p.Clearance, t)
		if err != nil {
			return err
		}
		p.answer = &answers[0]
	case len(p.events) == 0 || !errors.Is(err, fault.ErrNotFound):
		return err
	}
	for _, event := range p.events {
		if t, ok := e.Audited(p.Ctx, p.Clearance, event); ok && event.Type == audit.SpecialistConsult {
			sources, err := e.Sources.List(p.Ctx, p.Clearance, t.Outcome.Given)
			if err != nil {
				return err
			}
			p.consulted[event.ID] = turn.Answer{Turn: t, Sources: sources}
		}
	}
	return nil
}

func eventName(kind string) string {
	return cmp.Or(map[string]string{
		audit.ChatTurn: "Answer", audit.SpecialistConsult: "Consultation", audit.ToolInvocation: "Tool", audit.IntegrationInbound: "Message received",
		audit.ScheduledAction: "Schedule", "scheduled_action_cancelled": "Schedule cancelled", "roster_changed": "People changed",
		"auth_login": "Sign-in", "auth_logout": "Sign-out", "workspace_settings_changed": "Settings changed", "company_profile_changed": "Profile changed",
		"memory_extraction": "Remembered", "memory_snapshot": "Memory used", "knowledge_retrieval": "Search", "cache_event": "Cache",
	}[kind], ui.Words(kind))
}

func eventOptions() []ui.Option {
	options := ui.Options("", "Everything")
	for _, kind := range audit.Types() {
		options = append(options, ui.Option{Value: kind, Label: eventName(kind)})
	}
	return options
}

// outcomes words the states with which summaries end.
var outcomes = map[string]string{
	"ok": "done", "error": "failed", "unread": "raised", "suppressed": "filtered out", "untriaged": "not judged", "ack": "marked as done",
}

// summary puts the ids in Cabinet's own summaries into words.
func (p auditPage) summary(e audit.Event) string {
	last := strings.LastIndex(e.Summary, " ") + 1
	before, state := e.Summary[:last], cmp.Or(outcomes[e.Summary[last:]], plain.Names(e.Summary[last:]))
	switch source, _ := e.Details["source"].(string); e.Type {
	case audit.ChatTurn:
		if cause, ok := strings.CutPrefix(e.Summary, "A turn for "); ok {
			return cmp.Or(map[string]string{"workflow": "Worked on a workflow’s step", "schedule": "Worked on a schedule"}[cause], plain.Cause(cause))
		}
		return e.Summary
	case audit.SpecialistConsult:
		if specialist, ok := strings.CutPrefix(e.Summary, "Consulted "); ok {
			return "Consulted " + p.Actor(specialist)
		}
	case audit.ToolInvocation:
		if tool, ok := strings.CutPrefix(e.Summary, e.Actor+" called "); ok {
			return plain.Tool(tool)
		}
	case audit.Approval:
		return plain.Sentence(e.Summary)
	case audit.Alert:
		if source != "" {
			return "Alert from " + plain.Channel(source) + ": " + state
		}
	case audit.ScheduledAction:
		if e.Details["job"] != nil {
			return before + state
		}
	}
	if keys, ok := strings.CutPrefix(e.Summary, "Changed the settings "); ok {
		return "Changed " + strings.Join(api.List(strings.Split(keys, ", "), plain.Setting), ", ")
	}
	if did, number, ok := strings.Cut(e.Summary, " person "); ok {
		personID, _ := strconv.ParseInt(number, 10, 64)
		if who, err := p.people.Get(p.Ctx, personID); err == nil && who.VisibleTo(p.Clearance) {
			return did + " " + who.Name
		}
	}
	return plain.Message(e.Summary)
}

// who names an event's actor. A run that a person started by hand has only their number.
func (p auditPage) who(e audit.Event) string {
	if personID, ok := e.Details["person_id"].(float64); ok && e.Actor == "user" {
		if person, err := p.people.Get(p.Ctx, int64(personID)); err == nil && person.VisibleTo(p.Clearance) {
			return person.Name
		}
	}
	return p.Actor(e.Actor)
}

func traceURL(e audit.Event) string {
	if number, err := strconv.ParseInt(e.TurnID, 10, 64); err == nil && number > 0 {
		return "/app/audit/answers/" + id(number)
	}
	return ""
}

// facts lays out an event's details, without the ids that mean nothing to a reader.
func (p auditPage) facts(e audit.Event) []ui.Fact {
	details := maps.Clone(e.Details)
	for _, key := range []string{"sources", "cited", "consultation", "person_id", "approval", "agent", "specialist", "tool", "iteration", "memories", "run_id"} {
		delete(details, key)
	}
	if cause, ok := details["cause"].(string); ok {
		details["cause"] = plain.Cause(cause)
	}
	if to, ok := details["input"].(map[string]any); ok && to["to"] != nil && e.Details["tool"] == "delegate_task" {
		to["to"] = p.Actor(fmt.Sprint(to["to"]))
	}
	facts := ui.FactsOf(details)
	for i := range facts {
		facts[i].Name = plain.Sentence(strings.TrimPrefix(facts[i].Name, "Input · "))
		facts[i].Value = plain.Message(turn.Excerpt(facts[i].Value, 400))
	}
	return facts
}
