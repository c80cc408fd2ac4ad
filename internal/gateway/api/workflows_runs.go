package api

import (
	"context"
	"errors"

	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// A RunSummary is a run in a list.
type RunSummary struct {
	RunID        string          `json:"run_id"`
	WorkflowName string          `json:"workflow_name"`
	Title        string          `json:"title"`
	Team         string          `json:"team,omitempty"`
	Status       workflow.Status `json:"status" enum:"running,awaiting_human,paused,done,error,timed_out,stopped"`
	CreatedAt    string          `json:"created_at"`
	UpdatedAt    string          `json:"updated_at"`
}

// A RunDetail is a run with its steps and its latest document.
type RunDetail struct {
	RunSummary
	Inputs         map[string]string `json:"inputs"`
	Artifact       *string           `json:"artifact"`
	Error          *string           `json:"error"`
	CostUSD        float64           `json:"cost_usd"`
	BudgetUSD      float64           `json:"budget_usd"`
	Steps          []RunStep         `json:"steps"`
	AwaitingPerson *int64            `json:"awaiting_person_id"`
	AwaitingUntil  *string           `json:"awaiting_until"`
	ResumeProgress *ResumeProgress   `json:"resume_progress"`
}

// ResumeProgress says where a waiting run stands.
type ResumeProgress struct {
	GateStepID       string   `json:"gate_step_id"`
	CompletedStepIDs []string `json:"completed_step_ids"`
}

// A RunStep is a step, or a team's task, with what came of it.
type RunStep struct {
	WorkflowStep
	Parent     string       `json:"parent,omitempty"`
	Status     graph.Status `json:"status"`
	Output     string       `json:"output"`
	Error      string       `json:"error,omitempty"`
	Attempts   int          `json:"attempts"`
	Log        []string     `json:"log,omitempty"`
	Approvals  []Approval   `json:"approvals,omitempty"`
	StartedAt  *string      `json:"started_at"`
	FinishedAt *string      `json:"finished_at"`
}

// A RunPath names a run.
type RunPath struct {
	RunID string `path:"run_id"`
}

func runSummaryOf(r *workflow.Run) RunSummary {
	return RunSummary{r.ID, r.Workflow, r.Title, r.Team, r.Status, Timestamp(r.CreatedAt), Timestamp(r.UpdatedAt)}
}

func runStepOf(r *workflow.Run, s *workflow.Step) RunStep {
	view := RunStep{
		WorkflowStep: WorkflowStep{stepID(r, s), s.Title, s.Description, "", List(s.Needs, func(id int64) string { return stepID(r, r.Step(id)) })},
		Status:       s.Status, Output: s.Output, Error: s.Error.Error(), Attempts: s.Attempts, Approvals: List(s.Approvals, ApprovalOf),
		Log: List(s.Log, func(entry workflow.LogEntry) string { return entry.Text }), StartedAt: timeOrNull(s.StartedAt), FinishedAt: timeOrNull(s.FinishedAt),
	}
	if s.Kind.UsesModel() {
		view.Agent = s.Agent
	}
	if s.Parent != 0 {
		view.Parent = stepID(r, r.Step(s.Parent))
	}
	return view
}

func (w workflowRoutes) detail(ctx context.Context, by people.Person, in *RunPath) (RunDetail, error) {
	r, err := w.runs.Get(ctx, by.Clearance(), in.RunID)
	if err != nil {
		return RunDetail{}, err
	}
	view := RunDetail{
		RunSummary: runSummaryOf(r), Inputs: r.Inputs, Error: OrNull(r.Error.Error()), CostUSD: r.CostUSD, BudgetUSD: r.BudgetUSD,
		Steps: List(r.Steps, func(s *workflow.Step) RunStep { return runStepOf(r, s) }),
	}
	if eff, waits := r.Waiting(); waits {
		view.AwaitingPerson, view.AwaitingUntil, view.ResumeProgress = &eff.PersonID, timeOrNull(eff.ExpiresAt), &ResumeProgress{CompletedStepIDs: []string{}}
		for _, s := range r.Steps {
			if s.Status.Succeeded() {
				view.ResumeProgress.CompletedStepIDs = append(view.ResumeProgress.CompletedStepIDs, stepID(r, s))
			} else if s.ConversationID == eff.ConversationID {
				view.ResumeProgress.GateStepID = stepID(r, s)
			}
		}
	}
	doc, err := w.runs.Publisher.Read(ctx, by.Clearance(), r.ID, 0)
	if errors.Is(err, fault.ErrNotFound) {
		return view, nil
	}
	view.Artifact = new(doc.Markdown())
	return view, err
}

// A RunReceipt says what was done to a run.
type RunReceipt struct {
	Status   string `json:"status"`
	RunID    string `json:"run_id"`
	Decision string `json:"decision,omitempty"`
}

func (w workflowRoutes) addRuns() {
	s := w.Server
	type list struct {
		Runs []RunSummary `json:"runs"`
	}
	Route(s, "GET /workflows/runs", "List runs, the last updated first", func(ctx context.Context, by people.Person, in *struct {
		Workflow string `query:"workflow"`
		Limit    int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	},
	) (list, error) {
		runs, err := w.runs.List(ctx, by.Clearance(), workflow.Filter{Workflow: in.Workflow, Limit: in.Limit})
		return list{List(runs, runSummaryOf)}, err
	})
	Route(s, "GET /workflows/runs/{run_id}", "Get a run", w.detail)
	action := func(pattern, summary, status string, act func(context.Context, people.Person, string) error) {
		Route(s, pattern, summary, func(ctx context.Context, by people.Person, in *RunPath) (RunReceipt, error) {
			return RunReceipt{Status: status, RunID: in.RunID}, act(ctx, by, in.RunID)
		})
	}
	Route(s, "GET /workflows/runs/{run_id}/deletion", "List what deleting a run would erase and keep", w.deletion)
	Route(s, "DELETE /workflows/runs/{run_id}", "Delete a run and its document", w.delete)
	action("POST /workflows/runs/{run_id}/stop", "Stop a run, keeping its finished steps", "stopped", w.runs.Stop)
	action("POST /workflows/runs/{run_id}/retry", "Run the failed steps again", "running", w.runs.Retry)
	Route(s, "POST /workflows/runs/{run_id}/resume", "Let a paused run spend more", func(ctx context.Context, by people.Person, in *struct {
		RunPath
		Body *struct {
			BudgetUSD float64 `json:"budget_usd,omitempty" minimum:"0" doc:"How much more. By default budget.runUsd."`
		}
	},
	) (RunReceipt, error) {
		more := zeroIfNil(in.Body).BudgetUSD
		return RunReceipt{Status: "running", RunID: in.RunID}, w.runs.Resume(ctx, by, in.RunID, more)
	}, ForOwner)
	Route(s, "POST /workflows/runs/{run_id}/decision", "Answer what a run waits for", func(ctx context.Context, by people.Person, in *struct {
		RunPath
		Body struct {
			Decision string `json:"decision" enum:"approve,reject"`
		}
	},
	) (RunReceipt, error) {
		return RunReceipt{"resolved", in.RunID, in.Body.Decision}, w.runs.Decide(ctx, by, in.RunID, approval.Decision(in.Body.Decision))
	})
}

type runDeletion struct {
	RunPath
	Ticks
}

func (w workflowRoutes) deletion(ctx context.Context, by people.Person, in *runDeletion) (Deletion, error) {
	return deletionOf(w.runs.Deletion(ctx, by, in.RunID, in.Also...))
}

func (w workflowRoutes) delete(ctx context.Context, by people.Person, in *runDeletion) (RunReceipt, error) {
	return RunReceipt{Status: "deleted", RunID: in.RunID}, w.runs.Delete(ctx, by, in.RunID, in.Also...)
}
