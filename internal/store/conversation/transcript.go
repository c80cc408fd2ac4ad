package conversation

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/encoding/json"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// An EntryKind says what an entry holds.
type EntryKind string

// The kinds of entry.
const (
	InputEntry   EntryKind = "input"   // a turn's input with its context
	ReplyEntry   EntryKind = "reply"   // a model's reply
	ResultEntry  EntryKind = "result"  // one tool result
	EndingEntry  EntryKind = "ending"  // a tool result that ends its turn
	RepairEntry  EntryKind = "repair"  // tells the model what is wrong with its answer
	NoteEntry    EntryKind = "note"    // tells the model that a turn was cut short
	SummaryEntry EntryKind = "summary" // stands for the entries before the start
)

// An Entry is one message of a transcript. Once sent to a model it never changes, except to be blanked.
type Entry struct {
	ID      int64
	TurnID  int64
	Kind    EntryKind
	Message llm.Message
	Sources []int64
	// Label has the audience of its turn, and the marks of its own content.
	Label access.Label
}

// Append adds an entry that holds the given recorded sources, and fills in its id.
func (s *Store) Append(ctx context.Context, tx *db.Tx, conversationID string, e *Entry, sources []source.Source) error {
	for _, src := range sources {
		e.Sources = append(e.Sources, src.ID)
		e.Label = e.Label.Join(src.Label.Marks())
	}
	return tx.QueryRow(ctx, `
		INSERT INTO entries (conversation_id, turn_id, kind, message, sources, label) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
		conversationID, e.TurnID, e.Kind, db.JSON(e.Message), db.JSON(e.Sources), e.Label).Scan(&e.ID)
}

// Transcript returns what the conversation's next prompt holds: its summary, if it has one, and the entries from its start.
func (s *Store) Transcript(ctx context.Context, q db.Querier, c Conversation) ([]Entry, error) {
	const query = `SELECT id, turn_id, kind, message, sources, label FROM entries WHERE `
	entries, err := db.All(ctx, q, scanEntry, query+`conversation_id = $1 AND id >= $2 AND kind <> 'summary' ORDER BY id`, c.ID, c.StartID)
	if err != nil || c.SummaryID == 0 {
		return entries, err
	}
	summary, err := db.All(ctx, q, scanEntry, query+`id = $1`, c.SummaryID)
	return append(summary, entries...), err
}

func scanEntry(row db.Row) (e Entry, err error) {
	var message, sources []byte
	if err := row.Scan(&e.ID, &e.TurnID, (*string)(&e.Kind), &message, &sources, &e.Label); err != nil {
		return e, err
	}
	// The standard decoder would take a third of a long conversation's turn.
	return e, errors.Join(json.Unmarshal(message, &e.Message), json.Unmarshal(sources, &e.Sources))
}

// MoveStart makes prompts begin with the given summary entry (0 for none) and go
// on from the entry startID (0 for the next one written). All earlier thinking is dropped.
func (s *Store) MoveStart(ctx context.Context, tx *db.Tx, c *Conversation, startID, summaryID int64) error {
	var next int64
	if err := tx.QueryRow(ctx, `SELECT COALESCE(MAX(id), 0) + 1 FROM entries WHERE conversation_id = $1`, c.ID).Scan(&next); err != nil {
		return err
	}
	startID = cmp.Or(startID, next)
	c.StartID, c.SummaryID, c.ThinkingFrom, c.PromptTokens = startID, summaryID, next, 0
	// A /new that came after the active turn still holds for the next.
	_, err := tx.Exec(ctx, `UPDATE conversations SET start_id = $2, summary_id = $3, thinking_from = $4, prompt_tokens = 0,
		fresh_after = CASE WHEN fresh_after < active_turn THEN 0 ELSE fresh_after END WHERE id = $1`,
		c.ID, c.StartID, c.SummaryID, c.ThinkingFrom)
	return err
}

// SetPromptTokens records how large the conversation's prompt has become.
func (s *Store) SetPromptTokens(ctx context.Context, tx *db.Tx, id string, tokens int) error {
	_, err := tx.Exec(ctx, `UPDATE conversations SET prompt_tokens = $2 WHERE id = $1`, id, tokens)
	return err
}

// A Prefix is the part of a prompt that comes before the messages.
type Prefix struct {
	System []string       `json:"system"`
	Tools  []llm.ToolSpec `json:"tools"`
}

// Digest identifies the prefix by its content.
func (p Prefix) Digest() string {
	sum := sha256.New()
	for _, part := range p.System {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	for _, t := range p.Tools {
		fmt.Fprintf(sum, "|%s %d:%s%s", t.Name, len(t.Description), t.Description, t.Schema)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Begin ties a turn, whose first entry is firstEntry, to its prefix and label.
// Thinking that was bound to another prefix is dropped for good.
func (s *Store) Begin(ctx context.Context, tx *db.Tx, c *Conversation, t *Turn, p Prefix, firstEntry int64) error {
	t.Prefix = p.Digest()
	if _, err := tx.Exec(ctx, `UPDATE turns SET prefix = $2, label = $3 WHERE id = $1`, t.ID, t.Prefix, t.Label); err != nil || c.Prefix == t.Prefix {
		return err
	}
	c.Prefix, c.ThinkingFrom = t.Prefix, firstEntry
	var known bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM prefixes WHERE digest = $1)`, t.Prefix).Scan(&known)
	if err == nil && !known {
		_, err = tx.Exec(ctx, `INSERT INTO prefixes (digest, body) VALUES ($1, $2) ON CONFLICT DO NOTHING`, t.Prefix, db.JSON(p))
	}
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE conversations SET prefix = $2, thinking_from = $3 WHERE id = $1`, c.ID, c.Prefix, c.ThinkingFrom)
	}
	return err
}

// LoadPrefix returns the prefix that a turn began with.
func (s *Store) LoadPrefix(ctx context.Context, digest string) (p Prefix, err error) {
	err = s.db.QueryRow(ctx, `SELECT body FROM prefixes WHERE digest = $1`, digest).Scan(db.JSON(&p))
	return p, err
}

// Said returns people's own words in a conversation's recent turns, up to the given one.
func (s *Store) Said(ctx context.Context, conversationID string, turnID int64) ([]string, error) {
	return db.All(ctx, s.db, func(row db.Row) (words string, err error) {
		var options Options
		err = row.Scan(&words, db.JSON(&options))
		if options.Machine {
			words = options.Said
		}
		return words, err
	}, `SELECT input, options FROM turns WHERE conversation_id = $1 AND id <= $2 ORDER BY id DESC LIMIT 200`, conversationID, turnID)
}

// Tail returns the turns at the end of a transcript, through which the lineage
// graph reaches all that it holds: the last one that had a prompt, and any since.
func Tail(entries []Entry) (turns []lineage.Ref) {
	for _, e := range slices.Backward(entries) {
		turns = append(turns, lineage.Answer.Ref(e.TurnID))
		if e.Kind == InputEntry {
			break
		}
	}
	return slices.Compact(turns)
}
