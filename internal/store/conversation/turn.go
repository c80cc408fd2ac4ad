package conversation

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A Status is where a turn stands.
type Status string

// The statuses. The last three are final.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
	Stopped Status = "stopped"
)

// A Turn is one input and what came of it.
type Turn struct {
	ID             int64
	ConversationID string
	Key            string      // a second input with the same key is a duplicate
	PersonID       int64       // who spoke, or on whose behalf the work is done
	Cause          string      // "chat", "schedule", "workflow" and so on
	Owner          owner.Owner // the work that it is done for
	ReplyTo        string      // the outbox destination of the answer; empty for none
	Input          string
	Unattended     bool // nobody is waiting
	Options        Options

	Status        Status
	StopRequested bool
	Attempts      int
	Prefix        string
	// Label is the conversation's, at the clearance that the turn ran with, and with the marks of all that its prompt held.
	Label      access.Label
	Answer     string
	Outcome    Outcome
	Feedback   string
	Withdrawn  bool // its answer was erased, or is hidden from the reader, and no prompt may hold it
	CreatedAt  time.Time
	FinishedAt time.Time
}

// Options are the less common parts of an input.
type Options struct {
	// Machine marks input that code wrote. It is not the person's own words, and is not shown as their message.
	Machine bool `json:"machine,omitempty"`
	// Canned is the answer, which then needs no model.
	Canned string `json:"canned,omitempty"`
	// Attachment goes with a canned answer to a channel, as in outbox.Body.
	Attachment string `json:"attachment,omitempty"`
	// Context is further text for the model that is not part of the message.
	Context string `json:"context,omitempty"`
	// Sources are recorded sources to show the model, such as attachments.
	Sources []int64 `json:"sources,omitempty"`
	// Inherited are recorded sources that the input draws on. They may be cited, and are not shown again.
	Inherited []int64      `json:"inherited,omitempty"`
	Images    []llm.Block  `json:"images,omitempty"`
	Label     access.Label `json:"label,omitzero"`  // the marks of the input, such as access.Outside
	Query     string       `json:"query,omitempty"` // what to fetch passages for, if not the input
	// Said is a person's own words inside machine input, which figures may be traced to.
	Said       string        `json:"said,omitempty"`
	Tier       string        `json:"tier,omitempty"` // overrides the agent's model: "fast", "default" or "deep"
	NoTools    bool          `json:"no_tools,omitempty"`
	NoPassages bool          `json:"no_passages,omitempty"`
	Timeout    time.Duration `json:"timeout,omitempty"`
	Scope      string        `json:"scope,omitempty"` // as in llm.Account
	ScopeUSD   float64       `json:"scope_usd,omitempty"`
	Channel    string        `json:"channel,omitempty"`  // where the input came from, such as "telegram"
	Files      []string      `json:"files,omitempty"`    // the names of attachments
	Unread     []string      `json:"unread,omitempty"`   // what of them could not be read
	Reported   bool          `json:"reported,omitempty"` // as in llm.Request
	// Offers propose attachments as the next versions of documents.
	Offers []document.Offer `json:"offers,omitempty"`
	// SentBy names the owner if they sent the message with their own token, acting as its person.
	SentBy string `json:"sent_by,omitempty"`
	// HostedAsker says that another assistant's model reads the answer, so nothing that is local only may be in it.
	HostedAsker bool `json:"hosted_asker,omitempty"`
	// Resumes is the turn whose held call this input reports on.
	Resumes int64 `json:"resumes,omitempty"`
}

// An Outcome is what is known about an answer besides its text.
type Outcome struct {
	Error fault.Notice `json:"error,omitzero"` // why the turn failed, for the user
	// Reason classifies a failure or a stop for code: one of the Reason constants, or empty.
	Reason  string          `json:"reason,omitempty"`
	Given   []int64         `json:"given,omitempty"` // the sources of this turn
	Cited   []int64         `json:"cited,omitempty"`
	Check   json.RawMessage `json:"check,omitempty"`    // the figure check's report
	Held    int             `json:"held,omitempty"`     // calls that wait for approval
	EndedBy string          `json:"ended_by,omitempty"` // the tool that ended the turn
	CostUSD float64         `json:"cost_usd,omitempty"`
	// Progress is the engine's own record, while the turn runs.
	Progress json.RawMessage `json:"progress,omitempty"`
	// Notices tell the user what was left out, or why a local model answered.
	Notices []string `json:"notices,omitempty"`
	// Compacted says that earlier turns were summarised to make room for this one.
	Compacted bool `json:"compacted,omitempty"`
}

// Why a turn did not get a model's answer.
const (
	ReasonNoModel = "no_model"
	ReasonBudget  = "budget"
	ReasonTimeout = "timeout"
	ReasonPaused  = "paused"
	ReasonModel   = "model"     // the providers failed; trying later may help
	ReasonSetup   = "permanent" // a key, a setting or an agent must be mended first
)

// Ref names the turn in the lineage graph.
func (t Turn) Ref() lineage.Ref { return lineage.Answer.Ref(t.ID) }

// Notices returns what Cabinet itself says beside the answer.
func (t Turn) Notices() []string { return slices.Concat(t.Options.Unread, t.Outcome.Notices) }

// Finished reports whether the turn has reached a final status.
func (t Turn) Finished() bool { return !t.FinishedAt.IsZero() }

const turnColumns = `turns.id, conversation_id, dedupe_key, turns.person_id, cause, reply_to, input, unattended, options, status,
	owner_kind, owner_run, owner_number,
	stop_requested, attempts, turns.prefix, turns.label, answer, outcome, feedback, turns.created_at, finished_at, withdrawn`

func scanTurn(row db.Row) (t Turn, err error) {
	err = row.Scan(&t.ID, &t.ConversationID, &t.Key, &t.PersonID, &t.Cause, &t.ReplyTo, &t.Input, &t.Unattended, db.JSON(&t.Options),
		&t.Status, &t.Owner.Kind, &t.Owner.RunID, &t.Owner.Number,
		&t.StopRequested, &t.Attempts, &t.Prefix, &t.Label, &t.Answer, db.JSON(&t.Outcome), &t.Feedback,
		db.Time(&t.CreatedAt), db.Time(&t.FinishedAt), &t.Withdrawn)
	return t, db.IfNoRows(err, fault.NotFound("There is no such message."))
}

// AddTurn stores an input as a queued turn that is made from the given records, and titles an untitled conversation after it.
func (s *Store) AddTurn(ctx context.Context, tx *db.Tx, t Turn, from ...lineage.Input) (Turn, error) {
	t.Status, t.CreatedAt = Queued, cmp.Or(t.CreatedAt, s.clock.Now())
	err := tx.QueryRow(ctx, `
		INSERT INTO turns (conversation_id, dedupe_key, person_id, cause, reply_to, input, unattended, options, status,
			created_at, owner_kind, owner_run, owner_number, feedback, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, (SELECT label FROM conversations WHERE id = $1))
		RETURNING id, label`,
		t.ConversationID, t.Key, t.PersonID, t.Cause, t.ReplyTo, t.Input, t.Unattended, db.JSON(t.Options), t.Status,
		t.CreatedAt, t.Owner.Kind, t.Owner.RunID, t.Owner.Number, t.Feedback).Scan(&t.ID, &t.Label)
	if err != nil {
		return t, err
	}
	err = s.Link(ctx, tx, &t, t.Label, slices.Concat(from, lineage.Used(Ref(t.ConversationID)))...)
	if err != nil || t.Options.Machine {
		return t, err
	}
	_, err = tx.Exec(ctx, `
		UPDATE conversations SET message_count = message_count + 1, updated_at = $2, title = CASE WHEN title = '' THEN $3 ELSE title END
		WHERE id = $1`, t.ConversationID, t.CreatedAt, titleOf(t.Input))
	return t, err
}

func titleOf(input string) string {
	const longest = 60
	if strings.HasPrefix(input, "/") {
		return ""
	}
	return untrusted.Line(input, longest)
}

// FinishTurn stores a turn's final status, label, answer and outcome.
func (s *Store) FinishTurn(ctx context.Context, tx *db.Tx, t *Turn) error {
	t.FinishedAt = cmp.Or(t.FinishedAt, s.clock.Now())
	t.Options.Images = nil // the transcript has them
	_, err := tx.Exec(ctx, `UPDATE turns SET status = $2, label = $3, answer = $4, outcome = $5, finished_at = $6, options = $7,
		withdrawn = $8 WHERE id = $1`,
		t.ID, t.Status, t.Label, t.Answer, db.JSON(t.Outcome), t.FinishedAt, db.JSON(t.Options), t.Withdrawn)
	if err != nil || t.Answer == "" {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE conversations SET message_count = message_count + 1, updated_at = $2 WHERE id = $1`, t.ConversationID, t.FinishedAt)
	return err
}

// LoadTurn returns a turn whoever may see it.
func (s *Store) LoadTurn(ctx context.Context, q db.Querier, id int64) (Turn, error) {
	return scanTurn(q.QueryRow(ctx, `SELECT `+turnColumns+` FROM turns WHERE id = $1`, id))
}

// LoadTurns returns those of the turns that exist, whoever may see them.
func (s *Store) LoadTurns(ctx context.Context, q db.Querier, ids []int64) ([]Turn, error) {
	list, args := db.In(nil, ids)
	return db.All(ctx, q, scanTurn, `SELECT `+turnColumns+` FROM turns WHERE id IN `+list, args...)
}

// TurnByKey returns the turn that was submitted with a key.
func (s *Store) TurnByKey(ctx context.Context, q db.Querier, key string) (Turn, error) {
	return scanTurn(q.QueryRow(ctx, `SELECT `+turnColumns+` FROM turns WHERE dedupe_key = $1 AND dedupe_key <> ''`, key))
}

// LatestByKey returns the turns whose key is the prefix and a number, and that are the last of their conversations, newest first.
func (s *Store) LatestByKey(ctx context.Context, c access.Clearance, prefix string) ([]Turn, error) {
	return db.All(ctx, s.db, scanTurn, `SELECT `+turnColumns+` FROM turns JOIN conversations ON conversations.id = conversation_id
		WHERE dedupe_key <> '' AND dedupe_key >= $1 AND dedupe_key < $2 AND `+c.SQL("conversations")+` AND `+c.SQL("turns")+`
		AND NOT EXISTS (SELECT 1 FROM turns later WHERE later.conversation_id = turns.conversation_id AND later.id > turns.id)
		ORDER BY turns.id DESC LIMIT 10`, prefix+"0", prefix+"a")
}

// GetTurn returns a turn as the clearance may see it.
func (s *Store) GetTurn(ctx context.Context, c access.Clearance, id int64) (Turn, error) {
	t, err := scanTurn(s.db.QueryRow(ctx, `SELECT `+turnColumns+` FROM turns JOIN conversations ON conversations.id = conversation_id
		WHERE turns.id = $1 AND `+c.SQL("conversations"), id))
	return t.shownTo(c), err
}

// Turns returns up to limit of a conversation's latest turns before the given
// one (0 for no bound), oldest first, as the clearance may see them.
func (s *Store) Turns(ctx context.Context, c access.Clearance, conversationID string, before int64, limit int) ([]Turn, error) {
	turns, err := db.All(ctx, s.db, scanTurn, `SELECT `+turnColumns+` FROM turns JOIN conversations ON conversations.id = conversation_id
		WHERE conversation_id = $1 AND turns.id < $2 AND `+c.SQL("conversations")+` ORDER BY turns.id DESC LIMIT $3`,
		conversationID, cmp.Or(before, 1<<62), limit)
	slices.Reverse(turns)
	for i := range turns {
		turns[i] = turns[i].shownTo(c)
	}
	return turns, err
}

// shownTo withholds an answer that the reader may no longer see.
func (t Turn) shownTo(c access.Clearance) Turn {
	if c.Sees(t.Label) {
		return t
	}
	if t.Answer != "" {
		t.Answer = "This answer drew on material that is no longer shared with you."
	}
	if t.Options.Machine || t.PersonID != c.PersonID {
		t.Input = ""
	}
	t.Withdrawn = true
	t.Outcome, t.Options = Outcome{CostUSD: t.Outcome.CostUSD}, Options{Machine: t.Options.Machine, Channel: t.Options.Channel}
	return t
}

// SetFeedback records "up", "down" or nothing about an answer.
func (s *Store) SetFeedback(ctx context.Context, c access.Clearance, conversationID string, turnID int64, feedback, note string) error {
	changed, err := s.db.Exec(ctx, `UPDATE turns SET feedback = $3, feedback_note = $4 WHERE id = $2
		AND conversation_id = (SELECT id FROM conversations WHERE id = $1 AND `+c.SQL("conversations")+`)`, conversationID, turnID, feedback, note)
	return db.IfUnchanged(changed, err, fault.NotFound("There is no such message."))
}
