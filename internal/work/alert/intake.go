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
func (s *Service) Submit(ctx context.Context, e Event) (r Receipt, err error) {
	err = s.DB.Write(ctx, func(tx *db.Tx) (err error) {
		r, err = s.SubmitTx(ctx, tx, e)
		return err
	})
	return r, err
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
	return insert(ctx, tx, e, s.Clock.Now(), due)
}

func insert(ctx context.Context, tx *db.Tx, e Event, created, due time.Time) (r Receipt, err error) {
	e.Source, e.ExternalID = strings.ToLower(line(e.Source, 100)), strings.TrimSpace(e.ExternalID)
	if e.Source == "" || e.ExternalID == "" {
		return r, fault.Invalid("An event needs a source and an external_id, by which a repeat is recognised.")
	}
	if cut := untrusted.Cut(e.Text, maxText); len(cut) < len(e.Text) {
		e.Text = cut + "\n[The rest is cut off.]"
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", e.Namespace, e.Source, e.ExternalID))
	key := hex.EncodeToString(digest[:16])
	err = tx.QueryRow(ctx, `
		INSERT INTO alerts (event_key, source, external_id, sender, subject, event_text, passing, author_id, origin, conversation_id,
			status, due_at, created_at, last_seen_at, visibility, owner_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULLIF($10, ''), 'waiting', $11, $12, $12, $13, $14) ON CONFLICT DO NOTHING RETURNING id`,
		key, e.Source, untrusted.Cut(e.ExternalID, 500), line(e.From, 300), line(e.Subject, 300), strings.TrimSpace(e.Text), e.Passing, e.AuthorID,
		e.Origin, e.ConversationID, due, created, cmp.Or(e.Label.Visibility, access.Leadership), e.Label.OwnerID).Scan(&r.ID)
	if r.Duplicate = errors.Is(err, sql.ErrNoRows); r.Duplicate {
		err = tx.QueryRow(ctx, `SELECT id FROM alerts WHERE event_key = $1`, key).Scan(&r.ID)
	}
	return r, err
}

// Adopt stores an alert that another system made, without triage and without telling anyone.
func (s *Service) Adopt(ctx context.Context, tx *db.Tx, a Alert) (Receipt, error) {
	a.CreatedAt = cmp.Or(a.CreatedAt, s.Clock.Now())
	r, err := insert(ctx, tx, a.Event, a.CreatedAt, time.Time{})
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
	_, err := tx.Exec(ctx, `UPDATE alerts SET status = $2, level = $3, untriaged = $4, reason = $5, severity = $6, headline = $7, body = $8,
		suggested_action = $9, topics = $10, dedup_key = $11, merged_into = $12, occurrences = $13, snoozed_until = $14, last_seen_at = $15,
		visibility = $16, owner_id = $17, feedback = $18, feedback_note = $19 WHERE id = $1`,
		a.ID, a.Status, a.level, a.Untriaged, a.Reason, a.Severity, a.Headline, a.Body, a.SuggestedAction, db.JSON(a.Topics), a.DedupKey,
		a.MergedInto, a.Occurrences, a.SnoozedUntil, a.LastSeenAt, a.Label.Visibility, a.Label.OwnerID, a.Feedback, a.FeedbackNote)
	return err
}

// write runs changes one at a time, so that two events of one matter become one alert.
func (s *Service) write(ctx context.Context, fn func(*db.Tx) error) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "alerts"); err != nil {
			return err
		}
		return fn(tx)
	})
}

type oldNews struct{}

// OldNews returns a context under which stored documents are not triaged, as when they move in from elsewhere.
func OldNews(ctx context.Context) context.Context { return context.WithValue(ctx, oldNews{}, true) }

// FollowDocument is the document.Listener that submits each new version, and keeps its alerts as secret as it is.
func (s *Service) FollowDocument(ctx context.Context, tx *db.Tx, change document.Change) error {
	d := change.Document
	if change.Kind != document.Stored || d.Version > 1 {
		if err := s.follow(ctx, tx, d, change.Kind == document.Deleted); err != nil {
			return err
		}
	}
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
		Label: d.Label, Passing: true, Origin: d.Origin(),
	})
	return err
}

// follow applies a document's deletion or narrower audience to its alerts. A wider one
// is not passed on to those already written, since triage may have drawn on more than the document.
func (s *Service) follow(ctx context.Context, tx *db.Tx, d document.Document, gone bool) error {
	if err := tx.Lock(ctx, "alerts"); err != nil {
		return err
	}
	found, err := where(ctx, tx, `origin = $1 AND origin <> ''`, d.Origin())
	for _, a := range found {
		s.announce(tx, a.Label, Change{ID: a.ID})
		if gone {
			_, failure := tx.Exec(ctx, `DELETE FROM alerts WHERE id = $1`, a.ID)
			err = errors.Join(err, failure)
		} else if secrecy(d.Label) > secrecy(a.Label) || secrecy(d.Label) == secrecy(a.Label) && a.level < access.LevelLeadership {
			a.Label = d.Label.At(a.level)
			err = errors.Join(err, save(ctx, tx, a))
		}
	}
	return err
}

func secrecy(l access.Label) int {
	return map[access.Visibility]int{access.Leadership: 1, access.Private: 2}[l.Visibility.Shown()]
}

// admit hands to triage as many waiting events as the rate limit allows, and returns when to look again.
func (s *Service) admit(ctx context.Context) (next time.Time, err error) {
	const earliest = `SELECT MIN(due_at) FROM alerts WHERE status = 'waiting'`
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
		ids, err := db.All(ctx, tx, db.Column[int64], `SELECT id FROM alerts WHERE status = 'waiting' AND due_at <= $1 ORDER BY passing, due_at, id LIMIT $2`, now, room)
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
