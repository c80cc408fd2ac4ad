package db

import (
	"context"
	"errors"
)

// CreateSQLite is CreatePostgres for a SQLite file.
func CreateSQLite(ctx context.Context, path string, version int64) error {
	d, err := sqlite(path)
	if err != nil {
		return err
	}
	return errors.Join(d.migrate(ctx, upTo{migrationFiles, version}), d.Close())
}
