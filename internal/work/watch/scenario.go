package watch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// A rerunScenario is a scenario with what it gives now.
type rerunScenario struct {
	before, after []source.Fact
	label         access.Label
	problem       string
	// causes are the changes to the books and the corrections that it follows, if its workbook is still the current one.
	causes outcome
}

// inWorkbook returns what has become of a fact of a document that a scenario may have worked out.
func (v *view) inWorkbook(ctx context.Context, id int64, f source.Fact) (outcome, error) {
	isResult := f.Formula != "" || f.Scenario == scenario.Baseline || strings.HasPrefix(f.Source, string(scenario.Kind))
	if !isResult {
		src, err := v.source(ctx, f.Source)
		if err != nil {
			return outcome{}, err
		}
		if src.Kind != source.Calculation || len(src.Facts()) == 0 {
			return v.inFiles(ctx, id, f)
		}
	}
	versions, err := v.versionsOf(ctx, id)
	if err != nil || len(versions) == 0 {
		return outcome{fact: f}, err
	}
	cell, isCorrected := v.lastCell(func(cell table.Correction) bool {
		return cell.Was.Origin == f.Origin && cell.Was.Version == f.Version && cell.Was.Place == f.Place
	})
	isCurrent := versions[0].Version <= f.Version
	if isCurrent && isCorrected && f.Scenario == scenario.Baseline {
		return corrected(f, cell), nil
	}
	reruns, err := v.scenariosOf(ctx, id)
	if err != nil {
		return outcome{}, err
	}
	by := causeOf(versions[0])
	for _, sc := range reruns {
		isIt := func(g source.Fact) bool { return sameResult(f, g) && g.Version == f.Version && g.Value == f.Value }
		if i := slices.IndexFunc(sc.before, isIt); i >= 0 {
			return sc.outcomeOf(f, i, by), nil
		}
	}
	switch {
	case isCurrent && isCorrected:
		cell.Now = ""
		return corrected(f, cell), nil
	case isCurrent:
		return v.inLostScenario(ctx, f)
	case f.Formula == "":
		return v.inFiles(ctx, id, f)
	}
	return lost(f, "its workbook has changed, and its scenario is no longer kept", by), nil
}

// outcomeOf returns what has become of a fact that was the scenario's i-th.
func (sc rerunScenario) outcomeOf(f source.Fact, i int, by cause) outcome {
	by.label = by.label.Join(sc.label)
	now, isFound := counterpart(sc.before, i, sc.after)
	o := replaced(f, now, by)
	switch {
	case !isFound:
		o = lost(f, cmp.Or(sc.problem, "its scenario no longer gives it"), by)
	case now.Value == f.Value:
		return outcome{fact: f}
	}
	if len(sc.causes.changes) > 0 {
		o.changes = nil // the causes say better what changed
		o.include(sc.causes)
	}
	return o
}

// inLostScenario gives up on a result whose scenario has been edited or deleted, if a balance that it started from has changed.
func (v *view) inLostScenario(ctx context.Context, f source.Fact) (outcome, error) {
	o, _, err := v.inputsOf(ctx, f)
	if len(o.changes) > 0 {
		o.fact, o.problem = f, "what it started from has changed, and its scenario is no longer kept"
	}
	return o, err
}

func sameResult(a, b source.Fact) bool {
	return slices.Equal(a.Subject, b.Subject) && a.Column == b.Column && a.Period == b.Period && a.Scenario == b.Scenario
}

// counterpart finds one of a scenario's facts among those of its rerun. Facts with the same labels keep their order.
func counterpart(before []source.Fact, i int, after []source.Fact) (source.Fact, bool) {
	differs := func(g source.Fact) bool { return !sameResult(before[i], g) }
	place := len(slices.DeleteFunc(slices.Clone(before[:i]), differs))
	alike := slices.DeleteFunc(slices.Clone(after), differs)
	if place >= len(alike) {
		return source.Fact{}, false
	}
	return alike[place], true
}

// scenariosOf runs again those of a workbook's scenarios that are out of date, and keeps none of the results.
func (v *view) scenariosOf(ctx context.Context, id int64) ([]rerunScenario, error) {
	if known, ok := v.scenarios[id]; ok {
		return known, nil
	}
	heads, err := v.Scenarios.List(ctx, v.clearance, id)
	if err != nil {
		return nil, err
	}
	reruns := make([]rerunScenario, len(heads))
	for i, head := range heads {
		if reruns[i], err = v.rerunScenario(ctx, head.ID); err != nil {
			return nil, err
		}
	}
	v.scenarios[id] = reruns
	return reruns, nil
}

func (v *view) rerunScenario(ctx context.Context, id int64) (again rerunScenario, err error) {
	sc, err := v.Scenarios.Get(ctx, v.clearance, id)
	if err != nil {
		return again, err
	}
	again.before = sc.Facts()
	if sc.Document.Current {
		isOutdated, err := v.Scenarios.Outdated(ctx, v.clearance, sc)
		if err != nil || !isOutdated {
			again.after = again.before
			return again, err
		}
		if again.causes, err = v.causesOf(ctx, sc); err != nil {
			return again, err
		}
	}
	later, err := v.Scenarios.TryAgain(ctx, v.clearance, sc)
	again.label = later.Label
	if why, isFault := fault.Message(err); err != nil && isFault {
		again.problem = "its scenario no longer runs (" + strings.TrimSuffix(why, ".") + ")"
		return again, ctx.Err()
	}
	again.after = later.Facts()
	return again, err
}

// causesOf returns the changes to the balances that a scenario starts from, and the corrections that it lacks.
func (v *view) causesOf(ctx context.Context, sc scenario.Scenario) (causes outcome, err error) {
	for _, change := range sc.Plan.Changes {
		was, isBalance := scenario.BalanceOf(change)
		if !isBalance {
			continue
		}
		now, err := v.inBooks(ctx, was)
		if err != nil {
			return causes, err
		}
		causes.include(now)
	}
	for _, cell := range v.cells.In(sc.Document.Ref()) {
		isIt := func(change workbook.Change) bool { return change.Cell == cell.Was.Place && change.Value == cell.Entry }
		if cell.Entry != "" && !slices.ContainsFunc(sc.Plan.Changes, isIt) {
			causes.include(corrected(cell.Was, cell))
		}
	}
	return causes, nil
}
