package schedule

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// The kinds of job that the scheduler has by itself.
const (
	Prompt   = "prompt"   // an agent works on the prompt
	Reminder = "reminder" // the prompt is sent as it is
)

// Web is the channel of a job whose output stays in Cabinet.
const Web = "web"

// A State says whether a job runs, and if not, why.
type State string

// The states.
const (
	Active    State = "active"
	Paused    State = "paused"
	Broken    State = "failed"
	Completed State = "done"
	Cancelled State = "cancelled"
	off       State = "off" // a standing job that the settings no longer call for, or one that was deleted while it ran
)

// A Job is something to do at a time, or again and again.
type Job struct {
	ID     int64
	Slug   string // the id that people use
	Kind   string
	Name   string
	Prompt string
	Data   string // for its kind
	When   When
	Agent  string
	// PersonID is for whom it runs, and with whose rights.
	PersonID int64
	// Output goes to Recipient's id on Channel, or else to the person there. No channel means the one they prefer.
	Channel, Recipient string
	// Destination is the outbox address of the chat in which the job was asked for, and outranks those.
	Destination    string
	Origin         string // that conversation
	Isolated       bool   // each run has an empty conversation, not the person's main one
	DeleteAfterRun bool
	Standing       bool // made from the settings
	CreatedBy      string
	CreatedAt      time.Time
	Label          access.Label
	// From is what a model made its text from. It is for saving, and is not read back.
	From []lineage.Input

	State       State
	Failures    int // attempts in a row
	LastError   fault.Notice
	Mark        string    // as the last run that succeeded left it
	SucceededAt time.Time // when that run began

	dueAt, wakeAt  time.Time
	runID, retryID int64
	zone           string
	version        int64
}

// Next returns when the job runs next, or the zero time.
func (j Job) Next() time.Time {
	switch {
	case j.State != Active:
		return time.Time{}
	case j.runID != 0:
		return j.dueAt
	}
	return j.wakeAt
}

// At returns when the job runs next or, failing that, the time that it was set for.
func (j Job) At() time.Time {
	set, _ := stamp(j.When.At, time.UTC)
	if j.once() && !j.SucceededAt.IsZero() && j.dueAt.IsZero() {
		set = j.SucceededAt
	}
	return cmp.Or(j.Next(), j.dueAt, set, j.CreatedAt)
}

// Running reports whether a run is under way.
func (j Job) Running() bool { return j.runID != 0 }

// UsedUpByRunning reports whether running the job now takes the place of its one run.
func (j Job) UsedUpByRunning() bool { return j.once() && j.Kind != Reminder }

func (j Job) once() bool { return j.When.At != "" }

const jobColumns = `slug, kind, name, prompt, data, timing, zone, agent, person_id, channel, recipient, destination, origin, isolated,
	delete_after_run, standing, state, due_at, wake_at, run_id, retry_id, failures, last_error, mark, version, created_by,
	created_at, succeeded_at, label`

const jobValues = `$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26,
	$27, $28, $29`

const selectJobs = `SELECT id, ` + jobColumns + ` FROM schedules WHERE `

func scanJob(row db.Row) (j Job, err error) {
	err = row.Scan(&j.ID, &j.Slug, &j.Kind, &j.Name, &j.Prompt, &j.Data, db.JSON(&j.When), &j.zone, &j.Agent, &j.PersonID, &j.Channel,
		&j.Recipient, &j.Destination, &j.Origin, &j.Isolated, &j.DeleteAfterRun, &j.Standing, &j.State,
		db.Time(&j.dueAt), db.Time(&j.wakeAt), &j.runID, &j.retryID, &j.Failures, &j.LastError, &j.Mark, &j.version, &j.CreatedBy,
		db.Time(&j.CreatedAt), db.Time(&j.SucceededAt), &j.Label)
	return j, db.IfNoRows(err, fault.NotFound("There is no such schedule. List them to see their ids."))
}

// save stores a job that is new or locked, and has the scheduler look again.
func (s *Scheduler) save(ctx context.Context, tx *db.Tx, j *Job) error {
	j.version++
	if j.State != Active || j.runID != 0 {
		j.wakeAt = time.Time{}
	}
	values := []any{j.Slug, j.Kind, j.Name, j.Prompt, j.Data, db.JSON(j.When), j.zone, j.Agent, j.PersonID, j.Channel, j.Recipient,
		j.Destination, j.Origin, j.Isolated, j.DeleteAfterRun, j.Standing, j.State, j.dueAt, j.wakeAt, j.runID, j.retryID,
		j.Failures, j.LastError, j.Mark, j.version, j.CreatedBy, j.CreatedAt, j.SucceededAt, j.Label}
	s.Queue.Wake(tx, loop)
	if j.ID == 0 {
		if err := tx.QueryRow(ctx, `INSERT INTO schedules (`+jobColumns+`) VALUES (`+jobValues+`) RETURNING id`, values...).Scan(&j.ID); err != nil {
			return err
		}
		return s.link(ctx, tx, j)
	}
	_, err := tx.Exec(ctx, `UPDATE schedules SET (`+jobColumns+`) = (`+jobValues+`) WHERE id = $30`, append(values, j.ID)...)
	if err != nil || len(j.From) == 0 {
		return err
	}
	return s.link(ctx, tx, j)
}

// lock returns a job, and keeps others from changing it until the transaction ends.
func lock(ctx context.Context, tx *db.Tx, id int64) (Job, error) {
	if err := tx.Lock(ctx, fmt.Sprint(keyPrefix, id)); err != nil {
		return Job{}, err
	}
	return scanJob(tx.QueryRow(ctx, selectJobs+`id = $1`, id))
}

// visible is the condition for the jobs that a clearance may see, with its person as $1. People see what the owner scheduled for them.
func visible(c access.Clearance) string {
	madeForThem := `person_id = $1 AND ` + access.Private.SQL("schedules") + ` AND ` + access.LevelSQL("schedules") + ` < 2`
	return `state <> 'off' AND (` + c.SQL("schedules") + ` OR (` + madeForThem + `)) `
}

// Get returns a job by its slug.
func (s *Scheduler) Get(ctx context.Context, c access.Clearance, slug string) (Job, error) {
	slug = strings.ToValidUTF8(strings.ReplaceAll(slug, "\x00", " "), " ")
	return scanJob(s.DB.QueryRow(ctx, selectJobs+visible(c)+`AND slug = $2`, c.PersonID, slug))
}

// ByID returns a job by its number.
func (s *Scheduler) ByID(ctx context.Context, c access.Clearance, id int64) (Job, error) {
	return scanJob(s.DB.QueryRow(ctx, selectJobs+visible(c)+`AND id = $2`, c.PersonID, id))
}

// List returns the jobs in the order in which they were made, the standing ones too. It may write.
func (s *Scheduler) List(ctx context.Context, c access.Clearance) ([]Job, error) {
	if err := s.Review(ctx); err != nil {
		s.Log.Warn("the schedules could not be checked against the settings", "error", err)
	}
	return db.All(ctx, s.DB, scanJob, selectJobs+visible(c)+`ORDER BY id`, c.PersonID)
}

// Failing returns the jobs whose last attempt failed, unless someone has since switched them off.
func (s *Scheduler) Failing(ctx context.Context, c access.Clearance) ([]Job, error) {
	return db.All(ctx, s.DB, scanJob, selectJobs+visible(c)+`AND failures > 0 AND state IN ('active', 'failed') ORDER BY id`, c.PersonID)
}

// Upcoming returns at most limit of the jobs that people made and that run before a time, the soonest first.
func (s *Scheduler) Upcoming(ctx context.Context, c access.Clearance, before time.Time, limit int) ([]Job, error) {
	return db.All(ctx, s.DB, scanJob, selectJobs+visible(c)+`AND wake_at > 0 AND wake_at < $2 AND NOT standing ORDER BY wake_at, id LIMIT $3`,
		c.PersonID, before, limit)
}

// A Summary counts the jobs that people made.
type Summary struct {
	Total, Enabled, Running, Failing int
	Next                             Job // the zero Job if none is waiting
}

// Summary counts what the clearance may see.
func (s *Scheduler) Summary(ctx context.Context, c access.Clearance) (sum Summary, err error) {
	err = s.DB.QueryRow(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE state = 'active'), COUNT(*) FILTER (WHERE run_id <> 0),
		COUNT(*) FILTER (WHERE failures > 0 AND state IN ('active', 'failed')) FROM schedules WHERE NOT standing AND `+visible(c),
		c.PersonID).Scan(&sum.Total, &sum.Enabled, &sum.Running, &sum.Failing)
	if err != nil {
		return sum, err
	}
	next, err := s.Upcoming(ctx, c, s.Clock.Now().AddDate(100, 0, 0), 1)
	if len(next) > 0 {
		sum.Next = next[0]
	}
	return sum, err
}
