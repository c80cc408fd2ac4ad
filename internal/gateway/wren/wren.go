// Package wren serves Open Wren's WebSocket and its status and session routes,
// so that its clients work. It only translates: the engine does the work.
package wren

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// channelName is what frames call this way in.
const channelName = "websocket"

// Deps are the services that the adapter speaks for.
type Deps struct {
	Engine        *turn.Engine
	DB            *db.DB
	Bus           *event.Bus
	Conversations *conversation.Store
	Agents        *agent.Catalog
	ModelsFor     func(agent.Agent) []string
	Sources       *source.Store
	Ledger        *effect.Ledger
	Approvals     *approval.Service
	Memory        *memory.Store
	Channels      *channel.Hub
	Schedules     *schedule.Scheduler
	// Window returns how many tokens a conversation with these models may hold.
	Window func(models []string) int
}

type object = map[string]any

type gateway struct {
	Deps
	api     *api.Server
	started time.Time
	sockets sync.WaitGroup
}

// Mount adds the routes. The function that it returns waits until the sockets have said goodbye.
func Mount(s *api.Server, deps Deps) (wait func() error) {
	g := &gateway{Deps: deps, api: s, started: s.Clock.Now()}
	s.Handle("GET /ws", http.HandlerFunc(g.serveSocket))
	g.route("GET /api/status", http.StatusOK, g.status)
	g.route("GET /api/sessions", http.StatusOK, g.listSessions)
	g.route("POST /api/sessions", http.StatusCreated, g.createSession)
	g.route("GET /api/sessions/{id}", http.StatusOK, g.getSession)
	g.route("PATCH /api/sessions/{id}", http.StatusOK, g.renameSession)
	g.route("DELETE /api/sessions/{id}", http.StatusOK, g.deleteSession)
	g.route("GET /api/sessions/{id}/messages", http.StatusOK, g.messages)
	g.route("POST /api/sessions/{id}/clear", http.StatusOK, g.clearSession)
	return func() error {
		gone := make(chan struct{})
		go func() { g.sockets.Wait(); close(gone) }()
		select {
		case <-gone:
		case <-time.After(time.Second): // a client that does not answer holds nothing up
		}
		return nil
	}
}

// route adds a route whose errors have Open Wren's shape.
func (g *gateway) route(pattern string, status int, handle func(*http.Request, people.Person) (object, error)) {
	g.api.Handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body object
		by, err := g.api.Identify(r)
		if err == nil {
			r.Body = http.MaxBytesReader(w, r.Body, api.MaxJSON)
			body, err = handle(r, by)
		}
		if err != nil {
			problem := g.api.Problem(err)
			api.WriteJSON(w, problem.Status, object{"error": problem.Error()})
			return
		}
		api.WriteJSON(w, status, body)
	}))
}

// decode reads a request's JSON body, which may be left out.
func decode(r *http.Request, into any) error {
	err := json.NewDecoder(r.Body).Decode(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return fault.TooLarge("A JSON body may have at most 2 MiB.")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return fault.Invalid("The body must be a JSON object whose values are strings.")
	}
	return nil
}

func (g *gateway) uptime() int { return int(g.api.Clock.Since(g.started).Seconds()) }

// agents returns those that can be read. The health report names any other.
func (g *gateway) agents() []agent.Agent {
	all, _ := g.Agents.All()
	return all
}

func (g *gateway) agentName(id string) string {
	who, _ := g.Agents.Get(id)
	return cmp.Or(who.Name, id)
}

// channels returns the names of the channels that are set up.
func (g *gateway) channels(ctx context.Context) ([]string, error) {
	statuses, err := g.Channels.Statuses(ctx)
	names := api.List(statuses, func(s channel.Status) string { return s.Name })
	return append(slices.Compact(names), channelName), err
}

var errOutsider = fault.Forbidden("This is for the company's own people.")

func (g *gateway) status(r *http.Request, by people.Person) (object, error) {
	ctx := r.Context()
	if by.Clearance().Level < access.LevelTeam {
		return nil, errOutsider
	}
	sessions, listErr := g.Conversations.List(ctx, by.Clearance(), mostSessions, 0)
	notes, countErr := g.Memory.Count(ctx, by.Clearance(), memory.Note)
	configured, err := g.channels(ctx)
	known := append([]string{"telegram", "discord"}, configured...)
	slices.Sort(known)
	agents := api.List(g.agents(), func(a agent.Agent) object {
		model := append(g.ModelsFor(a), "")[0]
		return object{"id": a.ID, "name": a.Name, "model": model, "description": a.Description}
	})
	return object{
		"uptime": g.uptime(), "agents": agents, "agentCount": len(agents), "sessionCount": len(sessions), "memoryFileCount": notes,
		"channels": api.List(slices.Compact(known), func(name string) object {
			return object{"name": name, "configured": slices.Contains(configured, name)}
		}),
	}, errors.Join(listErr, countErr, err)
}
