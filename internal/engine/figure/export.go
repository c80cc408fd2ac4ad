package figure

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// MostInputs is how many inputs are stored with one figure. A long calculation names its steps many times over.
const MostInputs = 60

// export returns a fact as it is stored with a figure.
func (e *evidence) export(f *fact, cites []int64) *source.Fact {
	budget := MostInputs
	return e.exportWithin(f, cites, &budget)
}

func (e *evidence) exportWithin(f *fact, cites []int64, budget *int) *source.Fact {
	if f == nil {
		return nil
	}
	out := f.labels()
	if id := e.sourceOf(f, cites); id != 0 {
		out.Source = source.Source{ID: id}.Ref()
	}
	if f.computed == nil || f.carried != nil {
		out.Inputs = cloneFacts(out.Inputs)
		return &out
	}
	out.Formula, out.Assumed = f.formula, f.flaw == Assumed && len(f.roots()) == 0
	for _, in := range f.inputs {
		if *budget--; *budget < 0 {
			break
		}
		one := &source.Fact{Value: in.typed, Assumed: true}
		if in.fact != nil {
			one = e.exportWithin(in.fact, nil, budget)
		} else if in.name != "" {
			one.Subject = []string{in.name}
		}
		one.Typed = in.typed
		out.Inputs = append(out.Inputs, *one)
	}
	return &out
}

func cloneFacts(facts []source.Fact) []source.Fact {
	facts = slices.Clone(facts)
	for i := range facts {
		facts[i].Inputs = cloneFacts(facts[i].Inputs)
	}
	return facts
}

// labels returns the fact as it is stored with a figure, but for its source and its inputs.
func (f *fact) labels() source.Fact {
	var out source.Fact
	if f.carried != nil {
		out = *f.carried
	} else {
		out = source.Fact{
			Value: f.decimal(), Currency: string(f.Currency), Unit: f.Unit, Per: f.Per, Scale: f.scale(),
			Column: f.Column, Total: f.isCell() && f.Cell.Total, Scenario: f.Scenario, Entity: f.entity, Place: f.place,
			Subject: slices.DeleteFunc([]string{f.Section, f.Label}, func(s string) bool { return s == "" }),
		}
		if p, ok := f.period(); ok {
			out.Period = p.String()
		}
		if f.computed != nil && len(f.Periods) > 1 { // a change belongs to the period in which it ends
			out.Period = slices.MaxFunc(f.Periods, func(a, b mention.Period) int { return a.To.Time().Compare(b.To.Time()) }).String()
		}
	}
	if f.body != nil && f.body.Kind == source.Document {
		out.Document, out.Entity = cmp.Or(out.Document, f.body.Title), cmp.Or(out.Entity, f.body.about)
		out.Origin, out.Version = f.body.Origin, f.body.Version
	}
	return out
}

func (f *fact) decimal() string {
	switch {
	case f.Kind == mention.Date:
		return f.When.String()
	case f.isPercent():
		return decimal(f.Value * 100)
	}
	return decimal(f.amount())
}

// decimal writes a number without the noise of binary fractions.
func decimal(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64) // what was just printed parses
	return strconv.FormatFloat(v, 'f', -1, 64)
}
