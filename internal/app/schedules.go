package app

import "context"

type scheduleParts struct{}

func (a *App) wireSchedules(context.Context) error { return nil }
