package alert

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// mostInMessage is how many alerts one message spells out.
const mostInMessage = 10

// hold notes who is to be told of a new alert. Their preferences apply when it falls due, which is at once.
func (s *Service) hold(ctx context.Context, tx *db.Tx, a Alert) error {
	staff, err := s.People.Staff(ctx, tx)
	if err != nil {
		return err
	}
	for _, p := range staff {
		if p.Clearance().Sees(a.Label) {
			if err := s.holdFor(ctx, tx, a.ID, p.ID, s.Clock.Now(), false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) holdFor(ctx context.Context, tx *db.Tx, alertID, personID int64, due time.Time, asked bool) error {
	s.Queue.Wake(tx, delivering)
	_, err := tx.Exec(ctx, `INSERT INTO alert_holds (alert_id, person_id, due_at, asked) VALUES ($1, $2, $3, $4)
		ON CONFLICT (alert_id, person_id) DO UPDATE SET due_at = excluded.due_at, asked = alert_holds.asked OR excluded.asked`, alertID, personID, due, asked)
	return err
}

// deliver ends snoozes and tells people what is due, and returns when more will be.
func (s *Service) deliver(ctx context.Context) (next time.Time, err error) {
	const earliest = `SELECT MIN(at) FROM (SELECT MIN(due_at) AS at FROM alert_holds
		UNION ALL SELECT MIN(snoozed_until) FROM alerts WHERE snoozed_until > 0) times`
	now := s.Clock.Now()
	if err := s.DB.QueryRow(ctx, earliest).Scan(db.Time(&next)); err != nil || next.IsZero() || next.After(now) {
		return next, err
	}
	if err := s.People.Sync(ctx); err != nil {
		return next, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		woken, err := where(ctx, tx, `snoozed_until > 0 AND snoozed_until <= $1`, now)
		if err != nil {
			return err
		}
		for _, a := range woken {
			a.SnoozedUntil = time.Time{}
			if a.Status == Read {
				a.Status = Unread
			}
			s.announce(tx, a.Label, Change{ID: a.ID})
			if err := save(ctx, tx, a); err != nil {
				return err
			}
		}
		ids, err := db.All(ctx, tx, db.Column[int64], `SELECT DISTINCT person_id FROM alert_holds WHERE due_at <= $1 ORDER BY 1`, now)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := s.release(ctx, tx, id, now); err != nil {
				return err
			}
		}
		return tx.QueryRow(ctx, earliest).Scan(db.Time(&next))
	})
	return next, err
}

// release sends one person what is due to them, holds it longer, or drops it if it no longer concerns them.
func (s *Service) release(ctx context.Context, tx *db.Tx, personID int64, now time.Time) error {
	const due = `FROM alert_holds WHERE person_id = $1 AND due_at <= $2`
	p, err := s.People.Get(ctx, personID)
	if err != nil {
		return err
	}
	prefs, err := preferences(ctx, tx, p)
	if err != nil {
		return err
	}
	alerts, err := where(ctx, tx, `id IN (SELECT alert_id `+due+`) AND `+isOpen+` AND `+p.Clearance().SQL("alerts")+` ORDER BY `+gravestLast+` DESC, id`, p.ID, now)
	if err != nil {
		return err
	}
	asked, err := db.All(ctx, tx, db.Column[int64], `SELECT alert_id `+due+` AND asked`, p.ID, now)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE `+due, p.ID, now); err != nil {
		return err
	}
	quietUntil := prefs.quietUntil(now, s.Company.Zone(ctx, p))
	var ready []Alert
	for _, a := range alerts {
		reminder := slices.Contains(asked, a.ID)
		switch {
		case !reminder && (a.Severity.rank() < prefs.Threshold.rank() || prefs.mutes(a) || a.AuthorID == p.ID):
		case a.SnoozedUntil.After(now):
			err = s.holdFor(ctx, tx, a.ID, p.ID, a.SnoozedUntil, reminder)
		case !quietUntil.IsZero() && (a.Severity != Urgent || !prefs.UrgentWakes):
			err = s.holdFor(ctx, tx, a.ID, p.ID, quietUntil, reminder)
		default:
			ready = append(ready, a)
		}
		if err != nil {
			return err
		}
	}
	if len(ready) == 0 {
		return nil
	}
	return s.send(ctx, tx, p, prefs.Channels, ready)
}

// send gives a person one message on each of their channels.
func (s *Service) send(ctx context.Context, tx *db.Tx, p people.Person, channels []string, alerts []Alert) error {
	keys := map[string]string{} // by channel
	for _, wanted := range channels {
		switch wanted {
		case Web:
			keys[Web] = ""
			for _, a := range alerts {
				s.announce(tx, access.PrivateTo(p.ID), Change{ID: a.ID, Notify: true})
			}
			continue
		case Preferred:
			wanted = ""
		case slackDM:
			wanted = "slack"
		}
		destination, name, ok := s.Reach(p, wanted)
		if name == "slack" {
			name = slackDM
		}
		if !ok || keys[name] != "" {
			continue
		}
		keys[name] = "alert:" + rand.Text()
		m := outbox.Message{Key: keys[name], Destination: destination, Body: s.message(alerts), Label: access.PrivateTo(p.ID)}
		for _, a := range alerts {
			m.From = append(m.From, lineage.Used(a.Ref())...)
		}
		if err := s.Outbox.Add(ctx, tx, m); err != nil {
			return err
		}
	}
	for name, key := range keys {
		for _, a := range alerts {
			if _, err := tx.Exec(ctx, `INSERT INTO alert_sends (alert_id, channel, outbox_key) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, a.ID, name, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// message words alerts, the gravest of which is first.
func (s *Service) message(alerts []Alert) outbox.Body {
	literal := s.Literal
	title := func(a Alert) string {
		return phrase.Capital(string(a.Severity)) + ": " + a.Headline
	}
	subject := title(alerts[0])
	if len(alerts) > 1 {
		subject += fmt.Sprintf(" (and %d more)", len(alerts)-1)
	}
	var parts []string
	for _, a := range alerts[:min(len(alerts), mostInMessage)] {
		lines := []string{"**" + literal(title(a)) + "**", literal(untrusted.Tidy(a.Body, 1500))}
		if a.SuggestedAction != "" {
			lines = append(lines, "Suggested: "+literal(a.SuggestedAction))
		}
		if a.Page() != "" {
			lines = append(lines, "Open it: "+s.URL()+a.Page())
		}
		lines = append(lines, literal(strings.TrimSuffix("From "+a.Source+": "+cmp.Or(a.From, a.Subject), ": ")))
		parts = append(parts, phrase.Join("\n", lines...))
	}
	if len(alerts) > mostInMessage {
		parts = append(parts, fmt.Sprintf("There are %d more.", len(alerts)-mostInMessage))
	}
	return outbox.Body{Subject: subject, Text: strings.Join(append(parts, "Acknowledge or snooze: "+s.URL()+"/app/alerts"), "\n\n")}
}
