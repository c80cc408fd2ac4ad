package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// FuzzQuery runs every statement on one connection, since making it takes longer than any query.
// Whatever is sent, the answer is a result or a refusal, and the table stays as it was.
func FuzzQuery(f *testing.F) {
	f.Add(`SELECT "Amount (USD)" * 1.5e3, [vendor], 'it''s 4' /* c */ FROM costs WHERE seats IN (1, 0x2);`)
	f.Add("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3) SELECT round(i / 3.0, 2), `seats` FROM n, \"Costs.csv\" -- end")
	f.Add(`SELECT sum(seats) OVER (ORDER BY 1 ROWS 2 PRECEDING) FROM costs; DELETE FROM costs`)
	check := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	folder := f.TempDir()
	path := filepath.Join(folder, "copy.db")
	doc, err := extract.New(extract.Options{}).Read(f.Context(), "costs.csv", []byte("Vendor,Amount (USD),Seats\nAWS,0.1,7\nFigma,0.2,2\n"))
	check(err)
	sheets, _, err := writeCopy(f.Context(), path, "costs.csv", doc.Sheets)
	check(err)
	tables := []table{{stored: sheets[0].tables[0], path: path, name: "costs"}}
	var conn *sql.Conn
	var release func()
	opened := 0
	open := func(t testing.TB) {
		opened++
		if conn, release, err = connect(context.WithoutCancel(t.Context()), filepath.Join(folder, fmt.Sprint(opened))); err == nil {
			err = load(t.Context(), conn, tables)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	open(f)
	f.Cleanup(func() { release() })

	f.Fuzz(func(t *testing.T, query string) {
		st := parse(query)
		if len(query) > maxSQL || st.asksForSchema() || st.check() != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got, err := run(ctx, conn, st.rewrite(tables))
		if errors.Is(err, context.DeadlineExceeded) { // the driver gives up a connection that it has interrupted
			release()
			open(t)
			return
		} else if _, meant := fault.Message(err); err != nil && !meant {
			t.Fatalf("not a refusal: %v", err)
		} else if err != nil {
			return
		}
		if text := got.sources(st, tables)[0].Text; strings.ToValidUTF8(text, "") != text {
			t.Fatalf("not text: %q", text)
		}
		if after, err := run(t.Context(), conn, `SELECT sum(seats) FROM costs`); err != nil || !slices.Equal(after.Rows[0], []string{"9"}) {
			t.Fatalf("the table changed: %v, %v", after.Rows, err)
		}
	})
}
