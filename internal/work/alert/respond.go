package alert

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// What a reader can say of an alert, or of an event that triage suppressed.
const (
	Useful    = "useful"
	NotUseful = "not_useful"
)

// longestSnooze is also how long an open alert may go unrepeated before Review closes it.
const longestSnooze = 30 * 24 * time.Hour

// change edits an alert that the person sees. Its status, snooze and feedback are shared by all who do.
func (s *Service) change(ctx context.Context, by people.Person, id int64, outcome string, edit func(*db.Tx, *Alert) error) (Alert, error) {
	err := s.write(ctx, func(tx *db.Tx) error {
		a, err := get(ctx, tx, by.Clearance(), id)
		if err == nil {
			err = edit(tx, &a)
		}
		if err != nil {
			return err
		}
		s.record(ctx, tx, a, by.Name, outcome)
		return save(ctx, tx, a)
	})
	if err != nil {
		return Alert{}, err
	}
	return s.Get(ctx, by.Clearance(), id)
}

func notOpen(a *Alert) error {
	if a.Status.Closed() {
		return fault.Conflict("This alert is closed (%s). Reopen it first.", a.Status)
	}
	return fault.Conflict("This event is not an alert: it is %s.", a.Status)
}

// MuteOwnTopic, as the topic given to Acknowledge, stands for the alert's first.
const MuteOwnTopic = "*"

// Acknowledge marks an open alert Read, Acknowledged or Dismissed, and mutes a topic for the person unless that is empty.
func (s *Service) Acknowledge(ctx context.Context, by people.Person, id int64, status Status, mute string) (Alert, error) {
	if status != Read && status != Acknowledged && status != Dismissed {
		return Alert{}, fault.Invalid("The status must be read, ack or dismissed.")
	}
	return s.change(ctx, by, id, string(status), func(tx *db.Tx, a *Alert) error {
		if !a.Status.Open() && a.Status != status {
			return notOpen(a)
		}
		a.Status = status
		if status != Read {
			a.SnoozedUntil = time.Time{}
		}
		if mute == MuteOwnTopic && len(a.Topics) == 0 {
			return fault.Invalid("This alert has no topic. Name the one to mute.")
		} else if mute == MuteOwnTopic {
			mute = a.Topics[0]
		} else if mute == "" {
			return nil
		}
		_, err := s.UpdatePreferencesTx(ctx, tx, by, func(p *Preferences) error {
			p.MutedTopics = append(p.MutedTopics, mute)
			return nil
		})
		return err
	})
}

// A Selection chooses open alerts. Every field that is given must hold.
type Selection struct {
	IDs       []int64
	OlderThan time.Duration
	Category  string // "action" for those with a suggested action, "monitoring" for the rest
}

// AcknowledgeAll marks the person's open alerts Acknowledged or Dismissed, and counts them.
func (s *Service) AcknowledgeAll(ctx context.Context, by people.Person, which Selection, status Status) (count int, err error) {
	switch {
	case status != Acknowledged && status != Dismissed:
		return 0, fault.Invalid("The status must be ack or dismissed.")
	case len(which.IDs) == 0 && which.OlderThan <= 0:
		return 0, fault.Invalid("Give alert_ids or older_than_days.")
	}
	condition, args := `created_at <= $1`, []any{s.Clock.Now().Add(-which.OlderThan)}
	if len(which.IDs) > 0 {
		var in string
		in, args = db.In(args, which.IDs)
		condition += ` AND id IN ` + in
	}
	condition += map[string]string{"action": ` AND suggested_action <> ''`, "monitoring": ` AND suggested_action = ''`}[which.Category]
	return s.move(ctx, by, status, condition, args...)
}

// move gives a new status to the person's open alerts that meet a condition, and counts them.
func (s *Service) move(ctx context.Context, by people.Person, status Status, condition string, args ...any) (count int, err error) {
	err = s.write(ctx, func(tx *db.Tx) error {
		found, err := where(ctx, tx, isOpen+` AND `+by.Clearance().SQL("alerts")+` AND `+condition, args...)
		if err != nil {
			return err
		}
		for _, a := range found {
			a.Status, a.SnoozedUntil = status, time.Time{}
			s.record(ctx, tx, a, by.Name, string(status))
			if err := save(ctx, tx, a); err != nil {
				return err
			}
		}
		count = len(found)
		s.Queue.Wake(tx, admitting)
		return nil
	})
	return count, err
}

// Review closes the person's alerts that have been open for 30 days without a repeat, and sends the untriaged ones to triage again.
func (s *Service) Review(ctx context.Context, by people.Person) (expired, retried int, err error) {
	now := s.Clock.Now()
	if expired, err = s.move(ctx, by, Expired, `last_seen_at < $1 AND snoozed_until <= $2`, now.Add(-longestSnooze), now); err == nil {
		retried, err = s.move(ctx, by, Waiting, `untriaged AND snoozed_until <= $1`, now)
	}
	return expired, retried, err
}

// Reopen makes a closed alert unread again. Open Executive's API refuses that for an acknowledged one,
// so the caller says whether such an alert is meant too.
func (s *Service) Reopen(ctx context.Context, by people.Person, id int64, acknowledged bool) (Alert, error) {
	return s.change(ctx, by, id, "reopened", func(_ *db.Tx, a *Alert) error {
		if !a.Status.Closed() {
			return fault.Conflict("Only an alert that is closed can be reopened.")
		}
		if a.Status == Acknowledged && !acknowledged {
			return fault.Conflict("This alert was marked as done. To reopen it all the same, add ?acknowledged=true.")
		}
		a.Status, a.LastSeenAt = Unread, s.Clock.Now()
		return nil
	})
}

// Snooze hides an open alert until a time, and then tells the person again. The zero time ends a snooze.
func (s *Service) Snooze(ctx context.Context, by people.Person, id int64, until time.Time) (Alert, error) {
	now := s.Clock.Now()
	if !until.IsZero() && (!until.After(now) || until.Sub(now) > longestSnooze) {
		return Alert{}, fault.Invalid("A snooze must end in the future, within 30 days.")
	}
	return s.change(ctx, by, id, "snoozed", func(tx *db.Tx, a *Alert) error {
		if !a.Status.Open() {
			return notOpen(a)
		}
		a.SnoozedUntil = until
		if _, err := tx.Exec(ctx, `UPDATE alert_holds SET due_at = $2 WHERE alert_id = $1`, id, cmp.Or(until, now)); err != nil {
			return err
		}
		if !until.IsZero() {
			return s.holdFor(ctx, tx, id, by.ID, until, true)
		}
		s.Queue.Wake(tx, delivering)
		_, err := tx.Exec(ctx, `DELETE FROM alert_holds WHERE alert_id = $1 AND person_id = $2 AND asked`, id, by.ID)
		return err
	})
}

// Rate records whether an alert, or an event that triage suppressed, was Useful or NotUseful.
// Later triage for the same readers sees it with the note. An empty rating withdraws both.
func (s *Service) Rate(ctx context.Context, by people.Person, id int64, rating, note string) (Alert, error) {
	switch {
	case rating == "":
		note = ""
	case rating != Useful && rating != NotUseful:
		return Alert{}, fault.Invalid("Feedback must be useful or not_useful.")
	case utf8.RuneCountInString(note) > 400:
		return Alert{}, fault.Invalid("A note may have at most 400 characters.")
	}
	return s.change(ctx, by, id, "rated", func(tx *db.Tx, a *Alert) error {
		a.Feedback, a.FeedbackNote = rating, strings.TrimSpace(note)
		_, err := tx.Exec(ctx, `UPDATE alerts SET feedback_at = $2 WHERE id = $1`, id, s.Clock.Now())
		return err
	})
}

// Delete removes an alert's text. The same event is still recognised if it comes again.
func (s *Service) Delete(ctx context.Context, by people.Person, id int64) error {
	return s.write(ctx, func(tx *db.Tx) error {
		a, err := get(ctx, tx, by.Clearance(), id)
		if err != nil {
			return err
		}
		s.record(ctx, tx, a, by.Name, "deleted")
		if _, err := tx.Exec(ctx, `UPDATE alerts SET sender = '', subject = '', event_text = '' WHERE id = $1`, id); err != nil {
			return err
		}
		return save(ctx, tx, Alert{ID: id, Status: deleted, Event: Event{Label: a.Label}, LastSeenAt: s.Clock.Now()})
	})
}

// Approve acknowledges an alert, and asks the Executive in a new conversation to take the suggested
// action, or the one that the person words. The turn is tainted, so whatever it would send needs approval.
func (s *Service) Approve(ctx context.Context, by people.Person, id int64, action string) (t conversation.Turn, err error) {
	_, err = s.change(ctx, by, id, "approved", func(tx *db.Tx, a *Alert) error {
		if !a.Status.Open() {
			return notOpen(a)
		}
		a.Status, a.SnoozedUntil = Acknowledged, time.Time{}
		about := fmt.Sprintf("Alert: %s\n%s\nSuggested action: %s\n\nThe event, from %s %s: %s\n%s", a.Headline, a.Body, a.SuggestedAction, a.Source, a.From, a.Subject, a.Text)
		receipt, err := s.Engine.SubmitTx(ctx, tx, turn.Input{
			To:       conversation.Conversation{Kind: conversation.Chat, PersonID: by.ID, Title: untrusted.Tidy(a.Headline, 80)},
			From:     lineage.Used(a.Ref()),
			Text:     "Follow up on this alert. " + cmp.Or(strings.TrimSpace(action), "Take the suggested action as far as you can."),
			PersonID: by.ID, Cause: "alert", Owner: owner.Owner{Kind: owner.Alert, Number: id},
			Options: conversation.Options{Context: untrusted.Wrap("EVENT", about), Label: a.Label.Marks().Join(access.Outside()), Query: a.Headline},
		})
		t = receipt.Turn
		return err
	})
	return t, err
}

// FollowUp returns a turn that the person started with Approve.
func (s *Service) FollowUp(ctx context.Context, by people.Person, turnID int64) (conversation.Turn, error) {
	t, err := s.Conversations.LoadTurn(ctx, s.DB, turnID)
	if err == nil && (t.Owner.Kind != owner.Alert || t.PersonID != by.ID) {
		return conversation.Turn{}, fault.NotFound("There is no such message.")
	}
	return t, err
}
