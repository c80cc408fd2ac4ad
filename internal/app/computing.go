package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func (a *App) wireComputing(context.Context) error {
	tables := table.NewStore(a.Documents, a.Reader, a.Clock, a.Config.Path("cache", "tables"))
	a.onStart(func(context.Context) error {
		if err := tables.Clear(); err != nil {
			a.Log.Warn("Old copies of spreadsheets could not be removed", "error", err)
		}
		return nil
	})
	a.onClose(tables.Clear)
	a.Documents.OnChange(tables.Forget)
	a.Documents.OnChange(table.Follow(a.Sources))
	a.Engine.AddTools(calc.Tool(), tables.QueryTool(), tables.ChartTool())
	return nil
}
