package app

import (
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
)

func (a *App) wireDocuments() {
	a.Reader = extract.New(extract.Options{CacheDir: a.Config.Path("cache", "compiled")})
	a.Documents = document.NewStore(a.DB, a.Clock, a.Reader, a.Index, a.Sources, a.Lineage)
}
