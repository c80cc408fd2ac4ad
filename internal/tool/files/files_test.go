package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

type args = tooltest.Args

func setup(t *testing.T) (home string, settings *config.Settings, call func(string, args) tooltest.Outcome) {
	home, settings = t.TempDir(), config.Defaults()
	tools := New(home, func() *config.Settings { return settings }).Tools()
	return home, settings, func(name string, input args) tooltest.Outcome {
		return tooltest.Call(t, tools, tool.Caller{Approved: true}, name, input)
	}
}

func TestNoPathLeavesTheFolder(t *testing.T) {
	home, _, call := setup(t)
	tooltest.Write(t, home, map[string]string{"key": "hush", "files-old/key": "hush", "files/a/b": "", "files/.env": "hush"})
	for name, target := range map[string]string{"link": "../key", "up": home, "dangling": "../planted", "alias": ".env"} {
		tooltest.Link(t, target, filepath.Join(home, "files", name))
	}
	for _, path := range []string{"../key", "a/../../key", filepath.Join(home, "key"), "../files-old/key", "link", "up/key", "up/planted", "dangling", "up", ".env", "a/../.ENV", "alias"} {
		for _, name := range []string{"read_file", "write_file", "edit_file"} {
			got := call(name, args{"path": path, "content": "x", "old_text": "hush", "new_text": "x"})
			if _, told := fault.Message(got.Err); !told || strings.Contains(got.Shown(), "hush") {
				t.Errorf("%s %s: %+v", name, path, got)
			}
		}
	}
	entries, _ := os.ReadDir(home)
	if key, _ := os.ReadFile(filepath.Join(home, "key")); string(key) != "hush" || len(entries) != 3 {
		t.Errorf("outside files/: key %q, entries %v", key, entries)
	}
}

func TestWriteEditAndRead(t *testing.T) {
	_, _, call := setup(t)
	if got := call("write_file", args{"path": "q3/plan.md", "content": "hire one\r\nsell more\r\n"}); got.Err != nil || got.Plan.Ask == "" || got.Plan.Grant != "q3/plan.md" {
		t.Fatalf("write: %+v", got)
	}
	for _, old := range []string{"", "absent", "e"} {
		if got := call("edit_file", args{"path": "q3/plan.md", "old_text": old, "new_text": "x"}); !errors.Is(got.Err, fault.ErrInvalid) {
			t.Errorf("edit of %q: %+v", old, got)
		}
	}
	call("edit_file", args{"path": "q3/plan.md", "old_text": "one\nsell", "new_text": "two\nsell"})
	for path, want := range map[string]string{"q3/plan.md": "hire two\r\nsell more", ".": "q3/", "q3": "plan.md (21 bytes)"} {
		if got := call("read_file", args{"path": path}).Shown(); got != want {
			t.Errorf("read %s = %q, want %q", path, got, want)
		}
	}
}

func TestLongFileIsReadInWholeCharacters(t *testing.T) {
	home, _, call := setup(t)
	text := strings.Repeat("€", 20_000)
	tooltest.Write(t, home, map[string]string{"files/long": text})
	first := call("read_file", args{"path": "long"}).Result
	offset := len(first.Sources[0].Text)
	rest := call("read_file", args{"path": "long", "offset": offset}).Result
	if first.Sources[0].Text+rest.Sources[0].Text != text || !strings.Contains(first.Text, fmt.Sprint("offset ", offset)) {
		t.Errorf("the parts do not make the file; the note was %q", first.Text)
	}
}

func TestListedOutsideFolderNeverIncludesTheWorkspace(t *testing.T) {
	home, settings, call := setup(t)
	other := t.TempDir()
	tooltest.Write(t, other, map[string]string{"notes": "shared"})
	tooltest.Write(t, home, map[string]string{"key": "hush"})
	settings.Security.Paths.AllowReadOutside = []string{filepath.Dir(home)}
	if got := call("read_file", args{"path": filepath.Join(other, "notes")}).Shown(); got != "shared" {
		t.Errorf("listed folder: %q", got)
	}
	if got := call("read_file", args{"path": filepath.Join(home, "key")}); !errors.Is(got.Err, fault.ErrForbidden) {
		t.Errorf("workspace: %+v", got)
	}
}
