package web

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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
}

// Spend adds the page of what models have cost.
func Spend(s *Site, meter *budget.Meter) {
	s.Page("/app/spend", access.LevelLeadership, func(v *Visit) (View, error) {
		zone := meter.Zone(v.Ctx)
		year, month, day := v.Now.In(zone).Date()
		since := time.Date(year, month, day-chartedDays+1, 0, 0, 0, 0, zone)
		status, err := meter.Status(v.Ctx)
		usage, usageErr := meter.Usage(v.Ctx, v.Clearance, since, time.Time{})
		p := spendPage{Visit: v, status: status, usage: usage}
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
	return fmt.Sprintf("%.1f", max(1, 100*day.CostUSD/p.top()))
}

// top is the round sum at which the chart's scale ends.
func (p spendPage) top() float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(max(p.peak, 0.01)))))
	return 2 * unit * max(1, math.Ceil(p.peak/unit/2))
}

func dearestFirst(groups []budget.Group) []budget.Group {
	groups = slices.SortedStableFunc(slices.Values(groups), func(a, b budget.Group) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return groups[:min(len(groups), listedRows)]
}
