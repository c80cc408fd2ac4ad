package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
)

type documentParts struct {
	Reader    *extract.Reader
	Documents *document.Store
}

func (a *App) wireDocuments(context.Context) error {
	a.Reader = extract.New(extract.Options{CacheDir: a.Config.Path("cache", "pdf")})
	a.onClose(a.Reader.Close)
	a.Documents = document.NewStore(a.DB, a.Clock, a.Reader, a.Index, a.Sources)
	a.Engine.AddTools(a.Documents.Tool())
	api.Documents(a.API, a.Documents)
	return nil
}
