package shell

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

func TestSafeCommandsRunUnasked(t *testing.T) {
	w := newWorkspace(t)
	for command, want := range map[string]string{
		"sort fruit.txt | uniq -c | sort -rn | head -1": "2 pear",
		`echo *.txt ~ 'a  $b' "c\"d" {e,f}`:             `*.txt ~ a  $b c"d {e,f}`,
		"find . -name '*.txt'":                          "./fruit.txt",
		"grep -c / fruit.txt":                           "Exit status 1",
		"sort -t o -k1 fruit.txt":                       "apple",
		"cat absent":                                    "No such file",
	} {
		if got := w.sh(false, command); got.Plan.Effect != tool.Read || !strings.Contains(got.Shown(), want) {
			t.Errorf("%s: plan %+v, shown %q, want %q", command, got.Plan, got.Shown(), want)
		}
	}
}

func TestWhatAsksAndWhatAlwaysWouldCover(t *testing.T) {
	w := newWorkspace(t)
	for command, grant := range map[string]string{
		"mkdir plans":                "mkdir",
		"git status --short":         "git status",
		"git -c core.pager=x status": "",
		"sort -o out fruit.txt":      "sort -o out fruit.txt",
		"cat fruit.txt | uniq - out": "cat fruit.txt | uniq - out",
		"find . -delete":             "find . -delete",
	} {
		got := w.sh(false, command)
		if refused := grant == ""; refused != errors.Is(got.Err, fault.ErrForbidden) || !refused && (!got.Held || got.Plan.Grant != grant) {
			t.Errorf("%s: %+v, want grant %q", command, got, grant)
		}
	}
	w.sh(true, "sort -o out fruit.txt")
	if text, _ := os.ReadFile(filepath.Join(w.dir, "out")); string(text) != "apple\npear\npear\n" {
		t.Errorf("the approved command wrote %q", text)
	}
}

func TestModesAndLists(t *testing.T) {
	w := newWorkspace(t)
	for _, command := range []string{"rm fruit.txt", "git config user.name x", "ls | sh", "./ls"} {
		if got := w.sh(true, command); !errors.Is(got.Err, fault.ErrForbidden) {
			t.Errorf("%s: %+v, want forbidden", command, got)
		}
	}
	if got := tooltest.Call(t, w.Tools(), tool.Caller{}, "list_shell_commands", tooltest.Args{}).Shown(); !strings.Contains(got, "git only with: add") {
		t.Errorf("list = %q", got)
	}
	w.settings.Security.Mode = modeFull
	if got := w.sh(false, "rm fruit.txt"); got.Plan.Effect != tool.Instruct || !strings.HasPrefix(got.Shown(), "Exit status 0") {
		t.Errorf("full mode: %+v", got)
	}
	w.settings.Security.Mode = modeDeny
	if got := w.sh(true, "ls"); !errors.Is(got.Err, fault.ErrForbidden) {
		t.Errorf("deny mode: %+v", got)
	}
}

func TestWithoutASandboxEveryCommandAsksEveryTime(t *testing.T) {
	w := newWorkspace(t)
	w.confined = func() bool { return false }
	if got := w.sh(false, "ls"); !got.Held || got.Plan.Grant != "" {
		t.Errorf("ls: %+v", got)
	}
}

func TestTimeAndOutputLimits(t *testing.T) {
	w := newWorkspace(t)
	tooltest.Write(t, w.dir, map[string]string{"big": strings.Repeat("x", 2*maxOutput)})
	if got := w.sh(false, "cat big").Shown(); !strings.Contains(got, "output limit") || len(got) > maxShown+300 {
		t.Errorf("cat showed %d bytes: %.100s", len(got), got)
	}
	go func() {
		_ = w.clock.BlockUntilContext(t.Context(), 1)
		w.clock.Advance(localTimeout)
	}()
	if got := w.sh(false, "tail -f fruit.txt | cat").Shown(); !strings.Contains(got, "time limit") {
		t.Errorf("tail -f: %s", got)
	}
}

// What a person approves is the rendered command, so it must mean the arguments that run.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"ls -la", `grep "a b" 'c' d\ e | wc -l`, "echo $(id)", "a; b", "a && b", "a > b", "x=1 a", "a |& b", `echo "\$" ''`, "'if' x", "a\\\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		stages, err := parse(command)
		if err != nil {
			if _, ok := fault.Message(err); !ok {
				t.Fatalf("parse(%q) failed without a remedy: %v", command, err)
			}
			return
		}
		for _, args := range stages {
			if len(args) == 0 {
				t.Fatalf("parse(%q) gave an empty command", command)
			}
			// Control characters are shown as $'...', which parse refuses.
			if again, err := parse(render(args)); err == nil && (len(again) != 1 || !slices.Equal(again[0], args)) {
				t.Fatalf("%q runs as %q but is shown as %s", command, args, render(args))
			}
		}
	})
}
