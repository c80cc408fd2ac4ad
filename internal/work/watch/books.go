package watch

import (
	"cmp"
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
)

func (v *view) ledger(ctx context.Context) (*ledger.Ledger, error) {
	if v.books != nil {
		return v.books, nil
	}
	books, err := v.Numbers.Books(ctx, v.clearance)
	v.books = books
	return books, err
}

// inBooks returns what has become of a value of one of the company's numbers.
func (v *view) inBooks(ctx context.Context, f source.Fact) (outcome, error) {
	// A month that has filled up was not wrong, and a value that is given as a former one is not out of date.
	if f.Partial || f.Column != "" {
		return outcome{fact: f}, nil
	}
	books, err := v.ledger(ctx)
	if err != nil {
		return outcome{}, err
	}
	n, period := books.Get(f.Number), f.Period
	now, isFound := valueIn(n, f)
	first, isTotal := firstMonth(f)
	switch {
	case n == nil:
	case isTotal:
		last, _ := book.ParseMonth(f.Inputs[len(f.Inputs)-1].Period)
		now, isFound = n.Total(first, last, book.Scenario(f.Scenario))
	case n.Group == ledger.Line && len(f.Inputs) > 0 && len(now.Inputs) == 0: // the accounts that a line of the budget stands for
		return v.fromInputs(ctx, source.Source{}, f)
	case n.Group == ledger.Line && !isFound: // its one account has another name
		now, isFound = actualUnder(books, n, f)
	}
	if n != nil && len(f.Subject) == 0 { // a scenario knows only its number and month
		value := f.Value
		f = n.Fact(now)
		f.Value, f.Period = value, period
	}
	var fact source.Fact
	if isFound {
		fact, isFound = factLike(f, n, now)
	}
	if !isFound {
		return lost(f, "the books no longer give it", cause{name: "the books"}), nil
	}
	fact.Period = f.Period
	if fact.Value == f.Value {
		return outcome{fact: f}, nil
	}
	return replaced(f, fact, cause{now.Source(), now.Refs(), now.Label.Join(marksOf(now.Files))}), nil
}

// valueIn returns a number's value for a fact's month and scenario, or that of its entity's and currency's part.
func valueIn(n *ledger.Number, f source.Fact) (ledger.Value, bool) {
	month, _ := book.ParseMonth(f.Period)
	scenario := cmp.Or(book.Scenario(f.Scenario), book.Actual)
	isIt := func(v ledger.Value) bool {
		isSameMoney := f.Currency == "" || v.Currency == f.Currency
		return v.Month == month && v.Scenario == scenario && v.Entity == f.Entity && isSameMoney
	}
	whole, isFound := n.At(month, scenario)
	if n != nil && !isIt(whole) {
		if i := slices.IndexFunc(n.Parts, isIt); i >= 0 {
			return n.Parts[i], true
		}
	}
	return whole, isFound
}

// actualUnder returns what was spent against a line of the budget in a fact's month.
func actualUnder(books *ledger.Ledger, line *ledger.Number, f source.Fact) (ledger.Value, bool) {
	month, _ := book.ParseMonth(f.Period)
	_, lines := books.Variances(month)
	i := slices.IndexFunc(lines, func(v ledger.Variance) bool { return v.Number == line })
	if i < 0 {
		return ledger.Value{}, false
	}
	return lines[i].Actual, true
}

// factLike returns the fact of a value or, if the old fact came from one of the value's notes, that note's.
func factLike(old source.Fact, n *ledger.Number, v ledger.Value) (source.Fact, bool) {
	if len(n.Path) > 0 || len(old.Subject) < 2 {
		return n.Fact(v), true
	}
	i := slices.IndexFunc(v.Notes, func(note ledger.Note) bool { return note.Of == old.Subject[1] })
	if i < 0 {
		return source.Fact{}, false
	}
	return n.NoteFact(v, v.Notes[i]), true
}

// marksOf returns the marks of the files whose names and labels a change may quote.
func marksOf(files []*ledger.File) (marks access.Label) {
	for _, file := range files {
		marks = marks.Join(file.Label.Marks())
	}
	return marks
}

// firstMonth returns where a fact begins, if it adds up the months of its own number.
func firstMonth(f source.Fact) (book.Month, bool) {
	isOther := func(in source.Fact) bool { return in.Number != f.Number }
	if len(f.Inputs) < 2 || slices.ContainsFunc(f.Inputs, isOther) || f.Inputs[0].Period == f.Inputs[1].Period {
		return 0, false
	}
	return book.ParseMonth(f.Inputs[0].Period)
}

// withoutOrigin returns the outcome of a fact that names no file and no inputs. Most are a person's word, an assumption or
// a page of the web, and stand. One that the books gave, such as a cohort's, cannot be followed once their files change.
func (v *view) withoutOrigin(ctx context.Context, f source.Fact) (outcome, error) {
	if f.Corrects != nil {
		return v.recorrected(ctx, f)
	}
	src, err := v.source(ctx, f.Source)
	if err != nil || src.Kind != source.Books {
		return outcome{fact: f}, err
	}
	books, err := v.ledger(ctx)
	if err != nil {
		return outcome{}, err
	}
	edges, err := v.Lineage.Inputs(ctx, v.DB, lineage.Source.Ref(src.ID))
	for _, file := range books.Cohorts.Files {
		isLater := func(edge lineage.Input) bool { return edge.Ref == file.Ref() }
		if !slices.ContainsFunc(edges, isLater) {
			by := cause{file.Name, []lineage.Ref{file.Ref()}, file.Label}
			return lost(f, "the files behind the books have changed since", by), err
		}
	}
	return outcome{fact: f}, err
}

// recorrected returns the outcome of a value that a person gave. They may since have corrected it
// again or taken it back, or a later file may give another.
func (v *view) recorrected(ctx context.Context, f source.Fact) (outcome, error) {
	cell, err := v.recompute(ctx, *f.Corrects)
	if err != nil || cell.stands(f) {
		return outcome{fact: f}, err
	}
	by := cause{"the correction was taken back", cell.files, cell.label}
	if len(cell.changes) > 0 {
		by.name = cell.changes[0].From
	}
	if cell.problem != "" {
		return lost(f, cell.problem, by), nil
	}
	return replaced(f, cell.fact, by), nil
}
