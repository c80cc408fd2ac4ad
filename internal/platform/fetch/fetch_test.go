package fetch

import (
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// Nothing connects to these addresses: the rule is a pure function.
func TestPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
			168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 ff02::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := Public(netip.MustParseAddr(address)); got != want {
				t.Errorf("Public(%s) = %v, want %v", address, got, want)
			}
		}
	}
}

func TestListed(t *testing.T) {
	hosts := []string{"Wiki.internal", "10.0.0.5:8080", "[::1]"}
	for hostPort, want := range map[string]bool{
		"wiki.internal:443": true, "10.0.0.5:8080": true, "[::1]:80": true,
		"10.0.0.5:22": false, "x.wiki.internal:443": false, "wiki.internal.example:443": false,
	} {
		if got := listed(hosts, hostPort); got != want {
			t.Errorf("listed(%s) = %v, want %v", hostPort, got, want)
		}
	}
}

func TestParseRefusesWhatIsNotAWebAddress(t *testing.T) {
	for _, address := range []string{"", "example.com", "file:///notes.txt", "ftp://example.com", "https://", "https://me:pw@example.com"} {
		if _, err := Parse(address); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("Parse(%q) error = %v, want invalid", address, err)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *atomic.Int32) {
	var requests atomic.Int32
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(srv.Close)
	return srv, &requests
}

func allowing(srv *httptest.Server) *Client {
	return New(func() []string { return []string{srv.Listener.Addr().String()} })
}

func TestUnlistedLoopbackSeesNoRequest(t *testing.T) {
	private, reached := serve(t, http.NotFound)
	proxy, proxied := serve(t, http.NotFound)
	open, _ := serve(t, http.RedirectHandler(private.URL, http.StatusFound).ServeHTTP)
	t.Setenv("HTTP_PROXY", proxy.URL)
	for name, address := range map[string]string{
		"directly":   private.URL,
		"by name":    strings.Replace(private.URL, "127.0.0.1", "localhost", 1),
		"as IPv6":    strings.Replace(private.URL, "127.0.0.1", "[::ffff:127.0.0.1]", 1),
		"redirected": open.URL,
	} {
		if _, err := allowing(open).Get(t.Context(), address, "*/*", upTo(100)); !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("%s: error = %v, want forbidden", name, err)
		}
	}
	// Go never takes loopback through a proxy, so the requests above cannot show that there is none.
	if transport, ok := allowing(open).http.Transport.(*http.Transport); !ok || transport.Proxy != nil {
		t.Error("the client may use a proxy")
	}
	if reached.Load()+proxied.Load() != 0 {
		t.Errorf("the server saw %d requests and the proxy %d", reached.Load(), proxied.Load())
	}
}

func TestRedirectLoopEnds(t *testing.T) {
	srv, requests := serve(t, http.RedirectHandler("/again", http.StatusFound).ServeHTTP)
	if _, err := allowing(srv).Get(t.Context(), srv.URL, "*/*", upTo(100)); err == nil || requests.Load() != maxRedirects+1 {
		t.Errorf("error = %v after %d requests", err, requests.Load())
	}
}

func TestEndlessCompressedBodyStopsAtTheLimit(t *testing.T) {
	srv, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for zipped := gzip.NewWriter(w); r.Context().Err() == nil; {
			_, _ = zipped.Write(make([]byte, 1<<16))
			_ = zipped.Flush()
		}
	})
	page, err := allowing(srv).Get(t.Context(), srv.URL, "*/*", upTo(1<<20))
	if err != nil || len(page.Body) != 1<<20 || !page.Truncated {
		t.Errorf("got %d bytes, truncated %v, error %v", len(page.Body), page.Truncated, err)
	}
}

func upTo(n int64) func(string) int64 { return func(string) int64 { return n } }
