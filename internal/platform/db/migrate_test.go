package db_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a statement on a database without migrating it, and scans the row that it returns.
func run(t *testing.T, path, url, statement string) (value string) {
	t.Helper()
	conns, err := db.Attach(path, url)
	check(t, err)
	defer conns.Close()
	check(t, conns.QueryRow(statement).Scan(&value))
	return value
}

const addDuty = `INSERT INTO duties VALUES ('old', '') RETURNING name`

func TestSQLiteIsBackedUpBeforeAMigration(t *testing.T) {
	dir := t.TempDir()
	path, backup := filepath.Join(dir, "cabinet.db"), filepath.Join(dir, "backups", "schema-1.db")
	check(t, db.CreateSQLite(t.Context(), path, 1))
	run(t, path, "", addDuty)
	d, err := db.OpenSQLite(t.Context(), path)
	check(t, err)
	check(t, d.Close())
	for file, want := range map[string]int64{path: db.LatestVersion(), backup: 1} {
		if version, err := db.Inspect(t.Context(), file, ""); version != want || run(t, file, "", `SELECT name FROM duties`) != "old" {
			t.Errorf("%s is at version %d (%v), want %d with its row", file, version, err, want)
		}
	}
}

func TestReplicasThatStartTogetherMigrateOnceAfterABackup(t *testing.T) {
	for _, from := range []int64{0, 1} {
		url := dbtest.PostgresURL(t)
		if from > 0 {
			check(t, db.CreatePostgres(t.Context(), url, from))
			run(t, "", url, addDuty)
		}
		var starts errgroup.Group
		for range 4 {
			starts.Go(func() error {
				d, err := db.OpenPostgres(t.Context(), url)
				if err != nil {
					return err
				}
				return d.Close()
			})
		}
		check(t, starts.Wait())
		if repeats := run(t, "", url, `SELECT COUNT(*) - COUNT(DISTINCT version_id) FROM goose_db_version`); repeats != "0" {
			t.Errorf("%s migrations ran twice", repeats)
		}
		if from > 0 && run(t, "", url, `SELECT name FROM cabinet_backup_1.duties`) != "old" {
			t.Error("the backup lacks the row")
		}
	}
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	const future = `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE) RETURNING version_id`
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "cabinet.db")
		check(t, db.CreateSQLite(t.Context(), path, 1))
		run(t, path, "", future)
		before, _ := os.ReadFile(path)
		_, err := db.OpenSQLite(t.Context(), path)
		if after, _ := os.ReadFile(path); !errors.Is(err, db.ErrNewer) || !bytes.Equal(before, after) {
			t.Errorf("error %v; unchanged: %t", err, bytes.Equal(before, after))
		}
	})
	t.Run("postgres", func(t *testing.T) {
		url := dbtest.PostgresURL(t)
		check(t, db.CreatePostgres(t.Context(), url, 1))
		run(t, "", url, future)
		if _, err := db.OpenPostgres(t.Context(), url); !errors.Is(err, db.ErrNewer) || run(t, "", url, `SELECT to_regclass('people') IS NULL`) != "true" {
			t.Errorf("error %v, or the schema changed", err)
		}
	})
}
