// Package conversation stores conversations, their turns and their transcripts.
// Methods that take a Clearance are for people; those that take a transaction or
// a Querier are for the engine, which has already decided who is reading.
package conversation

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// A Kind says what a conversation is for.
type Kind string

// The kinds of conversation.
const (
	Chat    Kind = "chat"    // one person and one agent
	Room    Kind = "room"    // several people in a channel
	Work    Kind = "work"    // a job, a workflow step or a task
	Consult Kind = "consult" // a specialist answering another agent
)

// A Conversation is a series of turns with one agent.
type Conversation struct {
	ID       string
	Kind     Kind
	Agent    string
	Title    string
	Address  string // a name that always leads to the live conversation, such as MainAddress
	ParentID string
	// The clearance is that of PersonID at the time of each turn or, without one, RoomLevel.
	PersonID  int64
	RoomLevel access.Level
	Label     access.Label
	// From is what a new conversation belongs to, such as a run. It is for Open, and is not read back.
	From []lineage.Input

	ActiveTurn   int64
	Fence        int64
	StartID      int64
	SummaryID    int64
	ThinkingFrom int64
	FreshAfter   int64
	ClearedAfter int64 // the last turn before the latest /new
	Revocations  int   // how often what its prompt may hold has changed since that was last rebuilt
	Prefix       string
	PromptTokens int
	ProposeOnly  bool
	MessageCount int
	CreatedAt    time.Time
	UpdatedAt    time.Time
	ArchivedAt   time.Time
}

// Main describes a person's main conversation with an agent, which their one-to-one channels share.
func Main(personID int64, agent string) Conversation {
	return Conversation{Kind: Chat, Agent: agent, PersonID: personID, Address: fmt.Sprintf("main:%d:%s", personID, agent)}
}

// Origin returns the origin of sources that quote the conversation.
func Origin(id string) string { return "conversation:" + id }

// Ref names a conversation in the lineage graph.
func Ref(id string) lineage.Ref { return lineage.Ref{Kind: lineage.Conversation, ID: id} }

// A Store keeps conversations.
type Store struct {
	db    *db.DB
	clock clockwork.Clock
	graph *lineage.Graph
}

// NewStore returns the store of conversations.
func NewStore(d *db.DB, clock clockwork.Clock, graph *lineage.Graph) *Store {
	return &Store{db: d, clock: clock, graph: graph}
}

const columns = `id, kind, agent, title, address, parent_id, person_id, room_level, label, active_turn, fence, start_id,
	summary_id, thinking_from, fresh_after, prefix, prompt_tokens, propose_only, message_count, created_at, updated_at, archived_at,
	cleared_after, revocations`

func scan(row db.Row) (c Conversation, err error) {
	err = row.Scan(&c.ID, &c.Kind, &c.Agent, &c.Title, &c.Address, &c.ParentID, &c.PersonID, &c.RoomLevel, &c.Label, &c.ActiveTurn, &c.Fence, &c.StartID, &c.SummaryID, &c.ThinkingFrom, &c.FreshAfter, &c.Prefix,
		&c.PromptTokens, &c.ProposeOnly, &c.MessageCount, db.Time(&c.CreatedAt), db.Time(&c.UpdatedAt), db.Time(&c.ArchivedAt),
		&c.ClearedAfter, &c.Revocations)
	return c, db.IfNoRows(err, fault.NotFound("There is no such conversation."))
}

// Open locks and returns the conversation with want's ID, or else the live one
// at its Address. If there is none, it creates want.
func (s *Store) Open(ctx context.Context, tx *db.Tx, want Conversation) (Conversation, error) {
	if want.ID == "" && want.Address != "" {
		if err := tx.Lock(ctx, "address:"+want.Address); err != nil {
			return Conversation{}, err
		}
		err := tx.QueryRow(ctx, `SELECT id FROM conversations WHERE address = $1 AND address <> '' AND archived_at = 0`, want.Address).Scan(&want.ID)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return Conversation{}, err
		}
	}
	if want.ID == "" {
		want.ID = strings.ToLower(rand.Text())
	} else if c, err := s.Lock(ctx, tx, want.ID); !errors.Is(err, fault.ErrNotFound) {
		return c, err
	}
	if want.Label.Visibility == "" {
		want.Label = defaultLabel(want).Join(want.Label)
	}
	if want.ParentID != "" {
		want.From = lineage.Used(Ref(want.ParentID))
	}
	if err := s.graph.Retire(ctx, tx, Ref(want.ID)); err != nil { // clients choose ids, and may choose one again
		return Conversation{}, err
	}
	if _, err := s.graph.Add(ctx, tx, lineage.Node{Ref: Ref(want.ID), Label: want.Label}, want.From...); err != nil {
		return Conversation{}, err
	}
	created := cmp.Or(want.CreatedAt, s.clock.Now())
	return scan(tx.QueryRow(ctx, `
		INSERT INTO conversations (id, kind, agent, title, address, parent_id, person_id, room_level, label,
			propose_only, created_at, updated_at, archived_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12) RETURNING `+columns,
		want.ID, cmp.Or(want.Kind, Chat), want.Agent, want.Title, want.Address, want.ParentID, want.PersonID, want.RoomLevel,
		want.Label, want.ProposeOnly, created, want.ArchivedAt))
}

func defaultLabel(c Conversation) access.Label {
	switch {
	case c.PersonID != 0:
		return access.PrivateTo(c.PersonID)
	case c.RoomLevel == access.LevelLeadership:
		return access.Label{Visibility: access.Leadership}
	default:
		return access.Label{Visibility: access.Team}
	}
}

// Lock returns the conversation, and keeps others from changing it until the transaction ends.
func (s *Store) Lock(ctx context.Context, tx *db.Tx, id string) (Conversation, error) {
	if err := tx.Lock(ctx, Origin(id)); err != nil {
		return Conversation{}, err
	}
	return s.Load(ctx, tx, id)
}

// Load returns a conversation whoever may see it.
func (s *Store) Load(ctx context.Context, q db.Querier, id string) (Conversation, error) {
	return scan(q.QueryRow(ctx, `SELECT `+columns+` FROM conversations WHERE id = $1`, id))
}

// Get returns a conversation that the clearance may see.
func (s *Store) Get(ctx context.Context, c access.Clearance, id string) (Conversation, error) {
	return scan(s.db.QueryRow(ctx, `SELECT `+columns+` FROM conversations WHERE id = $1 AND `+c.SQL("conversations"), id))
}

// Find returns the conversation that Open would, whoever may see it, and creates none.
func (s *Store) Find(ctx context.Context, q db.Querier, want Conversation) (Conversation, error) {
	if want.ID != "" {
		return s.Load(ctx, q, want.ID)
	}
	return scan(q.QueryRow(ctx, `SELECT `+columns+` FROM conversations WHERE address = $1 AND address <> '' AND archived_at = 0`, want.Address))
}

// At returns the live conversation at an address, if the clearance may see it.
func (s *Store) At(ctx context.Context, c access.Clearance, address string) (Conversation, error) {
	return scan(s.db.QueryRow(ctx, `SELECT `+columns+` FROM conversations
		WHERE address = $1 AND address <> '' AND archived_at = 0 AND `+c.SQL("conversations"), address))
}

// List returns a person's own chats, the latest first.
func (s *Store) List(ctx context.Context, c access.Clearance, limit, offset int) ([]Conversation, error) {
	return db.All(ctx, s.db, scan, `SELECT `+columns+` FROM conversations
		WHERE person_id = $1 AND kind = 'chat' AND `+c.SQL("conversations")+` ORDER BY updated_at DESC, id LIMIT $2 OFFSET $3`,
		c.PersonID, limit, offset)
}

// Rename sets a conversation's title.
func (s *Store) Rename(ctx context.Context, c access.Clearance, id, title string) error {
	changed, err := s.db.Exec(ctx, `UPDATE conversations SET title = $2 WHERE id = $1 AND `+c.SQL("conversations"), id, title)
	return db.IfUnchanged(changed, err, fault.NotFound("There is no such conversation."))
}

// Reset gives later turns an empty prompt. A conversation with an address is
// archived, so that the address leads to a new one. Nothing is deleted.
func (s *Store) Reset(ctx context.Context, tx *db.Tx, c Conversation) error {
	if c.Address != "" && c.ArchivedAt.IsZero() {
		_, err := tx.Exec(ctx, `UPDATE conversations SET archived_at = $2 WHERE id = $1`, c.ID, s.clock.Now())
		return err
	}
	const last = `(SELECT COALESCE(MAX(id), 0) FROM turns WHERE conversation_id = $1)`
	_, err := tx.Exec(ctx, `UPDATE conversations SET fresh_after = `+last+`, cleared_after = `+last+` WHERE id = $1`, c.ID)
	return err
}

// SetProposeOnly sets or lifts the restriction to proposals.
func (s *Store) SetProposeOnly(ctx context.Context, tx *db.Tx, id string, on bool) error {
	_, err := tx.Exec(ctx, `UPDATE conversations SET propose_only = $2 WHERE id = $1`, id, on)
	return err
}
