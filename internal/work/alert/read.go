package alert

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	isOpen      = `status IN ('unread', 'read')`
	isAlert     = `status IN ('unread', 'read', 'ack', 'dismissed', 'resolved', 'expired')`
	gravestLast = `CASE severity WHEN 'urgent' THEN 3 WHEN 'high' THEN 2 WHEN 'medium' THEN 1 ELSE 0 END`
)

// where returns the rows that meet a condition, which may end in an order, whoever may see them.
func where(ctx context.Context, q db.Querier, condition string, args ...any) ([]Alert, error) {
	return db.All(ctx, q, func(row db.Row) (a Alert, err error) {
		err = row.Scan(&a.ID, &a.Source, &a.ExternalID, &a.From, &a.Subject, &a.Text, &a.Passing, &a.AuthorID, &a.ConversationID,
			&a.Status, &a.Untriaged, &a.Reason, &a.Severity, &a.Headline, &a.Body, &a.SuggestedAction, db.JSON(&a.Topics), &a.DedupKey,
			&a.MergedInto, &a.Occurrences, db.Time(&a.SnoozedUntil), &a.Feedback, &a.FeedbackNote, db.Time(&a.CreatedAt), db.Time(&a.LastSeenAt),
			&a.Label)
		return a, err
	}, `SELECT id, source, external_id, sender, subject, event_text, passing, author_id, COALESCE(conversation_id, ''),
		status, untriaged, reason, severity, headline, body, suggested_action, topics, dedup_key,
		merged_into, occurrences, snoozed_until, feedback, feedback_note, created_at, last_seen_at, label
		FROM alerts WHERE `+condition, args...)
}

func first(found []Alert, err error) (Alert, error) {
	if err != nil || len(found) == 0 {
		return Alert{}, cmp.Or(err, fault.NotFound("There is no such alert."))
	}
	return found[0], nil
}

func get(ctx context.Context, q db.Querier, c access.Clearance, id int64) (Alert, error) {
	return first(where(ctx, q, `id = $1 AND status <> 'deleted' AND `+c.SQL("alerts"), id))
}

// Get returns an alert, or an event that has not become one.
func (s *Service) Get(ctx context.Context, c access.Clearance, id int64) (Alert, error) {
	a, err := get(ctx, s.DB, c, id)
	if err != nil {
		return a, err
	}
	return first(s.withChannels(ctx, []Alert{a}))
}

// A Filter chooses alerts. The zero value gives what wants the reader's attention now.
type Filter struct {
	// Status is a Status, or "all", "snoozed" or "untriaged". Empty means those
	// that are open, not snoozed and not about a topic that the reader has muted.
	Status        string
	Severity      Severity // the lowest
	Limit, Offset int      // 100 and 0
}

// List returns a person's alerts: without a status the gravest first, and otherwise the latest.
func (s *Service) List(ctx context.Context, by people.Person, f Filter) ([]Alert, error) {
	condition, order, args := `status = $2 AND status <> 'deleted'`, ``, []any{f.Severity.rank(), f.Status}
	limit, skip := cmp.Or(f.Limit, 100), f.Offset
	var prefs Preferences
	switch f.Status {
	case "":
		var err error
		if prefs, err = s.Preferences(ctx, by); err != nil {
			return nil, err
		}
		condition, order, args[1] = isOpen+` AND snoozed_until <= $2`, gravestLast+` DESC, `, s.Clock.Now()
	case "snoozed":
		condition, args[1] = isOpen+` AND snoozed_until > $2`, s.Clock.Now()
	case "untriaged":
		condition, args = isOpen+` AND untriaged`, args[:1]
	case "all":
		condition, args = isAlert, args[:1]
	}
	query := gravestLast + ` >= $1 AND ` + condition + ` AND ` + by.Clearance().SQL("alerts") + ` ORDER BY ` + order + `last_seen_at DESC, id DESC`
	if len(prefs.MutedTopics) == 0 {
		query += ` LIMIT $` + strconv.Itoa(len(args)+1) + ` OFFSET $` + strconv.Itoa(len(args)+2)
		args, skip = append(args, limit, skip), 0
	}
	found, err := where(ctx, s.DB, query, args...)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, prefs.mutes)
	found = found[min(skip, len(found)):]
	return s.withChannels(ctx, found[:min(limit, len(found))])
}

// Backlog counts the events that the clearance may see and that triage has yet to judge.
func (s *Service) Backlog(ctx context.Context, c access.Clearance) (n int, err error) {
	err = s.DB.QueryRow(ctx, `SELECT COUNT(*) FROM alerts WHERE status IN ('waiting', 'triaging') AND `+c.SQL("alerts")).Scan(&n)
	return n, err
}

func (s *Service) withChannels(ctx context.Context, alerts []Alert) ([]Alert, error) {
	ids, byID := make([]int64, len(alerts)), map[int64]*Alert{}
	for i, a := range alerts {
		ids[i], byID[a.ID] = a.ID, &alerts[i]
	}
	in, args := db.In(nil, ids)
	sends, err := db.All(ctx, s.DB, func(row db.Row) (one send, err error) {
		err = row.Scan(&one.alertID, &one.channel, &one.outboxKey)
		return one, err
	}, `SELECT alert_id, channel, outbox_key FROM alert_sends WHERE alert_id IN `+in+` ORDER BY channel`, args...)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(sends))
	for i, one := range sends {
		keys[i] = one.outboxKey
	}
	arrived, err := s.Outbox.Arrived(ctx, keys)
	for _, one := range sends {
		a := byID[one.alertID]
		a.Attempted = slices.Compact(append(a.Attempted, one.channel))
		if one.outboxKey == "" || slices.Contains(arrived, one.outboxKey) {
			a.Delivered = slices.Compact(append(a.Delivered, one.channel))
		}
	}
	return alerts, err
}

// A send is an alert going out on one channel. One that needs no message, as on the web, has no key.
type send struct {
	alertID   int64
	channel   string
	outboxKey string
}

// Title returns the headline or, before there is one, what the event calls itself.
func (a Alert) Title() string {
	return cmp.Or(a.Headline, a.Subject, untrusted.Tidy(a.Text, 100), strings.TrimSpace(a.Source+" event"))
}

// Mail returns the mail that has arrived since a time, the latest first, whether or not it became an alert.
func (s *Service) Mail(ctx context.Context, c access.Clearance, since time.Time) ([]Alert, error) {
	const most = 500
	return where(ctx, s.DB, `source = $1 AND created_at >= $2 AND status <> 'deleted' AND `+c.SQL("alerts")+
		` ORDER BY id DESC LIMIT $3`, people.Email, since, most)
}
