package transfer_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/admin/transfer"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, all files) string {
	t.Helper()
	for name, text := range all {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func read(t *testing.T, dir string) files {
	t.Helper()
	all := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, failure := os.ReadFile(filepath.Join(dir, name))
			all[name], err = string(data), failure
		}
		return err
	}))
	return all
}

// sqlite makes a database and leaves it open, so that its rows are in the write-ahead log, as a running product's are.
func sqlite(t *testing.T, dir, name, script string) {
	t.Helper()
	write(t, dir, files{name: ""})
	conn, err := db.Attach(filepath.Join(dir, name), "")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = conn.Exec("PRAGMA journal_mode = WAL;" + script)
	must(t, err)
}

// moveIn imports a folder, and checks that it is left as it was.
func moveIn(t *testing.T, c *apptest.Cabinet, dir string, dryRun bool) transfer.Report {
	t.Helper()
	before := read(t, dir)
	report, err := transfer.Import(t.Context(), c.App, dir, dryRun)
	must(t, err)
	if !maps.Equal(before, read(t, dir)) {
		t.Error("the source was changed")
	}
	return report
}

func moved(r transfer.Report) string {
	var counts []string
	for _, n := range r.Counts {
		if n.Moved > 0 {
			counts = append(counts, fmt.Sprint(n.Moved, " ", n.What))
		}
	}
	return strings.Join(counts, ", ")
}

func leftOut(r transfer.Report) string {
	var names []string
	for _, left := range r.LeftOut {
		names = append(names, left.What)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text[max(len(text)-3000, 0):])
		}
	}
}

func TestExportThenImportLosesNothingThatItWrote(t *testing.T) {
	t.Parallel()
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		moveIn(t, c, write(t, t.TempDir(), layouts()["C"]), false)
		c.Ask("", "What is our runway?\n---\n<b>Ünïcode</b>")
		c.Upload("plan.md", "First draft.").Want(200)
		c.Upload("plan.md", "Second draft.", "domain", "finance", "visibility", "team").Want(200)
		var earlier int64
		for _, mem := range []memory.Memory{
			{Kind: memory.Decision, Summary: "Stay remote.", Rationale: "Rent: high\n---\nand \"rising\""},
			{Kind: memory.Decision, Summary: "Take an office.\n---\nIn May.", Label: access.Outside()},
			{Kind: memory.Decision, Summary: "Stay remote."},
			{Kind: memory.Initiative, Title: "Launch: EU", Status: memory.Planned},
			{Kind: memory.Commitment, Summary: "Send the deck.", Assignee: "Pat", Due: deadline.DayOf(c.Clock.Now())},
			{Kind: memory.Advice, Title: "Raise now?", Summary: "Wait."},
		} {
			c.Clock.Advance(time.Second)
			mem.Label, mem.Supersedes = access.Label{Visibility: access.Leadership}, earlier
			saved, err := c.App.Memory.Save(t.Context(), c.Owner.Clearance(), mem)
			must(t, err)
			earlier = saved.ID
		}
		_, pat := c.Join("Pat", access.RoleTeam, people.Details{})
		pat.Ask("", "I am thinking of resigning.")

		first, second := t.TempDir(), t.TempDir()
		report, err := transfer.Export(t.Context(), c.App, first)
		must(t, err)
		holds(t, leftOut(report), "other people's private")
		equal(t, "into the same workspace", moved(moveIn(t, c, first, false)), "")

		fresh := apptest.Start(t, apptest.Options{})
		equal(t, "left out", leftOut(moveIn(t, fresh, first, false)), "")
		_, err = transfer.Export(t.Context(), fresh.App, second)
		must(t, err)
		before, after := read(t, first), read(t, second)
		equal(t, "files", len(after), len(before))
		number := regexp.MustCompile(`(?m)^(id|supersedes): \d+$`)
		for name, text := range before {
			equal(t, name, number.ReplaceAllString(after[name], "$1"), number.ReplaceAllString(text, "$1"))
			equal(t, "a secret in "+name, strings.Contains(text, "resigning") || strings.Contains(text, "old-token"), false)
		}
		equal(t, "the current original", before["documents/plan.md"], "Second draft.")
		holds(t, before["sessions/owner/atlas/session.jsonl"], `"type":"tool-call"`, `"content":"The hive is noted."`)
		_, err = transfer.Export(t.Context(), c.App, first)
		holds(t, fmt.Sprint(err), "not empty")
	})
}

func TestWhatIsNotASourceIsRefusedByName(t *testing.T) {
	t.Parallel()
	wren := write(t, t.TempDir(), files{"openwren.json": "{}"})
	for want, paths := range map[string][2]string{
		"There is nothing at":    {filepath.Join(wren, "absent"), t.TempDir()},
		"is not a folder with":   {t.TempDir(), t.TempDir()},
		"cabinet backup":         {write(t, t.TempDir(), files{"cabinet.json5": "{}"}), t.TempDir()},
		"import must not change": {wren, filepath.Join(wren, "new", "home")},
	} {
		_, err := transfer.Recognise(paths[0], paths[1])
		holds(t, fmt.Sprint(err), want)
	}
}

func TestOnlyARealImportWritesAProfileThatLiesElsewhere(t *testing.T) {
	elsewhere := t.TempDir()
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"profilePath": filepath.Join(elsewhere, "acme.yaml")}})
	from := write(t, t.TempDir(), files{"company/profile.yaml": "name: Acme\n"})
	moveIn(t, c, from, true)
	equal(t, "files after a dry run", len(read(t, elsewhere)), 0)
	moveIn(t, c, from, false)
	equal(t, "the company", c.Get("/company-profile").Want(200).Object()["name"], "Acme")
}
