package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/work/watch"
)

func (a *App) wireWatch() {
	a.Watch = watch.New(watch.Deps{
		DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Audit: a.Audit, Lineage: a.Lineage,
		Sources: a.Sources, People: a.People, Company: a.Company, Documents: a.Documents, Tables: a.Tables,
		Conversations: a.Conversations, Memory: a.Memory, Scenarios: a.Scenarios, Numbers: a.Numbers,
		Outbox: a.Outbox, Shelf: a.Shelf, Alerts: a.Alerts, Publisher: a.Publisher,
		Recipient: a.recipientAt,
		Wrote:     a.wroteMessage,
		Literal:   markup.Literal,
		URL:       a.API.URL,
	})
	a.Tables.Corrections, a.Scenarios.Corrections = a.Watch.Cells, a.Watch.Cells
	a.Publisher.Reassess = a.Watch.ReviseDeliverable
	a.Today.Add("corrections and conditions", a.Watch.Gather)
	api.Memories(a.API, a.Memory, a.Watch)
	api.Corrections(a.API, a.Watch, a.Engine)
	api.Conditions(a.API, a.Watch)
}

func (a *App) proposeConditions(ctx context.Context, tx *db.Tx, decision memory.Memory, said string) error {
	return a.Watch.Propose(ctx, tx, decision, said)
}

// recipientAt names the person or the room that an outbox destination leads to.
func (a *App) recipientAt(ctx context.Context, destination string) string {
	to, isChannel := channel.ParseDestination(destination)
	if isChannel && to.User == "" {
		return "a room on " + to.Channel
	}
	reader, _ := a.Channels.Audience(ctx, destination) // someone who is off the roster goes by their address
	person, _ := a.People.Get(ctx, reader.PersonID)
	return cmp.Or(person.Name, to.User, "someone who has left")
}

// wroteMessage reports whether a message came from a turn that the clearance may see.
func (a *App) wroteMessage(ctx context.Context, c access.Clearance, m outbox.Message) bool {
	turnID := m.TurnID
	if call, isCall := strings.CutPrefix(m.Key, "call:"); isCall {
		sent, _ := a.Ledger.ByCall(ctx, a.DB, call) // without it there is no turn to find
		turnID = sent.TurnID
	}
	t, err := a.Conversations.GetTurn(ctx, c, turnID)
	return err == nil && !t.Withdrawn
}
