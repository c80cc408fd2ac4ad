package queue

import (
	"context"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
)

const strayCheck = 10 * time.Second

// watchForStrays frees the jobs that are marked as running here but are not.
// River leaves one so when the database fails just as the job starts or ends.
func (q *Queue) watchForStrays(ctx context.Context) {
	ticker := time.NewTicker(strayCheck)
	defer ticker.Stop()
	var suspects []attempt
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var err error
		if suspects, err = q.freeStrays(ctx, suspects); err != nil && ctx.Err() == nil {
			q.log.Warn("cannot look for interrupted jobs", "error", err)
		}
	}
}

type attempt struct {
	job    int64
	number int
	lane   Lane
}

// freeStrays frees the suspects that are still idle, and returns the next ones. An
// attempt must be seen twice, because River records a finished job a moment late.
func (q *Queue) freeStrays(ctx context.Context, suspects []attempt) ([]attempt, error) {
	query, args := `SELECT id, attempt, queue FROM river_job WHERE state = 'running'`, []any{}
	if q.db.Postgres() {
		query, args = query+` AND attempted_by[array_upper(attempted_by, 1)] = $1`, append(args, q.replica)
	}
	idle, err := db.All(ctx, q.db, func(row db.Row) (a attempt, err error) {
		err = row.Scan(&a.job, &a.number, &a.lane)
		return a, err
	}, query, args...)
	idle = slices.DeleteFunc(idle, func(a attempt) bool { _, busy := q.working.Load(a.job); return busy })
	for _, a := range idle {
		if err == nil && slices.Contains(suspects, a) {
			_, err = q.db.Exec(ctx, `UPDATE river_job SET state = 'available', max_attempts = max_attempts + 1 WHERE id = $1 AND attempt = $2 AND state = 'running'`, a.job, a.number)
			q.announce(a.lane)
		}
	}
	return idle, err
}
