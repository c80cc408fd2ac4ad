package table_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

var (
	owner  = access.Clearance{Level: access.LevelLeadership, PersonID: 1}
	member = access.Clearance{Level: access.LevelTeam, PersonID: 2}
)

const costs = "Vendor,Amount (USD),Seats\nAWS,0.1,7\nFigma,0.2,2\nTotal,0.3,9\n"

type fixture struct {
	*table.Store
	t         testing.TB
	folder    string
	clock     *clockwork.FakeClock
	documents *document.Store
	sources   *source.Store
}

func TestMain(m *testing.M) {
	table.RunHelper()
	os.Exit(m.Run())
}

func setUp(t testing.TB, d *db.DB) fixture {
	graph := lineage.New(d, slog.Default())
	f := fixture{t: t, clock: clockwork.NewFakeClock(), sources: source.NewStore(d, graph), folder: filepath.Join(t.TempDir(), "50% of #tables")}
	reader := extract.New(extract.Options{})
	f.documents = document.NewStore(d, f.clock, reader, search.New(d, clockwork.NewFakeClock()), f.sources, graph)
	f.Store = table.NewStore(f.documents, reader, f.clock, f.folder)
	f.documents.OnChange(f.Forget)
	return f
}

func (f fixture) upload(name, data string, visibility access.Visibility) int64 {
	f.t.Helper()
	receipt, err := f.documents.Put(f.t.Context(), owner, document.Upload{Name: name, Data: []byte(data), Visibility: visibility})
	if err != nil {
		f.t.Fatal(err)
	}
	return receipt.ID
}

func (f fixture) query(sql string) source.Source {
	f.t.Helper()
	result, err := f.Query(f.t.Context(), owner, sql)
	if err != nil {
		f.t.Fatalf("%s: %v", sql, err)
	}
	return result.Sources[0]
}

// rows returns a query's result as "a,b / c,d".
func (f fixture) rows(sql string) string {
	f.t.Helper()
	var rows []string
	for _, row := range f.query(sql).Working().Rows {
		rows = append(rows, strings.Join(row, ","))
	}
	return strings.Join(rows, " / ")
}

// told returns all that the model would read.
func (f fixture) told(c access.Clearance, sql string) string {
	f.t.Helper()
	result, err := f.Query(f.t.Context(), c, sql)
	message, isFault := fault.Message(err)
	if err != nil && !isFault {
		f.t.Fatalf("%s: %v", sql, err)
	}
	if err == nil {
		message = ""
	}
	for _, s := range result.Sources {
		message += s.Prompt()
	}
	return message + result.Text
}
