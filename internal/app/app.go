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

	"github.com/cabinet/cabinet/internal/platform/config"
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
	platformParts
	engineParts
	documentParts
	searchParts
	toolParts
	companyParts
	memoryParts
	channelParts
	scheduleParts
	alertParts
	workflowParts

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
	for _, wire := range []func(context.Context) error{
		a.wirePlatform, a.wireEngine, a.wireSettings, a.wireModels, a.wireDocuments, a.wireSearch, a.wireComputing, a.wireTools, a.wireCompany,
		a.wireMemory, a.wireChat, a.wireChannels, a.wireSchedules, a.wireAlerts, a.wireWorkflows, a.wireGateways, a.wireWeb, a.wireMonitoring,
	} {
		if err := wire(ctx); err != nil {
			return nil, errors.Join(err, a.Close(ctx))
		}
	}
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
	return a.API.SignInLink(ctx, owner.ID)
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
