package api

import (
	"context"
	"io"
	"net/http"

	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool/mcp"
)

const connectionCallback = "/connections/callback"

type connectionList struct {
	Connections []mcp.Status `json:"connections"`
}

type connectionSignIn struct {
	URL string `json:"url" doc:"The page to open in a browser."`
}

// Connections adds the routes of the MCP servers that agents use.
func Connections(s *Server, client *mcp.Client) {
	Route(s, "GET /connections", "Try each MCP server and list its tools", func(ctx context.Context, _ people.Person, _ *None) (connectionList, error) {
		return connectionList{client.Status(ctx)}, nil
	}, ForLeadership)
	Route(s, "POST /connections/{name}/sign-in", "Start signing in to an MCP server", func(ctx context.Context, _ people.Person, in *NamePath) (connectionSignIn, error) {
		page, err := client.StartSignIn(ctx, in.Name, s.URL()+connectionCallback)
		return connectionSignIn{page}, err
	}, ForOwner)
	// The browser comes from another site without a token. The state, which only the owner was given, stands in for one.
	s.Serve("GET "+connectionCallback, func(w http.ResponseWriter, r *http.Request) error {
		query := r.URL.Query()
		err := client.FinishSignIn(r.Context(), query.Get("state"), query.Get("code"), query.Get("iss"))
		if err == nil {
			_, _ = io.WriteString(w, "Cabinet is signed in. You can close this page.\n") // the browser has gone
		}
		return err
	})
}
