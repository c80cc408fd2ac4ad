package schedule

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Create stores a job that someone asks for. By default it is a Prompt for the default agent, runs for them and is theirs alone.
func (s *Scheduler) Create(ctx context.Context, by people.Person, j Job) (Job, error) {
	if err := s.draft(ctx, by, &j); err != nil {
		return Job{}, err
	}
	err := s.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if j.Slug, err = s.freeSlug(ctx, tx, j.Name); err != nil {
			return err
		}
		return s.save(ctx, tx, &j)
	})
	return j, err
}

// draft completes and checks a new job.
func (s *Scheduler) draft(ctx context.Context, by people.Person, j *Job) error {
	j.ID, j.Standing, j.PersonID, j.Label = 0, false, cmp.Or(j.PersonID, by.ID), cmp.Or(j.Label, access.PrivateTo(by.ID))
	s.fill(j)
	person, err := s.check(ctx, by, j)
	if err != nil {
		return err
	}
	if err := s.retime(ctx, j, person); err != nil {
		return err
	}
	return s.refusePast(ctx, *j)
}

// refusePast refuses a new time that has gone by, at which the job would run at once and be used up.
func (s *Scheduler) refusePast(ctx context.Context, j Job) error {
	if !j.once() || s.Clock.Since(j.dueAt) <= grace {
		return nil
	}
	return fault.Invalid("That time has passed: it is now %s. Choose a later one.", Moment(s.Clock.Now(), s.JobZone(ctx, j)))
}

func (s *Scheduler) fill(j *Job) {
	j.Kind, j.Agent, j.State = cmp.Or(j.Kind, Prompt), cmp.Or(j.Agent, s.Settings().DefaultAgent), cmp.Or(j.State, Active)
	j.CreatedAt, j.Label = cmp.Or(j.CreatedAt, s.Clock.Now()), cmp.Or(j.Label, access.PrivateTo(j.PersonID))
}

// Import stores a job for a person as it stood elsewhere, with its Slug, State and times. Only its timing is
// checked: whatever else it lacks is reported when it runs. A slug that is taken is a Conflict.
func (s *Scheduler) Import(ctx context.Context, tx *db.Tx, person people.Person, j Job) (_ Job, err error) {
	j.ID, j.Standing, j.PersonID = 0, false, person.ID
	s.fill(&j)
	if err := s.retime(ctx, &j, person); err != nil {
		return j, err
	}
	if j.Slug == "" {
		j.Slug, err = s.freeSlug(ctx, tx, j.Name)
	} else if used, failure := taken(ctx, tx, j.Slug); used || failure != nil {
		err = cmp.Or(failure, fault.Conflict("There is a schedule with the id %s already.", j.Slug))
	}
	if err == nil {
		err = s.save(ctx, tx, &j)
	}
	return j, err
}

// check tidies and checks all of a job but its timing, and returns its person.
func (s *Scheduler) check(ctx context.Context, by people.Person, j *Job) (person people.Person, err error) {
	const longestName = 200
	j.Name, j.Prompt = strings.Join(strings.Fields(j.Name), " "), strings.TrimSpace(j.Prompt)
	j.Channel, j.Recipient = strings.ToLower(strings.TrimSpace(j.Channel)), strings.TrimSpace(j.Recipient)
	kind, known := s.kinds[j.Kind]
	switch all := j.Name + j.Prompt + j.Data + j.Recipient + j.CreatedBy; {
	case !known:
		return person, fault.Invalid("There is no such kind of job.")
	case j.Name == "" || utf8.RuneCountInString(j.Name) > longestName || len(j.Recipient+j.CreatedBy) > 2*longestName:
		return person, fault.Invalid("name is required, and may have at most 200 characters.")
	case j.Prompt == "" && (j.Kind == Prompt || j.Kind == Reminder):
		return person, fault.Invalid("prompt is required: say what the job is to do.")
	case utf8.RuneCountInString(j.Prompt) > turn.MaxMessage:
		return person, fault.TooLarge("prompt may have at most 32,000 characters. Upload the rest as a document.")
	case strings.Contains(all, "\x00") || !utf8.ValidString(all):
		return person, fault.Invalid("The job holds characters that are not text.")
	case j.Channel != "" && !slices.Contains(Channels(), j.Channel), j.Channel == "" && j.Recipient != "":
		return person, fault.Invalid("channel must be one of %s.", strings.Join(Channels(), ", "))
	case by.Role != access.RoleOwner && (j.PersonID != by.ID || j.Recipient != ""):
		return person, fault.Forbidden("Only the owner may schedule something for someone else.")
	}
	if _, err := s.Agents.Get(j.Agent); err != nil {
		return person, fault.Invalid("agent: %v", err)
	}
	d, err := s.situate(ctx, *j)
	if text, refused := fault.Message(err); refused {
		return person, fault.Invalid("The job could not run. %s", text)
	} else if err != nil || kind.Check == nil {
		return d.Person, err
	}
	return d.Person, kind.Check(ctx, *j)
}

// retime starts a job's timing afresh from now.
func (s *Scheduler) retime(ctx context.Context, j *Job, person people.Person) error {
	now := s.Clock.Now()
	table, err := j.When.read(s.Company.Zone(ctx, person), now)
	if err != nil {
		return err
	}
	if j.dueAt = table.first(now); j.dueAt.Unix() <= 0 {
		return fault.Invalid("schedule names no time that will come. Check its date, and that it falls within its activeHours.")
	}
	j.wakeAt, j.retryID, j.zone = j.dueAt, 0, ""
	if _, fixed := stamp(j.When.At, table.zone); j.once() && !fixed {
		j.When.At = j.dueAt.In(table.zone).Format(time.RFC3339)
	} else if j.When.Zone == "" && (j.When.Cron != "" || table.open != table.shut) {
		j.zone = table.zoneName()
	}
	return nil
}

func taken(ctx context.Context, tx *db.Tx, slug string) (used bool, err error) {
	if err := tx.Lock(ctx, loop); err != nil {
		return false, err
	}
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM schedules WHERE slug = $1)`, slug).Scan(&used)
	return used, err
}

// freeSlug makes an id from a name. Those that begin with "heartbeat-" or "brief-" are kept for standing jobs.
func (s *Scheduler) freeSlug(ctx context.Context, tx *db.Tx, name string) (string, error) {
	const probes = 20
	base := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if base == "" {
		base = fmt.Sprint("job-", s.Clock.Now().UnixMilli())
	} else if strings.HasPrefix(base+"-", "heartbeat-") || strings.HasPrefix(base, "brief-") {
		base = "job-" + base
	}
	for n, slug := int64(2), base; ; n, slug = n+1, fmt.Sprint(base, "-", n) {
		if used, err := taken(ctx, tx, slug); !used || err != nil {
			return slug, err
		}
		if n == probes { // so that many jobs of one name are each made as quickly as the first
			if err := tx.QueryRow(ctx, `SELECT MAX(id) + $1 FROM schedules`, n).Scan(&n); err != nil {
				return "", err
			}
		}
	}
}

// mine returns a job that someone may change. Leadership may also switch a shared one off or on, but not put words into it.
func (s *Scheduler) mine(ctx context.Context, c access.Clearance, by people.Person, slug string, switching bool) (Job, error) {
	j, err := s.Get(ctx, c, slug)
	switch {
	case err != nil, j.PersonID == by.ID, by.Role == access.RoleOwner, switching && by.Role == access.RoleLeadership:
		return j, err
	}
	return j, fault.Forbidden("Only the person who made this schedule, or the owner, may change it.")
}

var errStanding = fault.Conflict("This job follows the settings under briefs or heartbeat. Change it there, or disable it.")

// Update changes what a job does, when, for whom and whether it is Active or Paused, by calling edit.
func (s *Scheduler) Update(ctx context.Context, by people.Person, slug string, edit func(*Job) error) (Job, error) {
	return s.update(ctx, by.Clearance(), by, slug, edit)
}

// SetEnabled switches a job on or off. One that is switched on starts afresh: what it has missed is not made up.
func (s *Scheduler) SetEnabled(ctx context.Context, by people.Person, slug string, enabled bool) (Job, error) {
	return s.Update(ctx, by, slug, func(j *Job) error { j.Enable(enabled); return nil })
}

// Enable is for the edit of an Update.
func (j *Job) Enable(enabled bool) {
	if enabled {
		j.State = Active
	} else if j.State == Active || j.State == Broken {
		j.State = Paused
	}
}

// revise returns a job as it is and as edit would leave it.
func (s *Scheduler) revise(ctx context.Context, c access.Clearance, by people.Person, slug string, edit func(*Job) error) (was, j Job, err error) {
	if was, err = s.mine(ctx, c, by, slug, true); err != nil {
		return was, j, err
	}
	j = was
	if err := edit(&j); err != nil {
		return was, j, err
	}
	if j.Channel != was.Channel || j.Recipient != was.Recipient || j.PersonID != was.PersonID {
		j.Destination = ""
	}
	rest := j
	rest.State = was.State
	person, err := s.People.Get(ctx, j.PersonID)
	switch {
	case err != nil || reflect.DeepEqual(rest, was):
	case was.Standing:
		err = errStanding
	default:
		if _, err = s.mine(ctx, c, by, slug, false); err == nil {
			_, err = s.check(ctx, by, &j)
		}
	}
	if j.State == Completed && !j.When.same(was.When) {
		j.State = Active
	}
	if err == nil && (!j.When.same(was.When) || j.State == Active && was.State != Active) {
		err = s.retime(ctx, &j, person)
	}
	if err == nil && !j.When.same(was.When) {
		err = s.refusePast(ctx, j)
	}
	return was, j, err
}

func (s *Scheduler) update(ctx context.Context, c access.Clearance, by people.Person, slug string, edit func(*Job) error) (Job, error) {
	for {
		was, j, err := s.revise(ctx, c, by, slug, edit)
		if err != nil {
			return Job{}, err
		}
		if j.State == Active && was.State != Active {
			j.Failures, j.LastError = 0, fault.Notice{}
		}
		var moved bool
		err = s.DB.Write(ctx, func(tx *db.Tx) error {
			now, err := lock(ctx, tx, j.ID)
			if moved = now.version != was.version; moved || err != nil {
				return err
			}
			return s.save(ctx, tx, &j)
		})
		if !moved || err != nil {
			return j, err
		}
	}
}

// Cancel ends a job that is waiting, and keeps it on record.
func (s *Scheduler) Cancel(ctx context.Context, by people.Person, slug string) (Job, error) {
	j, err := s.Update(ctx, by, slug, func(j *Job) error {
		if j.State != Active || j.Running() {
			return fault.Conflict("Only an action that is pending can be cancelled.")
		}
		j.State = Cancelled
		return nil
	})
	if err == nil {
		s.Audit.Record(ctx, audit.Event{
			Type: "scheduled_action_cancelled", Actor: by.Name, Summary: "Cancelled " + j.Name, Details: map[string]any{"job": j.Slug}, Label: j.Label,
		})
	}
	return j, err
}

// Delete removes a job with its history. A run that is under way is finished first.
func (s *Scheduler) Delete(ctx context.Context, by people.Person, slug string) error {
	return s.delete(ctx, by.Clearance(), by, slug)
}

func (s *Scheduler) delete(ctx context.Context, c access.Clearance, by people.Person, slug string) error {
	found, err := s.mine(ctx, c, by, slug, true)
	if err != nil {
		return err
	} else if found.Standing {
		return errStanding
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		j, err := lock(ctx, tx, found.ID)
		if err != nil {
			return err
		} else if !j.Running() {
			return s.remove(ctx, tx, j)
		}
		j.State, j.Slug = off, fmt.Sprint(j.Slug, "~", j.ID)
		return s.save(ctx, tx, &j)
	})
}

func (s *Scheduler) remove(ctx context.Context, tx *db.Tx, j Job) error {
	if err := s.prune(ctx, tx, j.ID, 0, 0); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM schedules WHERE id = $1`, j.ID)
	return err
}
