package workflow

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

var selectRuns = `SELECT id, number, workflow, team, title, inputs, origin, open_turn, status, error, changes, budget_usd,
	label, created_at, updated_at, ` + lineage.MarkedSQL(lineage.Run, "workflow_runs.id") + ` FROM workflow_runs WHERE `

func errNoRun() error { return fault.NotFound("There is no such run.") }

func scanRun(row db.Row) (*Run, error) {
	r := &Run{}
	err := row.Scan(&r.ID, &r.Number, &r.Workflow, &r.Team, &r.Title, db.JSON(&r.Inputs), db.JSON(&r.Origin), &r.openTurn, &r.Status, &r.Error,
		&r.changes, &r.BudgetUSD, &r.Label, db.Time(&r.CreatedAt), db.Time(&r.UpdatedAt), &r.Marked)
	return r, db.IfNoRows(err, errNoRun())
}

func scanStep(row db.Row) (*Step, error) {
	s := &Step{}
	err := row.Scan(&s.ID, &s.Agent, db.JSON(&s.Plan), db.JSON(&s.Needs), &s.Parent, &s.Status, &s.answered, &s.Attempts, &s.ConversationID,
		db.JSON(&s.Result), &s.Error, db.Time(&s.CreatedAt), db.Time(&s.StartedAt), db.Time(&s.FinishedAt))
	s.stored = s.Status
	return s, err
}

// load returns the run that meets the condition, with its steps.
func load(ctx context.Context, q db.Querier, where string, args ...any) (*Run, error) {
	r, err := scanRun(q.QueryRow(ctx, selectRuns+where, args...))
	if err != nil {
		return nil, err
	}
	r.Steps, err = db.All(ctx, q, scanStep, `SELECT id, agent, plan, needs, parent_id, status, answered, attempts, conversation_id, result, error,
		created_at, started_at, finished_at FROM workflow_steps WHERE run_id = $1 ORDER BY id`, r.ID)
	return r, err
}

func (s *Service) insertRun(ctx context.Context, tx *db.Tx, r *Run) (err error) {
	if r.ID == "" {
		var id [16]byte
		_, _ = rand.Read(id[:]) // it never fails
		r.ID = hex.EncodeToString(id[:])
	}
	if err := s.Lineage.Retire(ctx, tx, r.Ref()); err != nil { // a key or an import gives the same id again
		return err
	}
	if r.Label, err = s.Lineage.Add(ctx, tx, lineage.Node{Ref: r.Ref(), Label: r.Label, Keep: true}, r.from...); err != nil {
		return err
	}
	r.Status, r.CreatedAt = Running, s.Clock.Now()
	return tx.QueryRow(ctx, `
		INSERT INTO workflow_runs (id, workflow, team, title, inputs, origin, open_turn, status, error, changes, budget_usd,
			label, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', 0, $9, $10, $11, $11) RETURNING number`,
		r.ID, r.Workflow, r.Team, r.Title, db.JSON(r.Inputs), db.JSON(r.Origin), r.openTurn, r.Status, r.BudgetUSD,
		r.Label, r.CreatedAt).Scan(&r.Number)
}

// insertStep adds a blocked step. Its needs are written by the next save.
func (s *Service) insertStep(ctx context.Context, tx *db.Tx, r *Run, step *Step) error {
	step.Status, step.CreatedAt, step.dirty = graph.Blocked, s.Clock.Now(), true
	r.Steps = append(r.Steps, step)
	return tx.QueryRow(ctx, `
		INSERT INTO workflow_steps (run_id, agent, plan, needs, parent_id, status, answered, attempts, conversation_id, result, error,
			created_at, started_at, finished_at)
		VALUES ($1, $2, $3, '', $4, $5, FALSE, 0, '', '', '', $6, 0, 0) RETURNING id`,
		r.ID, step.Agent, db.JSON(step.Plan), step.Parent, step.Status, step.CreatedAt).Scan(&step.ID)
}

// save writes the run and those of its steps that have changed.
func (s *Service) save(ctx context.Context, tx *db.Tx, r *Run) error {
	r.UpdatedAt = s.Clock.Now()
	for _, step := range r.Steps {
		if !step.dirty && step.Status == step.stored {
			continue
		}
		if step.Status.Final() {
			step.FinishedAt = cmp.Or(step.FinishedAt, r.UpdatedAt)
		}
		_, err := tx.Exec(ctx, `UPDATE workflow_steps SET needs = $2, status = $3, answered = $4, attempts = $5, conversation_id = $6,
			result = $7, error = $8, started_at = $9, finished_at = $10 WHERE id = $1`, step.ID, db.JSON(step.Needs), step.Status,
			step.answered, step.Attempts, step.ConversationID, db.JSON(step.Result), step.Error, step.StartedAt, step.FinishedAt)
		if err != nil {
			return err
		}
		step.stored, step.dirty = step.Status, false
	}
	s.announce(tx, r)
	_, err := tx.Exec(ctx, `UPDATE workflow_runs SET open_turn = $2, status = $3, error = $4, changes = $5, budget_usd = $6, label = $7,
		origin = $8, updated_at = $9 WHERE id = $1`, r.ID, r.openTurn, r.Status, r.Error, r.changes, r.BudgetUSD, r.Label, db.JSON(r.Origin), r.UpdatedAt)
	return err
}

// Get returns a run with its steps, their logs, what they wait for, and its cost so far.
func (s *Service) Get(ctx context.Context, c access.Clearance, id string) (*Run, error) {
	r, err := load(ctx, s.DB, `id = $1 AND `+c.SQL("workflow_runs"), id)
	if err != nil {
		return nil, err
	}
	for _, step := range r.Steps {
		if step.Status != graph.Held {
			continue
		}
		if step.Approvals, err = s.held(ctx, step.ConversationID); err != nil {
			return nil, err
		}
		if len(step.Approvals) == 0 { // decided, and what came of it is on its way
			step.Status = graph.Running
			if r.Status == Awaiting {
				r.Status = Running
			}
		}
	}
	if r.Team != "" {
		_, err = db.All(ctx, s.DB, func(row db.Row) (entry LogEntry, err error) {
			var stepID int64
			err = row.Scan(&stepID, db.Time(&entry.At), &entry.Text, &entry.Label)
			if r.Step(stepID) != nil {
				r.Step(stepID).Log = append(r.Step(stepID).Log, entry)
			}
			return entry, err
		}, `SELECT step_id, at, entry, label FROM workflow_log WHERE step_id IN (SELECT id FROM workflow_steps WHERE run_id = $1) ORDER BY id`, id)
	}
	cost, costErr := s.Meter.ScopeCost(ctx, r.scope())
	r.CostUSD = cost.USD
	return r, errors.Join(err, costErr)
}

// A Filter narrows a list of runs. Its zero value gives the latest hundred.
type Filter struct {
	Workflow string
	Teams    bool // only those that managers built
	Number   int64
	Limit    int
}

// List returns runs without their steps, the last updated first.
func (s *Service) List(ctx context.Context, c access.Clearance, f Filter) ([]*Run, error) {
	return db.All(ctx, s.DB, scanRun, selectRuns+`$1 IN ('', workflow) AND (team <> '' OR NOT $2) AND CAST($3 AS BIGINT) IN (0, number)
		AND `+c.SQL("workflow_runs")+` ORDER BY updated_at DESC, number DESC LIMIT $4`,
		f.Workflow, f.Teams, f.Number, cmp.Or(f.Limit, 100))
}
