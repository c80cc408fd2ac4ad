package transfer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

type wrenJob struct {
	Name, Prompt, Agent, User, Channel, CreatedBy, CreatedAt, CompletedAt string
	Schedule                                                              schedule.When
	Isolated, Enabled, DeleteAfterRun                                     bool
}

type wrenRun struct {
	TS, DurationMS                       int64
	Status, Suppressed, Error, ErrorType string
	Delivered                            bool
}

func (w *workspace) jobs() {
	var jobs map[string]json.RawMessage
	w.decode(wrenJobs, &jobs)
	offset := regexp.MustCompile(`(Z|[+-]\d\d:\d\d)$`)
	for _, id := range slices.Sorted(maps.Keys(jobs)) {
		old, what := wrenJob{Isolated: true, Enabled: true, Channel: "telegram"}, wrenJobs+": "+id
		if json.Unmarshal(jobs[id], &old) != nil || old.Prompt == "" {
			w.leave(what, "It does not have the form of a job.")
			continue
		}
		person, dates := w.person(old.User), row{"created": old.CreatedAt, "completed": old.CompletedAt}
		job := schedule.Job{
			Slug: id, Name: cmp.Or(old.Name, id), Prompt: old.Prompt, When: old.Schedule, Agent: cmp.Or(old.Agent, w.defaultAgent), Channel: old.Channel,
			Isolated: old.Isolated, DeleteAfterRun: old.DeleteAfterRun, CreatedBy: old.CreatedBy,
			CreatedAt: dates.time("created"), SucceededAt: dates.time("completed"), State: schedule.Active,
		}
		if !old.Enabled && old.CompletedAt != "" {
			job.State = schedule.Completed
		} else if !old.Enabled {
			job.State = schedule.Paused
		}
		if !slices.Contains(schedule.Channels(), job.Channel) {
			job.Channel = schedule.Web
		}
		job.When.At = offset.ReplaceAllString(job.When.At, "") // Open Wren ran it by the wall clock, whatever its offset
		if w.zone != w.Company.Zone(w.ctx, person).String() {
			job.When.Zone = w.zone
		}
		w.job(what, digest("job", id, old.CreatedAt), person, job, w.runs(job, cmp.Or(old.User, w.firstUser)))
	}
}

// runs returns a job's history, each run with the answer that its log has for that time.
func (w *workspace) runs(job schedule.Job, user string) (runs []schedule.Run) {
	const leeway = 5 * time.Second
	file := path.Base(job.Slug) + ".jsonl"
	logged, _ := exchanges(slices.Concat(
		w.session(path.Join("sessions", user, "jobs", file)), w.session(path.Join("agents", job.Agent, "sessions/jobs", file))), time.Time{})
	for _, old := range lines(w.importer, path.Join("schedules/runs", file), "ts", func(r wrenRun) bool { return r.TS > 0 }) {
		at, took := time.UnixMilli(old.TS), time.Duration(old.DurationMS)*time.Millisecond
		run := schedule.Run{
			DueAt: at, StartedAt: at, FinishedAt: at.Add(took), Status: schedule.OK, Note: fault.Notice{Cause: old.Error},
			Delivered: old.Delivered, Suppressed: old.Suppressed != "", Permanent: old.ErrorType == "permanent",
		}
		if old.Status != "ok" {
			run.Status = schedule.Failed
		} else if i := slices.IndexFunc(logged, func(e *exchange) bool { return e.FinishedAt.Sub(at).Abs() < took+leeway }); i >= 0 {
			run.Text = logged[i].Answer
			logged = slices.Delete(logged, i, i+1)
		}
		if len(runs) == 0 || run.DueAt.After(runs[len(runs)-1].DueAt) {
			runs = append(runs, run)
		}
	}
	if logged = slices.DeleteFunc(logged, func(e *exchange) bool { return e.Answer == "" }); len(logged) > 0 {
		w.leave(fmt.Sprintf("answers in the log of the job %s (%d)", job.Slug, len(logged)), "Its history has no run at their time.")
	}
	return runs
}

// job stores a schedule with its history. A single run that is long overdue is not sprung on anyone.
func (m *importer) job(what, key string, person people.Person, job schedule.Job, runs []schedule.Run) {
	due := row{"at": job.When.At}.time("at")
	stale := job.State == schedule.Active && !due.IsZero() && m.Clock.Since(due) > 48*time.Hour
	if stale || job.State == schedule.Active && person.Archived {
		job.State = schedule.Paused
	}
	_, moved := m.once("schedules", what, key, func(tx *db.Tx) (int64, error) {
		stored, err := m.Schedules.Import(m.ctx, tx, person, job)
		for _, run := range runs {
			run.JobID = stored.ID
			if err == nil {
				err = m.Schedules.ImportRun(m.ctx, tx, run)
			}
		}
		return stored.ID, err
	})
	if moved && stale {
		m.note("The schedule %s was due on %s, so it is disabled. Enable it to have it run.", job.Slug, due.Format(time.DateOnly))
	}
}

// workflows takes the teams' runs with their tasks.
func (w *workspace) workflows() {
	d := w.database("data/workflows.db")
	defer d.close()
	tasks, needs, logs := d.groups("tasks", "workflow_id"), d.groups("task_deps", "task_id"), d.groups("task_log", "task_id")
	for _, old := range d.rows("workflows") {
		manager := old["manager_agent_id"]
		team := cmp.Or(w.teams[manager], manager)
		run := w.newRun(w.owner, digest("workflow", old["slug"], old["started_at"]), old["name"], old["name"])
		run.Team, run.Origin.Agent, run.Origin.Folder = team, manager, path.Join("teams", team, old["slug"])
		run.Status = map[string]workflow.Status{"completed": workflow.Done, "failed": workflow.Failed}[old["status"]]
		run.CreatedAt, run.UpdatedAt = old.time("started_at"), old.time("completed_at")
		for _, task := range tasks[old["id"]] {
			step := &workflow.Step{
				Node:   graph.Node{ID: task.number("id"), Parent: task.number("parent_task"), Status: graph.Status(task["status"]), Error: fault.Notice{Cause: task["error"]}},
				Plan:   workflow.Plan{Name: task["slug"], Title: task["slug"], Prompt: task["prompt"], AssignedBy: task["assigned_by"]},
				Result: workflow.Result{Output: strings.TrimSpace(task["result_summary"] + "\n\n" + task["deliverables"])},
				Agent:  task["agent_id"], CreatedAt: task.time("created_at"), StartedAt: task.time("started_at"), FinishedAt: task.time("completed_at"),
			}
			for _, need := range needs[task["id"]] {
				step.Needs = append(step.Needs, need.number("depends_on"))
			}
			for _, entry := range logs[task["id"]] {
				step.Log = append(step.Log, workflow.LogEntry{At: entry.time("timestamp"), Text: entry["entry"]})
			}
			run.Steps = append(run.Steps, step)
		}
		w.run(fmt.Sprintf("%s: workflow %s", d.name, old["slug"]), run, "")
	}
}

func (m *importer) newRun(p people.Person, id, name, title string) *workflow.Run {
	level := p.Role.Level()
	return &workflow.Run{
		ID: id, Workflow: name, Title: title, Label: access.PrivateTo(p.ID).At(level),
		Origin: workflow.Origin{PersonID: p.ID, ReaderID: p.ID},
	}
}

func (m *importer) run(what string, run *workflow.Run, document string) {
	m.once("workflow runs", what, digest("run", run.ID), func(tx *db.Tx) (int64, error) {
		added, err := m.Workflows.Import(m.ctx, tx, run, document)
		if err == nil && !added {
			err = fault.Conflict("A run here has its id.")
		}
		return 0, err
	})
}
