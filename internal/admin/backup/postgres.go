package backup

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
)

// A Table is a PostgreSQL table, saved in the text format of COPY.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

func (t Table) sql() string { return quote(t.Name) + " (" + t.columns() + ")" }

func (t Table) columns() string {
	columns := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		columns[i] = quote(name)
	}
	return strings.Join(columns, ", ")
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// listTables leaves out what migrating makes and what only running processes mean.
const listTables = `
	SELECT c.relname::text, array_agg(a.attname::text ORDER BY a.attnum), 0::bigint
	FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
	WHERE c.relnamespace = current_schema()::text::regnamespace AND c.relkind = 'r'
	AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
	AND c.relname NOT IN ('goose_db_version', 'river_migration', 'river_leader', 'replicas', 'duties')
	GROUP BY c.relname ORDER BY c.relname`

func connect(ctx context.Context, databaseURL string) (*pgx.Conn, error) {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return nil, fault.Unavailable("PostgreSQL cannot be reached. Check DATABASE_URL. %v", err)
	}
	return conn, nil
}

func all[T any](ctx context.Context, tx pgx.Tx, query string, scan pgx.RowToFunc[T]) ([]T, error) {
	rows, _ := tx.Query(ctx, query) // CollectRows reports the error
	return pgx.CollectRows(rows, scan)
}

func (w *writer) addPostgres(ctx context.Context, databaseURL string) error {
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	m := w.manifest
	if m.Schema, err = db.Inspect(ctx, "", databaseURL); err != nil || m.Schema == 0 {
		return err
	}
	m.Database, m.Sequences = "postgres", map[string]int64{}
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if m.Tables, err = all(ctx, tx, listTables, pgx.RowToStructByPos[Table]); err != nil {
			return err
		}
		for i, table := range m.Tables {
			out, err := w.entry(tablesDir+table.Name, 0o600, m.Created)
			if err != nil {
				return err
			}
			copied, err := conn.PgConn().CopyTo(ctx, out, "COPY "+table.sql()+" TO STDOUT")
			if err != nil {
				return fmt.Errorf("copy the table %s: %w", table.Name, err)
			}
			m.Tables[i].Rows = copied.RowsAffected()
		}
		var name string
		var last int64
		rows, _ := tx.Query(ctx, `SELECT sequencename::text, last_value FROM pg_sequences
			WHERE schemaname = current_schema() AND last_value IS NOT NULL AND sequencename NOT LIKE 'goose%'`)
		_, err := pgx.ForEachRow(rows, []any{&name, &last}, func() error { m.Sequences[name] = last; return nil })
		return err
	})
}

// checkIdle refuses a database that a server on any machine is using.
func checkIdle(ctx context.Context, databaseURL string) error {
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var inUse bool
	if err := conn.QueryRow(ctx, queue.InUseSQL).Scan(&inUse); err != nil {
		return err
	} else if inUse {
		return fault.Conflict("A Cabinet server is using the PostgreSQL database. Stop every replica, or set DATABASE_URL to another database.")
	}
	return nil
}

// loadPostgres replaces the rows of every table in one transaction. The schema
// must be the archive's own.
func (a *Archive) loadPostgres(ctx context.Context, databaseURL string) error {
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		return refill(ctx, tx, a.Tables, a.Sequences, func(table Table) error { return a.loadTable(ctx, conn, table) })
	})
}

// refill empties the tables, has load fill each, and sets the sequences.
func refill(ctx context.Context, tx pgx.Tx, tables []Table, sequences map[string]int64, load func(Table) error) error {
	// Foreign keys are taken off while the tables fill, and putting them back checks them.
	keys, err := all(ctx, tx, `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname),
			format('ALTER TABLE %s ADD CONSTRAINT %I %s;', conrelid::regclass, conname, pg_get_constraintdef(oid))
		FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::text::regnamespace`,
		pgx.RowToStructByPos[struct{ Drop, Add string }])
	if err != nil {
		return err
	}
	var before, after strings.Builder
	for _, key := range keys {
		before.WriteString(key.Drop)
		after.WriteString(key.Add)
	}
	for _, table := range tables {
		fmt.Fprintf(&before, "TRUNCATE %[1]s; ALTER TABLE %[1]s DISABLE TRIGGER USER;", quote(table.Name))
		fmt.Fprintf(&after, "ALTER TABLE %s ENABLE TRIGGER USER;", quote(table.Name))
	}
	if _, err := tx.Exec(ctx, before.String()); err != nil {
		return err
	}
	for _, table := range tables {
		if err := load(table); err != nil {
			return fmt.Errorf("load the table %s: %w", table.Name, err)
		}
	}
	if _, err := tx.Exec(ctx, after.String()); err != nil {
		return err
	}
	for name, last := range sequences {
		if _, err := tx.Exec(ctx, `SELECT setval($1::text::regclass, $2)`, quote(name), last); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) loadTable(ctx context.Context, conn *pgx.Conn, table Table) error {
	in, err := a.zip.Open(tablesDir + table.Name)
	if err != nil {
		return err
	}
	defer in.Close()
	copied, err := conn.PgConn().CopyFrom(ctx, in, "COPY "+table.sql()+" FROM STDIN")
	if err == nil && copied.RowsAffected() != table.Rows {
		return fmt.Errorf("it has %d rows, and should have %d", copied.RowsAffected(), table.Rows)
	}
	return err
}
