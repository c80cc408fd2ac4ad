package outbox

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Web is the destination of a notice that goes to no channel. Its label says who reads it.
const Web = "web"

// A Status is where a delivery stands.
type Status string

// The statuses. The first two are open.
const (
	Pending Status = "pending"
	Sending Status = "sending" // a part is on its way
	Sent    Status = "sent"
	Kept    Status = "kept" // for the web only
	Failed  Status = "failed"
	Unknown Status = "unknown" // a part may not have arrived
)

// A Delivery is a message and how far it has come.
type Delivery struct {
	Message
	Status    Status
	Attempts  int
	PartsSent int
	Doubt     bool   // a part may not have arrived
	SentTo    string // the channel's destination, once one is chosen
	Place     string // the chat or thread that SentTo leads to
	Error     string
	Seen      bool
	NextAt    time.Time
	CreatedAt time.Time
}

const selectDeliveries = `SELECT id, dedupe_key, destination, conversation_id, turn_id, body, visibility, owner_id,
	status, attempts, parts_sent, doubt, sent_to, place, error, seen, next_at, created_at FROM outbox WHERE `

func scan(row db.Row) (d Delivery, err error) {
	err = row.Scan(&d.ID, &d.Key, &d.Destination, &d.ConversationID, &d.TurnID, db.JSON(&d.Body), &d.Label.Visibility, &d.Label.OwnerID,
		&d.Status, &d.Attempts, &d.PartsSent, &d.Doubt, &d.SentTo, &d.Place, &d.Error, &d.Seen, db.Time(&d.NextAt), db.Time(&d.CreatedAt))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.NotFound("There is no such message.")
	}
	return d, err
}

// Heads returns the oldest open delivery of each destination.
func (s *Store) Heads(ctx context.Context) ([]Delivery, error) {
	return db.All(ctx, s.db, scan, selectDeliveries+`id IN (SELECT MIN(id) FROM outbox WHERE status IN ('pending', 'sending') GROUP BY destination) ORDER BY id`)
}

// Load returns a delivery whoever may see it.
func (s *Store) Load(ctx context.Context, id int64) (Delivery, error) {
	return scan(s.db.QueryRow(ctx, selectDeliveries+`id = $1`, id))
}

// LastAt returns the latest answer or request for approval that went to a place.
func (s *Store) LastAt(ctx context.Context, place string) (Delivery, error) {
	return scan(s.db.QueryRow(ctx, selectDeliveries+`place = $1 AND status <> 'failed' AND (turn_id <> 0 OR destination LIKE 'person:%')
		ORDER BY id DESC LIMIT 1`, place))
}

// Save stores a delivery's progress. It fails with a conflict if another process has moved it on from was.
func (s *Store) Save(ctx context.Context, tx *db.Tx, was, d Delivery) error {
	changed, err := tx.Exec(ctx, `UPDATE outbox SET status = $4, attempts = $5, parts_sent = $6, doubt = $7, sent_to = $8, place = $9, error = $10,
		next_at = $11, body = $12 WHERE id = $1 AND status = $2 AND parts_sent = $3`,
		d.ID, was.Status, was.PartsSent, d.Status, d.Attempts, d.PartsSent, d.Doubt, d.SentTo, d.Place, d.Error, d.NextAt, db.JSON(d.Body))
	if err == nil && changed == 0 {
		err = fault.Conflict("Another process has taken over this message.")
	}
	return err
}

func noticesOf(c access.Clearance) string {
	return `(destination = $1 OR destination = 'web') AND ` + c.SQL("outbox")
}

// Notices returns what was addressed to the reader or left on the web for them, the latest first.
func (s *Store) Notices(ctx context.Context, c access.Clearance, unseenOnly bool, limit int) ([]Delivery, error) {
	return db.All(ctx, s.db, scan, selectDeliveries+noticesOf(c)+` AND NOT (seen AND $2) ORDER BY id DESC LIMIT $3`, ToPerson(c.PersonID), unseenOnly, limit)
}

// MarkSeen records that the reader has seen one of their notices.
func (s *Store) MarkSeen(ctx context.Context, c access.Clearance, id int64) error {
	changed, err := s.db.Exec(ctx, `UPDATE outbox SET seen = TRUE WHERE id = $2 AND `+noticesOf(c), ToPerson(c.PersonID), id)
	if err == nil && changed == 0 {
		err = fault.NotFound("There is no such notice.")
	}
	return err
}

// Troubles returns the latest deliveries that failed or whose outcome is unknown. Those that the clearance may not see come without a body.
func (s *Store) Troubles(ctx context.Context, c access.Clearance, limit int) ([]Delivery, error) {
	found, err := db.All(ctx, s.db, scan, selectDeliveries+`status IN ('failed', 'unknown') ORDER BY id DESC LIMIT $1`, limit)
	for i := range found {
		if !c.Sees(found[i].Label) {
			found[i].Body = Body{}
		}
	}
	return found, err
}

// Retry sends a failed message on from where it stopped, or one with an unknown outcome again from its start.
func (s *Store) Retry(ctx context.Context, id int64) error {
	changed, err := s.db.Exec(ctx, `UPDATE outbox SET status = 'pending', attempts = 0, error = '', next_at = $2, doubt = FALSE,
		parts_sent = CASE WHEN doubt THEN 0 ELSE parts_sent END WHERE id = $1 AND status IN ('failed', 'unknown')`, id, s.clock.Now())
	if err == nil && changed == 0 {
		return fault.NotFound("There is no such failed message.")
	}
	s.bus.Publish(Topic, access.Label{}, nil)
	return err
}

// Prune forgets delivered replies older than the given time. Notices stay, and so do the keys that stop duplicates.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	_, err := s.db.Exec(ctx, `DELETE FROM outbox WHERE status = 'sent' AND dedupe_key = '' AND destination NOT LIKE 'person:%' AND created_at < $1`, before)
	return err
}
