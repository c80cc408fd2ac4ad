package team

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

type createArgs struct {
	Name string `json:"name" doc:"A few words for the whole job."`
}

func (t Teams) create() tool.Tool {
	const about = "Open a workflow for a job that your team will do. It gives the id for delegate_task, and a shared folder."
	plan := func(_ context.Context, _ tool.Caller, args createArgs) (tool.Plan, error) {
		if strings.TrimSpace(args.Name) == "" {
			return tool.Plan{}, fault.Invalid("Give the workflow a name.")
		}
		return tool.Plan{Effect: tool.Change, Summary: "Open the workflow " + short(args.Name)}, nil
	}
	return tool.Planned("create_workflow", about, plan, func(ctx context.Context, c tool.Caller, args createArgs) (tool.Result, error) {
		managed := t.managed(c.Agent)
		if len(managed) == 0 {
			return tool.Result{}, fault.Forbidden("You no longer manage a team.")
		}
		r, err := t.Runs.Open(ctx, c, managed[0], short(args.Name), func(r *workflow.Run) (string, error) {
			// The number keeps apart two workflows of one name in the same second.
			name := fmt.Sprintf("%s-%s-%d", publish.Slug(r.Title, "workflow"), r.CreatedAt.In(c.Zone).Format("2006-01-02-150405"), r.Number)
			folder := path.Join("teams", publish.Slug(r.Team, "workflow"), name)
			return folder, os.MkdirAll(filepath.Join(t.Home, "files", filepath.FromSlash(folder)), 0o700)
		})
		if err != nil {
			return tool.Result{}, err
		}
		text := fmt.Sprintf("Workflow ID: %d. Team folder: %s/\nTell the user the likely cost of the tasks that you plan, as you delegate them.", r.Number, r.Origin.Folder)
		return tool.Result{Text: text, Sources: []source.Source{t.likelyCost(c.Agent, r)}}, nil
	})
}

// likelyCost prices one task for each member, since a run's tasks are not known when it opens.
// It is a source, so that its figures are traced when the manager passes them on.
func (t Teams) likelyCost(manager string, r *workflow.Run) source.Source {
	var lines []string
	for _, member := range t.members(manager) {
		usd, err := t.Runs.Estimate(recipe.Recipe{Steps: []recipe.Step{{Kind: recipe.Work, Agent: member}}}, nil)
		if err != nil {
			lines = append(lines, fmt.Sprintf("A task for %s cannot be priced: %s", member, t.Engine.Explain(err)))
		} else {
			lines = append(lines, fmt.Sprintf("A task for %s will likely cost $%.2f.", member, usd))
		}
	}
	if r.BudgetUSD > 0 {
		lines = append(lines, fmt.Sprintf("The run pauses at its budget of $%.2f.", r.BudgetUSD))
	}
	return source.Source{Kind: source.External, Title: "The likely cost of " + r.Title, Text: strings.Join(lines, "\n")}
}

func short(name string) string { return untrusted.Line(name, 100) }

type delegateArgs struct {
	WorkflowID int64   `json:"workflowId,omitempty" doc:"From create_workflow. Inside a task, leave it out."`
	To         string  `json:"to"                   doc:"A member's id."`
	Name       string  `json:"name"`
	Prompt     string  `json:"prompt"               doc:"The whole brief. The member cannot see this conversation."`
	DependsOn  []int64 `json:"dependsOn,omitempty"  doc:"Tasks whose results it needs first."`
}

func (t Teams) delegate() tool.Tool {
	const about = "Give a task to a member of your team. It runs in the background."
	plan := func(_ context.Context, c tool.Caller, args delegateArgs) (tool.Plan, error) {
		if members := t.members(c.Agent); !slices.Contains(members, args.To) {
			return tool.Plan{}, fault.Forbidden("You may not delegate to %q. Your teams have: %s.", args.To, strings.Join(members, ", "))
		}
		if strings.TrimSpace(args.Prompt) == "" || strings.TrimSpace(args.Name) == "" {
			return tool.Plan{}, fault.Invalid("A task needs a name and a prompt.")
		}
		_, err := t.Agents.Get(args.To)
		return tool.Plan{Effect: tool.Change, Summary: "Delegate to " + args.To + ": " + short(args.Name)}, err
	}
	return tool.Planned("delegate_task", about, plan, func(ctx context.Context, c tool.Caller, args delegateArgs) (tool.Result, error) {
		runID := c.Owner.RunID
		if runID == "" {
			runs, err := t.Runs.List(ctx, c.Clearance, workflow.Filter{Teams: true, Number: cmp.Or(args.WorkflowID, -1)})
			if err != nil || len(runs) == 0 {
				return tool.Result{}, cmp.Or(err, fault.NotFound("There is no workflow %d. Call create_workflow first, and pass its id.", args.WorkflowID))
			}
			runID = runs[0].ID
		}
		task, err := t.Runs.Delegate(ctx, c, runID, workflow.Task{Agent: args.To, Name: short(args.Name), Prompt: args.Prompt, Needs: args.DependsOn})
		if err != nil {
			return tool.Result{}, err
		}
		return tool.Result{Text: fmt.Sprintf("Task ID: %d. Assigned to %s. Status: %s.", task.ID, task.Agent, task.Status)}, nil
	})
}

type queryArgs struct {
	WorkflowID int64  `json:"workflowId,omitempty"`
	Status     string `json:"status,omitempty"     doc:"running, completed or failed."`
	Date       string `json:"date,omitempty"       doc:"The day it began, as 2027-03-04."`
}

func (t Teams) query() tool.Tool {
	const about, newest = "See how workflows and their tasks stand. With no filter, the newest ten.", 10
	return tool.New("query_workflow", about, tool.Read, func(ctx context.Context, c tool.Caller, args queryArgs) (result tool.Result, err error) {
		runs, err := t.Runs.List(ctx, c.Clearance, workflow.Filter{Teams: true, Number: args.WorkflowID, Limit: 1000})
		if err != nil {
			return result, err
		}
		runs = slices.DeleteFunc(runs, func(r *workflow.Run) bool {
			return args.Status != "" && !strings.EqualFold(args.Status, r.TeamStatus()) ||
				args.Date != "" && args.Date != r.CreatedAt.In(c.Zone).Format(time.DateOnly)
		})
		var lines []string
		for _, listed := range runs[:min(newest, len(runs))] {
			r, err := t.Runs.Get(ctx, c.Clearance, listed.ID)
			if err != nil {
				return result, err
			}
			lines = append(lines, fmt.Sprintf("Workflow %d (%s): %s. Folder: %s/", r.Number, r.Title, r.TeamStatus(), r.Origin.Folder))
			result.From = append(result.From, r.Ref())
			for _, task := range r.Steps {
				if c.Clearance.Reader != access.LocalModel { // a running task's log is not yet part of the run's label
					task.Log = slices.DeleteFunc(task.Log, func(entry workflow.LogEntry) bool { return entry.Label.LocalOnly })
				}
				lines = append(lines, describe(task)...)
				result.Tainted = result.Tainted || task.Evidence.Label.Tainted || task.Given.Label.Tainted || slices.ContainsFunc(task.Log, tainted)
			}
		}
		result.Text = cmp.Or(strings.Join(lines, "\n"), "No workflow matches.")
		return result, nil
	})
}

func tainted(entry workflow.LogEntry) bool { return entry.Label.Tainted }

func describe(task *workflow.Step) []string {
	line := fmt.Sprintf("- Task %d (%s), %s: %s.", task.ID, task.Title, task.Agent, task.Status)
	if len(task.Needs) > 0 {
		line += fmt.Sprintf(" Depends on %v.", task.Needs)
	}
	lines := []string{strings.TrimSpace(line + " " + untrusted.Excerpt(cmp.Or(task.Error.Error(), task.Output), 500))}
	for _, entry := range task.Log[max(0, len(task.Log)-3):] {
		lines = append(lines, "  log: "+entry.Text)
	}
	return lines
}

type logArgs struct {
	Message string `json:"message"`
}

func (t Teams) logProgress() tool.Tool {
	const about = "Note a milestone of your task for your manager."
	return tool.New("log_progress", about, tool.Change, func(ctx context.Context, c tool.Caller, args logArgs) (tool.Result, error) {
		return tool.Result{Text: "Logged."}, t.Runs.Log(ctx, c, untrusted.Excerpt(args.Message, 1000))
	})
}

type completeArgs struct {
	Summary      string `json:"summary"                doc:"The result itself, with its citations. Later tasks read it."`
	Deliverables string `json:"deliverables,omitempty" doc:"The files that you wrote."`
}

// completeTask only ends the turn. Its last transaction completes the task, so a crash cannot part the two.
func completeTask() tool.Tool {
	const about = "Finish your task. This ends your turn."
	return tool.New("complete_task", about, tool.Read, func(_ context.Context, _ tool.Caller, args completeArgs) (tool.Result, error) {
		if args.Deliverables != "" {
			args.Summary += "\n\nDeliverables: " + args.Deliverables
		}
		return tool.Result{Text: args.Summary, EndTurn: true}, nil
	})
}
