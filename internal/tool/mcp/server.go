package mcp

import (
	"context"
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool/child"
)

const (
	probeTimeout = 10 * time.Second
	maxTools     = 5000
)

// A server is one entry of the settings and its connection, if it has one.
type server struct {
	name   string
	config config.MCPServer
	client *Client

	turn    chan struct{} // held to connect; a waiter can give up, unlike with a mutex
	link    atomic.Pointer[link]
	closed  atomic.Bool
	refused atomic.Bool // the last HTTP request lacked a valid sign-in

	emptyCursors atomic.Int64 // how many it has sent
}

type link struct {
	session *sdk.ClientSession
	end     context.CancelFunc
}

func (s *server) close() {
	s.closed.Store(true)
	s.drop(s.link.Load())
}

func (s *server) drop(l *link) {
	if l != nil && s.link.CompareAndSwap(l, nil) {
		// A polite close waits for calls in flight, which a stuck server never ends.
		defer time.AfterFunc(2*time.Second, l.end).Stop()
		_ = l.session.Close() // the connection is given up either way
		l.end()
	}
}

func (s *server) connect(ctx context.Context) (*link, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l := s.link.Load(); l != nil {
		return l, nil
	}
	// The connection outlives the call that makes it, once it is made.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	transport, err := s.transport(life)
	if err != nil {
		end()
		return nil, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "cabinet", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	client.AddSendingMiddleware(s.limitProbe, s.keepEmptyCursor)
	session, err := client.Connect(life, transport, nil)
	if err != nil {
		end()
		return nil, err
	}
	l := &link{session, end}
	s.link.Store(l)
	go func() {
		_ = session.Wait() // however it ended, the next call connects again
		s.drop(l)
	}()
	if s.closed.Load() {
		s.drop(l)
	}
	return l, nil
}

// limitProbe lets the SDK fall back to the old handshake with a server that
// ignores a method it does not know.
func (s *server) limitProbe(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if method == "server/discover" {
			var done func()
			ctx, done = s.client.within(ctx, probeTimeout)
			defer done()
		}
		return next(ctx, method, req)
	}
}

func (s *server) transport(life context.Context) (sdk.Transport, error) {
	switch {
	case (s.config.URL == "") == (s.config.Command == ""):
		return nil, fault.Invalid("The setting mcp.servers.%s needs either a command or a url.", s.name)
	case s.config.URL != "":
		client := &http.Client{Transport: &authorizer{server: s}}
		if strings.HasSuffix(s.config.URL, "/sse") {
			return &sdk.SSEClientTransport{Endpoint: s.config.URL, HTTPClient: client}, nil
		}
		return &sdk.StreamableClientTransport{Endpoint: s.config.URL, HTTPClient: client, DisableStandaloneSSE: true}, nil
	}
	cmd := exec.CommandContext(life, s.config.Command, s.config.Args...)
	if cmd.Err != nil {
		return nil, fault.Unavailable("The program %s is not installed. Install it, or correct mcp.servers.%s.command.", s.config.Command, s.name)
	}
	cmd.Env = child.Env("HOME", "USER", "TMPDIR", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
	for name, value := range s.config.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Cancel = func() error { child.Kill(cmd); return nil }
	child.Detach(cmd)
	return watchedProgram{Transport: &sdk.CommandTransport{Command: cmd, TerminateDuration: time.Second}, server: s}, nil
}

// do runs fn on a connection, and gives the connection up unless the server
// answered. Only what is safe to repeat is tried again, on a new one.
func (s *server) do(ctx context.Context, repeatable bool, fn func(context.Context, *sdk.ClientSession) error) error {
	ctx, done := s.client.within(ctx, s.client.timeout())
	defer done()
	for retry := true; ; retry = false {
		l, err := s.connect(ctx)
		if err != nil {
			return s.explain(ctx, err, "")
		}
		if err = fn(ctx, l.session); err == nil {
			return nil
		}
		if answer, ok := answered(err); ok && !s.refused.Load() {
			return answer
		}
		if ctx.Err() == nil {
			s.drop(l)
		}
		// A server that has forgotten the session has not run the call.
		if !retry || ctx.Err() != nil || !repeatable && !errors.Is(err, sdk.ErrSessionMissing) {
			if repeatable {
				return s.explain(ctx, err, "")
			}
			return s.explain(ctx, err, " The call may have taken effect: check before repeating it.")
		}
	}
}

// answered returns the server's own refusal. The SDK reports a broken
// connection in the same type, with codes just below -32000.
func answered(err error) (*jsonrpc.Error, bool) {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return answer, ok && (answer.Code > -32001 || answer.Code < -32005)
}

func (s *server) explain(ctx context.Context, err error, caution string) error {
	if _, ok := fault.Message(err); ok {
		return err
	}
	// The error's text is left out of the log: it can hold a URL with a key in it.
	s.client.log.Warn("MCP server failed", "server", s.name, "refused", s.refused.Load(), "timed_out", ctx.Err() != nil)
	switch {
	case errors.Is(context.Cause(ctx), errTimeout):
		return fault.Unavailable("The service %s did not answer within %s.%s", s.name, s.client.timeout(), caution)
	case ctx.Err() != nil:
		return ctx.Err()
	case s.refused.Load():
		return fault.Unavailable("The service %s wants a sign-in. The owner can start one with POST /connections/%s/sign-in, or correct its headers.", s.name, s.name)
	default:
		return fault.Unavailable("The connection to the service %s failed. If that goes on, check mcp.servers.%s.%s", s.name, s.name, caution)
	}
}

// tools asks the server each time, which also finds out a dead connection before a call is sent down it.
func (s *server) tools(ctx context.Context) (tools []*sdk.Tool, err error) {
	err = s.do(ctx, true, func(ctx context.Context, session *sdk.ClientSession) error {
		tools = nil
		for t, err := range session.Tools(ctx, nil) {
			// Some servers end the list with an empty cursor, and answer it with the first page again.
			if err != nil || len(tools) == maxTools || len(tools) > 0 && t.Name == tools[0].Name {
				return err
			}
			tools = append(tools, t)
		}
		return nil
	})
	if _, ok := answered(err); ok {
		return nil, fault.Unavailable("The service %s refused to list its tools. Check mcp.servers.%s.", s.name, s.name)
	}
	return tools, err
}
