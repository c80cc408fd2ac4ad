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
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const tracedEvents = 100

type auditPage struct {
	*Visit
	events []audit.Event
	paging ui.Paging
	names  map[int64]string // of the people whom the viewer may see
	// For a trace: the answer if the viewer may read it, and each consultation by its event.
	answer    *turn.Answer
	consulted map[int64]turn.Answer
}

// Audit adds the audit log and the trace of one answer.
func Audit(s *Site) {
	s.Page("/app/audit", access.LevelLeadership, func(v *Visit) (view View, err error) {
		p := auditPage{Visit: v, paging: ui.PagingOf(v.Request.URL, listedRows)}
		if err := p.loadNames(s); err != nil {
			return View{}, err
		}
		f := audit.Filter{Type: v.Query("type"), Limit: p.paging.Size, Offset: p.paging.Offset}
		if words := strings.Fields(v.Query("q")); len(words) > 0 {
			// The row shows names and titles where the log has numbers and ids, so it is the row that is searched.
			f.Match = func(e audit.Event) bool {
				return conversation.HoldsAll(strings.Join([]string{p.summary(e), eventName(e.Type), p.who(e), e.Summary}, " "), words)
			}
		}
		f.Since, _ = time.ParseInLocation(time.DateOnly, v.Query("since"), v.Now.Location()) // a date field is a date, or empty
		if until, err := time.ParseInLocation(time.DateOnly, v.Query("until"), v.Now.Location()); err == nil {
			f.Until = until.AddDate(0, 0, 1).Add(-time.Millisecond)
		}
		p.events, p.paging.Total, err = s.api.Audit.List(v.Ctx, v.Clearance, f)
		p.paging.Open = f.Match != nil && p.paging.Total > f.Offset+f.Limit
		return View{Title: "Audit", Body: p.log()}, err
	})
	s.Page("/app/audit/answers/{id}", access.LevelLeadership, func(v *Visit) (View, error) {
		p := auditPage{Visit: v, consulted: map[int64]turn.Answer{}}
		err := errors.Join(p.loadNames(s), p.loadTrace(s))
		return View{Title: "Trace of an answer", Body: p.trace(), Layout: Narrow}, err
	})
}

func (p *auditPage) loadNames(s *Site) error {
	everyone, err := s.api.People.List(p.Ctx, p.Clearance, people.Filter{Archived: true, Contacts: true})
	p.names = map[int64]string{}
	for _, person := range everyone {
		p.names[person.ID] = person.Name
	}
	return err
}

func (p *auditPage) loadTrace(s *Site) (err error) {
	if p.events, _, err = s.api.Audit.List(p.Ctx, p.Clearance, audit.Filter{TurnID: id(p.ID()), Limit: tracedEvents}); err != nil {
		return err
	}
	slices.Reverse(p.events)
	switch answer, err := s.Engine.Answer(p.Ctx, p.Clearance, p.ID()); {
	case err == nil:
		p.answer = &answer
	case len(p.events) == 0 || !errors.Is(err, fault.ErrNotFound):
		return err
	}
	for _, event := range p.events {
		if t, ok := s.Engine.Audited(p.Ctx, p.Clearance, event); ok && event.Type == audit.SpecialistConsult {
			sources, err := s.Sources.List(p.Ctx, p.Clearance, t.Outcome.Given)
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
		audit.ActedAs: "Acted as another",
	}[kind], ui.Words(kind))
}

func eventOptions() []ui.Option {
	options := ui.Options("", "Everything")
	for _, kind := range audit.Types() {
		options = append(options, ui.Option{Value: kind, Label: eventName(kind)})
	}
	return options
}

// outcomes words what became of an alert or a scheduled run.
var outcomes = map[string]string{
	"ok": "done", "error": "failed", "unread": "raised", "suppressed": "filtered out", "untriaged": "not judged", "ack": "marked as done",
}

// summary puts the ids in Cabinet's own summaries into words.
func (p auditPage) summary(e audit.Event) string {
	detail := func(key string) string {
		text, _ := e.Details[key].(string)
		return text
	}
	person, _ := e.Details["person_id"].(float64)
	name := p.names[int64(person)]
	switch {
	case e.Type == audit.ChatTurn && e.Summary == audit.TurnFor(detail("cause")):
		words := map[string]string{"workflow": "Worked on a workflow’s step", "schedule": "Worked on a schedule"}
		return cmp.Or(words[detail("cause")], plain.Cause(detail("cause")))
	case e.Type == audit.ChatTurn:
		return e.Summary
	case e.Type == audit.SpecialistConsult && detail("specialist") != "":
		return "Consulted " + p.Actor(detail("specialist"))
	case e.Type == audit.ToolInvocation && detail("tool") != "":
		return plain.Tool(detail("tool"))
	case e.Type == audit.ActedAs && name != "":
		return e.Actor + " acted as " + name + ": " + actedAsWords(e)
	case e.Type == audit.Approval:
		return plain.Sentence(e.Summary)
	case e.Type == audit.Alert && detail("source") != "":
		state := cmp.Or(outcomes[detail("outcome")], plain.Names(detail("outcome")))
		return "Alert from " + plain.Channel(detail("source")) + ": " + state
	case e.Type == audit.ScheduledAction && detail("name") != "":
		return detail("name") + ": " + cmp.Or(outcomes[detail("status")], plain.Names(detail("status")))
	case detail("change") != "" && name != "":
		return detail("change") + " " + name
	}
	if keys := jsonvalue.Strings(e.Details["settings"]); keys != nil {
		return "Changed " + phrase.List(keys, ", ", plain.Setting)
	}
	return plain.Names(e.Summary)
}

// who names an event's actor. A run that a person started by hand has only their number.
func (p auditPage) who(e audit.Event) string {
	if personID, ok := e.Details["person_id"].(float64); ok && e.Actor == "user" {
		if name := p.names[int64(personID)]; name != "" {
			return name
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
		facts[i].Value = plain.Names(untrusted.Excerpt(facts[i].Value, 400))
	}
	return facts
}

// actedAsWords says what a request made as someone else did, such as "Read conversations".
func actedAsWords(e audit.Event) string {
	route, _ := e.Details["route"].(string)
	method, path, _ := strings.Cut(route, " /")
	family, _, _ := strings.Cut(strings.TrimPrefix(path, "app/"), "/")
	if family == "sessions" || family == "chat" {
		family = "conversations"
	}
	verb := cmp.Or(map[string]string{"GET": "Read", "DELETE": "Deleted from", "POST": "Wrote to"}[method], "Changed")
	return verb + " " + strings.ToLower(ui.Words(family))
}
