package outbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
	Error     fault.Notice
	Seen      bool
	NextAt    time.Time
	CreatedAt time.Time
}

const selectDeliveries = `SELECT id, dedupe_key, destination, conversation_id, turn_id, body, label,
	status, attempts, parts_sent, doubt, sent_to, place, error, seen, next_at, created_at FROM outbox WHERE `

func scan(row db.Row) (d Delivery, err error) {
	err = row.Scan(&d.ID, &d.Key, &d.Destination, &d.ConversationID, &d.TurnID, db.JSON(&d.Body), &d.Label,
		&d.Status, &d.Attempts, &d.PartsSent, &d.Doubt, &d.SentTo, &d.Place, &d.Error, &d.Seen, db.Time(&d.NextAt), db.Time(&d.CreatedAt))
	return d, db.IfNoRows(err, fault.NotFound("There is no such message."))
}

// Heads returns the oldest open delivery of each destination.
func (s *Store) Heads(ctx context.Context) ([]Delivery, error) {
	return db.All(ctx, s.db, scan, selectDeliveries+`id IN (SELECT MIN(id) FROM outbox WHERE status IN ('pending', 'sending') GROUP BY destination) ORDER BY id`)
}

// Load returns a delivery whoever may see it.
func (s *Store) Load(ctx context.Context, id int64) (Delivery, error) {
	return scan(s.db.QueryRow(ctx, selectDeliveries+`id = $1`, id))
}

// Arrived returns those of the keys whose messages have been sent.
func (s *Store) Arrived(ctx context.Context, keys []string) ([]string, error) {
	in, args := db.In(nil, keys)
	return db.All(ctx, s.db, db.Column[string], `SELECT dedupe_key FROM outbox
		WHERE status = 'sent' AND dedupe_key <> '' AND dedupe_key IN `+in, args...)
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
	return db.IfUnchanged(changed, err, fault.Conflict("Another process has taken over this message."))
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
	return db.IfUnchanged(changed, err, fault.NotFound("There is no such notice."))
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

// Release sends a conversation's latest local-only answer again, this time in full. It reports whether there was one.
func (s *Store) Release(ctx context.Context, tx *db.Tx, conversationID string) (bool, error) {
	found, err := db.All(ctx, tx, scan, selectDeliveries+`conversation_id = $1 AND status = 'sent'
		AND destination NOT LIKE 'person:%' AND `+access.LocalOnlySQL("outbox")+` ORDER BY id DESC LIMIT 20`, conversationID)
	i := slices.IndexFunc(found, func(d Delivery) bool { return !d.Body.Released })
	if err != nil || i < 0 {
		return false, err
	}
	d := found[i]
	d.Body.Released = true
	// The new time gives its parts new keys, by which a service would otherwise drop them as repeats.
	_, err = tx.Exec(ctx, `
		UPDATE outbox SET status = 'pending', attempts = 0, parts_sent = 0, body = $2, next_at = $3, created_at = created_at + 1
		WHERE id = $1`, d.ID, db.JSON(d.Body), s.clock.Now())
	tx.AfterCommit(func() { s.bus.Publish(Topic, d.Label, nil) })
	return true, err
}

// Counts says how many messages wait to go out, and how many have failed.
type Counts struct{ Pending, Failed uint64 }

// Counts counts everyone's messages.
func (s *Store) Counts(ctx context.Context) (n Counts, err error) {
	err = s.db.QueryRow(ctx, `SELECT COUNT(*) FILTER (WHERE status = 'pending'), COUNT(*) FILTER (WHERE status = 'failed')
		FROM outbox WHERE status IN ('pending', 'failed')`).Scan(&n.Pending, &n.Failed)
	return n, err
}

// Unread returns a page of the reader's unseen notices, the latest first, and how many there are in all.
// It leaves out what has a place of its own: requests for approval, and the briefs, which have these subjects.
func (s *Store) Unread(ctx context.Context, c access.Clearance, briefs []string, limit, offset int) ([]Delivery, int, error) {
	// A quote inside a message's text is escaped, so these patterns match only the body's own keys.
	var where strings.Builder
	where.WriteString(noticesOf(c) + ` AND NOT seen AND body NOT LIKE '%"approvals":[%'`)
	args := []any{ToPerson(c.PersonID)}
	for _, subject := range briefs {
		args = append(args, `%"subject":"`+subject+`"%`)
		fmt.Fprintf(&where, ` AND NOT (body LIKE $%d
			AND (body LIKE '%%"schedule":"brief-%%' OR body NOT LIKE '%%"schedule":"%%'))`, len(args))
	}
	var total int
	if err := s.db.QueryRow(ctx, `SELECT COUNT(*) FROM outbox WHERE `+where.String(), args...).Scan(&total); err != nil {
		return nil, 0, err
	}
	query := selectDeliveries + where.String() + fmt.Sprintf(` ORDER BY id DESC LIMIT %d OFFSET %d`, limit, offset)
	page, err := db.All(ctx, s.db, scan, query, args...)
	return page, total, err
}

// Notice returns one of the reader's notices, seen or not.
func (s *Store) Notice(ctx context.Context, c access.Clearance, id int64) (Delivery, error) {
	return scan(s.db.QueryRow(ctx, selectDeliveries+noticesOf(c)+` AND id = $2`, ToPerson(c.PersonID), id))
}

// MarkAllSeen records that the reader has seen their notices up to one, and none that came after it.
func (s *Store) MarkAllSeen(ctx context.Context, c access.Clearance, latest int64) error {
	_, err := s.db.Exec(ctx, `UPDATE outbox SET seen = TRUE WHERE NOT seen AND id <= $2 AND `+noticesOf(c), ToPerson(c.PersonID), latest)
	return err
}

// ByKey returns the delivery of the message with this key, whoever may see it.
func ByKey(ctx context.Context, q db.Querier, key string) (Delivery, error) {
	return scan(q.QueryRow(ctx, selectDeliveries+`dedupe_key = $1 AND dedupe_key <> ''`, key))
}

// StatusesSQL selects each message's id and status, in the schema of any release.
const StatusesSQL = `SELECT id, status FROM outbox`

// SetStatus records, in a restored database, what became of a message after the backup.
func SetStatus(ctx context.Context, tx *db.Tx, id int64, status Status) error {
	_, err := tx.Exec(ctx, `UPDATE outbox SET status = $2 WHERE id = $1`, id, status)
	return err
}
