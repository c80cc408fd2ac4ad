package workflow

import (
	"context"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// WeeklyReviewKind is the kind of the standing job that runs the weekly review.
const WeeklyReviewKind = "principal_weekly_review"

func (s *Service) addJobKinds() {
	s.Schedules.AddKind(schedule.Workflow, schedule.Kind{
		Check: func(_ context.Context, j schedule.Job) error {
			def, err := s.Recipes.Get(j.Workflow().Workflow)
			if err == nil {
				_, err = def.Accept(j.Workflow().Inputs)
			}
			if text, refused := fault.Message(err); refused {
				return fault.Invalid("%s", text)
			}
			return err
		},
		Plan: func(_ context.Context, d schedule.Due) (schedule.Work, error) {
			req := Request{Workflow: d.Workflow().Workflow, Inputs: d.Workflow().Inputs}
			if d.Origin != "" { // it was asked for in a conversation, so a model wrote the inputs
				req.Drafted = &Evidence{}
			}
			return s.plan(d, req)
		},
	})
	s.Schedules.AddKind(WeeklyReviewKind, schedule.Kind{Plan: func(ctx context.Context, d schedule.Due) (schedule.Work, error) {
		today := s.Clock.Now().In(s.Company.Zone(ctx, d.Person))
		return s.plan(d, Request{Workflow: "weekly_review", Inputs: map[string]string{"period_label": "week to " + today.Format("2 January 2006")}})
	}})
}

func (s *Service) plan(d schedule.Due, req Request) (schedule.Work, error) {
	_, _, err := s.prepare(d.Caller(), req)
	return schedule.Work{Start: func(ctx context.Context, tx *db.Tx, runID int64) error {
		req.scheduled = runID
		_, err := s.StartTx(ctx, tx, d.Caller(), req)
		return err
	}}, err
}

// A handBackJob gives the scheduler the outcome of a run that it started, to record and deliver.
type handBackJob struct {
	Scheduled int64  `json:"scheduled"`
	RunID     string `json:"run"`
}

func (handBackJob) Kind() string { return "workflow_hand_back" }

func (s *Service) handBack(ctx context.Context, j queue.Job[handBackJob]) error {
	result := schedule.Result{Skipped: "The workflow's run was stopped."}
	r, err := scanRun(s.DB.QueryRow(ctx, selectRuns+`id = $1`, j.Args.RunID))
	switch {
	case errors.Is(err, fault.ErrNotFound):
	case err != nil:
		return err
	case r.Status.Over() && r.Status != Stopped:
		_, told, err := s.outcome(ctx, r, true)
		if err != nil {
			return err
		}
		from, err := s.copyOf(ctx, r)
		if err != nil {
			return err
		}
		result = schedule.Result{Text: told.Canned, Attachment: told.Attachment, From: from}
		if r.Status != Done {
			result = schedule.Result{Error: fault.Notice{Cause: told.Canned}}
		}
	}
	cost, err := s.Meter.ScopeCost(ctx, (&Run{ID: j.Args.RunID}).scope())
	result.CostUSD = cost.USD
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error { return s.Schedules.Finish(ctx, tx, j.Args.Scheduled, result) })
}
