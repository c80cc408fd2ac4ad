package app

import (
	"github.com/cabinet/cabinet/internal/gateway/api"
)

func (a *App) wireModels() {
	api.Models(a.API, a.Models, a.Config)
	api.Usage(a.API, a.Models.Spend)
}
