package app

import "context"

func (a *App) wireModels(context.Context) error { return nil }
