package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

func (a *App) wireCompany() {
	a.People.Follow(a.Settings, a.Log)
	a.onStart(a.People.Sync)
	a.Company.Log, a.Company.DefaultZone = a.Log, func() string { return a.Settings().Timezone }
	a.Models.Spend.FollowZone(a.Company.CompanyZone)
	a.Onboard = &onboard.Service{
		DB: a.DB, Clock: a.Clock, People: a.People, Company: a.Company, Reader: a.Reader, Model: a.Models,
		Models: func() []string { return a.Models.For("onboarding_interviewer", provider.Wish{}) },
	}
	api.Company(a.API, a.Company)
	api.People(a.API)
	api.Departments(a.API, a.Company)
	api.Onboarding(a.API, a.Onboard)
	api.OpenID(a.API)
}

// LoadDemo fills an empty workspace with the invented company of library/demo.
func (a *App) LoadDemo(ctx context.Context) error {
	return a.Onboard.LoadDemo(ctx, a.Documents, a.Numbers)
}
