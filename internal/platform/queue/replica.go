package queue

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Liveness is judged by the database server's clock and real timers, never by the injected clock.
const (
	beatEvery  = 2 * time.Second
	deadAfter  = 9 * time.Second
	serverTime = `CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)`
)

type duty struct {
	name string
	run  func(context.Context)
	stop func() // nil while another replica has it
}

// Solo runs fn on exactly one replica, until its context ends. When that
// replica dies or stalls, another one takes over.
func (q *Queue) Solo(name string, fn func(ctx context.Context)) {
	q.duties = append(q.duties, &duty{name: name, run: fn})
}

// join makes this process a replica. On SQLite the workspace lock makes it the
// only one, so whatever is marked as running was interrupted.
func (q *Queue) join(ctx context.Context) error {
	if !q.db.Postgres() {
		err := q.db.Write(ctx, func(tx *db.Tx) error {
			_, err := tx.Exec(ctx, `UPDATE river_job SET state = 'available', attempt = attempt - 1 WHERE state = 'running'; DELETE FROM river_leader`)
			return err
		})
		for _, d := range q.duties {
			q.assign(ctx, d, err == nil)
		}
		return err
	}
	if err := q.bus.Relay(ctx, q.db.URL(), q.replica, q.log, &q.running); err != nil {
		return err
	}
	// A killed process leaves no connection behind, so a restart need not wait out its silence.
	_, err := q.db.Exec(ctx, `DELETE FROM replicas WHERE id NOT IN (SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL)`)
	if err == nil {
		err = q.beat(ctx, true)
	}
	if err == nil {
		q.running.Go(func() { q.keepBeating(ctx) })
	}
	return err
}

func (q *Queue) keepBeating(ctx context.Context) {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	lastBeat, steadySince := time.Now(), time.Time{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// After an outage everyone has been silent, so give the others time to speak.
		if time.Since(lastBeat) > 2*beatEvery {
			steadySince = time.Now()
		}
		err := q.beat(ctx, time.Since(steadySince) > 2*beatEvery)
		if err == nil {
			lastBeat = time.Now()
			continue
		}
		if ctx.Err() == nil {
			q.log.Warn("cannot reach the database", "error", err)
		}
		if time.Since(lastBeat) > deadAfter-2*beatEvery {
			for _, d := range q.duties {
				q.assign(ctx, d, false)
			}
		}
	}
}

// beat renews this replica's row, and takes over what dead replicas left.
func (q *Queue) beat(ctx context.Context, judge bool) error {
	limited, cancel := context.WithTimeout(ctx, beatEvery)
	defer cancel()
	_, err := q.db.Exec(limited, `INSERT INTO replicas (id, seen_at) VALUES ($1, `+serverTime+`)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`, q.replica)
	if err == nil && judge {
		err = q.releaseDead(limited)
	}
	for _, d := range q.duties {
		if err != nil {
			break
		}
		var held int64
		held, err = q.db.Exec(limited, `INSERT INTO duties (name, replica_id) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET replica_id = $2
			WHERE duties.replica_id = $2 OR duties.replica_id NOT IN (SELECT id FROM replicas)`, d.name, q.replica)
		if err == nil {
			q.assign(ctx, d, held == 1)
		}
	}
	return err
}

func (q *Queue) releaseDead(ctx context.Context) error {
	// A stalled replica may be in the middle of a transaction, holding locks that its successor needs.
	_, err := q.db.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN replicas ON id = application_name
		WHERE usename = current_user AND seen_at < `+serverTime+` - $1`, deadAfter.Milliseconds())
	if err != nil {
		return err
	}
	return q.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM replicas WHERE seen_at < `+serverTime+` - $1`, deadAfter.Milliseconds()); err != nil {
			return err
		}
		// Each job gets a new row, so that a stalled replica that wakes cannot complete its successor's.
		lanes, err := db.All(ctx, tx, db.Column[Lane], `
			WITH orphans AS (
				DELETE FROM river_job WHERE state = 'running'
				AND attempted_by[array_upper(attempted_by, 1)] NOT IN (SELECT id FROM replicas)
				RETURNING kind, args, queue, max_attempts)
			INSERT INTO river_job (kind, args, queue, max_attempts) SELECT * FROM orphans RETURNING queue`)
		for _, lane := range lanes {
			tx.AfterCommit(func() { q.announce(lane) })
		}
		return err
	})
}

// assign starts or stops a duty. Stopping waits for it to end.
func (q *Queue) assign(ctx context.Context, d *duty, mine bool) {
	switch {
	case mine && d.stop == nil:
		ctx, cancel := context.WithCancel(ctx)
		done := make(chan struct{})
		d.stop = func() { cancel(); <-done }
		q.running.Go(func() { defer close(done); d.run(ctx) })
	case !mine && d.stop != nil:
		d.stop()
		d.stop = nil
	}
}
