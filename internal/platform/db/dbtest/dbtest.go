// Package dbtest gives tests a real, migrated database of their own.
package dbtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Each runs the test on SQLite and then on PostgreSQL.
func Each(t *testing.T, test func(t *testing.T, d *db.DB)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns a database in a temporary folder.
func SQLite(t testing.TB) *db.DB {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cabinet.db")
	Create(t, path)
	d, err := db.OpenSQLite(t.Context(), path)
	return closeLater(t, d, err)
}

// Create writes an empty, migrated SQLite database. Migrating takes longer than most tests, so it is done once.
func Create(t testing.TB, path string) {
	t.Helper()
	empty, err := migrated()
	if err == nil {
		err = os.WriteFile(path, empty, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "cabinet-test")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "cabinet.db")
	d, err := db.OpenSQLite(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if err := d.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// Postgres returns a new PostgreSQL database, or skips the test.
func Postgres(t testing.TB) *db.DB {
	t.Helper()
	d, err := db.OpenPostgres(t.Context(), PostgresURL(t))
	return closeLater(t, d, err)
}

// PostgresURL creates an empty database on the server that CABINET_TEST_POSTGRES
// names and returns its address, or skips the test.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("CABINET_TEST_POSTGRES")
	if server == "" {
		t.Skip("needs PostgreSQL: set CABINET_TEST_POSTGRES to the URL of a server where tests may create databases")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("CABINET_TEST_POSTGRES: %v", err)
	}
	admin, err := sql.Open("pgx", server)
	if err != nil {
		t.Fatal(err)
	}
	name := "cabinet_test_" + strings.ToLower(rand.Text())
	if _, err := admin.ExecContext(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer admin.Close()
		if _, err := admin.ExecContext(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	address.Path = "/" + name
	return address.String()
}

func closeLater(t testing.TB, d *db.DB, err error) *db.DB {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}
