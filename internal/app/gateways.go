package app

import "context"

func (a *App) wireGateways(context.Context) error { return nil }
