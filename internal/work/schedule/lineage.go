package schedule

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// Ref names the job in the lineage graph.
func (j Job) Ref() lineage.Ref { return lineage.Schedule.Ref(j.ID) }

// link records what a stored job was made from, and gives it the label that follows.
func (s *Scheduler) link(ctx context.Context, tx *db.Tx, j *Job) (err error) {
	j.Label, err = s.Lineage.Add(ctx, tx, lineage.Node{Ref: j.Ref(), Label: j.Label, Keep: true}, j.From...)
	if err != nil {
		return err
	}
	j.From = nil
	_, err = tx.Exec(ctx, `UPDATE schedules SET label = $2 WHERE id = $1`, j.ID, j.Label)
	return err
}

func (s *Scheduler) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	j, err := scanJob(s.DB.QueryRow(ctx, selectJobs+`id = $1 AND state <> 'off'`, ref.Number()))
	return lineage.Record{
		Name: "schedule", Title: j.Name, Link: "/app/schedules/" + j.Slug, Label: j.Label,
		MayErase: j.PersonID == c.PersonID || c.Level >= access.LevelLeadership,
	}, err
}

// change runs fn on a locked job, unless that is gone.
func change(ctx context.Context, tx *db.Tx, ref lineage.Ref, fn func(Job) error) error {
	j, err := lock(ctx, tx, ref.Number())
	if err != nil {
		return fault.UnlessGone(err)
	}
	return fn(j)
}

func (s *Scheduler) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	return change(ctx, tx, ref, func(j Job) error {
		j.Label = label
		return s.save(ctx, tx, &j)
	})
}

func (s *Scheduler) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	return change(ctx, tx, ref, func(j Job) error { return s.remove(ctx, tx, j) })
}

// runKind is that of a run whose text code wrote from records, as it does a brief's.
const runKind lineage.Kind = "schedule_run"

func (s *Scheduler) linkRun(ctx context.Context, tx *db.Tx, j Job, r Run) error {
	if len(r.From) == 0 {
		return nil
	}
	node := lineage.Node{Ref: runKind.Ref(r.ID), Label: access.PrivateTo(j.PersonID)}
	_, err := s.Lineage.Add(ctx, tx, node, lineage.Used(r.From...)...)
	return err
}

// withhold blanks the text of a run that quotes something that the reader has lost.
func (s *Scheduler) withhold(ctx context.Context, c access.Clearance, r *Run) error {
	if len(r.From) == 0 {
		return nil
	}
	label, err := s.Lineage.Label(ctx, s.DB, runKind.Ref(r.ID))
	if !c.Sees(label) {
		r.Text = ""
	}
	return err
}

func eraseRun(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	r, err := loadRun(ctx, tx, ref.Number())
	if errors.Is(err, sql.ErrNoRows) || err == nil && r.Text == "" {
		return nil
	} else if err != nil {
		return err
	}
	r.Text = lineage.Erased
	_, err = tx.Exec(ctx, `UPDATE schedule_runs SET detail = $2 WHERE id = $1`, r.ID, db.JSON(r.Detail))
	return err
}
