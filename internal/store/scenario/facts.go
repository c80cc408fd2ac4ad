package scenario

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/workbook"
)

// Baseline is the Scenario of the facts that a workbook gives with no change made.
const Baseline = "baseline"

// factOf returns a figure of a workbook as a fact. One that is no number or date has no Value.
func factOf(d document.Document, f workbook.Figure, scenario string) source.Fact {
	fact := source.Fact{
		Currency: string(quantity.CurrencyOf(f.Format.Currency)),
		Column:   f.Label.Heading, Period: f.Label.Period, Scenario: scenario,
		Document: d.Name, Origin: d.Origin(), Version: d.Version, Place: f.Cell,
	}
	if f.Label.Name != "" {
		fact.Subject = slices.DeleteFunc(
			[]string{f.Label.Section, f.Label.Name},
			func(part string) bool { return part == "" },
		)
	}
	if f.Value.Kind == workbook.Number || f.Value.Kind == workbook.Date {
		fact.Value = f.Typed()
	}
	if points, isPercent := strings.CutSuffix(fact.Value, "%"); isPercent {
		fact.Value, fact.Unit = points, "%"
	}
	return fact
}

func withValues(facts []source.Fact) []source.Fact {
	return slices.DeleteFunc(facts, func(f source.Fact) bool { return f.Value == "" })
}

// changeFacts returns the changes as the inputs of the results.
func (sc Scenario) changeFacts() []source.Fact {
	var facts []source.Fact
	for _, a := range sc.Changes {
		fact := factOf(sc.Document, a.Figure, sc.Name)
		fact.Assumed, fact.Typed = a.Assumed, a.After
		switch {
		case a.Change < 0:
			// What a goal seek found follows from the goal and the other changes.
			goal := source.Fact{Subject: []string{"Goal for " + sc.Plan.Seek.Output}, Value: amountOf(sc.Plan.Seek.Target)}
			fact.Formula, fact.Inputs = "a goal seek", withValues(append(slices.Clone(facts), goal))
		case sc.Plan.Changes[a.Change].Add != "":
			fact.Value, fact.Typed = amountOf(sc.Plan.Changes[a.Change].Add), sc.Plan.Changes[a.Change].Add
			fact.Period, fact.Column, fact.Unit = "", "added", ""
		case fact.Value == "" && a.Assumed:
			// A text or a cleared cell is no figure, but what rests on it is assumed all the same.
			fact.Value = "0"
			fact.Subject = append(fact.Subject, "set to “"+a.After+"”")
		}
		facts = append(facts, fact)
	}
	return withValues(facts)
}

func amountOf(typed string) string {
	amount, is := quantity.ParseAmount(typed)
	if !is {
		return ""
	}
	return amount.Value().String()
}

// Facts returns each output's baseline, its value in the scenario and their difference, and the changes.
// A value that the changes have moved has them as its inputs, and so is assumed if one of them is.
func (sc Scenario) Facts() []source.Fact {
	changes := sc.changeFacts()
	facts := slices.Clone(changes)
	for _, a := range sc.Changes {
		a.Value = a.Baseline
		facts = append(facts, factOf(sc.Document, a.Figure, Baseline))
	}
	// The inputs are repeated in every result, so they are kept short.
	const mostInputs = 8
	slices.SortStableFunc(changes, func(a, b source.Fact) int { return rank(b.Assumed) - rank(a.Assumed) })
	var inputs []source.Fact
	for _, f := range changes[:min(len(changes), mostInputs)] {
		f.Document, f.Origin, f.Version, f.Scenario = "", "", 0, ""
		for _, change := range sc.Plan.Changes {
			if balance, isBalance := BalanceOf(change); isBalance && change.Cell == f.Place && change.Value == f.Value {
				f.Number, f.Period = balance.Number, balance.Period
			}
		}
		inputs = append(inputs, f)
	}
	moved := func(f workbook.Figure, scenario string, more ...source.Fact) source.Fact {
		fact := factOf(sc.Document, f, scenario)
		fact.Formula, fact.Inputs = f.Cell+" recalculated in “"+sc.Name+"”", slices.Concat(inputs, more)
		return fact
	}
	for _, o := range sc.Outputs {
		facts = append(facts, factOf(sc.Document, o.Was(), Baseline))
		if o.Value != o.Baseline {
			facts = append(facts, moved(o.Figure, sc.Name), moved(o.Difference(), string(quantity.Variance)))
			continue
		}
		facts = append(
			facts,
			factOf(sc.Document, o.Figure, sc.Name),
			factOf(sc.Document, o.Difference(), string(quantity.Variance)),
		)
	}
	for _, trial := range sc.Trials {
		var tried []source.Fact
		for i, input := range trial.Inputs {
			fact := factOf(sc.Document, input, sc.Name)
			fact.Assumed = sc.Plan.Sensitivity.Inputs[i].Assumed
			tried = append(tried, fact)
		}
		facts = append(append(facts, tried...), moved(trial.Output, sc.Name, withValues(tried)...))
	}
	for i, c := range sc.Crossings {
		value := factOf(sc.Document, c.Figure, Baseline)
		if i == 1 {
			value = moved(c.Figure, sc.Name)
		}
		when, limit := value, factOf(sc.Document, workbook.Figure{Value: c.Limit, Format: c.Format}, "")
		when.Value, when.Period, when.Currency, when.Unit = c.Label.Period, "", "", ""
		limit.Subject = []string{c.Label.Name + " limit"}
		if _, isDate := quantity.ParsePeriod(when.Value); !isDate || quantity.YearOf(when.Value) != 0 {
			when.Value = ""
		}
		facts = append(facts, value, when, limit)
	}
	return withValues(facts)
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// facts returns what the table of a comparison shows.
func (c Comparison) facts() []source.Fact {
	var facts []source.Fact
	for i, sc := range c.Scenarios {
		sc.Outputs, sc.Trials, sc.Crossings = c.Lines[i].Outputs, nil, nil
		facts = append(facts, sc.Facts()...)
	}
	return facts
}

// Results returns those of the facts that the scenario came to, and not its changes, baselines or differences.
func (sc Scenario) Results() []source.Fact {
	results := sc.Facts()[len(sc.changeFacts()):]
	return slices.DeleteFunc(results, func(f source.Fact) bool { return f.Scenario != sc.Name || f.Assumed })
}
