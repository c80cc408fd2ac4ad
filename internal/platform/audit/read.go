package audit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Filter narrows the log. Its zero fields match everything.
type Filter struct {
	ID                                  int64
	Type, ConversationID, TurnID, Actor string
	Contains                            string // in the summary, in any letter case
	Since, Until                        time.Time
	Limit, Offset                       int
}

// List returns the matching events, newest first, and how many match in all.
// Those that the clearance does not cover come without summary and details.
func (l *Log) List(ctx context.Context, c access.Clearance, f Filter) ([]Event, int, error) {
	if c.Level < access.LevelLeadership {
		return nil, 0, fault.Forbidden("The audit log is for leadership.")
	}
	visible := "(" + c.SQL("audit_log") + " AND NOT " + withheld + ")"
	where, args := "TRUE", []any{}
	add := func(set bool, condition string, value any) {
		if set {
			args = append(args, value)
			where += fmt.Sprintf(" AND "+condition, len(args))
		}
	}
	add(f.ID != 0, "id = $%d", f.ID)
	add(f.Type != "", "event_type = $%d", f.Type)
	add(f.ConversationID != "", "session_id = $%d", f.ConversationID)
	add(f.TurnID != "", "turn_id = $%d", f.TurnID)
	add(f.Actor != "", "actor = $%d", f.Actor)
	add(!f.Since.IsZero(), "at >= $%d", f.Since)
	add(!f.Until.IsZero(), "at <= $%d", f.Until)
	add(f.Contains != "", visible+` AND LOWER(summary) LIKE LOWER($%d) ESCAPE '!'`,
		"%"+strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(f.Contains)+"%")

	var total int
	if err := l.db.QueryRow(ctx, `SELECT COUNT(*) FROM audit_log WHERE `+where, args...).Scan(&total); err != nil {
		return nil, 0, fmt.Errorf("count the audit log: %w", err)
	}
	events, err := db.All(ctx, l.db, scan, fmt.Sprintf(`
		SELECT id, at, event_type, session_id, turn_id, actor, visibility, owner_id,
			CASE WHEN %[1]s THEN summary WHEN `+withheld+` THEN 'Withheld' ELSE 'Private' END, CASE WHEN %[1]s THEN details ELSE '{}' END
		FROM audit_log WHERE %[2]s ORDER BY id DESC LIMIT $%[3]d OFFSET $%[4]d`, visible, where, len(args)+1, len(args)+2),
		append(args, max(f.Limit, 1), f.Offset)...)
	if err != nil {
		return nil, 0, fmt.Errorf("read the audit log: %w", err)
	}
	return events, total, nil
}

const withheld = `EXISTS (SELECT 1 FROM audit_withheld WHERE event_id = audit_log.id)`

// Withhold keeps the summary and details of a conversation's events from every reader: of all, or of those whose text a function picks.
func (l *Log) Withhold(ctx context.Context, tx *db.Tx, conversationID string, pick func(text string) bool) error {
	events, err := db.All(ctx, tx, func(row db.Row) (e Event, err error) {
		err = row.Scan(&e.ID, &e.Summary, db.JSON(&e.Details))
		return e, err
	}, `SELECT id, summary, details FROM audit_log WHERE session_id = $1 AND NOT `+withheld, conversationID)
	for i := 0; i < len(events) && err == nil; i++ {
		if e := events[i]; pick == nil || pick(fmt.Sprintln(e.Summary, e.Details)) {
			_, err = tx.Exec(ctx, `INSERT INTO audit_withheld (event_id) VALUES ($1) ON CONFLICT DO NOTHING`, e.ID)
		}
	}
	return err
}

func scan(row db.Row) (e Event, err error) {
	e.Details = map[string]any{}
	err = row.Scan(&e.ID, db.Time(&e.At), &e.Type, &e.ConversationID, &e.TurnID, &e.Actor, &e.Label.Visibility, &e.Label.OwnerID,
		&e.Summary, db.JSON(&e.Details))
	return e, err
}
