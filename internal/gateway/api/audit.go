package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// An AuditEvent is one line of the audit log.
type AuditEvent struct {
	ID        int64          `json:"id"`
	TS        string         `json:"ts"`
	EventType string         `json:"event_type"`
	SessionID *string        `json:"session_id"`
	TurnID    *string        `json:"turn_id"`
	Actor     *string        `json:"actor"`
	Summary   string         `json:"summary"`
	Details   map[string]any `json:"details"`
	Full      map[string]any `json:"full,omitempty" doc:"The question and answer of a turn or a consultation, while they are stored."`
}

// OrNull returns nil for the zero value, which JSON then shows as null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func auditEventOf(e audit.Event) AuditEvent {
	if e.Details == nil {
		e.Details = map[string]any{}
	}
	return AuditEvent{
		ID: e.ID, TS: e.At.UTC().Format("2006-01-02T15:04:05.000000Z"), EventType: e.Type, SessionID: OrNull(e.ConversationID),
		TurnID: OrNull(e.TurnID), Actor: OrNull(e.Actor), Summary: e.Summary, Details: e.Details,
	}
}

type auditQuery struct {
	EventType string `query:"event_type"`
	SessionID string `query:"session_id"`
	TurnID    string `query:"turn_id"`
	Actor     string `query:"actor"`
	Q         string `query:"q" doc:"A part of the summary."`
	Since     string `query:"since" doc:"A date or a time, inclusive."`
	Until     string `query:"until" doc:"A date or a time, inclusive."`
	Limit     int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset    int    `query:"offset" minimum:"0" maximum:"1000000000"`
}

type auditPage struct {
	Items      []AuditEvent `json:"items"`
	Total      int          `json:"total"`
	Limit      int          `json:"limit"`
	Offset     int          `json:"offset"`
	EventTypes []string     `json:"event_types"`
}

type auditEntry struct {
	EventType string         `json:"event_type"`
	Summary   string         `json:"summary" minLength:"1"`
	SessionID string         `json:"session_id,omitempty" maxLength:"256"`
	TurnID    string         `json:"turn_id,omitempty" maxLength:"256"`
	Actor     string         `json:"actor,omitempty" maxLength:"256"`
	Details   map[string]any `json:"details,omitempty"`
}

type auditReceipt struct {
	ID int64 `json:"id"`
}

type auditTrace struct {
	SessionID string       `json:"session_id"`
	Events    []AuditEvent `json:"events"`
	Graph     struct {
		Nodes []Frame `json:"nodes"`
		Edges []Frame `json:"edges"`
	} `json:"graph"`
	CostSummary  Frame    `json:"cost_summary,omitempty"`
	Degradations []string `json:"degradations"`
}

type auditRoutes struct {
	engine *turn.Engine
	log    *audit.Log
	meter  *budget.Meter
}

// Audit adds the routes of the audit log.
func Audit(s *Server, e *turn.Engine, meter *budget.Meter) {
	h := auditRoutes{e, s.Audit, meter}
	Route(s, "GET /audit/logs", "List audit events, newest first", h.list, ForLeadership)
	Route(s, "GET /audit/acted-as-me", "List when the owner's token acted as the caller", s.actedAs, ForAnyone)
	Route(s, "GET /audit/logs/{id}", "Show an audit event", h.get, ForLeadership)
	Route(s, "POST /audit/log", "Add an audit event", h.add, ForLeadership, Status(http.StatusCreated))
	Route(s, "GET /audit/sessions/{id}", "Trace a conversation", h.trace, ForLeadership)
}

// ParseBound reads one end of a period: a time, or a date that counts as a whole. Empty means no bound.
func ParseBound(name, text string, end bool) (time.Time, error) {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04:05 07:00", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && end && layout == time.DateOnly {
			return t.Add(24*time.Hour - time.Millisecond), nil
		} else if err == nil || text == "" {
			return t, nil
		}
	}
	return time.Time{}, as422(fault.Invalid("%s must be a date such as 2026-03-31, or a time such as 2026-03-31T09:00:00Z.", name))
}

func (h auditRoutes) list(ctx context.Context, by people.Person, in *auditQuery) (page auditPage, err error) {
	f := audit.Filter{Type: in.EventType, ConversationID: in.SessionID, TurnID: in.TurnID, Actor: in.Actor, Contains: in.Q, Limit: in.Limit, Offset: in.Offset}
	if f.Since, err = ParseBound("since", in.Since, false); err != nil {
		return page, err
	}
	if f.Until, err = ParseBound("until", in.Until, true); err != nil {
		return page, err
	}
	events, total, err := h.log.List(ctx, by.Clearance(), f)
	return auditPage{List(events, auditEventOf), total, in.Limit, in.Offset, audit.Types()}, err
}

func (h auditRoutes) get(ctx context.Context, by people.Person, in *IDPath) (AuditEvent, error) {
	events, _, err := h.log.List(ctx, by.Clearance(), audit.Filter{ID: in.ID, Limit: 1})
	if err == nil && (len(events) == 0 || in.ID == 0) {
		err = fault.NotFound("There is no such event.")
	}
	if err != nil {
		return AuditEvent{}, err
	}
	view := auditEventOf(events[0])
	if t, ok := h.engine.Audited(ctx, by.Clearance(), events[0]); ok {
		view.Full = Frame{"query": t.Input, "response": t.Answer}
	}
	return view, nil
}

func (h auditRoutes) add(ctx context.Context, by people.Person, in *struct{ Body auditEntry }) (auditReceipt, error) {
	b := in.Body
	if !slices.Contains(audit.Types(), b.EventType) || b.EventType == audit.ActedAs {
		return auditReceipt{}, as422(fault.Invalid("event_type must be one of the event_types that GET /audit/logs lists."))
	}
	if b.Details == nil {
		b.Details = map[string]any{}
	}
	b.Details["reported_by"] = by.ID // so that it cannot pass for Cabinet's own record
	id := h.log.Record(ctx, audit.Event{Type: b.EventType, ConversationID: b.SessionID, TurnID: b.TurnID, Actor: b.Actor, Summary: b.Summary, Details: b.Details})
	if id == 0 {
		return auditReceipt{}, fault.Unavailable("The event could not be stored. The server's log has the cause.")
	}
	return auditReceipt{id}, nil
}

func (h auditRoutes) trace(ctx context.Context, by people.Person, in *KeyPath) (auditTrace, error) {
	events, _, err := h.log.List(ctx, by.Clearance(), audit.Filter{ConversationID: in.ID, Limit: 1000})
	switch {
	case err != nil:
		return auditTrace{}, err
	case len(events) > 0:
	case !sessionID.MatchString(strings.ReplaceAll(in.ID, "~", "-")): // ids that Cabinet makes may hold a tilde
		return auditTrace{}, fault.Invalid("That is not a session id. GET /sessions lists them.")
	default:
		return auditTrace{}, fault.NotFound("The audit log has nothing on that conversation.")
	}
	slices.Reverse(events)
	trace := auditTrace{SessionID: in.ID, Events: List(events, auditEventOf), Degradations: []string{}}
	trace.Graph.Edges = []Frame{}
	for i, e := range events {
		trace.Graph.Nodes = append(trace.Graph.Nodes, Frame{"id": fmt.Sprint(e.ID), "type": e.Type, "label": e.Summary})
		if i > 0 {
			trace.Graph.Edges = append(trace.Graph.Edges, Frame{"source": fmt.Sprint(events[i-1].ID), "target": fmt.Sprint(e.ID)})
		}
		if e.Details["failed"] == true || e.Details["status"] == "failed" {
			trace.Degradations = append(trace.Degradations, e.Summary)
		}
	}
	cost, err := h.meter.ConversationCost(ctx, in.ID)
	trace.CostSummary = Frame{"cost_usd": cost.USD, "estimated": cost.Estimated}
	return trace, err
}

// record notes in the audit log, for leadership, what someone did.
func (s *Server) record(ctx context.Context, kind, actor, summary string) {
	s.Audit.Record(ctx, audit.Event{Type: kind, Actor: actor, Summary: summary})
}
