package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// maxDepth bounds a chain of sub-managers, which two teams that manage each other would never end.
const maxDepth = 5

// TaskOf returns the task that a caller is doing, or 0.
func TaskOf(c tool.Caller) int64 {
	if c.Owner.Kind != owner.Task {
		return 0
	}
	return c.Owner.Number
}

// TeamStatus returns a run's status in the words that managers use.
func (r *Run) TeamStatus() string {
	switch r.Status {
	case Done:
		return "completed"
	case Failed, TimedOut:
		return "failed"
	default:
		return string(r.Status)
	}
}

// Open starts a team's run with no tasks. It cannot end before the caller's turn
// does. Folder makes the run's folder from its number, and returns its path.
func (s *Service) Open(ctx context.Context, by tool.Caller, team, name string, folder func(*Run) (string, error)) (*Run, error) {
	r := s.newRun(by)
	r.Workflow, r.Title, r.Team, r.openTurn = name, name, team, by.TurnID
	return r, s.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if err := s.insertRun(ctx, tx, r); err != nil {
			return err
		}
		if r.Origin.Folder, err = folder(r); err != nil {
			return err
		}
		s.audit(ctx, tx, r, by.PersonID, "Started")
		return s.save(ctx, tx, r)
	})
}

// A Task is work that a manager hands to an agent.
type Task struct {
	Agent, Name, Prompt string
	Needs               []int64
}

// Delegate adds a task to a team's run, as a child of the task that the caller is doing, if any.
func (s *Service) Delegate(ctx context.Context, by tool.Caller, runID string, t Task) (*Step, error) {
	read, err := s.Read(ctx, by)
	if err != nil {
		return nil, err
	}
	step := &Step{Agent: t.Agent, Node: graph.Node{Parent: TaskOf(by), Needs: slices.Compact(slices.Sorted(slices.Values(t.Needs)))},
		Plan: Plan{Name: t.Name, Kind: recipe.Work, Title: t.Name, Prompt: t.Prompt, AssignedBy: by.Agent, Given: read}}
	return step, s.steer(ctx, by.Clearance, runID, func(tx *db.Tx, r *Run) error {
		if err := r.accepts(by, step); err != nil {
			return err
		}
		if r.Label, err = s.Lineage.Link(ctx, tx, r.Ref(), access.Label{}, by.From...); err != nil {
			return err
		}
		if err := s.insertStep(ctx, tx, r, step); err != nil {
			return err
		}
		if cycle := r.graph().Cycle(); cycle != nil {
			return fault.Invalid("That would deadlock: tasks %v would wait for each other, since a task waits for those that it delegates. Change dependsOn.", cycle)
		}
		if step.Parent == 0 {
			r.Status, r.openTurn = Running, by.TurnID
			r.changes++ // a report of an earlier end is out of date
		}
		return nil
	})
}

func (r *Run) accepts(by tool.Caller, step *Step) error {
	depth := 0
	for parent := r.Step(step.Parent); parent != nil; parent = r.Step(parent.Parent) {
		depth++
	}
	switch {
	case step.Parent == 0 && (r.Origin.Agent != by.Agent || r.Label.Visibility != by.Label.Visibility || r.Label.OwnerID != by.Label.OwnerID):
		return fault.Forbidden("Workflow %d belongs to another manager or another audience. Call create_workflow.", r.Number)
	case r.Status == Stopped && len(r.Steps) > 0:
		return fault.Conflict("Workflow %d was stopped by the user. Delegate nothing more to it.", r.Number)
	case len(r.Steps) >= recipe.MaxSteps:
		return fault.TooLarge("A workflow may have at most %d tasks.", recipe.MaxSteps)
	case depth >= maxDepth:
		return fault.Forbidden("Tasks may be handed down at most %d times. Do this one yourself.", maxDepth)
	}
	for _, id := range step.Needs {
		if need := r.Step(id); need == nil {
			return fault.Invalid("Workflow %d has no task %d. Delegate a task before those that depend on it.", r.Number, id)
		} else if need.Status.Broken() {
			return fault.Conflict("Task %d has %s, so nothing that depends on it could run. Delegate its work again first.", id, describeEnd(need))
		}
	}
	return nil
}

func describeEnd(step *Step) string {
	if step.Status == graph.Cancelled {
		return "been cancelled"
	}
	return fmt.Sprintf("failed (%s)", step.Error)
}

// Log adds a note of progress to the task that the caller is doing.
func (s *Service) Log(ctx context.Context, by tool.Caller, text string) error {
	return s.steer(ctx, by.Clearance, by.Owner.RunID, func(tx *db.Tx, _ *Run) error {
		return addLog(ctx, tx, TaskOf(by), LogEntry{s.Clock.Now(), text, by.Label.Marks()})
	})
}

func addLog(ctx context.Context, tx *db.Tx, stepID int64, entry LogEntry) error {
	_, err := tx.Exec(ctx, `INSERT INTO workflow_log (step_id, at, entry, label) VALUES ($1, $2, $3, $4)`, stepID, entry.At, entry.Text, entry.Label)
	return err
}

// CloseOpened lets the runs that a turn opened end, now that it can add no more tasks to them.
func (s *Service) CloseOpened(ctx context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
	open, err := db.All(ctx, tx, db.Column[string], `SELECT id FROM workflow_runs WHERE open_turn = $1`, t.ID)
	for _, id := range open {
		if err == nil {
			err = s.change(ctx, tx, id, func(r *Run) error {
				r.openTurn = 0
				return nil
			})
		}
	}
	return err
}
