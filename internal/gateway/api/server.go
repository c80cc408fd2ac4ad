// Package api is Cabinet's HTTP surface: who is calling, whether they may, and
// the routes, one file to a family. Other gateways mount their handlers on its
// Server, so that every request passes the same checks.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Options are what a Server is made of.
type Options struct {
	Settings func() *config.Settings
	People   *people.Store
	Audit    *audit.Log
	Bus      *event.Bus
	Clock    clockwork.Clock
	Log      *slog.Logger
	Version  string
}

// A Server routes requests. Register everything before it serves.
type Server struct {
	Options
	// Local is the address that the server listens on, as a URL. It is set before the first request.
	Local string
	// NameSetting gives the words in which pages call a setting.
	NameSetting func(key string) string
	// Families counts the routes by the first part of their path.
	Families map[string]int
	// Mounted lists the patterns that are not in the OpenAPI document, such as the pages'.
	Mounted []string
	// OnActedAs, if set, tells a person that the owner's token has been used as them.
	OnActedAs func(context.Context, people.Person) error

	mux      *http.ServeMux
	routes   []func(huma.API)
	health   []func(context.Context, people.Person, map[string]any) error
	guessers guessers

	recordedReads recentReads
}

// New returns a server with the health, sign-in and OpenAPI routes.
func New(opts Options) *Server {
	useProblems()
	s := &Server{Options: opts, Families: map[string]int{}, mux: http.NewServeMux()}
	document := sync.OnceValue(s.OpenAPI)
	s.mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { WriteJSON(w, http.StatusOK, document()) })
	s.healthRoute()
	s.signInRoutes()
	return s
}

// Handle mounts a handler that is not part of the OpenAPI document. It must
// call Identify, or check a signature. Only paths under /webhook/ skip the Host check.
func (s *Server) Handle(pattern string, handler http.Handler) {
	s.Mounted = append(s.Mounted, pattern)
	s.mux.Handle(pattern, handler)
}

// URL returns the base of links to Cabinet.
func (s *Server) URL() string {
	return cmp.Or(s.Settings().Gateway.PublicURL, s.Local)
}

// ServeHTTP refuses requests meant for another host or made by another site, and routes the rest.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h, gateway := w.Header(), &s.Settings().Gateway
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	origin := r.Header.Get("Origin")
	switch {
	case !knownHost(gateway, r.Host) && !strings.HasPrefix(r.URL.Path, "/webhook/"):
		s.Fail(w, fault.Forbidden("Cabinet does not answer to this host name. If it should, set gateway.publicUrl."))
		return
	case origin != "" && slices.ContainsFunc(gateway.AllowedOrigins, func(o string) bool { return strings.TrimSuffix(o, "/") == origin }):
		h.Set("Access-Control-Allow-Origin", origin)
		h.Add("Vary", "Origin")
		if r.Method == http.MethodOptions {
			h.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
			h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, X-Api-Key, X-Caller-Email, X-Admin-Token")
			w.WriteHeader(http.StatusNoContent)
			return
		}
	case crossSite(gateway, r):
		s.Fail(w, fault.Forbidden("Requests from other sites are refused. To allow one, add it to gateway.allowedOrigins."))
		return
	}
	if _, pattern := s.mux.Handler(r); pattern == "" || strings.HasPrefix(r.URL.Path, "/webhook/") {
		w = &plainErrors{ResponseWriter: w}
	}
	s.mux.ServeHTTP(w, r)
}

// knownHost keeps out a page that has pointed its own name at this machine. An address cannot be such a name.
func knownHost(g *config.Gateway, hostport string) bool {
	host, _, err := net.SplitHostPort(hostport)
	if err != nil {
		host = strings.Trim(hostport, "[]")
	}
	if _, err := netip.ParseAddr(host); err == nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, g.Host) {
		return true
	}
	public, err := url.Parse(g.PublicURL)
	return err == nil && host != "" && strings.EqualFold(host, public.Hostname())
}

func crossSite(g *config.Gateway, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		site := r.Header.Get("Sec-Fetch-Site")
		return r.Method != http.MethodGet && r.Method != http.MethodHead && (site == "cross-site" || site == "same-site")
	}
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return true
	}
	public, err := url.Parse(g.PublicURL)
	return !strings.EqualFold(from.Host, r.Host) && (err != nil || !strings.EqualFold(from.Host, public.Host))
}

// plainErrors gives the refusals of the router and of webhooks, which http.Error writes, the shape of every other error.
type plainErrors struct {
	http.ResponseWriter
	refused int // the status, while its text is awaited
}

func (w *plainErrors) WriteHeader(status int) {
	if status >= http.StatusBadRequest && strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") {
		w.refused = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *plainErrors) Write(p []byte) (int, error) {
	if w.refused == 0 {
		return w.ResponseWriter.Write(p)
	}
	text := strings.Replace(strings.TrimSpace(string(p)), "404 page not found", "Not Found", 1)
	WriteJSON(w.ResponseWriter, w.refused, &Problem{Detail: text})
	return len(p), nil
}

// Unwrap lets http.ResponseController reach the connection.
func (w *plainErrors) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Serve is Handle for a handler that returns its error, which is then answered like a route's.
func (s *Server) Serve(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
	s.Handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			s.Fail(w, err)
		}
	}))
}
