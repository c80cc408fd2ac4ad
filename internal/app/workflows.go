package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/team"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
	"github.com/cabinet/cabinet/internal/work/workflow/records"
	"github.com/cabinet/cabinet/library"
)

func (a *App) wireWorkflows() {
	a.Workflows = workflow.New(workflow.Deps{
		Lineage: a.Lineage, Engine: a.Engine, DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Audit: a.Audit,
		Settings: a.Settings, Conversations: a.Conversations, Sources: a.Sources, Ledger: a.Ledger,
		Outbox: a.Outbox, People: a.People, Company: a.Company, Agents: a.Agents, Meter: a.Models.Spend,
		ModelsFor: a.modelsFor, Publisher: a.Publisher,
		Approvals: a.Approvals, Recipes: recipe.NewCatalog(a.Config.Home(), library.FS, a.Agents.Knows), Models: a.Models.Lookup,
		Schedules: a.Schedules, Records: records.Reader{Company: a.Company, Memory: a.Memory},
		Link: func(runID string) string { return a.API.URL() + "/app/workflows/runs/" + runID },
	})
	a.Schedules.AddStanding(a.weeklyReview)
	a.Teams = team.Teams{
		Engine: a.Engine, Settings: a.Settings, Agents: a.Agents,
		Runs: a.Workflows, Home: a.Config.Home(),
	}
	a.Today.Add("the workflows", a.stalledRuns)
	api.Workflows(a.API, a.Workflows)
}

// weeklyReview returns the standing job of a workspace in solo mode.
func (a *App) weeklyReview(ctx context.Context, _ people.Person) ([]schedule.Job, error) {
	workspace, err := a.Company.Workspace(ctx)
	when, on := brief.When(a.Settings().Briefs.WeeklyReview)
	if err != nil || !on || !a.Settings().Briefs.Enabled || workspace.Mode != "solo" {
		return nil, err
	}
	return []schedule.Job{{Slug: "brief-weekly", Kind: workflow.WeeklyReviewKind, Name: "Weekly review", When: when}}, nil
}
