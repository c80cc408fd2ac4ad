// Package outbox stores messages until a channel has delivered them. A message
// is added in the transaction that produces it, so none is lost or invented.
package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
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
	// From is what the message was made from, besides its turn. It is for Add, and is not read back.
	From []lineage.Input
}

// A Body is a message's content.
type Body struct {
	Text      string   `json:"text"` // Markdown
	Subject   string   `json:"subject,omitempty"`
	Schedule  string   `json:"schedule,omitempty"`  // the slug of the job that sent it, if one did
	Sources   []string `json:"sources,omitempty"`   // one line for each
	Approvals []int64  `json:"approvals,omitempty"` // the held calls that share this message's card
	Notice    bool     `json:"notice,omitempty"`    // from Cabinet itself, about something that needs attention
	// About is what Text says, as data, for a page to word in its own way.
	About fault.Notice `json:"about,omitzero"`
	// Attachment stands for a file that goes with the text. The file is made when the message is delivered.
	Attachment string `json:"attachment,omitempty"`
	// Sender is the person in whose name a mail goes, if it is not the Executive's.
	Sender string `json:"sender,omitempty"`
	// Released lets a message that is local only go through a channel: a person asked for it, or no model wrote it.
	Released bool `json:"released,omitempty"`
}

// NoticeBody returns the body of a message from Cabinet itself.
func NoticeBody(notice fault.Notice) Body {
	return Body{Text: notice.Error(), Notice: true, About: notice}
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
	graph *lineage.Graph
}

// NewStore returns the outbox.
func NewStore(d *db.DB, clock clockwork.Clock, bus Publisher, graph *lineage.Graph) *Store {
	s := &Store{db: d, clock: clock, bus: bus, graph: graph}
	graph.Handle(lineage.Message, lineage.Handler{Describe: s.describe, Relabel: rows.Relabel, Erase: erase})
	return s
}

// Add stores a message for delivery.
func (s *Store) Add(ctx context.Context, tx *db.Tx, m Message) error {
	err := tx.QueryRow(ctx, `
		INSERT INTO outbox (dedupe_key, destination, conversation_id, turn_id, body, status, next_at, created_at, label)
		VALUES ($1, $2, $3, $4, $5, 'pending', $6, $6, $7) ON CONFLICT DO NOTHING RETURNING id`,
		m.Key, m.Destination, m.ConversationID, m.TurnID, db.JSON(m.Body), s.clock.Now(), m.Label).Scan(&m.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // its key was taken
	} else if err != nil {
		return fmt.Errorf("add to the outbox: %w", err)
	}
	tx.AfterCommit(func() { s.bus.Publish(Topic, m.Label, nil) })
	return s.link(ctx, tx, m)
}

// Post is Add in a transaction of its own.
func (s *Store) Post(ctx context.Context, m Message) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.Add(ctx, tx, m) })
}

// Notify tells a person, without a model, about something that needs their
// attention. Notices with the same key are given once.
func (s *Store) Notify(ctx context.Context, tx *db.Tx, personID int64, key string, notice fault.Notice) error {
	return s.Add(ctx, tx, Message{Key: key, Destination: ToPerson(personID), Body: NoticeBody(notice), Label: access.PrivateTo(personID)})
}
