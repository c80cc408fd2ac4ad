package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// TestMain lets the test binary stand in for the program, for commands that need a process of their own.
func TestMain(m *testing.M) {
	if os.Getenv("CABINET_TEST_AS_PROGRAM") != "" {
		os.Exit(Run(context.Background(), os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// A user has a workspace of their own and a scripted model.
type user struct {
	t     *testing.T
	home  string
	env   []string
	model *llmtest.Server
}

type result struct {
	code           int
	stdout, stderr string
}

// newUser makes a workspace. The script plays the model in turns; nil connects no model.
func newUser(t *testing.T, script llmtest.Script) *user {
	u := &user{t: t, home: t.TempDir()}
	u.env = []string{"CABINET_HOME=" + u.home, "PORT=0", "PATH=" + os.Getenv("PATH"), "CABINET_TEST_AS_PROGRAM=1"}
	u.write("cabinet.json5", `{"knowledge.embedder": "off", "memory.extract": false, "alerts.enabled": false, "briefs.enabled": false}`)
	if script != nil {
		u.model = llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
			if !r.HasTool("consult_specialist") {
				return llmtest.Text("A title")
			}
			return script(r)
		})
		u.env = append(u.env, "ANTHROPIC_BASE_URL="+u.model.URL, "ANTHROPIC_API_KEY="+llmtest.Key)
	}
	return u
}

// write puts a file under the workspace and returns its path.
func (u *user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func (u *user) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(u.home, name))
	return string(data)
}

// pipe runs a command with the given standard input.
func (u *user) pipe(stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	code := Run(context.Background(), args, u.env, strings.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func (u *user) run(args ...string) result { return u.pipe("", args...) }

// process returns a command that runs in a process of its own.
func (u *user) process(stdout io.Writer, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = u.env, stdout, stdout
	return cmd
}

// start runs the server in the background until the test ends.
func (u *user) start() {
	u.t.Helper()
	u.t.Cleanup(func() { u.run("stop") })
	u.run("start").want(u.t, 0, "running at")
}

// want checks the exit status, and that each text was printed to either stream.
func (r result) want(t *testing.T, code int, texts ...string) result {
	t.Helper()
	if r.code != code {
		t.Fatalf("exit status %d, want %d\n%s%s", r.code, code, r.stdout, r.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.stdout+r.stderr, text) {
			t.Errorf("no %q in\n%s%s", text, r.stdout, r.stderr)
		}
	}
	return r
}
