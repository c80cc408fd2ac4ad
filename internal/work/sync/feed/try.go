package feed

import (
	"context"
	"maps"
)

// A Checker is a source whose listing is costly, and that has a cheaper way to show that it can be read.
type Checker interface {
	Check(ctx context.Context) error
}

// Try reports whether a source can be read. It stores nothing.
func Try(ctx context.Context, open Opener, setup Setup) error {
	setup.Memo = MemoInMemory{}
	source, err := open(setup)
	if err != nil {
		return err
	}
	if checker, ok := source.(Checker); ok {
		return checker.Check(ctx)
	}
	_, err = source.List(ctx)
	return err
}

// A MemoInMemory is a Memo that lasts only as long as the map.
type MemoInMemory map[string]string

// All implements Memo.
func (m MemoInMemory) All(context.Context) (map[string]string, error) { return maps.Clone(m), nil }

// Save implements Memo.
func (m MemoInMemory) Save(_ context.Context, records map[string]string) error {
	for key, value := range records {
		m[key] = value
		if value == "" {
			delete(m, key)
		}
	}
	return nil
}
