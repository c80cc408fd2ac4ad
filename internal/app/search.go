package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/text/embed"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/library"
)

func (a *App) wireSearch() {
	a.Guides = guide.New(a.DB, a.Index, library.FS, a.Clock)
	a.Index.Use(embed.New(embed.Options{
		Settings: a.Settings, CacheDir: a.Config.Path("cache", "models"), Meter: a.Models.Spend, Clock: a.Clock, Log: a.Log,
	}).Current)
	if !a.Temporary {
		a.Queue.Solo("embedding", func(ctx context.Context) {
			// Whoever first needs the library would otherwise wait for this.
			if err := a.Guides.Seed(ctx); err != nil && ctx.Err() == nil {
				a.Log.Warn("the library is not up to date", "error", err)
			}
			a.Index.KeepEmbedding(ctx, a.Log)
		})
	}
	api.Search(a.API, a.Index, a.Guides)
	api.Knowledge(a.API, a.Guides)
	api.Review(a.API, a.Guides)
}

// passages finds what the documents and the guides say about a turn's question.
func (a *App) passages(ctx context.Context, s *turn.Situation) (b turn.Briefing, err error) {
	if !s.Turn.Options.NoPassages {
		b.Sources, err = a.Guides.Passages(ctx, s.Caller.Clearance, s.Query(), s.Caller.Domains)
	}
	return b, err
}

// localOnly returns the turn.Step.LocalOnly of one part of the index.
func (a *App) localOnly(kind search.Kind) func(context.Context, access.Clearance, string) ([]string, error) {
	return func(ctx context.Context, c access.Clearance, words string) ([]string, error) {
		return a.Index.LocalOnly(ctx, c, kind, words)
	}
}
