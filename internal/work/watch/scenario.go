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
)

// A rerunScenario is a scenario of an earlier version, with what it gives on the current one.
type rerunScenario struct {
	scenario.Scenario
	before, after []source.Fact
	label         access.Label
	problem       string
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
	if versions[0].Version <= f.Version {
		return v.besideCorrection(ctx, f)
	}
	reruns, err := v.scenariosOf(ctx, id)
	if err != nil {
		return outcome{}, err
	}
	by := causeOf(versions[0])
	for _, sc := range reruns {
		isIt := func(g source.Fact) bool { return sameResult(f, g) && g.Version == f.Version && g.Value == f.Value }
		i := slices.IndexFunc(sc.before, isIt)
		if i < 0 {
			continue
		}
		by.label = by.label.Join(sc.label)
		now, isFound := counterpart(sc.before, i, sc.after)
		switch {
		case !isFound:
			return lost(f, cmp.Or(sc.problem, "the latest version of the workbook no longer gives it"), by), nil
		case now.Value == f.Value:
			return outcome{fact: f}, nil
		}
		return replaced(f, now, by), nil
	}
	if f.Formula == "" {
		return v.inFiles(ctx, id, f)
	}
	return lost(f, "its workbook has changed, and its scenario is no longer kept", by), nil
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

// scenariosOf runs the scenarios of a workbook's earlier versions on its current one, and keeps none of the results.
func (v *view) scenariosOf(ctx context.Context, id int64) ([]rerunScenario, error) {
	if known, ok := v.scenarios[id]; ok {
		return known, nil
	}
	heads, err := v.Scenarios.List(ctx, v.clearance, id)
	if err != nil {
		return nil, err
	}
	var reruns []rerunScenario
	for _, head := range heads {
		if head.Document.Current {
			continue
		}
		sc, err := v.Scenarios.Get(ctx, v.clearance, head.ID)
		if err != nil {
			return nil, err
		}
		later, err := v.Scenarios.TryAgain(ctx, v.clearance, sc)
		again := rerunScenario{Scenario: sc, before: sc.Facts(), label: later.Document.HiddenLabel()}
		why, isFault := fault.Message(err)
		switch {
		case err == nil:
			again.after = later.Facts()
		case isFault && ctx.Err() == nil:
			again.problem = "its scenario no longer runs (" + strings.TrimSuffix(why, ".") + ")"
		default:
			return nil, err
		}
		reruns = append(reruns, again)
	}
	v.scenarios[id] = reruns
	return reruns, nil
}
