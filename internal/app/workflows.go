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

type workflowParts struct {
	Workflows *workflow.Service
}

func (a *App) wireWorkflows(context.Context) error {
	a.Workflows = workflow.New(workflow.Deps{
		Engine: a.Engine, Desk: a.Approvals, Recipes: recipe.NewCatalog(a.Config.Home(), library.FS, a.Agents.Knows), Models: a.Models.Lookup,
		Schedules: a.Schedules, Records: records.Reader{Company: a.Company, Memory: a.Memory},
		Link: func(runID string) string { return a.API.URL() + "/app/workflows/runs/" + runID },
	})
	a.Schedules.AddStanding(a.weeklyReview)
	team.Register(a.Engine, a.Workflows, a.Config.Home())
	api.Workflows(a.API, a.Workflows)
	return nil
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
