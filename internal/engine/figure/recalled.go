package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// addRecalled adds an earlier answer or a note. A model's words are no evidence, so each
// number counts only as what it was when it was written: a traced figure, or a person's own words.
func (e *evidence) addRecalled(src source.Source) {
	recalled := e.Recalled[src.ID]
	said := &body{}
	for _, words := range recalled.Said {
		said.addText(words, "")
	}
	b := &body{Source: src, isStated: true}
	b.addText(src.Text, "")
	b.facts = slices.DeleteFunc(b.facts, func(f *fact) bool {
		if slices.ContainsFunc(said.facts, func(own *fact) bool { return !own.Asked && sameValue(own, f) }) {
			return false
		}
		i := slices.IndexFunc(recalled.Figures, func(old Figure) bool {
			return (old.Traced || old.Assumed) && states(old, f)
		})
		if i >= 0 {
			f.computed = e.carryOver(recalled.Figures[i])
		}
		return i < 0
	})
	for _, f := range b.facts {
		f.table.facts = slices.DeleteFunc(f.table.facts, func(other *fact) bool {
			return !slices.Contains(b.facts, other)
		})
	}
	e.addBody(b)
}

func states(old Figure, f *fact) bool {
	return slices.ContainsFunc(mention.Source(old.Text).Mentions, func(m mention.Mention) bool {
		return sameValue(&fact{Mention: m}, f)
	})
}

// carryOver gives a recalled number the standing that its figure had.
func (e *evidence) carryOver(old Figure) *computed {
	if old.Status == Stated {
		return nil
	}
	work := &computed{isCopy: old.Status == Sourced}
	if old.Assumed {
		work.fail(Assumed, old.Reason, nil)
	}
	if old.Fact != nil {
		if root, ok := e.restore(*old.Fact); ok {
			work.use(input{fact: root})
		}
	}
	return work
}

// restore turns a stored fact back into one that can be compared, in the file that it came from.
func (e *evidence) restore(stored source.Fact) (*fact, bool) {
	f, ok := labelReader{}.factOf(&stored)
	if ok {
		e.rehome(f)
	}
	return f, ok
}

func (e *evidence) rehome(f *fact) {
	stored := f.carried
	b := &body{Source: source.Source{Title: stored.Document, Origin: stored.Origin, Version: stored.Version}}
	if stored.Origin != "" {
		b.Kind = source.Document
	}
	b.add(f, &table{})
	if f.computed != nil {
		for _, in := range f.inputs {
			e.rehome(in.fact)
		}
	}
}

// wasTyped reports whether the model itself wrote an amount to a file or a command.
func (e *evidence) wasTyped(f *fact) bool {
	if e.typed == nil {
		e.typed = map[float64]bool{}
		for _, amount := range quantity.Amounts(strings.Join(e.Typed, "\n")) {
			e.typed[math.Abs(amount.Float())] = true
		}
	}
	return f.Kind == mention.Amount && e.typed[math.Abs(f.Value)]
}
