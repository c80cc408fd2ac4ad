package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// rewriteDelay lets one rewrite serve many deletions. A table that was in use is tried again as much later.
	rewriteDelay = time.Hour
	// longestHold is about how long a rewrite keeps anyone waiting. It is real time, whatever the clock.
	longestHold = 20 * time.Millisecond
)

// scrubPostgres notes that every table is to be rewritten, and drops the schemas that backUp
// made, which would carry what was deleted into each later dump of the database.
func (d *DB) scrubPostgres(ctx context.Context) error {
	return d.Write(ctx, func(tx *Tx) error {
		// The update gives the row a new xmin, which is how Rewrite learns of the deletion.
		_, err := tx.Exec(ctx, `INSERT INTO unscrubbed (name)
			SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename <> 'unscrubbed' ORDER BY 1
			ON CONFLICT (name) DO UPDATE SET name = excluded.name`)
		if err != nil {
			return err
		}
		schemas, err := All(ctx, tx, Column[string], `SELECT nspname FROM pg_namespace
			WHERE nspname ~ '^cabinet_backup_[0-9]+$' AND pg_get_userbyid(nspowner) = current_user`)
		for _, schema := range schemas {
			// A dump may be reading it. The deletion is then taken up again later.
			if _, err := tx.tx.ExecContext(ctx, `SET LOCAL lock_timeout = '2s'; DROP SCHEMA `+schema+` CASCADE`); err != nil {
				return fmt.Errorf("drop %s: %w", schema, err)
			}
		}
		return err
	})
}

// Rewrite gives new files to the PostgreSQL tables that Scrub noted an hour ago. Call it every minute or so.
//
// A plain VACUUM only marks a deleted row's space as free. VACUUM FULL leaves the row behind with the
// old file, but locks the table meanwhile. So it is cancelled as soon as anyone waits, and tried again later.
func (d *DB) Rewrite(ctx context.Context, now time.Time) error {
	later := now.Add(rewriteDelay)
	_, err := d.Exec(ctx, `UPDATE unscrubbed SET due_at = $1
		WHERE name IN (SELECT name FROM unscrubbed WHERE due_at = 0 FOR UPDATE SKIP LOCKED)`, later)
	for done := true; done && err == nil; {
		var table, version string
		// A row that some snapshot can still see would be copied to the new file, so older ones must have ended.
		err = d.writer.QueryRowContext(ctx, `UPDATE unscrubbed SET due_at = $2 WHERE name = (
				SELECT name FROM unscrubbed u WHERE due_at BETWEEN 1 AND $1 AND NOT EXISTS (SELECT 1 FROM pg_stat_activity
					WHERE (datname = current_database() OR datname IS NULL) AND age(backend_xmin) >= age(u.xmin))
				LIMIT 1 FOR UPDATE SKIP LOCKED
			) RETURNING name, CAST(xmin AS TEXT)`, now.UnixMilli(), later.UnixMilli()).Scan(&table, &version)
		if err != nil {
			return IfNoRows(err, nil)
		}
		done, err = d.rewrite(ctx, pgx.Identifier{table}.Sanitize())
		if done {
			_, err = d.Exec(ctx, `DELETE FROM unscrubbed WHERE name = $1 AND CAST(xmin AS TEXT) = $2`, table, version)
		}
	}
	return err
}

// rewrite reports whether the table got a new file, or has none since a migration dropped it.
func (d *DB) rewrite(ctx context.Context, table string) (bool, error) {
	ctx, stopping := context.WithoutCancel(ctx), ctx // the server would go on with a statement whose client has left
	conn, err := d.writer.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	var backend int64
	var before, after sql.NullInt64
	const file = `SELECT pg_backend_pid(), CAST(pg_relation_filenode(to_regclass($1)) AS BIGINT)`
	if err := conn.QueryRowContext(ctx, file, table).Scan(&backend, &before); err != nil || !before.Valid {
		return err == nil, err
	}
	// The watcher has its connection before the lock is taken, since those who wait may use up the pool.
	watcher, err := d.reader.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer watcher.Close()
	ended := make(chan error, 1)
	go func() {
		// ANALYZE replaces the values that the planner has sampled.
		_, err := conn.ExecContext(ctx, `VACUUM (FULL, ANALYZE, SKIP_LOCKED) `+table)
		ended <- err
	}()
	for gaveWay := false; ; {
		select {
		case err := <-ended:
			if gaveWay {
				return false, nil
			}
			err = errors.Join(err, conn.QueryRowContext(ctx, file, table).Scan(&backend, &after))
			return err == nil && after != before, err
		case <-time.After(longestHold):
			// If this fails, the server has gone or the next try does it.
			err := watcher.QueryRowContext(ctx, `SELECT pg_cancel_backend($1) WHERE $2
				OR EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND $1 = ANY (pg_blocking_pids(pid)))`,
				backend, stopping.Err() != nil).Scan(new(bool))
			gaveWay = gaveWay || err == nil
		}
	}
}
