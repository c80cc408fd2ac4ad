// Package mcp lets agents use the tools of MCP servers. However many there are,
// a prompt holds two fixed tools, one to find and one to call, so no server can
// swell it, spoil its cache or break it with a schema.
package mcp

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Roster reports whether an email address belongs to someone on the roster.
type Roster func(ctx context.Context, address string) (bool, error)

// A Client keeps a connection to each configured server, made on first use.
type Client struct {
	settings func() *config.Settings
	db       *db.DB
	roster   Roster
	clock    clockwork.Clock
	log      *slog.Logger

	mu      sync.Mutex
	servers map[string]*server
	signIns map[string]*signIn // by OAuth state
	closing sync.WaitGroup
}

// New returns a client of the servers under mcp.servers.
func New(settings func() *config.Settings, database *db.DB, roster Roster, clock clockwork.Clock, log *slog.Logger) *Client {
	return &Client{
		settings: settings, db: database, roster: roster, clock: clock, log: log,
		servers: map[string]*server{}, signIns: map[string]*signIn{},
	}
}

// Close ends every connection and the programs behind them.
func (c *Client) Close() {
	c.mu.Lock()
	for name := range c.servers {
		c.retire(name)
	}
	c.mu.Unlock()
	c.closing.Wait()
}

func (c *Client) retire(name string) {
	c.closing.Go(c.servers[name].close)
	delete(c.servers, name)
}

func (c *Client) configured() map[string]config.MCPServer {
	if settings := c.settings().MCP; settings.Enabled {
		return settings.Servers
	}
	return nil
}

func (c *Client) names() []string { return slices.Sorted(maps.Keys(c.configured())) }

// server returns the named server, after dropping those whose settings have changed.
func (c *Client) server(name string) (*server, error) {
	configured := c.configured()
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, s := range c.servers {
		if !reflect.DeepEqual(s.config, configured[name]) {
			c.retire(name)
		}
	}
	settings, ok := configured[name]
	if !ok {
		return nil, fault.NotFound("There is no connected service named %q. The setting mcp.servers has: %s.", name, strings.Join(slices.Sorted(maps.Keys(configured)), ", "))
	}
	if c.servers[name] == nil {
		c.servers[name] = &server{name: name, config: settings, client: c, turn: make(chan struct{}, 1)}
	}
	return c.servers[name], nil
}

var errTimeout = errors.New("time limit reached")

// within returns a context that ends with the cause errTimeout.
func (c *Client) within(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := c.clock.AfterFunc(limit, func() { cancel(errTimeout) })
	return ctx, func() { timer.Stop(); cancel(nil) }
}

func (c *Client) timeout() time.Duration {
	return time.Duration(c.settings().MCP.TimeoutSeconds) * time.Second
}

// A Status is how one server answers now.
type Status struct {
	Name     string   `json:"name"`
	Tools    []string `json:"tools"`
	ReadOnly []string `json:"read_only"`
	Error    string   `json:"error,omitempty"`
}

// Status connects to every server and reports its tools, or why it cannot.
func (c *Client) Status(ctx context.Context) []Status {
	statuses := []Status{}
	for _, l := range c.listAll(ctx) {
		status := Status{Name: l.server, Tools: []string{}, ReadOnly: []string{}}
		if l.err != nil {
			status.Error, _ = fault.Message(l.err)
		}
		for _, t := range l.tools {
			status.Tools = append(status.Tools, t.Name)
			if readOnly(c.configured()[l.server], t.Name) {
				status.ReadOnly = append(status.ReadOnly, t.Name)
			}
		}
		statuses = append(statuses, status)
	}
	return statuses
}
