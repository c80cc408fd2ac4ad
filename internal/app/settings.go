package app

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// wireSettings has /health say when a hand edit of the settings could not be used.
func (a *App) wireSettings() {
	a.API.AddHealth(func(_ context.Context, by people.Person, fields map[string]any) error {
		if problem := a.Config.Problem(); problem != nil && by.Clearance().Level >= access.LevelLeadership {
			fields["settings_problem"] = problem.Error() + " The last good settings stay in force."
		}
		return nil
	})
}
