package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestImportAndExportWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	u, old, out := newUser(t, nil), t.TempDir(), filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(filepath.Join(old, "openwren.json"), []byte(`{"users.owner.displayName": "Kim", "colour": "red"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	u.run("import", t.TempDir()).want(t, 1, "openwren.json")
	u.run("import", "--dry-run", old).want(t, 0, "nothing was changed", "1 settings")
	u.start()
	u.run("import", old).want(t, 0, "1 settings", "Left out", "colour")
	u.run("export", out, "--json").want(t, 0, `"format": "Cabinet export"`)
	u.run("export", out).want(t, 1, "not empty")
}
