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
	maxTime   = 10 * time.Second
	maxRows   = 200
	maxResult = 24_000 // bytes
	maxValue  = 100_000
	maxSQL    = 8000
	maxFiles  = 200 << 20 // bytes of the spreadsheets that it names
)

// A result is what a query gave.
type result struct {
	Columns []string
	Rows    [][]string
	Cut     bool                // there were more rows
	Read    map[string][]string // the columns read from each table
}

// run confines a connection and queries it.
func run(ctx context.Context, conn *sql.Conn, query string) (result, error) {
	out := result{Read: map[string][]string{}}
	if err := confine(conn, out.Read); err != nil {
		return result{}, fmt.Errorf("confine a query: %w", err)
	}
	err := out.fetch(ctx, conn, query)
	if err == nil || ctx.Err() != nil {
		return out, ctx.Err()
	}
	cause := strings.TrimPrefix(err.Error(), "SQL logic error: ")
	if strings.Contains(cause, "not authorized") {
		return out, errReadOnly
	}
	return out, fault.Invalid("SQLite refused the query: %s.", strings.TrimSuffix(cause, " (1)"))
}

var errReadOnly = fault.Invalid("Only one SELECT is allowed, and it can only read the spreadsheets. Put a what-if in a WITH clause.")

// load copies in some tables of one file. Numbers are REAL so that dividing them never drops the remainder, and rowid is the sheet's row.
func load(ctx context.Context, conn *sql.Conn, tables []table) error {
	if len(tables) == 0 {
		return nil
	}
	if _, err := conn.ExecContext(ctx, "ATTACH ? AS origin", address(tables[0].path, "immutable=1&mode=ro")); err != nil {
		return fmt.Errorf("open a spreadsheet's copy: %w", err)
	}
	var script strings.Builder
	for _, t := range tables {
		var definitions, names, values string
		for i, c := range t.Columns {
			kind := " TEXT COLLATE NOCASE"
			if c.Type == grid.Number {
				kind = " REAL"
			}
			definitions, names, values = definitions+", "+quote(c.Name)+kind, names+", "+quote(c.Name), values+fmt.Sprint(", c", i)
		}
		first := t.number << rowBits
		fmt.Fprintf(&script, "CREATE TABLE main.%[1]s (%[2]s); INSERT INTO main.%[1]s (_rowid_%[3]s) SELECT key - %[4]d%[5]s FROM origin.%[6]s WHERE key BETWEEN %[4]d AND %[7]d;",
			quote(t.name), definitions[1:], names, first, values, t.holder(), first+1<<rowBits-1)
	}
	if _, err := conn.ExecContext(ctx, script.String()+"DETACH origin"); err != nil {
		return fmt.Errorf("load a table: %w", err)
	}
	return nil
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
	if r.Columns, err = rows.Columns(); err != nil {
		return err
	}
	values, into := make([]any, len(r.Columns)), make([]any, len(r.Columns))
	for i := range values {
		into[i], r.Columns[i] = &values[i], shorten(strings.ReplaceAll(r.Columns[i], "`", ""), 80)
	}
	for size := 0; rows.Next(); {
		r.Cut = len(r.Rows) == maxRows || size > maxResult
		if r.Cut {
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
		r.Rows = append(r.Rows, row)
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
