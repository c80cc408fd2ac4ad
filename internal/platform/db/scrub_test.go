package db_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// churn adds, grows and deletes rows at random, which makes SQLite move them between pages.
// It returns which rows are left.
func churn(ctx context.Context, tx *db.Tx, rows int) (map[int]bool, error) {
	random := rand.New(rand.NewPCG(1, 2))
	left := map[int]bool{}
	_, err := tx.Exec(ctx, `CREATE TABLE churn (id INTEGER PRIMARY KEY, body TEXT)`)
	for id := 0; id < rows && err == nil; id++ {
		left[id] = true
		body := fmt.Sprintf("MARK%06d", id) + strings.Repeat("y", []int{20, 60, 200, 900, 5000}[random.IntN(5)])
		_, err = tx.Exec(ctx, `INSERT INTO churn VALUES ($1, $2)`, id, body)
		if err == nil && random.IntN(2) == 0 {
			more := strings.Repeat("z", random.IntN(900))
			_, err = tx.Exec(ctx, `UPDATE churn SET body = body || $2 WHERE id = $1`, id-random.IntN(30), more)
		}
		gone := random.IntN(id + 1)
		if err == nil && random.IntN(3) > 0 {
			delete(left, gone)
			_, err = tx.Exec(ctx, `DELETE FROM churn WHERE id = $1`, gone)
		}
	}
	return left, err
}

func TestScrubLeavesNoTraceOfDeletedRows(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "cabinet.db")
	d, err := db.OpenSQLite(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	var left map[int]bool
	err = d.Write(ctx, func(tx *db.Tx) (err error) {
		left, err = churn(ctx, tx, 4000)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	traces := func() (count int) {
		for _, name := range []string{path, path + "-wal"} {
			content, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, mark := range regexp.MustCompile(`MARK(\d{6})`).FindAllSubmatch(content, -1) {
				if id, _ := strconv.Atoi(string(mark[1])); !left[id] {
					count++
				}
			}
		}
		return count
	}
	if traces() == 0 {
		t.Fatal("the deletions left no trace, so the test shows nothing")
	}

	if err := d.Scrub(ctx); err != nil {
		t.Fatal(err)
	}
	if count := traces(); count != 0 {
		t.Errorf("%d deleted rows can still be read from the files", count)
	}
	var verdict string
	var count int
	err = d.QueryRow(ctx, `SELECT (SELECT * FROM pragma_integrity_check), COUNT(*) FROM churn`).Scan(&verdict, &count)
	if err != nil || verdict != "ok" || count != len(left) {
		t.Errorf("afterwards: %q with %d of %d rows, %v", verdict, count, len(left), err)
	}
}
