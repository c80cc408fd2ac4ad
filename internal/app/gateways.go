package app

import (
	"github.com/cabinet/cabinet/internal/gateway/mcp"
	"github.com/cabinet/cabinet/internal/gateway/openai"
	"github.com/cabinet/cabinet/internal/gateway/wren"
)

func (a *App) wireGateways() {
	openai.Mount(a.API, openai.Deps{
		Engine: a.Engine, Conversations: a.Conversations, Agents: a.Agents, Meter: a.Models.Spend,
	})
	mcp.Mount(a.API)
	a.onClose(wren.Mount(a.API, wren.Deps{
		Engine: a.Engine, DB: a.DB, Bus: a.Bus, Conversations: a.Conversations, Agents: a.Agents, ModelsFor: a.modelsFor,
		Sources: a.Sources, Ledger: a.Ledger,
		Approvals: a.Approvals, Memory: a.Memory, Channels: a.Channels, Schedules: a.Schedules, Window: a.Models.Window,
	}))
}
