package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Limits on one query.
const (
	maxTime       = 10 * time.Second
	maxRows       = 200
	maxResult     = 24_000 // bytes
	maxValue      = 100_000
	maxSQL        = 8000
	valuesAtATime = 200
)

// A result is what a query gave.
type result struct {
	columns []string
	rows    [][]string
	cut     bool                // there were more rows
	read    map[string][]string // the columns read from each table
}

// execute runs a query in a database of its own. That is a temporary file and not
// memory, so tables and sorts take no more than SQLite's small cache.
func (s *Store) execute(ctx context.Context, query string, tables []table) (result, error) {
	private, err := sql.Open("sqlite", "file:?_pragma=journal_mode(off)&_pragma=temp_store(file)")
	if err != nil {
		return result{}, fmt.Errorf("open a database for a query: %w", err)
	}
	defer private.Close()
	conn, err := private.Conn(ctx)
	if err != nil {
		return result{}, fmt.Errorf("open a database for a query: %w", err)
	}
	defer conn.Close()
	for _, t := range tables {
		if err := load(ctx, conn, t); err != nil {
			return result{}, fmt.Errorf("load a table: %w", err)
		}
	}
	out := result{read: map[string][]string{}}
	if err := confine(conn, out.read); err != nil {
		return result{}, fmt.Errorf("confine a query: %w", err)
	}

	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.clock.AfterFunc(maxTime, cancel).Stop()
	err = out.fetch(limited, conn, query)
	switch {
	case err == nil || ctx.Err() != nil:
		return out, ctx.Err()
	case limited.Err() != nil:
		return out, fault.TooLarge("The query ran for more than %v and was stopped. Join on a column, and give any recursion an end.", maxTime)
	}
	cause := strings.TrimPrefix(err.Error(), "SQL logic error: ")
	if strings.Contains(cause, "not authorized") {
		return out, errReadOnly
	}
	return out, fault.Invalid("SQLite refused the query: %s.", strings.TrimSuffix(cause, " (1)"))
}

var errReadOnly = fault.Invalid("Only one SELECT is allowed, and it can only read the spreadsheets. Put a what-if in a WITH clause.")

// load copies a table in. Numbers are REAL so that dividing them never drops the remainder, and rowid is the sheet's row.
func load(ctx context.Context, conn *sql.Conn, t table) error {
	var definitions, names []string
	for _, c := range t.Columns {
		kind := " TEXT COLLATE NOCASE"
		if c.Type == grid.Number {
			kind = " REAL"
		}
		definitions, names = append(definitions, quote(c.Name)+kind), append(names, quote(c.Name))
	}
	numbered := !strings.HasSuffix(t.Suffix, "_long")
	if numbered {
		names = append(names, "_rowid_")
	}
	if _, err := conn.ExecContext(ctx, "BEGIN; CREATE TABLE "+quote(t.name)+" ("+strings.Join(definitions, ", ")+")"); err != nil {
		return err
	}
	var insert *sql.Stmt
	var args []any
	size := max(1, valuesAtATime/len(names))
	for rows := range slices.Chunk(t.Rows, size) {
		var err error
		if insert == nil || len(rows) < size {
			row := ",(?" + strings.Repeat(",?", len(names)-1) + ")"
			insert, err = conn.PrepareContext(ctx, "INSERT INTO "+quote(t.name)+" ("+strings.Join(names, ", ")+") VALUES "+strings.Repeat(row, len(rows))[1:])
			if err != nil {
				return err
			}
			defer insert.Close()
		}
		args = args[:0]
		for _, row := range rows {
			if args = append(args, row.Values...); numbered {
				args = append(args, int64(row.Index+1))
			}
		}
		if _, err = insert.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	_, err := conn.ExecContext(ctx, "COMMIT")
	return err
}

// confine lets the connection do nothing but select, and notes what it reads.
func confine(conn *sql.Conn, read map[string][]string) error {
	for limit, value := range map[int]int{sqlite3.SQLITE_LIMIT_LENGTH: maxValue, sqlite3.SQLITE_LIMIT_COLUMN: 2*grid.MaxColumns + 10, sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000} {
		if _, err := sqlite.Limit(conn, limit, value); err != nil {
			return err
		}
	}
	return conn.Raw(func(driver any) error {
		guarded, ok := driver.(sqlite.AuthorizerRegisterer)
		if !ok {
			return errors.New("the driver has no authorizer")
		}
		return guarded.RegisterAuthorizer(func(action sqlite.AuthorizerActionCode, first, second, _, _ string) sqlite.AuthorizerReturnCode {
			switch action {
			case sqlite.AuthRead:
				read[first] = append(read[first], second)
			case sqlite.AuthFunction:
				if slices.Contains([]string{"load_extension", "random", "randomblob", "zeroblob"}, second) {
					return sqlite.AuthorizerDeny
				}
			case sqlite.AuthSelect, sqlite.AuthRecursive:
			default:
				return sqlite.AuthorizerDeny
			}
			return sqlite.AuthorizerOK
		})
	})
}

func (r *result) fetch(ctx context.Context, conn *sql.Conn, query string) error {
	// The driver can stop a query only until its first row, so all the work is made to come before that.
	rows, err := conn.QueryContext(ctx, fmt.Sprintf("WITH _result AS MATERIALIZED (SELECT * FROM (\n%s\n) LIMIT %d) SELECT * FROM _result", query, maxRows+1))
	if err != nil {
		return err
	}
	defer rows.Close()
	if r.columns, err = rows.Columns(); err != nil {
		return err
	}
	values, into := make([]any, len(r.columns)), make([]any, len(r.columns))
	for i := range values {
		into[i], r.columns[i] = &values[i], shorten(strings.ReplaceAll(r.columns[i], "`", ""), 80)
	}
	for size := 0; rows.Next(); {
		if r.cut = len(r.rows) == maxRows || size > maxResult; r.cut {
			break
		}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = shorten(format(v), max(40, min(1000, maxResult/len(values))))
			size += len(row[i]) + len(" | ")
		}
		r.rows = append(r.rows, row)
	}
	return rows.Err()
}

// format writes a value. A number loses the noise of binary fractions, so that 0.1 + 0.2 is 0.3.
func format(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case []byte:
		return "(binary)"
	case float64:
		if size := math.Abs(v); size < 1 {
			v = math.Round(v*1e10) / 1e10
		} else if size < 1e9 {
			v = math.Round(v*1e6) / 1e6
		}
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64) // what was just printed parses
		if v == 0 {
			return "0" // never "-0"
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

// shorten keeps a text on one line and within a length.
func shorten(text string, length int) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", " ")), " ")
	if len(text) > length {
		return strings.ToValidUTF8(text[:length], "") + "…"
	}
	return strings.ToValidUTF8(text, "")
}
