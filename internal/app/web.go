package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web"
)

func (a *App) wireWeb(context.Context) error {
	sections := a.architecture()
	api.Architecture(a.API, sections)
	api.Settings(a.API, a.Config, a.editFiles)
	site := web.New(a.API, a.Engine)
	web.Today(site, a.Today, a.Alerts, a.Channels.Outbox, a.Models)
	web.Setup(site, a.Models, a.Onboard)
	web.Chat(site, a.Memory, a.findSessions, a.Models.Connected)
	web.Workflows(site, a.Workflows)
	web.Schedules(site, a.Schedules, a.Channels)
	web.Decisions(site, a.Memory)
	web.Documents(site, a.Documents, a.Index)
	web.Library(site, a.Guides)
	web.Company(site)
	web.Agents(site, a.Models, a.Skills)
	web.Spend(site, a.Models.Spend)
	web.Audit(site)
	web.Settings(site, a.Models)
	web.Channels(site, a.Channels)
	web.Alerts(site, a.Alerts)
	web.Architecture(site, sections)
	return nil
}
