package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
)

func pairCommand(c *console) *cobra.Command {
	var person int64
	cmd := &cobra.Command{
		Use:     "pair",
		Short:   "Print a one-time code by which a chat bot learns who you are",
		Example: "  cabinet pair\n  cabinet pair --person 7",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			var made struct {
				Code string
				Bots map[string]struct{ Name string }
			}
			if err := server.Post(ctx, "/channels/pairing-codes", map[string]int64{"person_id": person}, &made); err != nil {
				return err
			}
			c.say("%s", made.Code)
			c.note("Send it to the bot in a direct message within an hour, while the server runs. It works once.")
			for _, channel := range slices.Sorted(maps.Keys(made.Bots)) {
				c.note("On %s, the bot is %s.", channel, made.Bots[channel].Name)
			}
			return nil
		}),
	}
	cmd.Flags().Int64Var(&person, "person", 0, "make it for the person with this id on the roster")
	return cmd
}
