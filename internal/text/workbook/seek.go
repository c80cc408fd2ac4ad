package workbook

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// seek finds the input that the plan's Seek asks for, and adds it to the changes.
func (s *scenario) seek() error {
	goal := s.result.Plan.Seek
	if goal == nil {
		return nil
	}
	output, err := s.oneCell(s.moved(goal.Output))
	if err != nil {
		return err
	}
	wanted, err := parseNumber(goal.Target)
	if err != nil {
		return err
	}
	input, err := s.resolve(s.moved(goal.Input))
	if err != nil {
		return err
	}
	cells, err := s.addresses(input, MaxChanged)
	if err != nil {
		return err
	}
	start, err := s.judged(s.edits)
	if err != nil {
		return err
	}
	if f := start.trusted(output); f.Problem != "" {
		return fault.Invalid("%s cannot be a goal. %s", goal.Output, f.Problem)
	}
	var failure error
	miss := func(x float64) float64 {
		trial, err := s.trial(cells, strconv.FormatFloat(x, 'g', -1, 64), s.edits)
		if err != nil {
			failure = err
			return math.NaN()
		}
		state, err := s.calculate(trial)
		if err != nil || state.value(output).Kind != Number {
			failure = err
			return math.NaN()
		}
		return state.value(output).Number - wanted
	}
	x, left, found := findRoot(miss, start.value(cells[0]).Number)
	switch {
	case failure != nil:
		return failure
	case !found:
		return fault.Invalid(
			"No value of %s was found at which %s reaches %s. Check that the first feeds the second, or "+
				"try another input.",
			goal.Input,
			goal.Output,
			goal.Target,
		)
	case math.Abs(left) > 1e-6*max(1, math.Abs(wanted), math.Abs(start.value(output).Number)):
		s.notes = append(
			s.notes,
			fmt.Sprintf("%s jumps past %s without equalling it. The value found is the first at which it has.",
				goal.Output, goal.Target),
		)
	}
	return s.apply(-1, Change{Cell: s.moved(goal.Input), Value: strconv.FormatFloat(x, 'g', -1, 64)})
}

// trial returns a copy of some edits with a value typed into more cells.
func (s *scenario) trial(cells []Address, typed string, base edits) (edits, error) {
	d := &draft{model: s.model, edits: maps.Clone(base)}
	for _, at := range cells {
		if err := d.set(at, cells[0], typed); err != nil {
			return nil, err
		}
	}
	return d.edits, nil
}

// findRoot returns an x near start at which f is zero or has just changed its sign, with f's value there.
// f gives NaN where it has no value.
func findRoot(f func(float64) float64, start float64) (x, y float64, found bool) {
	atStart := f(start)
	if atStart == 0 || math.IsNaN(atStart) {
		return start, 0, atStart == 0
	}
	step := math.Abs(start) / 4
	step = cmp.Or(step, 0.01)
	// Look further and further to both sides, for a point with the other sign.
	const widenings = 24
	near, nearY := [2]float64{start, start}, [2]float64{atStart, atStart}
	for range widenings {
		for side, far := range [2]float64{start + step, start - step} {
			farY := f(far)
			if farY*atStart <= 0 {
				x, y = narrow(f, near[side], nearY[side], far, farY)
				return x, y, true
			}
			if !math.IsNaN(farY) {
				near[side], nearY[side] = far, farY
			}
		}
		step *= 2.5
	}
	return 0, 0, false
}

// narrow closes in on a change of sign, by turns along the straight line and by halving, and returns the far side of
// it.
func narrow(f func(float64) float64, near, nearY, far, farY float64) (x, y float64) {
	const rounds = 100
	small := 1e-11 * math.Abs(nearY-farY)
	for round := 0; round < rounds && math.Abs(farY) > small && math.Abs(far-near) > 1e-12*math.Abs(far); round++ {
		x = (near + far) / 2
		if round%2 == 0 {
			x = near + (far-near)*nearY/(nearY-farY)
		}
		y = f(x)
		switch {
		case math.IsNaN(y):
			return far, farY
		case y*nearY > 0 && math.Abs(y) > small:
			near, nearY = x, y
		default:
			far, farY = x, y
		}
	}
	return far, farY
}
