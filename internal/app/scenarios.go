package app

import (
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/store/captable"
	"github.com/cabinet/cabinet/internal/store/scenario"
	"github.com/cabinet/cabinet/internal/tool"
)

func (a *App) wireScenarios() {
	a.Scenarios = scenario.NewStore(scenario.Deps{
		DB: a.DB, Clock: a.Clock, Lineage: a.Lineage, Documents: a.Documents, Conversations: a.Conversations,
		CacheDir: a.Config.Path("cache", "compiled"), Actual: a.actual,
	})
	a.onClose(func() error {
		a.Scenarios.Unload()
		return nil
	})
	api.Scenarios(a.API, a.Scenarios)
}

func (a *App) scenarioTools() []tool.Tool {
	round := captable.Tool(
		captable.Deps{Documents: a.Documents, Reader: a.Reader, Conversations: a.Conversations, Clock: a.Clock},
	)
	return append(a.Scenarios.Tools(), round)
}
