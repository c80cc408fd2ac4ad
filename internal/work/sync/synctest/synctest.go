// Package synctest has a strict fake of each kind of source, on loopback, for tests.
package synctest

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
)

// A Remote is the far end of a source. It holds numbered items, each with a word that a search can find.
type Remote interface {
	// Settings returns those of a source with the name, and any others that it needs, by dot key.
	Settings(name string) map[string]any
	// Secrets returns what must never be shown.
	Secrets() []string
	// Put adds an item, or changes its word.
	Put(item int, word string)
	Remove(item int)
	// Revoke takes Cabinet's access away, or gives it back.
	Revoke(revoked bool)
	// Service returns the server, or nil if there is none.
	Service() *Server
}

// A Server is what the fakes of services share. It lets a test step in at a request.
type Server struct {
	*httptest.Server
	// Mutex guards the fake's state, and is held while a request is answered.
	sync.Mutex
	t        testing.TB
	revoked  bool
	requests int
	// limitFrom and interruptAt count requests, and are 0 when off.
	limitFrom, interruptAt int
	interrupt              func()
}

// RetryAfter is the number of seconds that a rate limit asks for.
const RetryAfter = 900

// Serve starts a server. A request past a rate limit goes to limited, and any other to handle.
func Serve(t testing.TB, handle, limited http.HandlerFunc) *Server {
	s := &Server{t: t}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		s.requests++
		switch {
		case s.requests == s.interruptAt:
			s.interrupt()
			panic(http.ErrAbortHandler)
		case s.limitFrom != 0 && s.requests >= s.limitFrom:
			w.Header().Set("Retry-After", strconv.Itoa(RetryAfter))
			limited(w, r)
		default:
			handle(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// Service implements Remote.
func (s *Server) Service() *Server { return s }

// Revoke implements Remote.
func (s *Server) Revoke(revoked bool) {
	s.Lock()
	defer s.Unlock()
	s.revoked = revoked
}

// Revoked is for a handler.
func (s *Server) Revoked() bool { return s.revoked }

// Requests counts the requests so far.
func (s *Server) Requests() int {
	s.Lock()
	defer s.Unlock()
	return s.requests
}

// LimitAfter lets so many more requests through, and refuses the rest until Unlimit.
func (s *Server) LimitAfter(allowed int) {
	s.Lock()
	defer s.Unlock()
	s.limitFrom = s.requests + allowed + 1
}

// Unlimit ends a rate limit.
func (s *Server) Unlimit() {
	s.Lock()
	defer s.Unlock()
	s.limitFrom = 0
}

// InterruptAfter lets so many more requests through, and calls fn in place of answering the next.
func (s *Server) InterruptAfter(allowed int, fn func()) {
	s.Lock()
	defer s.Unlock()
	s.interruptAt, s.interrupt = s.requests+allowed+1, fn
}

// refuse fails the test for a request that the real service would not take.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, why string) {
	s.t.Errorf("%s %s: %s", r.Method, r.URL, why)
	http.Error(w, why, http.StatusBadRequest)
}
