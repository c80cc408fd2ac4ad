package workflow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// Import stores a run from another product with its document, if it has one, unless a run has its ID.
// The steps' IDs, Needs and Parents are that product's numbers. Nothing is started: a
// run that had not ended is stored as stopped, and Retry takes up its unfinished steps.
func (s *Service) Import(ctx context.Context, tx *db.Tx, r *Run, document string) (added bool, err error) {
	if _, err := scanRun(tx.QueryRow(ctx, selectRuns+`id = $1`, r.ID)); !errors.Is(err, fault.ErrNotFound) {
		return false, err
	}
	was := *r
	r.Steps = nil
	if r.Inputs == nil {
		r.Inputs = map[string]string{}
	}
	if err := s.insertRun(ctx, tx, r); err != nil {
		return false, err
	}
	ids := map[int64]int64{}
	for _, old := range was.Steps {
		step := *old
		step.Kind = cmp.Or(step.Kind, recipe.Work)
		if err := s.insertStep(ctx, tx, r, &step); err != nil {
			return false, err
		}
		ids[old.ID], step.Status, step.answered = step.ID, old.Status, old.Status == graph.Completed
	}
	for _, step := range r.Steps {
		needs := slices.Clone(step.Needs)
		for i, id := range needs {
			needs[i] = ids[id]
		}
		step.Needs = slices.DeleteFunc(needs, func(id int64) bool { return id == 0 })
		if err := importLog(ctx, tx, step, ids[step.Parent]); err != nil {
			return false, err
		}
	}
	r.stop()
	if was.Status != "" && was.Status.Over() {
		r.Status, r.Error = was.Status, was.Error
	}
	if document != "" {
		imported := deliverable.Version{Text: document, Note: "Imported", CreatedAt: cmp.Or(was.UpdatedAt, was.CreatedAt)}
		if err := s.publish(ctx, tx, r, imported, r.Origin.Basis); err != nil {
			return false, err
		}
	}
	if err := s.save(ctx, tx, r); err != nil {
		return false, err
	}
	created := cmp.Or(was.CreatedAt, r.CreatedAt)
	_, err = tx.Exec(ctx, `UPDATE workflow_runs SET created_at = $2, updated_at = $3 WHERE id = $1`, r.ID, created, cmp.Or(was.UpdatedAt, created))
	return err == nil, err
}

// importLog stores what save does not: a step's parent and its log.
func importLog(ctx context.Context, tx *db.Tx, step *Step, parent int64) error {
	_, err := tx.Exec(ctx, `UPDATE workflow_steps SET parent_id = $2 WHERE id = $1`, step.ID, parent)
	for _, entry := range step.Log {
		if err == nil {
			err = addLog(ctx, tx, step.ID, entry)
		}
	}
	return err
}
