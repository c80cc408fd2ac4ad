package backup

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/people"
)

// CopyToPostgres copies a workspace's SQLite database, which no server may be
// using, into a PostgreSQL database without data. It copies all or nothing, and
// returns the number of rows.
func CopyToPostgres(ctx context.Context, home, databaseURL string) (rows int64, err error) {
	path := filepath.Join(home, sqliteName)
	if _, err := os.Stat(path); err != nil {
		return 0, fault.NotFound("The workspace %s has no SQLite database to copy.", home)
	}
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	from, err := db.OpenSQLite(ctx, path)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	if err := checkUnused(ctx, conn); err != nil {
		return 0, err
	}
	if err := db.CreatePostgres(ctx, databaseURL, db.LatestVersion()); err != nil {
		return 0, err
	}
	// An id that was used and deleted must not come back.
	sequences, err := db.Pairs[string, int64](ctx, from, `SELECT name || '_id_seq', seq FROM sqlite_sequence
		WHERE seq > 0 AND name NOT LIKE 'river%' AND name NOT LIKE 'goose%'`)
	if err != nil {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		tables, err := all(ctx, tx, listTables, pgx.RowToStructByPos[Table])
		if err != nil {
			return err
		}
		tables = slices.DeleteFunc(tables, func(t Table) bool { return strings.HasPrefix(t.Name, "river_") })
		err = refill(ctx, tx, tables, sequences, func(table Table) error {
			copied, err := copyTable(ctx, from, tx, table)
			rows += copied
			return err
		})
		if err != nil {
			return err
		}
		return copyJobs(ctx, from, tx)
	})
	return rows, err
}

// checkUnused refuses a database in which a Cabinet has run, since each makes an owner when it starts.
func checkUnused(ctx context.Context, conn *pgx.Conn) error {
	var used bool
	err := conn.QueryRow(ctx, `SELECT to_regclass('people') IS NOT NULL`).Scan(&used)
	if err == nil && used {
		err = conn.QueryRow(ctx, `SELECT (`+people.FoundedSQL+`) <> 0`).Scan(&used)
	}
	if err == nil && used {
		return fault.Conflict("The PostgreSQL database already holds a workspace. Create an empty one, and name that.")
	}
	return err
}

func copyTable(ctx context.Context, from *db.DB, to pgx.Tx, table Table) (int64, error) {
	rows, err := from.Query(ctx, `SELECT `+table.columns()+` FROM `+quote(table.Name))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	values := make([]any, len(types))
	for i, column := range types {
		switch column.DatabaseTypeName() {
		case "BOOLEAN":
			values[i] = new(sql.NullBool)
		case "TEXT":
			values[i] = new(sql.NullString)
		case "BLOB":
			values[i] = new(sql.Null[[]byte])
		case "DOUBLE PRECISION", "REAL":
			values[i] = new(sql.NullFloat64)
		default:
			values[i] = new(sql.NullInt64)
		}
	}
	return to.CopyFrom(ctx, pgx.Identifier{table.Name}, table.Columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return values, rows.Scan(values...)
	}))
}

// copyJobs queues the unfinished jobs afresh, since River's tables differ between the databases.
func copyJobs(ctx context.Context, from *db.DB, to pgx.Tx) error {
	_, err := db.All(ctx, from, func(row db.Row) (kind string, err error) {
		var args, lane string
		var attempts int
		if err = row.Scan(&kind, &args, &lane, &attempts); err == nil {
			_, err = to.Exec(ctx, queue.InsertSQL, kind, args, lane, attempts)
		}
		return kind, err
	}, queue.UnfinishedSQL)
	return err
}
