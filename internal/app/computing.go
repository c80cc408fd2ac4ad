package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/store/table"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func (a *App) wireComputing(context.Context) error {
	tables := table.NewStore(a.Documents, a.Reader, a.Clock)
	a.Documents.OnChange(table.Follow(a.Sources))
	a.Engine.AddTools(calc.Tool(), tables.QueryTool(), tables.ChartTool())
	return nil
}
