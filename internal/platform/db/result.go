package db

import (
	"context"
	"database/sql"
	"errors"
)

// Result is Write for a transaction that returns something.
func Result[T any](ctx context.Context, d *DB, fn func(*Tx) (T, error)) (result T, err error) {
	err = d.Write(ctx, func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// WriteLocked is Write for a transaction that begins by taking the lock of this name.
func (d *DB) WriteLocked(ctx context.Context, name string, fn func(*Tx) error) error {
	return d.Write(ctx, func(tx *Tx) error {
		if err := tx.Lock(ctx, name); err != nil {
			return err
		}
		return fn(tx)
	})
}

// IfNoRows returns instead, which may be nil, if a query's error says that it found no row.
func IfNoRows(err, instead error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return instead
	}
	return err
}

// IfUnchanged takes the results of an Exec, and returns instead if it changed no row.
func IfUnchanged(changed int64, err, instead error) error {
	if err == nil && changed == 0 {
		return instead
	}
	return err
}

// Pairs runs a query of two columns, and returns the second by the first.
func Pairs[K comparable, V any](ctx context.Context, q Querier, query string, args ...any) (map[K]V, error) {
	pairs := map[K]V{}
	_, err := All(ctx, q, func(row Row) (key K, err error) {
		var value V
		err = row.Scan(&key, &value)
		pairs[key] = value
		return key, err
	}, query, args...)
	return pairs, err
}

// A Revocable is a kind of row that lets someone in. A restore ends those that have been ended since the backup.
type Revocable struct {
	List string // selects a key, and any second column, of each row that is in force
	End  string // ends the row whose key is $1
}
