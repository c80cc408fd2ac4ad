package app

import "context"

type searchParts struct{}

func (a *App) wireSearch(context.Context) error { return nil }
