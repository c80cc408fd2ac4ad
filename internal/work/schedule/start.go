package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

const (
	grace      = time.Minute // after which a run is late
	longestRun = 30 * time.Minute
)

var errMoved = fault.Conflict("The schedule has just started or changed. Look at it again.")

// RunNow starts a job out of turn and returns its run, which may still be under way.
func (s *Scheduler) RunNow(ctx context.Context, by people.Person, slug string) (Run, error) {
	j, err := s.mine(ctx, by.Clearance(), by, slug, true)
	switch {
	case err != nil:
		return Run{}, err
	case j.State != Active:
		return Run{}, fault.Conflict("The schedule is disabled, so nothing was run. Enable it first.")
	case j.Running():
		return Run{}, fault.Conflict("The schedule is running already.")
	}
	return s.start(ctx, j, true)
}

// An attempt is one try at a run, with all that can be known before its transaction.
type attempt struct {
	Due
	work    Work
	table   timetable
	manual  bool
	paused  bool
	failure error
}

// start runs a job as it was read, unless someone else has moved it on since.
func (s *Scheduler) start(ctx context.Context, j Job, manual bool) (r Run, err error) {
	a := attempt{manual: manual}
	a.failure = s.plan(ctx, j, &a)
	begin := func(tx *db.Tx) (err error) {
		r, err = s.begin(ctx, tx, a)
		return err
	}
	err = s.DB.Write(ctx, begin)
	if err != nil && a.failure == nil && !errors.Is(err, errMoved) {
		a.failure = err // work that cannot start is a failed run
		err = s.DB.Write(ctx, begin)
	}
	return r, err
}

func (s *Scheduler) plan(ctx context.Context, j Job, a *attempt) (err error) {
	var unreadable error
	a.Due, err = s.situate(ctx, j)
	a.table, unreadable = j.When.read(s.Company.Zone(ctx, a.Person), s.Clock.Now())
	if err = cmp.Or(err, unreadable); err != nil {
		return err
	}
	kind, known := s.kinds[j.Kind]
	if !known {
		return fault.Invalid("This version of Cabinet cannot run a job of the kind %s.", j.Kind)
	}
	if a.work, err = kind.Plan(ctx, a.Due); err != nil || a.work.Skip != "" || a.work.Prompt == "" && a.work.Start == nil {
		return err
	}
	// What runs only once waits for the end of a pause, as its turn does.
	a.paused, err = s.Conversations.Paused(ctx, s.DB)
	a.paused = a.paused && !j.once()
	return err
}

func (s *Scheduler) begin(ctx context.Context, tx *db.Tx, a attempt) (r Run, err error) {
	j, err := lock(ctx, tx, a.ID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && j.version != a.version {
		return r, errMoved
	} else if err != nil {
		return r, err
	}
	now := s.Clock.Now()
	if open := a.table.opening(now); !a.manual && open.After(now) {
		j.wakeAt = open
		return r, s.save(ctx, tx, &j)
	}
	if r, err = s.claim(ctx, tx, &j, a); err != nil {
		return r, err
	} else if r.JobID == 0 {
		j.wakeAt = j.dueAt
		return r, s.save(ctx, tx, &j)
	}
	w := a.work
	r.Detail = Detail{
		Text: w.Text, From: w.From, Footer: w.Footer, Forbidden: w.Forbidden, Mark: w.Mark,
		Audience: a.Audience, Zone: a.table.zoneName(), Earlier: r.failures(),
	}
	r.Status, r.Attempts, r.Note, r.StartedAt, r.FinishedAt = Running, r.Attempts+1, fault.Notice{}, now, time.Time{}
	if err := saveRun(ctx, tx, &r); err != nil {
		return r, err
	}
	if err := s.linkRun(ctx, tx, j, r); err != nil {
		return r, err
	}
	switch {
	case a.failure != nil:
		err = s.end(ctx, tx, &j, &r, s.failed(a.failure))
	case a.paused:
		r.Mark = ""
		err = s.end(ctx, tx, &j, &r, Result{Skipped: "Unattended work is paused."})
	case w.Skip != "":
		j.Failures, j.LastError = 0, fault.Notice{}
		err = s.end(ctx, tx, &j, &r, Result{Skipped: w.Skip})
	case w.Start != nil:
		return r, s.launch(ctx, tx, &j, &r, func() error { return w.Start(ctx, tx, r.ID) })
	case w.Prompt != "":
		err = s.launch(ctx, tx, &j, &r, func() error { return s.submit(ctx, tx, a, &r) })
	default:
		err = s.say(ctx, tx, a, &j, &r)
	}
	return r, err
}

// claim returns the run that an attempt belongs to, and moves the job past it. It returns
// none if the instant has had its run, as it can after the system's clock was set back.
func (s *Scheduler) claim(ctx context.Context, tx *db.Tx, j *Job, a attempt) (r Run, err error) {
	now, retry := s.Clock.Now(), j.retryID
	j.retryID = 0
	switch {
	case a.manual:
		return Run{JobID: j.ID, DueAt: now, Manual: true}, nil
	case retry != 0 && (j.dueAt.IsZero() || j.dueAt.After(now)):
		return loadRun(ctx, tx, retry)
	}
	r = Run{JobID: j.ID, DueAt: j.dueAt}
	r.Folded, j.dueAt = a.table.fold(j.dueAt, now)
	r.Late = r.Folded > 0 || now.Sub(r.DueAt) > grace || r.DueAt.Before(s.started.Add(-time.Second))
	var had bool
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM schedule_runs WHERE job_id = $1 AND due_at = $2 AND NOT manual)`, j.ID, r.DueAt).Scan(&had)
	if had && !j.once() {
		return Run{}, err
	}
	r.Manual = had // someone has enabled it again
	return r, err
}

// launch marks the job as running before it starts the work, which may finish at once.
func (s *Scheduler) launch(ctx context.Context, tx *db.Tx, j *Job, r *Run, work func() error) error {
	j.runID = r.ID
	s.announce(tx, *j, *r)
	if err := s.save(ctx, tx, j); err != nil {
		return err
	}
	return work()
}

func (s *Scheduler) submit(ctx context.Context, tx *db.Tx, a attempt, r *Run) error {
	in := turn.Input{
		To: conversation.Main(a.PersonID, a.Agent), Text: a.work.Prompt, PersonID: a.PersonID, Cause: cause,
		Owner:      owner.Owner{Kind: owner.Schedule, Number: r.ID},
		Unattended: true, Options: a.work.Options, Attachments: a.work.Sources, From: lineage.Given(a.Ref()),
	}
	in.Options.Machine, in.Options.Timeout, in.Options.Label = true, longestRun, in.Options.Label.Join(a.Label.Marks())
	in.Options.Reported = true
	if a.Isolated || !a.own() {
		r.conversationID = fmt.Sprint("job~", r.ID)
		in.To = conversation.Conversation{ID: r.conversationID, Kind: conversation.Work, Agent: a.Agent, Title: a.Name, PersonID: a.PersonID}
		if !a.own() {
			in.To.PersonID, in.To.RoomLevel, in.To.Label = 0, a.Audience.Clearance.Level, a.Label.Audience()
		}
	}
	receipt, err := s.Engine.SubmitTx(ctx, tx, in)
	if err != nil {
		return err
	}
	r.TurnID = receipt.Turn.ID
	return saveRun(ctx, tx, r)
}

// say sends a text that needs no model. It also appears in the chat that the job belongs to, so that a reply makes sense there.
func (s *Scheduler) say(ctx context.Context, tx *db.Tx, a attempt, j *Job, r *Run) error {
	if err := s.end(ctx, tx, j, r, Result{Text: r.Text}); err != nil || !a.own() || j.Isolated && j.Origin == "" {
		return err
	}
	in := turn.Input{
		To: conversation.Main(j.PersonID, j.Agent), PersonID: j.PersonID, Cause: cause,
		From:    lineage.Used(append(r.From, j.Ref())...),
		Options: conversation.Options{Machine: true, Canned: headed(*j, r.Text), Label: j.Label.Marks()},
	}
	if !j.Label.Tainted {
		in.Text = "A scheduled message was sent to the user: " + in.Options.Canned
	}
	if j.Isolated {
		origin, err := s.Conversations.Load(ctx, tx, j.Origin)
		if errors.Is(err, fault.ErrNotFound) || err == nil && (origin.Kind != conversation.Chat || origin.PersonID != j.PersonID) {
			return nil
		} else if err != nil {
			return err
		}
		in.To = origin
	}
	_, err := s.Engine.SubmitTx(ctx, tx, in)
	return err
}

// headed puts the job's name before its output: on the same line, unless that would break the Markdown.
func headed(j Job, text string) string {
	if text != "" && strings.ContainsAny(text[:1], "#|`>-*0123456789") && strings.Contains(text, "\n") {
		return phrase.Paragraphs("["+j.Name+"]", text)
	}
	return "[" + j.Name + "] " + text
}
