package table_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/tool"
)

func TestQueries(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("Costs.csv", costs, "")
	f.upload("2027 budget.csv", "vendor,order\naws,5\n", "")
	for sql, want := range map[string]string{
		`SELECT sum(amount_usd) FROM costs;`:                               "0.3",
		`select sum("Amount (USD)") from "Costs.csv" -- all; of it`:        "0.3",
		`SELECT max(seats) / min(seats) FROM costs`:                        "3.5",
		`SELECT rowid, * FROM costs_totals`:                                "4,Total,0.3,9",
		`SELECT seats * "order" FROM costs JOIN 2027_budget USING(vendor)`: "35",
		`SELECT vendor, seats FROM costs ORDER BY seats`:                   "Figma,2 / AWS,7",
		`SELECT count(*) FROM costs WHERE vendor <> 'a;b'`:                 "2",
	} {
		if got := f.rows(sql); got != want {
			t.Errorf("%s = %s, want %s", sql, got, want)
		}
	}
	if got := f.query(`SELECT sum(seats) FROM costs`); got.Location != "C2:C3" || got.Title != "Query of Costs.csv" {
		t.Errorf("the source is %q at %q", got.Title, got.Location)
	}
}

func TestTheModelLearnsTheSchemaAndWhatWentWrong(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("costs.csv", costs, "")
	f.upload("eu.csv", "item;amount\nRent;1.200\n", "")
	const many = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `
	for sql, want := range map[string]string{
		`SHOW TABLES`:                         "vendor text: AWS; Figma",
		`PRAGMA table_info(costs)`:            "numbers (USD): amount_usd",
		`SELECT name FROM sqlite_master`:      "Table eu",
		`SELECT sum("amount") FROM costs`:     "costs(vendor, amount_usd, seats)",
		`SELECT * FROM spend`:                 "costs; eu",
		`SELECT sum(amount) FROM eu`:          "ambiguous",
		`DELETE FROM costs`:                   "Only one SELECT",
		`SELECT 1; DROP TABLE costs`:          "Only one SELECT",
		`WITH x AS (SELECT 1) DELETE FROM eu`: "syntax error",
		`SELECT 1)) SELECT ((1`:               "brackets",
		`SELECT zeroblob(9)`:                  "Only one SELECT",
		`SELECT * FROM documents`:             "no such table",
		many + `SELECT i FROM n`:              "Only the first 200 rows",
		many + `SELECT group_concat(i) FROM (SELECT i FROM n LIMIT 50000)`: "too big",
	} {
		if got := f.told(owner, sql); !strings.Contains(got, want) {
			t.Errorf("%s: told %q, want %q", sql, got, want)
		}
	}
}

func TestAnEndlessQueryIsStopped(t *testing.T) {
	for _, ending := range []string{`count(*) FROM n`, `i FROM n WHERE i = 1`} { // before the first row, and after it
		f := setUp(t, dbtest.SQLite(t))
		go func() {
			if f.clock.BlockUntilContext(t.Context(), 1) == nil {
				time.AfterFunc(20*time.Millisecond, func() { f.clock.Advance(time.Minute) }) // once SQLite is at work
			}
		}()
		if got := f.told(owner, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT `+ending); !strings.Contains(got, "was stopped") {
			t.Errorf("told %q", got)
		}
	}
}

func TestAQueryThatTakesAllMemoryEndsOnlyItsHelper(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux limits a process's memory")
	}
	f := setUp(t, dbtest.SQLite(t))
	f.upload("costs.csv", costs, "")
	sql := "SELECT seats AS x FROM costs"
	for range 12 {
		sql = "SELECT x+x+x+x+x+x+x+x AS x FROM (" + sql + ")"
	}
	if got := f.told(owner, sql); !strings.Contains(got, "256 MiB of memory") {
		t.Errorf("told %q", got)
	}
	if got := f.query(`SELECT sum(seats) FROM costs`); got.Working().Rows[0][0] != "9" || got.Location != "C2:C3" {
		t.Errorf("then got %q from %s", got.Text, got.Location)
	}
}

func TestOnlyCurrentVersionsThatTheClearanceSees(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		f := setUp(t, d)
		f.upload("salaries.csv", "name,pay\nAnn,100\n", access.Leadership)
		id := f.upload("costs.csv", costs, access.Team)
		const sql = `SELECT sum(pay), sum(seats) FROM salaries, costs`
		given := []source.Source{f.query(sql), f.query(`SELECT seats FROM costs`), f.query(`SELECT pay FROM salaries`)}
		for i := range given {
			given[i].Label = access.PrivateTo(owner.PersonID)
		}
		if err := d.Write(t.Context(), func(tx *db.Tx) error { return f.sources.Record(t.Context(), tx, given) }); err != nil {
			t.Fatal(err)
		}
		expect := func(want string) {
			t.Helper()
			got := ""
			for _, s := range given {
				s, _ = f.sources.Get(t.Context(), owner, s.ID)
				got += fmt.Sprint(s.Superseded, "/", s.Deleted, " ")
			}
			if got != want {
				t.Errorf("superseded/deleted = %s, want %s", got, want)
			}
		}
		for _, sql := range []string{`SHOW TABLES`, `SELECT * FROM spend`, `SELECT * FROM salaries`} {
			if got := f.told(member, sql); strings.Contains(got, "pay") || strings.Contains(got, "salaries.csv") || !strings.Contains(got, "costs") {
				t.Errorf("%s: a member was told %q", sql, got)
			}
		}
		if got := f.told(access.Clearance{}, `SELECT * FROM costs`); !strings.Contains(got, "no spreadsheets") {
			t.Errorf("an outsider was told %q", got)
		}

		f.upload("costs.csv", "vendor,seats\nAWS,40\n", "")
		if got := f.rows(sql); got != "100,40" {
			t.Errorf("after a new version: %s", got)
		}
		expect("true/false true/false false/false ")
		if _, err := f.documents.Update(t.Context(), owner, id, document.Edit{Visibility: access.Leadership}); err != nil {
			t.Fatal(err)
		}
		if got := f.told(member, `SELECT * FROM costs`); !strings.Contains(got, "no such table") {
			t.Errorf("after restricting, a member was told %q", got)
		}
		expect("true/false true/false false/false ") // a restriction destroys nothing
		if err := f.documents.Delete(t.Context(), owner, id-1); err != nil {
			t.Fatal(err)
		}
		expect("true/true true/false false/true ")
	})
}

func TestChartDrawsAQueryAndCitesIt(t *testing.T) {
	f := setUp(t, dbtest.SQLite(t))
	f.upload("costs.csv", costs, "")
	result, err := f.ChartTool().Run(t.Context(), tool.Caller{Clearance: owner}, json.RawMessage(`{"sql":"SELECT vendor, seats FROM costs","title":"Seats","kind":"bar"}`))
	if err != nil {
		t.Fatal(err)
	}
	drawn := result.Sources[len(result.Sources)-1]
	c, err := chart.Decode(drawn.Data)
	if err != nil || drawn.Kind != source.Chart || result.Sources[0].Kind != source.Query || !strings.Contains(c.SVG(), "Figma, Seats: 2") {
		t.Errorf("sources = %+v, %v", result.Sources, err)
	}
}
