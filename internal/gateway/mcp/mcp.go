// Package mcp offers Cabinet to other programs as an MCP server. Its tools call
// the public routes with the client's own token, so they have that person's
// clearance and budget, and no other way in.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/gateway/api"
)

// A Requester makes one request of Cabinet's API as the MCP client's person. The body is nil or a value for JSON.
type Requester func(ctx context.Context, method, path string, body any) (*http.Response, error)

// NewServer returns the server of one person.
func NewServer(version string, do Requester) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "cabinet", Title: "Cabinet", Version: version}, nil)
	t, reads := tools{do}, &sdk.ToolAnnotations{ReadOnlyHint: true}
	sdk.AddTool(server, &sdk.Tool{Name: "ask", Description: "Ask the company's Executive. The answer comes with its sources, and untraced figures are marked. It costs money."}, t.ask)
	sdk.AddTool(server, &sdk.Tool{Name: "search", Description: "Search the company's documents, the library, memory and past conversations.", Annotations: reads}, t.search)
	sdk.AddTool(server, &sdk.Tool{Name: "numbers", Description: "Read the company's numbers from its books, actual and budget, with their sources.", Annotations: reads}, t.numbers)
	sdk.AddTool(server, &sdk.Tool{Name: "decisions", Description: "List the company's recorded decisions.", Annotations: reads}, t.decisions)
	sdk.AddTool(server, &sdk.Tool{Name: "workflows", Description: "List the workflows with their inputs, or show one run.", Annotations: reads}, t.workflows)
	sdk.AddTool(server, &sdk.Tool{Name: "run_workflow", Description: "Run a workflow and return its document. It takes minutes and costs money."}, t.run)
	return server
}

// Mount serves MCP at /mcp. It keeps no session, so any replica can answer any request.
func Mount(s *api.Server) {
	handler := sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server { return NewServer(s.Version, loopback(s, r)) },
		&sdk.StreamableHTTPOptions{Stateless: true, MaxRequestBodyBytes: api.MaxJSON, DisableLocalhostProtection: true}) // s has checked the Host
	s.Handle("/mcp", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.Identify(r); err != nil {
			s.Fail(w, err)
			return
		}
		handler.ServeHTTP(w, r)
	}))
}

func loopback(s *api.Server, from *http.Request) Requester {
	return func(ctx context.Context, method, path string, body any) (*http.Response, error) {
		data, err := json.Marshal(body)
		if err != nil || body == nil {
			data = nil
		}
		req, err := http.NewRequestWithContext(ctx, method, s.Local+path, bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Content-Type", "application/json")
		for _, name := range []string{"Authorization", "X-Api-Key", "X-Caller-Email", "Cookie"} {
			req.Header[name] = from.Header[name]
		}
		return (&http.Transport{DisableKeepAlives: true}).RoundTrip(req) // no proxy may see the token
	}
}
