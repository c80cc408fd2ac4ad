package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
)

// withAPI makes a command's RunE from a function that needs the server.
func (c *console) withAPI(run func(ctx context.Context, server *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		server, err := c.api()
		if err != nil {
			return err
		}
		return run(cmd.Context(), server, args)
	}
}

// withHome makes a command's RunE from a function that needs the workspace's folder.
func (c *console) withHome(run func(ctx context.Context, home string, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		home, err := c.home()
		if err != nil {
			return err
		}
		return run(cmd.Context(), home, args)
	}
}

// fetch gets a path into out. With --json it prints the server's own answer
// instead. done means that the command has nothing left to do but return err.
func (c *console) fetch(ctx context.Context, server *client.Client, path string, out any) (done bool, err error) {
	var raw json.RawMessage
	if err := server.Get(ctx, path, &raw); err != nil {
		return true, err
	}
	if c.json {
		return true, c.printJSON(raw)
	}
	err = json.Unmarshal(raw, out)
	return err != nil, err
}
