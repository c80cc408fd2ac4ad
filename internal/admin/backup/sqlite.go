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

func (w *writer) addSQLite(ctx context.Context, home, scratchDir string) error {
	path := filepath.Join(home, sqliteName)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	snapshot := filepath.Join(scratchDir, sqliteName)
	if err := copySQLite(ctx, path, snapshot); err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	defer os.Remove(snapshot)
	w.manifest.Database = "sqlite"
	w.manifest.Schema, err = db.Inspect(ctx, snapshot, "")
	if err != nil {
		return err
	}
	return w.addFile(filesDir+sqliteName, snapshot)
}

func copySQLite(ctx context.Context, path, snapshot string) error {
	live, err := db.Attach(path, "")
	if err != nil {
		return err
	}
	defer live.Close()
	_, err = live.ExecContext(ctx, `VACUUM INTO $1`, snapshot)
	return err
}
