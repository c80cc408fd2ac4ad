package mcp

import (
	"context"
	"io"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The protocol counts an empty cursor as a cursor, but the SDK can neither tell it from an
// absent one nor send it. So replies are watched for one, and the SDK is given this in its place.
const emptyCursor = "\x00"

var emptyCursorField = regexp.MustCompile(`"nextCursor"\s*:\s*""`)

func (s *server) noteCursor(reply []byte) bool {
	found := emptyCursorField.Match(reply)
	if found {
		s.emptyCursors.Add(1)
	}
	return found
}

type emptyCursorParams struct {
	*sdk.ListToolsParams
	Cursor string `json:"cursor"`
}

// keepEmptyCursor translates between an empty cursor and its stand-in.
func (s *server) keepEmptyCursor(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		params, _ := req.GetParams().(*sdk.ListToolsParams)
		following := params != nil && params.Cursor == emptyCursor
		if session, ok := req.GetSession().(*sdk.ClientSession); ok && following {
			req = &sdk.ClientRequest[sdk.Params]{Session: session, Params: emptyCursorParams{ListToolsParams: params}}
		}
		before := s.emptyCursors.Load()
		result, err := next(ctx, method, req)
		if _, refused := answered(err); refused && following {
			return &sdk.ListToolsResult{}, nil // this server meant the end of the list
		}
		if page, ok := result.(*sdk.ListToolsResult); ok && page.NextCursor == "" && len(page.Tools) > 0 && s.emptyCursors.Load() != before {
			page.NextCursor = emptyCursor
		}
		return result, err
	}
}

// A watchedBody is an HTTP server's reply.
type watchedBody struct {
	io.ReadCloser
	server *server
	tail   []byte // a field may span two reads
}

func (b *watchedBody) Read(p []byte) (int, error) {
	const longestField = 64
	n, err := b.ReadCloser.Read(p)
	if b.tail = append(b.tail[max(0, len(b.tail)-longestField):], p[:n]...); b.server.noteCursor(b.tail) {
		b.tail = nil
	}
	return n, err
}

// A watchedProgram is the way to a server that runs on this machine.
type watchedProgram struct {
	sdk.Transport
	sdk.Connection
	server *server
}

func (w watchedProgram) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	w.Connection, err = w.Transport.Connect(ctx)
	return w, err
}

func (w watchedProgram) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := w.Connection.Read(ctx)
	if reply, ok := message.(*jsonrpc.Response); ok {
		w.server.noteCursor(reply.Result)
	}
	return message, err
}
