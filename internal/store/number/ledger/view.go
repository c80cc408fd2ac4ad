package ledger

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// For returns the ledger as a clearance may see it. A value is shown only to those who may see all that it rests on,
// unless its number is shared with the team, who then get the amount and nothing of its sources.
func (l *Ledger) For(c access.Clearance) *Ledger {
	sees := func(label access.Label) bool { return label.Visibility == "" || c.Sees(label) }
	view := *l
	view.Numbers, view.byID = nil, map[string]*Number{}
	for _, n := range l.Numbers {
		seen := *n
		seen.Values, seen.Parts = n.valuesFor(c, n.Values), nil
		for _, part := range n.Parts {
			if c.Sees(part.Label) {
				seen.Parts = append(seen.Parts, part.withNotesFor(c))
			}
		}
		if n.Group != BuiltIn && len(seen.Values) == 0 && (n.Group == Line || !sees(n.Label)) {
			continue
		}
		if !sees(n.Label) && n.Group == Own {
			seen.Missing = ""
		}
		if !sees(n.Label) && n.Group == Line && !n.Shared { // its wording is from a file that the reader may not see
			cell := seen.Values[0].Cells
			if len(cell) == 0 {
				continue
			}
			seen.Name, seen.Path, seen.Definition, seen.Label = cell[0].What, []string{
				cell[0].What,
			}, "", cell[0].File.Label
		}
		view.add(seen)
	}
	view.Restatements = keepIf(l.Restatements, func(r Restatement) bool { return c.Sees(r.Label()) })
	for i := range view.Restatements {
		r := &view.Restatements[i]
		r.Old, r.New = r.Old.withNotesFor(c), r.New.withNotesFor(c)
	}
	view.differences = keepIf(l.differences, func(d Difference) bool { return c.Sees(d.Label()) })
	for i := range view.differences {
		d := &view.differences[i]
		d.Books.Value, d.Other.Value = d.Books.withNotesFor(c), d.Other.withNotesFor(c)
	}
	view.Files = keepIf(l.Files, func(f *File) bool { return c.Sees(f.Label) })
	view.LeftOut = keepIf(l.LeftOut, func(o Omission) bool { return c.Sees(o.Label) })
	view.streams = keepIf(l.streams, func(s *stream) bool { return c.Sees(s.label) })
	view.mappings = keepIf(l.mappings, func(m Mapping) bool { return sees(m.Label) })
	if !sees(l.Cohorts.Label) {
		view.Cohorts = Cohorts{}
	}
	return &view
}

func keepIf[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}

func (n *Number) valuesFor(c access.Clearance, all []Value) []Value {
	if !slices.ContainsFunc(all, func(v Value) bool { return !c.Sees(v.Label) || v.hidesNotesFrom(c) }) {
		return all
	}
	var seen []Value
	for _, v := range all {
		shared := access.Label{Visibility: access.Team}.Join(v.Label.Marks())
		switch {
		case c.Sees(v.Label):
			seen = append(seen, v.withNotesFor(c))
		case n.Shared && c.Sees(shared):
			seen = append(seen, Value{
				Month:    v.Month,
				Scenario: v.Scenario,
				Amount:   v.Amount,
				Currency: v.Currency,
				Partial:  v.Partial,
				Label:    shared,
			})
		}
	}
	return seen
}

func (note Note) hiddenFrom(c access.Clearance) bool {
	return note.Label.Visibility != "" && !c.Sees(note.Label)
}

func (v Value) hidesNotesFrom(c access.Clearance) bool {
	return slices.ContainsFunc(v.Notes, func(note Note) bool { return note.hiddenFrom(c) }) ||
		slices.ContainsFunc(v.Inputs, func(in Input) bool { return in.hidesNotesFrom(c) })
}

func (v Value) withNotesFor(c access.Clearance) Value {
	if !v.hidesNotesFrom(c) {
		return v
	}
	notes := v.Notes
	v.Notes, v.Inputs = nil, slices.Clone(v.Inputs)
	for _, note := range notes {
		if note.hiddenFrom(c) {
			note = Note{Text: note.Plain}
		}
		v.note(note)
	}
	for i, in := range v.Inputs {
		v.Inputs[i].Value = in.withNotesFor(c)
	}
	return v
}
