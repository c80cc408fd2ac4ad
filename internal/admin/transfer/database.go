package transfer

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// A database is a copy of a source's SQLite file. Even reading the original could write beside it.
type database struct {
	m      *importer
	name   string
	conn   *sql.DB
	tables []string
	read   map[string]bool
}

// database opens a copy with its write-ahead log. One that is absent or damaged has no tables.
func (m *importer) database(name string) *database {
	d := &database{m: m, name: name, read: map[string]bool{}}
	m.from.seen[name+"-shm"] = true
	if !m.from.has(name) {
		return d
	}
	copied := filepath.Join(m.from.scratch, path.Base(name))
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if !m.from.has(name + suffix) {
			continue
		}
		file, _, err := m.from.open(name + suffix)
		if err == nil {
			err = writeCopy(copied+suffix, file, 0o600)
			_ = file.Close()
		}
		if err != nil {
			m.settle("", name, err)
			return d
		}
	}
	var err error
	if d.conn, err = db.Attach(copied, ""); err != nil {
		m.settle("", name, err)
		return d
	}
	for _, table := range d.query(name, `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> '__drizzle_migrations' ORDER BY name`) {
		d.tables = append(d.tables, table["name"])
	}
	return d
}

// A row holds each column as text. One that is NULL, or that an older file lacks, is empty.
type row map[string]string

func (d *database) query(what, query string) (all []row) {
	rows, err := d.conn.QueryContext(d.m.ctx, query)
	if err == nil {
		defer rows.Close()
		columns, _ := rows.Columns() // it fails only once the rows are closed
		for err == nil && rows.Next() {
			values, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
			for i := range values {
				into[i] = &values[i]
			}
			if err = rows.Scan(into...); err == nil {
				r := row{}
				for i, column := range columns {
					r[column] = values[i].String
				}
				all = append(all, r)
			}
		}
		err = cmp.Or(err, rows.Err())
	}
	if err != nil {
		d.m.leave(what, fmt.Sprintf("It cannot be read to its end: %v. Stop the old product, and import again.", err))
	}
	return all
}

func quoted(table string) string { return `"` + strings.ReplaceAll(table, `"`, `""`) + `"` }

// rows returns a table's rows in the order in which they were added.
func (d *database) rows(table string) []row {
	d.read[table] = true
	if !slices.Contains(d.tables, table) {
		return nil
	}
	return d.query(d.name+": "+table, `SELECT * FROM `+quoted(table)+` ORDER BY rowid`)
}

// groups returns a table's rows by the value of a column.
func (d *database) groups(table, column string) map[string][]row {
	groups := map[string][]row{}
	for _, r := range d.rows(table) {
		groups[r[column]] = append(groups[r[column]], r)
	}
	return groups
}

// close lists the tables with rows that nothing has read.
func (d *database) close() {
	for _, table := range d.tables {
		if d.read[table] {
			continue
		}
		if counted := d.query(d.name+": "+table, `SELECT COUNT(*) AS n FROM `+quoted(table)); len(counted) == 1 && counted[0].number("n") > 0 {
			d.m.leave(d.name+": "+table, fmt.Sprintf("Cabinet does not take this table (rows: %s).", counted[0]["n"]))
		}
	}
	if d.conn != nil {
		_ = d.conn.Close()
	}
}

func (r row) number(column string) int64 {
	n, _ := strconv.ParseInt(r[column], 10, 64)
	return n
}

func (r row) optional(column string) *string {
	if r[column] == "" {
		return nil
	}
	return new(r[column])
}

func (r row) list(column string) (items []string) {
	_ = json.Unmarshal([]byte(r[column]), &items) // anything but a list is none
	return items
}

// time reads Unix milliseconds or ISO 8601, which without an offset is UTC.
func (r row) time(column string) time.Time {
	if ms := r.number(column); ms > 0 {
		return time.UnixMilli(ms).UTC()
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(r[column], " ", "T", 1)); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
