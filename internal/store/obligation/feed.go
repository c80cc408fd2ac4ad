package obligation

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	ics "github.com/arran4/golang-ical"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// NewFeed returns a new secret for a person's calendar feed. The one before it stops working.
func (s *Store) NewFeed(ctx context.Context, personID int64) (string, error) {
	secret := strings.ToLower(rand.Text())
	_, err := s.DB.Exec(ctx, `INSERT INTO calendar_feeds (person_id, digest) VALUES ($1, $2)
		ON CONFLICT (person_id) DO UPDATE SET digest = excluded.digest`, personID, access.Digest(secret))
	return secret, err
}

// EndFeed makes a person's calendar feed stop working.
func (s *Store) EndFeed(ctx context.Context, personID int64) error {
	_, err := s.DB.Exec(ctx, `DELETE FROM calendar_feeds WHERE person_id = $1`, personID)
	return err
}

// Feed returns, as iCalendar, the open obligations that the secret's holder may see now. It
// leaves out clauses and what is local only, since a calendar service keeps a copy of it.
func (s *Store) Feed(ctx context.Context, secret, link string) ([]byte, error) {
	var personID int64
	err := s.DB.QueryRow(ctx, `SELECT person_id FROM calendar_feeds WHERE digest = $1`, access.Digest(secret)).Scan(&personID)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	person, err := s.People.Get(ctx, personID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && person.Archived {
		return nil, fault.NotFound("This calendar address no longer works. Make a new one on the Obligations page.")
	}
	if err != nil {
		return nil, err
	}
	all, err := s.List(ctx, person.Clearance())
	if err != nil {
		return nil, err
	}
	feed := ics.NewCalendarFor("Cabinet")
	feed.SetXWRCalName("Obligations")
	for _, o := range all {
		if !o.Done() && !o.Label.LocalOnly {
			s.addEvent(feed, o, link)
		}
	}
	return []byte(feed.Serialize(ics.WithNewLineWindows)), nil
}

func (s *Store) addEvent(feed *ics.Calendar, o Obligation, link string) {
	event := feed.AddEvent(fmt.Sprintf("obligation-%d-%s@cabinet", o.ID, o.Ends.Format("20060102")))
	event.SetDtStampTime(s.Clock.Now())
	event.SetAllDayStartAt(o.SendBy)
	event.SetAllDayEndAt(o.SendBy.AddDate(0, 0, 1))
	event.SetSummary(o.Title)
	event.SetDescription(fmt.Sprintf("%s For %s. %s", o.Working(), o.Person, link))
	event.SetTimeTransparency(ics.TransparencyTransparent)
}

// FeedRows are the addresses of calendar feeds.
var FeedRows = db.Revocable{
	List: `SELECT digest, person_id FROM calendar_feeds`,
	End:  `DELETE FROM calendar_feeds WHERE digest = $1`,
}
