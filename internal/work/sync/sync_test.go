package sync_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

// start runs Cabinet with a source named office, and waits for its first run.
func start(t testing.TB, remote synctest.Remote, more map[string]any) *apptest.Cabinet {
	settings := remote.Settings("office")
	maps.Copy(settings, more)
	c := apptest.Start(t, apptest.Options{Settings: settings, Background: apptest.NothingToKeep})
	run(c)
	return c
}

func run(c *apptest.Cabinet) (source api.SyncSource) {
	c.T.Helper()
	c.Do(http.MethodPost, "/sync/office", nil).Want(http.StatusOK).Into(&source)
	return source
}

func documentsOf(c apptest.Client) []api.Document {
	var list struct{ Documents []api.Document }
	c.Get("/documents").Want(http.StatusOK).Into(&list)
	return list.Documents
}

// expect compares the documents with lines such as "plan.md v2" and "old.md v1 gone".
func expect(c apptest.Client, want ...string) {
	c.T.Helper()
	var got []string
	for _, d := range documentsOf(c) {
		line := fmt.Sprintf("%s v%d", d.Filename, d.Version)
		if d.Gone {
			line += " gone"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		c.T.Errorf("documents = %q, want %q", got, want)
	}
}

func finds(c apptest.Client, word string) bool {
	return strings.Contains(c.Get("/search?q="+word).Body, word)
}

func TestAFileIsKnownByItsIdAndNotItsName(t *testing.T) {
	apptest.Each(t, apptest.Options{Settings: map[string]any{"sync.office.folder": "office"}}, func(t *testing.T, c *apptest.Cabinet) {
		folder := synctest.NewFolder(t)
		folder.Write("sales/plan.md", "Sell to quokkas.")
		folder.Write("hr/plan.md", "Hire wombats.")
		c.Do(http.MethodPatch, "/sync/office", apptest.Object{"folder": folder.Root}).Want(http.StatusOK)
		run(c)
		expect(c.Client, "hr - plan.md v1", "plan.md v1")

		folder.Move("hr/plan.md", "people/hiring.md")
		if source := run(c); source.Renamed != 1 || source.Gone != 0 {
			t.Errorf("a rename gave %+v", source.Outcome)
		}
		expect(c.Client, "hiring.md v1", "plan.md v1")
		apptest.Holds(t, c.Get("/search?q=wombats").Body, "hiring.md")

		folder.Write("sales/plan.md.tmp", "Sell to numbats.") // as an editor saves
		folder.Move("sales/plan.md.tmp", "sales/plan.md")
		folder.Delete("people/hiring.md")
		folder.Write("other.md", "It may well get the deleted file's inode.")
		run(c)
		expect(c.Client, "hiring.md v1 gone", "other.md v1", "plan.md v2")

		folder.Write("archive/hiring.md", "Hire wombats.")
		run(c)
		expect(c.Client, "hiring.md v1", "other.md v1", "plan.md v2")
		if !finds(c.Client, "wombats") {
			t.Error("a file that came back is not searched")
		}
	})
}

func TestAQueryStillWorksUnderARenamedFilesOldName(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("deals.csv", "Deal,Amount\nA,5\n")
	c := start(t, folder, nil)
	folder.Move("deals.csv", "won.csv")
	run(c)
	former, err := c.App.Documents.FormerNames(t.Context(), c.Owner.Clearance())
	if err != nil || len(former) != 1 || former[0].Name != "deals.csv" {
		t.Errorf("former names = %v, %v", former, err)
	}
}

func TestAnEmptyOrPartialListingMarksNothing(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	c := start(t, folder, nil)
	folder.Delete("plan.md")
	folder.Write(".DS_Store", "x")
	apptest.Holds(t, run(c).Error, "no files at all")
	expect(c.Client, "plan.md v1")

	drive := synctest.NewDrive(t)
	drive.Put(1, "quokka")
	c = start(t, drive, nil)
	drive.Incomplete = true
	apptest.Holds(t, run(c).Skipped[0].Reason, "only part")
	expect(c.Client, "note 1.md v1")
}

func TestWhatIsSkippedIsNamedWithItsReason(t *testing.T) {
	folder := synctest.NewFolder(t)
	for _, name := range []string{"plan.md", "~$plan.docx", "Thumbs.db", ".dropbox.cache/old.md", "big.pdf.crdownload"} {
		folder.Write(name, "Sell to quokkas.")
	}
	for _, name := range []string{"film.mov", "Model.gsheet", "plan (Ann's conflicted copy).md", "broken.docx"} {
		folder.Write(name, "x")
	}
	outside := filepath.Join(t.TempDir(), "secret.md")
	if os.WriteFile(outside, []byte("wombats"), 0o600) != nil || os.Symlink(outside, folder.Path("link.md")) != nil {
		t.Fatal("the link could not be made")
	}
	c := start(t, folder, nil)
	source := run(c)
	apptest.Holds(t, fmt.Sprint(source.Skipped), "film.mov Cabinet does not read", "Model.gsheet It is only a pointer",
		"It is a conflicted copy", "broken.docx is damaged", "link.md It is a link")
	if source.SkipCount != 5 || source.Read != 0 {
		t.Errorf("outcome = %+v", source.Outcome)
	}
	folder.Write("plan.md", "")
	apptest.Holds(t, fmt.Sprint(run(c).Skipped), "plan.md is empty")
	expect(c.Client, "plan.md v1")
}

func TestTheWorkspaceIsNeverRead(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Files: map[string]string{"files/notes.md": "Private."}})
	c.Do(http.MethodPost, "/sync", apptest.Object{"name": "office", "folder": c.Home}).Want(http.StatusBadRequest)
	c.Do(http.MethodPost, "/sync", apptest.Object{"name": "office", "folder": filepath.Dir(c.Home)}).Want(http.StatusOK)
	run(c)
	expect(c.Client)
}

func TestUploadsAndDeletionsAreRespected(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload("plan.md", "Sell to quokkas.").Want(http.StatusOK)
	c.Upload("notes.md", "Somebody else's.").Want(http.StatusOK)
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	folder.Write("notes.md", "Hire wombats.")
	c.Do(http.MethodPost, "/sync", apptest.Object{"name": "Office", "folder": folder.Root}).Want(http.StatusOK)
	run(c)
	expect(c.Client, "notes.md v1", "office - notes.md v1", "plan.md v1")

	c.Do(http.MethodDelete, "/documents/plan.md", nil)
	folder.Write("plan.md", "Sell to quokkas.") // only its time changes
	apptest.Holds(t, fmt.Sprint(run(c).Skipped), "deleted in Cabinet")
	c.Do(http.MethodDelete, "/sync/office", nil).Want(http.StatusNoContent)
	expect(c.Client, "notes.md v1", "office - notes.md v1")
}

func TestDocumentsFollowTheirSourcesLabel(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	folder.Write("pay.md", "Pay wombats.")
	c := start(t, folder, nil)
	_, member := c.Join("Tam", access.RoleTeam, people.Details{})
	expect(member)
	member.Do(http.MethodPost, "/sync/office", nil).Want(http.StatusNotFound)
	apptest.MustHold(t, "the team's sources", member.Get("/sync").Body, false, "office")

	c.Do(http.MethodPatch, "/sync/office", apptest.Object{"visibility": "team"}).Want(http.StatusOK)
	run(c)
	c.Do(http.MethodPatch, "/documents/pay.md", apptest.Object{"visibility": "leadership"}).Want(http.StatusOK)
	folder.Write("pay.md", "Pay wombats more.")
	run(c)
	expect(member, "plan.md v1")
	member.Do(http.MethodPatch, "/sync/office", apptest.Object{"folder": t.TempDir()}).Want(http.StatusForbidden)

	folder.Revoke(true)
	c.Do(http.MethodPatch, "/sync/office", apptest.Object{"visibility": "leadership"}).Want(http.StatusOK)
	run(c)
	expect(member)
}

func TestOnlyLaterChangesAreTriaged(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	c := start(t, folder, map[string]any{"alerts.enabled": true})
	run(c)
	c.Pass(time.Hour)
	run(c)
	if calls := len(c.Model.Requests()); calls != 0 {
		t.Errorf("%d model calls before any change", calls)
	}
	folder.Write("plan.md", "Sell to numbats.")
	run(c)
	apptest.Until(t, "triage", func() bool {
		c.Clock.Advance(time.Minute)
		return len(c.Model.Requests()) > 0
	})
}

func TestASourceRunsByItselfWhenItIsDue(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	c := start(t, folder, nil)
	folder.Write("plan.md", "Sell to numbats.")
	apptest.Until(t, "the next run", func() bool {
		c.Clock.Advance(time.Minute)
		return finds(c.Client, "numbats")
	})
}

func TestOneReplicaDoesTheRunThatAnyIsAskedFor(t *testing.T) {
	address := synctest.NewAddress(t)
	address.Put(1, "quokka")
	first := apptest.Start(t, apptest.Options{Postgres: true, Settings: address.Settings("office")})
	second := first.Replica()
	run(first)
	run(second)
	before := address.Requests()
	run(second)
	run(first)
	const requestsOfARun = 2
	if made := address.Requests() - before; made != 2*requestsOfARun {
		t.Errorf("two runs made %d requests", made)
	}
	expect(second.Client, "Pipeline.xlsx v1")
}

func TestASourceIsSavedOnlyIfItsTestPassesAndItsSecretGoesToEnv(t *testing.T) {
	stripe, drive, address := synctest.NewStripe(t, time.Now()), synctest.NewDrive(t), synctest.NewAddress(t)
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{
		"sync.billing.baseUrl": stripe.URL,
		"sync.office.baseUrl":  drive.URL,
	}})
	refused := func(method, path string, body apptest.Object, why string) {
		t.Helper()
		apptest.Holds(t, c.Do(method, path, body).Want(http.StatusBadRequest).Body, why)
	}
	refused(http.MethodPost, "/sync", apptest.Object{"name": "sheet", "url": address.URL + "/x.csv"}, "not a public address")
	refused(http.MethodPost, "/sync", apptest.Object{"name": "x", "folder": "${env:CABINET_TOKEN}"}, "Give the value itself")
	refused(http.MethodPatch, "/sync/billing", apptest.Object{"stripe": "sk_test_123"}, "not a restricted key")
	stripe.Denied = "prices"
	refused(http.MethodPatch, "/sync/billing", apptest.Object{"stripe": synctest.StripeKey}, "may not read prices")
	refused(http.MethodPatch, "/sync/office", apptest.Object{"drive": "other", "key": drive.Key()}, "not shared with "+synctest.DriveAccount)
	if address.Requests() != 0 || len(c.App.Config.Current().Sync) != 2 {
		t.Errorf("sources = %v", c.App.Config.Current().Sync)
	}

	drive.Put(1, "quokka")
	c.Do(http.MethodPatch, "/sync/office", apptest.Object{"drive": synctest.DriveRoot, "key": drive.Key()}).Want(http.StatusOK)
	run(c)
	expect(c.Client, "note 1.md v1")
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(c.Home, name))
		return string(text)
	}
	apptest.Holds(t, read(".env"), "PRIVATE KEY")
	shown := read("cabinet.json5") + apptest.StoredText(c) + c.Get("/app/documents/sources/named/office").Body
	apptest.MustHold(t, "the settings, the database and the page", shown, false, "PRIVATE KEY")
	c.Do(http.MethodDelete, "/sync/office", nil).Want(http.StatusNoContent)
	apptest.MustHold(t, ".env", read(".env"), false, "PRIVATE KEY")
}

func TestDrivesOwnFilesAndRefusals(t *testing.T) {
	drive := synctest.NewDrive(t)
	sheet := synctest.DriveFile{Name: "Q3/Q4", Parent: "sub", MimeType: synctest.DriveSheet, Content: "# A\nDeal | Sum\nquokka | 5", Large: true}
	drive.Set("sheet", sheet)
	drive.Set("locked", synctest.DriveFile{Name: "deed.md", Parent: "sub", Content: "x", Locked: true})
	drive.Set("shortcut", synctest.DriveFile{Name: "Pay", Parent: "sub", MimeType: "application/vnd.google-apps.shortcut"})
	c := start(t, drive, nil)
	apptest.Holds(t, fmt.Sprint(run(c).Skipped), "Board/deed.md Drive does not let", "Board/Pay It is a shortcut")
	expect(c.Client, "Q3-Q4.xlsx v1")
	sheet.Name, sheet.Parent = "Deals", synctest.DriveRoot
	drive.Set("sheet", sheet)
	run(c)
	expect(c.Client, "Deals.xlsx v1")
}

func BenchmarkAnUnchangedFolderOf10000Files(b *testing.B) {
	const files = 10_000
	folder := synctest.NewFolder(b)
	for i := range files {
		folder.Write(fmt.Sprintf("part %d/note %d.md", i%100, i), fmt.Sprintf("Note number %d.", i))
	}
	c := start(b, folder, nil)
	for b.Loop() {
		if source := run(c); source.Files != files || source.Read != 0 {
			b.Fatalf("%d files, of which %d were read", source.Files, source.Read)
		}
	}
}
