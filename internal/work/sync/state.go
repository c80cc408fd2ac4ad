package sync

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// A state is how a source's runs have gone.
type state struct {
	place, setup         string // as of the last run
	asked, answered      int64  // counts of the requests for a run
	running              bool
	ran, succeeded, next time.Time
	failures             int // in a row
	problem              fault.Notice
	outcome              Outcome
}

func (st state) isAskedFor() bool { return st.asked > st.answered }

// due returns when the source is to run. The zero time means now.
func (st state) due(src source) time.Time {
	if st.isAskedFor() || st.running || st.setup != src.setup() {
		return time.Time{}
	}
	return st.next
}

const selectState = `
	SELECT place, setup, asked, answered, running, ran_at, succeeded_at, next_at, failures, problem, outcome
	FROM sync_sources WHERE name = $1`

func (s *Service) stateOf(ctx context.Context, name string) (state, error) {
	return scanState(s.DB.QueryRow(ctx, selectState, name))
}

func scanState(row db.Row) (st state, err error) {
	err = row.Scan(
		&st.place, &st.setup, &st.asked, &st.answered, &st.running, db.Time(&st.ran), db.Time(&st.succeeded),
		db.Time(&st.next), &st.failures, &st.problem, db.JSON(&st.outcome))
	return st, db.IfNoRows(err, nil)
}

// ask records a request for a run, and returns its number.
func (s *Service) ask(ctx context.Context, name string) (request int64, err error) {
	err = s.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.QueryRow(ctx, `
			INSERT INTO sync_sources (name, asked) VALUES ($1, 1)
			ON CONFLICT (name) DO UPDATE SET asked = sync_sources.asked + 1 RETURNING asked`, name).Scan(&request)
	})
	s.announce()
	return request, err
}

// begin records that a run has started. A source that now points elsewhere starts afresh.
func (s *Service) begin(ctx context.Context, src source, st *state) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if st.place != src.place() {
			st.succeeded = time.Time{}
			if _, err := tx.Exec(ctx, `DELETE FROM sync_memos WHERE source = $1`, src.name); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `
			INSERT INTO sync_sources (name, place, running) VALUES ($1, $2, TRUE)
			ON CONFLICT (name) DO UPDATE SET place = $2, running = TRUE, succeeded_at = $3`,
			src.name, src.place(), st.succeeded)
		return err
	})
}

func (s *Service) finish(ctx context.Context, name string, st state) error {
	_, err := s.DB.Exec(ctx, `
		UPDATE sync_sources SET running = FALSE, setup = $2, answered = $3, ran_at = $4, succeeded_at = $5, next_at = $6,
			failures = $7, problem = $8, outcome = $9
		WHERE name = $1`,
		name, st.setup, st.answered, st.ran, st.succeeded, st.next, st.failures, st.problem, db.JSON(st.outcome))
	return err
}

// forget drops what a removed source kept for itself. The records of its files stay.
func (s *Service) forget(ctx context.Context, name string) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM sync_memos WHERE source = $1`, name); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM sync_sources WHERE name = $1`, name)
		return err
	})
}

// Memo returns the records that a source keeps for itself. The caller checks Status.Label before showing any.
func (s *Service) Memo(name string) feed.Memo { return memo{db: s.DB, source: name} }

type memo struct {
	db     *db.DB
	source string
}

func (m memo) All(ctx context.Context) (map[string]string, error) {
	records := map[string]string{}
	_, err := db.All(ctx, m.db, func(row db.Row) (struct{}, error) {
		var key, value string
		err := row.Scan(&key, &value)
		records[key] = value
		return struct{}{}, err
	}, `SELECT name, content FROM sync_memos WHERE source = $1`, m.source)
	return records, err
}

func (m memo) Save(ctx context.Context, records map[string]string) error {
	return m.db.Write(ctx, func(tx *db.Tx) (err error) {
		for key, value := range records {
			if value == "" {
				_, err = tx.Exec(ctx, `DELETE FROM sync_memos WHERE source = $1 AND name = $2`, m.source, key)
			} else {
				_, err = tx.Exec(ctx, `
					INSERT INTO sync_memos (source, name, content) VALUES ($1, $2, $3)
					ON CONFLICT (source, name) DO UPDATE SET content = $3`, m.source, key, value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
