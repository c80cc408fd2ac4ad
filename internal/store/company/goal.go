package company

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Goal is a result that a department means to reach.
type Goal struct {
	ID         int64
	Department string
	GoalDetails
	Visibility access.Visibility // team unless given
	CreatedAt  time.Time
	UpdatedAt  time.Time
}

// GoalDetails is the part of a goal that people write.
type GoalDetails struct {
	PeriodType string `json:"period_type"`  // week, month, quarter, year or ongoing
	Period     string `json:"period_value"` // the present one unless given
	KeyResult  string `json:"key_result"`
	Target     string `json:"target"`
	Current    string `json:"current"`
	Status     string `json:"status"` // on_track, at_risk, off_track or done
	OwnerID    *int64 `json:"owner_person_id"`
}

const selectGoals = `SELECT id, department_slug, details, created_at, updated_at, label FROM goals `

func scanGoal(row db.Row) (Goal, error) {
	var g Goal
	var label access.Label
	err := row.Scan(&g.ID, &g.Department, db.JSON(&g.GoalDetails), db.Time(&g.CreatedAt), db.Time(&g.UpdatedAt), &label)
	g.Visibility = label.Visibility
	return g, db.IfNoRows(err, noGoal())
}

func noGoal() error { return fault.NotFound("This department has no such goal.") }

// AddGoal gives a department a goal.
func (s *Store) AddGoal(ctx context.Context, g Goal) (Goal, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Goal, error) { return s.AddGoalTx(ctx, tx, g) })
}

// AddGoalTx is AddGoal inside a transaction.
func (s *Store) AddGoalTx(ctx context.Context, tx *db.Tx, g Goal) (Goal, error) {
	if _, err := scanDepartment(tx.QueryRow(ctx, selectDepartments+`WHERE slug = $1`, g.Department)); err != nil {
		return g, err
	}
	if err := s.tidyGoal(ctx, tx, &g); err != nil {
		return g, err
	}
	g.CreatedAt = g.UpdatedAt
	err := tx.QueryRow(ctx, `INSERT INTO goals (department_slug, details, created_at, updated_at, label)
		VALUES ($1, $2, $3, $3, $4) RETURNING id`, g.Department, db.JSON(g.GoalDetails), g.CreatedAt, access.Label{Visibility: g.Visibility}).Scan(&g.ID)
	return g, err
}

// UpdateGoal changes a goal that the clearance sees, by calling edit.
func (s *Store) UpdateGoal(ctx context.Context, c access.Clearance, slug string, id int64, edit func(*Goal) error) (Goal, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Goal, error) { return s.UpdateGoalTx(ctx, tx, c, slug, id, edit) })
}

// UpdateGoalTx is UpdateGoal inside a transaction.
func (s *Store) UpdateGoalTx(
	ctx context.Context, tx *db.Tx, c access.Clearance, slug string, id int64, edit func(*Goal) error,
) (Goal, error) {
	if err := tx.Lock(ctx, "departments"); err != nil {
		return Goal{}, err
	}
	g, err := scanGoal(tx.QueryRow(ctx, selectGoals+`WHERE id = $1 AND department_slug = $2 AND `+c.SQL("goals"), id, slug))
	if err != nil {
		return g, err
	}
	if err := edit(&g); err != nil {
		return g, err
	}
	if err := s.tidyGoal(ctx, tx, &g); err != nil {
		return g, err
	}
	_, err = tx.Exec(ctx, `UPDATE goals SET details = $2, label = $3, updated_at = $4, department_slug = $5 WHERE id = $1`,
		id, db.JSON(g.GoalDetails), access.Label{Visibility: g.Visibility}, g.UpdatedAt, g.Department)
	return g, err
}

// DeleteGoal removes a goal that the clearance sees.
func (s *Store) DeleteGoal(ctx context.Context, c access.Clearance, slug string, id int64) error {
	removed, err := s.db.Exec(ctx, `DELETE FROM goals WHERE id = $1 AND department_slug = $2 AND `+c.SQL("goals"), id, slug)
	return db.IfUnchanged(removed, err, noGoal())
}

func (s *Store) tidyGoal(ctx context.Context, tx *db.Tx, g *Goal) error {
	now := s.clock.Now().UTC()
	year, week := now.ISOWeek()
	periods := map[string]string{
		"week": fmt.Sprintf("%d-W%02d", year, week), "month": now.Format("2006-01"), "year": now.Format("2006"),
		"quarter": fmt.Sprintf("%d-Q%d", now.Year(), (now.Month()+2)/3), "ongoing": "",
	}
	g.PeriodType, g.Status, g.KeyResult = cmp.Or(g.PeriodType, "quarter"), cmp.Or(g.Status, "on_track"), strings.TrimSpace(g.KeyResult)
	present, known := periods[g.PeriodType]
	g.Period, g.Visibility, g.UpdatedAt = cmp.Or(g.Period, present), cmp.Or(g.Visibility, access.Team), now
	switch {
	case g.KeyResult == "" || len(g.KeyResult)+len(g.Target)+len(g.Current)+len(g.Period) > 2000:
		return fault.Invalid("A goal needs a key_result, and may have at most 2,000 characters in all.")
	case !known:
		return fault.Invalid("period_type must be week, month, quarter, year or ongoing.")
	case !slices.Contains([]string{"on_track", "at_risk", "off_track", "done"}, g.Status):
		return fault.Invalid("status must be on_track, at_risk, off_track or done.")
	case g.Visibility != access.Team && g.Visibility != access.Leadership:
		return fault.Invalid("A goal's visibility must be team or leadership.")
	}
	return s.checkPerson(ctx, tx, g.OwnerID)
}
