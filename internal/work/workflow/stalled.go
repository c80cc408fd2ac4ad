package workflow

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// The settings of the ceilings that all work shares. Giving one run more does not lift them.
const (
	DailyCeiling   = "budget.dailyUsd"
	MonthlyCeiling = "budget.monthlyUsd"
)

// A Ceiling is the day's or the month's budget at which a step paused, as it was then.
type Ceiling struct {
	Setting string    `json:"setting"`
	USD     float64   `json:"usd"`
	MetAt   time.Time `json:"met_at"`
}

// ceilingMet returns the shared ceiling that ended a turn, or the zero Ceiling if it was the turn's or the run's own.
func (s *Service) ceilingMet(t conversation.Turn) Ceiling {
	budget := s.Settings().Budget
	switch t.Outcome.Error.Setting {
	case DailyCeiling:
		return Ceiling{DailyCeiling, budget.DailyUSD, s.Clock.Now()}
	case MonthlyCeiling:
		return Ceiling{MonthlyCeiling, budget.MonthlyUSD, s.Clock.Now()}
	}
	return Ceiling{}
}

// Obstacle says why resuming a paused run would only pause it again. It is zero once the ceiling that the run met
// has been raised or its period has ended.
func (s *Service) Obstacle(ctx context.Context, r *Run) (fault.Notice, error) {
	status, err := s.Meter.Status(ctx)
	if err != nil {
		return fault.Notice{}, err
	}
	for _, step := range r.Steps {
		met := step.Ceiling
		period, began := status.Day, status.Day.ResetsAt.AddDate(0, 0, -1)
		cause, remedy := "Today's budget has no room for this run.", "Raise {setting}, or resume the run tomorrow."
		if met.Setting == MonthlyCeiling {
			period, began = status.Month, status.Month.ResetsAt.AddDate(0, -1, 0)
			cause, remedy = "This month's budget has no room for this run.", "Raise {setting}, or resume the run next month."
		}
		if step.Status == graph.Paused && met.Setting != "" && period.LimitUSD <= met.USD && !met.MetAt.Before(began) {
			return fault.Notice{Code: "budget_spent", Cause: cause, Remedy: remedy, Setting: met.Setting}, nil
		}
	}
	return fault.Notice{}, nil
}

// resumable returns the whole id of the run whose id begins so, unless a ceiling still stands in its way.
// A colleague tells the owner a short id, which the owner cannot look up among runs that they may not read.
func (s *Service) resumable(ctx context.Context, id string) (string, error) {
	const shortestID = 8
	r, err := load(ctx, s.DB, `SUBSTR(id, 1, $1) = $2`, max(len(id), shortestID), id)
	if err != nil {
		return "", err
	}
	obstacle, err := s.Obstacle(ctx, r)
	if !obstacle.IsZero() {
		return "", obstacle.Fault(fault.ErrConflict)
	}
	return r.ID, err
}

// A Stalled run has paused at a budget, or has failed lately, and waits for someone to act.
type Stalled struct {
	ID        string
	Status    Status
	StarterID int64
	At        time.Time
	CostUSD   float64
	Obstacle  fault.Notice // of a paused run
	// Readable is false of a colleague's private run, which the owner may resume and not read. It has no Title or Error.
	Readable bool
	Title    string
	Error    fault.Notice
	Label    access.Label // of those two
}

// Stalled returns the paused runs that a person may read or resume, and those that they may read
// which failed in the last week. The latest come first.
func (s *Service) Stalled(ctx context.Context, by people.Person) ([]Stalled, error) {
	const most, days = 50, 7
	c := by.Clearance()
	runs, err := db.All(ctx, s.DB, scanRun, selectRuns+`(status = 'paused' AND $1) OR (`+c.SQL("workflow_runs")+`
		AND (status = 'paused' OR (status IN ('error', 'timed_out') AND updated_at > $2)))
		ORDER BY updated_at DESC, number DESC LIMIT $3`, by.Role == access.RoleOwner, s.Clock.Now().AddDate(0, 0, -days), most)
	if err != nil {
		return nil, err
	}
	found := make([]Stalled, len(runs))
	for i, r := range runs {
		found[i] = Stalled{ID: r.ID, Status: r.Status, StarterID: r.Origin.PersonID, At: r.UpdatedAt, Readable: c.Sees(r.Label)}
		if found[i].Readable {
			found[i].Title, found[i].Error, found[i].Label = r.Title, r.Error, r.Label
		}
		if r.Status == Paused {
			if err := s.describePause(ctx, &found[i]); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (s *Service) describePause(ctx context.Context, stalled *Stalled) error {
	r, err := load(ctx, s.DB, `id = $1`, stalled.ID)
	if err != nil {
		return err
	}
	spent, err := s.Meter.ScopeCost(ctx, r.scope())
	if err != nil {
		return err
	}
	stalled.CostUSD = spent.USD
	stalled.Obstacle, err = s.Obstacle(ctx, r)
	return err
}
