package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/workbook"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// This file turns the values that people have corrected into the cells that change with them.
// Queries, scenarios, the books and the figure check all read that one list.

// Cells returns every cell that the clearance must read otherwise than its file has it.
func (s *Service) Cells(ctx context.Context, c access.Clearance) (cells table.Corrections, err error) {
	values, err := s.Values(ctx, c)
	if err != nil {
		return nil, err
	}
	var versions []document.Document
	given := map[int64][]Value{} // by the id of a version
	for _, v := range values {
		reached, err := s.reachOf(ctx, c, v)
		if err != nil {
			return nil, err
		}
		for _, d := range reached {
			if given[d.VersionID] == nil {
				versions = append(versions, d)
			}
			given[d.VersionID] = append(given[d.VersionID], v)
		}
	}
	slices.SortStableFunc(versions, func(a, b document.Document) int { return a.Date.Compare(b.Date) })
	for _, d := range versions {
		changed, err := s.cellsIn(ctx, d, given[d.VersionID])
		if err != nil {
			return nil, err
		}
		cells = append(cells, changed...)
	}
	return cells, nil
}

// reachOf returns the versions that may repeat a wrong value: its own, its document's
// latest, and the files of the books that cover its period, as next month's report does.
func (s *Service) reachOf(ctx context.Context, c access.Clearance, v Value) (reached []document.Document, err error) {
	id, _ := documentID(v.Was)
	own, ownErr := s.Documents.Version(ctx, c, id, v.Was.Version)
	latest, err := s.Documents.ByID(ctx, c, id)
	if fault.UnlessGone(err) != nil || ownErr != nil {
		return nil, errors.Join(fault.UnlessGone(ownErr), fault.UnlessGone(err))
	}
	reached = append(reached, own)
	if err == nil && latest.Version != own.Version {
		reached = append(reached, latest)
	}
	alike, err := s.Numbers.SameBooks(ctx, c, id, v.Was.Period)
	for _, versionID := range alike {
		if versionID == own.VersionID || versionID == latest.VersionID {
			continue
		}
		d, err := s.Documents.ByVersionID(ctx, c, versionID)
		if err == nil {
			reached = append(reached, d)
		} else if fault.UnlessGone(err) != nil {
			return nil, err
		}
	}
	return reached, err
}

// cellsIn returns the cells of a version that some values change, each with the last of those values that it has.
func (s *Service) cellsIn(ctx context.Context, d document.Document, values []Value) (table.Corrections, error) {
	var given table.Corrections
	for _, v := range values {
		given = append(given, v.cell(v.Was))
	}
	key := d.Ref().String() + " " + given.Key()
	if known, ok := s.cells.Load(key); ok {
		return known.(table.Corrections), nil
	}
	// The result is shared between readers, so it must not depend on who asks first.
	c := leaderAs(d.Label.OwnerID)
	var facts []source.Fact
	var err error
	if d.HasTables {
		facts, err = s.Tables.Facts(ctx, c, d, mostCompared)
	}
	if _, isFault := fault.Message(err); err != nil && !isFault {
		return nil, err
	}
	var cells table.Corrections
	for _, v := range values {
		if was, isThere := v.factIn(d, facts); isThere {
			cells = slices.DeleteFunc(cells, func(c table.Correction) bool { return sameFact(c.Was, was) })
			cells = append(cells, v.cell(was))
		}
	}
	if len(cells) > 0 {
		if cells, err = s.withConsequences(ctx, c, d, facts, cells); err != nil {
			return nil, err
		}
	}
	s.cells.Store(key, cells)
	return cells, nil
}

func sameFact(a, b source.Fact) bool {
	return a.Place == b.Place && figure.Correction{Was: a}.Corrects(b)
}

// factIn returns the fact of a version that the value corrects: the one with its labels and its wrong value.
func (v Value) factIn(d document.Document, facts []source.Fact) (source.Fact, bool) {
	wrong := figure.Correction{Was: v.Was}
	wrong.Was.Origin = d.Origin()
	i := slices.IndexFunc(facts, func(f source.Fact) bool { return sameFact(wrong.Was, f) })
	if i < 0 {
		i = slices.IndexFunc(facts, wrong.Corrects)
	}
	if i < 0 { // a figure of running text is in no table
		return v.Was, v.Was.Origin == d.Origin() && v.Was.Version == d.Version
	}
	return facts[i], true
}

// withConsequences adds to the cells that people gave those that their file works out from them.
// A workbook's formula decides where there is one. Any other total moves with the cells that add up to it.
func (s *Service) withConsequences(
	ctx context.Context, c access.Clearance, d document.Document, facts []source.Fact, given table.Corrections,
) (table.Corrections, error) {
	byFormulas, err := s.recalculate(ctx, c, d, facts, given)
	if _, isFault := fault.Message(err); err != nil && !isFault || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	values := map[string]string{}
	for _, cell := range given {
		values[cell.Was.Place] = cell.Now
	}
	byFormulas = slices.DeleteFunc(byFormulas, func(moved revise.Consequence) bool { return values[moved.Was.Place] != "" })
	for _, moved := range byFormulas {
		values[moved.Was.Place] = moved.Now
	}
	sums := slices.DeleteFunc(revise.Totals(facts, values), func(total revise.Consequence) bool {
		_, hasFormula := values[total.Was.Place]
		return hasFormula
	})
	cells, last := given, given[len(given)-1]
	last.Entry, last.Label = "", given.Label()
	for _, moved := range slices.Concat(byFormulas, sums) {
		last.Was, last.Now = moved.Was, moved.Now
		cells = append(cells, last)
	}
	return cells, nil
}

// recalculate fills in each given cell's Entry, and returns the facts that a workbook's formulas then change.
// It returns a fault for a file whose formulas cannot be run.
func (s *Service) recalculate(
	ctx context.Context, c access.Clearance, d document.Document, facts []source.Fact, given table.Corrections,
) (moved []revise.Consequence, err error) {
	var plan workbook.Plan
	for _, cell := range given {
		plan.Outputs = append(plan.Outputs, cell.Was.Place)
	}
	stored, err := s.Scenarios.Try(ctx, c, d, plan)
	if err != nil || len(stored.Outputs) != len(given) {
		return nil, err
	}
	plan = workbook.Plan{}
	for i, cell := range given {
		given[i].Entry = cell.Now
		if now, err := decimal.NewFromString(cell.Now); err == nil {
			given[i].Entry = now.Shift(table.Shift(cell.Was, stored.Outputs[i].Baseline.Number)).String()
		}
		plan.Changes = append(plan.Changes, workbook.Change{Cell: cell.Was.Place, Value: given[i].Entry})
	}
	for _, f := range facts {
		plan.Outputs = append(plan.Outputs, f.Place)
	}
	result, err := s.Scenarios.Try(ctx, c, d, plan)
	for _, o := range result.Outputs {
		if o.Value == o.Baseline {
			continue
		}
		cell := revise.Consequence{Was: facts[o.Line]}
		if now, err := decimal.NewFromString(o.Value.String()); err == nil && o.Value.Kind == workbook.Number {
			cell.Now = now.Shift(-table.Shift(cell.Was, o.Baseline.Number)).String()
		}
		moved = append(moved, cell)
	}
	return moved, err
}

// statedBy returns a file's fact with another value, which rests on a person's word.
func statedBy(name string, f source.Fact, value string) source.Fact {
	f.Corrects = cmp.Or(f.Corrects, new(f))
	f.Document, f.Origin, f.Version, f.Place, f.Scale = "", "", 0, "", 0
	f.Value, f.ConfirmedBy = value, name
	return f
}

// correctionsOf returns the cells that have a new value, as the figure check takes them.
func correctionsOf(cells table.Corrections) (corrections []figure.Correction) {
	for _, cell := range cells {
		if cell.Now != "" {
			corrections = append(corrections, figure.Correction{Was: cell.Was, Now: statedBy(cell.By, cell.Was, cell.Now)})
		}
	}
	return corrections
}

// corrected returns the outcome of a fact that stands in a corrected cell.
func corrected(f source.Fact, cell table.Correction) outcome {
	by := cause{"corrected by " + cell.By, []lineage.Ref{cell.Ref}, cell.Label}
	if cell.Now == "" {
		return lost(f, "its file works it out from a value that has been corrected by hand", by)
	}
	return replaced(f, statedBy(cell.By, f, cell.Now), by)
}

// lastCell returns the latest of the corrected cells that passes a test.
func (v *view) lastCell(isIt func(table.Correction) bool) (table.Correction, bool) {
	for _, cell := range slices.Backward(v.cells) {
		if isIt(cell) {
			return cell, true
		}
	}
	return table.Correction{}, false
}
