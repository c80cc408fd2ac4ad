// Package audit keeps the append-only record of what happened. An event's text is
// held apart from it, so that a deletion can erase the text and leave the event.
// A failure to write the log is reported, and never fails the work that it describes.
package audit

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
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
	Confirmation       = "figure_confirmation"
)

// Types returns the known event types.
func Types() []string {
	return []string{
		ActedAs, Alert, Approval, "auth_login", "auth_logout", "cache_event", ChatTurn, "committee_review", "company_profile_changed",
		Confirmation, "document", "export", "import", IntegrationInbound, "knowledge_retrieval", "memory_extraction", "memory_snapshot", "roster_changed",
		ScheduledAction, "scheduled_action_cancelled", SpecialistConsult, ToolInvocation, "workflow", "workspace_settings_changed",
	}
}

const maxSummary = 300

// LatestSQL selects the time of the newest event, in the schema of any release.
const LatestSQL = `SELECT COALESCE(MAX(at), 0) FROM audit_log`

// TurnFor returns the summary of a turn that no person's words began.
func TurnFor(cause string) string { return "A turn for " + cause }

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
	// Details may copy stored text only if ConversationID and TurnID are set, by which a deletion finds it.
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
func (l *Log) Record(ctx context.Context, e Event) int64 {
	ctx = context.WithoutCancel(ctx)
	id, err := db.Result(ctx, l.db, func(tx *db.Tx) (int64, error) { return l.insert(ctx, tx, e) })
	if err != nil {
		l.complain(err)
		return 0
	}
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
	l.complain(tx.Try(ctx, func() error {
		_, err := l.insert(ctx, tx, e)
		return err
	}))
}

func (l *Log) insert(ctx context.Context, tx *db.Tx, e Event) (id int64, err error) {
	e.Label.Visibility = cmp.Or(e.Label.Visibility, access.Leadership)
	e = attributed(ctx, e)
	err = tx.QueryRow(ctx, `
		INSERT INTO audit_log (at, event_type, session_id, turn_id, actor) VALUES ($1, $2, $3, $4, $5) RETURNING id`,
		l.clock.Now(), e.Type, e.ConversationID, e.TurnID, e.Actor).Scan(&id)
	if err != nil {
		return 0, err
	}
	summary := []rune(Redact(e.Summary))
	summary = summary[:min(len(summary), maxSummary)]
	turn, _ := strconv.ParseInt(e.TurnID, 10, 64) // an event reported through the API may name anything
	byModel := e.Type == SpecialistConsult || e.Type == ToolInvocation || e.Type == Approval || e.Type == Confirmation
	_, err = tx.Exec(ctx, `
		INSERT INTO audit_texts (event_id, conversation_id, turn, by_model, summary, details, label)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		id, e.ConversationID, turn, byModel, string(summary), db.JSON(redactValue(e.Details)), e.Label)
	return id, err
}

func (l *Log) complain(err error) {
	if err != nil {
		l.log.Error("cannot write the audit log", "error", err)
	}
}
