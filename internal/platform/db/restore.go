package db

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
)

// LatestVersion returns the version of the schema that this release writes.
func LatestVersion() int64 {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql")
	version, _ := goose.NumericComponent(names[len(names)-1])
	return version
}

// CreatePostgres gives an empty PostgreSQL database the schema as it was at a
// version, so that a backup of that time can be loaded into it.
func CreatePostgres(ctx context.Context, databaseURL string, version int64) error {
	d, err := postgres(databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(d.migrate(ctx, upTo{migrationFiles, version}), d.Close())
}

// upTo hides the migrations after a version.
type upTo struct {
	fs.FS
	version int64
}

func (u upTo) Glob(pattern string) ([]string, error) {
	names, err := fs.Glob(u.FS, pattern)
	return slices.DeleteFunc(names, func(name string) bool {
		version, _ := goose.NumericComponent(name)
		return version > u.version
	}), err
}
