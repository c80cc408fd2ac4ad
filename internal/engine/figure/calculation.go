package figure

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// addCalculation adds the results of a calculation. Each is a fact whose labels come from its inputs.
func (e *evidence) addCalculation(src source.Source) {
	b, results := &body{Source: src}, &table{}
	var steps []*fact // the first result of each
	var anchors []*fact
	for _, step := range src.Working().Steps {
		work := e.workingOf(step, src.Ref(), steps, anchors)
		var first *fact
		for value := range strings.SplitSeq(strings.Trim(step.Value, "[]"), ", ") {
			f := &fact{computed: work}
			if !f.setValue(value) {
				continue
			}
			f.inherit(step)
			b.add(f, results)
			if first == nil {
				first = f
			}
		}
		for _, in := range work.inputs {
			if in.fact != nil && in.fact.body != b {
				e.show(in.fact, src.ID) // the calculation prints its inputs, so citing it cites them
			}
		}
		steps = append(steps, first)
		if first != nil {
			anchors = append(anchors, first.roots()...)
		}
	}
	e.addBody(b)
}

// workingOf binds the inputs of one step. The anchors are the facts that earlier steps were bound to.
func (e *evidence) workingOf(step source.Step, ref string, earlier, anchors []*fact) *computed {
	work := &computed{formula: step.Formula, names: mention.Label(strings.ReplaceAll(step.Name, "_", " "))}
	for _, i := range step.Uses {
		if i >= 0 && i < len(earlier) && earlier[i] != nil {
			work.use(input{typed: earlier[i].Label, fact: earlier[i]})
		}
	}
	for _, named := range step.Named {
		if f := e.relocate(named); f != nil {
			work.use(input{typed: named.Typed, fact: f})
		}
	}
	isBare := len(step.Inputs) == 1 && len(work.inputs) == 0 && strings.TrimPrefix(step.Value, "-") == step.Inputs[0]
	// Long numbers are bound first, since they show which table the short ones are from.
	constants := slices.Clone(step.Inputs)
	slices.SortStableFunc(constants, func(a, b string) int {
		return len(strings.Trim(b, "0.")) - len(strings.Trim(a, "0."))
	})
	for _, text := range constants {
		constant := typedConstant{text: text, source: ref, hint: step.Name, anchors: anchors}
		if isBare {
			constant.name = step.Name
		}
		if isBare || !isUnitConstant(text) && !isCountOf(text, step, work) {
			e.addConstant(work, constant)
		}
		if last := len(work.inputs) - 1; last >= 0 && work.inputs[last].fact != nil {
			anchors = append(slices.Clip(anchors), work.inputs[last].fact)
		}
	}
	if len(work.inputs) == 0 && !strings.HasPrefix(step.Formula, "seq") {
		work.assume(Assumption{Name: step.Name, Value: step.Formula, Source: ref}) // "runway = 12*3"
	}
	work.isCopy = len(work.inputs) == 1 && work.inputs[0].fact != nil &&
		(isBare || step.Formula == work.inputs[0].typed)
	return work
}

// relocate finds a fact that a formula named among the evidence, where its neighbours and its standing are known.
func (e *evidence) relocate(named source.Fact) *fact {
	stored, ok := e.restore(named)
	if !ok {
		return nil
	}
	id, _ := source.ParseRef(named.Source)
	for _, b := range e.bodies {
		isHome := b.ID == id && id != 0 || named.Origin != "" && b.Origin == named.Origin && b.Version == named.Version
		if !isHome {
			continue
		}
		for _, f := range b.facts {
			if f.place == named.Place && sameValue(f, stored) && f.labels().Name() == named.Name() {
				return f
			}
		}
	}
	return stored
}

// inherit gives a result the labels of what it was computed from. Its name only tells it from the other steps.
func (f *fact) inherit(step source.Step) {
	f.Label, f.Own = step.Name, f.names
	f.Digits = len(strings.Trim(strings.ReplaceAll(decimal(f.Value), ".", ""), "-0"))
	f.takeLabels()
	if f.isCopy {
		f.copyUnits(f.inputs[0].fact)
		return
	}
	for _, in := range f.inputs {
		if in.fact != nil && in.fact.Kind == mention.Amount {
			f.Scales = collect.Distinct(f.Scales, scalesOf(in)...)
		}
	}
	if f.flaw == Assumed && len(f.roots()) == 0 {
		f.Scales = []int{3, 6, 9} // nothing says in which units the model was thinking
	}
	if strings.Contains(step.Formula, "/") && !strings.ContainsAny(step.Formula, "*×") && dividesByMonth(f.inputs) &&
		f.Value > 1 {
		f.Unit, f.Currency = "month", ""
	}
	onlyAdds := !strings.ContainsFunc(step.Formula, unicode.IsLetter) && !strings.ContainsAny(step.Formula, "*/^×÷")
	f.keepsScale = onlyAdds && len(f.Scales) == 1
}

// dividesByMonth reports whether two inputs are a bank balance and a month's amount, whose ratio is a number of months.
func dividesByMonth(inputs []input) bool {
	if len(inputs) != 2 || inputs[0].fact == nil || inputs[1].fact == nil {
		return false
	}
	isBalance := func(f *fact) bool {
		return slices.ContainsFunc(f.roots(), func(root *fact) bool { return root.isBalance })
	}
	isMonthly := func(f *fact) bool { return f.Per == "month" || len(f.Periods) == 1 && f.Periods[0].Months == 1 }
	a, b := inputs[0].fact, inputs[1].fact
	return isBalance(a) && isMonthly(b) || isBalance(b) && isMonthly(a)
}

// takeLabels gives a result the periods, the words, the scenario, the entity and the currency of its inputs.
func (f *fact) takeLabels() {
	var currencies []quantity.Currency
	var scenarios, entities []string
	hasRate, isUndated := slices.ContainsFunc(f.inputs, func(in input) bool { return in.fact == nil }), false
	for _, in := range f.inputs {
		g := in.fact
		if g == nil || g.Kind != mention.Amount {
			continue
		}
		f.Sentence = collect.Distinct(f.Sentence, slices.Concat(g.Own, g.Near)...)
		if g.computed != nil {
			f.Sentence = collect.Distinct(f.Sentence, g.Sentence...)
		}
		periods := mention.Joined(g.RowPeriods, g.Periods)
		if len(f.Periods) < 50 {
			f.Periods = append(f.Periods, periods...)
		}
		isUndated = isUndated || len(periods) == 0 && g.Unit == ""
		scenarios, entities = collect.Distinct(scenarios, g.Scenario), collect.Distinct(entities, g.entity)
		isRate := g.Unit == "" && math.Abs(g.amount()) < 200 && g.Value != math.Trunc(g.Value) &&
			strings.ContainsAny(f.formula, "*/×÷")
		hasRate = hasRate || isRate
		if g.Currency != "" && !slices.ContainsFunc(currencies, g.Currency.Agrees) {
			currencies = append(currencies, g.Currency)
		}
	}
	if isUndated || f.Kind == mention.Date {
		f.Periods = nil
	}
	if len(scenarios) == 1 && f.flaw == "" {
		f.Scenario = scenarios[0]
	}
	if len(entities) == 1 {
		f.entity = entities[0]
	}
	switch {
	case hasRate && strings.ContainsAny(f.formula, "*/×÷"):
	case len(currencies) == 1:
		f.Currency = currencies[0]
	case len(currencies) > 1:
		f.Currency = mixedCurrency
	}
}

// copyUnits gives a step that only repeats a fact that fact's units.
func (f *fact) copyUnits(of *fact) {
	f.Per, f.Sign, f.Scenario, f.Currency, f.place = of.Per, of.Sign, of.Scenario, of.Currency, of.place
	f.Scales, f.keepsScale = scalesOf(f.inputs[0]), true
	if equal(f.Value, of.Value) {
		f.Unit = of.Unit
	}
}

// scalesOf returns the scale in which an input was typed: 6 for a 4.2 that stands for 4,200,000.
func scalesOf(in input) []int {
	typed, ok := numberIn(in.typed)
	switch {
	case !ok && in.fact.computed != nil && in.fact.body != nil && in.fact.body.Kind == source.Calculation:
		return in.fact.Scales
	case !ok || typed.Value == 0 || in.fact.Unit != "":
		return nil
	case equal(math.Abs(typed.Value), math.Abs(in.fact.Value)) && in.fact.Scale == 0:
		return in.fact.Scales
	}
	if scale := int(math.Round(math.Log10(math.Abs(in.fact.amount() / typed.Value)))); scale >= 3 {
		return []int{scale}
	}
	return nil
}
