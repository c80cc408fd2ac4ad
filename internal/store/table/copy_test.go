package table_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func (f fixture) copies() int {
	entries, _ := os.ReadDir(f.folder) // there is no folder before the first
	return len(entries)
}

func TestACopyIsSharedAndGoesWithItsDocumentOrWithTime(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	id := f.upload("costs.csv", costs, "")
	ask := func() {
		t.Helper()
		var queries errgroup.Group
		for range 4 {
			queries.Go(func() error {
				result, err := f.Query(t.Context(), owner, `SELECT sum(seats) FROM costs`)
				if err == nil && result.Sources[0].Working().Rows[0][0] != "9" {
					err = fmt.Errorf("got %s", result.Sources[0].Text)
				}
				return err
			})
		}
		if err := queries.Wait(); err != nil || f.copies() != 1 {
			t.Fatalf("%d copies; %v", f.copies(), err)
		}
	}
	ask()
	if err := os.RemoveAll(f.folder); err != nil {
		t.Fatal(err)
	}
	ask()
	f.clock.Advance(time.Hour)
	apptest.Until(t, "the copy has expired", func() bool { return f.copies() == 0 })
	ask()
	if err := f.documents.Delete(t.Context(), owner, id); err != nil || f.copies() != 0 {
		t.Errorf("%d copies of a deleted file; %v", f.copies(), err)
	}
}

func TestAQueryJoinsManyFiles(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	var months []string
	for month := range 12 {
		f.upload(fmt.Sprint("m", month, ".csv"), costs, "")
		months = append(months, fmt.Sprint("SELECT seats FROM m", month))
	}
	if got := f.rows(`SELECT sum(seats) FROM (` + strings.Join(months, " UNION ALL ") + `)`); got != "108" {
		t.Errorf("got %s", got)
	}
}

func TestAFileTooLargeToQueryIsNamedAndHidesNoOther(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("costs.csv", costs, "")
	f.upload("sparse.csv", strings.Repeat("name,", 400)+"\n"+strings.Repeat("1\n", 251_000), "")
	if got := f.told(owner, `SHOW TABLES`); !strings.Contains(got, "sparse.csv is too large to query") || !strings.Contains(got, "Table costs") || f.copies() != 1 {
		t.Errorf("with %d copies, told %.300q", f.copies(), got)
	}
}
