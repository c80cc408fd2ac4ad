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
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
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
	opts := RestoreOptions{Home: w.Home, Environ: []string{"DATABASE_URL=" + w.DatabaseURL}, Force: force, Now: time.Now()}
	outcome, err := a.Restore(t.Context(), opts)
	return outcome.Aside, err
}

// record adds a row to two tables in one transaction.
func record(ctx context.Context, d *db.DB, text string) error {
	return d.Write(ctx, func(tx *db.Tx) error {
		_, first := tx.Exec(ctx, `INSERT INTO audit_log (at, event_type, session_id, turn_id, actor)
			VALUES (1, 'chat_turn', '', '', $1)`, text)
		_, second := tx.Exec(ctx, `INSERT INTO sources (digest, kind, origin, version, title, location, url, body, data, dated_at, label)
			VALUES ($1, 'web', '', 0, '', '', '', '', '', 0, 17)`, text)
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
		audit := column(t, restored, `SELECT actor FROM audit_log ORDER BY id`)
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
			if got := column(t, d, `SELECT actor FROM audit_log`); len(got) != want {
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

func TestNamesThatAreNotUTF8AreBackedUp(t *testing.T) {
	from, to, archive := Workspace{Home: t.TempDir()}, Workspace{Home: t.TempDir()}, filepath.Join(t.TempDir(), "b.zip")
	const name = "files/caf\xe9/men\xfa.md"
	if err := os.MkdirAll(filepath.Join(from.Home, filepath.Dir(name)), 0o700); err != nil {
		t.Skip("this file system takes only UTF-8 names")
	}
	from.write(t, name, "tea")
	must(Create(t.Context(), from, archive, "1", time.Now()))
	must(to.restore(t, archive, false))
	if got := must(os.ReadFile(filepath.Join(to.Home, name))); string(got) != "tea" {
		t.Errorf("it holds %q", got)
	}
}

func TestABackupWritesOnlyBesideItsTargetAndClearsUpAfterAKilledOne(t *testing.T) {
	from, elsewhere := Workspace{Home: t.TempDir()}, Workspace{Home: t.TempDir()}
	from.open(t).Close()
	before := names(from.Home)
	running := must(newScratch(elsewhere.Home))
	defer running.remove()
	elsewhere.write(t, filepath.Join(filepath.Base(running.dir), archiveName), "being written")
	elsewhere.write(t, filepath.Join(scratchPrefix+"killed", archiveName), "half an archive")

	must(Create(t.Context(), from, filepath.Join(elsewhere.Home, "b.zip"), "1", time.Now()))
	if diff := cmp.Diff([]string{filepath.Base(running.dir), "b.zip"}, names(elsewhere.Home)); diff != "" {
		t.Errorf("beside the target: %s", diff)
	}
	if diff := cmp.Diff(before, names(from.Home)); diff != "" {
		t.Errorf("in the workspace: %s", diff)
	}
}

func names(dir string) (all []string) {
	for _, entry := range must(os.ReadDir(dir)) {
		all = append(all, entry.Name())
	}
	return all
}

func TestARestoreKilledAfterAnyRenameIsFinished(t *testing.T) {
	files := []string{".env", "cabinet.json5", "files"}
	from, archive := Workspace{Home: t.TempDir()}, filepath.Join(t.TempDir(), "b.zip")
	for _, name := range files {
		from.write(t, name, "// restored")
	}
	must(Create(t.Context(), from, archive, "1", time.Now()))
	a := must(Open(archive))
	defer a.Close()

	for renames := range 2*len(files) + 1 {
		w := Workspace{Home: t.TempDir()}
		for _, name := range files {
			w.write(t, name, "// replaced")
		}
		aside := must(a.prepare(t.Context(), RestoreOptions{Home: w.Home, Now: time.Now()})).Aside
		for i := range renames {
			name := files[i%len(files)]
			source, target := w.Home, aside
			if i >= len(files) {
				source, target = stagingDir(w.Home), w.Home
				j := must(readJournal(w.Home))
				j.Step = movingIn
				must(0, j.write(w.Home))
			}
			must(0, os.Rename(filepath.Join(source, name), filepath.Join(target, name)))
		}

		if _, err := config.Open(w.Home, nil); !errors.Is(err, fault.ErrConflict) {
			t.Fatalf("after %d renames the workspace opens: %v", renames, err)
		}
		must(0, FinishRestore(w.Home))
		for _, name := range files {
			now, old := must(os.ReadFile(filepath.Join(w.Home, name))), must(os.ReadFile(filepath.Join(aside, name)))
			if string(now) != "// restored" || string(old) != "// replaced" {
				t.Errorf("after %d renames, %s holds %q and %q was kept", renames, name, now, old)
			}
		}
		must(0, config.CheckRestored(w.Home))
	}
}

func TestARestoreGivesNoAccessBack(t *testing.T) {
	eachDatabase(t, func(t *testing.T, fresh func() Workspace) {
		ctx, w, archive := t.Context(), fresh(), filepath.Join(t.TempDir(), "b.zip")
		w.write(t, ".env", "CABINET_TOKEN=leaked\n")
		d := w.open(t)
		roster := people.NewStore(d, clockwork.NewRealClock())
		hire := func(name string) (people.Person, string) {
			p := must(roster.Create(ctx, people.Person{Name: name, Role: access.RoleLeadership}))
			must(0, roster.Link(ctx, p.ID, "telegram", fmt.Sprint(100+p.ID)))
			return p, must(roster.IssueToken(ctx, p.ID, "", 0)).Secret
		}
		leaver, leaversToken := hire("Lee")
		stayer, stayersToken := hire("Sam")
		revoked := must(roster.IssueToken(ctx, stayer.ID, "", 0))
		must(Create(ctx, w, archive, "1", time.Now()))

		w.write(t, ".env", "CABINET_TOKEN=new\n")
		must(0, roster.Archive(ctx, leaver.ID))
		must(0, roster.Revoke(ctx, stayer.ID, revoked.ID))
		must(0, roster.Unlink(ctx, stayer.ID, "telegram", fmt.Sprint(100+stayer.ID)))
		must(roster.Update(ctx, stayer.ID, func(p *people.Person) error { p.Role = access.RoleTeam; return nil }))
		d.Close()
		elsewhere := fresh()
		must(w.restore(t, archive, true))
		must(elsewhere.restore(t, archive, false))

		for at, working := range map[Workspace]string{w: stayersToken, elsewhere: ""} {
			d := at.open(t)
			defer d.Close()
			roster = people.NewStore(d, clockwork.NewRealClock())
			for _, token := range []string{leaversToken, revoked.Secret, stayersToken} {
				if p, err := roster.ByToken(ctx, token); (err == nil) != (token == working) {
					t.Errorf("a token gives %q, %v", p.Name, err)
				}
			}
			if at != w {
				continue
			}
			left, stayed := must(roster.Get(ctx, leaver.ID)), must(roster.Get(ctx, stayer.ID))
			if !left.Archived || stayed.Role != access.RoleTeam || stayed.Address("telegram") != "" {
				t.Errorf("the roster has %+v and %+v", left, stayed)
			}
		}
		if got := config.Variable(w.Home, nil, "CABINET_TOKEN"); got != "new" {
			t.Errorf("the owner's token is %q", got)
		}
	})
}

func TestARestoreRevivesNoLinkToADeliverable(t *testing.T) {
	eachDatabase(t, func(t *testing.T, fresh func() Workspace) {
		ctx, w, archive := t.Context(), fresh(), filepath.Join(t.TempDir(), "b.zip")
		d := w.open(t)
		must(d.Exec(ctx, `INSERT INTO deliverables VALUES ('d', 'Pack', '', '', 1, '', 0, '{}', '[]', 0, 1, 1)`))
		must(d.Exec(ctx, `INSERT INTO deliverable_editions VALUES ('e', 'd', 1, 1, '{}', '{}', 1)`))
		must(d.Exec(ctx, `INSERT INTO deliverable_links VALUES
			(1, 'kept', 'e', '', FALSE, 0, 0, 9), (2, 'revoked', 'e', '', FALSE, 0, 0, 9)`))
		must(Create(ctx, w, archive, "1", time.Now()))
		must(d.Exec(ctx, `UPDATE deliverable_links SET revoked = TRUE WHERE id = 2`))
		d.Close()
		must(w.restore(t, archive, true))

		d = w.open(t)
		defer d.Close()
		if live := column(t, d, `SELECT digest FROM deliverable_links WHERE NOT revoked`); fmt.Sprint(live) != "[kept]" {
			t.Errorf("the live links are %v", live)
		}
	})
}
