package app

import "context"

type alertParts struct{}

func (a *App) wireAlerts(context.Context) error { return nil }
