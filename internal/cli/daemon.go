package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/doctor"
	"github.com/cabinet/cabinet/internal/cli/process"
)

func startCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:     "start",
		Short:   "Run the server in the background",
		Long:    "Run the server in the background until `cabinet stop` or the next boot.\n`cabinet service install` starts it at every login.",
		Example: "  cabinet start && cabinet open",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.start(cmd.Context()) },
	}
}

func stopCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		Short:   "Stop the server",
		Long:    "Stop the workspace's servers on this machine. Unfinished turns go on at the next start.",
		Example: "  cabinet stop",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.stop(cmd.Context()) },
	}
}

func restartCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:     "restart",
		Short:   "Stop the server and start it in the background",
		Example: "  cabinet config set gateway.port 9000 && cabinet restart",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// With broken settings the server would stop and not come back.
			if _, err := c.workspace(); err != nil {
				return err
			}
			if err := c.stop(cmd.Context()); err != nil {
				return err
			}
			return c.start(cmd.Context())
		},
	}
}

func (c *console) start(ctx context.Context) error {
	store, err := c.workspace()
	if err != nil {
		return err
	}
	if running := process.Lasting(store.Home()); len(running) > 0 {
		c.say("Cabinet is already running at %s (process %d).", running[0].URL, running[0].PID)
		return nil
	}
	for _, warning := range store.Warnings() {
		c.note("Warning: %s", warning)
	}
	for _, risk := range doctor.Exposure(store.Current()) {
		c.note("Warning: %s %s", risk.Detail, risk.Remedy)
	}
	s, err := process.Spawn(ctx, store.Home(), c.environ)
	if err == nil {
		c.say("Cabinet is running at %s (process %d). `cabinet open` signs you in.", s.URL, s.PID)
	}
	return err
}

func (c *console) stop(ctx context.Context) error {
	home, err := c.home()
	if err != nil {
		return err
	}
	running := process.Lasting(home)
	if len(running) == 0 {
		c.say("Cabinet is not running.")
	}
	for _, s := range running {
		killed, err := s.Stop(ctx, stopWithin)
		if err != nil {
			return err
		}
		if killed {
			c.note("The server did not stop within %v, so it was killed.", stopWithin)
		}
		c.say("Stopped Cabinet (process %d).", s.PID)
	}
	return nil
}
