package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/shelf"
	"github.com/cabinet/cabinet/internal/store/table"
)

func (a *App) wireComputing() {
	a.Tables = table.NewStore(a.Documents, a.Reader, a.Clock, a.Config.Path("cache", "tables"))
	a.onStart(func(context.Context) error {
		if err := a.Tables.Clear(); err != nil {
			a.Log.Warn("Old copies of spreadsheets could not be removed", "error", err)
		}
		return nil
	})
	a.onClose(a.Tables.Clear)
	a.Documents.OnChange(a.Tables.Forget)
}

// wireShelf needs the stores of several features, so it comes after them all.
func (a *App) wireShelf() {
	a.Shelf = &shelf.Shelf{
		Documents: a.Documents, Tables: a.Tables, Memories: a.Memory, Conversations: a.Conversations, Sources: a.Sources,
	}
	a.Documents.OnChange(a.Shelf.Forget)
}
