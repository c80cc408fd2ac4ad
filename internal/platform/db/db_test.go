package db_test

import (
	"errors"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func TestValuesRoundTrip(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		now := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
		// The second pass uses the cached statements.
		for _, id := range []string{"a", "b"} {
			if _, err := d.Exec(t.Context(), `INSERT INTO replicas (id, seen_at) VALUES ($1, $2)`, id+"\x00", now); err != nil {
				t.Fatal(err)
			}
			var seen time.Time
			if err := d.QueryRow(t.Context(), `SELECT seen_at FROM replicas WHERE id = $1`, id).Scan(db.Time(&seen)); err != nil || !seen.Equal(now) {
				t.Errorf("read back %v, %v; want %v", seen, err, now)
			}
		}
	})
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		failure := errors.New("changed my mind")
		err := d.Write(t.Context(), func(tx *db.Tx) error {
			tx.AfterCommit(func() { t.Error("AfterCommit ran after a rollback") })
			_, err := tx.Exec(t.Context(), `INSERT INTO replicas (id, seen_at) VALUES ('a', 1)`)
			return errors.Join(err, failure)
		})
		ids, _ := db.All(t.Context(), d, db.Column[string], `SELECT id FROM replicas`)
		if !errors.Is(err, failure) || len(ids) != 0 {
			t.Errorf("Write() = %v and left %v", err, ids)
		}
	})
}

func TestClearanceSQLAgreesWithSees(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		for level := range access.LevelLeadership + 1 {
			for person := range int64(3) {
				for _, visibility := range []access.Visibility{access.Team, access.Leadership, access.Private} {
					for n := range int64(8) {
						c, label := access.Clearance{Level: level, PersonID: person}, access.Label{Visibility: visibility, OwnerID: n % 2, Level: access.Level(n / 2), Tainted: n%3 == 0}
						var seen bool
						err := d.QueryRow(t.Context(), `SELECT `+c.SQL("x")+` FROM (SELECT CAST($1 AS BIGINT) AS label) x`, label).Scan(&seen)
						if err != nil || seen != c.Sees(label) {
							t.Errorf("%+v on %+v: SQL gives %v, %v; Sees gives %v", c, label, seen, err, c.Sees(label))
						}
					}
				}
			}
		}
	})
}
