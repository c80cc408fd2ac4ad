package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/platform/config"
)

func initCommand(c *console) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Create the workspace",
		Long:    "Create whatever the workspace lacks, and change nothing that it has. Every other\ncommand does the same when it needs to.",
		Example: "  cabinet init\n  CABINET_HOME=~/acme cabinet init",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(_ context.Context, home string, _ []string) error {
			settings := filepath.Join(home, config.FileName)
			_, err := os.Stat(settings)
			existed := !errors.Is(err, fs.ErrNotExist)
			if existed && force {
				old := settings + time.Now().Format(".20060102-150405")
				if err := os.Rename(settings, old); err != nil {
					return err
				}
				c.say("The old settings are now in %s.", old)
			}
			if _, err := c.workspace(); err != nil {
				return err
			}
			if existed {
				c.say("The workspace %s is ready.", home)
				return nil
			}
			c.say("Created the workspace %s. Next:", home)
			c.table([][]string{
				{"  cabinet config set providers.anthropic.apiKey", "connect a model"},
				{"  cabinet upload FILE", "give it a document"},
				{"  cabinet open", "open it in the browser"},
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "start a new settings file, keeping the old one beside it")
	return cmd
}
