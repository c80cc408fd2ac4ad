package app

import (
	"github.com/cabinet/cabinet/internal/work/brief"
)

// wireBrief adds to the day's facts what needs several features at once.
func (a *App) wireBrief() {
	diary := brief.Diary{
		Sources: a.Sync, People: a.People, Company: a.Company, Memory: a.Memory, Obligations: a.Obligations, Alerts: a.Alerts,
	}
	a.Today.CatchUp = diary.CatchUp
	a.Today.Add("the calendar", diary.Gather)
	a.Today.Add("the sources", brief.SourceGaps(a.Sync))
}
