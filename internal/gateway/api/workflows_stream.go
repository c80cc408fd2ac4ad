package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

func (w workflowRoutes) addStart() {
	Raw(w.Server, "POST /workflows/{name}/runs", "Run a workflow and stream its events", func(ctx context.Context, by people.Person, in *workflowForm) (*huma.StreamResponse, error) {
		inputs, err := in.values()
		if err != nil {
			return nil, err
		}
		r, err := w.runs.Start(ctx, workflow.Starter(by), workflow.Request{Workflow: in.Name, Inputs: inputs, BudgetUSD: in.BudgetUSD})
		if err != nil {
			return nil, inputProblems(err)
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			req, out := humago.Unwrap(c)
			if in.Stream {
				w.Feed(out, req, w.feed(by, r))
			} else {
				WriteJSON(out, http.StatusOK, runSummaryOf(r))
			}
		}}, nil
	})
	Stream(w.Server, "GET /workflows/runs/{run_id}/events", "Stream a run's events from its start", func(ctx context.Context, by people.Person, in *RunPath) (Feed, error) {
		r, err := w.runs.Get(ctx, by.Clearance(), in.RunID)
		return w.feed(by, r), err
	})
}

// stepID returns what the API calls a step. Tasks may share a name, so they go by number.
func stepID(r *workflow.Run, s *workflow.Step) string {
	if r.Team != "" {
		return strconv.FormatInt(s.ID, 10)
	}
	return s.Name
}

// A runTeller turns successive states of a run into events, each told once.
type runTeller struct {
	send           func(any)
	runID          string
	started, ended map[int64]bool
	logged         map[int64]int
}

func (t runTeller) tell(kind string, fields Frame) {
	f := Frame{"type": kind, "run_id": t.runID, "step_id": nil, "step_title": nil, "summary": nil, "content": nil, "message": nil, "data": nil, "sources": []Source{}}
	maps.Copy(f, fields)
	t.send(f)
}

// steps tells a step's start only after the end of those that it needs, however many changes were missed.
func (t runTeller) steps(r *workflow.Run) {
	for told := true; told; {
		told = false
		for _, s := range r.Steps {
			if t.ended[s.ID] || s.StartedAt.IsZero() || slices.ContainsFunc(s.Needs, func(id int64) bool { return !t.ended[id] }) {
				continue
			}
			about := func(summary any) Frame {
				return Frame{"step_id": stepID(r, s), "step_title": s.Title, "summary": summary}
			}
			if !t.started[s.ID] {
				t.started[s.ID] = true
				t.tell("step_start", about(nil))
			}
			for ; t.logged[s.ID] < len(s.Log); t.logged[s.ID]++ {
				t.tell("progress", about(s.Log[t.logged[s.ID]].Text))
			}
			t.ended[s.ID] = s.Status.Final()
			if s.Status.Succeeded() {
				told = true
				t.tell("step_done", about(s.Summary()))
			} else if s.Status == graph.Failed {
				t.tell("progress", about("Failed: "+s.Error.Error()))
			}
		}
	}
}

// feed streams a run from its start, until it ends or waits for a person.
func (w workflowRoutes) feed(by people.Person, r *workflow.Run) Feed {
	return func(ctx context.Context, send func(any)) {
		send(Frame{
			"type": "run_created", "run_id": r.ID, "title": r.Title, "workflow": r.Workflow, "budget_usd": r.BudgetUSD,
			"steps": List(r.Steps, func(s *workflow.Step) WorkflowStep { return runStepOf(r, s).WorkflowStep }),
		})
		t := runTeller{send, r.ID, map[int64]bool{}, map[int64]bool{}, map[int64]int{}}
		r, err := w.runs.Follow(ctx, by.Clearance(), r.ID, t.steps)
		if err == nil {
			err = w.sendEnding(ctx, by, t, r)
		}
		if err != nil && ctx.Err() == nil {
			send(Frame{"type": "error", "run_id": t.runID, "message": w.Problem(err).Error()})
		}
	}
}

func (w workflowRoutes) sendEnding(ctx context.Context, by people.Person, t runTeller, r *workflow.Run) error {
	switch r.Status {
	case workflow.Awaiting, workflow.Paused:
		f := Frame{
			"type": "awaiting_human", "run_id": r.ID, "person_id": r.Origin.PersonID, "question": r.Error.Error(), "awaiting_until": nil,
			"delivery": "self", "resumable": true, "terminal": true, "paused": r.Status == workflow.Paused,
		}
		if eff, waits := r.Waiting(); waits && r.Status == workflow.Awaiting {
			f["question"], f["approval_id"] = eff.Summary, eff.ID
			if !eff.ExpiresAt.IsZero() {
				f["awaiting_until"] = Timestamp(eff.ExpiresAt)
			}
		}
		t.send(f)
	case workflow.Done:
		doc, err := w.runs.Publisher.Read(ctx, by.Clearance(), r.ID, 0)
		if err != nil && !errors.Is(err, fault.ErrNotFound) { // a team's run has no document, and another's may be deleted
			return err
		}
		if err == nil {
			view := runDocumentOf(doc)
			t.tell("result", Frame{"data": Frame{"version": view.Version, "figures": view.Figures, "warning": view.Warning}})
			t.tell("artifact", Frame{"content": doc.Markdown(), "sources": view.Sources})
		}
		t.send(Frame{"type": "done", "run_id": r.ID, "cost_usd": r.CostUSD})
	default:
		t.send(Frame{"type": "error", "run_id": r.ID, "status": r.Status, "message": cmp.Or(r.Error.Error(), "The run was stopped.")})
	}
	return nil
}
