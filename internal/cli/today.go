package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
)

func todayCommand(c *console) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:     "today",
		Short:   "Show what is due, waiting and new, without a model",
		Example: "  cabinet today\n  cabinet today --json",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			var today api.TodayReport
			if done, err := c.fetch(ctx, server, "/today", &today); done {
				return err
			}
			c.say("Today, %s (%s)", today.Date, today.Timezone)
			if len(today.Sections()) == 0 {
				c.say("\nNothing needs your attention.")
			}
			for _, s := range today.Sections() {
				c.say("\n%s", s.Title)
				for _, item := range s.Items {
					c.say("  - %s", item)
					for _, known := range item.Known {
						c.say("      %s", known)
					}
				}
			}
			return nil
		}),
	})
}
