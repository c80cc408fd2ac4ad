package app

import "context"

type workflowParts struct{}

func (a *App) wireWorkflows(context.Context) error { return nil }
