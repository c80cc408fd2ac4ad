package scenario

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// An Actual is a balance at the end of a month, as the books have it.
type Actual struct {
	Number string // "cash" or "mrr"
	Month  string // YYYY-MM
	Value  float64
	From   string // where it comes from, for a reader: "the bank statement of October 2026"
	Label  access.Label
	Refs   []lineage.Ref // the files that it rests on
}

var actualNames = map[string]struct{ closing, opening *regexp.Regexp }{
	"cash": {workbook.ClosingCash, regexp.MustCompile(`(?i)^(opening|starting|beginning) (cash|bank)`)},
	"mrr":  {workbook.ClosingMRR, regexp.MustCompile(`(?i)^(opening|starting|beginning) mrr`)},
}

// StartFrom returns the change that starts a model from an actual balance: it replaces that month's closing
// figure or, for the month before the model begins, the opening input. Put it before a plan's other changes.
// It returns a fault if the model has no such line or month.
func (s *Store) StartFrom(
	ctx context.Context,
	c access.Clearance,
	d document.Document,
	a Actual,
) (workbook.Change, error) {
	names, known := actualNames[a.Number]
	month, isPeriod := quantity.ParsePeriod(a.Month)
	if !known || !isPeriod {
		return workbook.Change{}, fault.Invalid("A model can start only from a month's cash or MRR.")
	}
	baseline, err := s.Try(ctx, c, d, workbook.Plan{})
	if err != nil {
		return workbook.Change{}, err
	}
	line := slices.DeleteFunc(
		baseline.Outputs,
		func(o workbook.Output) bool { return !names.closing.MatchString(o.Label.Name) },
	)
	change := workbook.Change{Value: workbook.NumberValue(a.Value).String(), From: a.From, Follows: a.Number + " " + a.Month}
	for _, o := range line {
		if o.Label.Period == a.Month {
			change.Cell = o.Cell
			return change, nil
		}
	}
	next := month.From.Time().AddDate(0, 1, 0).Format("2006-01")
	if len(line) > 0 && line[0].Label.Period == next {
		outline, err := s.Outline(ctx, c, d)
		if err != nil {
			return workbook.Change{}, err
		}
		for _, input := range outline.Inputs {
			if names.opening.MatchString(input.Label.Name) {
				change.Cell = input.Cell
				return change, nil
			}
		}
	}
	return workbook.Change{}, fault.Invalid(
		"%s has no row of closing %s with a column for %s. Name the cell to change.",
		d.Name,
		a.Number,
		a.Month,
	)
}

// startFromBooks puts the books' latest cash and MRR before a plan's changes, as far as the model has such lines.
func (s *Store) startFromBooks(ctx context.Context, c access.Clearance, d document.Document, plan *workbook.Plan) error {
	var changes []workbook.Change
	refusal := fault.Invalid("The books have no cash or MRR to start from. Add a bank or billing export to them first.")
	for _, number := range slices.Sorted(maps.Keys(actualNames)) {
		a, err := s.Actual(ctx, c, number, "")
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		change, err := s.StartFrom(ctx, c, d, a)
		if _, isFault := fault.Message(err); err != nil && !isFault {
			return err
		} else if err != nil {
			refusal = err
			continue
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return refusal
	}
	plan.Changes = append(changes, plan.Changes...)
	return nil
}

// RunFromBooks is Run with the model started from the books' latest cash and MRR.
func (s *Store) RunFromBooks(
	ctx context.Context, c access.Clearance, d document.Document, name string, plan workbook.Plan,
) (Scenario, error) {
	if err := s.startFromBooks(ctx, c, d, &plan); err != nil {
		return Scenario{}, err
	}
	return s.Run(ctx, c, d, name, plan)
}
