package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/web"
)

func (a *App) wireWeb(context.Context) error {
	site := web.New(a.API, a.Engine)
	web.Home(site)
	web.Chat(site, a.findSessions, a.Models.Connected)
	return nil
}
