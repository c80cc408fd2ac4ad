package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

func workflowCommand(c *console) *cobra.Command {
	cmd := c.jsonFlag(&cobra.Command{
		Use: "workflow", Aliases: []string{"workflows"}, Short: "List, run and download deliverables", Args: cobra.NoArgs,
		Example: "  cabinet workflow\n  cabinet workflow show board_prep\n  cabinet workflow run board_prep --sample --output pack.pdf",
		RunE:    c.withAPI(c.listWorkflows),
	})
	add := func(use, short, example string, run func(context.Context, *client.Client, []string) error) *cobra.Command {
		sub := &cobra.Command{
			Use: use, Short: short, Example: "  cabinet workflow " + example, Args: cobra.ExactArgs(strings.Count(use, " ")), RunE: c.withAPI(run),
		}
		cmd.AddCommand(sub)
		return sub
	}
	c.jsonFlag(add("show NAME", "Show a workflow's inputs, steps and likely cost", "show board_prep", c.showWorkflow))
	c.jsonFlag(add("runs", "List runs", "runs", c.listRuns))
	c.jsonFlag(add("status RUN", "Show how a run's steps stand", "status 3fa85f64", onRun(c.showRun)))
	add("attach RUN", "Follow a run, and print its document", "attach 3fa85f64", onRun(func(ctx context.Context, server *client.Client, id string, _ []string) error {
		return c.attach(ctx, server, id, saving{})
	}))
	for _, act := range []struct{ name, short, method, path, said string }{
		{"stop", "Stop a run, keeping its finished steps", http.MethodPost, "/stop", "Stopped."},
		{"delete", "Delete a run and its document", http.MethodDelete, "", "Deleted."},
		{"retry", "Run the failed steps again", http.MethodPost, "/retry", ""},
		{"resume", "Let a run that reached its budget spend as much again", http.MethodPost, "/resume", ""},
	} {
		add(act.name+" RUN", act.short, act.name+" 3fa85f64", onRun(func(ctx context.Context, server *client.Client, id string, _ []string) error {
			if err := server.Call(ctx, act.method, runPath(id)+act.path, nil, nil); err != nil {
				return err
			} else if act.said == "" {
				return c.attachIfReadable(ctx, server, id)
			}
			c.say("%s", act.said)
			return nil
		}))
	}
	add("revise RUN INSTRUCTION", "Have the document revised, as a new version", `revise 3fa85f64 "shorten the risks"`,
		onRun(func(ctx context.Context, server *client.Client, id string, args []string) error {
			var doc api.RunDocument
			if err := server.Post(ctx, runPath(id)+"/revise", map[string]string{"instruction": args[0]}, &doc); err != nil {
				return err
			}
			c.note("This is version %d.", doc.Version)
			return c.download(ctx, server, id, saving{version: doc.Version})
		}))
	var to saving
	download := add("download RUN", "Print the document, or save it as a file to pass on", "download 3fa85f64 --output pack.docx",
		onRun(func(ctx context.Context, server *client.Client, id string, _ []string) error {
			return c.download(ctx, server, id, to)
		}))
	to.flags(download)
	download.Flags().Int64Var(&to.version, "version", 0, "an earlier version of the document")
	cmd.AddCommand(workflowRunCommand(c))
	return cmd
}

func runPath(id string) string { return "/workflows/runs/" + url.PathEscape(id) }

func shortRunID(id string) string { return id[:min(len(id), 8)] }

// onRun makes a command whose first argument is a run's id, or the start of one.
func onRun(run func(ctx context.Context, server *client.Client, id string, rest []string) error) func(context.Context, *client.Client, []string) error {
	return func(ctx context.Context, server *client.Client, args []string) error {
		var list struct{ Runs []api.RunSummary }
		if err := server.Get(ctx, "/workflows/runs?limit=1000", &list); err != nil {
			return err
		}
		id := args[0]
		matches := slices.DeleteFunc(list.Runs, func(r api.RunSummary) bool { return id == "" || !strings.HasPrefix(r.RunID, id) })
		if len(matches) == 1 {
			id = matches[0].RunID
		} else if len(matches) > 1 && !slices.ContainsFunc(matches, func(r api.RunSummary) bool { return r.RunID == id }) {
			return fmt.Errorf("%d runs begin with %s; give more of the id", len(matches), id)
		}
		return run(ctx, server, id, args[1:])
	}
}

// attachIfReadable follows a run that has just been set going. The owner may resume a colleague's, and not read it.
func (c *console) attachIfReadable(ctx context.Context, server *client.Client, id string) error {
	err := c.attach(ctx, server, id, saving{})
	if client.Status(err) == http.StatusNotFound {
		c.say("Resumed. The run is a colleague's, so only they can follow it.")
		return nil
	}
	return err
}

func likelyCost(w api.Workflow) string {
	if w.EstimatedCostUSD == nil {
		return "unknown"
	}
	return dollars(*w.EstimatedCostUSD)
}

func (c *console) listWorkflows(ctx context.Context, server *client.Client, _ []string) error {
	var list struct {
		Workflows []api.Workflow
		Problems  []string
	}
	if done, err := c.fetch(ctx, server, "/workflows", &list); done {
		return err
	}
	rows := [][]string{{"NAME", "TITLE", "SECTION", "LIKELY COST"}}
	for _, w := range list.Workflows {
		rows = append(rows, []string{w.Name, w.Title, w.Section, likelyCost(w)})
	}
	c.table(rows)
	for _, problem := range list.Problems {
		c.note("%s", problem)
	}
	return nil
}

func (c *console) showWorkflow(ctx context.Context, server *client.Client, args []string) error {
	var w struct {
		api.Workflow
		InputSchema struct {
			Properties map[string]struct{ Description string }
			Required   []string
		} `json:"input_schema"`
	}
	if done, err := c.fetch(ctx, server, "/workflows/"+url.PathEscape(args[0]), &w); done {
		return err
	}
	c.say("%s. %s\nAbout %s. Likely cost: %s.\n", w.Title, w.Description, phrase.Count(w.EstimatedMinutes, "minute"), likelyCost(w.Workflow))
	inputs, steps := [][]string{{"INPUT", "REQUIRED", "WHAT TO GIVE"}}, [][]string{{"STEP", "AGENT", "AFTER"}}
	for _, name := range w.InputOrder {
		required := map[bool]string{true: "yes", false: "no"}[slices.Contains(w.InputSchema.Required, name)]
		inputs = append(inputs, []string{name, required, w.InputSchema.Properties[name].Description})
	}
	for _, s := range w.Steps {
		steps = append(steps, []string{s.ID, cmp.Or(s.Agent, "-"), strings.Join(s.Needs, ", ")})
	}
	c.table(inputs)
	c.say("")
	c.table(steps)
	return nil
}

func (c *console) listRuns(ctx context.Context, server *client.Client, _ []string) error {
	var list struct{ Runs []api.RunSummary }
	if done, err := c.fetch(ctx, server, "/workflows/runs", &list); done {
		return err
	}
	rows := [][]string{{"RUN", "STATUS", "STARTED", "TITLE"}}
	for _, r := range list.Runs {
		day, _, _ := strings.Cut(r.CreatedAt, "T")
		rows = append(rows, []string{shortRunID(r.RunID), string(r.Status), day, r.Title})
	}
	c.list(rows, "There are no runs yet. Try `cabinet workflow run board_prep --sample`.")
	return nil
}

func (c *console) showRun(ctx context.Context, server *client.Client, id string, _ []string) error {
	var r api.RunDetail
	if done, err := c.fetch(ctx, server, runPath(id), &r); done {
		return err
	}
	c.say("%s: %s. Cost so far: %s.\n", r.Title, r.Status, dollars(r.CostUSD))
	var rows [][]string
	for _, s := range r.Steps {
		rows = append(rows, []string{s.Title, s.Agent, string(s.Status), s.Error})
	}
	c.table(rows)
	return nil
}
