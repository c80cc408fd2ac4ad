// Package tooltest calls tools in tests, the way the engine does.
package tooltest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/tool"
)

// Args is a tool's input.
type Args map[string]any

// An Outcome is what came of a call.
type Outcome struct {
	Plan   tool.Plan
	Result tool.Result
	Held   bool // the plan asks and the caller has no approval, so nothing ran
	Err    error
}

// Shown returns everything that a model would read.
func (o Outcome) Shown() string {
	parts := []string{o.Result.Text}
	if o.Err != nil {
		parts = append(parts, o.Err.Error())
	}
	for _, s := range o.Result.Sources {
		parts = append(parts, s.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// Call plans a call of the named tool, and runs it unless it is refused or held.
func Call(t testing.TB, tools []tool.Tool, caller tool.Caller, name string, args Args) (o Outcome) {
	t.Helper()
	input, err := json.Marshal(args)
	i := slices.IndexFunc(tools, func(each tool.Tool) bool { return each.Name == name })
	if err != nil || i < 0 {
		t.Errorf("cannot call %s: found at %d, error %v", name, i, err)
		return o
	}
	if o.Plan, o.Err = tools[i].Plan(t.Context(), caller, input); o.Err != nil {
		return o
	}
	if o.Held = o.Plan.Ask != "" && !caller.Approved; !o.Held {
		o.Result, o.Err = tools[i].Run(t.Context(), caller, input)
	}
	return o
}

// Write makes files, by their paths under dir, and their folders.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Link makes a symbolic link, or skips the test where the system allows none.
func Link(t testing.TB, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
}
