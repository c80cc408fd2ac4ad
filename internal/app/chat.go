package app

import (
	"context"
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

func (a *App) wireChat() {
	api.Chat(a.API, api.ChatDeps{
		Engine: a.Engine, DB: a.DB, Conversations: a.Conversations, Agents: a.Agents,
	})
	api.Sessions(a.API, a.Engine, a.Conversations, a.Sources, a.findSessions)
	api.Approvals(a.API, api.ApprovalDeps{
		Engine: a.Engine, Approvals: a.Approvals, DB: a.DB, Conversations: a.Conversations, Ledger: a.Ledger,
	})
	api.Audit(a.API, a.Engine, a.Models.Spend)
	a.API.OnActedAs = a.tellOfActing
}

// tellOfActing leaves a person one notice a day that the owner's token has acted as them.
func (a *App) tellOfActing(ctx context.Context, person people.Person) error {
	text := person.ActedBy + " used the owner's token to act as you, which can read your private conversations. " +
		"Settings, under Tokens, lists each time."
	return a.Outbox.Post(ctx, outbox.Message{
		Key:         fmt.Sprintf("acted-as:%d:%s", person.ID, a.Clock.Now().Format(time.DateOnly)),
		Destination: outbox.Web,
		Body:        outbox.Body{Text: text, Notice: true},
		Label:       access.PrivateTo(person.ID),
	})
}
