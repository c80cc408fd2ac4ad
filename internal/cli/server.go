package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/admin/transfer"
	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/cli/logfile"
	"github.com/cabinet/cabinet/internal/cli/process"
	"github.com/cabinet/cabinet/internal/platform/config"
)

const (
	closeWithin = 8 * time.Second
	stopWithin  = closeWithin + 2*time.Second
)

// A server is the product running in this process.
type server struct {
	app     *app.App
	clients *process.Clients // of a temporary server
	url     string
	log     *slog.Logger
	stop    func()        // begins the shutdown
	done    chan struct{} // closed after it
	err     error         // of the shutdown
}

// launch starts the product and announces it. The caller holds the workspace's
// gate. The log also goes to terminal unless that is nil.
func launch(ctx context.Context, store *config.Store, temporary bool, terminal io.Writer) (*server, error) {
	address := store.Current().Gateway.Address()
	if temporary {
		address = "127.0.0.1:0"
	}
	var plain net.ListenConfig
	plain.SetMultipathTCP(false) // setting it up is slow, and a proxy or a browser never uses it
	listener, err := plain.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w. Choose another port with PORT, or with `cabinet config set gateway.port 8001`", address, errors.Unwrap(err))
	}
	clients := &process.Clients{Listener: listener}
	if temporary {
		listener = clients
	}
	log, logFile := logfile.Open(store, terminal)
	product, err := app.Open(ctx, app.Options{Config: store, Log: log, Clock: clockwork.NewRealClock(), Version: version(), Temporary: temporary})
	if err != nil {
		return nil, errors.Join(err, listener.Close(), logFile.Close())
	}
	transfer.Serve(product)
	// A signal must not cancel the work under way: Close leaves it ready to resume.
	ctx = context.WithoutCancel(ctx)
	shut := func() error {
		ctx, cancel := context.WithTimeout(ctx, closeWithin)
		defer cancel()
		return errors.Join(product.Close(ctx), logFile.Close())
	}
	if err := product.Start(ctx, listener); err != nil {
		_ = listener.Close()
		return nil, errors.Join(err, shut())
	}
	running, stop := context.WithCancel(ctx)
	s := &server{app: product, clients: clients, url: config.LocalURL(listener.Addr().String()), log: log, stop: stop, done: make(chan struct{})}
	withdraw, err := process.Announce(store.Home(), process.Server{URL: s.url, Version: version(), Temporary: temporary}, stop)
	if err != nil {
		return nil, errors.Join(err, shut())
	}
	context.AfterFunc(running, func() {
		s.err = shut()
		withdraw()
		close(s.done)
	})
	return s, nil
}

func (s *server) close() error {
	s.stop()
	<-s.done
	return s.err
}

// api returns a client of the server at CABINET_URL or, without that, of the workspace's.
func (c *console) api() (*client.Client, error) {
	if remote := strings.TrimRight(c.env("CABINET_URL"), "/"); remote != "" {
		if !strings.HasPrefix(remote, "http://") && !strings.HasPrefix(remote, "https://") {
			return nil, errors.New("CABINET_URL must start with http:// or https://")
		}
		return &client.Client{Token: c.env("CABINET_TOKEN"), Locate: func(context.Context) (string, error) { return remote, nil }}, nil
	}
	token, err := c.token()
	return &client.Client{Token: token, Locate: c.locate}, err
}

// token returns the owner's token. A running server keeps its last good settings
// when the file is broken, so that does not stop a command from reaching it.
func (c *console) token() (string, error) {
	first := c.store == nil
	store, err := c.workspace()
	if err == nil {
		for _, warning := range store.Warnings() {
			if first {
				c.note("Warning: %s", warning)
			}
		}
		return store.Current().Gateway.Token, nil
	}
	home, _ := c.home()
	if token := config.Variable(home, c.environ, "CABINET_TOKEN"); token != "" && len(process.Running(home)) > 0 {
		c.note("Warning: %v The server keeps its last good settings.", err)
		return token, nil
	}
	return "", err
}

// locate returns the address of the workspace's server, and starts a temporary one if there is none.
func (c *console) locate(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	home, err := c.home()
	if err != nil {
		return "", err
	}
	release, err := process.Gate(ctx, home)
	if err != nil {
		return "", err
	}
	defer release()
	if running := process.Running(home); len(running) > 0 {
		return running[0].URL, nil
	}
	store, err := c.workspace()
	if err != nil {
		return "", err
	}
	if c.temporary, err = launch(ctx, store, true, nil); errors.Is(err, app.ErrBusy) {
		return "", fmt.Errorf("a server on another machine or in a container is using %s. Run the command there, or set CABINET_URL to its address", home)
	} else if err != nil {
		return "", err
	}
	return c.temporary.url, nil
}

// close ends the temporary server, if this command started one. Unless ctx ends, it first
// lets other commands have their answers: a model call that is cut off is paid for twice.
func (c *console) close(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.temporary == nil {
		return
	}
	// Commands that come later wait at the gate, and then find that the server has gone.
	release := c.gateWhenIdle(ctx)
	defer release()
	if err := c.temporary.close(); err != nil {
		c.note("Warning: the temporary server did not close cleanly: %v", err)
	}
}

// gateWhenIdle takes the workspace's gate at a moment when nobody is using the temporary server.
func (c *console) gateWhenIdle(ctx context.Context) (release func()) {
	for {
		brief, cancel := context.WithTimeout(ctx, 2*time.Second)
		if !c.temporary.clients.AwaitIdle(brief) && ctx.Err() == nil {
			c.note("Waiting for other commands that use this one's server. Ctrl-C leaves them to start their own.")
			c.temporary.clients.AwaitIdle(ctx)
		}
		cancel()

		brief, cancel = context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
		release, err := process.Gate(brief, c.store.Home())
		cancel()
		if err != nil {
			return func() {}
		}
		if c.temporary.clients.Idle() || ctx.Err() != nil {
			return release
		}
		release()
	}
}

// evict asks every temporary server to give way. The caller holds the gate.
func evict(ctx context.Context, home string) error {
	for _, s := range process.Running(home) {
		if s.Temporary {
			if _, err := s.Stop(ctx, stopWithin); err != nil {
				return err
			}
		}
	}
	return nil
}
