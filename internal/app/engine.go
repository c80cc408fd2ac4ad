package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/library"
)

type engineParts struct {
	People        *people.Store
	Company       *company.Store
	Conversations *conversation.Store
	Ledger        *effect.Ledger
	Outbox        *outbox.Store
	Agents        *agent.Catalog
	Models        *provider.Models
	Engine        *turn.Engine
	Approvals     *approval.Desk
	API           *api.Server
}

func (a *App) wireEngine(context.Context) error {
	a.People = people.NewStore(a.DB, a.Clock)
	a.Company = company.NewStore(a.DB, a.Clock, a.People, a.Config.ProfilePath())
	a.Conversations = conversation.NewStore(a.DB, a.Clock, a.Sources)
	a.Ledger, a.Outbox = effect.NewLedger(a.DB, a.Clock), outbox.NewStore(a.DB, a.Clock, a.Bus)
	a.Agents = agent.NewCatalog(a.Config.Home(), library.FS, a.Settings)
	a.Models = provider.New(provider.Options{Settings: a.Settings, DB: a.DB, Clock: a.Clock, Log: a.Log, Notify: a.tellOwner})
	a.onClose(func() error { a.Models.Close(); return nil })
	a.Engine = turn.New(turn.Deps{
		DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Audit: a.Audit, Settings: a.Settings,
		Conversations: a.Conversations, Sources: a.Sources, Ledger: a.Ledger, Outbox: a.Outbox, People: a.People,
		Company: a.Company, Agents: a.Agents, Model: a.Models, Meter: a.Models.Spend,
		ModelsFor: func(who agent.Agent) []string {
			return a.Models.For(who.ID, provider.Wish{Tier: who.Tier, Model: who.Model, Fallback: who.Fallback})
		},
	})
	a.Approvals = approval.New(a.Engine)
	a.API = api.New(api.Options{Settings: a.Settings, People: a.People, Audit: a.Audit, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Version: a.Version})
	a.onStart(func(ctx context.Context) error {
		a.running.Go(func() { a.API.CountGuesses(ctx) })
		return nil
	})
	return nil
}

// tellOwner leaves the owner a notice that needs no model. The same one is given once a day.
func (a *App) tellOwner(ctx context.Context, text string) {
	owner, err := a.People.Owner(ctx)
	if err == nil {
		key := "notice:" + a.Clock.Now().UTC().Format("2006-01-02:") + turn.Excerpt(text, 200)
		err = a.DB.Write(ctx, func(tx *db.Tx) error { return a.Outbox.Notify(ctx, tx, owner.ID, key, text) })
	}
	if err != nil {
		a.Log.Warn("the owner could not be told of a problem", "error", err)
	}
}
