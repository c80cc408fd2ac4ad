package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/admin/transfer"
)

func importCommand(c *console) *cobra.Command {
	var dryRun bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "import PATH",
		Short: "Move in from Open Wren or Open Executive",
		Long: `Take in an Open Wren workspace, an Open Executive data folder or a Cabinet export.
The source is only read, and what this workspace already has is kept. A second
run adds only what is new. Whatever is left out is listed, with the reason.
Stop the old product first, or both will answer its bots and run its jobs.`,
		Example: "  cabinet import --dry-run ~/.openwren\n  cabinet import ~/open-executive/packages/core",
		Args:    cobra.ExactArgs(1),
		RunE: c.withHome(func(ctx context.Context, home string, args []string) error {
			source, err := transfer.Recognise(args[0], home)
			if err != nil {
				return err
			}
			return c.transfer(ctx, transfer.Order{Path: source.Path, DryRun: dryRun})
		}),
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be imported, and change nothing")
	return cmd
}

func exportCommand(c *console) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "export [FOLDER]",
		Short: "Write conversations, memories and documents as plain files",
		Long: `Write all that the owner may see into a new folder: conversations as Open Wren's
JSONL, notes and decisions as Markdown, and the documents as they were uploaded.
"cabinet import" reads it back. To save everything, use "cabinet backup".`,
		Example: "  cabinet export\n  cabinet export ~/acme-export",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(cmp.Or(strings.Join(args, ""), time.Now().Format("cabinet-export-20060102-150405")))
			if err != nil {
				return err
			}
			return c.transfer(cmd.Context(), transfer.Order{Path: dir, Export: true})
		},
	})
}

func (c *console) transfer(ctx context.Context, order transfer.Order) error {
	server, err := c.api()
	if err != nil {
		return err
	}
	store, err := c.workspace()
	if err != nil {
		return err
	}
	route, withdraw, err := order.Place(store.Home())
	if err != nil {
		return err
	}
	defer withdraw()
	c.status("Working…")
	var report transfer.Report
	if err := server.Post(ctx, route, nil, &report); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(report)
	}
	switch {
	case order.Export:
		c.say("Exported to %s", report.Path)
	case order.DryRun:
		c.say("Dry run: nothing was changed. From %s (%s), an import would take:", report.Path, report.Format)
	default:
		c.say("Imported from %s (%s):", report.Path, report.Format)
	}
	for _, n := range report.Counts {
		known := ""
		if n.Known > 0 {
			known = fmt.Sprintf(" (%d taken before or here already)", n.Known)
		}
		c.say("%7d %s%s", n.Moved, n.What, known)
	}
	if len(report.LeftOut) > 0 {
		c.say("\nLeft out:")
	}
	for _, left := range report.LeftOut {
		c.say("  %s\n      %s", left.What, left.Why)
	}
	for _, note := range report.Notes {
		c.say("\n%s", note)
	}
	return nil
}
