package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/scenario"
)

func (a *App) wireNumbers() {
	a.Numbers = number.NewStore(number.Deps{
		DB: a.DB, Clock: a.Clock, Log: a.Log, Documents: a.Documents, Tables: a.Tables, Reader: a.Reader,
		Company: a.Company, People: a.People, Scratch: a.Config.Path("cache", "tables"),
	})
	a.onStart(func(ctx context.Context) error {
		a.running.Go(func() { a.Numbers.Run(ctx) })
		return nil
	})
	a.Company.Books = a.Numbers
	api.Documents(a.API, a.Documents, a.Numbers)
	api.Numbers(a.API, a.Numbers)
}

// headlines gives the latest numbers with the question, where they do not touch the cached prefix.
func (a *App) headlines(ctx context.Context, s *turn.Situation) (turn.Briefing, error) {
	sources, err := a.Numbers.Headlines(ctx, s.Caller.Clearance)
	return turn.Briefing{Sources: sources}, err
}

// actual returns a month's cash or MRR from the books, or without a month the latest, for a scenario to start from.
func (a *App) actual(ctx context.Context, c access.Clearance, id, period string) (scenario.Actual, error) {
	l, err := a.Numbers.Books(ctx, c)
	if err != nil {
		return scenario.Actual{}, err
	}
	v, known := l.Headline(id)
	if month, ok := book.ParseMonth(period); ok {
		v, known = l.Get(id).At(month, book.Actual)
	}
	if !known {
		return scenario.Actual{}, fault.NotFound("The books no longer give the balance of %s that it starts from.", period)
	}
	from := strings.TrimSpace(fmt.Sprintf("the books for %s. %s", v.Month.Name(), v.Note()))
	label := v.Label
	for _, note := range v.Notes {
		label = label.Join(note.Label)
	}
	return scenario.Actual{
		Number: id, Month: v.Month.String(), Value: v.Amount, From: strings.TrimSuffix(from, "."), Label: label, Refs: v.Refs(),
	}, nil
}

// currentBooks lets the figure check tell whether what a model was given from the books still stands.
func (a *App) currentBooks(ctx context.Context, c access.Clearance, in *figure.Input) error {
	var marks access.Label
	hasBooks := false
	for _, src := range in.Sources {
		marks, hasBooks = marks.Join(src.Label.Marks()), hasBooks || src.Kind == source.Books
	}
	if !hasBooks {
		return nil
	}
	l, err := a.Numbers.Books(ctx, c.For(marks)) // a reason quotes the new value to the model
	if err != nil {
		return err
	}
	in.Books = func(fact source.Fact) (source.Fact, bool) {
		n, v, known := l.Current(fact)
		if !known {
			return fact, false
		}
		return n.Fact(v), true
	}
	return nil
}
