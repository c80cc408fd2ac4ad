package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
)

// A Querier is a DB or a Tx.
type Querier interface {
	Query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRow(ctx context.Context, query string, args ...any) *sql.Row
}

// A Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

// All runs a query and scans every row. No rows give an empty slice, not nil.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// Column scans a row of one column, for All.
func Column[T any](row Row) (T, error) {
	var value T
	err := row.Scan(&value)
	return value, err
}

// In returns "($3, $4)" for an IN clause, and args with the values appended.
// With no values the clause matches nothing.
func In[T any](args []any, values []T) (string, []any) {
	if len(values) == 0 {
		return "(NULL)", args
	}
	marks := make([]string, len(values))
	for i, value := range values {
		args = append(args, value)
		marks[i] = "$" + strconv.Itoa(len(args))
	}
	return "(" + strings.Join(marks, ", ") + ")", args
}

// bind turns times into Unix milliseconds, with 0 for the zero time, and drops
// the bytes that PostgreSQL refuses in text.
func bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case time.Time:
			bound[i] = int64(0)
			if !v.IsZero() {
				bound[i] = v.UnixMilli()
			}
		case string:
			bound[i] = strings.ToValidUTF8(strings.ReplaceAll(v, "\x00", ""), "\uFFFD")
		default:
			bound[i] = arg
		}
	}
	return bound
}

// Time scans Unix milliseconds into t, in UTC. NULL and 0 give the zero time.
func Time(t *time.Time) sql.Scanner { return timeColumn{t} }

type timeColumn struct{ t *time.Time }

func (c timeColumn) Scan(src any) error {
	var ms sql.NullInt64
	if err := ms.Scan(src); err != nil {
		return err
	}
	*c.t = time.Time{}
	if ms.Int64 != 0 {
		*c.t = time.UnixMilli(ms.Int64).UTC()
	}
	return nil
}

// JSON stores a value as JSON text when used as an argument, and reads it back
// when used, with a pointer, as a Scan destination.
func JSON(v any) JSONColumn { return JSONColumn{v} }

// A JSONColumn is made by JSON.
type JSONColumn struct{ v any }

// Value implements driver.Valuer.
func (c JSONColumn) Value() (driver.Value, error) {
	text, err := jsonvalue.Encode(c.v)
	return strings.ToValidUTF8(text, "\uFFFD"), err
}

// Scan implements sql.Scanner. NULL and empty text leave the value alone.
func (c JSONColumn) Scan(src any) error {
	switch text := src.(type) {
	case nil:
		return nil
	case string:
		return c.Scan([]byte(text))
	case []byte:
		if len(text) == 0 {
			return nil
		}
		return json.Unmarshal(text, c.v)
	default:
		return fmt.Errorf("cannot read %T as JSON", src)
	}
}
