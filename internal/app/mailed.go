package app

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

// offerMailedReport offers a mailed report as the next file of the books, to its sender
// if they keep the books and otherwise to the owner. It returns what the sender is told.
func (a *App) offerMailedReport(ctx context.Context, on string, sender people.Person, f channel.File) (string, error) {
	if on != people.Email {
		return "", nil
	}
	standing, err := a.Numbers.Mailed(ctx, sender, f.Name, f.Data)
	if err != nil || standing.Offer == "" {
		return "", err
	}
	d := standing.Document
	page := fmt.Sprint(a.API.URL(), "/app/documents/", d.ID)
	switch {
	case number.MayKeep(sender.Clearance()) == nil:
		return fmt.Sprintf("%s looks like the next file of the books (%s). "+
			"It is not in them yet: tell me to add it, or do so at %s",
			d.Name, standing.Summary, page), nil
	case d.Label.Visibility == access.Private:
		return fmt.Sprintf("%s looks like a file for the books, but does not name the company, so only you see it. "+
			"To offer it for the books, share it with leadership at %s", d.Name, page), nil
	}
	told := f.Name + " looks like a file for the company's books, so leadership now sees it too, and decides on it."
	return told, a.tellOwnerOfReport(ctx, sender, standing, page)
}

func (a *App) tellOwnerOfReport(ctx context.Context, sender people.Person, standing number.Standing, page string) error {
	d := standing.Document
	owner, err := a.People.Owner(ctx)
	if err != nil {
		return err
	}
	offer := fmt.Sprintf("%s has mailed %s, which looks like the next file of the books (%s). It is not in them yet.",
		sender.Name, d.Name, standing.Summary)
	text := markup.Literal(offer) + " Look at it, and add it, at " + page
	return a.Outbox.Post(ctx, outbox.Message{
		Key:         fmt.Sprintf("mailed-report:%d:%d", d.ID, d.Version),
		Destination: outbox.ToPerson(owner.ID),
		Body:        outbox.Body{Subject: "A report for the books", Text: text},
		Label:       access.PrivateTo(owner.ID).Join(d.Label.Marks()),
		From:        lineage.Used(d.Ref()),
	})
}
