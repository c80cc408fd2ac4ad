// Package web is the web app. Its pages are rendered here from the stores, with
// the viewer's clearance, and change nothing: every change is a call of the JSON
// API. Each family of pages is a function that adds them to a Site.
package web

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/original"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/publish"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Deps are what the frame of every page, and several of the pages, read from.
type Deps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Company       *company.Store
	Agents        *agent.Catalog
	Conversations *conversation.Store
	Sources       *source.Store
	Ledger        *effect.Ledger
	Originals     *original.Finder
	Publisher     *publish.Service
}

// A Site serves pages under /app.
type Site struct {
	Deps
	api    *api.Server
	assets *assets

	settings []settingsTab
}

// New mounts the sign-in page, the assets and the page for addresses that lead nowhere.
func New(server *api.Server, deps Deps) *Site {
	s := &Site{Deps: deps, api: server, assets: newAssets()}
	server.NameSetting = plain.Setting
	server.Handle("GET /{$}", http.RedirectHandler("/app", http.StatusSeeOther))
	server.Handle("GET /app/{$}", http.RedirectHandler("/app", http.StatusSeeOther))
	server.Handle("GET /app/assets/{version}/{name}", s.assets)
	s.signInPages()
	s.resource("/app/changes", s.changes)
	s.Page("/app/", access.LevelNone, func(*Visit) (View, error) { return View{}, fault.NotFound("There is no page at this address.") })
	return s
}

// A Visit is one request for a page.
type Visit struct {
	Ctx       context.Context
	Request   *http.Request
	By        people.Person
	Clearance access.Clearance
	Now       time.Time // in the viewer's zone
	// Actor gives an agent's name for its id, and puts any other name into words.
	Actor func(id string) string

	publisher *publish.Service
}

// A View is what a page shows inside the shell.
type View struct {
	Title    string
	Body     templ.Component
	Layout   Layout
	Watch    []string // the topics of the events at which the page redraws itself
	Redirect string   // if set, the rest is ignored
}

// A Layout says how much room a page takes.
type Layout string

// The layouts. The zero value is a column beside the navigation.
const (
	Narrow Layout = "narrow" // for reading and for forms
	Full   Layout = "full"   // all the room beside the navigation
	Alone  Layout = "alone"  // with no navigation
)

// Page adds a page, such as "/app/documents/{id}", for viewers of at least the given level.
// A fault becomes a page that says what went wrong.
func (s *Site) Page(path string, level access.Level, render func(*Visit) (View, error)) {
	s.api.Handle("GET "+path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := s.visit(r)
		if err != nil {
			s.signInFirst(w, r, s.api.Problem(err).Status)
			return
		}
		view, status := View{}, http.StatusOK
		if err = v.admit(level); err == nil {
			view, err = render(v)
		}
		if err != nil {
			problem := s.api.Problem(err)
			status, view = problem.Status, View{Title: problemTitle(problem.Status), Body: problemPage(problem.Status, plain.Notice(problem.Said()))}
		}
		if view.Redirect != "" {
			http.Redirect(w, r, view.Redirect, http.StatusSeeOther)
			return
		}
		s.write(w, r, status, shell(s.frame(r, v, view)))
	}))
}

// resource adds an address that gives a signed-in viewer something other than a page, such as a picture or a stream.
func (s *Site) resource(path string, serve func(http.ResponseWriter, *Visit) error) {
	s.api.Serve("GET "+path, func(w http.ResponseWriter, r *http.Request) error {
		v, err := s.visit(r)
		if err != nil {
			return err
		}
		return serve(w, v)
	})
}

func (s *Site) visit(r *http.Request) (*Visit, error) {
	by, err := s.api.Identify(r)
	if err != nil {
		return nil, err
	}
	now := s.api.Clock.Now().In(s.Company.Zone(r.Context(), by))
	return &Visit{
		Ctx: r.Context(), Request: r, By: by, Clearance: by.Clearance(), Now: now,
		Actor: s.actorNames(), publisher: s.Publisher,
	}, nil
}

func (s *Site) actorNames() func(string) string {
	names := sync.OnceValue(func() map[string]string {
		names := map[string]string{"": "Cabinet itself", "triage": "Alert screening", "system": "Cabinet itself", "user": "A person"}
		agents, _ := s.Agents.All() // one that cannot be read goes by its id
		for _, who := range agents {
			names[who.ID] = who.Name
		}
		return names
	})
	return func(id string) string { return cmp.Or(names()[id], ui.Words(id)) }
}

func (v *Visit) admit(level access.Level) error {
	var address strings.Builder
	address.WriteString(v.Request.URL.Path)
	for _, values := range v.Request.URL.Query() {
		address.WriteString(strings.Join(values, ""))
	}
	switch {
	case v.Clearance.Level < level && level == access.LevelLeadership:
		return fault.Forbidden("This page is for leadership. The owner can change who belongs to it.")
	case v.Clearance.Level < level:
		return fault.Forbidden("This page is for the company's own people.")
	case strings.Contains(address.String(), "\x00") || !utf8.ValidString(address.String()):
		return fault.Invalid("The address holds characters that are not text.")
	}
	return nil
}

func (s *Site) write(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	var out bytes.Buffer
	if err := page.Render(ui.WithAllowance(r.Context(), r.Header.Get("Cabinet-Whole")), &out); err != nil {
		s.api.Fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.WriteHeader(status)
	_, _ = w.Write(out.Bytes()) // the viewer has gone
}

func problemTitle(status int) string {
	switch status {
	case http.StatusNotFound:
		return "Not found"
	case http.StatusForbidden:
		return "Not open to you"
	}
	return "That did not work"
}

// Leads reports whether the viewer belongs to leadership.
func (v *Visit) Leads() bool { return v.Clearance.Level >= access.LevelLeadership }

// Owns reports whether the viewer is the owner.
func (v *Visit) Owns() bool { return v.By.Role == access.RoleOwner }

// Query returns a parameter of the page's address.
func (v *Visit) Query(name string) string { return strings.TrimSpace(v.Request.URL.Query().Get(name)) }

// ID returns the number in the path's {id}, or one that names nothing.
func (v *Visit) ID() int64 {
	if id, err := strconv.ParseInt(v.Request.PathValue("id"), 10, 64); err == nil && id > 0 {
		return id
	}
	return -1
}
