package app

import "context"

type channelParts struct{}

func (a *App) wireChannels(context.Context) error { return nil }
