package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// Find returns the one fact of a given source that some words name: a row and a period, a cell, or a step.
// It lets a calculation name its input in place of retyping it. Its errors are faults.
func Find(in Input, id int64, words string) (source.Fact, error) {
	e := gather(in, []int64{id})
	b := e.byID[id]
	ref := source.Source{ID: id}.Ref()
	if b == nil {
		return source.Fact{}, fault.Invalid("%s is not among the sources given.", ref)
	}
	var facts []*fact
	for _, other := range e.bodies {
		for _, f := range other.facts {
			if other == b || e.citedIn(f, []int64{id}) != 0 || other.ID == 0 && e.ofSameFile(f, []int64{id}) != 0 {
				facts = append(facts, f)
			}
		}
	}
	found := atCell(facts, words)
	if len(found) == 0 {
		found = e.bestNamed(facts, words)
	}
	if len(found) == 0 {
		return source.Fact{}, fault.Invalid("%s has no figure for %q; give its row and its period.", ref, words)
	}
	if slices.ContainsFunc(found, func(f *fact) bool { return !sameValue(f, found[0]) }) {
		var choices []string
		for _, f := range found[:min(len(found), 4)] {
			choices = append(choices, fmt.Sprintf("%s is %s", f.full(), f.written()))
		}
		return source.Fact{}, fault.Invalid("%q fits several figures in %s (%s); add the period or the column.",
			words, ref, strings.Join(choices, "; "))
	}
	return *e.export(found[0], []int64{id}), nil
}

func atCell(facts []*fact, words string) []*fact {
	cell := strings.ToUpper(strings.NewReplacer(" ", "", "'", "").Replace(words))
	return slices.DeleteFunc(slices.Clone(facts), func(f *fact) bool {
		place := strings.ToUpper(strings.NewReplacer(" ", "", "'", "").Replace(f.place))
		return f.carried == nil || place != cell && !strings.HasSuffix(place, "!"+cell)
	})
}

// bestNamed returns the facts that no other fits better.
func (e *evidence) bestNamed(facts []*fact, words string) (best []*fact) {
	words = strings.ReplaceAll(words, "_", " ")
	c := &claim{phrase: strings.ToLower(words)}
	terms := mention.Label(words)
	_, _, c.scenario = mention.Question(words)
	c.periods = mention.PeriodsOf(words)
	var top fit
	for _, f := range facts {
		fit := c.fitOf(f, terms)
		isNamed := fit.naming >= partly || fit.specific != 0 || sharesWord(terms, e.aliases[f]) ||
			len(terms) == 0 && fit.period == agrees
		switch {
		case !isNamed || fit.period == differs || fit.scenario == differs || f.Kind == mention.Multiple:
		case len(best) == 0 || fit.beats(top):
			best, top = []*fact{f}, fit
		case !top.beats(fit):
			best = append(best, f)
		}
	}
	return best
}
