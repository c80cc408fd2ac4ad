package workflow

import (
	"context"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

type recordsJob struct {
	RunID  string `json:"run"`
	StepID int64  `json:"step"`
}

func (recordsJob) Kind() string { return "workflow_records" }

// listRecords does a step that needs no model. Its list is also a source, so that its figures can be traced.
func (s *Service) listRecords(ctx context.Context, j queue.Job[recordsJob]) error {
	r, err := load(ctx, s.e.DB, `id = $1`, j.Args.RunID)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	starter, _ := s.e.People.Get(ctx, r.Origin.PersonID) // without one, the company's zone holds
	now := s.e.Clock.Now().In(s.e.Company.Zone(ctx, starter))
	text, tainted, failure := s.Records(ctx, r.clearance(), r.Step(j.Args.StepID).Prompt, now)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.e.DB.Write(ctx, func(tx *db.Tx) error {
		return s.change(ctx, tx, r.ID, func(r *Run) error {
			step := r.Step(j.Args.StepID)
			if step.Status != graph.Running {
				return nil
			}
			if failure != nil {
				step.Status, step.Error = graph.Failed, s.e.Explain(failure)
				return nil
			}
			list := []source.Source{{Kind: source.Memory, Title: step.Title, Text: text, Date: now, Label: r.Label.At(r.Level), Tainted: tainted}}
			err := s.e.Sources.Record(ctx, tx, list)
			step.Status, step.Result = graph.Completed, Result{Output: text, Evidence: Evidence{Sources: []int64{list[0].ID}, Tainted: tainted}}
			return err
		})
	})
}

// clearance returns what the run's steps may see.
func (r *Run) clearance() access.Clearance {
	return access.Clearance{Level: r.Level, PersonID: r.Origin.ReaderID}
}
