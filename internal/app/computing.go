package app

import "context"

func (a *App) wireComputing(context.Context) error { return nil }
