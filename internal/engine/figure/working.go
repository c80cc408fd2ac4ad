package figure

import (
	"math"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/platform/source"
)

// An input is a constant that a model typed, and what is known of it.
type input struct {
	number
	sourced bool
	scales  []float64 // of the table that it was copied from
	scaled  bool      // surely in one of those
	rests   []Assumption
}

// addWorking adds the results of a calculation or a query. A result that only
// repeats a constant from nowhere is an assumption, and the others remember the
// assumptions on which they rest.
func (e *evidence) addWorking(s source.Source) {
	work := s.Working()
	w := &witness{id: s.ID, ref: s.Ref(), computed: true, percents: true}
	names := map[string]string{}
	for _, step := range work.Steps {
		if len(step.Inputs) == 1 && step.Inputs[0] == step.Value {
			names[step.Value] = step.Name
		}
	}
	var added []fact
	seen := map[string]input{}
	add := func(values, typed []string, scales []float64) {
		var unsourced []number
		var rests []Assumption
		var shared, slight []float64 // the scales that every copied input allows, and those of a 2 that may be "$2 million"
		scaled := s.Kind == source.Calculation
		grounded := s.Kind == source.Query
		for _, text := range typed {
			in, ok := seen[text]
			if !ok {
				in = e.traceInput(s.ID, text, Assumption{Name: names[text], Value: text, Source: w.ref})
				if seen[text] = in; !in.sourced {
					added = append(added, fact{number: in.number, from: w, assumed: true, scales: anyScale()})
				}
			}
			if !in.sourced {
				unsourced = append(unsourced, in.number)
			}
			grounded = grounded || (in.sourced && !isUnitConstant(in.value))
			rests = union(rests, in.rests)
			if isUnitConstant(in.value) {
				slight, scaled = union(slight, in.scales), scaled && in.value < 100
				continue
			}
			scaled = scaled && in.scaled
			if both := slices.DeleteFunc(slices.Clone(shared), func(s float64) bool { return !slices.Contains(in.scales, s) }); slices.ContainsFunc(both, func(s float64) bool { return s > 1 }) {
				shared = both
			} else {
				shared = union(shared, in.scales)
			}
		}
		if len(shared) == 0 {
			shared, scaled = slight, false
		}
		if scaled {
			shared = slices.DeleteFunc(slices.Clone(shared), func(scale float64) bool { return scale == 1 })
		}
		if scales = union(scales, shared); !grounded {
			scales = anyScale() // nothing says in which units the model was thinking
		}
		for _, value := range values {
			for _, n := range scan(value) {
				if n.glued || n.spelled || joinsCode(value, n) {
					continue
				}
				repeats := slices.ContainsFunc(unsourced, func(in number) bool { return restates(n, in) })
				added = append(added, fact{number: n, from: w, scales: scales, scaled: scaled, minus: hasMinus(value, n), assumed: repeats, rests: rests})
			}
		}
	}
	for _, step := range work.Steps {
		add([]string{step.Value}, step.Inputs, nil)
	}
	if s.Kind == source.Query {
		scales, _ := headings(work.Units, scan(work.Units))
		add(slices.Concat(work.Rows...), work.Inputs, scales)
	}
	e.facts, e.results = append(e.facts, added...), e.results+len(added)
}

// traceInput looks for a typed constant among the facts so far.
func (e *evidence) traceInput(into int64, text string, as Assumption) input {
	value, _ := strconv.ParseFloat(text, 64) // the tools write plain decimals
	in := input{number: number{value: math.Abs(value), step: 1, scale: 1}}
	if numbers := scan(text); len(numbers) == 1 {
		in.number = numbers[0]
	}
	for i := range e.facts {
		f := &e.facts[i]
		if f.assumed {
			continue
		}
		// A model may copy a long result in part, but a short number only whole.
		same := func(v float64) bool {
			return equal(v, in.value) || (f.from.computed && in.value >= 100*in.step && math.Abs(v-in.value) <= in.step/2)
		}
		switch {
		case same(f.value):
			in.scaled = in.scaled || f.scaled || f.scale > 1
			if !isUnitConstant(in.value) || f.scale > 1 {
				in.scales = union(union(in.scales, f.scales), []float64{f.scale})
			}
		case same(f.value * f.scale), f.percent && same(f.value/100), f.percent && same(1+f.value/100), f.percent && same(1-f.value/100):
		case slices.ContainsFunc(f.scales, func(scale float64) bool { return same(f.value * scale) }):
		case in.value >= 10*in.step && !isUnitConstant(in.value) && same(f.value*f.scale/1e3):
			in.scales = union(in.scales, []float64{1e3})
		case in.value >= 10*in.step && !isUnitConstant(in.value) && same(f.value*f.scale/1e6):
			in.scales = union(in.scales, []float64{1e6})
		default:
			continue
		}
		if !in.sourced || len(f.rests) < len(in.rests) {
			in.rests = f.rests
		}
		if in.sourced = true; !isUnitConstant(in.value) {
			f.feeds = append(f.feeds, into)
		}
	}
	if !in.sourced && (as.Name != "" || !isUnitConstant(in.value)) {
		in.rests = []Assumption{as}
	}
	return in
}

// isUnitConstant reports whether a number is one that formulas need to count or to convert.
func isUnitConstant(v float64) bool {
	return slices.Contains([]float64{0, 1, 2, 3, 4, 7, 12, 52, 100, 360, 365, 1e3, 1e6, 1e9}, v)
}

// restates reports whether a result is an input again, at most in other units.
func restates(result, in number) bool {
	return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(scale float64) bool { return equal(result.value*result.scale, in.value*scale) })
}

func anyScale() []float64 { return []float64{1e3, 1e6, 1e9} }

func union[T comparable](a, b []T) []T {
	for _, v := range b {
		if !slices.Contains(a, v) {
			a = append(slices.Clip(a), v)
		}
	}
	return a
}
