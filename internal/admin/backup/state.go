package backup

import (
	"context"
	"database/sql"

	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A state is what a database, of any release, says about who is let in and what has been done.
type state struct {
	Founded   int64 // when the owner was recorded, which tells workspaces apart
	LastEvent int64 // the time of the newest entry in the audit log
	// Rows holds, for each query of two columns that was asked, its second column by its first.
	Rows map[string]map[string]string
}

const archived = "archived"

var revocables = []db.Revocable{people.TokenRows, effect.GrantRows, deliverable.LinkRows, obligation.FeedRows}

// readState reads the PostgreSQL database at databaseURL or, if that is empty, the SQLite file.
func readState(ctx context.Context, path, databaseURL string) (*state, error) {
	conns, err := db.Attach(path, databaseURL)
	if err != nil {
		return nil, err
	}
	defer conns.Close()
	s := state{Rows: map[string]map[string]string{}}
	err = conns.QueryRowContext(ctx, `SELECT (`+people.FoundedSQL+`), (`+audit.LatestSQL+`)`).Scan(&s.Founded, &s.LastEvent)
	if err != nil {
		return nil, err
	}
	for _, query := range []string{people.RolesSQL, people.IdentitiesSQL, effect.StatusesSQL, outbox.StatusesSQL} {
		if s.Rows[query], err = readPairs(ctx, conns, query); err != nil {
			return nil, err
		}
	}
	for _, kind := range revocables {
		// An older database lacks some of these tables. Without an answer, none of their rows is vouched for.
		s.Rows[kind.List], _ = readPairs(ctx, conns, kind.List)
	}
	return &s, nil
}

func readPairs(ctx context.Context, conns *sql.DB, query string) (map[string]string, error) {
	rows, err := conns.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	pairs := map[string]string{}
	for rows.Next() {
		var key, value string
		if err := rows.Scan(&key, &value); err != nil {
			return nil, err
		}
		pairs[key] = value
	}
	return pairs, rows.Err()
}

// continues reports whether s is a later state of the same workspace.
func (s *state) continues(earlier *state) bool {
	return s != nil && s.Founded == earlier.Founded && s.LastEvent >= earlier.LastEvent
}
