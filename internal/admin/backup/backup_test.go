package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachDatabase(t *testing.T, test func(t *testing.T, fresh func() Workspace)) {
	t.Run("sqlite", func(t *testing.T) { test(t, func() Workspace { return Workspace{Home: t.TempDir()} }) })
	t.Run("postgres", func(t *testing.T) {
		test(t, func() Workspace { return Workspace{t.TempDir(), dbtest.PostgresURL(t)} })
	})
}

func (w Workspace) open(t *testing.T) *db.DB {
	if w.DatabaseURL != "" {
		return must(db.OpenPostgres(t.Context(), w.DatabaseURL))
	}
	return must(db.OpenSQLite(t.Context(), filepath.Join(w.Home, sqliteName)))
}

func (w Workspace) write(t *testing.T, name, text string) {
	path := filepath.Join(w.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func (w Workspace) restore(t *testing.T, archive string, force bool) (string, error) {
	a, err := Open(archive)
	if err != nil {
		return "", err
	}
	defer a.Close()
	return a.Restore(t.Context(), w.Home, []string{"DATABASE_URL=" + w.DatabaseURL}, force, time.Now())
}

// record adds a row to two tables in one transaction.
func record(ctx context.Context, d *db.DB, text string) error {
	return d.Write(ctx, func(tx *db.Tx) error {
		_, first := tx.Exec(ctx, `INSERT INTO audit_log (at, event_type, session_id, turn_id, actor, summary, details, visibility, owner_id)
			VALUES (1, 'chat_turn', '', '', '', $1, '{}', 'team', 0)`, text)
		_, second := tx.Exec(ctx, `INSERT INTO sources (digest, kind, origin, version, title, location, url, body, data, dated_at, tainted, visibility, owner_id)
			VALUES ($1, 'web', '', 0, '', '', '', '', '', 0, TRUE, 'team', 0)`, text)
		return errors.Join(first, second)
	})
}

func column(t *testing.T, d *db.DB, query string) []string {
	return must(db.All(t.Context(), d, db.Column[string], query))
}

func TestABackupMadeDuringWritesRestoresOneMoment(t *testing.T) {
	eachDatabase(t, func(t *testing.T, fresh func() Workspace) {
		from, to, archive := fresh(), fresh(), filepath.Join(t.TempDir(), "b.zip")
		from.write(t, ".env", "KEY=1\n")
		from.write(t, "files/teams/plan.lock", "plan")
		from.write(t, "cache/big", "disposable")
		live := from.open(t)
		defer live.Close()
		const odd = "tab\tline\nslash\\N é"
		if err := record(t.Context(), live, odd); err != nil {
			t.Fatal(err)
		}
		writing, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		writer.Go(func() {
			for i := 0; writing.Err() == nil && record(t.Context(), live, fmt.Sprint(i)) == nil; i++ {
			}
		})
		_, err := Create(t.Context(), from, archive, "1", time.Now())
		stop()
		writer.Wait()
		if err != nil {
			t.Fatal(err)
		}

		if aside, err := to.restore(t, archive, false); err != nil || aside != "" {
			t.Fatal(aside, err)
		}
		restored := to.open(t)
		defer restored.Close()
		if err := record(t.Context(), restored, "afterwards"); err != nil {
			t.Fatal(err)
		}
		audit := column(t, restored, `SELECT summary FROM audit_log ORDER BY id`)
		if diff := cmp.Diff(audit, column(t, restored, `SELECT digest FROM sources ORDER BY id`)); diff != "" || audit[0] != odd {
			t.Errorf("first row %q, tables differ: %s", audit[0], diff)
		}
		if _, err := restored.Exec(t.Context(), `DELETE FROM audit_log`); err == nil {
			t.Error("the audit log is no longer append-only")
		}
		for name, want := range map[string]string{".env": "KEY=1\n", "files/teams/plan.lock": "plan", "cache/big": ""} {
			if got, _ := os.ReadFile(filepath.Join(to.Home, name)); string(got) != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	})
}

func TestAUsedWorkspaceIsReplacedOnlyByForceAndIsKept(t *testing.T) {
	eachDatabase(t, func(t *testing.T, fresh func() Workspace) {
		w, archive := fresh(), filepath.Join(t.TempDir(), "b.zip")
		d := w.open(t)
		must(Create(t.Context(), w, archive, "1", time.Now()))
		w.write(t, "files/later.md", "later")
		if err := errors.Join(record(t.Context(), d, "later"), d.Close()); err != nil {
			t.Fatal(err)
		}
		if _, err := w.restore(t, archive, false); !errors.Is(err, fault.ErrConflict) {
			t.Fatalf("without force: %v", err)
		}
		old := Workspace{Home: must(w.restore(t, archive, true))}
		if got, _ := os.ReadFile(filepath.Join(old.Home, "files/later.md")); string(got) != "later" {
			t.Errorf("the replaced file holds %q", got)
		}
		if w.DatabaseURL != "" {
			dump := filepath.Join(old.Home, "database.zip")
			old = fresh()
			must(old.restore(t, dump, false))
		}
		for at, want := range map[Workspace]int{w: 0, old: 1} {
			d := at.open(t)
			if got := column(t, d, `SELECT summary FROM audit_log`); len(got) != want {
				t.Errorf("%s has %q", at.Home, got)
			}
			d.Close()
		}
	})
}

func TestADamagedArchiveChangesNothing(t *testing.T) {
	from, archive := Workspace{Home: t.TempDir()}, filepath.Join(t.TempDir(), "b.zip")
	from.open(t).Close()
	must(Create(t.Context(), from, archive, "1", time.Now()))
	whole := must(os.ReadFile(archive))
	flipped := []byte(string(whole))
	flipped[len(flipped)/2] ^= 0xff
	for want, data := range map[string][]byte{"cut short": whole[:len(whole)/2], "damaged": flipped, "not a Cabinet backup": []byte("hello")} {
		to := Workspace{Home: t.TempDir()}
		from.write(t, "bad.zip", string(data))
		if _, err := to.restore(t, filepath.Join(from.Home, "bad.zip"), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
		if left := must(os.ReadDir(to.Home)); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}
