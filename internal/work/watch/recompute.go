package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/watch/revise"
)

// An outcome is what has become of a fact.
type outcome struct {
	fact source.Fact // as it is now; as it was, if nothing changed or there is a problem
	// problem says why it cannot be worked out again.
	problem string
	changes []Change // of the facts that it rests on
	// files are the records that gave the new values, and label is their join. former are those that gave the old ones.
	files, former []lineage.Ref
	label         access.Label
}

func (o outcome) stands(was source.Fact) bool { return o.problem == "" && o.fact.Value == was.Value }

// include takes over the causes of an input's outcome.
func (o *outcome) include(input outcome) {
	o.problem = cmp.Or(o.problem, input.problem)
	o.changes = collect.Distinct(o.changes, input.changes...)
	o.files = collect.Distinct(o.files, input.files...)
	o.former = collect.Distinct(o.former, input.former...)
	o.label = o.label.Join(input.label)
}

// A cause is what has replaced a fact.
type cause struct {
	name  string // a file's, or a person's
	refs  []lineage.Ref
	label access.Label
}

func causeOf(d document.Document) cause { return cause{d.Name, []lineage.Ref{d.Ref()}, d.Label} }

// replaced returns the outcome of a fact that has a new value.
func replaced(was, now source.Fact, by cause) outcome {
	o := lost(was, "", by)
	o.fact = now
	o.fact.Typed = was.Typed
	o.changes[0].New = now.Value
	return o
}

// lost returns the outcome of a fact whose new value is not known.
func lost(was source.Fact, problem string, by cause) outcome {
	change := Change{
		Subject: subjectOf(was), Period: was.Period, Scenario: was.Scenario, Old: was.Value,
		Currency: was.Currency, Unit: was.Unit, Problem: problem, From: by.name,
	}
	o := outcome{fact: was, problem: problem, changes: []Change{change}, files: by.refs, label: by.label}
	if origin, ok := lineage.ParseRef(was.Origin); ok && origin.Kind == lineage.Document {
		o.former = []lineage.Ref{origin.At(was.Version)}
		if was.Place != "" {
			o.changes[0].Cell = was.Origin + " " + was.Place
		}
	}
	return o
}

func subjectOf(f source.Fact) string {
	const longest = 120
	name := strings.Trim(f.Name()+", "+strings.ReplaceAll(f.Column, "_", " "), ", ")
	return untrusted.Line(cmp.Or(name, f.Place, "A figure"), longest)
}

// recompute returns what a stored fact would be now.
func (v *view) recompute(ctx context.Context, f source.Fact) (outcome, error) {
	key, _ := json.Marshal(f) // strings, numbers and slices always encode
	if known, ok := v.outcomes[string(key)]; ok {
		return known, nil
	}
	o, err := v.work(ctx, f)
	if err == nil {
		v.outcomes[string(key)] = o
	}
	return o, err
}

func (v *view) work(ctx context.Context, f source.Fact) (outcome, error) {
	if f.Number != "" {
		return v.inBooks(ctx, f)
	}
	if f.Formula == "" && len(f.Inputs) == 0 && f.Origin == "" {
		return v.withoutOrigin(ctx, f)
	}
	id, isDocument := documentID(f)
	if isDocument && f.Formula == "" && f.Scenario == "" && len(f.Inputs) == 0 {
		return v.inFiles(ctx, id, f)
	}
	if isDocument {
		return v.inWorkbook(ctx, id, f)
	}
	src, err := v.source(ctx, f.Source)
	switch {
	case err != nil:
		return outcome{}, err
	case src.Kind == source.Query && src.Working().SQL == f.Formula:
		return v.inQuery(ctx, src, f)
	}
	return v.fromInputs(ctx, src, f)
}

func documentID(f source.Fact) (int64, bool) {
	origin, ok := lineage.ParseRef(f.Origin)
	return origin.Number(), ok && origin.Kind == lineage.Document
}

// source returns a source by its id as a fact has it. One that is hidden or was never recorded is empty.
func (v *view) source(ctx context.Context, ref string) (source.Source, error) {
	src, known := v.sources[ref]
	id, ok := source.ParseRef(ref)
	if known || !ok {
		return src, nil
	}
	src, err := v.Sources.Get(ctx, v.clearance, id)
	v.sources[ref] = src
	return src, fault.UnlessGone(err)
}

// inputsOf works each input of a fact out again. The outcome has their causes, and the fact with them in place.
func (v *view) inputsOf(ctx context.Context, f source.Fact) (outcome, []revise.Input, error) {
	o := outcome{fact: f}
	o.fact.Inputs = slices.Clone(f.Inputs)
	inputs := make([]revise.Input, len(f.Inputs))
	for i, in := range f.Inputs {
		now, err := v.recompute(ctx, in)
		if err != nil {
			return o, nil, err
		}
		inputs[i] = revise.Input{Fact: in, Now: now.fact.Value, Step: f.Formula}
		if !now.stands(in) {
			o.include(now)
			o.fact.Inputs[i] = now.fact
		}
	}
	return o, inputs, nil
}

const notRedone = "what it was worked out from has changed, and the arithmetic cannot be redone"

// fromInputs redoes the arithmetic behind a fact, if any of its inputs has changed.
func (v *view) fromInputs(ctx context.Context, src source.Source, f source.Fact) (outcome, error) {
	if o, isLost, err := v.withInputsMissing(ctx, f); isLost || err != nil {
		return o, err
	}
	o, inputs, err := v.inputsOf(ctx, f)
	if err != nil || len(o.changes) == 0 {
		return o, err
	}
	if o.problem != "" {
		o.fact = f
		return o, nil
	}
	var value string
	var ok bool
	steps := src.Working().Steps
	switch {
	case f.Formula == "" && len(inputs) == 1: // it only repeats a figure of an earlier answer
		return v.recompute(ctx, f.Inputs[0])
	case slices.ContainsFunc(steps, func(step source.Step) bool { return step.Formula == f.Formula }):
		value, ok = revise.Calculation(f, steps, changedConstants(f, o.fact))
	default:
		value, ok = revise.Arithmetic(f, named(f.Formula, inputs))
	}
	if !ok {
		o.fact, o.problem = f, notRedone
		return o, nil
	}
	o.fact.Value, o.fact.Source = value, ""
	return o, nil
}

// changedConstants returns what was typed into the steps of one calculation and now has another value.
func changedConstants(was, now source.Fact) (changed []revise.Input) {
	for i, in := range was.Inputs {
		isStep := in.Source == was.Source && in.Formula != "" && in.Origin == ""
		switch {
		case isStep && len(in.Inputs) == len(now.Inputs[i].Inputs):
			for _, deeper := range changedConstants(in, now.Inputs[i]) {
				// A step that two others use is met twice.
				isMet := func(met revise.Input) bool { return met.Step == deeper.Step && met.Typed == deeper.Typed }
				if !slices.ContainsFunc(changed, isMet) {
					changed = append(changed, deeper)
				}
			}
		case in.Value != now.Inputs[i].Value:
			changed = append(changed, revise.Input{Fact: in, Now: now.Inputs[i].Value, Step: was.Formula})
		}
	}
	return changed
}

// named gives the inputs of a variance the names by which its formula knows them.
func named(formula string, inputs []revise.Input) []revise.Input {
	for i, in := range inputs {
		if in.Typed == "" && in.Scenario != "" && strings.Contains(formula, in.Scenario) {
			inputs[i].Typed = in.Scenario
		}
	}
	return inputs
}

// withInputsMissing gives up on a fact that has more inputs than were stored with it, if one of their files has changed.
func (v *view) withInputsMissing(ctx context.Context, f source.Fact) (o outcome, isLost bool, err error) {
	all := slices.Collect(figure.Report{Figures: []figure.Figure{{Fact: &f}}}.Facts())
	if len(all) <= figure.MostInputs {
		return o, false, nil
	}
	for _, in := range all {
		id, isDocument := documentID(*in)
		if !isDocument {
			continue
		}
		read := lineage.Document.Ref(id).At(in.Version)
		now, err := v.replacementOf(ctx, read, in.Period)
		if err != nil {
			return o, false, err
		}
		if now.ID != 0 && now.Ref() != read {
			return lost(f, "its file has changed, and it has too many inputs to follow", causeOf(now.Document)), true, nil
		}
	}
	return o, false, nil
}
