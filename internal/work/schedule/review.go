package schedule

import (
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// AddStanding adds jobs that follow from the settings and run for the owner. wanted is asked about once a minute
// for those that should exist now, each with a Slug that begins with "brief-" or "heartbeat-", a Kind, a Name and a When.
func (s *Scheduler) AddStanding(wanted func(ctx context.Context, owner people.Person) ([]Job, error)) {
	s.standing = append(s.standing, wanted)
}

// Review catches up with what no event announces: settings, time zones, and runs whose conversation was deleted.
func (s *Scheduler) Review(ctx context.Context) error {
	s.reviewed.Store(s.Clock.Now().Unix())
	return errors.Join(s.keepStanding(ctx), s.followZones(ctx), s.endOrphans(ctx))
}

func (s *Scheduler) keepStanding(ctx context.Context) error {
	owner, err := s.People.Owner(ctx)
	if err != nil {
		return err
	}
	var wanted []Job
	for _, more := range s.standing {
		jobs, err := more(ctx, owner)
		if err != nil {
			return err
		}
		wanted = append(wanted, jobs...)
	}
	stored, err := db.All(ctx, s.DB, scanJob, selectJobs+`standing`)
	if err != nil {
		return err
	}
	for _, j := range stored {
		i := slices.IndexFunc(wanted, func(w Job) bool { return w.Slug == j.Slug })
		if i < 0 {
			if j.State == Active || j.State == Broken {
				j.State = off
				err = errors.Join(err, s.replace(ctx, j))
			}
			continue
		}
		w := wanted[i]
		wanted = slices.Delete(wanted, i, i+1)
		s.fill(&w)
		if j.State == off || !j.When.same(w.When) || j.Name != w.Name || j.Agent != w.Agent || j.Data != w.Data {
			j.When, j.Name, j.Agent, j.Data = w.When, w.Name, w.Agent, w.Data
			if j.State == off {
				j.State, j.Failures, j.LastError = Active, 0, fault.Notice{}
			}
			err = errors.Join(err, s.restart(ctx, j, owner))
		}
	}
	for _, j := range wanted {
		err = errors.Join(err, s.stand(ctx, j, owner))
	}
	return err
}

func (s *Scheduler) stand(ctx context.Context, j Job, owner people.Person) error {
	j.Standing, j.Isolated, j.PersonID = true, true, owner.ID
	s.fill(&j)
	if err := s.retime(ctx, &j, owner); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		if used, err := taken(ctx, tx, j.Slug); used || err != nil {
			return err
		}
		return s.save(ctx, tx, &j)
	})
}

func (s *Scheduler) restart(ctx context.Context, j Job, person people.Person) error {
	if err := s.retime(ctx, &j, person); err != nil {
		return err
	}
	return s.replace(ctx, j)
}

// replace stores a job, unless it has changed since it was read. The next review then sees to it.
func (s *Scheduler) replace(ctx context.Context, j Job) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		now, err := lock(ctx, tx, j.ID)
		if errors.Is(err, fault.ErrNotFound) || err == nil && now.version != j.version {
			return nil
		} else if err != nil {
			return err
		}
		return s.save(ctx, tx, &j)
	})
}

// followZones moves the routines of a person whose time zone has changed. One that is overdue runs first.
func (s *Scheduler) followZones(ctx context.Context) error {
	groups, err := db.All(ctx, s.DB, func(row db.Row) (j Job, err error) {
		err = row.Scan(&j.PersonID, &j.zone)
		return j, err
	}, `SELECT DISTINCT person_id, zone FROM schedules WHERE zone <> ''`)
	if err != nil {
		return err
	}
	for _, group := range groups {
		person, err := s.People.Get(ctx, group.PersonID)
		if err != nil {
			return err
		}
		if s.ZoneOf(ctx, person) == group.zone {
			continue
		}
		jobs, err := db.All(ctx, s.DB, scanJob, selectJobs+`zone <> '' AND person_id = $1 AND zone = $2 AND state = 'active' AND due_at > $3`,
			person.ID, group.zone, s.Clock.Now())
		for _, j := range jobs {
			err = errors.Join(err, s.restart(ctx, j, person))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endOrphans fails the runs whose turns no longer exist.
func (s *Scheduler) endOrphans(ctx context.Context) error {
	running, err := db.All(ctx, s.DB, func(row db.Row) (r Run, err error) {
		err = row.Scan(&r.ID, &r.TurnID)
		return r, err
	}, `SELECT id, turn_id FROM schedule_runs WHERE status = 'running' AND turn_id <> 0`)
	for _, r := range running {
		_, missing := s.Conversations.LoadTurn(ctx, s.DB, r.TurnID)
		if !errors.Is(missing, fault.ErrNotFound) {
			continue
		}
		err = errors.Join(err, s.DB.Write(ctx, func(tx *db.Tx) error {
			return s.Finish(ctx, tx, r.ID, Result{Error: fault.Say("Its conversation was deleted while it ran.")})
		}))
	}
	return err
}
