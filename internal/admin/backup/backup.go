// Package backup puts a whole workspace into one ZIP archive, and takes it out
// again. The database is copied from a single snapshot without being changed, so
// a server may go on working meanwhile.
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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/disk"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The layout of an archive.
const (
	format       = 1
	manifestName = "cabinet-backup.json"
	filesDir     = "workspace/"
	tablesDir    = "postgres/"
	sqliteName   = "cabinet.db"
)

const (
	archiveName = "backup.zip" // in a scratch folder
	stagingName = ".restoring" // in a workspace
)

// A Manifest describes an archive.
type Manifest struct {
	Format   int       `json:"format"`
	Version  string    `json:"version"` // of the Cabinet that made it
	Created  time.Time `json:"created_at"`
	Database string    `json:"database"` // "sqlite", "postgres", or "none" for a workspace that never ran
	Schema   int64     `json:"schema"`
	Entries  int       `json:"entries"` // in the archive, apart from the manifest
	// Links are symbolic links to folders or files elsewhere, which are saved as links only.
	Links     []string         `json:"links,omitempty"`
	Tables    []Table          `json:"tables,omitempty"`
	Sequences map[string]int64 `json:"sequences,omitempty"`
}

// A Workspace is what is backed up or restored into.
type Workspace struct {
	Home        string
	DatabaseURL string // empty for SQLite
}

// local reports whether a name at the top of a workspace belongs to this
// installation and not to its contents.
func local(name string) bool {
	own := []string{"cache", "logs", "run", "backups", "lost+found", stagingName, config.RestoreJournal}
	return slices.Contains(own, name) || strings.HasSuffix(name, ".lock")
}

// Create writes the archive to target, which appears only when it is complete.
func Create(ctx context.Context, from Workspace, target, version string, now time.Time) (Manifest, error) {
	m := Manifest{Format: format, Version: version, Created: now.UTC(), Database: "none"}
	if _, err := os.Lstat(target); err == nil {
		return m, fault.Conflict("%s exists already. Name another file.", target)
	}
	if from.Home != "" {
		if err := config.CheckRestored(from.Home); err != nil {
			return m, err
		}
		removeAbandoned(filepath.Join(from.Home, "backups"))
	}
	scratch, err := newScratch(filepath.Dir(target))
	if err != nil {
		return m, cannotWrite(target, err)
	}
	defer scratch.remove()
	f, err := os.OpenFile(filepath.Join(scratch.dir, archiveName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return m, cannotWrite(target, err)
	}
	w := &writer{zip: zip.NewWriter(f), manifest: &m}
	if from.DatabaseURL != "" {
		err = w.addPostgres(ctx, from.DatabaseURL)
	} else {
		err = w.addSQLite(ctx, from.Home, scratch.dir)
	}
	if err == nil && from.Home != "" {
		err = w.addFiles(ctx, from.Home)
	}
	if err == nil {
		err = w.finish()
	}
	err = errors.Join(err, f.Sync(), f.Close())
	if disk.Full(err) {
		return m, cannotWrite(target, err)
	}
	if err != nil {
		return m, fmt.Errorf("make the backup: %w", err)
	}
	return m, os.Rename(f.Name(), target)
}

func cannotWrite(target string, err error) error {
	if disk.Full(err) {
		return fault.Invalid("There is no room for the backup in %s. Name a folder on another disk.", filepath.Dir(target))
	}
	return fault.Invalid("Nothing can be written in %s: %v.", filepath.Dir(target), errors.Unwrap(err))
}

type writer struct {
	zip      *zip.Writer
	manifest *Manifest
}

func (w *writer) entry(name string, mode fs.FileMode, modified time.Time) (io.Writer, error) {
	w.manifest.Entries++
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified}
	header.SetMode(mode)
	return w.zip.CreateHeader(header)
}

func (w *writer) finish() error {
	manifest, _ := json.MarshalIndent(w.manifest, "", "  ")
	out, err := w.zip.CreateHeader(&zip.FileHeader{Name: manifestName, Method: zip.Deflate, Modified: w.manifest.Created})
	if err == nil {
		_, err = out.Write(manifest)
	}
	return errors.Join(err, w.zip.Close())
}

func (w *writer) addFiles(ctx context.Context, home string) error {
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return err
	}
	// Not fs.WalkDir, which refuses names that are not UTF-8.
	return filepath.WalkDir(home, func(path string, d fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(home, path) // the walk stays below home
		name := filepath.ToSlash(relative)
		switch {
		case errors.Is(err, fs.ErrNotExist) || name == "." && err == nil:
			return nil
		case leftOut(name) && d.IsDir():
			return fs.SkipDir
		case leftOut(name):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		}
		// A file may be deleted between the listing and the reading.
		if err := w.addPath(name, path, d); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// leftOut reports whether a path is local, half written, or the database, which is copied apart.
func leftOut(name string) bool {
	if strings.HasPrefix(filepath.Base(name), ".writing-") {
		return true
	}
	return !strings.Contains(name, "/") && (local(name) || strings.HasPrefix(name, sqliteName))
}

func (w *writer) addPath(name, path string, d fs.DirEntry) error {
	info, err := d.Info()
	switch {
	case err != nil:
		return err
	case d.IsDir():
		_, err := w.entry(filesDir+name+"/", info.Mode(), info.ModTime())
		return err
	case d.Type().IsRegular() || name == config.FileName || name == config.EnvName:
		return w.addFile(filesDir+name, path)
	case d.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			w.manifest.Links = append(w.manifest.Links, name)
		}
		out, err := w.entry(filesDir+name, info.Mode(), info.ModTime())
		if err == nil {
			_, err = io.WriteString(out, target)
		}
		return err
	}
	return nil // a socket or a pipe has no contents
}

func (w *writer) addFile(name, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	out, err := w.entry(name, info.Mode(), info.ModTime())
	if err == nil {
		_, err = io.Copy(out, f)
	}
	return err
}
