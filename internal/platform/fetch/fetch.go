// Package fetch gets what a URL names, when a user, a model or a page chose that
// URL. It connects only to public addresses and to the hosts that the owner lists.
package fetch

import (
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	timeout      = 15 * time.Second
	maxRedirects = 5
	maxURL       = 8192
)

// A Client makes guarded requests.
type Client struct{ http *http.Client }

// A Page is a successful response.
type Page struct {
	URL         *url.URL // after redirects
	ContentType string
	Filename    string // what the server says to save it as, if anything
	Body        []byte
	Truncated   bool // the body went on past the limit
}

// A Refusal is the fault of an answer that is no success.
type Refusal struct {
	Host   string
	Status int
	Header http.Header
}

func (r Refusal) Error() string { return r.Unwrap().Error() }

func (r Refusal) Unwrap() error {
	const refused = "%s answered HTTP %d %s. Check the address, or try another source."
	return fault.Unavailable(refused, r.Host, r.Status, http.StatusText(r.Status))
}

// New returns a client that may also reach the private hosts, each "host" or
// "host:port", that allowed returns at the time of a request.
func New(allowed func() []string) *Client {
	dial := func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		var dialer net.Dialer
		if !listed(allowed(), hostPort) {
			// Checking the address being dialled, not an earlier look-up, defeats DNS rebinding.
			dialer.Control = func(_, address string, _ syscall.RawConn) error {
				if to, err := netip.ParseAddrPort(address); err != nil || !Public(to.Addr()) {
					return fault.Forbidden("%s is not a public address, so it was not fetched. The owner can allow it in the setting security.allowHosts.", hostPort)
				}
				return nil
			}
		}
		return dialer.DialContext(ctx, network, hostPort)
	}
	return &Client{&http.Client{
		// A proxy would hide the real destination, and a kept connection would outlive its listing.
		Transport: &http.Transport{DialContext: dial, Proxy: nil, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 256 << 10},
		Timeout:   timeout,
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fault.Unavailable("The address redirects more than %d times. Try the page's final address.", maxRedirects)
			}
			return nil
		},
	}}
}

// Within returns the client with another limit on the time of a request.
func (c *Client) Within(limit time.Duration) *Client {
	patient := *c.http
	patient.Timeout = limit
	return &Client{&patient}
}

// Parse checks that the text is a web address that may be fetched.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case len(address) > maxURL:
		return nil, fault.TooLarge("The address is longer than %d characters.", maxURL)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, fault.Invalid("That is not a web address. It must begin with https:// or http:// and name a host.")
	case u.User != nil:
		return nil, fault.Invalid("An address with a user name or password is not fetched. Remove the part before the @.")
	}
	return u, nil
}

// Get reads at most the limit for the response's content type, counted after decompression. Every error is a fault.
func (c *Client) Get(ctx context.Context, address, accept string, limitFor func(contentType string) int64) (Page, error) {
	u, err := Parse(address)
	if err != nil {
		return Page{}, err
	}
	header := http.Header{"Accept": {accept}, "User-Agent": {"Mozilla/5.0 (compatible; Cabinet)"}}
	resp, err := c.http.Do((&http.Request{Method: http.MethodGet, URL: u, Header: header}).WithContext(ctx))
	if err != nil {
		return Page{}, c.explain(u.Host, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return Page{}, Refusal{Host: u.Host, Status: resp.StatusCode, Header: resp.Header}
	}
	contentType := resp.Header.Get("Content-Type")
	limit := limitFor(contentType)
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	if err != nil {
		return Page{}, c.explain(u.Host, err)
	}
	size := int64(len(body))
	_, disposition, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
	return Page{
		URL:         resp.Request.URL,
		ContentType: contentType,
		Filename:    disposition["filename"],
		Body:        body[:min(size, limit)],
		Truncated:   size > limit,
	}, nil
}

// explain leaves out the error's own text, which can quote what the server sent.
func (c *Client) explain(host string, err error) error {
	if _, ok := fault.Message(err); ok {
		return err
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return fault.Unavailable("The host %s was not found. Check its spelling.", host)
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return fault.Unavailable("%s did not answer within %s. Try later, or try another source.", host, c.http.Timeout)
	}
	return fault.Unavailable("The connection to %s failed, or its certificate is not valid. Try later, or try another source.", host)
}
