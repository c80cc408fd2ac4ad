package watch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

// nearMiss is the share of its target by which a goal may fall short and be only at risk.
const nearMiss = 0.1

// Goals returns those that the clearance may see.
func (s *Service) Goals(ctx context.Context, c access.Clearance) ([]company.Goal, error) {
	departments, err := s.Company.Departments(ctx, c)
	var goals []company.Goal
	for _, department := range departments {
		goals = append(goals, department.Goals...)
	}
	return goals, err
}

func (s *Service) goal(ctx context.Context, c access.Clearance, id int64) (company.Goal, error) {
	goals, err := s.Goals(ctx, c)
	i := slices.IndexFunc(goals, func(g company.Goal) bool { return g.ID == id })
	if err != nil || i < 0 {
		return company.Goal{}, cmp.Or(err, fault.NotFound("There is no such goal, or it is not shared with you."))
	}
	return goals[i], nil
}

// grade gives a goal the latest value of its number, and the state that follows. One that a person has marked done is left.
func (s *Service) grade(ctx context.Context, cond Condition) error {
	g, err := s.goal(ctx, leadership, cond.GoalID)
	if err != nil || g.Status == "done" {
		return fault.UnlessGone(err)
	}
	// A goal is in every prompt of its audience, so it is graded only on what all of those may hold.
	audience := access.Clearance{Level: access.LevelTeam, Reader: access.HostedModel}
	if g.Visibility == access.Leadership {
		audience.Level = access.LevelLeadership
	}
	books, err := s.Numbers.Books(ctx, audience)
	if err != nil {
		return err
	}
	now := readingOf(books, cond.Number)
	status, current := g.Status, "Not graded: the books shared with its readers have no complete month of its number"
	if now.isKnown {
		status = gradeOf(cond.Condition, now, books, g.Period)
		current = now.written + " in " + now.month.Name()
	}
	if g.Status == status && g.Current == current && g.Target != "" {
		return nil
	}
	_, err = s.Company.UpdateGoal(ctx, leadership, g.Department, g.ID, func(g *company.Goal) error {
		g.Status, g.Current, g.Target = status, current, cmp.Or(g.Target, cond.Words)
		return nil
	})
	return fault.UnlessGone(err)
}

// gradeOf says on_track if the target is met, or will be by the end of the period at the pace of the last three months.
func gradeOf(rule condition.Condition, now reading, books *ledger.Ledger, period string) string {
	const pace = 3
	_, last, hasEnd := books.MonthsIn(period)
	expected := now.amount
	for back := book.Month(pace); back > 0 && hasEnd && last > now.month; back-- {
		if earlier, ok := books.Get(rule.Number).At(now.month-back, book.Actual); ok && !earlier.Partial {
			expected += (now.amount - earlier.Amount) / float64(back) * float64(last-now.month)
			break
		}
	}
	switch {
	case rule.Holds(expected):
		return "on_track"
	case hasEnd && last <= now.month:
		return "off_track"
	case rule.Holds(now.amount) || math.Abs(expected-rule.Value) <= nearMiss*math.Abs(rule.Value):
		return "at_risk"
	}
	return "off_track"
}
