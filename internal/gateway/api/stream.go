package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Frame is one server-sent event.
type Frame = map[string]any

// A Feed sends frames until it is done or its context ends, which happens when the client leaves.
type Feed func(ctx context.Context, send func(frame any))

// Stream adds a route that answers with server-sent events. An error from open is
// an ordinary error response; otherwise its Feed is called exactly once.
func Stream[I any](s *Server, pattern, summary string, open func(context.Context, people.Person, *I) (Feed, error), opts ...Option) {
	opts = append(opts, Describe(func(op *huma.Operation) {
		op.Responses = map[string]*huma.Response{
			"200":     {Description: "Frames of the form `data: <json>`", Content: map[string]*huma.MediaType{"text/event-stream": {}}},
			"default": {Description: "Error", Content: map[string]*huma.MediaType{"application/json": {}}},
		}
	}))
	Raw(s, pattern, summary, func(ctx context.Context, by people.Person, in *I) (*huma.StreamResponse, error) {
		feed, err := open(ctx, by, in)
		return &huma.StreamResponse{Body: func(c huma.Context) {
			r, w := humago.Unwrap(c)
			s.Feed(w, r, feed)
		}}, err
	}, opts...)
}

// Feed answers a request with server-sent events, and keeps a quiet stream alive.
func (s *Server) Feed(w http.ResponseWriter, r *http.Request, feed Feed) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	var (
		mu      sync.Mutex
		over    bool
		quiet   *time.Timer
		control = http.NewResponseController(w)
		every   = time.Duration(s.Settings().Gateway.KeepaliveSeconds * float64(time.Second))
	)
	write := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if over {
			return
		}
		// A failed write ends the request's context, and with it the feed.
		_, _ = w.Write([]byte(text))
		_ = control.Flush()
		if every > 0 {
			quiet.Reset(every)
		}
	}
	quiet = time.AfterFunc(time.Hour, func() { write(": keep-alive\n\n") })
	defer func() {
		mu.Lock()
		defer mu.Unlock()
		over = true
		quiet.Stop()
	}()
	write("")
	ctx, end := context.WithCancel(r.Context())
	defer end()
	revoked := s.watchToken(r)
	feed(ctx, func(frame any) {
		if revoked() {
			end()
			return
		}
		if data, err := json.Marshal(frame); err == nil {
			write("data: " + string(data) + "\n\n")
		}
	})
}

// watchToken returns a function that reports whether the token with which a stream was opened has ended since.
// It looks at most once a second, because an answer being written sends many frames.
func (s *Server) watchToken(r *http.Request) func() bool {
	var mu sync.Mutex
	token, checked, revoked := tokenOf(r), s.Clock.Now(), false
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		if revoked || s.Clock.Since(checked) < time.Second {
			return revoked
		}
		checked = s.Clock.Now()
		if !slices.Contains(s.Settings().Gateway.OwnerTokens(), token) {
			_, err := s.People.ByToken(r.Context(), token)
			revoked = errors.Is(err, fault.ErrNotFound)
		}
		return revoked
	}
}
