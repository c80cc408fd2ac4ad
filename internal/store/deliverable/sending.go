package deliverable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// Linked is the Format of a sending in which each recipient gets a link of their own.
const Linked = "link"

// A Sending is one edition for some people. It is stored before it is approved, so that what is approved is what goes.
type Sending struct {
	ID         string
	Edition    Edition
	List       string // the names of the lists that it is for, if any
	Format     string // of the attached file, or Linked
	Note       string // the sender's own words, which open the message
	Recipients []Recipient
	// Held says that an agent asked for it, so that it is approved as a held call.
	Held   bool
	SentAt time.Time // zero until it is approved
}

// A Recipient is one person that a sending is for.
type Recipient struct {
	PersonID    int64  `json:"person_id"`
	Name        string `json:"name"`
	Channel     string `json:"channel"`
	Address     string `json:"address"`
	Destination string `json:"destination"` // in the outbox
	// Linked says that they get a link in place of a file.
	Linked bool `json:"linked,omitempty"`

	// The rest are those of their message in the outbox, once there is one.
	MessageID int64         `json:"-"`
	Status    outbox.Status `json:"-"`
	Error     string        `json:"-"`
}

// Path returns the address of the sending's page, without the server's.
func (s Sending) Path() string {
	return Deliverable{ID: s.Edition.DeliverableID}.Path() + "/sendings/" + s.ID
}

// Key returns the key of a recipient's message, by which the outbox takes it only once.
func (s Sending) Key(r Recipient) string { return fmt.Sprintf("sending:%s:%d", s.ID, r.PersonID) }

const selectSendings = `SELECT s.id, s.list_name, s.format, s.note, s.recipients, s.held, s.sent_at, ` + editionColumns + `
	FROM deliverable_sendings s JOIN deliverable_editions e ON e.id = s.edition_id WHERE `

func scanSending(row db.Row) (s Sending, err error) {
	own := []any{&s.ID, &s.List, &s.Format, &s.Note, db.JSON(&s.Recipients), &s.Held, db.Time(&s.SentAt)}
	err = row.Scan(append(own, s.Edition.columns()...)...)
	return s, db.IfNoRows(err, fault.NotFound("There is no such sending."))
}

// AddSending stores a sending of a stored edition, which is yet to be approved.
func (s *Store) AddSending(ctx context.Context, tx *db.Tx, sending Sending) error {
	_, err := tx.Exec(ctx, `INSERT INTO deliverable_sendings (id, edition_id, list_name, format, note, recipients, held, sent_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 0)`,
		sending.ID, sending.Edition.ID, sending.List, sending.Format, sending.Note, db.JSON(sending.Recipients), sending.Held)
	return err
}

// MarkSent records that a sending's messages are in the outbox. It reports false if that was recorded before.
func (s *Store) MarkSent(ctx context.Context, tx *db.Tx, d Deliverable, id string) (bool, error) {
	s.announce(tx, d)
	changed, err := tx.Exec(ctx, `UPDATE deliverable_sendings SET sent_at = $2 WHERE id = $1 AND sent_at = 0`, id, s.clock.Now())
	return changed > 0, err
}

// Sending returns a sending, approved or not, of a deliverable that the clearance may see.
func (s *Store) Sending(ctx context.Context, c access.Clearance, id string) (Sending, error) {
	sending, err := scanSending(s.db.QueryRow(ctx, selectSendings+`s.id = $1 AND `+readable(c), id))
	if err != nil {
		return Sending{}, err
	}
	return sending, s.follow(ctx, sending)
}

// Sendings returns what has been sent of a deliverable that the clearance may see, the latest first.
func (s *Store) Sendings(ctx context.Context, c access.Clearance, deliverableID string) ([]Sending, error) {
	sendings, err := db.All(ctx, s.db, scanSending, selectSendings+`e.deliverable_id = $1 AND s.sent_at > 0
		AND `+readable(c)+` ORDER BY s.sent_at DESC, e.version DESC`, deliverableID)
	for _, sending := range sendings {
		err = errors.Join(err, s.follow(ctx, sending))
	}
	return sendings, err
}

// readable is the condition that the clearance may see a sending. It names contacts, who are for leadership to know.
func readable(c access.Clearance) string {
	seen := `EXISTS (SELECT 1 FROM deliverables d WHERE d.id = e.deliverable_id AND ` + c.SQL("d") + `)`
	if c.Level >= access.LevelLeadership {
		return seen
	}
	return fmt.Sprintf(`%s AND e.person_id = %d`, seen, c.PersonID)
}

// follow fills in what has become of each recipient's message.
func (s *Store) follow(ctx context.Context, sending Sending) error {
	for i := range sending.Recipients {
		r := &sending.Recipients[i]
		sent, err := outbox.ByKey(ctx, s.db, sending.Key(*r))
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		r.MessageID, r.Status, r.Error = sent.ID, sent.Status, sent.Error.Error()
	}
	return nil
}

// Audience names whom a sending is for: its lists, or else its recipients.
func (s Sending) Audience() string {
	names := phrase.List(s.Recipients, ", ", func(r Recipient) string { return r.Name })
	return cmp.Or(s.List, names)
}
