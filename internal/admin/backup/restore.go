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

// RestoreOptions say where and how to restore.
type RestoreOptions struct {
	Home    string
	Environ []string // its DATABASE_URL outranks the one in the restored settings
	Force   bool     // replace a workspace that has been used
	// Moving says that the workspace has not run since the backup, so its tokens and waiting approvals stand.
	Moving bool
	Now    time.Time
}

// An Outcome is what a restore did besides putting the archive's contents in place.
type Outcome struct {
	Aside     string // the folder that holds what was replaced, if anything was
	Compared  bool   // the replaced database showed what has happened since the backup
	Tokens    int    // tokens and browser sessions that were ended
	Approvals int    // waiting calls that were closed
}

// Restore makes a workspace what the archive holds; no server may be running on it.
func (a *Archive) Restore(ctx context.Context, opts RestoreOptions) (Outcome, error) {
	if err := os.MkdirAll(opts.Home, 0o700); err != nil {
		return Outcome{}, err
	}
	lock, err := lockRestore(opts.Home)
	if err != nil {
		return Outcome{}, err
	}
	defer lock.Close()
	if err := swap(opts.Home); err != nil { // of an earlier restore, if one was killed
		return Outcome{}, err
	}
	outcome, err := a.prepare(ctx, opts)
	if err != nil {
		return Outcome{}, errors.Join(err, os.RemoveAll(stagingDir(opts.Home)))
	}
	if err := swap(opts.Home); err != nil {
		return Outcome{}, fmt.Errorf("%w. Once that is mended, the next command finishes the restore", err)
	}
	if os.Remove(outcome.Aside) == nil { // it was empty
		outcome.Aside = ""
	}
	return outcome, nil
}

// prepare does all that comes before the swap of the files, and writes the journal for it.
func (a *Archive) prepare(ctx context.Context, opts RestoreOptions) (outcome Outcome, err error) {
	home, staged := opts.Home, stagingDir(opts.Home)
	if err := a.unpack(ctx, staged); err != nil {
		return outcome, fmt.Errorf("unpack the backup: %w", err)
	}
	databaseURL := config.DatabaseURL(staged, opts.Environ)
	j, err := readJournal(home)
	if err != nil {
		return outcome, err
	}
	resumed := j.Step == loadingDatabase
	schema, err := a.checkTarget(ctx, staged, databaseURL)
	if err != nil {
		return outcome, err
	}
	if !resumed {
		_, err := os.Stat(filepath.Join(home, sqliteName))
		if used := err == nil || schema > 0; used && !opts.Force {
			return outcome, fault.Conflict("The workspace %s or its database is in use already. "+
				"--force replaces it, and keeps what was there in backups/.", home)
		}
		j.Aside = filepath.Join("backups", opts.Now.Format("before-restore-20060102-150405.000"))
		// A database that is absent or damaged vouches for nothing, which is the safe side.
		j.Later, _ = readState(ctx, filepath.Join(home, sqliteName), databaseURL)
	}
	outcome.Aside = filepath.Join(home, j.Aside)
	if err := errors.Join(os.MkdirAll(outcome.Aside, 0o700), os.Chmod(home, 0o700)); err != nil {
		return outcome, err
	}
	if a.Database == "postgres" {
		if err := a.replacePostgres(ctx, opts, j, databaseURL, schema); err != nil {
			return outcome, fmt.Errorf("restore the database: %w", err)
		}
	}
	if a.Database != "none" && !opts.Moving {
		if err := catchUpWith(ctx, j.Later, filepath.Join(staged, sqliteName), databaseURL, &outcome); err != nil {
			return outcome, fmt.Errorf("carry over what has happened since the backup: %w", err)
		}
	}
	if outcome.Compared {
		if err := keepOwnerToken(home, staged); err != nil {
			return outcome, err
		}
	}
	return outcome, journal{Step: movingOut, Aside: j.Aside}.write(home)
}

// replacePostgres loads the archive's rows, after saving those that the database has.
func (a *Archive) replacePostgres(ctx context.Context, opts RestoreOptions, j journal, databaseURL string, schema int64) error {
	if schema > 0 && j.Step != loadingDatabase {
		saved := filepath.Join(opts.Home, j.Aside, "database.zip")
		if _, err := Create(ctx, Workspace{DatabaseURL: databaseURL}, saved, a.Version, opts.Now); err != nil {
			return err
		}
	}
	j.Step = loadingDatabase
	if err := j.write(opts.Home); err != nil {
		return err
	}
	if schema == 0 {
		if err := db.CreatePostgres(ctx, databaseURL, a.Schema); err != nil {
			return err
		}
	}
	return a.loadPostgres(ctx, databaseURL)
}

// keepOwnerToken keeps a token that the owner has replaced since the backup from coming back.
func keepOwnerToken(home, staged string) error {
	const name = "CABINET_TOKEN"
	current := config.Variable(home, nil, name)
	if current == "" || current == config.Variable(staged, nil, name) {
		return nil
	}
	return config.SetVariable(staged, name, current)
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
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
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
