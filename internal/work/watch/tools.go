package watch

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

type watchArgs struct {
	Number string  `json:"number"`
	Op     string  `json:"op" enum:"<,<=,>,>="`
	Value  float64 `json:"value"`
}

type correctArgs struct {
	Source string `json:"source"`
	Figure string `json:"figure"`
	Value  string `json:"value"`
}

// Tools returns watch_number and correct_figure. A person approves each call, in plain words.
func (s *Service) Tools() []tool.Tool {
	hasPerson := func(c tool.Caller) bool { return tool.Staff(c) && c.Clearance.PersonID != 0 }
	return []tool.Tool{
		tool.Planned("watch_number", "Alert when this stops holding: cash >= 1e6.", s.planWatch, s.watch).For(hasPerson),
		tool.Planned("correct_figure", "Record the user's fix to a file: S12, row and period.", s.planCorrect, s.correct).For(hasPerson),
	}
}

func (args watchArgs) rule() condition.Condition {
	return condition.Condition{Number: args.Number, Op: condition.Op(args.Op), Value: args.Value}
}

func (s *Service) planWatch(ctx context.Context, c tool.Caller, args watchArgs) (tool.Plan, error) {
	cond, err := s.Prepare(ctx, c.Clearance, args.rule())
	return tool.Plan{
		Effect:  tool.Change,
		Summary: "Watch this condition: " + cond.Words,
		Ask:     "You get one alert when a complete month breaks it.",
	}, err
}

func (s *Service) watch(ctx context.Context, c tool.Caller, args watchArgs) (tool.Result, error) {
	cond, err := s.Prepare(ctx, c.Clearance, args.rule())
	if err != nil {
		return tool.Result{}, err
	}
	cond.turnID = c.TurnID
	// The turn may have left a decision with this condition by the time that the call is approved.
	remembered, err := s.Memory.OfTurns(ctx, c.Clearance, c.TurnID)
	if err != nil {
		return tool.Result{}, err
	}
	for _, m := range remembered {
		proposed, err := conditions(ctx, s.DB, `decision_id = $1 AND NOT confirmed`, m.ID)
		if err != nil {
			return tool.Result{}, err
		}
		i := slices.IndexFunc(proposed, func(other Condition) bool { return other.Number == cond.Number })
		if i >= 0 {
			cond, err = s.Change(ctx, c.Clearance, proposed[i].ID, cond.Condition)
			return watched(cond), err
		}
	}
	cond, err = s.Add(ctx, c.Clearance, cond)
	return watched(cond), err
}

func watched(cond Condition) tool.Result {
	state := map[State]string{
		Holding:  "It holds now.",
		Broken:   "It does not hold even now. Tell the user.",
		Untested: "It cannot be tested until the books have a complete month of that number. Tell the user.",
	}[cond.State]
	return tool.Result{Text: "This is now watched: " + cond.Words + ". " + state}
}

// toCorrect returns the person who calls, and the fact that they mean.
func (s *Service) toCorrect(ctx context.Context, c tool.Caller, args correctArgs) (people.Person, source.Fact, error) {
	by, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return by, source.Fact{}, err
	}
	// An approved call runs outside its turn, so the source is read here.
	id, _ := source.ParseRef(args.Source)
	src, err := s.Sources.Get(ctx, c.Clearance, id)
	if err != nil {
		return by, source.Fact{}, err
	}
	in := figure.Input{Sources: []source.Source{src}}
	if err := s.Shelf.Complete(ctx, c.Clearance, &in); err != nil {
		return by, source.Fact{}, err
	}
	fact, err := figure.Find(in, id, args.Figure)
	return by, fact, err
}

func (s *Service) planCorrect(ctx context.Context, c tool.Caller, args correctArgs) (tool.Plan, error) {
	by, fact, err := s.toCorrect(ctx, c, args)
	if err != nil {
		return tool.Plan{}, err
	}
	v, err := s.check(ctx, by, &fact, args.Value)
	if err != nil {
		return tool.Plan{}, err
	}
	return tool.Plan{
		Effect:  tool.Change,
		Summary: fmt.Sprintf("Correct %s. %s", v.Was.Document, v.Change()),
		Ask:     "All that used the old value is marked. The file itself stays as it is.",
	}, nil
}

func (s *Service) correct(ctx context.Context, c tool.Caller, args correctArgs) (tool.Result, error) {
	by, fact, err := s.toCorrect(ctx, c, args)
	if err == nil {
		_, err = s.Correct(ctx, by, &fact, args.Value)
	}
	return tool.Result{Text: "It is recorded. The user gets a notice of whatever holds the old value."}, err
}
