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
	web.Home(site, a.Models.Connected)
	web.Setup(site, a.Models, a.Onboard)
	web.Chat(site, a.findSessions, a.Models.Connected)
	web.Documents(site, a.Documents, a.Index)
	web.Library(site, a.Guides)
	web.Company(site)
	web.Agents(site, a.Models, a.Skills)
	web.Spend(site, a.Models.Spend)
	web.Audit(site)
	web.Settings(site, a.Models)
	web.Architecture(site, sections)
	return nil
}
