package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/access"
)

const (
	chartedDays = 30
	warnAt      = 0.8 // of a budget
)

type spendPage struct {
	*Visit
	status budget.Status
	usage  budget.Report
	days   []budget.Group // every one of the period, oldest first
	peak   float64
	agent  func(string) string
}

// Spend adds the page of what models have cost.
func Spend(s *Site, meter *budget.Meter) {
	s.Page("/app/spend", access.LevelLeadership, func(v *Visit) (View, error) {
		year, month, day := v.Now.In(s.api.Settings().Zone()).Date()
		since := time.Date(year, month, day-chartedDays+1, 0, 0, 0, 0, s.api.Settings().Zone())
		status, err := meter.Status(v.Ctx)
		usage, usageErr := meter.Usage(v.Ctx, v.Clearance, since, time.Time{})
		p := spendPage{Visit: v, status: status, usage: usage, agent: s.actorNames()}
		for i := range chartedDays {
			date := since.AddDate(0, 0, i)
			g := budget.Group{Key: date.Format("2 Jan")}
			if at := slices.IndexFunc(usage.ByDay, func(g budget.Group) bool { return g.Key == date.Format(time.DateOnly) }); at >= 0 {
				g.Totals = usage.ByDay[at].Totals
			}
			p.days, p.peak = append(p.days, g), max(p.peak, g.CostUSD)
		}
		return View{Title: "Spend", Body: p.render()}, errors.Join(err, usageErr)
	})
}

// actorNames returns a function that gives an agent's name for its id, and puts any other name into words.
func (s *Site) actorNames() func(string) string {
	names := map[string]string{"": "Cabinet itself"}
	agents, _ := s.e.Agents.All() // one that cannot be read goes by its id
	for _, who := range agents {
		names[who.ID] = who.Name
	}
	return func(id string) string { return cmp.Or(names[id], ui.Words(id)) }
}

func used(p budget.Period) float64 {
	if p.LimitUSD <= 0 {
		return 1
	}
	return p.SpentUSD / p.LimitUSD
}

func usedTone(p budget.Period) ui.Tone {
	switch {
	case used(p) >= 1:
		return ui.Bad
	case used(p) >= warnAt:
		return ui.Warn
	}
	return ui.Info
}

func (p spendPage) height(day budget.Group) string {
	return fmt.Sprintf("%.1f", max(0.6, 100*day.CostUSD/max(p.peak, 1e-9)))
}

func dearestFirst(groups []budget.Group) []budget.Group {
	groups = slices.SortedStableFunc(slices.Values(groups), func(a, b budget.Group) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return groups[:min(len(groups), listedRows)]
}
