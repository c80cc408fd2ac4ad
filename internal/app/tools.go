package app

import "context"

type toolParts struct{}

func (a *App) wireTools(context.Context) error { return nil }
