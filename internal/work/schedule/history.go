package schedule

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Status is how a run went.
type Status string

// The statuses.
const (
	Running Status = "running"
	OK      Status = "ok"
	Failed  Status = "error"
	Skipped Status = "skipped"
)

// A Run is a job at one instant, with all attempts at it.
type Run struct {
	ID, JobID  int64
	DueAt      time.Time
	Manual     bool
	Late       bool
	Folded     int64 // later instants that had also passed, and get no run of their own
	Status     Status
	Attempts   int
	Note       fault.Notice // why it failed or was skipped
	Permanent  bool         // another attempt would not help
	Delivered  bool         // its output was handed over for delivery
	Suppressed bool         // the agent had nothing to report
	CostUSD    float64
	TurnID     int64
	StartedAt  time.Time
	FinishedAt time.Time
	Detail
	// Turn is the agent's turn, if there was one, it is still stored and the reader may see it.
	Turn conversation.Turn

	conversationID string
}

// Detail is what code wrote for a run.
type Detail struct {
	Text      string        `json:"text,omitempty"`
	From      []lineage.Ref `json:"from,omitempty"` // the records that its output quotes
	Footer    string        `json:"footer,omitempty"`
	Forbidden string        `json:"forbidden,omitempty"`
	Mark      string        `json:"mark,omitempty"`
	Audience  Audience      `json:"audience"`
	Zone      string        `json:"zone,omitempty"`
	Earlier   []Failure     `json:"earlier,omitempty"`
}

// A Failure is an attempt that was followed by another.
type Failure struct {
	Error      string    `json:"error"`
	CostUSD    float64   `json:"cost_usd"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
}

// failures returns the attempts that a run has had, as it is about to have another.
func (r Run) failures() []Failure {
	if r.Attempts == 0 {
		return nil
	}
	last := Failure{r.Note.Error(), r.CostUSD, r.StartedAt, r.FinishedAt}
	for _, f := range r.Earlier {
		last.CostUSD -= f.CostUSD
	}
	return append(r.Earlier, last)
}

func (d Detail) zone() *time.Location {
	if zone, err := time.LoadLocation(d.Zone); err == nil {
		return zone
	}
	return time.UTC
}

// Output returns what the run produced.
func (r Run) Output() string {
	if text := cmp.Or(r.Text, r.Turn.Answer); text != "" && r.Status == OK {
		return phrase.Paragraphs(text, r.Footer)
	}
	return ""
}

const runColumns = `job_id, due_at, manual, late, folded, status, attempts, note, permanent, delivered, suppressed, cost_usd, conversation_id,
	turn_id, detail, started_at, finished_at`

const runValues = `$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17`

const selectRuns = `SELECT id, ` + runColumns + ` FROM schedule_runs WHERE `

func scanRun(row db.Row) (r Run, err error) {
	err = row.Scan(&r.ID, &r.JobID, db.Time(&r.DueAt), &r.Manual, &r.Late, &r.Folded, &r.Status, &r.Attempts, &r.Note, &r.Permanent,
		&r.Delivered, &r.Suppressed, &r.CostUSD, &r.conversationID, &r.TurnID, db.JSON(&r.Detail), db.Time(&r.StartedAt), db.Time(&r.FinishedAt))
	return r, err
}

func loadRun(ctx context.Context, q db.Querier, id int64) (Run, error) {
	return scanRun(q.QueryRow(ctx, selectRuns+`id = $1`, id))
}

func saveRun(ctx context.Context, tx *db.Tx, r *Run) error {
	values := []any{r.JobID, r.DueAt, r.Manual, r.Late, r.Folded, r.Status, r.Attempts, r.Note, r.Permanent, r.Delivered, r.Suppressed,
		r.CostUSD, r.conversationID, r.TurnID, db.JSON(r.Detail), r.StartedAt, r.FinishedAt}
	if r.ID == 0 {
		return tx.QueryRow(ctx, `INSERT INTO schedule_runs (`+runColumns+`) VALUES (`+runValues+`) RETURNING id`, values...).Scan(&r.ID)
	}
	_, err := tx.Exec(ctx, `UPDATE schedule_runs SET (`+runColumns+`) = (`+runValues+`) WHERE id = $18`, append(values, r.ID)...)
	return err
}

// ImportRun adds a finished run to the history of the job with its JobID. Add them oldest first.
func (s *Scheduler) ImportRun(ctx context.Context, tx *db.Tx, r Run) error {
	r.ID, r.Manual, r.Attempts = 0, true, max(r.Attempts, 1) // its instant is not known
	return saveRun(ctx, tx, &r)
}

// History returns a job's latest runs, the newest first.
func (s *Scheduler) History(ctx context.Context, c access.Clearance, slug string, limit int) ([]Run, error) {
	return s.runs(ctx, c, slug, `TRUE`, limit)
}

// Outputs is History for the runs that had something to say.
func (s *Scheduler) Outputs(ctx context.Context, c access.Clearance, slug string, limit int) ([]Run, error) {
	return s.runs(ctx, c, slug, `delivered`, limit)
}

func (s *Scheduler) runs(ctx context.Context, c access.Clearance, slug, condition string, limit int) ([]Run, error) {
	j, err := s.Get(ctx, c, slug)
	if err != nil {
		return nil, err
	}
	runs, err := db.All(ctx, s.DB, scanRun, selectRuns+condition+` AND job_id = $1 ORDER BY id DESC LIMIT $2`, j.ID, limit)
	for i := 0; err == nil && i < len(runs); i++ {
		if err := s.withhold(ctx, c, &runs[i]); err != nil {
			return nil, err
		}
		if r := &runs[i]; r.TurnID != 0 {
			if r.Turn, err = s.Conversations.GetTurn(ctx, c, r.TurnID); errors.Is(err, fault.ErrNotFound) {
				err = nil
			}
		}
	}
	return runs, err
}

// prune keeps so many of a job's runs, and so many of their conversations. One that waits for an approval stays.
func (s *Scheduler) prune(ctx context.Context, tx *db.Tx, jobID int64, runs, conversations int) error {
	var oldest int64
	err := tx.QueryRow(ctx, `SELECT COALESCE((SELECT id FROM schedule_runs WHERE job_id = $1 ORDER BY id DESC LIMIT 1 OFFSET $2), 0)`,
		jobID, runs).Scan(&oldest)
	if err != nil {
		return err
	}
	kept, err := db.All(ctx, tx, func(row db.Row) (r Run, err error) {
		err = row.Scan(&r.ID, &r.conversationID)
		return r, err
	},
		`SELECT id, conversation_id FROM schedule_runs WHERE job_id = $1 AND conversation_id <> '' ORDER BY id DESC`, jobID)
	for i := 0; err == nil && i < len(kept); i++ {
		if i >= conversations || kept[i].ID <= oldest {
			err = s.dropConversation(ctx, tx, kept[i])
		}
	}
	if err == nil && oldest != 0 {
		_, err = tx.Exec(ctx, `DELETE FROM schedule_runs WHERE job_id = $1 AND id <= $2`, jobID, oldest)
	}
	return err
}

func (s *Scheduler) dropConversation(ctx context.Context, tx *db.Tx, r Run) error {
	if waiting, err := s.Ledger.Unsettled(ctx, tx, r.conversationID); err != nil || waiting > 0 {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE schedule_runs SET conversation_id = '', turn_id = 0 WHERE id = $1`, r.ID); err != nil {
		return err
	}
	// The run may be ending in its turn's own last transaction, which still needs the conversation.
	tx.BeforeCommit(func() error {
		if err := s.Conversations.Remove(ctx, tx, r.conversationID); err != nil {
			return err
		}
		return s.Audit.Erase(ctx, tx, r.conversationID)
	})
	return nil
}

// An Exchange is a job's turn.
type Exchange struct {
	Name     string // the job's
	Isolated bool
	Turn     conversation.Turn
}

// Exchanges returns the latest turns that an agent has taken since a time for the reader's own jobs, newest first.
func (s *Scheduler) Exchanges(ctx context.Context, c access.Clearance, agent string, since time.Time, limit int) ([]Exchange, error) {
	found, err := db.All(ctx, s.DB, func(row db.Row) (e Exchange, err error) {
		err = row.Scan(&e.Name, &e.Isolated, &e.Turn.ID)
		return e, err
	}, `SELECT name, conversation_id <> '', turn_id FROM schedule_runs JOIN schedules ON schedules.id = job_id
		WHERE person_id = $1 AND agent = $2 AND turn_id <> 0 AND started_at > $3 AND `+c.SQL("schedules")+`
		ORDER BY schedule_runs.id DESC LIMIT $4`, c.PersonID, agent, since, limit)
	if err != nil {
		return nil, err
	}
	var kept []Exchange
	for _, e := range found {
		if e.Turn, err = s.Conversations.GetTurn(ctx, c, e.Turn.ID); err == nil {
			kept = append(kept, e)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	return kept, nil
}
