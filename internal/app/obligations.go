package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/brief"
)

func (a *App) wireObligations() {
	a.Obligations = obligation.NewStore(obligation.Deps{
		DB: a.DB, Clock: a.Clock, Lineage: a.Lineage, Documents: a.Documents, People: a.People, Company: a.Company,
	})
	a.Today.Add("the obligations", a.nearObligations)
	api.Obligations(a.API, a.Obligations)
}

// nearObligations adds to the day's facts the deadlines that a person should know of, and the contracts not yet read for any.
func (a *App) nearObligations(ctx context.Context, person people.Person, f *brief.Facts) error {
	c := person.Clearance()
	all, listErr := a.Obligations.List(ctx, c)
	for _, o := range all {
		days, near := o.Warning()
		if !near || o.PersonID != person.ID && c.Level < access.LevelLeadership {
			continue
		}
		f.Due = append(f.Due, brief.Item{
			Kind: "obligation", ID: fmt.Sprint(o.ID), Text: o.Title, Note: o.Person + ", " + o.Standing(), Overdue: o.DaysLeft < 0,
			URL: fmt.Sprint("/app/obligations/", o.ID), Stage: fmt.Sprint(o.SendBy, days), Ref: o.Ref(), Label: o.Label,
		})
	}
	unread, unreadErr := a.Obligations.Unread(ctx, c)
	for _, d := range unread[:min(len(unread), 3)] {
		f.Due = append(f.Due, brief.Item{
			Kind: "contract", ID: fmt.Sprint(d.ID), Text: d.Name, Note: "looks like a contract; I can read it for its dates",
			URL: "/app/obligations", Minor: true, Ref: d.Ref(), Label: d.Label,
		})
	}
	return errors.Join(listErr, unreadErr)
}

// offerContract has the agent offer to read a contract that came with the message.
func (a *App) offerContract(ctx context.Context, s *turn.Situation) (turn.Briefing, error) {
	if _, offered := s.Tools["contract_dates"]; !offered || len(s.Turn.Options.Files) == 0 {
		return turn.Briefing{}, nil
	}
	unread, err := a.Obligations.Unread(ctx, s.Caller.Clearance)
	if !slices.ContainsFunc(unread, func(d document.Document) bool { return slices.Contains(s.Turn.Options.Files, d.Name) }) {
		return turn.Briefing{}, err
	}
	return turn.Briefing{Text: "<contract>An attachment looks like a contract. Unless that is what you were asked, end by offering " +
		"to track its term, renewal, notice, price changes and payment dates.</contract>"}, nil
}
