package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Archive is a backup that has been read through and found whole.
type Archive struct {
	Manifest
	zip *zip.ReadCloser
}

// Open checks every entry of an archive against its checksum.
func Open(name string) (*Archive, error) {
	r, err := zip.OpenReader(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound("There is no file %s.", name)
	} else if err != nil {
		return nil, fault.Invalid("%s is not a Cabinet backup, or was cut short (%v). Copy it again, or use another.", name, err)
	}
	a := &Archive{zip: r}
	if err := a.check(); err != nil {
		_ = r.Close()
		return nil, fault.Invalid("%s cannot be restored: %v.", name, err)
	}
	return a, nil
}

// Close closes the archive's file.
func (a *Archive) Close() error { return a.zip.Close() }

func (a *Archive) check() error {
	manifest, err := fs.ReadFile(a.zip, manifestName)
	if err != nil || json.Unmarshal(manifest, &a.Manifest) != nil {
		return errors.New("it was not made by `cabinet backup`, or is damaged")
	}
	if a.Format > format || a.Schema > db.LatestVersion() {
		return fmt.Errorf("it was made by a newer Cabinet (%s); upgrade first", a.Version)
	}
	if len(a.zip.File) != a.Entries+1 {
		return errors.New("files were added to it or removed since it was made")
	}
	for _, f := range a.zip.File {
		if !filepath.IsLocal(f.Name) || path.Clean(f.Name) != strings.TrimSuffix(f.Name, "/") {
			return fmt.Errorf("the name %q leads outside the workspace", f.Name)
		}
		if err := extract(f, io.Discard); err != nil {
			return fmt.Errorf("%s in it is damaged (%w); use another copy", f.Name, err)
		}
	}
	return nil
}

func extract(f *zip.File, to io.Writer) error {
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(to, in)
	return err
}

// Restore makes the workspace at home what the archive holds; no server may be
// running on it. The database is the one that environ or else the restored
// settings name. A workspace that has been used is replaced only if force is set.
// Whatever is replaced moves to the folder that Restore returns.
func (a *Archive) Restore(ctx context.Context, home string, environ []string, force bool, now time.Time) (aside string, err error) {
	staged, err := scratchDir(home)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staged)
	if err := a.unpack(ctx, staged); err != nil {
		return "", fmt.Errorf("unpack the backup: %w", err)
	}
	databaseURL := config.DatabaseURL(staged, environ)
	schema, err := a.checkTarget(ctx, staged, databaseURL)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(home, sqliteName)); !force && (err == nil || schema > 0) {
		return "", fault.Conflict("The workspace %s or its database is in use already. --force replaces it, and keeps what was there in backups/.", home)
	}
	aside = filepath.Join(home, "backups", now.Format("before-restore-20060102-150405.000"))
	if err := errors.Join(os.MkdirAll(aside, 0o700), os.Chmod(home, 0o700)); err != nil {
		return "", err
	}
	if a.Database == "postgres" {
		if schema > 0 {
			_, err = Create(ctx, Workspace{DatabaseURL: databaseURL}, filepath.Join(aside, "database.zip"), a.Version, now)
		} else {
			err = db.CreatePostgres(ctx, databaseURL, a.Schema)
		}
		if err == nil {
			err = a.loadPostgres(ctx, databaseURL)
		}
		if err != nil {
			return "", fmt.Errorf("restore the database: %w", err)
		}
	}
	if err := moveContents(home, aside); err != nil {
		return "", errors.Join(err, moveContents(aside, home))
	}
	if err := moveContents(staged, home); err != nil {
		return "", fmt.Errorf("%w; the old workspace is in %s", err, aside)
	}
	if os.Remove(aside) == nil { // it was empty
		return "", nil
	}
	return aside, nil
}

// checkTarget returns the schema version of the PostgreSQL database, if that is the target.
func (a *Archive) checkTarget(ctx context.Context, staged, databaseURL string) (int64, error) {
	switch {
	case a.Database == "sqlite" && databaseURL != "":
		return 0, fault.Invalid("The backup holds a SQLite database, but DATABASE_URL names PostgreSQL. Unset it.")
	case a.Database == "sqlite":
		_, err := db.Inspect(ctx, filepath.Join(staged, sqliteName), "")
		return 0, err
	case a.Database != "postgres":
		return 0, nil
	case databaseURL == "":
		return 0, fault.Invalid("The backup holds a PostgreSQL database. Set DATABASE_URL to the one to restore it into.")
	}
	schema, err := db.Inspect(ctx, "", databaseURL)
	if err != nil || schema == 0 {
		return 0, err
	}
	if schema != a.Schema {
		return 0, fault.Conflict("The PostgreSQL database was used by another release than the backup (schema %d, not %d). Create an empty database and set DATABASE_URL to it.", schema, a.Schema)
	}
	return schema, checkIdle(ctx, databaseURL)
}

// unpack writes the workspace's files under dir, which no link can lead out of.
func (a *Archive) unpack(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range a.zip.File {
		if name, ok := strings.CutPrefix(f.Name, filesDir); ok && name != "" {
			if err := errors.Join(ctx.Err(), unpackEntry(root, name, f)); err != nil {
				return err
			}
		}
	}
	return nil
}

func unpackEntry(root *os.Root, name string, f *zip.File) error {
	switch f.Mode().Type() {
	case fs.ModeDir:
		return root.MkdirAll(path.Clean(name), 0o700)
	case fs.ModeSymlink:
		var target strings.Builder
		if err := extract(f, &target); err != nil {
			return err
		}
		return root.Symlink(target.String(), name)
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode().Perm()&0o700|0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(extract(f, out), out.Sync(), out.Close()); err != nil {
		return err
	}
	return root.Chtimes(name, f.Modified, f.Modified)
}

func moveContents(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && !local(name) {
			err = os.Rename(filepath.Join(from, name), filepath.Join(to, name))
		}
	}
	return err
}
