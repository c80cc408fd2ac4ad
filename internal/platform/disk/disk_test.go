package disk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/disk"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func TestADatabaseWithoutRoomIsExplained(t *testing.T) {
	d := dbtest.SQLite(t)
	if _, err := d.Writer().ExecContext(t.Context(), `PRAGMA max_page_count = 1`); err != nil {
		t.Fatal(err)
	}
	_, err := d.Exec(t.Context(), `INSERT INTO prefixes (digest, body) VALUES ('a', $1)`, strings.Repeat("x", 1<<20))
	if text, _ := fault.Message(fmt.Errorf("store a turn: %w", err)); !strings.Contains(text, "disk is full") {
		t.Errorf("%v is shown as %q", err, text)
	}
}

func TestCheckLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	if err := disk.Check(dir); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	if err := disk.Check(filepath.Join(dir, "absent")); err == nil || disk.Full(err) {
		t.Errorf("a missing folder gave %v", err)
	}
}
