package schedule

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

// NothingToReport anywhere in an agent's answer keeps it from being delivered.
const NothingToReport = "HEARTBEAT_OK"

// A Result is how an attempt ended. The zero value is a success with nothing to send.
type Result struct {
	Text      string // to send
	Skipped   string // why the work was not done, if that is no failure
	Error     string
	Permanent bool // the error disables the job
	CostUSD   float64

	retry   bool
	sources []string
	turn    conversation.Turn
}

func (s *Scheduler) failed(err error) Result {
	permanent := errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrForbidden)
	return Result{Error: s.engine.Explain(err), Permanent: permanent, retry: !permanent}
}

// Finish ends a run that Work.Start began. It does nothing for one that has ended or is gone.
func (s *Scheduler) Finish(ctx context.Context, tx *db.Tx, runID int64, result Result) error {
	return s.finish(ctx, tx, runID, func(*Run) (Result, error) { return result, nil })
}

func (s *Scheduler) finish(ctx context.Context, tx *db.Tx, runID int64, result func(*Run) (Result, error)) error {
	r, err := loadRun(ctx, tx, runID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	j, err := lock(ctx, tx, r.JobID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && j.runID != r.ID {
		return nil
	} else if err != nil {
		return err
	}
	res, err := result(&r)
	if err != nil {
		return err
	}
	return s.end(ctx, tx, &j, &r, res)
}

// answered is the Finisher of a job's turns.
func (s *Scheduler) answered(ctx context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
	number, ours := strings.CutPrefix(t.Ref, refPrefix)
	runID, _ := strconv.ParseInt(number, 10, 64)
	switch {
	case !ours || t.Cause != cause:
		return nil
	case t.Options.Resumes != 0:
		return s.followUp(ctx, tx, runID, t)
	}
	return s.finish(ctx, tx, runID, func(r *Run) (Result, error) { return s.resultOf(ctx, r, t) })
}

func (s *Scheduler) resultOf(ctx context.Context, r *Run, t conversation.Turn) (Result, error) {
	res := Result{CostUSD: t.Outcome.CostUSD, turn: t}
	switch reason := t.Outcome.Reason; {
	case t.Status == conversation.Stopped:
		r.Mark, res.Skipped = "", "It was stopped."
	case t.Status == conversation.Failed && r.Text != "":
		r.Note, res.Text = "No model wrote this up. "+t.Outcome.Error, r.Text
	case t.Status == conversation.Failed:
		effects, err := s.Ledger.Since(ctx, t.ConversationID, t.ID)
		// Another attempt would start from the beginning, and do again what this one did.
		acted := slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.TurnID == t.ID && e.Status != effect.Failed })
		res.Error, res.Permanent = t.Outcome.Error, reason == conversation.ReasonSetup || reason == conversation.ReasonNoModel
		res.retry = reason == conversation.ReasonModel && !acted
		return res, err
	case strings.Contains(strings.ReplaceAll(t.Answer, `\_`, "_"), NothingToReport):
		r.Text, r.Suppressed = "", true
	default:
		answers, err := s.engine.Answers(ctx, r.Audience.Clearance, t)
		if err != nil {
			return res, err
		}
		body := answers[0].Body()
		r.Text, res.Text, res.sources = "", body.Text, body.Sources
	}
	return res, nil
}

// followUp passes on what came of a call that a run had left waiting for approval.
func (s *Scheduler) followUp(ctx context.Context, tx *db.Tx, runID int64, t conversation.Turn) error {
	r, err := loadRun(ctx, tx, runID)
	if errors.Is(err, sql.ErrNoRows) {
		r.Audience, err = Audience{Destination: outbox.ToPerson(t.PersonID), Label: access.PrivateTo(t.PersonID)}, nil
	}
	if err != nil {
		return err
	}
	answers, err := s.engine.Answers(ctx, r.Audience.Clearance, t)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE schedule_runs SET cost_usd = cost_usd + $2 WHERE id = $1`, runID, t.Outcome.CostUSD); err != nil {
		return err
	}
	body := answers[0].Body()
	if body.Text == "" || strings.Contains(body.Text, NothingToReport) {
		return nil
	}
	return s.send(ctx, tx, r.Audience, t, body)
}

func (s *Scheduler) send(ctx context.Context, tx *db.Tx, to Audience, t conversation.Turn, body outbox.Body) error {
	return s.Outbox.Add(ctx, tx, outbox.Message{
		Destination: to.Destination, ConversationID: t.ConversationID, TurnID: t.ID, Body: body, Label: to.Label.At(t.Level),
	})
}

// end records an attempt, sends its output or reports its failure, and says when the job runs next.
func (s *Scheduler) end(ctx context.Context, tx *db.Tx, j *Job, r *Run, res Result) (err error) {
	r.FinishedAt, r.CostUSD, r.Permanent = s.Clock.Now(), r.CostUSD+res.CostUSD, res.Permanent
	j.runID, j.wakeAt = 0, j.dueAt
	switch {
	case res.Error != "":
		r.Status, r.Note = Failed, res.Error
		err = s.fail(ctx, tx, j, *r, res)
	case res.Skipped != "":
		r.Status, r.Note, j.Mark = Skipped, res.Skipped, cmp.Or(r.Mark, j.Mark)
		if j.State == Active && j.dueAt.IsZero() {
			j.State = Paused
		}
	default:
		r.Status, j.Mark, j.SucceededAt, j.Failures, j.LastError = OK, r.Mark, r.StartedAt, 0, ""
		// A job that was given a new time while it ran is not done.
		if j.State == Active && (j.dueAt.IsZero() || j.once() && r.Manual) {
			j.State = Completed
		}
		err = s.deliver(ctx, tx, *j, r, res)
	}
	if err != nil {
		return err
	}
	if r.Mark = ""; r.Status != OK {
		r.Text, r.Footer = "", ""
	}
	s.record(ctx, tx, *j, *r)
	if j.State == off && !j.Standing || j.State == Completed && j.DeleteAfterRun {
		return s.remove(ctx, tx, *j)
	}
	if err := saveRun(ctx, tx, r); err != nil {
		return err
	}
	if err := s.save(ctx, tx, j); err != nil {
		return err
	}
	keep := s.Settings().Scheduler.RunHistory
	return s.prune(ctx, tx, j.ID, keep.LogRetention, keep.SessionRetention)
}

func (s *Scheduler) deliver(ctx context.Context, tx *db.Tx, j Job, r *Run, res Result) error {
	if res.Text == "" {
		return nil
	}
	text := paragraphs(headed(j, res.Text), r.Note)
	if r.Late {
		text = paragraphs(text, "This is late: it was due on "+Moment(r.DueAt, r.zone())+".")
	}
	body := outbox.Body{Subject: j.Name, Text: paragraphs(text, r.Footer), Sources: res.sources}
	if err := s.send(ctx, tx, r.Audience, res.turn, body); err != nil {
		return err
	}
	if r.Delivered = r.Audience.Unreached == ""; r.Delivered {
		return nil
	}
	r.Note = r.Audience.Unreached
	return s.report(ctx, tx, j, "unreached:"+j.Channel, "ran", r.Note)
}

// fail backs off or disables the job, and says so: once a day for as long as it goes on failing.
func (s *Scheduler) fail(ctx context.Context, tx *db.Tx, j *Job, r Run, res Result) error {
	const mostAttempts = 4
	waits := []time.Duration{30 * time.Second, time.Minute, 5 * time.Minute}
	again := r.FinishedAt.Add(waits[min(j.Failures, len(waits)-1)])
	j.Failures, j.LastError = j.Failures+1, res.Error
	retry := res.retry && !j.Standing && r.Attempts < mostAttempts && (j.dueAt.IsZero() || again.Before(j.dueAt))
	switch {
	case j.State != Active:
		return nil
	case res.Permanent, !retry && j.dueAt.IsZero():
		j.State = Broken
		remedy := " Once that is mended, enable it on the Schedules page or with `cabinet schedule enable " + j.Slug + "`."
		return s.report(ctx, tx, *j, fmt.Sprint("disabled:", j.version), "failed and is now disabled", res.Error+remedy)
	case retry:
		j.retryID, j.wakeAt = r.ID, again
	case again.After(j.dueAt):
		j.wakeAt = again
	}
	today := r.FinishedAt.In(r.zone()).Format(time.DateOnly)
	return s.report(ctx, tx, *j, today, "failed", res.Error+" It will be tried again on "+Moment(j.wakeAt, r.zone())+".")
}

// report tells the job's person, and the owner, who learns nothing of what a colleague's private job is about.
func (s *Scheduler) report(ctx context.Context, tx *db.Tx, j Job, occasion, what, why string) error {
	key := fmt.Sprint(refPrefix, j.ID, ":", occasion)
	text := fmt.Sprintf("The schedule %q %s. %s", j.Name, what, why)
	owner, err := s.People.OwnerTx(ctx, tx)
	if err == nil && owner.ID != j.PersonID {
		err = s.Outbox.Notify(ctx, tx, j.PersonID, key+":person", text)
	}
	if err != nil {
		return err
	}
	if !owner.Clearance().Sees(j.Label) {
		text = strings.TrimSpace(fmt.Sprintf("A colleague's private schedule %s. %s", what, j.LastError))
	}
	return s.Outbox.Notify(ctx, tx, owner.ID, key, text)
}

func (s *Scheduler) record(ctx context.Context, tx *db.Tx, j Job, r Run) {
	s.announce(tx, j, r)
	if r.Status != Skipped {
		s.Audit.RecordTx(ctx, tx, audit.Event{
			Type: audit.ScheduledAction, ConversationID: r.conversationID, Actor: j.Agent, Summary: j.Name + ": " + string(r.Status), Label: j.Label,
			Details: map[string]any{"job": j.Slug, "status": r.Status, "late": r.Late, "attempt": r.Attempts, "cost_usd": r.CostUSD},
		})
	}
}

func (s *Scheduler) announce(tx *db.Tx, j Job, r Run) {
	tx.AfterCommit(func() {
		s.Bus.Publish(Topic, j.Label, Event{j.Slug, j.Agent, r.Status, r.Suppressed, r.Note, r.Permanent})
	})
}
