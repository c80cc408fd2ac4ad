package api

import (
	"context"
	"net/http"

	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/watch"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// A Condition is something about a number that must stay true.
type Condition struct {
	ID int64 `json:"id"`
	condition.Condition
	Words      string      `json:"words"`
	DecisionID int64       `json:"decision_id,omitempty"`
	GoalID     int64       `json:"goal_id,omitempty"`
	Confirmed  bool        `json:"confirmed" doc:"One that was read from a person's words is not tested until they confirm it."`
	State      watch.State `json:"state" enum:"holding,broken,untested"`
	Standing   string      `json:"standing" doc:"The value that it was tested on."`
}

func conditionOf(c watch.Condition) Condition {
	return Condition{c.ID, c.Condition, c.Words, c.DecisionID, c.GoalID, c.Confirmed, c.State, c.Standing}
}

type newCondition struct {
	Body struct {
		condition.Condition
		DecisionID int64 `json:"decision_id,omitempty" doc:"The decision to reopen when it breaks."`
		GoalID     int64 `json:"goal_id,omitempty" doc:"The goal to grade by it."`
	}
}

type conditionChange struct {
	IDPath
	Body condition.Condition
}

// Conditions adds the routes of the limits on numbers, and of the decisions that rest on them.
func Conditions(s *Server, watcher *watch.Service) {
	list := func(ctx context.Context, by people.Person, _ *None) ([]Condition, error) {
		watcher.CatchUp(ctx)
		all, err := watcher.Conditions(ctx, by.Clearance())
		return List(all, conditionOf), err
	}
	add := func(ctx context.Context, by people.Person, in *newCondition) (Condition, error) {
		watcher.CatchUp(ctx)
		cond, err := watcher.Prepare(ctx, by.Clearance(), in.Body.Condition)
		if err != nil {
			return Condition{}, err
		}
		cond.DecisionID, cond.GoalID = in.Body.DecisionID, in.Body.GoalID
		cond, err = watcher.Add(ctx, by.Clearance(), cond)
		return conditionOf(cond), err
	}
	change := func(ctx context.Context, by people.Person, in *conditionChange) (Condition, error) {
		cond, err := watcher.Change(ctx, by.Clearance(), in.ID, in.Body)
		return conditionOf(cond), err
	}
	remove := func(ctx context.Context, by people.Person, in *IDPath) error {
		return watcher.Remove(ctx, by.Clearance(), in.ID)
	}
	confirm := func(ctx context.Context, by people.Person, in *IDPath) error {
		return watcher.Confirm(ctx, by.Clearance(), in.ID)
	}
	reaffirm := func(ctx context.Context, by people.Person, in *IDPath) error {
		watcher.CatchUp(ctx)
		return watcher.Reaffirm(ctx, by, in.ID)
	}
	Route(s, "GET /conditions", "List the conditions on numbers", list)
	Route(s, "POST /conditions", "Watch a number, for a decision, a goal or yourself", add, Status(http.StatusCreated))
	Route(s, "PUT /conditions/{id}", "Replace a condition", change)
	Action(s, "DELETE /conditions/{id}", "Stop watching a condition", remove)
	Action(s, "POST /memories/decisions/{id}/confirm", "Confirm the conditions that were read from a decision's words", confirm)
	Action(s, "POST /memories/decisions/{id}/reaffirm", "Say that a reopened decision stands", reaffirm)
}
