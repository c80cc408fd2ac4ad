package company

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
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

const selectGoals = `SELECT id, department_slug, details, created_at, updated_at, visibility FROM goals `

func scanGoal(row db.Row) (Goal, error) {
	var g Goal
	err := row.Scan(&g.ID, &g.Department, db.JSON(&g.GoalDetails), db.Time(&g.CreatedAt), db.Time(&g.UpdatedAt), &g.Visibility)
	if errors.Is(err, sql.ErrNoRows) {
		err = noGoal()
	}
	return g, err
}

func noGoal() error { return fault.NotFound("This department has no such goal.") }

// AddGoal gives a department a goal.
func (s *Store) AddGoal(ctx context.Context, g Goal) (added Goal, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		added, err = s.AddGoalTx(ctx, tx, g)
		return err
	})
	return added, err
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
	err := tx.QueryRow(ctx, `INSERT INTO goals (department_slug, details, created_at, updated_at, visibility, owner_id)
		VALUES ($1, $2, $3, $3, $4, 0) RETURNING id`, g.Department, db.JSON(g.GoalDetails), g.CreatedAt, string(g.Visibility)).Scan(&g.ID)
	return g, err
}

// UpdateGoal changes the details or visibility of a goal that the clearance sees, by calling edit.
func (s *Store) UpdateGoal(ctx context.Context, c access.Clearance, slug string, id int64, edit func(*Goal) error) (g Goal, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "departments"); err != nil {
			return err
		}
		if g, err = scanGoal(tx.QueryRow(ctx, selectGoals+`WHERE id = $1 AND department_slug = $2 AND `+c.SQL("goals"), id, slug)); err != nil {
			return err
		}
		edited := g
		if err := edit(&edited); err != nil {
			return err
		}
		g.GoalDetails, g.Visibility = edited.GoalDetails, edited.Visibility
		if err := s.tidyGoal(ctx, tx, &g); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE goals SET details = $2, visibility = $3, updated_at = $4 WHERE id = $1`,
			id, db.JSON(g.GoalDetails), string(g.Visibility), g.UpdatedAt)
		return err
	})
	return g, err
}

// DeleteGoal removes a goal that the clearance sees.
func (s *Store) DeleteGoal(ctx context.Context, c access.Clearance, slug string, id int64) error {
	removed, err := s.db.Exec(ctx, `DELETE FROM goals WHERE id = $1 AND department_slug = $2 AND `+c.SQL("goals"), id, slug)
	if err == nil && removed == 0 {
		return noGoal()
	}
	return err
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
	return checkPerson(ctx, tx, g.OwnerID)
}
