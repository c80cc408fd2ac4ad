// Package effect is the ledger of tool calls that change something or wait for
// approval. What users are told was done comes from here, never from a model.
package effect

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// A Status is where an effect stands.
type Status string

// The statuses.
const (
	Held     Status = "held"
	Approved Status = "approved" // and about to run
	Rejected Status = "rejected"
	Expired  Status = "expired"
	Running  Status = "running"
	Done     Status = "done"
	Failed   Status = "failed"
	Unknown  Status = "unknown" // it started, and then the process died
)

// An Effect is one tool call, stored exactly.
type Effect struct {
	ID             int64
	CallID         string
	ConversationID string // the root conversation
	TurnID         int64  // its turn
	Agent          string
	PersonID       int64 // for whom the call was made
	Tool           string
	Input          json.RawMessage
	Summary        string // what will happen
	Reason         string // why it needs approval
	Grant          string // what "always" would allow
	Status         Status
	CreatedAt      time.Time
	ExpiresAt      time.Time
	Label          access.Label // of the prompt that led to it
	// From is what its input was made from. It is for Add, and is not read back.
	From []lineage.Input
}

// Headline returns the first line of the summary. Any others give details.
func (e Effect) Headline() string {
	line, _, _ := strings.Cut(e.Summary, "\n")
	return strings.TrimSuffix(line, ":")
}

// A Ledger keeps effects and standing approvals.
type Ledger struct {
	db    *db.DB
	clock clockwork.Clock
	graph *lineage.Graph
}

// NewLedger returns the ledger.
func NewLedger(d *db.DB, clock clockwork.Clock, graph *lineage.Graph) *Ledger {
	l := &Ledger{db: d, clock: clock, graph: graph}
	graph.Handle(lineage.Approval, lineage.Handler{Describe: l.describe, Relabel: rows.Relabel, Erase: erase})
	return l
}

const selectEffects = `SELECT id, call_id, conversation_id, turn_id, agent, person_id, tool, input, summary, reason, grant_scope,
	status, created_at, expires_at, label FROM effects WHERE `

func scan(row db.Row) (e Effect, err error) {
	err = row.Scan(&e.ID, &e.CallID, &e.ConversationID, &e.TurnID, &e.Agent, &e.PersonID, &e.Tool, db.JSON(&e.Input), &e.Summary, &e.Reason,
		&e.Grant, &e.Status, db.Time(&e.CreatedAt), db.Time(&e.ExpiresAt), &e.Label)
	return e, db.IfNoRows(err, fault.NotFound("There is no such request."))
}

// Add records an effect and fills in its id.
func (l *Ledger) Add(ctx context.Context, tx *db.Tx, e *Effect) error {
	e.CreatedAt = l.clock.Now()
	err := tx.QueryRow(ctx, `
		INSERT INTO effects (call_id, conversation_id, turn_id, agent, person_id, tool, input, summary, reason, grant_scope,
			status, created_at, expires_at, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) RETURNING id`,
		e.CallID, e.ConversationID, e.TurnID, e.Agent, e.PersonID, e.Tool, string(e.Input), e.Summary, e.Reason, e.Grant,
		e.Status, e.CreatedAt, e.ExpiresAt, e.Label).Scan(&e.ID)
	if err != nil {
		return err
	}
	return l.link(ctx, tx, e)
}

// Move changes an effect's status, and reports false if it no longer had the expected one.
func (l *Ledger) Move(ctx context.Context, tx *db.Tx, id int64, from, to Status) (bool, error) {
	changed, err := tx.Exec(ctx, `UPDATE effects SET status = $3 WHERE id = $1 AND status = $2`, id, from, to)
	return changed == 1, err
}

// Decide moves a held effect to the status that a person chose, and reports false if it was already decided.
func (l *Ledger) Decide(ctx context.Context, tx *db.Tx, id, personID int64, to Status) (bool, error) {
	changed, err := tx.Exec(ctx, `UPDATE effects SET status = $2, decided_by = $3
		WHERE id = $1 AND status = 'held' AND (expires_at = 0 OR expires_at > $4)`, id, to, personID, l.clock.Now())
	return changed == 1, err
}

// Load returns an effect whoever may see it.
func (l *Ledger) Load(ctx context.Context, q db.Querier, id int64) (Effect, error) {
	return scan(q.QueryRow(ctx, selectEffects+`id = $1`, id))
}

// ByCall returns the effect of a tool call.
func (l *Ledger) ByCall(ctx context.Context, q db.Querier, callID string) (Effect, error) {
	return scan(q.QueryRow(ctx, selectEffects+`call_id = $1`, callID))
}

// Unsettled counts a conversation's calls whose approval has not yet led to a result.
func (l *Ledger) Unsettled(ctx context.Context, q db.Querier, conversationID string) (n int, err error) {
	err = q.QueryRow(ctx, `SELECT COUNT(*) FROM effects WHERE conversation_id = $1 AND reason <> '' AND status IN ('held', 'approved', 'running')`,
		conversationID).Scan(&n)
	return n, err
}

// Expiring returns the held effects that expire first.
func (l *Ledger) Expiring(ctx context.Context, limit int) ([]Effect, error) {
	return db.All(ctx, l.db, scan, selectEffects+`status = 'held' AND expires_at > 0 ORDER BY expires_at LIMIT $1`, limit)
}

// Get returns an effect that the clearance may see.
func (l *Ledger) Get(ctx context.Context, c access.Clearance, id int64) (Effect, error) {
	return scan(l.db.QueryRow(ctx, selectEffects+`id = $1 AND `+c.SQL("effects"), id))
}

// Approvals returns the latest calls that needed approval, oldest first: all of them, or only those still held.
func (l *Ledger) Approvals(ctx context.Context, c access.Clearance, heldOnly bool) ([]Effect, error) {
	which := `reason <> ''`
	if heldOnly {
		which = `status = 'held'`
	}
	return db.All(ctx, l.db, scan, `SELECT * FROM (`+selectEffects+which+` AND `+c.SQL("effects")+
		` ORDER BY id DESC LIMIT 500) latest ORDER BY id`)
}

// OfTurns returns the effects of a conversation's turns from first to last, in order.
func (l *Ledger) OfTurns(ctx context.Context, c access.Clearance, conversationID string, first, last int64) ([]Effect, error) {
	return db.All(ctx, l.db, scan, selectEffects+`conversation_id = $1 AND turn_id BETWEEN $2 AND $3 AND `+c.SQL("effects")+
		` ORDER BY id`, conversationID, first, last)
}

// Since returns the effects of a conversation's turns from the given one on, whoever may see them.
func (l *Ledger) Since(ctx context.Context, conversationID string, turnID int64) ([]Effect, error) {
	return db.All(ctx, l.db, scan, selectEffects+`conversation_id = $1 AND turn_id >= $2 ORDER BY id`, conversationID, turnID)
}

// Abandon marks as unknown the calls that a turn had started and will never finish.
func (l *Ledger) Abandon(ctx context.Context, tx *db.Tx, conversationID string, turnID int64) error {
	_, err := tx.Exec(ctx, `UPDATE effects SET status = 'unknown' WHERE conversation_id = $1 AND turn_id = $2 AND status = 'running' AND reason = ''`,
		conversationID, turnID)
	return err
}

// CountHeld counts everyone's calls that wait for approval.
func (l *Ledger) CountHeld(ctx context.Context) (n uint64, err error) {
	err = l.db.QueryRow(ctx, `SELECT COUNT(*) FROM effects WHERE status = 'held'`).Scan(&n)
	return n, err
}
