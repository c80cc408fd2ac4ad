package alert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	// maxText is how many characters of an event are kept, and read by triage.
	maxText = 12_000
	// Settle is how long a passing event waits: its answer goes first, and a mistaken upload can be taken back.
	Settle = 20 * time.Second
	// remembered is how long an event that became no alert is kept.
	remembered = 90 * 24 * time.Hour
)

// A Receipt says that an event is safely stored.
type Receipt struct {
	ID        int64 // 0 for a passing event while triage is off
	Duplicate bool  // ID is the earlier one's
}

// Submit stores an event for triage.
func (s *Service) Submit(ctx context.Context, e Event) (Receipt, error) {
	return db.Result(ctx, s.DB, func(tx *db.Tx) (Receipt, error) { return s.SubmitTx(ctx, tx, e) })
}

// SubmitTx is Submit inside the caller's transaction.
func (s *Service) SubmitTx(ctx context.Context, tx *db.Tx, e Event) (Receipt, error) {
	due := s.Clock.Now()
	if e.Passing && !s.Settings().Alerts.Enabled {
		return Receipt{}, nil
	} else if e.Passing {
		due = due.Add(Settle)
	}
	s.Queue.Wake(tx, admitting)
	return s.insert(ctx, tx, e, s.Clock.Now(), due)
}

func (s *Service) insert(ctx context.Context, tx *db.Tx, e Event, created, due time.Time) (r Receipt, err error) {
	e.Source, e.ExternalID = strings.ToLower(untrusted.Tidy(e.Source, 100)), strings.TrimSpace(e.ExternalID)
	if e.Source == "" || e.ExternalID == "" {
		return r, fault.Invalid("An event needs a source and an external_id, by which a repeat is recognised.")
	}
	if cut := untrusted.Cut(e.Text, maxText); len(cut) < len(e.Text) {
		e.Text = cut + "\n[The rest is cut off.]"
	}
	e.Label.Visibility = cmp.Or(e.Label.Visibility, access.Leadership)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", e.Namespace, e.Source, e.ExternalID))
	key := hex.EncodeToString(digest[:16])
	err = tx.QueryRow(ctx, `
		INSERT INTO alerts (event_key, source, external_id, sender, subject, event_text, passing, author_id, conversation_id,
			status, due_at, created_at, last_seen_at, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, NULLIF($9, ''), 'waiting', $10, $11, $11, $12) ON CONFLICT DO NOTHING RETURNING id`,
		key, e.Source, untrusted.Cut(e.ExternalID, 500), untrusted.Tidy(e.From, 300), untrusted.Tidy(e.Subject, 300), strings.TrimSpace(e.Text), e.Passing, e.AuthorID,
		e.ConversationID, due, created, e.Label).Scan(&r.ID)
	if r.Duplicate = errors.Is(err, sql.ErrNoRows); r.Duplicate {
		err = tx.QueryRow(ctx, `SELECT id FROM alerts WHERE event_key = $1`, key).Scan(&r.ID)
	}
	if err != nil || r.Duplicate {
		return r, err
	}
	return r, s.link(ctx, tx, r.ID, e)
}

// Adopt stores an alert that another system made, without triage and without telling anyone.
func (s *Service) Adopt(ctx context.Context, tx *db.Tx, a Alert) (Receipt, error) {
	a.CreatedAt = cmp.Or(a.CreatedAt, s.Clock.Now())
	r, err := s.insert(ctx, tx, a.Event, a.CreatedAt, time.Time{})
	if err != nil || r.Duplicate {
		return r, err
	}
	a.ID, a.Label.Visibility = r.ID, cmp.Or(a.Label.Visibility, access.Leadership)
	a.Occurrences, a.LastSeenAt = max(a.Occurrences, 1), cmp.Or(a.LastSeenAt, a.CreatedAt)
	if !a.Status.Open() && !a.Status.Closed() {
		a.Status = Unread
	}
	if a.Severity.rank() < 0 {
		a.Severity = Medium
	}
	return r, save(ctx, tx, a)
}

// save stores what triage and people can change.
func save(ctx context.Context, tx *db.Tx, a Alert) error {
	_, err := tx.Exec(ctx, `UPDATE alerts SET status = $2, label = $3, untriaged = $4, reason = $5, severity = $6, headline = $7, body = $8,
		suggested_action = $9, topics = $10, dedup_key = $11, merged_into = $12, occurrences = $13, snoozed_until = $14, last_seen_at = $15,
		feedback = $16, feedback_note = $17 WHERE id = $1`,
		a.ID, a.Status, a.Label, a.Untriaged, a.Reason, a.Severity, a.Headline, a.Body, a.SuggestedAction, db.JSON(a.Topics), a.DedupKey,
		a.MergedInto, a.Occurrences, a.SnoozedUntil, a.LastSeenAt, a.Feedback, a.FeedbackNote)
	return err
}

// write runs changes one at a time, so that two events of one matter become one alert.
func (s *Service) write(ctx context.Context, fn func(*db.Tx) error) error {
	return s.DB.WriteLocked(ctx, "alerts", fn)
}

type oldNews struct{}

// OldNews returns a context under which stored documents are not triaged, as when they move in from elsewhere.
func OldNews(ctx context.Context) context.Context { return context.WithValue(ctx, oldNews{}, true) }

// FollowDocument is the document.Listener that submits each new version.
func (s *Service) FollowDocument(ctx context.Context, tx *db.Tx, change document.Change) error {
	d := change.Document
	if change.Kind != document.Stored || ctx.Value(oldNews{}) != nil {
		return nil
	}
	parts, size := change.Content.Parts, 0
	for i, part := range parts {
		if size > 4*maxText {
			parts = parts[:i]
			break
		}
		size += len(part.Text)
	}
	_, err := s.SubmitTx(ctx, tx, Event{
		Source: "document", ExternalID: fmt.Sprintf("%d/%d", d.ID, d.Version), Subject: d.Name, Text: extract.Join(parts),
		Label: d.Label, Passing: true, MadeFrom: []lineage.Ref{d.Ref()},
	})
	return err
}

// admit hands to triage as many waiting events as the rate limit allows, and returns when to look again.
func (s *Service) admit(ctx context.Context) (next time.Time, err error) {
	// An event that an outage left untriaged is due again, until someone reads or snoozes it.
	const waiting = `(status = 'waiting' OR status = 'unread' AND untriaged AND snoozed_until = 0
		AND triaged_at > 0 AND due_at > triaged_at)`
	const earliest = `SELECT MIN(due_at) FROM alerts WHERE ` + waiting
	now := s.Clock.Now()
	if err := s.DB.QueryRow(ctx, earliest).Scan(db.Time(&next)); err != nil || next.IsZero() || next.After(now) {
		return next, err
	}
	if paused, err := s.Conversations.Paused(ctx, s.DB); err != nil || paused {
		return time.Time{}, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		var used int
		var oldest time.Time
		if err := tx.QueryRow(ctx, `SELECT COUNT(*), MIN(triaged_at) FROM alerts WHERE triaged_at > $1`, now.Add(-time.Minute)).Scan(&used, db.Time(&oldest)); err != nil {
			return err
		}
		room := max(s.Settings().Alerts.MaxPerMinute-used, 0)
		ids, err := db.All(ctx, tx, db.Column[int64],
			`SELECT id FROM alerts WHERE `+waiting+` AND due_at <= $1 ORDER BY passing, due_at, id LIMIT $2`, now, room)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if _, err := tx.Exec(ctx, `UPDATE alerts SET status = 'triaging', triaged_at = $2 WHERE id = $1`, id, now); err != nil {
				return err
			}
			if err := s.Queue.Enqueue(ctx, tx, queue.Background, triageJob{id}); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `DELETE FROM alerts WHERE status IN ('suppressed', 'merged', 'deleted') AND last_seen_at < $1`, now.Add(-remembered)); err != nil {
			return err
		}
		if len(ids) == room {
			next = cmp.Or(oldest, now).Add(time.Minute)
			return nil
		}
		return tx.QueryRow(ctx, earliest).Scan(db.Time(&next))
	})
	return next, err
}
