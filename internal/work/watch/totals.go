package watch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// This file follows a value that a person has corrected into what its own file works out from it.

// A fallout is what the values that people have corrected in a file do to its current version.
type fallout struct {
	of       string // the version and the values
	cells    []figure.Correction
	totals   []figure.Correction
	doubtful []source.Fact
}

// valuesWithTotals is Values, where the last one of each file carries the fallout of them all.
func (s *Service) valuesWithTotals(ctx context.Context, c access.Clearance) ([]Value, error) {
	values, err := s.Values(ctx, c)
	if err != nil {
		return nil, err
	}
	places := map[int64][]int{}
	for i, v := range values {
		id, _ := documentID(v.Was)
		places[id] = append(places[id], i)
	}
	for id, at := range places {
		d, err := s.Documents.ByID(ctx, c, id)
		if err == nil && d.HasTables {
			var own []Value
			for _, i := range at {
				own = append(own, values[i])
			}
			values[at[len(at)-1]].fallout, err = s.falloutOf(ctx, c, d, own)
		}
		if _, isFault := fault.Message(err); err != nil && !isFault {
			return nil, err
		}
	}
	return values, nil
}

// falloutOf is asked in every turn, so it remembers its last answer for each document.
func (s *Service) falloutOf(ctx context.Context, c access.Clearance, d document.Document, values []Value) (fallout, error) {
	out := fallout{of: d.Ref().String()}
	for _, v := range values {
		out.of += fmt.Sprint(" ", v.ID, "=", v.Now.Value)
	}
	if known, ok := s.fallouts.Load(d.ID); ok && known.(fallout).of == out.of {
		return known.(fallout), nil
	}
	facts, err := s.Tables.Facts(ctx, c, d, mostCompared)
	if err != nil {
		return out, err
	}
	given := map[string]string{}
	for _, v := range values {
		if i := slices.IndexFunc(facts, v.Corrects); i >= 0 {
			given[facts[i].Place] = v.Now.Value
			out.cells = append(out.cells, figure.Correction{Was: facts[i], Now: v.Now})
		}
	}
	totals := revise.Totals(facts, given)
	var places []string
	for _, total := range totals {
		places = append(places, total.Was.Place)
	}
	byFormulas, err := s.recalculate(ctx, c, d, out.cells, places)
	if err != nil {
		return out, err
	}
	name := values[len(values)-1].Now.ConfirmedBy
	for i, total := range totals {
		if total.Now == "" || i < len(byFormulas) && !bearsOut(byFormulas[i], total.Now) {
			out.doubtful = append(out.doubtful, total.Was)
		} else {
			out.totals = append(out.totals, figure.Correction{Was: total.Was, Now: statedBy(name, total.Was, total.Now)})
		}
	}
	s.fallouts.Store(d.ID, out)
	return out, nil
}

// bearsOut reports whether a workbook's formula, if a total has one, agrees with its sum.
// It does not where another of its terms is worked out from the corrected cell, as a payroll tax is from wages.
func bearsOut(o workbook.Output, sum string) bool {
	const cent = 0.011
	want, _ := strconv.ParseFloat(sum, 64)
	return o.Value == o.Baseline || math.Abs(o.Value.Number-want) <= cent
}

// recalculate returns some cells of a workbook under corrections. A file whose formulas cannot be run gives none.
func (s *Service) recalculate(
	ctx context.Context, c access.Clearance, d document.Document, cells []figure.Correction, places []string,
) ([]workbook.Output, error) {
	if len(cells) == 0 || len(places) == 0 {
		return nil, nil
	}
	plan := workbook.Plan{Outputs: places}
	for _, cell := range cells {
		change := workbook.Change{Cell: cell.Was.Place, Value: cell.Now.Value}
		if cell.Now.Unit == "%" {
			change.Value += "%"
		}
		plan.Changes = append(plan.Changes, change)
	}
	result, err := s.Scenarios.Try(ctx, c, d, plan)
	if _, isFault := fault.Message(err); err != nil && isFault {
		return nil, ctx.Err()
	}
	return result.Outputs, err
}

// statedBy returns a file's fact with another value, which rests on a person's word.
func statedBy(name string, f source.Fact, value string) source.Fact {
	f.Document, f.Origin, f.Version, f.Place, f.Scale = "", "", 0, "", 0
	f.Value, f.ConfirmedBy = value, name
	return f
}

const restsOnCorrection = "its file works it out from a value that has been corrected by hand"

// besideCorrection returns the outcome of a fact that its file still gives, but may have worked out from a corrected value.
func (v *view) besideCorrection(ctx context.Context, f source.Fact) (outcome, error) {
	for _, value := range v.values {
		if value.Was.Origin != f.Origin || len(value.cells) == 0 {
			continue
		}
		isIt := func(was source.Fact) bool { return figure.Correction{Was: was}.Corrects(f) }
		if slices.ContainsFunc(value.doubtful, isIt) {
			return lost(f, restsOnCorrection, value.cause()), nil
		}
		if moves, err := v.formulaMoves(ctx, f, value.cells); moves || err != nil {
			return lost(f, restsOnCorrection, value.cause()), err
		}
	}
	return outcome{fact: f}, nil
}

// formulaMoves reports whether a workbook's formulas lead from the corrected cells to a fact's.
func (v *view) formulaMoves(ctx context.Context, f source.Fact, cells []figure.Correction) (bool, error) {
	id, _ := documentID(f)
	versions, err := v.versionsOf(ctx, id)
	if err != nil || len(versions) == 0 || f.Place == "" {
		return false, err
	}
	outputs, err := v.recalculate(ctx, v.clearance, versions[0], cells, []string{f.Place})
	return slices.ContainsFunc(outputs, func(o workbook.Output) bool { return o.Value != o.Baseline }), err
}

// correctedInBooks returns the outcome of a fact of the books, which go on reading their files as those are.
func (v *view) correctedInBooks(f source.Fact, now ledger.Value) outcome {
	for _, value := range v.values {
		for _, c := range slices.Concat(value.totals, value.cells) {
			if c.Was.Origin == f.Origin && c.Was.Place == f.Place && c.Was.Value == f.Value && readsCell(now, c.Was) {
				corrected := f
				corrected.Value = c.Now.Value
				return replaced(f, corrected, value.cause())
			}
		}
		touched := slices.Clone(value.doubtful)
		for _, c := range slices.Concat(value.totals, value.cells) {
			touched = append(touched, c.Was)
		}
		if slices.ContainsFunc(touched, func(cell source.Fact) bool { return readsCell(now, cell) }) {
			return lost(f, "the books work it out from a value that has been corrected by hand", value.cause())
		}
	}
	return outcome{fact: f}
}

// readsCell reports whether a value of the books rests on a file's cell. A range is taken to hold all of its month.
func readsCell(v ledger.Value, cell source.Fact) bool {
	id, _ := documentID(cell)
	for _, read := range v.Cells {
		if read.File.ID != id || read.File.Version != cell.Version || read.LeftOut != "" {
			continue
		}
		month, _ := quantity.ParsePeriod(v.Month.String())
		period, _ := quantity.ParsePeriod(cell.Period)
		if read.Place == cell.Place || read.Amount == nil && period.Compare(month) != quantity.Apart {
			return true
		}
	}
	return slices.ContainsFunc(v.Inputs, func(in ledger.Input) bool { return readsCell(in.Value, cell) })
}
