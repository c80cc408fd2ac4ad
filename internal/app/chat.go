package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
)

func (a *App) wireChat(context.Context) error {
	api.Chat(a.API, a.Engine, a.Documents)
	api.Sessions(a.API, a.Engine, a.findSessions)
	api.Approvals(a.API, a.Engine, a.Approvals)
	api.Audit(a.API, a.Engine)
	return nil
}
