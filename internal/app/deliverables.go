package app

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/publish"
)

func (a *App) wireDeliverables() {
	a.Deliverables = deliverable.NewStore(a.DB, a.Clock, a.Bus, a.Lineage)
	a.Publisher = publish.New(publish.Deps{
		Store: a.Deliverables, Engine: a.Engine, DB: a.DB, Queue: a.Queue, Clock: a.Clock, Audit: a.Audit,
		Settings: a.Settings, Lineage: a.Lineage, Sources: a.Sources, Documents: a.Documents, Tables: a.Tables,
		Conversations: a.Conversations, People: a.People, Company: a.Company, Outbox: a.Outbox, Meter: a.Models.Spend,
		URL: a.API.URL, Reach: a.recipient, Differences: a.differences,
	})
	api.Deliverables(a.API, a.Publisher)
}

// recipient returns how a file gets to a person: by mail if it can, or else on a chat service.
func (a *App) recipient(person people.Person) (deliverable.Recipient, bool) {
	to, reached := a.Channels.Reach(person, people.Email, "")
	if !reached {
		to, reached = a.Channels.Reach(person, "", "")
	}
	return deliverable.Recipient{
		PersonID: person.ID, Name: person.Name, Channel: to.Channel, Address: to.User, Destination: to.String(),
		Linked: reached && !a.Channels.TakesFiles(to),
	}, reached
}

// attachment makes the file that goes with a message.
func (a *App) attachment(ctx context.Context, attachment string) (channel.File, error) {
	file, err := a.Publisher.Attachment(ctx, attachment)
	return channel.File{Name: file.Name, Type: file.Type, Data: file.Data}, err
}

// differences returns where the books do not tie out.
func (a *App) differences(ctx context.Context, c access.Clearance) (all []publish.Difference, err error) {
	books, err := a.Numbers.Books(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, d := range a.Numbers.Differences(c, books) {
		all = append(all, publish.Difference{
			Title:     d.About + " does not tie out in " + d.Month.Name(),
			Detail:    strings.TrimSpace(d.String() + " " + d.Hint),
			Documents: slices.Concat(d.Books.Refs(), d.Other.Refs()),
			OfProfile: len(d.Other.Refs()) == 0,
			Month:     d.Month.String(),
			Page:      "/app/numbers",
		})
	}
	return all, nil
}
