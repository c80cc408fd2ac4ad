package app

import (
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web"
	"github.com/cabinet/cabinet/internal/gateway/web/original"
)

func (a *App) wireWeb() {
	sections := a.architecture()
	api.Architecture(a.API, sections)
	api.Settings(a.API, a.Config, a.editFiles)
	site := web.New(a.API, web.Deps{
		Engine: a.Engine, DB: a.DB, Company: a.Company, Agents: a.Agents,
		Conversations: a.Conversations, Sources: a.Sources, Ledger: a.Ledger, Publisher: a.Publisher,
		Originals: &original.Finder{DB: a.DB, Lineage: a.Lineage, Documents: a.Documents, Tables: a.Tables, Reader: a.Reader},
	})
	web.Today(site, a.Today, a.Alerts, a.Outbox, a.Workflows, a.Models, a.Numbers)
	web.Messages(site, a.Outbox)
	web.Setup(site, a.Models, a.Onboard, a.Numbers)
	web.Chat(site, a.Memory, a.findSessions, a.Models.Connected)
	web.Workflows(site, a.Workflows)
	web.Deliverables(site, a.Publisher, a.Watch)
	web.Schedules(site, a.Schedules, a.Channels)
	web.Obligations(site, a.Obligations, a.Documents)
	web.Numbers(site, a.Numbers)
	web.Decisions(site, a.Memory, a.Watch)
	web.Corrections(site, a.Watch)
	web.Documents(site, a.Documents, a.Index, a.Numbers)
	web.Deletions(site, a.Documents, a.Conversations, a.Memory, a.Workflows)
	web.Scenarios(site, a.Scenarios)
	web.SyncSources(site, a.Sync)
	web.Library(site, a.Guides)
	web.Company(site, a.Onboard)
	web.Agents(site, a.Models, a.Skills)
	web.Spend(site, a.Models.Spend)
	web.Audit(site)
	web.Settings(site, a.Models)
	web.Channels(site, a.Channels, a.mailSignIn())
	web.Alerts(site, a.Alerts)
	web.Architecture(site, sections)
}
