package app

import "context"

func (a *App) wireWeb(context.Context) error { return nil }
