package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/approval"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/library"
)

func (a *App) wireEngine() {
	a.People = people.NewStore(a.DB, a.Clock)
	a.Company = company.NewStore(a.DB, a.Clock, a.People, a.Config.ProfilePath())
	a.Company.Trace(a.Lineage)
	a.Conversations = conversation.NewStore(a.DB, a.Clock, a.Lineage)
	a.Ledger, a.Outbox = effect.NewLedger(a.DB, a.Clock, a.Lineage), outbox.NewStore(a.DB, a.Clock, a.Bus, a.Lineage)
	a.Agents = agent.NewCatalog(a.Config.Home(), library.FS, a.Settings)
	a.Models = provider.New(provider.Options{Settings: a.Settings, DB: a.DB, Clock: a.Clock, Log: a.Log, Notify: a.tellOwner})
	a.onClose(func() error { a.Models.Close(); return nil })
	a.Engine = turn.New(turn.Deps{
		DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Audit: a.Audit, Settings: a.Settings,
		Conversations: a.Conversations, Lineage: a.Lineage, Sources: a.Sources, Ledger: a.Ledger, Outbox: a.Outbox, People: a.People,
		Company: a.Company, Agents: a.Agents, Model: a.Models, Meter: a.Models.Spend, ModelsFor: a.modelsFor,
		Window:      a.Models.Window,
		LocalModels: a.Models.Local, Documents: a.Documents,
	})
	a.Approvals = approval.New(approval.Deps{
		Engine: a.Engine, DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Audit: a.Audit,
		Conversations: a.Conversations, Ledger: a.Ledger,
	})
	a.API = api.New(api.Options{Settings: a.Settings, People: a.People, Audit: a.Audit, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Version: a.Version})
	a.onStart(func(ctx context.Context) error {
		a.running.Go(func() { a.API.CountGuesses(ctx) })
		return nil
	})
}

// modelsFor returns an agent's models, the preferred one first.
func (a *App) modelsFor(who agent.Agent) []string {
	return a.Models.For(who.ID, provider.Wish{Tier: who.Tier, Model: who.Model, Fallback: who.Fallback})
}

// fastModels returns the models for small jobs, such as summaries and triage.
func (a *App) fastModels() []string { return a.Models.For("", provider.Wish{Tier: "fast"}) }

// tellOwner leaves the owner a notice that needs no model. The same one is given once a day.
func (a *App) tellOwner(ctx context.Context, notice fault.Notice) {
	owner, err := a.People.Owner(ctx)
	if err == nil {
		key := "notice:" + a.Clock.Now().UTC().Format("2006-01-02:") + untrusted.Excerpt(notice.Cause, 200)
		err = a.DB.Write(ctx, func(tx *db.Tx) error { return a.Outbox.Notify(ctx, tx, owner.ID, key, notice) })
	}
	if err != nil {
		a.Log.Warn("the owner could not be told of a problem", "error", err)
	}
}
