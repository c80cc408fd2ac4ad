package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
)

// recentDays is how far back a mail counts as recent.
const recentDays = 30

// WaitingMail returns a Gatherer of the mail that nobody has dealt with: what is
// an open alert, the gravest first, and what has arrived but is not judged yet.
func WaitingMail(alerts *alert.Service) Gatherer {
	return func(ctx context.Context, p people.Person, f *Facts) error {
		open, openErr := alerts.List(ctx, p, alert.Filter{})
		for _, m := range open {
			if m.Source == people.Email {
				f.Mail = append(f.Mail, mailItem(m, f.now))
			}
		}
		recent, recentErr := alerts.Mail(ctx, p.Clearance(), f.now.AddDate(0, 0, -recentDays))
		for _, m := range recent {
			// A passing one has had its answer from the Executive.
			if !m.Passing && (m.Status == alert.Waiting || m.Status == alert.Triaging) {
				f.Mail = append(f.Mail, mailItem(m, f.now))
			}
		}
		return errors.Join(openErr, recentErr)
	}
}

func mailItem(m alert.Alert, now time.Time) Item {
	note := "mail of " + m.CreatedAt.In(now.Location()).Format(dayFormat) + " from " + m.From
	if m.Severity == alert.High || m.Severity == alert.Urgent {
		note = string(m.Severity) + ", " + note
	}
	gist := m.Body
	if m.Untriaged || gist == "" {
		gist = ownWords(m.Text)
	}
	if gist != "" {
		note = line(note) + ": " + line(gist)
	}
	item := Item{
		Kind: "alert", ID: fmt.Sprint(m.ID), Text: line(cmp.Or(m.Title(), "No subject")), Note: note,
		Ref: m.Ref(), Label: m.Label.Join(access.Outside()), Minor: m.Severity == alert.Low,
	}
	if m.Status.Open() || m.Status.Closed() {
		item.URL = "/app/alerts"
	}
	return item
}

// ownWords returns a mail's text without the paragraph that the mailbox put before it for triage.
func ownWords(text string) string {
	if strings.HasPrefix(text, "[POLICY]") {
		_, text, _ = strings.Cut(text, "\n\n")
	}
	return text
}
