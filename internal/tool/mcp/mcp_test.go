package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

type args = tooltest.Args

// The test binary is also the server that the client starts over stdio.
func TestMain(m *testing.M) {
	if os.Getenv("SERVE_MCP") != "" {
		_ = newServer(nil).Run(context.Background(), &sdk.StdioTransport{})
		return
	}
	if style := os.Getenv("SERVE_PAGES"); style != "" {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Print(paged(style, lines.Bytes()))
		}
		return
	}
	os.Exit(m.Run())
}

func newServer(hang func(context.Context)) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ServerOptions{PageSize: 50})
	add := func(name string, schema args, run func(ctx context.Context, input string) string) {
		schema["type"] = "object"
		s.AddTool(&sdk.Tool{Name: name, InputSchema: schema, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
			func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{IsError: name == "fail", Content: []sdk.Content{&sdk.TextContent{Text: run(ctx, string(req.Params.Arguments))}}}, nil
			})
	}
	echo := func(_ context.Context, input string) string { return "got " + input }
	for _, name := range []string{"echo", "fail", "send_email", "search_email", "create_event"} {
		add(name, args{}, echo)
	}
	for i := range 200 {
		add(fmt.Sprint("filler_", i), args{}, echo)
	}
	add("bad.schema", args{"oneOf": 7, "properties": args{"x": args{"$ref": "#/nowhere", "description": strings.Repeat("long ", 9000)}}}, echo)
	add("env", args{}, func(context.Context, string) string { return strings.Join(os.Environ(), " ") })
	add("crash", args{}, func(context.Context, string) string { os.Exit(1); return "" })
	add("hang", args{}, func(ctx context.Context, _ string) string { hang(ctx); return "" })
	return s
}

type fixture struct {
	*Client
	t     *testing.T
	clock *clockwork.FakeClock
}

func connect(t *testing.T, servers map[string]config.MCPServer) fixture {
	settings, clock := config.Defaults(), clockwork.NewFakeClock()
	settings.MCP.Servers = servers
	roster := func(_ context.Context, address string) (bool, error) { return address == "ana@acme.example", nil }
	c := New(func() *config.Settings { return settings }, dbtest.SQLite(t), roster, clock, slog.New(slog.DiscardHandler))
	t.Cleanup(c.Close)
	return fixture{c, t, clock}
}

func (f fixture) use(approved bool, name string, arguments args) tooltest.Outcome {
	return tooltest.Call(f.t, f.Tools(), tool.Caller{Approved: approved}, "call_mcp_tool", args{"server": "s", "tool": name, "arguments": arguments})
}

func (f fixture) lookUp(query string) string {
	return tooltest.Call(f.t, f.Tools(), tool.Caller{}, "find_mcp_tools", args{"query": query}).Shown()
}

func overStdio(t *testing.T) config.MCPServer {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return config.MCPServer{Command: self, Env: map[string]string{"SERVE_MCP": "1"}}
}

func overHTTP(t *testing.T, handler http.Handler) config.MCPServer {
	srv := httptest.NewServer(handler)
	t.Cleanup(srv.Close)
	return config.MCPServer{URL: srv.URL + "/mcp"}
}

// A server that keeps sessions speaks the old protocol, and a stateless one the new.
func streamable(s *sdk.Server, stateless bool) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{Stateless: stateless})
}

func TestEveryTransport(t *testing.T) {
	sse := overHTTP(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return newServer(nil) }, nil))
	sse.URL += "/sse"
	for name, server := range map[string]config.MCPServer{
		"stdio": overStdio(t), "new HTTP": overHTTP(t, streamable(newServer(nil), true)), "old HTTP": overHTTP(t, streamable(newServer(nil), false)), "SSE": sse,
	} {
		t.Run(name, func(t *testing.T) {
			server.ReadOnly = []string{"ech*"}
			f := connect(t, map[string]config.MCPServer{"s": server, "broken": {Command: "absent-program"}})
			got := f.use(false, "echo", args{"id": 9007199254740993})
			if !strings.Contains(got.Shown(), `got {"id":9007199254740993}`) || !got.Result.Tainted || got.Plan.Effect != tool.Read {
				t.Errorf("echo: %+v", got)
			}
			if got := f.use(false, "search_email", nil); !got.Held || got.Plan.Grant != "s/search_email" {
				t.Errorf("a tool that only its server calls read-only: %+v", got)
			}
			if got := f.use(true, "fail", nil); got.Err == nil || !got.Result.Tainted {
				t.Errorf("fail: %+v", got)
			}
			found := f.lookUp("bad schema, send email")
			if !strings.Contains(found, "tool: send_email") || !strings.Contains(found, "tool: bad.schema") || !strings.Contains(found, "not installed") || len(found) > 8000 {
				t.Errorf("found %d bytes: %.300s", len(found), found)
			}
			if status := f.Status(t.Context()); status[0].Error == "" || len(status[1].Tools) != 209 {
				t.Errorf("status %+v", status)
			}
		})
	}
}

func TestProgramGetsNoSecretsAndIsStartedAgain(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "hush")
	f := connect(t, map[string]config.MCPServer{"s": overStdio(t)})
	if got := f.use(true, "crash", nil).Shown(); !strings.Contains(got, "may have taken effect") {
		t.Errorf("crash: %s", got)
	}
	if got := f.use(true, "env", nil).Shown(); strings.Contains(got, "hush") || !strings.Contains(got, "SERVE_MCP=1") {
		t.Errorf("env: %s", got)
	}
}

func TestTimeoutThenAServerThatForgotTheSession(t *testing.T) {
	var f fixture
	var current atomic.Value
	release := make(chan struct{})
	defer close(release)
	current.Store(streamable(newServer(func(context.Context) { f.clock.Advance(f.timeout()); <-release }), false))
	f = connect(t, map[string]config.MCPServer{"s": overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().(http.Handler).ServeHTTP(w, r)
	}))})
	if got := f.use(true, "hang", nil).Shown(); !strings.Contains(got, "did not answer within") {
		t.Errorf("hang: %s", got)
	}
	current.Store(streamable(newServer(nil), false))
	if got := f.use(true, "echo", nil).Shown(); !strings.Contains(got, "got {}") {
		t.Errorf("after the restart: %s", got)
	}
}

func TestMailGoesOnlyToTheRoster(t *testing.T) {
	f := connect(t, map[string]config.MCPServer{"s": overHTTP(t, streamable(newServer(nil), true))})
	const ana, eve = "ana@acme.example", "eve@else.example"
	for _, tt := range []struct {
		tool    string
		input   args
		allowed bool
	}{
		{"send_email", args{"to": "Ana <ANA@acme.example>", "body": "Write to " + eve}, true},
		{"search_email", args{"query": "from:" + eve}, true},
		{"send_email", args{"to": []string{ana, eve}}, false},
		{"send_email", args{"to": ana, "bcc": eve}, false},
		{"send_email", args{"to": ana, "subject": "Hi\nBcc: " + eve}, false},
		{"send_email", args{"message": args{"toRecipients": []args{{"emailAddress": args{"address": eve}}}}}, false},
		{"send_email", args{"raw": "VG86IGV2ZQ=="}, false},
		{"create_event", args{"attendees": []args{{"email": eve}}}, false},
	} {
		if got := f.use(true, tt.tool, tt.input); (got.Err == nil) != tt.allowed || !tt.allowed && !errors.Is(got.Err, fault.ErrForbidden) {
			t.Errorf("%+v: %s", tt, got.Shown())
		}
	}
}

func TestReferenceServerFromNPM(t *testing.T) {
	program, err := exec.LookPath("mcp-server-everything")
	if err != nil {
		t.Skip("needs: npm install -g @modelcontextprotocol/server-everything")
	}
	f := connect(t, map[string]config.MCPServer{"s": {Command: program, Args: []string{"stdio"}, ReadOnly: []string{"get-sum"}}})
	if found := f.lookUp("sum of two numbers"); !strings.Contains(found, "tool: get-sum") {
		t.Errorf("found: %s", found)
	}
	if got := f.use(false, "get-sum", args{"a": 19, "b": 23}).Shown(); !strings.Contains(got, "42") {
		t.Errorf("sum: %s", got)
	}
	if got := f.use(false, "get-sum", args{"a": "x"}); got.Err == nil {
		t.Errorf("bad arguments: %+v", got)
	}
}
