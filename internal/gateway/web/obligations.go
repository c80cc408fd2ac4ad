package web

import (
	"errors"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

type obligationPage struct {
	*Visit
	documents []document.Document // that a clause can be quoted from
	roster    []people.Person
}

// Obligations adds the list of contracts' deadlines, and each one's page.
func Obligations(s *Site, store *obligation.Store, documents *document.Store) {
	open := func(v *Visit) (p obligationPage, err error) {
		const offered = 200
		p.Visit = v
		if p.documents, _, err = documents.Latest(v.Ctx, v.Clearance, offered, 0); err != nil {
			return p, err
		}
		p.roster, err = s.api.People.List(v.Ctx, v.Clearance, people.Filter{})
		return p, err
	}
	s.Page("/app/obligations", access.LevelTeam, func(v *Visit) (View, error) {
		p, pageErr := open(v)
		all, listErr := store.List(v.Ctx, v.Clearance)
		unread, unreadErr := store.Unread(v.Ctx, v.Clearance)
		paging := ui.PagingOf(v.Request.URL, listedRows)
		all = ui.Cut(&paging, all)
		return View{Title: "Obligations", Body: p.list(all, firstFew(unread), paging)}, errors.Join(pageErr, listErr, unreadErr)
	})
	s.Page("/app/obligations/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		o, err := store.Get(v.Ctx, v.Clearance, v.ID())
		if err != nil {
			return View{}, err
		}
		p, err := open(v)
		return View{Title: o.Title, Body: p.one(o), Layout: Narrow}, err
	})
}

// inputs are the fields of a new obligation, or of an amendment.
func (p obligationPage) inputs() []ui.Input {
	var documents []ui.Option
	for _, d := range p.documents {
		documents = append(documents, ui.Option{Value: d.Name, Label: d.Name})
	}
	countries := ui.Options("", "Weekends only")
	for _, code := range deadline.Countries() {
		countries = append(countries, ui.Option{Value: code, Label: "Holidays of " + strings.ToUpper(code)})
	}
	return []ui.Input{
		{Name: "document", Label: "Document", Options: documents, Required: true},
		{Name: "title", Label: "What is to be done", Optional: true},
		{Name: "quote", Label: "The clause, word for word", Type: "area", Rows: 3, Required: true, Wide: true},
		{Name: "ends", Label: "The term ends, or payment is due, on", Type: "date", Optional: true},
		{Name: "notice", Label: "Notice before that", Placeholder: "90 days", Optional: true},
		{Name: "delivery", Label: "Delivery of a notice takes", Placeholder: "2 business days", Optional: true},
		{Name: "holidays", Label: "Business days leave out", Options: countries, Optional: true},
		{Name: "renews", Label: "Renews by itself for", Placeholder: "12 months", Optional: true},
		{Name: "amount", Label: "Money at stake", Placeholder: "$120,000", Optional: true},
	}
}

func (p obligationPage) owners(o obligation.Obligation) ui.Input {
	input := ui.Input{Name: "owner", Label: "Who sees to it", Value: id(o.PersonID)}
	for _, person := range p.roster {
		if person.Clearance().Sees(o.Label) {
			input.Options = append(input.Options, ui.Option{Value: id(person.ID), Label: person.Name})
		}
	}
	return input
}

func atStake(o obligation.Obligation) string {
	if o.Amount == "" {
		return ""
	}
	if len(o.Currency) == len("EUR") && o.Currency[0] <= 'Z' {
		return o.Currency + " " + phrase.Grouped(o.Amount)
	}
	return o.Currency + phrase.Grouped(o.Amount)
}

func obligationState(o obligation.Obligation) (ui.Tone, string) {
	switch days, near := o.Warning(); {
	case o.Done():
		return ui.Good, "Done"
	case o.DaysLeft < 0:
		return ui.Bad, "Missed"
	case near && days <= 30:
		return ui.Warn, phrase.Count(o.DaysLeft, "day") + " left"
	default:
		return ui.Plain, phrase.Count(o.DaysLeft, "day") + " left"
	}
}

func clauseURL(c obligation.Clause) string {
	return documentURL(source.Source{Origin: "document:" + id(c.DocumentID), Version: c.Version}, c.Quote)
}
