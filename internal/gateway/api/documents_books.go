package api

import (
	"context"

	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A BookStanding is what a document is to the company's books.
type BookStanding struct {
	Books      book.Scenario `json:"books,omitempty"         doc:"actual or budget, or none if a person has said that it is neither."`
	Recognised string        `json:"recognised,omitempty"    doc:"What it holds, in words."`
	Kinds      []book.Kind   `json:"kinds,omitempty"`
	Offer      book.Scenario `json:"books_offer,omitempty"   doc:"What it looks like, while nobody has said what it is."`
	Continues  string        `json:"continues,omitempty"     doc:"The file of the books whose kind and entity it has."`
	Notes      []string      `json:"books_notices,omitempty"`
}

func standingOf(st number.Standing) BookStanding {
	view := BookStanding{
		Books:     st.Role,
		Kinds:     st.Summary.Kinds,
		Offer:     st.Offer,
		Continues: st.Continues,
		Notes:     st.Notices(),
	}
	if len(st.Summary.Kinds) > 0 {
		view.Recognised = st.Summary.String()
	}
	return view
}

type documentMarking struct {
	DocumentPath
	Body struct {
		Books    string `json:"books" doc:"actual, budget or none."`
		Entity   string `json:"entity,omitempty" doc:"Whose accounts they are, if the file does not say."`
		Currency string `json:"currency,omitempty" doc:"Their currency, if the file does not say."`
	}
}

// roleFor reads the books field of an upload, before anything is stored.
func roleFor(by people.Person, typed string) (book.Scenario, error) {
	role, err := number.ParseRole(typed)
	if err != nil || role == "" {
		return "", err
	}
	return role, number.MayKeep(by.Clearance())
}

// enter puts an upload into the books if it has a role, and otherwise says what it looks like.
func (h documents) enter(
	ctx context.Context,
	by people.Person,
	d document.Document,
	role book.Scenario,
) (number.Standing, error) {
	if role != "" {
		return h.books.Mark(ctx, by.Clearance(), d.ID, number.Marking{Role: role})
	}
	if d.Version > 1 {
		if err := h.books.CatchUp(ctx); err != nil {
			return number.Standing{}, err
		}
	}
	return h.books.Glance(ctx, by.Clearance(), d)
}

func (h documents) standing(ctx context.Context, by people.Person, in *DocumentPath) (BookStanding, error) {
	d, err := h.find(ctx, by, *in)
	if err != nil {
		return BookStanding{}, err
	}
	st, err := h.books.Look(ctx, by.Clearance(), d)
	return standingOf(st), err
}

func (h documents) mark(ctx context.Context, by people.Person, in *documentMarking) (BookStanding, error) {
	role, err := number.ParseRole(in.Body.Books)
	if err != nil {
		return BookStanding{}, err
	}
	d, err := h.find(ctx, by, in.DocumentPath)
	if err != nil {
		return BookStanding{}, err
	}
	marking := number.Marking{Role: role, Entity: in.Body.Entity, Currency: in.Body.Currency, AllVersions: true}
	st, err := h.books.Mark(ctx, by.Clearance(), d.ID, marking)
	if err == nil {
		h.record(ctx, by, "Set the books to "+string(role)+" for", d)
	}
	return standingOf(st), err
}
