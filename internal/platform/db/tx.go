package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// A Tx is an open write transaction. On SQLite it is the only one, so it must
// not wait for the network or call Write again.
type Tx struct {
	tx        *sql.Tx
	db        *DB
	closing   []func() error
	committed []func()
}

// Write runs fn in a transaction, and returns once the commit is on disk.
func (d *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A cancelled context would make database/sql discard the connection, and
	// with it the prepared statements. Transactions are short, so they finish.
	sqlTx, err := d.writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // a no-op after Commit, and fn's error matters more
	tx := &Tx{tx: sqlTx, db: d}
	if err := fn(tx); err != nil {
		return err
	}
	for _, fn := range tx.closing {
		if err := fn(); err != nil {
			return err
		}
	}
	if err := sqlTx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	for _, fn := range tx.committed {
		fn()
	}
	return nil
}

// Try runs fn and, if it fails, undoes what it did and lets the transaction go on.
func (t *Tx) Try(ctx context.Context, fn func() error) error {
	closing, committed := t.closing, t.committed
	if _, err := t.Exec(ctx, `SAVEPOINT try`); err != nil {
		return err
	}
	failure := fn()
	if failure != nil {
		t.closing, t.committed = closing, committed
		if _, err := t.Exec(ctx, `ROLLBACK TO SAVEPOINT try`); err != nil {
			return errors.Join(failure, err)
		}
	}
	_, err := t.Exec(ctx, `RELEASE SAVEPOINT try`)
	return errors.Join(failure, err)
}

// Exec runs one statement in a transaction of its own and returns the number of rows changed.
func (d *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = d.Write(ctx, func(tx *Tx) error {
		changed, err = tx.Exec(ctx, query, args...)
		return err
	})
	return changed, err
}

// BeforeCommit runs fn as the transaction's last step. A lock taken there is
// held only for the commit, and cannot be part of a deadlock.
func (t *Tx) BeforeCommit(fn func() error) { t.closing = append(t.closing, fn) }

// AfterCommit runs fn once the transaction has committed, and never if it rolls back.
func (t *Tx) AfterCommit(fn func()) { t.committed = append(t.committed, fn) }

// Lock holds the named lock until the transaction ends. SQLite needs none,
// since it runs one transaction at a time.
func (t *Tx) Lock(ctx context.Context, name string) error {
	if !t.db.Postgres() {
		return nil
	}
	_, err := t.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, name)
	return err
}

// Postgres reports whether the database is PostgreSQL.
func (t *Tx) Postgres() bool { return t.db.Postgres() }

// SQL returns the underlying transaction, for libraries that join it.
func (t *Tx) SQL() *sql.Tx { return t.tx }

// Exec runs a statement and returns the number of rows changed.
func (t *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(t.context(ctx), query, bind(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Query runs a statement that returns rows. Close them before the next statement.
func (t *Tx) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return t.tx.QueryContext(t.context(ctx), query, bind(args)...)
}

// QueryRow runs a statement that returns at most one row.
func (t *Tx) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.context(ctx), query, bind(args)...)
}

// context lets a wait for one of PostgreSQL's locks be cancelled. SQLite has none to wait for.
func (t *Tx) context(ctx context.Context) context.Context {
	if t.Postgres() {
		return ctx
	}
	return context.WithoutCancel(ctx)
}
