package workbook

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// maxTrials bounds a sensitivity table.
const maxTrials = 100

// tabulate works out the plan's Sensitivity.
func (s *scenario) tabulate() error {
	table := s.result.Plan.Sensitivity
	if table == nil {
		return nil
	}
	size := 1
	for _, input := range table.Inputs {
		size *= len(input.Values)
	}
	if len(table.Inputs) == 0 || len(table.Inputs) > 2 || size == 0 || size > maxTrials {
		return fault.Invalid(
			"A sensitivity table takes one or two inputs, each with its values, and at most %d results.",
			maxTrials,
		)
	}
	output, err := s.original.oneCell(table.Output)
	if err != nil {
		return err
	}
	return s.tryEach(table.Inputs, s.edits, nil, output)
}

// tryEach tries each value of the first input with each of the rest. set has a cell of each input that has its value.
func (s *scenario) tryEach(inputs []Varied, changed edits, set []Address, output Address) error {
	if len(inputs) == 0 {
		state, err := s.judged(changed)
		if err != nil {
			return err
		}
		trial := Trial{Output: s.output(output, state).Figure}
		for _, at := range set {
			trial.Inputs = append(trial.Inputs, state.figure(at))
		}
		s.result.Trials = append(s.result.Trials, trial)
		return nil
	}
	t, err := s.resolve(s.moved(inputs[0].Cell))
	if err != nil {
		return err
	}
	cells, err := s.addresses(t, MaxChanged)
	if err != nil {
		return err
	}
	for _, value := range inputs[0].Values {
		trial, err := s.trial(cells, value, changed)
		if err == nil {
			err = s.tryEach(inputs[1:], trial, append(slices.Clip(set), cells[0]), output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findCrossings answers the plan's Limit, for the baseline and for the scenario.
func (s *scenario) findCrossings() error {
	limit := s.result.Plan.Limit
	if limit == nil {
		return nil
	}
	if (limit.Below == "") == (limit.Above == "") {
		return fault.Invalid("A limit needs either an amount to fall below or one to rise above.")
	}
	t, err := s.original.resolve(limit.Line)
	if err != nil {
		return err
	}
	cells, err := s.original.addresses(t, MaxOutputs)
	if err != nil {
		return err
	}
	cells = s.original.ofOneGrain(cells)
	for _, figure := range []func(Address) Figure{
		s.original.baseline.figure,
		func(at Address) Figure { return s.output(at, s.state).Figure },
	} {
		crossing, err := s.crossing(cells, figure)
		if err != nil {
			return err
		}
		s.result.Crossings = append(s.result.Crossings, crossing)
	}
	return nil
}

// crossing stops at a cell that cannot be trusted, since the line may cross there.
func (s *scenario) crossing(cells []Address, figure func(Address) Figure) (Crossing, error) {
	limit := s.result.Plan.Limit
	typed := limit.Below + limit.Above
	bound, err := parseNumber(typed)
	if err != nil {
		at, err := s.original.oneCell(typed)
		if err != nil {
			return Crossing{}, err
		}
		if figure(at).Value.Kind != Number {
			return Crossing{}, fault.Invalid(
				"%s cannot be a limit, since it gives no number. %s",
				typed,
				figure(at).Problem,
			)
		}
		bound = figure(at).Value.Number
	}
	c := Crossing{Limit: NumberValue(bound)}
	for _, at := range cells {
		c.Figure = figure(at)
		number := c.Value.Number
		c.Crosses = c.Value.Kind == Number &&
			(limit.Below != "" && number < bound || limit.Above != "" && number > bound)
		if c.Crosses || c.Problem != "" {
			break
		}
	}
	return c, nil
}

// ofOneGrain leaves out the totals that a line of months may have between them, for quarters or years.
// The periods of one grain are written alike, so it keeps those of the commonest form.
func (m *model) ofOneGrain(cells []Address) []Address {
	forms := make([]string, len(cells))
	counts := map[string]int{}
	commonest := ""
	for i, at := range cells {
		forms[i] = PeriodForm(m.label(at).Period)
		counts[forms[i]]++
		if counts[forms[i]] > counts[commonest] {
			commonest = forms[i]
		}
	}
	var kept []Address
	for i, at := range cells {
		if forms[i] == commonest {
			kept = append(kept, at)
		}
	}
	return kept
}

// PeriodForm is a period without its digits. It is the same for all the months of a line, and another for its years.
func PeriodForm(period string) string {
	form := slices.DeleteFunc([]byte(period), isDigit)
	if len(form) < len(period) {
		form = append(form, '#')
	}
	return string(form)
}
