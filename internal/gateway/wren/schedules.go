package wren

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// A Job is a schedule as /api/schedules shows it.
type Job struct {
	JobID          string            `json:"jobId"`
	Name           string            `json:"name"`
	Kind           string            `json:"kind"`
	Prompt         string            `json:"prompt"`
	Schedule       schedule.When     `json:"schedule"`
	Agent          string            `json:"agent"`
	User           string            `json:"user"`
	Channel        string            `json:"channel"`
	Isolated       bool              `json:"isolated"`
	Enabled        bool              `json:"enabled"`
	DeleteAfterRun bool              `json:"deleteAfterRun"`
	CreatedBy      string            `json:"createdBy"`
	CreatedAt      string            `json:"createdAt"`
	CompletedAt    string            `json:"completedAt,omitempty"`
	NextRun        *string           `json:"nextRun"`
	Timezone       string            `json:"timezone"`
	State          schedule.State    `json:"state"`
	Running        bool              `json:"running"`
	LastError      string            `json:"lastError,omitempty"`
	Workflow       string            `json:"workflow,omitempty"`
	Inputs         map[string]string `json:"inputs,omitempty"`
}

// A Run is one finished attempt at a job.
type Run struct {
	RunID      int64           `json:"runId"`
	TS         int64           `json:"ts"`
	DueAt      string          `json:"dueAt"`
	Status     schedule.Status `json:"status"`
	DurationMS int64           `json:"durationMs"`
	Delivered  bool            `json:"delivered"`
	Suppressed string          `json:"suppressed,omitempty"`
	Error      string          `json:"error,omitempty"`
	ErrorType  string          `json:"errorType,omitempty"`
	Retry      int             `json:"retry,omitempty"`
	Late       bool            `json:"late"`
	Folded     int64           `json:"folded"`
	CostUSD    float64         `json:"costUsd"`
	Note       string          `json:"note,omitempty"`
	Output     string          `json:"output,omitempty"`
}

type schedules struct{ *schedule.Scheduler }

// MountSchedules adds /api/schedules.
func MountSchedules(server *api.Server, jobs *schedule.Scheduler) {
	g, s := &gateway{api: server}, schedules{jobs}
	g.route("GET /api/schedules", http.StatusOK, s.list)
	g.route("POST /api/schedules", http.StatusCreated, s.create)
	g.route("GET /api/schedules/{id}", http.StatusOK, s.show)
	g.route("PATCH /api/schedules/{id}", http.StatusOK, s.update)
	g.route("DELETE /api/schedules/{id}", http.StatusOK, func(r *http.Request, by people.Person) (object, error) {
		return object{"message": "Deleted " + r.PathValue("id") + "."}, s.Delete(r.Context(), by, r.PathValue("id"))
	})
	for action, enabled := range map[string]bool{"enable": true, "disable": false} {
		g.route("POST /api/schedules/{id}/"+action, http.StatusOK, func(r *http.Request, by people.Person) (object, error) {
			j, err := s.SetEnabled(r.Context(), by, r.PathValue("id"), enabled)
			return s.confirm(r.Context(), phrase.Capital(action)+"d", j), err
		})
	}
	g.route("POST /api/schedules/{id}/run", http.StatusOK, s.run)
	g.route("GET /api/schedules/{id}/history", http.StatusOK, s.history)
}

func isoTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// jobViewer returns a function that gives jobs their public form, and looks each person up once.
func (s schedules) jobViewer(ctx context.Context) func(schedule.Job) Job {
	known := map[int64]Job{}
	return func(j schedule.Job) Job {
		own, ok := known[j.PersonID]
		if !ok {
			person, _ := s.People.Get(ctx, j.PersonID) // its number will do
			own = Job{User: cmp.Or(person.Handle, fmt.Sprint(j.PersonID)), Channel: s.PreferredChannel(person), Timezone: s.ZoneOf(ctx, person)}
			known[j.PersonID] = own
		}
		v := Job{
			JobID: j.Slug, Name: j.Name, Kind: j.Kind, Prompt: j.Prompt, Schedule: j.When, Agent: j.Agent, User: own.User,
			Channel: cmp.Or(j.Channel, own.Channel), Isolated: j.Isolated, Enabled: j.State == schedule.Active, DeleteAfterRun: j.DeleteAfterRun,
			CreatedBy: j.CreatedBy, CreatedAt: isoTime(j.CreatedAt), NextRun: api.OrNull(isoTime(j.Next())), Timezone: cmp.Or(j.When.Zone, own.Timezone),
			State: j.State, Running: j.Running(), LastError: j.LastError.Error(), Workflow: j.Workflow().Workflow, Inputs: j.Workflow().Inputs,
		}
		if j.State == schedule.Completed {
			v.CompletedAt = isoTime(j.SucceededAt)
		}
		return v
	}
}

func (s schedules) list(r *http.Request, by people.Person) (object, error) {
	jobs, err := s.List(r.Context(), by.Clearance())
	if r.URL.Query().Get("all") != "true" {
		jobs = slices.DeleteFunc(jobs, func(j schedule.Job) bool { return j.Standing })
	}
	return object{"jobs": api.List(jobs, s.jobViewer(r.Context()))}, err
}

func (s schedules) show(r *http.Request, by people.Person) (body object, err error) {
	j, err := s.Get(r.Context(), by.Clearance(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(s.jobViewer(r.Context())(j))
	if err == nil {
		err = json.Unmarshal(text, &body)
	}
	return body, err
}

func (s schedules) confirm(ctx context.Context, did string, j schedule.Job) object {
	return object{"jobId": j.Slug, "message": did + " " + j.Slug + ". " + s.Describe(ctx, j), "nextRun": api.OrNull(isoTime(j.Next()))}
}

// edits reads a request's changes to a job. It also returns whom they name as its user, or else the caller.
func (s schedules) edits(r *http.Request, by people.Person) (edit func(*schedule.Job) error, person people.Person, err error) {
	var raw json.RawMessage
	var in struct {
		schedule.Changes
		Agent, User, CreatedBy string
		Enabled                *bool
	}
	if err := decode(r, &raw); err != nil {
		return nil, by, err
	}
	err = json.Unmarshal(raw, &in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil, by, fault.Invalid("%s cannot be a JSON %s. See docs/schedules.md.", strings.TrimPrefix(mismatch.Field, "Changes."), mismatch.Value)
	} else if err != nil {
		return nil, by, fault.Invalid("The body must be a JSON object, such as {name, schedule, prompt}.")
	}
	person = by
	if in.User != "" {
		if id, notNumber := strconv.ParseInt(in.User, 10, 64); notNumber == nil {
			person, err = s.People.Get(r.Context(), id)
		} else {
			person, err = s.People.ByHandle(r.Context(), strings.ReplaceAll(in.User, "\x00", " "))
		}
		if errors.Is(err, fault.ErrNotFound) {
			err = fault.Invalid("user must be a key under users in the settings, or a person's number.")
		}
	}
	return func(j *schedule.Job) error {
		in.Apply(j)
		j.Agent, j.CreatedBy = cmp.Or(in.Agent, j.Agent), cmp.Or(in.CreatedBy, j.CreatedBy)
		if in.User != "" {
			j.PersonID = person.ID
		}
		if in.Enabled != nil {
			j.Enable(*in.Enabled)
		}
		return nil
	}, person, err
}

func (s schedules) create(r *http.Request, by people.Person) (object, error) {
	edit, person, err := s.edits(r, by)
	if err != nil {
		return nil, err
	}
	j := schedule.Job{State: schedule.Active, Isolated: true, CreatedBy: "api", Channel: s.PreferredChannel(person)}
	if err = edit(&j); err == nil {
		j, err = s.Create(r.Context(), by, j)
	}
	return s.confirm(r.Context(), "Created", j), err
}

func (s schedules) update(r *http.Request, by people.Person) (object, error) {
	edit, _, err := s.edits(r, by)
	if err != nil {
		return nil, err
	}
	j, err := s.Update(r.Context(), by, r.PathValue("id"), edit)
	return s.confirm(r.Context(), "Updated", j), err
}

// run answers without a runId for a job that is disabled or running, which Open Wren does not count as an error.
func (s schedules) run(r *http.Request, by people.Person) (object, error) {
	run, err := s.RunNow(r.Context(), by, r.PathValue("id"))
	if errors.Is(err, fault.ErrConflict) {
		return object{"message": err.Error()}, nil
	}
	return object{"message": "Started " + r.PathValue("id") + ".", "runId": run.ID}, err
}

func (s schedules) history(r *http.Request, by people.Person) (object, error) {
	const most = 1000
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), "50"))
	if err != nil || limit < 1 {
		return nil, fault.Invalid("limit must be a number from 1.")
	}
	found, err := s.History(r.Context(), by.Clearance(), r.PathValue("id"), min(limit, most)+1)
	runs := []Run{}
	for _, run := range slices.Backward(found) {
		runs = append(runs, attemptsOf(run)...)
	}
	return object{"jobId": r.PathValue("id"), "runs": runs[max(0, len(runs)-limit):]}, err
}

func attemptsOf(r schedule.Run) (runs []Run) {
	v := Run{RunID: r.ID, DueAt: isoTime(r.DueAt), Late: r.Late, Folded: r.Folded}
	for _, a := range r.Earlier {
		v.TS, v.DurationMS, v.CostUSD = a.StartedAt.UnixMilli(), a.FinishedAt.Sub(a.StartedAt).Milliseconds(), a.CostUSD
		v.Status, v.Error, v.ErrorType = schedule.Failed, a.Error, "transient"
		runs, r.CostUSD = append(runs, v), r.CostUSD-a.CostUSD
		v.Retry++
	}
	v.TS, v.DurationMS, v.CostUSD = r.StartedAt.UnixMilli(), r.FinishedAt.Sub(r.StartedAt).Milliseconds(), r.CostUSD
	v.Status, v.Delivered, v.Note, v.Output, v.Error, v.ErrorType = r.Status, r.Delivered, r.Note.Error(), r.Output(), "", ""
	switch {
	case r.Status == schedule.Running:
		return runs
	case r.Status == schedule.Failed && r.Permanent:
		v.Note, v.Error, v.ErrorType = "", r.Note.Error(), "permanent"
	case r.Status == schedule.Failed:
		v.Note, v.Error, v.ErrorType = "", r.Note.Error(), "transient"
	case r.Suppressed:
		v.Suppressed = schedule.NothingToReport
	}
	return append(runs, v)
}
