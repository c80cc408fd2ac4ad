package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

// stalledRuns adds the workflow runs that have failed or paused to the facts of the day.
func (a *App) stalledRuns(ctx context.Context, person people.Person, f *brief.Facts) error {
	runs, err := a.Workflows.Stalled(ctx, person)
	for _, r := range runs {
		item := brief.Item{Kind: "run", ID: r.ID, Text: "A colleague's workflow", Stage: string(r.Status), Label: r.Label}.Because(r.Error)
		if r.Readable {
			item.Text = r.Title
		}
		if r.Status == workflow.Paused {
			item.Text += " has paused at a budget"
		} else {
			item.Text += " did not finish"
		}
		f.Unchecked = append(f.Unchecked, item)
	}
	return err
}
