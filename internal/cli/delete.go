package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// deletable gives the route of each kind of thing that the command deletes.
var deletable = map[string]string{
	"document":     "/documents/",
	"conversation": "/sessions/",
	"decision":     "/memories/decisions/",
	"initiative":   "/memories/initiatives/",
	"commitment":   "/memories/commitments/",
	"advice":       "/memories/advice/",
	"note":         "/memories/notes/",
	"run":          "/workflows/runs/",
}

// A deletion is one run of the command.
type deletion struct {
	*console
	also      []string
	list, yes bool
}

func deleteCommand(c *console) *cobra.Command {
	d := &deletion{console: c}
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "delete KIND NAME",
		Short: "Delete a document, a conversation, a memory or a run",
		Long: `Delete something for good, after listing what is erased with it and what is kept.
KIND is document, conversation, decision, initiative, commitment, advice, note or
run. NAME is a document's file name, or the id of anything else.`,
		Example: `  cabinet delete document salaries.xlsx
  cabinet delete document salaries.xlsx --list
  cabinet delete document salaries.xlsx --also memory:12,given --yes`,
		Args: cobra.ExactArgs(2),
		RunE: c.withAPI(d.run),
	})
	cmd.Flags().BoolVar(&d.list, "list", false, "only list what would be erased and kept")
	cmd.Flags().StringSliceVar(&d.also, "also", nil, "erase these listed records too; kept or given stands for all of that group")
	cmd.Flags().BoolVarP(&d.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (d *deletion) run(ctx context.Context, server *client.Client, args []string) error {
	route, known := deletable[strings.ToLower(args[0])]
	if !known {
		return misuse{fmt.Errorf("KIND must be one of: %s", strings.Join(slices.Sorted(maps.Keys(deletable)), ", "))}
	}
	route += url.PathEscape(args[1])
	query := ""
	if len(d.also) > 0 {
		query = "?also=" + url.QueryEscape(strings.Join(d.also, ","))
	}
	var plan api.Deletion
	if err := server.Get(ctx, route+"/deletion"+query, &plan); err != nil {
		return err
	}
	if err := d.show(plan); err != nil || d.list {
		return err
	}
	if err := d.confirm(ctx, args[1]); err != nil {
		return err
	}
	if err := server.Call(ctx, http.MethodDelete, route+query, nil, nil); err != nil {
		return err
	}
	d.note("Deleted.")
	return nil
}

func (d *deletion) confirm(ctx context.Context, name string) error {
	switch {
	case d.yes:
		return nil
	case !d.interactive():
		return errors.New("nothing was deleted; add --yes to delete it without being asked")
	case !d.agrees(ctx, "Delete "+name+" for good?"):
		return cmp.Or(ctx.Err(), errors.New("nothing was deleted"))
	}
	return nil
}

func (d *deletion) show(plan api.Deletion) error {
	if d.json {
		return d.printJSON(plan)
	}
	if len(plan.Erased.Records)+plan.Erased.Unseen == 0 {
		d.say("Nothing else is erased with it.")
	}
	d.group("Erased with it:", plan.Erased)
	d.group("Kept with a mark, since they drew on it (--also kept erases them):", plan.Kept)
	d.group("Kept as they are, since it was only in their prompt (--also given erases them):", plan.Given)
	return nil
}

func (d *deletion) group(heading string, g api.DerivedGroup) {
	if len(g.Records)+g.Unseen == 0 {
		return
	}
	d.say("%s", heading)
	var rows [][]string
	for _, record := range g.Records {
		rows = append(rows, []string{"  " + record.Ref, record.Kind, record.Title})
	}
	d.table(rows)
	if g.Unseen > 0 {
		d.say("  %s that only others can see", phrase.Count(g.Unseen, "record"))
	}
}
