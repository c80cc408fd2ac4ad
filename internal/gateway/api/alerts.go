package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
)

// An Alert is the public form of an alert, or of an event that has not become one.
type Alert struct {
	ID              int64             `json:"id"`
	ExternalID      string            `json:"external_id"`
	Source          string            `json:"source"`
	From            string            `json:"from"`
	Severity        alert.Severity    `json:"severity"`
	Headline        string            `json:"headline"`
	Body            string            `json:"body"`
	SuggestedAction string            `json:"suggested_action"`
	Topics          []string          `json:"topic_tags"`
	Attempted       []string          `json:"channels_attempted"`
	Delivered       []string          `json:"channels_delivered"`
	DedupKey        string            `json:"dedup_key"`
	Status          alert.Status      `json:"status"`
	Untriaged       bool              `json:"untriaged"`
	Reason          string            `json:"reason" doc:"Why it is untriaged or suppressed."`
	Occurrences     int               `json:"occurrence_count"`
	MergedInto      *int64            `json:"superseded_by_alert_id"`
	Feedback        string            `json:"feedback"`
	FeedbackNote    string            `json:"feedback_note"`
	Visibility      access.Visibility `json:"visibility"`
	CreatedAt       string            `json:"created_at"`
	LastSeenAt      string            `json:"last_seen_at"`
	SnoozedUntil    *string           `json:"snoozed_until"`
	EventText       string            `json:"event_text,omitempty" doc:"What triage read. Only when one alert is asked for."`
}

// AlertOf returns the public form of an alert.
func AlertOf(a alert.Alert) Alert {
	return Alert{
		ID: a.ID, ExternalID: a.ExternalID, Source: a.Source, From: a.From, Severity: a.Severity, Headline: a.Title(), Body: a.Body,
		SuggestedAction: a.SuggestedAction, Topics: append([]string{}, a.Topics...), Attempted: append([]string{}, a.Attempted...),
		Delivered: append([]string{}, a.Delivered...), DedupKey: a.DedupKey, Status: a.Status, Untriaged: a.Untriaged, Reason: a.Reason.Error(),
		Occurrences: a.Occurrences, MergedInto: OrNull(a.MergedInto), Feedback: a.Feedback, FeedbackNote: a.FeedbackNote,
		Visibility: a.Label.Visibility, CreatedAt: Timestamp(a.CreatedAt), LastSeenAt: Timestamp(a.LastSeenAt),
		SnoozedUntil: timeOrNull(a.SnoozedUntil),
	}
}

type alertsQuery struct {
	Status   string         `query:"status" default:"open" enum:"open,all,snoozed,untriaged,unread,read,ack,dismissed,resolved,expired,waiting,suppressed,merged"`
	Severity alert.Severity `query:"severity" default:"low" enum:"low,medium,high,urgent" doc:"The lowest."`
	Limit    int            `query:"limit" default:"100" minimum:"1" maximum:"500"`
	Offset   int            `query:"offset" minimum:"0"`
}

type alertList struct {
	Alerts  []Alert `json:"alerts"`
	Waiting int     `json:"waiting" doc:"Events that triage has yet to judge."`
}

type alertEvent struct {
	Source     string            `json:"source" minLength:"1" maxLength:"100"`
	ExternalID string            `json:"external_id" minLength:"1" maxLength:"500" doc:"A second event with this id and source is a duplicate."`
	Subject    string            `json:"subject,omitempty"`
	Title      string            `json:"title,omitempty" doc:"In place of subject."`
	Body       string            `json:"body,omitempty"`
	From       *string           `json:"from,omitempty" nullable:"true"`
	User       *string           `json:"user,omitempty" nullable:"true" doc:"In place of from."`
	Channel    *string           `json:"channel,omitempty" nullable:"true"`
	Visibility access.Visibility `json:"visibility,omitempty" default:"leadership" enum:"team,leadership,private"`
}

type alertReceipt struct {
	ID        int64 `json:"id"`
	Duplicate bool  `json:"duplicate"`
}

// Alerts adds the routes of alerts and their preferences.
func Alerts(s *Server, alerts *alert.Service) {
	Route(s, "GET /alerts", "List alerts", func(ctx context.Context, by people.Person, in *alertsQuery) (alertList, error) {
		found, err := alerts.List(ctx, by, alert.Filter{Status: strings.TrimPrefix(in.Status, "open"), Severity: in.Severity, Limit: in.Limit, Offset: in.Offset})
		if err != nil {
			return alertList{}, err
		}
		waiting, err := alerts.Backlog(ctx, by.Clearance())
		return alertList{List(found, AlertOf), waiting}, err
	})
	Route(s, "POST /alerts", "Hand an event to triage", func(ctx context.Context, by people.Person, in *struct{ Body alertEvent }) (alertReceipt, error) {
		e, sender := in.Body, []string{}
		for _, part := range []*string{cmp.Or(e.From, e.User), e.Channel} {
			if part != nil && *part != "" {
				sender = append(sender, *part)
			}
		}
		if strings.TrimSpace(e.Subject+e.Title+e.Body) == "" {
			return alertReceipt{}, as422(fault.Invalid("The event is empty. Give it a subject or a body."))
		}
		r, err := alerts.Submit(ctx, alert.Event{
			Source: e.Source, ExternalID: e.ExternalID, Namespace: fmt.Sprint("person:", by.ID), From: strings.Join(sender, " in "),
			Subject: cmp.Or(e.Subject, e.Title), Text: e.Body, Label: access.Label{Visibility: e.Visibility, OwnerID: by.ID},
		})
		return alertReceipt(r), as422(err)
	}, Status(http.StatusAccepted))
	Route(s, "GET /alerts/{id}", "Show an alert with its event", func(ctx context.Context, by people.Person, in *IDPath) (Alert, error) {
		a, err := alerts.Get(ctx, by.Clearance(), in.ID)
		view := AlertOf(a)
		view.EventText = a.Text
		return view, err
	})
	Action(s, "DELETE /alerts/{id}", "Delete an alert", func(ctx context.Context, by people.Person, in *IDPath) error {
		return alerts.Delete(ctx, by, in.ID)
	})
	Stream(s, "GET /alerts/stream", "Follow alerts as they appear and change", func(_ context.Context, by people.Person, _ *None) (Feed, error) {
		return alertFeed(alerts, by), nil
	})
	Route(s, "GET /alerts/preferences", "Show the caller's alert preferences", func(ctx context.Context, by people.Person, _ *None) (alert.Preferences, error) {
		return alerts.Preferences(ctx, by)
	})
	Route(s, "POST /alerts/preferences", "Change the caller's alert preferences",
		func(ctx context.Context, by people.Person, in *struct{ Body someOf[alert.Preferences] }) (alert.Preferences, error) {
			prefs, err := alerts.UpdatePreferences(ctx, by, in.Body.onto)
			return prefs, as422(err)
		})
	alertResponses(s, alerts)
	alertApprovals(s, alerts)
}

// alertFeed subscribes at once, so that a client that then reads the list misses nothing.
func alertFeed(alerts *alert.Service, by people.Person) Feed {
	changes := alerts.Bus.Subscribe(alert.Topic)
	return func(ctx context.Context, send func(any)) {
		defer changes.Close()
		for {
			select {
			case <-ctx.Done():
				return
			case e := <-changes.Events():
				reader, err := alerts.People.Get(ctx, by.ID) // the stream may outlast their role
				var change alert.Change
				if err != nil || !reader.Clearance().Sees(e.Label) || json.Unmarshal(e.Data, &change) != nil {
					continue
				}
				if a, err := alerts.Get(ctx, reader.Clearance(), change.ID); err == nil {
					send(Frame{"type": "alert", "alert": AlertOf(a), "notify": change.Notify})
				} else {
					send(Frame{"type": "refresh"})
				}
			}
		}
	}
}

type alertAck struct {
	IDPath
	Body struct {
		Status alert.Status `json:"status" enum:"read,ack,dismissed"`
		Mute   any          `json:"mute_topic,omitempty" doc:"A topic to mute, or true for the alert's own."`
	}
}

type alertBulkAck struct {
	Status   alert.Status `json:"status" enum:"ack,dismissed"`
	IDs      []int64      `json:"alert_ids,omitempty" maxItems:"500"`
	Days     *int         `json:"older_than_days,omitempty" nullable:"true" minimum:"1" maximum:"36500"`
	Category string       `json:"category,omitempty" enum:"action,monitoring"`
}

type alertReopening struct {
	IDPath
	Acknowledged bool `query:"acknowledged" doc:"Also if it was marked as done."`
}

type alertSnooze struct {
	IDPath
	Body struct {
		Until *string `json:"until" nullable:"true" doc:"A time within 30 days, in UTC unless it has an offset; null ends the snooze."`
	}
}

type alertFeedback struct {
	IDPath
	Body struct {
		Feedback string `json:"feedback" enum:"useful,not_useful"`
		Note     string `json:"note,omitempty" maxLength:"400"`
	}
}

func alertResponses(s *Server, alerts *alert.Service) {
	view := func(a alert.Alert, err error) (Alert, error) { return AlertOf(a), as422(err) }
	Route(s, "POST /alerts/{id}/ack", "Mark an alert read, acknowledged or dismissed", func(ctx context.Context, by people.Person, in *alertAck) (Alert, error) {
		topic, _ := in.Body.Mute.(string)
		if own, _ := in.Body.Mute.(bool); own {
			topic = alert.MuteOwnTopic
		}
		return view(alerts.Acknowledge(ctx, by, in.ID, in.Body.Status, topic))
	})
	Route(s, "POST /alerts/bulk-ack", "Close many alerts", func(ctx context.Context, by people.Person, in *struct{ Body alertBulkAck }) (map[string]int, error) {
		which := alert.Selection{IDs: in.Body.IDs, Category: in.Body.Category}
		if in.Body.Days != nil {
			which.OlderThan = time.Duration(*in.Body.Days) * 24 * time.Hour
		}
		count, err := alerts.AcknowledgeAll(ctx, by, which, in.Body.Status)
		return map[string]int{"count": count}, err
	})
	Route(s, "POST /alerts/{id}/reopen", "Reopen an alert", func(ctx context.Context, by people.Person, in *alertReopening) (Alert, error) {
		return view(alerts.Reopen(ctx, by, in.ID, in.Acknowledged))
	})
	Route(s, "POST /alerts/{id}/snooze", "Put an alert off", func(ctx context.Context, by people.Person, in *alertSnooze) (Alert, error) {
		until, err := ParseBound("until", zeroIfNil(in.Body.Until), false)
		if err != nil {
			return Alert{}, err
		}
		return view(alerts.Snooze(ctx, by, in.ID, until))
	})
	Route(s, "POST /alerts/{id}/feedback", "Tell triage whether an alert was useful", func(ctx context.Context, by people.Person, in *alertFeedback) (Alert, error) {
		return view(alerts.Rate(ctx, by, in.ID, in.Body.Feedback, in.Body.Note))
	})
	Route(s, "DELETE /alerts/{id}/feedback", "Withdraw feedback", func(ctx context.Context, by people.Person, in *IDPath) (Alert, error) {
		return view(alerts.Rate(ctx, by, in.ID, "", ""))
	})
	Route(s, "POST /alerts/review", "Close stale alerts, and triage the untriaged again", func(ctx context.Context, by people.Person, _ *None) (map[string]int, error) {
		expired, retried, err := alerts.Review(ctx, by)
		return map[string]int{"reviewed": expired + retried, "closed": expired, "changed": retried}, err
	})
}

type alertApproval struct {
	ID        int64  `json:"id"`
	AlertID   int64  `json:"alert_id"`
	SessionID string `json:"session_id" doc:"The conversation in which the Executive follows it up."`
	Status    string `json:"status" enum:"running,done,failed"`
}

type alertApproveInput struct {
	IDPath
	Body *struct {
		Action *string `json:"edited_body,omitempty" nullable:"true" doc:"What to do, in place of the suggested action."`
	}
}

func alertApprovals(s *Server, alerts *alert.Service) {
	view := func(t conversation.Turn) alertApproval {
		ended := map[conversation.Status]string{conversation.Done: "done", conversation.Failed: "failed", conversation.Stopped: "failed"}
		return alertApproval{t.ID, t.Owner.Number, t.ConversationID, cmp.Or(ended[t.Status], "running")}
	}
	Route(s, "POST /alerts/{id}/approve", "Have the Executive follow an alert up", func(ctx context.Context, by people.Person, in *alertApproveInput) (alertApproval, error) {
		action := zeroIfNil(zeroIfNil(in.Body).Action)
		t, err := alerts.Approve(ctx, by, in.ID, action)
		return view(t), err
	}, Status(http.StatusAccepted))
	Route(s, "GET /alerts/approvals/{id}", "Say how far a follow-up has come", func(ctx context.Context, by people.Person, in *IDPath) (alertApproval, error) {
		t, err := alerts.FollowUp(ctx, by, in.ID)
		return view(t), err
	})
}
