package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cabinet/cabinet/internal/platform/db"
)

func (w *writer) addSQLite(ctx context.Context, home string) error {
	path := filepath.Join(home, sqliteName)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	scratch, err := scratchDir(home)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	live, err := db.Attach(path, "")
	if err != nil {
		return err
	}
	defer live.Close()
	snapshot := filepath.Join(scratch, sqliteName)
	if _, err := live.ExecContext(ctx, `VACUUM INTO $1`, snapshot); err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	w.manifest.Database = "sqlite"
	if w.manifest.Schema, err = db.Inspect(ctx, snapshot, ""); err != nil {
		return err
	}
	return w.addFile(filesDir+sqliteName, snapshot)
}

// scratchDir makes a folder that is as private as the workspace and on its disk.
func scratchDir(home string) (string, error) {
	if err := os.MkdirAll(filepath.Join(home, "cache"), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(filepath.Join(home, "cache"), "backup-")
}
