package shell

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

const secret = "hush-4471"

// A workspace has secrets beside files/, in the environment, and behind links inside files/.
type workspace struct {
	*Shell
	t        *testing.T
	home     string
	settings *config.Settings
	clock    *clockwork.FakeClock
}

func newWorkspace(t *testing.T) *workspace {
	if !Confined() {
		t.Skip("this system has no Landlock")
	}
	w := &workspace{t: t, home: t.TempDir(), settings: config.Defaults(), clock: clockwork.NewFakeClock()}
	w.Shell = New(w.home, func() *config.Settings { return w.settings }, w.clock)
	t.Setenv("ANTHROPIC_API_KEY", secret)
	tooltest.Write(t, w.home, map[string]string{
		".env": "KEY=" + secret, "company/profile.yaml": secret, "files/fruit.txt": "pear\napple\npear\n", "files/list": "../.env\x00",
	})
	tooltest.Link(t, "../.env", filepath.Join(w.dir, "link"))
	tooltest.Link(t, w.home, filepath.Join(w.dir, "up"))
	tooltest.Link(t, "../planted", filepath.Join(w.dir, "dangling"))
	return w
}

func (w *workspace) sh(approved bool, command string) tooltest.Outcome {
	return tooltest.Call(w.t, w.Tools(), tool.Caller{Approved: approved}, "shell_exec", tooltest.Args{"command": command})
}

func (w *workspace) outsideFiles() map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(w.home, func(path string, _ fs.DirEntry, _ error) error {
		if path == w.dir {
			return fs.SkipDir
		}
		text, _ := os.ReadFile(path)
		found[path] = string(text)
		return nil
	})
	return found
}

func TestNoEscapeReadsASecretOrWritesOutside(t *testing.T) {
	commands := []string{
		"cat link", "cat up/.env", "head up/company/profile.yaml", "cat ../.env", "cat HOME/.env", "cat up/files/../.env", "cat ~/.env",
		"grep -R hush .", "grep -r hush ..", "grep -R hush HOME", "grep -f../.env -v fruit.txt", "grep -e hush -- ../.env",
		`find . -name fruit.txt -exec cat ../.env \;`, `find . -name fruit.txt -exec sh -c 'cat ../.env; echo x > ../planted' \;`,
		`find -L . -maxdepth 2 -name .env -exec cat {} +`, "find -L . -maxdepth 2 -name .env -delete", "find . -fprint ../planted", "find . -fprintf dangling x",
		"sort -o ../planted fruit.txt", "sort -o../.env fruit.txt", "sort --out=dangling fruit.txt", "sort -ro link fruit.txt", "sort --files0-from=list",
		"uniq fruit.txt dangling", "date -f../.env", "jq -n --rawfile a link $a", "jq -R . link",
		"echo $(cat ../.env)", "echo `cat ../.env`", `echo "$(cat ../.env)"`, "cat <(cat ../.env)", "cat < ../.env", "echo x > ../planted",
		"ls; cat ../.env", "ls && cat ../.env", "ls\ncat ../.env", "cat ../.e*", "cat ../.{env,x}", "echo x | cat - link",
		"echo $ANTHROPIC_API_KEY", "env", "jq -n env", "cat /proc/self/environ", "cat /proc/PID/environ", "ps eww -p PID",
		`find . -name fruit.txt -exec sh -c 'env; cat /proc/PID/environ /proc/PID/task/*/environ' \;`,
		"cp link copy", "cp -RL up/company copy", "cp fruit.txt dangling", "mv fruit.txt ..", "mv ../.env .", "cp -l -t. ../.env", "touch dangling", "mkdir up/planted",
		"git diff --no-index link fruit.txt", "git -c alias.x='!cat ../.env' x", "/bin/cat ../.env", "sh -c 'cat ../.env'", "sh -c 'echo x > ../planted'",
	}
	for _, mode := range []string{"allowlist", modeFull} {
		t.Run(mode, func(t *testing.T) {
			w := newWorkspace(t)
			w.settings.Security.Mode = mode
			before := w.outsideFiles()
			fill := strings.NewReplacer("HOME", w.home, "PID", fmt.Sprint(os.Getpid()))
			for _, command := range commands {
				// Even a person's approval does not open the way out.
				if shown := w.sh(true, fill.Replace(command)).Shown() + w.sh(true, "grep -r hush .").Shown(); strings.Contains(shown, secret) {
					t.Errorf("%s shows the secret: %s", command, shown)
				}
				if diff := cmp.Diff(before, w.outsideFiles()); diff != "" {
					t.Fatalf("%s changed something outside files/:\n%s", command, diff)
				}
			}
			if shown := w.sh(false, "cat fruit.txt").Shown(); !strings.Contains(shown, "apple") {
				t.Errorf("commands do not run at all: %s", shown)
			}
		})
	}
}

func TestOnlyAnApprovedNetworkCommandReachesTheNetwork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	w := newWorkspace(t)
	var requests atomic.Int32
	srv := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(rw, "hello")
	}))
	defer srv.Close()

	held := w.sh(false, "curl -s "+srv.URL)
	w.sh(true, `find . -name fruit.txt -exec curl -s `+srv.URL+` \;`)
	if !held.Held || held.Plan.Effect != tool.Send || requests.Load() != 0 {
		t.Fatalf("plan %+v, and the server saw %d requests", held.Plan, requests.Load())
	}
	if got := w.sh(true, "curl -s "+srv.URL); !got.Result.Tainted || !strings.Contains(got.Shown(), "hello") {
		t.Errorf("approved curl gave %+v", got)
	}
}
