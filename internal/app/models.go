package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
)

func (a *App) wireModels(context.Context) error {
	api.Models(a.API, a.Models, a.Config)
	api.Usage(a.API, a.Models.Spend)
	return nil
}
