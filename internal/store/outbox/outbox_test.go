package outbox_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

type box struct {
	*outbox.Store
	t  *testing.T
	db *db.DB
}

func each(t *testing.T, test func(*testing.T, box)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		graph := lineage.New(d, slog.New(slog.DiscardHandler))
		test(t, box{outbox.NewStore(d, clockwork.NewFakeClock(), new(event.Bus), graph), t, d})
	})
}

func (b box) add(key string, personID int64, text string) {
	b.t.Helper()
	m := outbox.Message{Key: key, Destination: outbox.ToPerson(personID), Body: outbox.Body{Text: text}, Label: access.PrivateTo(personID)}
	if err := b.db.Write(b.t.Context(), func(tx *db.Tx) error { return b.Add(b.t.Context(), tx, m) }); err != nil {
		b.t.Fatal(err)
	}
}

// want checks the texts of a list, and returns it.
func (b box) want(texts string) func([]outbox.Delivery, error) []outbox.Delivery {
	return func(found []outbox.Delivery, err error) []outbox.Delivery {
		b.t.Helper()
		var got []string
		for _, d := range found {
			got = append(got, d.Body.Text)
		}
		if err != nil || strings.Join(got, ", ") != texts {
			b.t.Fatalf("got %q and %v, want %q", got, err, texts)
		}
		return found
	}
}

func (b box) move(was outbox.Delivery, to outbox.Status) error {
	now := was
	now.Status = to
	return b.db.Write(b.t.Context(), func(tx *db.Tx) error { return b.Save(b.t.Context(), tx, was, now) })
}

func TestEachDestinationGetsItsMessagesInOrderAndOnce(t *testing.T) {
	each(t, func(t *testing.T, b box) {
		b.add("key", 1, "first")
		b.add("key", 1, "its copy")
		b.add("", 1, "second")
		b.add("", 2, "another's")
		first := b.want("first, another's")(b.Heads(t.Context()))[0]
		if err := b.move(first, outbox.Sent); err != nil {
			t.Fatal(err)
		}
		if err := b.move(first, outbox.Sending); !errors.Is(err, fault.ErrConflict) {
			t.Errorf("a second process took the message: %v", err)
		}
		b.want("second, another's")(b.Heads(t.Context()))
	})
}

func TestAFailedMessageIsListedWithoutItsTextAndCanBeSentAgain(t *testing.T) {
	each(t, func(t *testing.T, b box) {
		b.add("", 2, "private")
		d := b.want("private")(b.Heads(t.Context()))[0]
		if err := b.Retry(t.Context(), d.ID); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("a waiting message was retried: %v", err)
		}
		if err := b.move(d, outbox.Failed); err != nil {
			t.Fatal(err)
		}
		owner := access.Clearance{Level: access.LevelLeadership, PersonID: 1}
		if listed := b.want("")(b.Troubles(t.Context(), owner, 10)); len(listed) != 1 {
			t.Errorf("%d messages are listed", len(listed))
		}
		if err := b.Retry(t.Context(), d.ID); err != nil {
			t.Fatal(err)
		}
		b.want("private")(b.Heads(t.Context()))
	})
}

func TestOnlyItsReaderSeesANoticeOrMarksIt(t *testing.T) {
	each(t, func(t *testing.T, b box) {
		reader, other := access.Clearance{Level: access.LevelTeam, PersonID: 2}, access.Clearance{Level: access.LevelLeadership, PersonID: 1}
		b.add("", 2, "older")
		b.add("", 2, "newer")
		b.want("")(b.Notices(t.Context(), other, false, 10))
		older := b.want("newer, older")(b.Notices(t.Context(), reader, true, 10))[1]
		if err := b.MarkSeen(t.Context(), other, older.ID); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("another person marked it: %v", err)
		}
		if err := b.MarkAllSeen(t.Context(), reader, older.ID); err != nil {
			t.Fatal(err)
		}
		b.want("newer")(b.Notices(t.Context(), reader, true, 10))
	})
}
