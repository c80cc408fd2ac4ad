package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// A scheduledAction is a job as Open Executive shows one. A routine is pending until its next run.
type scheduledAction struct {
	ID         int64   `json:"id"`
	JobID      string  `json:"job_id" doc:"Its id under /api/schedules."`
	Title      string  `json:"title"`
	CreatedAt  string  `json:"created_at"`
	RunAt      string  `json:"run_at"`
	Channel    string  `json:"channel"`
	ChannelRef string  `json:"channel_ref"`
	Intent     string  `json:"intent_text"`
	SessionID  *string `json:"originating_session_id"`
	Status     string  `json:"status" enum:"pending,running,done,failed,cancelled"`
	Attempts   int     `json:"attempts"`
	LastError  string  `json:"last_error"`
	Department string  `json:"department"`
	Kind       string  `json:"kind"`
	PersonID   int64   `json:"assigned_to_person_id"`

	at time.Time
}

func actionOf(j schedule.Job) scheduledAction {
	channels := map[string]string{"": "__internal__", schedule.Web: "__internal__", "slack": "slack_dm", "discord": "discord_dm"}
	kinds := map[string]string{schedule.Prompt: "ad_hoc", schedule.Reminder: "ad_hoc", schedule.Workflow: "dynamic_workflow"}
	statuses := map[schedule.State]string{schedule.Active: "pending", schedule.Paused: "cancelled"}
	a := scheduledAction{
		ID: j.ID, JobID: j.Slug, Title: j.Name, CreatedAt: Timestamp(j.CreatedAt), Channel: cmp.Or(channels[j.Channel], j.Channel),
		ChannelRef: j.Recipient, Intent: untrusted.Excerpt(cmp.Or(j.Prompt, j.Name), 1999), SessionID: OrNull(j.Origin), Attempts: j.Failures,
		Status: cmp.Or(statuses[j.State], string(j.State)), LastError: j.LastError.Error(), Kind: cmp.Or(kinds[j.Kind], j.Kind), PersonID: j.PersonID, at: j.At(),
	}
	a.RunAt = Timestamp(a.at)
	if j.Running() {
		a.Status = "running"
	} else if j.State == schedule.Completed {
		a.Attempts++
	}
	return a
}

type actionsQuery struct {
	Status string `query:"status" default:"pending" doc:"pending, running, done, failed, cancelled or all."`
	Limit  string `query:"limit" default:"100" doc:"From 1 to 1000."`
	Order  string `query:"order" default:"asc" doc:"asc or desc, by run_at."`
}

type actionInput struct {
	Body struct {
		Title        string `json:"title,omitempty"`
		Intent       string `json:"intent_text,omitempty" doc:"What the Executive is to do."`
		Prompt       string `json:"prompt,omitempty" doc:"The same as intent_text."`
		RunAt        string `json:"run_at,omitempty" doc:"Without an offset, in the caller's zone."`
		ScheduledFor string `json:"scheduled_for,omitempty" doc:"The same as run_at."`
		Channel      string `json:"channel,omitempty"`
		ChannelRef   string `json:"channel_ref,omitempty" doc:"A person's or a room's id on the channel. Only the owner may give one."`
		Reminder     bool   `json:"reminder,omitempty" doc:"Send the text as it is, without a model."`
	}
}

// Scheduled adds Open Executive's routes for scheduled actions.
func Scheduled(s *Server, jobs *schedule.Scheduler) {
	Route(s, "GET /scheduled", "List scheduled actions", func(ctx context.Context, by people.Person, in *actionsQuery) ([]scheduledAction, error) {
		limit, _ := strconv.Atoi(in.Limit)
		if !slices.Contains([]string{"pending", "running", "done", "failed", "cancelled", "all"}, in.Status) ||
			limit < 1 || limit > 1000 || in.Order != "asc" && in.Order != "desc" {
			return nil, fault.Invalid("status must be pending, running, done, failed, cancelled or all; limit from 1 to 1000; and order asc or desc.")
		}
		found, err := jobs.List(ctx, by.Clearance())
		actions := slices.DeleteFunc(List(found, actionOf), func(a scheduledAction) bool { return in.Status != "all" && a.Status != in.Status })
		slices.SortStableFunc(actions, func(a, b scheduledAction) int { return a.at.Compare(b.at) })
		if in.Order == "desc" {
			slices.Reverse(actions)
		}
		return actions[:min(limit, len(actions))], err
	})
	Route(s, "POST /scheduled", "Schedule an action for one time", func(ctx context.Context, by people.Person, in *actionInput) (scheduledAction, error) {
		b := in.Body
		j := schedule.Job{Prompt: cmp.Or(b.Intent, b.Prompt), When: schedule.When{At: cmp.Or(b.RunAt, b.ScheduledFor)}, Isolated: true, CreatedBy: "api"}
		j.Name = cmp.Or(b.Title, untrusted.Excerpt(j.Prompt, 60))
		if j.Prompt == "" || j.When.At == "" {
			return scheduledAction{}, fault.Invalid("intent_text and run_at are required.")
		}
		if j.Channel, j.Recipient = strings.TrimSuffix(b.Channel, "_dm"), b.ChannelRef; j.Channel == "__internal__" {
			j.Channel, j.Recipient = schedule.Web, ""
		}
		if b.Reminder {
			j.Kind = schedule.Reminder
		}
		j, err := jobs.Create(ctx, by, j)
		return actionOf(j), err
	}, Status(201))
	Route(s, "GET /scheduled/{id}", "Show a scheduled action", func(ctx context.Context, by people.Person, in *IDPath) (scheduledAction, error) {
		j, err := jobs.ByID(ctx, by.Clearance(), in.ID)
		return actionOf(j), err
	})
	Route(s, "DELETE /scheduled/{id}", "Cancel a pending action", func(ctx context.Context, by people.Person, in *IDPath) (scheduledAction, error) {
		j, err := jobs.ByID(ctx, by.Clearance(), in.ID)
		if err == nil {
			j, err = jobs.Cancel(ctx, by, j.Slug)
		}
		return actionOf(j), err
	}, orAdminToken)
}

// TodayReport is the facts of the day, and the briefs that were last written from them.
type TodayReport struct {
	brief.Facts
	Briefs []brief.Brief `json:"briefs"`
}

// Today adds GET /today.
func Today(s *Server, today *brief.Service) {
	Route(s, "GET /today", "Show what needs attention, without a model", func(ctx context.Context, by people.Person, _ *None) (TodayReport, error) {
		briefs, err := today.Latest(ctx, by.Clearance())
		return TodayReport{today.Facts(ctx, by), briefs}, err
	})
}
