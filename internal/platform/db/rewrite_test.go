package db_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

// A deletion is a PostgreSQL database in which a row of the table "secrets" has been deleted.
type deletion struct {
	*db.DB
	t   *testing.T
	now time.Time
}

func newDeletion(t *testing.T, prepare ...string) *deletion {
	d := &deletion{DB: dbtest.Postgres(t), t: t, now: time.Unix(1_800_000_000, 0)}
	d.run(`CREATE TABLE secrets (body TEXT PRIMARY KEY)`, `INSERT INTO secrets VALUES ('kept'), ('ZEBRA')`)
	d.run(prepare...)
	return d
}

func (d *deletion) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *deletion) run(statements ...string) {
	d.t.Helper()
	for _, statement := range statements {
		_, err := d.Writer().ExecContext(d.t.Context(), statement)
		d.check(err)
	}
}

func (d *deletion) holds(query string) (yes bool) {
	d.t.Helper()
	d.check(d.QueryRow(d.t.Context(), query).Scan(&yes))
	return yes
}

func (d *deletion) delete() {
	d.run(`DELETE FROM secrets WHERE body = 'ZEBRA'`)
	d.check(d.Scrub(d.t.Context()))
	d.run(`DELETE FROM unscrubbed WHERE name <> 'secrets'`) // the others only take time
	d.check(d.Rewrite(d.t.Context(), d.now))
}

func (d *deletion) anHourLater() error {
	d.now = d.now.Add(time.Hour)
	return d.Rewrite(d.t.Context(), d.now)
}

// finish goes on until nothing is left to rewrite. A transaction of another test, on the same server, may hold it up.
func (d *deletion) finish() {
	for deadline := time.Now().Add(time.Minute); d.holds(`SELECT EXISTS (SELECT 1 FROM unscrubbed)`); {
		d.check(d.anHourLater())
		if time.Now().After(deadline) {
			d.t.Fatal("the table is never rewritten")
		}
	}
}

func (d *deletion) inFiles() bool {
	if !d.holds(`SELECT rolsuper FROM pg_roles WHERE rolname = current_user`) {
		d.t.Skip("needs a superuser, to read PostgreSQL's files")
	}
	d.run(`CHECKPOINT`)
	return d.holds(`SELECT bool_or(position('ZEBRA' IN pg_read_binary_file(pg_relation_filepath(name))) > 0)
		FROM unnest(ARRAY['secrets', 'secrets_pkey']) AS name`)
}

func TestADeletedRowLeavesPostgresFilesAndTheCopyMadeBeforeAMigration(t *testing.T) {
	d := newDeletion(t, `CREATE SCHEMA cabinet_backup_18`, `CREATE TABLE cabinet_backup_18.secrets AS TABLE secrets`)
	d.delete()
	if d.holds(`SELECT to_regnamespace('cabinet_backup_18') IS NOT NULL`) {
		t.Error("the copy is still there")
	}
	d.run(`VACUUM secrets`)
	if !d.inFiles() {
		t.Fatal("a plain vacuum left no trace, so the test shows nothing")
	}
	d.finish()
	if d.inFiles() || !d.holds(`SELECT COUNT(*) = 1 FROM secrets`) {
		t.Error("the files should hold the kept row alone")
	}
}

func TestARewriteWaitsForASnapshotThatStillSeesTheRow(t *testing.T) {
	d := newDeletion(t)
	backup, err := d.Writer().BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	d.check(err)
	_, err = backup.ExecContext(t.Context(), `SELECT 1`)
	d.check(err)
	d.delete()
	d.check(d.anHourLater())
	d.check(backup.Rollback())
	d.finish()
	if d.inFiles() {
		t.Error("the row was copied into the new file")
	}
}

func TestARewriteGivesWayToWhoeverNeedsTheTable(t *testing.T) {
	// Building this index takes for ever once "stall" has a row.
	d := newDeletion(t, `CREATE TABLE stall (seconds INT)`,
		`CREATE FUNCTION slow(body TEXT) RETURNS TEXT IMMUTABLE LANGUAGE plpgsql
			AS 'BEGIN PERFORM pg_sleep(seconds) FROM public.stall; RETURN body; END'`,
		`CREATE INDEX ON secrets (slow(body))`, `INSERT INTO stall VALUES (3600)`)
	d.delete()
	const stalled = `SELECT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep')`
	ended := make(chan error, 1)
	ended <- nil
	for !d.holds(stalled) {
		select {
		case err := <-ended:
			d.check(err)
			go func() { ended <- d.anHourLater() }()
		default:
		}
	}
	if !d.holds(`SELECT COUNT(*) = 1 FROM secrets`) {
		t.Error("the table lost a row")
	}
	d.check(<-ended)
	d.run(`DELETE FROM stall`)
	d.finish()
	if d.inFiles() {
		t.Error("the rewrite was not tried again")
	}
}
