package table_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func TestADocumentsTablesAreQueriedLikeSheets(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		f := setUp(t, d)
		f.upload("costs.html", "<table><tr><th>Item<th>Fee<tr><td>Seats<td>$48,000<tr><td>Help<td>$900</table>", "")
		f.upload("letter.md", "No tables here.", "")
		f.upload("costs.csv", costs, "")
		for sql, want := range map[string]string{"SELECT sum(fee) FROM costs_html": "48900", "SELECT sum(seats) FROM costs": "9"} {
			if got := f.query(sql).Working().Rows[0][0]; got != want {
				t.Errorf("%s: got %s, want %s", sql, got, want)
			}
		}
		listed := f.told(owner, "SHOW TABLES")
		if !strings.Contains(listed, "costs_html") || strings.Contains(listed, "Help") || strings.Contains(listed, "letter") {
			t.Errorf("listed:\n%s", listed)
		}
	})
}
