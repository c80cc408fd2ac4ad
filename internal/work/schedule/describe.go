package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Moment words a time for people, with its zone.
func Moment(at time.Time, zone *time.Location) string {
	return at.In(zone).Format("Monday 2 January 2006 at 15:04") + " (" + company.ZoneName(zone) + ")"
}

// ZoneOf returns the name of the zone in which a person's jobs run, unless they name another.
func (s *Scheduler) ZoneOf(ctx context.Context, person people.Person) string {
	return company.ZoneName(s.Company.Zone(ctx, person))
}

// JobZone returns the zone on whose clocks a job's times are read.
func (s *Scheduler) JobZone(ctx context.Context, j Job) *time.Location {
	if zone, err := time.LoadLocation(j.When.Zone); err == nil && j.When.Zone != "" {
		return zone
	}
	person, _ := s.People.Get(ctx, j.PersonID) // for nobody, it is the company's
	return s.Company.Zone(ctx, person)
}

// Describe says when a job runs next and in which zone, where its output goes and, for a routine, what it is likely to cost.
func (s *Scheduler) Describe(ctx context.Context, j Job) string {
	if j.Next().IsZero() {
		return "It is not due to run."
	}
	d, _ := s.situate(ctx, j) // a run reports what is wrong
	table, err := j.When.read(s.Company.Zone(ctx, d.Person), s.Clock.Now())
	if err != nil {
		return s.Engine.Explain(err).Error()
	}
	text := "It runs once, on " + Moment(j.Next(), table.zone) + "."
	if !j.once() {
		text = fmt.Sprintf("It runs %s, next on %s.", j.When, Moment(j.Next(), table.zone))
	}
	switch {
	case j.Kind == Reminder:
		text += " It is a plain reminder, which needs no model and costs nothing."
	case j.Kind == Prompt && !j.once():
		text += " " + s.estimate(ctx, j, table)
	}
	if d.Audience.Unreached != "" {
		text += " " + d.Audience.Unreached
	}
	if !s.Settings().Scheduler.Enabled {
		text += " Nothing runs while scheduler.enabled is false."
	}
	return text
}

// estimate goes by the job's own runs or, before it has any, by a run of two calls with one look-up between them.
func (s *Scheduler) estimate(ctx context.Context, j Job, table timetable) string {
	const often = 28
	var each float64
	if err := s.DB.QueryRow(ctx, `SELECT COALESCE(AVG(cost_usd), 0) FROM schedule_runs WHERE job_id = $1 AND status = 'ok'`, j.ID).Scan(&each); err != nil || each == 0 {
		who, _ := s.Agents.Get(j.Agent)
		models, err := s.Models(s.ModelsFor(who))
		if err != nil {
			return s.Engine.Explain(err).Error()
		}
		each = models[0].Price.Cost(llm.Usage{CacheWrite: 12000, CacheRead: 9000, Output: 1000})
	}
	now := s.Clock.Now()
	count, _ := table.fold(now, now.Add(30*day))
	runs := float64(count)
	if count < often {
		count, _ = table.fold(now, now.AddDate(1, 0, 0))
		runs = float64(count) / 12
	}
	text := fmt.Sprintf("The schedule is likely to cost about $%.2f a month, at $%.3f a run.", runs*each, each)
	if limit := s.Settings().Budget.MonthlyUSD; runs*each > limit && limit > 0 {
		text += fmt.Sprintf(" The monthly budget is $%.0f, and would be used up.", limit)
	}
	return text
}
