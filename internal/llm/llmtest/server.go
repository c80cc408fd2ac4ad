// Package llmtest is a scripted model server for tests and benchmarks. It speaks
// every protocol that Cabinet does, refuses what the real services refuse, and
// keeps a prompt cache by their rules. It counts four bytes as a token.
//
//	model := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
//		if len(r.Results()) == 0 {
//			return llmtest.Call("calculate", llmtest.Args{"expression": "2+2"})
//		}
//		return llmtest.Text("It is " + r.Results()[0].Text)
//	})
//	// ANTHROPIC_BASE_URL=model.URL, ANTHROPIC_API_KEY=llmtest.Key
package llmtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
)

// Key is an API key for the server. It takes any other too, except BadKey.
const Key = "sk-llmtest-0123456789"

// BadKey is an API key that the server rejects.
const BadKey = "sk-llmtest-revoked"

// UnscopedKey is an Anthropic key that works only when the request names Workspace.
const (
	UnscopedKey = "sk-llmtest-unscoped"
	Workspace   = "wrkspc_llmtest"
)

// A Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	URL  string
	http *httptest.Server
	stop context.CancelFunc

	mu       sync.Mutex
	script   Script
	clock    clockwork.Clock
	requests []Request
	refusals []refusal
	cache    map[digest]cacheEntry
	arrived  chan struct{} // closed and replaced with each request
}

// A protocol is one API's rules and shapes.
type protocol interface {
	// read fills in the request from its Body and Header, or refuses it.
	read(s *Server, r *Request) *refusal
	// frames returns a stream in two parts: the content, and its proper end.
	frames(r Request, reply Reply) (content, end string)
	// failure returns an error as a response body, and as a frame of a stream.
	failure(status int, message string) (body []byte, frame string)
	contentType() string
}

// A refusal is a request that a real service would turn away.
type refusal struct {
	status  int
	message string
	bug     bool // no correct client sends it
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...), true}
}

// Start starts a server that ends with the test, and fails the test if it was
// sent a malformed request. A nil script answers "OK.".
func Start(t testing.TB, script Script) *Server {
	s := New(script)
	t.Cleanup(func() {
		s.Close()
		for _, r := range s.refusals {
			if r.bug {
				t.Errorf("the model server refused a request: %s", r.message)
			}
		}
	})
	return s
}

// New starts a server on a loopback port, for a program that will Close it.
func New(script Script) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{stop: stop, script: script, clock: clockwork.NewRealClock(), cache: map[digest]cacheEntry{}, arrived: make(chan struct{})}
	s.http = httptest.NewUnstartedServer(s.routes())
	s.http.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Start()
	s.URL = s.http.URL
	return s
}

// Close ends every open stream and stops the server.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

// SetScript replaces the script.
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// SetClock sets the clock by which cache entries expire.
func (s *Server) SetClock(clock clockwork.Clock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = clock
}

// Requests returns the requests that reached the script, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Forget drops the recorded requests, which a long benchmark should do now and then.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// Await returns the requests once there are n, or those there are when ctx ends.
func (s *Server) Await(ctx context.Context, n int) []Request {
	for {
		s.mu.Lock()
		requests, arrived := slices.Clone(s.requests), s.arrived
		s.mu.Unlock()
		if len(requests) >= n {
			return requests
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return requests
		}
	}
}

// Refusals returns the reasons for which requests were turned away before the script.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var reasons []string
	for _, r := range s.refusals {
		reasons = append(reasons, r.message)
	}
	return reasons
}

// CacheShare returns the part of the requests' prompt tokens that were cache reads.
func CacheShare(requests []Request) float64 {
	var read, all int
	for _, r := range requests {
		read, all = read+r.Usage.CacheRead, all+r.Usage.Prompt()
	}
	return float64(read) / float64(max(all, 1))
}

func (s *Server) handler(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, hr *http.Request) {
		body := bytes.NewBuffer(make([]byte, 0, max(hr.ContentLength, 0)+bytes.MinRead))
		if _, err := body.ReadFrom(hr.Body); err != nil {
			return
		}
		r := Request{Header: hr.Header, Body: body.Bytes(), Context: hr.Context()}
		refused := p.read(s, &r)
		r.Models = []string{r.Model}
		script := s.record(r, refused)
		if refused == nil {
			respond(w, p, r, script(r))
		} else {
			respond(w, p, r, Fail(refused.status, refused.message))
		}
	}
}

func (s *Server) record(r Request, refused *refusal) Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refused != nil {
		s.refusals = append(s.refusals, *refused)
		return nil
	}
	s.requests = append(s.requests, r)
	close(s.arrived)
	s.arrived = make(chan struct{})
	if s.script == nil {
		return Sequence(Text("OK."))
	}
	return s.script
}

func respond(w http.ResponseWriter, p protocol, r Request, reply Reply) {
	if reply.Wait != nil {
		await(r.Context, reply.Wait)
	}
	errorBody, errorFrame := p.failure(reply.Status, reply.Message)
	if reply.Status != 0 && reply.Text == "" {
		w.Header().Set("Content-Type", "application/json")
		if reply.Body != "" {
			errorBody = []byte(reply.Body)
		} else {
			w.Header().Set("Retry-After", strconv.Itoa(int(reply.RetryAfter/time.Second)))
		}
		w.WriteHeader(reply.Status)
		_, _ = w.Write(errorBody)
		return
	}
	content, end := p.frames(r, complete(r, reply))
	w.Header().Set("Content-Type", p.contentType())
	if reply.Status != 0 {
		w.Header().Set("Retry-After", "0")
		end = errorFrame
	}
	fmt.Fprint(w, content)
	if reply.Cut || reply.Stall || reply.Pause != nil {
		_ = http.NewResponseController(w).Flush()
		if reply.Cut {
			panic(http.ErrAbortHandler)
		}
		await(r.Context, reply.Pause)
	}
	fmt.Fprint(w, end)
}

// await blocks until done is closed, and drops the connection if ctx ends first.
func await(ctx context.Context, done <-chan struct{}) {
	select {
	case <-done:
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
}

// complete fills in what a script left to the server.
func complete(r Request, reply Reply) Reply {
	size := len(reply.Thinking) + len(reply.Text)
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		if call.ID == "" {
			reply.Calls[i].ID = "toolu_" + rand.Text()
		}
		size += len(call.Name) + len(call.input())
	}
	if reply.Usage == nil {
		reply.Usage = &r.Usage
		reply.Usage.Output = size/4 + 1
	}
	if reply.Stop == "" {
		reply.Stop = "end_turn"
		if len(reply.Calls) > 0 {
			reply.Stop = "tool_use"
		}
	}
	return reply
}

func checkKey(key string) *refusal {
	if key == "" || key == BadKey {
		return &refusal{status: http.StatusUnauthorized, message: "invalid API key: " + key}
	}
	return nil
}

// addBlock appends to the last message if it has the role, as the services merge them.
func (r *Request) addBlock(role llm.Role, block llm.Block) {
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != role {
		r.Messages = append(r.Messages, llm.Message{Role: role})
	}
	last := &r.Messages[len(r.Messages)-1]
	last.Blocks = append(last.Blocks, block)
}

type object = map[string]any

// sse returns a server-sent event named after its type.
func sse(kind string, data object) string {
	data["type"] = kind
	return "event: " + kind + "\ndata: " + string(encode(data)) + "\n\n"
}
