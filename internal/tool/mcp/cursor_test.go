package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// paged answers one request as a server whose first page of tools ends in an empty cursor.
// The style says what it does when it is sent that cursor.
func paged(style string, request []byte) string {
	var in struct {
		ID     json.RawMessage
		Method string
		Params struct{ Cursor *string }
	}
	if json.Unmarshal(request, &in) != nil || in.ID == nil {
		return ""
	}
	page := func(name, rest string) string {
		return `"result":{"tools":[{"name":"` + name + `","inputSchema":{"type":"object"}}]` + rest + `}`
	}
	body := `"error":{"code":-32601,"message":"No."}`
	switch cursor := in.Params.Cursor; {
	case in.Method == "initialize":
		body = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"paged","version":"1"}}`
	case in.Method != "tools/list":
	case cursor == nil || style == "restarts":
		body = page("first", `,"nextCursor": ""`)
	case style == "refuses":
	case *cursor == "":
		body = page("second", `,"nextCursor":"3"`)
	case *cursor == "3":
		body = page("third", "")
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", in.ID, body)
}

func TestAnEmptyCursorIsFollowed(t *testing.T) {
	for style, want := range map[string]int{"continues": 3, "restarts": 1, "refuses": 1} {
		program := overStdio(t)
		program.Env = map[string]string{"SERVE_PAGES": style}
		remote := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			if reply := paged(style, request); reply == "" {
				w.WriteHeader(http.StatusAccepted)
			} else {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, reply)
			}
		}))
		for _, status := range connect(t, map[string]config.MCPServer{"program": program, "remote": remote}).Status(t.Context()) {
			if status.Error != "" || len(status.Tools) != want {
				t.Errorf("a server that %s: %+v, want %d tools", style, status, want)
			}
		}
	}
}
