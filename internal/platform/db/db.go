// Package db opens the workspace's database, SQLite or PostgreSQL, and runs one
// dialect of SQL on both: $n parameters, times as Unix milliseconds, and
// Tx.Lock in place of FOR UPDATE.
package db

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A DB is an open, migrated database. Its own Query methods read committed
// data; every change goes through Write.
type DB struct {
	reader *sql.DB
	writer *sql.DB
	path   string // of the SQLite file; empty on PostgreSQL
	url    string // of the PostgreSQL server; empty on SQLite
	name   string
}

func newName() string { return "cabinet-" + rand.Text()[:12] }

// OpenSQLite opens or creates the database file and brings its schema up to date.
func OpenSQLite(ctx context.Context, path string) (*DB, error) {
	d, err := sqlite(path)
	if err != nil {
		return nil, err
	}
	return d.ready(ctx)
}

func sqlite(path string) (*DB, error) {
	// SQLite gives its side files the mode of this one.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, fmt.Errorf("create the database: %w", err)
		}
	}
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(10000)"
	// One connection writes, so writers queue in Go and never meet SQLITE_BUSY.
	writer := pool(sqliteFile(dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=foreign_keys(1)&_pragma=secure_delete(1)&_pragma=wal_autocheckpoint(4000)"+
		fmt.Sprintf("&_pragma=max_page_count(%d)", maxPages)), 1)
	reader := pool(sqliteFile(dsn+"&_pragma=query_only(1)"), 8)
	return &DB{reader: reader, writer: writer, path: path, name: newName()}, nil
}

// OpenPostgres connects to a PostgreSQL database and brings its schema up to date.
func OpenPostgres(ctx context.Context, databaseURL string) (*DB, error) {
	d, err := postgres(databaseURL)
	if err != nil {
		return nil, err
	}
	return d.ready(ctx)
}

func postgres(databaseURL string) (*DB, error) {
	if !strings.HasPrefix(databaseURL, "postgres://") && !strings.HasPrefix(databaseURL, "postgresql://") {
		return nil, errors.New("DATABASE_URL must begin with postgres://; unset it to use the built-in SQLite database")
	}
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("read DATABASE_URL: %w", err)
	}
	d := &DB{url: databaseURL, name: newName()}
	config.RuntimeParams["application_name"], config.ConnectTimeout = d.name, cmp.Or(config.ConnectTimeout, 10*time.Second)
	// Two pools, so that a read made while a transaction is open cannot wait
	// for a connection that only the end of a transaction would free.
	d.writer, d.reader = pool(stdlib.GetConnector(*config), 12), pool(stdlib.GetConnector(*config), 8)
	return d, nil
}

func pool(connector driver.Connector, size int) *sql.DB {
	conns := sql.OpenDB(connector)
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	if size > 1 {
		conns.SetConnMaxIdleTime(time.Minute)
	}
	return conns
}

func (d *DB) ready(ctx context.Context) (*DB, error) {
	if err := d.migrate(ctx, migrationFiles); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Postgres reports whether the database is PostgreSQL.
func (d *DB) Postgres() bool { return d.url != "" }

// URL returns the PostgreSQL address, for work that needs a connection of its own.
func (d *DB) URL() string { return d.url }

// Name tells this process from others. Its PostgreSQL connections bear it as their application_name.
func (d *DB) Name() string { return d.name }

// Writer returns the pool that transactions use, for libraries that open their own.
func (d *DB) Writer() *sql.DB { return d.writer }

// Close closes every connection.
func (d *DB) Close() error {
	return errors.Join(d.reader.Close(), d.writer.Close())
}

// Query runs a statement that returns rows.
func (d *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return d.reader.QueryContext(ctx, query, bind(args)...)
}

// QueryRow runs a statement that returns at most one row.
func (d *DB) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	if !d.Postgres() && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // watching it takes two goroutines, which cost more than SQLite's answer
	}
	return d.reader.QueryRowContext(ctx, query, bind(args)...)
}
