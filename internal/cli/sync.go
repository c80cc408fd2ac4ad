package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/sync"
)

func syncCommand(c *console) *cobra.Command {
	var all bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "sync [NAME...]",
		Short: "Show the sources that sync, or read some now",
		Long: `Without a name, show each source's last success, its next run and what it skipped.
With names, read those sources now. The exit status is 1 if one of them fails.`,
		Example: `  cabinet config set sync.office.folder /srv/office
  cabinet sync office
  cabinet sync`,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, names []string) error {
			if len(names) > 0 && !all {
				return c.runSources(ctx, server, names)
			}
			var list api.SyncSources
			if err := server.Get(ctx, "/sync", &list); err != nil {
				return err
			}
			if !all {
				return c.showSources(list)
			}
			names = nil
			for _, source := range list.Sources {
				names = append(names, source.Name)
			}
			return c.runSources(ctx, server, names)
		}),
	})
	cmd.Flags().BoolVar(&all, "all", false, "read every source now")
	return cmd
}

func (c *console) runSources(ctx context.Context, server *client.Client, names []string) error {
	list := api.SyncSources{Sources: make([]api.SyncSource, len(names))}
	for i, name := range names {
		c.status("Reading " + name)
		err := server.Call(ctx, http.MethodPost, "/sync/"+url.PathEscape(name), nil, &list.Sources[i])
		c.status("")
		if err != nil {
			return err
		}
	}
	if err := c.showSources(list); err != nil {
		return err
	}
	if slices.ContainsFunc(list.Sources, func(s api.SyncSource) bool { return s.State == sync.Failed }) {
		return exitFailed
	}
	return nil
}

func (c *console) showSources(list api.SyncSources) error {
	if c.json {
		return c.printJSON(list)
	}
	if len(list.Sources) == 0 {
		c.say("There are no sources yet. Add one under Documents, or with `cabinet config set sync.office.folder PATH`.")
		return nil
	}
	rows := [][]string{{"NAME", "KIND", "STATE", "FILES", "LAST SUCCESS", "NEXT RUN"}}
	for _, s := range list.Sources {
		rows = append(rows, []string{
			s.Name, s.Kind, string(s.State), strconv.Itoa(s.Files), localMinute(s.LastSuccess), localMinute(s.NextRun),
		})
	}
	c.table(rows)
	for _, s := range list.Sources {
		if s.LastRun == "" {
			continue
		}
		c.say("\n%s: %s", s.Name, s.Summary())
		for _, line := range sourceDetails(s) {
			c.say("  %s", untrusted.Line(line, 500))
		}
	}
	return nil
}

func sourceDetails(s api.SyncSource) (lines []string) {
	if s.Error != "" {
		lines = append(lines, "Failed: "+s.Error)
	}
	lines = append(lines, s.Notes...)
	for _, offer := range s.Offers {
		lines = append(lines, fmt.Sprintf("%s could be in the books as %s. Say so under Documents, Sources.", offer.Name, offer.Books))
	}
	for _, skipped := range s.Skipped {
		lines = append(lines, "Skipped "+skipped.Path+": "+skipped.Reason)
	}
	if more := s.SkipCount - len(s.Skipped); more > 0 {
		lines = append(lines, fmt.Sprintf("Skipped %d more.", more))
	}
	return lines
}

func localMinute(timestamp string) string {
	t, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04")
}
