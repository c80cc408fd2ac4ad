// Package apptest runs the whole product on loopback for tests, with a real
// database, a scripted model and a fake clock.
package apptest

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
	"github.com/cabinet/cabinet/internal/tool"
)

// OwnerToken is the owner's token.
const OwnerToken = "owner-token-for-tests-0123456789"

// Options say how the product is set up. The zero value works.
type Options struct {
	// Script plays the model in turns. By default it says "Noted.".
	Script llmtest.Script
	// Background plays the fast model, which writes titles, memories and summaries. By default Script does,
	// and the second reader objects to nothing.
	// Memories are extracted only with the setting "memory.extract", and events triaged only with "alerts.enabled".
	Background llmtest.Script
	// Repairs lets Script play the rounds of repair too. Without it the model repeats its answer, and Turns leaves that out.
	Repairs  bool
	Settings map[string]any    // by dot key
	Env      []string          // "NAME=value"; a later one wins
	Files    map[string]string // written into the workspace first
	Postgres bool              // the test is skipped where there is none
	NoModel  bool
	Now      time.Time      // by default a Monday morning in 2026
	Tools    []tool.Tool    // offered beside the product's own
	Prepare  func(*app.App) // runs between Open and Start, also at each Restart
	// Before runs once before the workspace is first opened, as to restore a backup into it.
	Before func(home string, environ []string)
}

// A Cabinet is a running product, and the owner's client of it.
type Cabinet struct {
	Client
	App   *app.App
	Model *llmtest.Server
	Clock *clockwork.FakeClock
	Home  string
	Owner people.Person

	opts    Options
	env     []string
	address string
}

// Each runs a test on SQLite and on PostgreSQL.
func Each(t *testing.T, opts Options, test func(t *testing.T, c *Cabinet)) {
	t.Run("sqlite", func(t *testing.T) { test(t, Start(t, opts)) })
	t.Run("postgres", func(t *testing.T) {
		opts.Postgres = true
		test(t, Start(t, opts))
	})
}

// Start runs the product until the test ends.
func Start(t testing.TB, opts Options) *Cabinet {
	t.Helper()
	if opts.Now.IsZero() {
		opts.Now = time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	}
	c := &Cabinet{Clock: clockwork.NewFakeClockAt(opts.Now), Home: t.TempDir(), opts: opts, address: "127.0.0.1:0"}
	c.Client = Client{T: t, Token: OwnerToken}
	c.env = []string{"CABINET_TOKEN=" + OwnerToken, "PATH=" + os.Getenv("PATH"), "TZ=UTC"}
	if opts.Postgres {
		c.env = append(c.env, "DATABASE_URL="+dbtest.PostgresURL(t))
	} else if opts.Before == nil {
		dbtest.Create(t, filepath.Join(c.Home, "cabinet.db"))
	}
	c.Model = llmtest.Start(t, nil)
	c.Model.SetClock(c.Clock)
	c.SetScript(opts.Script)
	if !opts.NoModel {
		c.env = append(c.env, "ANTHROPIC_BASE_URL="+c.Model.URL, "ANTHROPIC_API_KEY="+llmtest.Key)
	}
	c.env = append(c.env, opts.Env...)
	if opts.Before != nil {
		opts.Before(c.Home, c.env)
	}
	for name, text := range opts.Files {
		c.Write(name, text)
	}
	c.shareCompiledCode()
	store := c.config()
	c.must(store.Set("knowledge.embedder", "off"))
	c.must(store.Set("memory.extract", false)) // its calls come after the answer, at no fixed moment
	c.must(store.Set("briefs.enabled", false)) // theirs would come whenever a test moves the clock
	c.must(store.Set("alerts.enabled", false)) // or triage would take its turn in every script
	for key, value := range opts.Settings {
		c.must(store.Set(key, value))
	}
	c.Resume()
	t.Cleanup(c.Stop)
	return c
}

// shareCompiledCode lets all tests use one compilation of the PDF and spreadsheet engines. It only saves time.
func (c *Cabinet) shareCompiledCode() {
	cache := filepath.Join(c.Home, "cache")
	if os.MkdirAll(workbooktest.CacheDir(), 0o700) == nil && os.MkdirAll(cache, 0o700) == nil {
		_ = os.Symlink(workbooktest.CacheDir(), filepath.Join(cache, "compiled"))
	}
}

func (c *Cabinet) config() *config.Store {
	store, err := config.Open(c.Home, c.env)
	c.must(err)
	return store
}

// SetScript changes how the model behaves in turns.
func (c *Cabinet) SetScript(script llmtest.Script) {
	c.Model.SetScript(func(r llmtest.Request) llmtest.Reply {
		switch {
		case c.opts.Background != nil && Fast(r):
			return c.opts.Background(r)
		case r.HasTool("report_reading"): // the second reader
			return llmtest.Call("report_reading", llmtest.Args{"objections": []int{}})
		case c.insists(r):
			return llmtest.Text(r.Messages[len(r.Messages)-2].Text())
		case script != nil:
			return script(r)
		}
		return llmtest.Text("Noted.")
	})
}

// insists reports whether the request is a round of repair that the test does not script.
func (c *Cabinet) insists(r llmtest.Request) bool {
	return !c.opts.Repairs && len(r.Messages) > 1 && strings.HasPrefix(r.UserText(), "<note>Cabinet checked the answer")
}

// Write puts a file into the workspace.
func (c *Cabinet) Write(name, text string) {
	path := filepath.Join(c.Home, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.must(os.WriteFile(path, []byte(text), 0o600))
}

// Resume starts the product on its workspace and its address.
func (c *Cabinet) Resume() {
	c.T.Helper()
	ctx := context.Background()
	log := slog.New(slog.NewTextHandler(c.T.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	var err error
	c.App, err = app.Open(ctx, app.Options{Config: c.config(), Clock: c.Clock, Log: log, Version: "test"})
	c.must(err)
	c.App.Engine.Use(turn.Step{Name: "test", Tools: c.opts.Tools})
	if c.opts.Prepare != nil {
		c.opts.Prepare(c.App)
	}
	listener, err := net.Listen("tcp", c.address)
	c.must(err)
	c.address = listener.Addr().String()
	c.URL = "http://" + c.address
	c.must(c.App.Start(ctx, listener))
	c.Owner, err = c.App.People.Owner(ctx)
	c.must(err)
}

// Stop shuts the product down cleanly.
func (c *Cabinet) Stop() {
	transport.CloseIdleConnections()
	c.must(c.App.Close(context.Background()))
}

// Restart is Stop and Resume.
func (c *Cabinet) Restart() {
	c.Stop()
	c.Resume()
}

// Replica starts a second product on the same workspace and PostgreSQL database.
func (c *Cabinet) Replica() *Cabinet {
	other := *c
	other.address = "127.0.0.1:0"
	other.Resume()
	c.T.Cleanup(other.Stop)
	return &other
}

// Join adds a person to the roster, and returns them with a client that has their token.
func (c *Cabinet) Join(name string, role access.Role, details people.Details) (people.Person, Client) {
	c.T.Helper()
	ctx := context.Background()
	person, err := c.App.People.Create(ctx, people.Person{Name: name, Role: role, Details: details})
	c.must(err)
	token, err := c.App.People.IssueToken(ctx, person.ID, "test", 0)
	c.must(err)
	return person, Client{T: c.T, URL: c.URL, Token: token.Secret}
}

// Settle waits until no job is waiting or running. River records a finished job up to a quarter of a second late.
func (c *Cabinet) Settle() {
	c.T.Helper()
	Until(c.T, "the jobs to finish", func() bool {
		backlog, err := c.App.Queue.Backlog(context.Background())
		return err == nil && backlog == 0
	})
}

// Until waits for something that no event announces, and fails the test if it does not come.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	look, limit := time.NewTicker(2*time.Millisecond), time.After(patience)
	defer look.Stop()
	for !done() {
		select {
		case <-look.C:
		case <-limit:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
