package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/mcp"
	"github.com/cabinet/cabinet/internal/gateway/openai"
	"github.com/cabinet/cabinet/internal/gateway/wren"
)

func (a *App) wireGateways(context.Context) error {
	openai.Mount(a.API, a.Engine, a.Documents)
	mcp.Mount(a.API)
	a.onClose(wren.Mount(a.API, wren.Deps{Engine: a.Engine, Desk: a.Approvals, Memory: a.Memory, Channels: a.Channels, Schedules: a.Schedules, Window: a.Models.Window}))
	return nil
}
