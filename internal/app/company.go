package app

import "context"

type companyParts struct{}

func (a *App) wireCompany(context.Context) error { return nil }
