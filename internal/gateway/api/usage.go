package api

import (
	"context"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/store/people"
)

type usageQuery struct {
	Since string `query:"since" doc:"A date in the workspace's time zone, or a time; inclusive."`
	Until string `query:"until" doc:"A date in the workspace's time zone, or a time; inclusive."`
}

// A UsageRow sums the model calls of one group, which one of its first fields names.
type UsageRow struct {
	Day      string `json:"day,omitempty"`
	Model    string `json:"model,omitempty"`
	Agent    string `json:"agent,omitempty"`
	PersonID int64  `json:"person_id,omitempty"`
	Person   string `json:"person,omitempty" doc:"Absent for work that was done for nobody in particular."`
	Cause    string `json:"cause,omitempty"`
	Source   string `json:"source,omitempty" doc:"Open Executive's name for the cause."`
	budget.Totals
	CacheRate   float64 `json:"cache_rate" doc:"The share of input tokens read from a cache, from 0 to 1."`
	WebSearches int     `json:"web_search_requests" doc:"Searches billed by the model's provider, which Cabinet never asks for."`
}

type usageReport struct {
	Since    *string       `json:"since"`
	Until    *string       `json:"until"`
	Totals   UsageRow      `json:"totals"`
	ByDay    []UsageRow    `json:"by_day"`
	ByModel  []UsageRow    `json:"by_model"`
	ByAgent  []UsageRow    `json:"by_agent"`
	ByPerson []UsageRow    `json:"by_person"`
	ByCause  []UsageRow    `json:"by_cause"`
	BySource []UsageRow    `json:"by_source"`
	Budget   budget.Status `json:"budget" doc:"Today and this month, whatever period was asked for."`
}

type usageRoutes struct {
	s     *Server
	meter *budget.Meter
}

// Usage adds the report on model calls and their cost.
func Usage(s *Server, meter *budget.Meter) {
	h := usageRoutes{s, meter}
	Route(s, "GET /usage", "Report spend, the cache rate and the budgets", h.report, ForLeadership)
	Route(s, "GET /audit/usage", "Report spend, at Open Executive's address", h.report, ForLeadership)
}

func (h usageRoutes) report(ctx context.Context, by people.Person, in *usageQuery) (out usageReport, err error) {
	since, err := h.bound(ctx, "since", in.Since, false)
	if err != nil {
		return out, err
	}
	until, err := h.bound(ctx, "until", in.Until, true)
	if err != nil {
		return out, err
	}
	r, err := h.meter.Usage(ctx, by.Clearance(), since, until)
	if err != nil {
		return out, err
	}
	out = usageReport{
		Since: OrNull(in.Since), Until: OrNull(in.Until), Totals: UsageRow{Totals: r.Totals, CacheRate: r.Totals.CacheRate()},
		ByDay:    usageRows(r.ByDay, func(key string) UsageRow { return UsageRow{Day: key} }),
		ByModel:  usageRows(r.ByModel, func(key string) UsageRow { return UsageRow{Model: key} }),
		ByAgent:  usageRows(r.ByAgent, func(key string) UsageRow { return UsageRow{Agent: key} }),
		ByCause:  usageRows(r.ByCause, func(key string) UsageRow { return UsageRow{Cause: key} }),
		BySource: usageRows(r.ByCause, func(key string) UsageRow { return UsageRow{Source: key} }),
		ByPerson: usageRows(r.ByPerson, func(key string) UsageRow {
			id, _ := strconv.ParseInt(key, 10, 64)
			person, _ := h.s.People.Get(ctx, id) // the sum stands without a name
			return UsageRow{PersonID: id, Person: person.Name}
		}),
	}
	out.Budget, err = h.meter.Status(ctx)
	return out, err
}

// bound reads a date as the budget's day, and returns for an end the first instant after it.
func (h usageRoutes) bound(ctx context.Context, name, text string, end bool) (time.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, h.meter.Zone(ctx)); err == nil && end {
		return day.AddDate(0, 0, 1), nil
	} else if err == nil {
		return day, nil
	}
	t, err := ParseBound(name, text, end)
	if end && !t.IsZero() {
		t = t.Add(time.Millisecond)
	}
	return t, err
}

func usageRows(groups []budget.Group, name func(key string) UsageRow) []UsageRow {
	return List(groups, func(g budget.Group) UsageRow {
		row := name(g.Key)
		row.Totals, row.CacheRate = g.Totals, g.CacheRate()
		return row
	})
}
