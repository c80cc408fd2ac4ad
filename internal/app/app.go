// Package app builds, starts and stops the whole product. It is the only package
// that knows every layer below it. Each feature is wired in a file of its own.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/VictoriaMetrics/metrics"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/engine/recall"
	"github.com/cabinet/cabinet/internal/engine/shelf"
	"github.com/cabinet/cabinet/internal/engine/skill"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/event"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool/mcp"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/onboard"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/remember"
	"github.com/cabinet/cabinet/internal/work/schedule"
	syncing "github.com/cabinet/cabinet/internal/work/sync"
	"github.com/cabinet/cabinet/internal/work/team"
	"github.com/cabinet/cabinet/internal/work/watch"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

// Options are what an App is made from.
type Options struct {
	Config  *config.Store
	Log     *slog.Logger
	Clock   clockwork.Clock
	Version string
	// Temporary is for a server that lives as long as one command: it runs no channels and no schedules.
	Temporary bool
}

// An App is one process's Cabinet.
type App struct {
	Options

	// The platform.
	Settings func() *config.Settings
	DB       *db.DB
	Bus      *event.Bus
	Queue    *queue.Queue
	Audit    *audit.Log
	Lineage  *lineage.Graph
	Sources  *source.Store
	Index    *search.Index

	// The engine, and what every turn needs.
	People        *people.Store
	Company       *company.Store
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	Agents        *agent.Catalog
	Models        *provider.Models
	Engine        *turn.Engine
	Approvals     *approval.Service
	API           *api.Server

	// The features.
	Reader       *extract.Reader
	Documents    *document.Store
	Guides       *guide.Store
	Skills       *skill.Catalog
	MCP          *mcp.Client
	Onboard      *onboard.Service
	Memory       *memory.Store
	Recall       *recall.Archive
	Keeper       remember.Keeper
	Compactor    compact.Compactor
	Channels     *channel.Hub
	Schedules    *schedule.Scheduler
	Today        *brief.Service
	Alerts       *alert.Service
	Deliverables *deliverable.Store
	Publisher    *publish.Service
	Workflows    *workflow.Service
	Teams        team.Teams
	Tables       *table.Store
	Shelf        *shelf.Shelf
	Numbers      *number.Store
	Scenarios    *scenario.Store
	Sync         *syncing.Service
	Watch        *watch.Service
	counted      *metrics.Set
	Obligations  *obligation.Store

	starters []func(context.Context) error
	closers  []func() error
	server   *http.Server
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Open builds the product on a workspace. Nothing runs until Start.
func Open(ctx context.Context, opts Options) (*App, error) {
	opts.Log, opts.Version = cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), cmp.Or(opts.Version, "dev")
	if opts.Clock == nil {
		opts.Clock = clockwork.NewRealClock()
	}
	a := &App{Options: opts}
	if err := a.wirePlatform(ctx); err != nil {
		return nil, errors.Join(err, a.Close(ctx))
	}
	a.wireDocuments()
	a.wireEngine()
	a.wireSettings()
	a.wireModels()
	a.wireSearch()
	a.wireComputing()
	a.wireScenarios()
	a.wireTools()
	a.wireCompany()
	a.wireNumbers()
	a.wireMemory()
	a.wireChat()
	a.wireChannels()
	a.wireSchedules()
	a.wireAlerts()
	a.wireSync()
	a.wireDeliverables()
	a.wireWorkflows()
	a.wireObligations()
	a.wireBrief()
	a.wireShelf()
	a.wireWatch()
	a.wireGateways()
	a.wireWeb()
	a.wireMonitoring()
	a.wireSteps()
	return a, nil
}

// onStart runs fn before the first job or request. Its context lasts until Close, and it must not delay start-up.
func (a *App) onStart(fn func(context.Context) error) { a.starters = append(a.starters, fn) }

// onClose runs fn once all work has stopped, in the reverse order of adding.
func (a *App) onClose(fn func() error) { a.closers = append(a.closers, fn) }

// Start takes up interrupted work, and serves on the listener until Close.
func (a *App) Start(ctx context.Context, listener net.Listener) error {
	ctx, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	a.API.Local = config.LocalURL(listener.Addr().String())
	for _, start := range a.starters {
		if err := start(ctx); err != nil {
			return err
		}
	}
	if err := a.Queue.Start(ctx); err != nil {
		return err
	}
	a.server = &http.Server{
		Handler:           a.API,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	}
	a.running.Go(func() {
		if err := a.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.Log.Error("the server stopped", "error", err)
		}
	})
	return nil
}

// SignInLink returns a link that signs the owner in once. Call it after Start.
func (a *App) SignInLink(ctx context.Context) (string, error) {
	owner, err := a.People.Owner(ctx)
	if err != nil {
		return "", err
	}
	return a.API.SignInLink(ctx, owner.ID, people.Origin{})
}

// Close stops everything. Turns that are running go on at the next start, or on another replica.
func (a *App) Close(ctx context.Context) error {
	const grace = time.Second // requests have been cancelled, so this covers only their last writes
	var err error
	if a.stop != nil {
		err = a.Queue.Stop(ctx)
		a.stop()
	}
	if a.server != nil {
		brief, cancel := context.WithTimeout(ctx, grace)
		defer cancel()
		if a.server.Shutdown(brief) != nil {
			err = errors.Join(err, a.server.Close())
		}
	}
	a.running.Wait()
	for _, fn := range slices.Backward(a.closers) {
		err = errors.Join(err, fn())
	}
	a.closers, a.server, a.stop = nil, nil, nil
	return err
}
