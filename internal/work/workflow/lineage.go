package workflow

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Ref names the run, with its steps' results, in the lineage graph.
func (r *Run) Ref() lineage.Ref { return lineage.Ref{Kind: lineage.Run, ID: r.ID} }

// linkTurn records that a run holds what one of its turns wrote, with the clearance that the turn had.
func (s *Service) linkTurn(ctx context.Context, tx *db.Tx, r *Run, t conversation.Turn) error {
	used, err := s.Publisher.UsedSources(ctx, tx, t.Ref())
	if err != nil {
		return err
	}
	written, err := s.Lineage.Node(ctx, tx, t.Ref())
	if err != nil {
		return err
	}
	run, err := s.Lineage.Node(ctx, tx, r.Ref())
	if err != nil {
		return err
	}
	run.Label = run.Label.At(written.Label.Level)
	r.Label, err = s.Lineage.Add(ctx, tx, run, append(used, lineage.Given(t.Ref())...)...)
	return err
}

// copyOf returns the edges into a message that repeats a run's outcome. Unlike the run, it goes with any source.
func (s *Service) copyOf(ctx context.Context, r *Run) ([]lineage.Input, error) {
	used, err := s.Publisher.UsedSources(ctx, s.DB, r.Ref())
	return append(used, lineage.Used(r.Ref())...), err
}

func (s *Service) describe(ctx context.Context, c access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	r, err := scanRun(s.DB.QueryRow(ctx, selectRuns+`id = $1`, ref.ID))
	return lineage.Record{
		Name: "workflow run", Title: r.Title, Link: "/app/workflows/runs/" + r.ID, Label: r.Label,
		MayErase: c.PersonID == r.Origin.PersonID || c.Level >= access.LevelLeadership,
	}, err
}

func (s *Service) relabel(ctx context.Context, tx *db.Tx, ref lineage.Ref, label access.Label) error {
	if err := lock(ctx, tx); err != nil {
		return err
	}
	s.announce(tx, &Run{ID: ref.ID, Label: label})
	_, err := tx.Exec(ctx, `UPDATE workflow_runs SET label = $2 WHERE id = $1`, ref.ID, label)
	return err
}

// erase stops a run, so that a schedule that waits for it goes on, and removes it. Its conversations follow in the graph.
func (s *Service) erase(ctx context.Context, tx *db.Tx, ref lineage.Ref) error {
	err := s.change(ctx, tx, ref.ID, func(r *Run) error {
		r.stop()
		return nil
	})
	if err != nil {
		return fault.UnlessGone(err)
	}
	if _, err := tx.Exec(ctx, `DELETE FROM workflow_runs WHERE id = $1`, ref.ID); err != nil {
		return err
	}
	if err := s.eraseDocument(ctx, tx, ref.ID); err != nil {
		return err
	}
	return s.Audit.Erase(ctx, tx, ref.String()) // its events hold its title
}

// eraseDocument deletes the deliverable that a run wrote, if there is one.
func (s *Service) eraseDocument(ctx context.Context, tx *db.Tx, runID string) error {
	found, err := s.Publisher.Store.Remove(ctx, tx, runID)
	if err != nil || !found {
		return err
	}
	return s.Lineage.Delete(ctx, tx, deliverable.Ref(runID))
}

// subjects are what deleting a run deletes first.
func (r *Run) subjects() []lineage.Ref { return []lineage.Ref{r.Ref(), deliverable.Ref(r.ID)} }

// deletable returns a run that the person may delete.
func (s *Service) deletable(ctx context.Context, by people.Person, id string) (*Run, error) {
	r, err := scanRun(s.DB.QueryRow(ctx, selectRuns+`id = $1 AND `+by.Clearance().SQL("workflow_runs"), id))
	if err != nil {
		return nil, err
	}
	return r, mayChange(by, r)
}

// Deletion says what Delete would erase and keep, with the same arguments.
func (s *Service) Deletion(ctx context.Context, by people.Person, id string, also ...string) (lineage.Plan, error) {
	r, err := s.deletable(ctx, by, id)
	if err != nil {
		return lineage.Plan{}, err
	}
	return s.Lineage.Plan(ctx, by.Clearance(), r.subjects(), also)
}

// Delete stops a run, and erases it with its deliverable, its steps' conversations, the
// copies that were delivered into chats, and the records that are ticked as in lineage.Graph.Plan.
func (s *Service) Delete(ctx context.Context, by people.Person, id string, also ...string) error {
	r, err := s.deletable(ctx, by, id)
	if err != nil {
		return err
	}
	ticked, err := s.Lineage.Ticked(ctx, by.Clearance(), r.subjects(), also)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := s.erase(ctx, tx, r.Ref()); err != nil {
			return err
		}
		r.Title = "a run"
		s.audit(ctx, tx, r, by.ID, "Deleted")
		return s.Lineage.Delete(ctx, tx, append(ticked, r.Ref())...)
	})
}
