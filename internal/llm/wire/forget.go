package wire

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
)

// A Forgetful transport lets go of a request's body once it is answered.
// Otherwise a prompt stays in memory for as long as its reply streams.
type Forgetful struct{ *http.Transport }

// RoundTrip implements http.RoundTripper.
func (t Forgetful) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.GetBody == nil {
		return t.Transport.RoundTrip(req)
	}
	var source atomic.Pointer[http.Request]
	source.Store(req)
	defer source.Store(nil)
	light := *req
	light.Body = &spent{req.Body}
	light.GetBody = func() (io.ReadCloser, error) {
		if req := source.Load(); req != nil {
			return req.GetBody()
		}
		return nil, http.ErrBodyReadAfterClose
	}
	return t.Transport.RoundTrip(&light)
}

// spent drops its reader at the end. The bodies are in memory, so there is nothing to close.
type spent struct{ io.Reader }

func (s *spent) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err == io.EOF {
		s.Reader = bytes.NewReader(nil)
	}
	return n, err
}

func (*spent) Close() error { return nil }
