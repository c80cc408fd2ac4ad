package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/render"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// saving says what to do with a run's document.
type saving struct {
	file    string
	version int64
	yes     bool
}

func (s *saving) flags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.file, "output", "o", "", "save the document in this .pdf, .docx, .pptx, .xlsx, .html or .md file")
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "ask no question")
}

func (s saving) format() (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(s.file), "."))
	if s.file != "" && !slices.Contains(render.Formats, format) {
		return "", misuse{errors.New("--output must end in .pdf, .docx, .pptx, .xlsx, .html or .md")}
	}
	return format, nil
}

type runOptions struct {
	saving
	sample, draft bool
	budget        float64
}

func workflowRunCommand(c *console) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use: "run NAME [INPUT=TEXT]...", Short: "Run a workflow, and print or save its document", Args: cobra.MinimumNArgs(1),
		Long: "Run a workflow, and print or save its document. `cabinet workflow show NAME` lists its inputs.\nCtrl-C leaves the run without stopping it.",
		Example: "  cabinet workflow run board_prep --sample --output pack.pdf\n" +
			`  cabinet workflow run mbr month_label="March 2027" --draft`,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			return c.runWorkflow(ctx, server, args[0], args[1:], o)
		}),
	}
	o.flags(cmd)
	cmd.Flags().BoolVar(&o.sample, "sample", false, "take the inputs that are not given from the workflow's sample")
	cmd.Flags().BoolVar(&o.draft, "draft", false, "draft the inputs that are not given from the profile, documents and memory")
	cmd.Flags().Float64Var(&o.budget, "budget", 0, "the cost in dollars at which the run pauses, if not budget.runUsd")
	cmd.MarkFlagsMutuallyExclusive("sample", "draft")
	return cmd
}

func (c *console) runWorkflow(ctx context.Context, server *client.Client, name string, pairs []string, o runOptions) error {
	if _, err := o.format(); err != nil {
		return err
	}
	path := "/workflows/" + url.PathEscape(name)
	var w api.Workflow
	if err := server.Get(ctx, path, &w); err != nil {
		return err
	}
	inputs, err := c.gatherInputs(ctx, server, w, pairs, o)
	if err != nil {
		return err
	}
	c.note("%s takes about %s. Likely cost: %s.", w.Title, phrase.Count(w.EstimatedMinutes, "minute"), likelyCost(w))
	if err := c.goOn(ctx, "Start it?", o.yes); err != nil {
		return err
	}
	var run api.RunSummary
	if err := server.Post(ctx, fmt.Sprintf("%s/runs?stream=false&budget_usd=%f", path, o.budget), inputs, &run); client.Status(err) == http.StatusUnprocessableEntity {
		return fmt.Errorf("%w\nSee `cabinet workflow show %s`, or add --draft or --sample", err, w.Name)
	} else if err != nil {
		return err
	}
	return c.attach(ctx, server, run.RunID, o.saving)
}

func (c *console) gatherInputs(ctx context.Context, server *client.Client, w api.Workflow, pairs []string, o runOptions) (_ map[string]string, err error) {
	given := map[string]string{}
	for _, pair := range pairs {
		name, text, found := strings.Cut(pair, "=")
		if !found || !slices.Contains(w.InputOrder, name) {
			return nil, misuse{fmt.Errorf("%q is not INPUT=TEXT, in quotes if it has spaces; the inputs are %s", untrusted.Line(pair, 40), strings.Join(w.InputOrder, ", "))}
		}
		given[name] = text
	}
	filled := struct{ Inputs map[string]string }{map[string]string{}}
	if o.sample {
		err = server.Get(ctx, "/workflows/"+w.Name+"/sample", &filled)
	} else if o.draft {
		c.note("Drafting the inputs…")
		if err = server.Post(ctx, "/workflows/"+w.Name+"/draft", given, &filled); err == nil {
			for _, name := range w.InputOrder {
				c.note("%s: %s", name, filled.Inputs[name])
			}
		}
	}
	maps.Copy(filled.Inputs, given)
	return filled.Inputs, err
}

// goOn asks a person at a terminal, and ends the command unless they agree.
func (c *console) goOn(ctx context.Context, question string, yes bool) error {
	if yes || !c.interactive() {
		return nil
	}
	typed, err := c.prompt(ctx, question+" (yes or no) ")
	if err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(typed)) {
		return exitFailed
	}
	return err
}

type runEvent struct {
	Type, Title, Summary, Message, Question, Content string
	StepID                                           string  `json:"step_id"`
	StepTitle                                        string  `json:"step_title"`
	ApprovalID                                       int64   `json:"approval_id"`
	CostUSD                                          float64 `json:"cost_usd"`
}

// attach shows a run's progress until it ends or waits for a person.
func (c *console) attach(ctx context.Context, server *client.Client, id string, to saving) (err error) {
	var last runEvent
	told, written, short := map[runEvent]bool{}, false, shortRunID(id)
	hear := func(data []byte) (bool, error) {
		last = runEvent{}
		if err := json.Unmarshal(data, &last); err != nil || told[last] { // a stream starts again from the beginning
			return false, err
		}
		told[last] = true
		switch last.Type {
		case "run_created":
			c.note("Run %s: %s", short, last.Title)
		case "step_start":
			c.note("  started  %s", last.StepTitle)
		case "progress":
			c.note("           %s: %s", last.StepTitle, last.Summary)
		case "step_done":
			c.note("  done     %s", last.StepTitle)
		case "artifact":
			written = true
		}
		return slices.Contains([]string{"done", "error", "awaiting_human"}, last.Type), nil
	}
	for range reconnects {
		if err = server.Stream(ctx, http.MethodGet, runPath(id)+"/events", nil, hear); !errors.Is(err, client.ErrCut) {
			break
		}
	}
	switch {
	case err != nil && len(told) > 0:
		c.note("The run goes on whenever Cabinet is running. Follow it with `cabinet workflow attach %s`.", short)
		return err
	case err != nil:
		return err
	case last.Type == "error":
		return fmt.Errorf("%s\nThe finished steps are kept: `cabinet workflow retry %s` runs the rest", last.Message, short)
	case last.ApprovalID != 0:
		return fmt.Errorf("the run waits for approval: %s\nRun `cabinet approvals approve %d`, then `cabinet workflow attach %s`", last.Question, last.ApprovalID, short)
	case last.Type != "done":
		return fmt.Errorf("the run has paused, with its results kept. %s\nThe owner can let it go on with `cabinet workflow resume %s`", last.Question, short)
	}
	c.note("Done. It cost %s.", dollars(last.CostUSD))
	if !written {
		return nil
	}
	return c.download(ctx, server, id, to)
}

// download warns of untraced figures, and prints or saves the document.
func (c *console) download(ctx context.Context, server *client.Client, id string, to saving) error {
	format, err := to.format()
	if err != nil {
		return err
	}
	var doc api.RunDocument
	if err := server.Get(ctx, fmt.Sprintf("%s/document?version=%d", runPath(id), to.version), &doc); err != nil {
		return err
	}
	if doc.Warning != "" {
		c.note("%s", doc.Warning)
		if err := c.goOn(ctx, "Save it all the same?", to.yes || to.file == ""); err != nil {
			return err
		}
	}
	if to.file == "" {
		c.say("%s", doc.Marked)
		return nil
	}
	data, _, err := server.Download(ctx, fmt.Sprintf("%s/download?version=%d&format=%s", runPath(id), doc.Version, format))
	if err != nil {
		return err
	}
	if err := os.WriteFile(to.file, data, 0o600); err != nil {
		return fmt.Errorf("%w\nThe document is kept: try `cabinet workflow download %s --output FILE`", err, shortRunID(id))
	}
	c.note("Saved %s.", to.file)
	return nil
}
