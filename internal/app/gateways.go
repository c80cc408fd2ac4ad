package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/mcp"
	"github.com/cabinet/cabinet/internal/gateway/openai"
)

func (a *App) wireGateways(context.Context) error {
	openai.Mount(a.API, a.Engine, a.Documents)
	mcp.Mount(a.API)
	return nil
}
