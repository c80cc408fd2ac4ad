package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/doctor"
	"github.com/cabinet/cabinet/internal/cli/logfile"
	"github.com/cabinet/cabinet/internal/cli/process"
	"github.com/cabinet/cabinet/internal/platform/config"
)

func serveCommand(c *console) *cobra.Command {
	var quiet bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server in the foreground",
		Long: `Run the server in the foreground, creating whatever the workspace lacks, and
print a link that signs you in. Ctrl-C stops it; unfinished turns go on at the
next start.`,
		Example: "  cabinet serve\n  PORT=9000 CABINET_HOME=~/acme cabinet serve",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.serve(cmd.Context(), quiet) },
	}
	cmd.Flags().BoolVar(&quiet, "quiet", false, "print no sign-in link, and log only to the file")
	return cmd
}

func (c *console) serve(ctx context.Context, quiet bool) error {
	store, err := c.workspace()
	if err != nil {
		return err
	}
	terminal := c.err
	if quiet {
		terminal = nil
	}
	s, err := takeOver(ctx, store, terminal)
	if err != nil {
		return err
	}
	s.log.Info("started", "version", version(), "url", s.url)
	for _, risk := range doctor.Exposure(store.Current()) {
		s.log.Warn(risk.Detail + " " + risk.Remedy)
	}
	ticker := time.NewTicker(5 * time.Second)
	defer ticker.Stop()
	go logfile.Watch(ctx, store, s.log, ticker.C)

	if !quiet {
		c.say("Cabinet is running at %s, with its workspace in %s.", s.url, store.Home())
		link, err := s.app.SignInLink(ctx)
		if err != nil {
			s.log.Error("cannot make a sign-in link", "error", err)
		}
		c.say("Sign in: %s", link)
		c.say("The link works once; `cabinet open` makes another. Ctrl-C stops the server.")
	}
	select {
	case <-ctx.Done():
	case <-s.done:
	}
	s.log.Info("stopping")
	return s.close()
}

// takeOver starts a lasting server in the place of any temporary one.
func takeOver(ctx context.Context, store *config.Store, terminal io.Writer) (*server, error) {
	release, err := process.Gate(ctx, store.Home())
	if err != nil {
		return nil, err
	}
	defer release()
	if running := process.Lasting(store.Home()); len(running) > 0 && store.Current().Database.URL == "" {
		return nil, fmt.Errorf("a server is already running on this workspace, at %s (process %d). `cabinet open` signs you in, and `cabinet stop` stops it", running[0].URL, running[0].PID)
	}
	if err := evict(ctx, store.Home()); err != nil {
		return nil, err
	}
	return launch(ctx, store, false, terminal)
}
