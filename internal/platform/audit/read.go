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
	// Match narrows the events further, as the reader would get them. List then stops counting one past its page.
	Match func(Event) bool
}

// List returns the matching events, newest first, and how many match in all.
// Those that the clearance does not cover come without summary and details, as do those whose text was erased.
func (l *Log) List(ctx context.Context, c access.Clearance, f Filter) ([]Event, int, error) {
	if c.Level < access.LevelLeadership {
		return nil, 0, fault.Forbidden("The audit log is for leadership.")
	}
	visible := c.SQL("audit_texts")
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

	query := fmt.Sprintf(`
		SELECT `+eventColumns+`,
			CASE WHEN event_id IS NULL THEN 'Withheld' WHEN %[1]s THEN summary ELSE 'Private' END,
			CASE WHEN %[1]s THEN details ELSE '{}' END
		FROM `+eventsWithText+` WHERE %[2]s ORDER BY id DESC`, visible, where)
	if f.Match != nil {
		return l.matching(ctx, f, query, args)
	}

	var total int
	counted := `audit_log`
	if f.Contains != "" {
		counted = eventsWithText
	}
	if err := l.db.QueryRow(ctx, `SELECT COUNT(*) FROM `+counted+` WHERE `+where, args...).Scan(&total); err != nil {
		return nil, 0, fmt.Errorf("count the audit log: %w", err)
	}
	query += fmt.Sprintf(` LIMIT $%d OFFSET $%d`, len(args)+1, len(args)+2)
	events, err := db.All(ctx, l.db, scan, query, append(args, max(f.Limit, 1), f.Offset)...)
	if err != nil {
		return nil, 0, fmt.Errorf("read the audit log: %w", err)
	}
	return events, total, nil
}

// matching reads the query's events until the filter's page is full.
func (l *Log) matching(ctx context.Context, f Filter, query string, args []any) (page []Event, count int, err error) {
	rows, err := l.db.Query(ctx, query, args...)
	if err != nil {
		return nil, 0, fmt.Errorf("read the audit log: %w", err)
	}
	defer rows.Close()
	for count <= f.Offset+f.Limit && rows.Next() {
		e, err := scan(rows)
		if err != nil {
			return nil, 0, err
		}
		if !f.Match(e) {
			continue
		}
		if count >= f.Offset && len(page) < f.Limit {
			page = append(page, e)
		}
		count++
	}
	return page, count, rows.Err()
}

const (
	eventColumns   = `id, at, event_type, session_id, turn_id, actor, label`
	eventsWithText = `audit_log LEFT JOIN audit_texts ON event_id = id`
)

func scan(row db.Row) (e Event, err error) {
	e.Details = map[string]any{}
	err = row.Scan(&e.ID, db.Time(&e.At), &e.Type, &e.ConversationID, &e.TurnID, &e.Actor, &e.Label,
		&e.Summary, db.JSON(&e.Details))
	return e, err
}
