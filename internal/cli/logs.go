package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/logfile"
)

func logsCommand(c *console) *cobra.Command {
	var follow bool
	var lines uint
	cmd := c.jsonFlag(&cobra.Command{
		Use:     "logs",
		Short:   "Print the server's log",
		Example: "  cabinet logs -f\n  cabinet logs -n 1000 --json | jq 'select(.level == \"ERROR\")'",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(ctx context.Context, home string, _ []string) error {
			err := logfile.Tail(ctx, logfile.Path(home), int(min(lines, 1<<30)), follow, func(line string) {
				if !c.json {
					line = logfile.Format(line)
				}
				c.say("%s", line)
			})
			if os.IsNotExist(err) {
				c.note("Nothing has been logged yet.")
				return nil
			}
			return err
		}),
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines")
	cmd.Flags().UintVarP(&lines, "lines", "n", 50, "how many of the last lines to print")
	return cmd
}
