// Package outbox stores messages until a channel has delivered them. A message
// is added in the transaction that produces it, so none is lost or invented.
package outbox

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// Topic is the event published, without content, when a message is added.
const Topic = "outbox"

// ToPerson returns the destination that stands for a person's preferred channel.
func ToPerson(id int64) string { return "person:" + strconv.FormatInt(id, 10) }

// A Message is something to deliver.
type Message struct {
	ID  int64
	Key string // a second message with the same key is dropped
	// Destination is ToPerson, or an address that a channel made, which begins with its name.
	Destination    string
	ConversationID string
	TurnID         int64 // the turn that it answers, if any
	Body           Body
	Label          access.Label
}

// A Body is a message's content.
type Body struct {
	Text      string   `json:"text"` // Markdown
	Subject   string   `json:"subject,omitempty"`
	Sources   []string `json:"sources,omitempty"`   // one line for each
	Approvals []int64  `json:"approvals,omitempty"` // the held calls that share this message's card
	Notice    bool     `json:"notice,omitempty"`    // from Cabinet itself, about something that needs attention
}

// A Publisher announces events.
type Publisher interface {
	Publish(topic string, label access.Label, data any)
}

// A Store keeps outgoing messages.
type Store struct {
	db    *db.DB
	clock clockwork.Clock
	bus   Publisher
}

// NewStore returns the outbox.
func NewStore(d *db.DB, clock clockwork.Clock, bus Publisher) *Store { return &Store{d, clock, bus} }

// Add stores a message for delivery.
func (s *Store) Add(ctx context.Context, tx *db.Tx, m Message) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO outbox (dedupe_key, destination, conversation_id, turn_id, body, status, next_at, created_at, visibility, owner_id)
		VALUES ($1, $2, $3, $4, $5, 'pending', $6, $6, $7, $8) ON CONFLICT DO NOTHING`,
		m.Key, m.Destination, m.ConversationID, m.TurnID, db.JSON(m.Body), s.clock.Now(), m.Label.Visibility, m.Label.OwnerID)
	if err != nil {
		return fmt.Errorf("add to the outbox: %w", err)
	}
	tx.AfterCommit(func() { s.bus.Publish(Topic, m.Label, nil) })
	return nil
}

// Notify tells a person, without a model, about something that needs their
// attention. Notices with the same key are given once.
func (s *Store) Notify(ctx context.Context, tx *db.Tx, personID int64, key, text string) error {
	return s.Add(ctx, tx, Message{Key: key, Destination: ToPerson(personID), Body: Body{Text: text, Notice: true}, Label: access.PrivateTo(personID)})
}
