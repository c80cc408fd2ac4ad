// Package audit keeps the append-only record of what happened. A failure to
// write it is logged and never fails the work that it describes.
package audit

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
)

// The event types that Cabinet's core records. Features add their own.
const (
	ChatTurn           = "chat_turn"
	SpecialistConsult  = "specialist_consult"
	ToolInvocation     = "tool_invocation"
	ScheduledAction    = "scheduled_action"
	Alert              = "alert"
	IntegrationInbound = "integration_inbound"
	Approval           = "approval"
)

// Types returns the known event types.
func Types() []string {
	return []string{
		Alert, Approval, "auth_login", "auth_logout", "cache_event", ChatTurn, "committee_review", "company_profile_changed", "document",
		"export", "import", IntegrationInbound, "knowledge_retrieval", "memory_extraction", "memory_snapshot", "roster_changed",
		ScheduledAction, "scheduled_action_cancelled", SpecialistConsult, ToolInvocation, "workflow", "workspace_settings_changed",
	}
}

const maxSummary = 300

// An Event is one line of the log. Leadership sees that it happened; Summary
// and Details are for those whom Label allows.
type Event struct {
	ID             int64
	At             time.Time
	Type           string
	ConversationID string
	TurnID         string
	Actor          string
	Summary        string
	// Details must not copy stored text, which could then never be deleted.
	Details map[string]any
	Label   access.Label // empty means leadership
}

// A Log is the audit log.
type Log struct {
	db    *db.DB
	clock clockwork.Clock
	log   *slog.Logger
}

// New returns the audit log.
func New(d *db.DB, clock clockwork.Clock, log *slog.Logger) *Log { return &Log{d, clock, log} }

// Record appends an event in a transaction of its own, and returns its id or 0.
func (l *Log) Record(ctx context.Context, e Event) (id int64) {
	ctx = context.WithoutCancel(ctx)
	l.complain(l.db.WriteUnsynced(ctx, func(tx *db.Tx) (err error) {
		id, err = l.insert(ctx, tx, e)
		return err
	}))
	return id
}

// RecordTx appends an event together with the change that it describes.
func (l *Log) RecordTx(ctx context.Context, tx *db.Tx, e Event) {
	if !tx.Postgres() {
		_, err := l.insert(ctx, tx, e)
		l.complain(err)
		return
	}
	// On PostgreSQL a failed statement would otherwise doom the whole transaction.
	_, err := tx.Exec(ctx, `SAVEPOINT audit`)
	if err == nil {
		if _, err = l.insert(ctx, tx, e); err != nil {
			_, _ = tx.Exec(ctx, `ROLLBACK TO audit`) // if this fails too, so does the commit
		}
	}
	l.complain(err)
}

func (l *Log) insert(ctx context.Context, tx *db.Tx, e Event) (id int64, err error) {
	if e.Label.Visibility == "" {
		e.Label.Visibility = access.Leadership
	}
	summary := []rune(Redact(e.Summary))
	err = tx.QueryRow(ctx, `
		INSERT INTO audit_log (at, event_type, session_id, turn_id, actor, summary, details, visibility, owner_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
		l.clock.Now(), e.Type, e.ConversationID, e.TurnID, e.Actor, string(summary[:min(len(summary), maxSummary)]),
		db.JSON(redactValue(e.Details)), e.Label.Visibility, e.Label.OwnerID).Scan(&id)
	return id, err
}

func (l *Log) complain(err error) {
	if err != nil {
		l.log.Error("cannot write the audit log", "error", err)
	}
}
