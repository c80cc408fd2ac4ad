package db

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"net/url"
	"path/filepath"

	"github.com/cabinet/cabinet/internal/platform/disk"
)

// Attach connects to a database that exists, without migrating it: the PostgreSQL
// one at databaseURL or, if that is empty, the SQLite file at path.
func Attach(path, databaseURL string) (*sql.DB, error) {
	if databaseURL != "" {
		return sql.Open("pgx", databaseURL)
	}
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=rw&_pragma=busy_timeout(10000)"
	conns, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	if _, err := conns.Exec(`PRAGMA schema_version`); !disk.Full(err) {
		return conns, nil
	}
	// The first reader makes a side file, for which there is no room. A sole reader needs none.
	_ = conns.Close()
	return sql.Open("sqlite", dsn+"&_pragma=locking_mode(EXCLUSIVE)")
}

// Inspect returns the schema version of the database that Attach would connect
// to, 0 if it is empty, after checking a SQLite file for damage. It changes nothing.
func Inspect(ctx context.Context, path, databaseURL string) (int64, error) {
	conns, err := Attach(path, databaseURL)
	if err != nil {
		return 0, err
	}
	defer conns.Close()
	if databaseURL == "" {
		var verdict string
		if err := conns.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
			return 0, fmt.Errorf("the database cannot be read: %w", err)
		} else if verdict != "ok" {
			return 0, fmt.Errorf("the database is damaged: %s", verdict)
		}
	}
	return (&DB{writer: conns, url: databaseURL}).version(ctx, math.MaxInt64)
}
