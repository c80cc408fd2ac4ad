package schedule

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// NothingToReport anywhere in an agent's answer keeps it from being delivered.
const NothingToReport = "HEARTBEAT_OK"

// A Result is how an attempt ended. The zero value is a success with nothing to send.
type Result struct {
	Text      string // to send
	Skipped   string // why the work was not done, if that is no failure
	Error     fault.Notice
	Permanent bool // the error disables the job
	CostUSD   float64
	// Attachment goes with Text, as in outbox.Body.
	Attachment string
	From       []lineage.Input // what Text was made from

	retry   bool
	sources []string
	turn    conversation.Turn
}

func (s *Scheduler) failed(err error) Result {
	permanent := errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrForbidden)
	return Result{Error: s.Engine.Explain(err), Permanent: permanent, retry: !permanent}
}

// Finish ends a run that Work.Start began. It does nothing for one that has ended or is gone.
func (s *Scheduler) Finish(ctx context.Context, tx *db.Tx, runID int64, result Result) error {
	return s.finish(ctx, tx, runID, func(*Run) (Result, error) { return result, nil })
}

func (s *Scheduler) finish(ctx context.Context, tx *db.Tx, runID int64, result func(*Run) (Result, error)) error {
	r, err := loadRun(ctx, tx, runID)
	if err != nil {
		return db.IfNoRows(err, nil)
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

// Answered ends the run that a turn was done for.
func (s *Scheduler) Answered(ctx context.Context, tx *db.Tx, _ conversation.Conversation, t conversation.Turn) error {
	runID := t.Owner.Number
	if t.Options.Resumes != 0 {
		return s.followUp(ctx, tx, runID, t)
	}
	return s.finish(ctx, tx, runID, func(r *Run) (Result, error) { return s.resultOf(ctx, r, t) })
}

func (s *Scheduler) resultOf(ctx context.Context, r *Run, t conversation.Turn) (Result, error) {
	res := Result{CostUSD: t.Outcome.CostUSD, turn: t}
	reason := t.Outcome.Reason
	switch {
	case t.Status == conversation.Stopped:
		r.Mark, res.Skipped = "", "It was stopped."
	case t.Status == conversation.Failed && r.Text != "":
		r.Note, res.Text = t.Outcome.Error.After("No model wrote this up."), r.Text
	case t.Status == conversation.Failed:
		effects, err := s.Ledger.Since(ctx, t.ConversationID, t.ID)
		// Another attempt would start from the beginning, and do again what this one did.
		acted := slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.TurnID == t.ID && e.Status != effect.Failed })
		res.Error, res.Permanent = t.Outcome.Error, reason == conversation.ReasonSetup || reason == conversation.ReasonNoModel
		res.retry = reason == conversation.ReasonModel && !acted
		return res, err
	case r.forbids(t.Answer):
		r.Note = fault.Say("These are the plain facts, because the model's wording claimed more than they show.")
		res.Text = r.Text
	case strings.Contains(strings.ReplaceAll(t.Answer, `\_`, "_"), NothingToReport):
		r.Text, r.Suppressed = "", true
	default:
		answers, err := s.Engine.Answers(ctx, r.Audience.Clearance, t)
		if err != nil {
			return res, err
		}
		body := answers[0].Body()
		r.Text, res.Text, res.sources = "", body.Text, body.Sources
	}
	return res, nil
}

// forbids reports whether an answer says what the run's work forbade. So does any, if the pattern is broken.
func (r *Run) forbids(answer string) bool {
	if r.Forbidden == "" {
		return false
	}
	said, err := regexp.MatchString(r.Forbidden, answer)
	return said || err != nil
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
	answers, err := s.Engine.Answers(ctx, r.Audience.Clearance, t)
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

func (s *Scheduler) send(ctx context.Context, tx *db.Tx, to Audience, t conversation.Turn, body outbox.Body, from ...lineage.Input) error {
	return s.Outbox.Add(ctx, tx, outbox.Message{
		From:        from,
		Destination: to.Destination, ConversationID: t.ConversationID, TurnID: t.ID, Body: body, Label: to.Label.At(t.Label.Level).Join(t.Label.Marks()),
	})
}

// end records an attempt, sends its output or reports its failure, and says when the job runs next.
func (s *Scheduler) end(ctx context.Context, tx *db.Tx, j *Job, r *Run, res Result) (err error) {
	r.FinishedAt, r.CostUSD, r.Permanent = s.Clock.Now(), r.CostUSD+res.CostUSD, res.Permanent
	j.runID, j.wakeAt = 0, j.dueAt
	switch {
	case !res.Error.IsZero():
		r.Status, r.Note = Failed, res.Error
		err = s.fail(ctx, tx, j, *r, res)
	case res.Skipped != "":
		r.Status, r.Note, j.Mark = Skipped, fault.Notice{Cause: res.Skipped}, cmp.Or(r.Mark, j.Mark)
		if j.State == Active && j.dueAt.IsZero() {
			j.State = Paused
		}
	default:
		r.Status, j.Mark, j.SucceededAt, j.Failures, j.LastError = OK, r.Mark, r.StartedAt, 0, fault.Notice{}
		// A job that was given a new time while it ran is not done. Work that was run early is, so that it is not
		// done twice, but a reminder is only of use at its time.
		if j.State == Active && (j.dueAt.IsZero() || r.Manual && j.UsedUpByRunning()) {
			j.State = Completed
		}
		err = s.deliver(ctx, tx, *j, r, res)
	}
	if err != nil {
		return err
	}
	r.Mark, r.Forbidden = "", ""
	if r.Status != OK {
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
	text := phrase.Paragraphs(headed(j, res.Text), r.Note.Error())
	if r.Late {
		text = phrase.Paragraphs(text, "This is late: it was due on "+Moment(r.DueAt, r.zone())+".")
	}
	body := outbox.Body{Subject: j.Name, Schedule: j.Slug, Text: phrase.Paragraphs(text, r.Footer), Sources: res.sources}
	body.Attachment = res.Attachment
	from := append(res.From, lineage.Input{Ref: j.Ref(), Used: j.Kind == Reminder})
	if r.Text != "" {
		from = append(from, lineage.Used(r.From...)...)
	}
	if err := s.send(ctx, tx, r.Audience, res.turn, body, from...); err != nil {
		return err
	}
	if r.Delivered = r.Audience.Unreached == ""; r.Delivered {
		return nil
	}
	r.Note = fault.Notice{Cause: r.Audience.Unreached}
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
		why := res.Error.Then("Once that is mended, enable it on the Schedules page.")
		why.Terminal = strings.TrimSpace(why.Terminal + " `cabinet schedule enable " + j.Slug + "` enables it too.")
		return s.report(ctx, tx, *j, fmt.Sprint("disabled:", j.version), "failed and is now disabled", why)
	case retry:
		j.retryID, j.wakeAt = r.ID, again
	case again.After(j.dueAt):
		j.wakeAt = again
	}
	today := r.FinishedAt.In(r.zone()).Format(time.DateOnly)
	return s.report(ctx, tx, *j, today, "failed", res.Error.Then("It will be tried again on "+Moment(j.wakeAt, r.zone())+"."))
}

// report tells the job's person, and the owner, who learns nothing of what a colleague's private job is about.
func (s *Scheduler) report(ctx context.Context, tx *db.Tx, j Job, occasion, what string, why fault.Notice) error {
	key := fmt.Sprint(keyPrefix, j.ID, ":", occasion)
	notice := why.After(fmt.Sprintf("The schedule %q %s.", j.Name, what))
	owner, err := s.People.OwnerTx(ctx, tx)
	if err == nil && owner.ID != j.PersonID {
		err = s.Outbox.Notify(ctx, tx, j.PersonID, key+":person", notice)
	}
	if err != nil {
		return err
	}
	if !owner.Clearance().Sees(j.Label) {
		notice = j.LastError.After("A colleague's private schedule " + what + ".")
	}
	return s.Outbox.Notify(ctx, tx, owner.ID, key, notice)
}

func (s *Scheduler) record(ctx context.Context, tx *db.Tx, j Job, r Run) {
	s.announce(tx, j, r)
	if r.Status != Skipped {
		s.Audit.RecordTx(ctx, tx, audit.Event{
			Type: audit.ScheduledAction, ConversationID: r.conversationID, Actor: j.Agent, Summary: j.Name + ": " + string(r.Status), Label: j.Label,
			Details: map[string]any{
				"job": j.Slug, "name": j.Name, "status": r.Status, "late": r.Late, "attempt": r.Attempts, "cost_usd": r.CostUSD,
			},
		})
	}
}

func (s *Scheduler) announce(tx *db.Tx, j Job, r Run) {
	tx.AfterCommit(func() {
		s.Bus.Publish(Topic, j.Label, Event{j.Slug, j.Agent, r.Status, r.Suppressed, r.Note.Error(), r.Permanent})
	})
}
