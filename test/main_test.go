// Package test drives the built binary from outside.
package test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/test/rig"
)

// binary builds Cabinet once, for the first test that needs it, unless CABINET_TEST_BINARY names one.
var binary func() (string, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "cabinet-test")
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	binary = sync.OnceValues(func() (string, error) {
		if given := os.Getenv("CABINET_TEST_BINARY"); given != "" {
			return given, nil
		}
		return rig.Build(dir)
	})
	m.Run()
}

// A product is a workspace with a scripted model, and the owner's client of its server.
type product struct {
	apptest.Client
	rig.Workspace
	model  *llmtest.Server
	server *rig.Server
}

func install(t *testing.T, script llmtest.Script, settings map[string]any, env ...string) *product {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	p := &product{Client: apptest.Client{T: t, Token: rig.Token}, model: llmtest.Start(t, script)}
	env = append([]string{"ANTHROPIC_BASE_URL=" + p.model.URL, "ANTHROPIC_API_KEY=" + llmtest.Key}, env...)
	if p.Workspace, err = rig.NewWorkspace(path, t.TempDir(), settings, env...); err != nil {
		t.Fatal(err)
	}
	return p
}

// serve starts the server, at the same address as before if it has run.
func (p *product) serve() *product {
	p.T.Helper()
	if p.server != nil {
		p.Env = append(p.Env, p.server.Port())
	}
	server, err := p.Serve(p.T.Output())
	if err != nil {
		p.T.Fatal(err)
	}
	p.T.Cleanup(server.Kill)
	p.server, p.URL = server, server.URL
	return p
}

// run runs a command that must succeed, and returns its standard output.
func (p *product) run(args ...string) string {
	p.T.Helper()
	cmd := p.Command(args...)
	cmd.Stderr = p.T.Output()
	out, err := cmd.Output()
	if err != nil {
		p.T.Fatalf("cabinet %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// crash is kill -9, and a new start.
func (p *product) crash() {
	p.T.Helper()
	p.server.Kill()
	p.serve()
}
