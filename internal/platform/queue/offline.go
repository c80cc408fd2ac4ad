package queue

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// What is done to the queue's tables while no Queue runs on them, as in a restore or a move to PostgreSQL.
const (
	// InUseSQL selects whether any replica is connected to a PostgreSQL database.
	InUseSQL = `SELECT EXISTS (SELECT FROM replicas JOIN pg_stat_activity ON application_name = id)`
	// UnfinishedSQL selects, from SQLite, the arguments of InsertSQL for each job that is still to be done.
	UnfinishedSQL = `SELECT kind, json(args), queue, max_attempts FROM river_job WHERE finalized_at IS NULL ORDER BY id`
	// InsertSQL adds a job to PostgreSQL.
	InsertSQL = `INSERT INTO river_job (kind, args, queue, max_attempts) VALUES ($1, $2::text::jsonb, $3, $4)`
)

// Leave adds a job for the next server that starts on the database.
func Leave(ctx context.Context, tx *db.Tx, lane Lane, args Args) error {
	insert := InsertSQL
	if !tx.Postgres() {
		insert = `INSERT INTO river_job (kind, args, queue, max_attempts) VALUES ($1, jsonb($2), $3, $4)`
	}
	_, err := tx.Exec(ctx, insert, args.Kind(), db.JSON(args), string(lane), maxAttempts)
	return err
}
