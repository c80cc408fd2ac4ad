package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

// Workflow is the kind of job that starts a workflow. Its Data is a WorkflowData.
const Workflow = "workflow"

// WorkflowData names a workflow and its inputs.
type WorkflowData struct {
	Workflow string            `json:"workflow"`
	Inputs   map[string]string `json:"inputs,omitempty"`
}

// Changes are the parts of a job that the tool and the API both set. Those left out stay.
type Changes struct {
	Name           *string           `json:"name,omitempty"`
	Schedule       *When             `json:"schedule,omitempty"`
	Prompt         *string           `json:"prompt,omitempty"`
	Reminder       *bool             `json:"reminder,omitempty" doc:"Send prompt as it is, without a model."`
	Channel        *string           `json:"channel,omitempty"`
	Isolated       *bool             `json:"isolated,omitempty"`
	DeleteAfterRun *bool             `json:"deleteAfterRun,omitempty"`
	Workflow       string            `json:"workflow,omitempty"`
	Inputs         map[string]string `json:"inputs,omitempty"`
}

// Apply makes the changes.
func (c Changes) Apply(j *Job) {
	j.Name, j.When, j.Prompt = *cmp.Or(c.Name, &j.Name), *cmp.Or(c.Schedule, &j.When), *cmp.Or(c.Prompt, &j.Prompt)
	j.Channel, j.Isolated, j.DeleteAfterRun = *cmp.Or(c.Channel, &j.Channel), *cmp.Or(c.Isolated, &j.Isolated), *cmp.Or(c.DeleteAfterRun, &j.DeleteAfterRun)
	was := j.Workflow()
	switch {
	case c.Workflow != "" || c.Inputs != nil && j.Kind == Workflow:
		if c.Inputs == nil && c.Workflow == was.Workflow {
			c.Inputs = was.Inputs
		}
		data, _ := json.Marshal(WorkflowData{cmp.Or(c.Workflow, was.Workflow), c.Inputs}) // strings always encode
		j.Kind, j.Data = Workflow, string(data)
	case c.Reminder != nil && *c.Reminder:
		j.Kind, j.Data = Reminder, ""
	case c.Reminder != nil && j.Kind == Reminder:
		j.Kind = Prompt
	}
}

// Workflow returns what a job of that kind starts.
func (j Job) Workflow() (w WorkflowData) {
	if j.Kind == Workflow {
		_ = json.Unmarshal([]byte(j.Data), &w) // a run reports that there is no such workflow
	}
	return w
}

type toolArgs struct {
	Action string `json:"action" enum:"create,list,update,delete,enable,disable"`
	JobID  string `json:"jobId,omitempty"`
	Changes
}

// Tool returns manage_schedule.
func (s *Scheduler) Tool() tool.Tool {
	const about = `Reminders and recurring jobs. Give times in the user's words, such as {"at": "tomorrow 9:00"}, and pass on the confirmation. ` +
		"For anything but a simple reminder, load the scheduling skill first."
	return tool.Planned("manage_schedule", about, s.planCall, s.runCall).For(func(c tool.Caller) bool { return tool.Staff(c) && c.PersonID != 0 })
}

var asksToRemind = regexp.MustCompile(`(?is)^\s*(?:reminder:|(?:please )?remind (?:me|us|the user|the owner) (?:to|that))\s+(.+)`)

// job returns the job that a call to create describes. Its output goes where it was asked for, unless it names a channel.
func (args toolArgs) job(c tool.Caller) Job {
	j := Job{Agent: c.Agent, CreatedBy: c.Agent, Isolated: true, Origin: c.ConversationID, Label: c.Label, From: c.From}
	args.Apply(&j)
	if plain := asksToRemind.FindStringSubmatch(j.Prompt); plain != nil && args.Reminder == nil && j.Kind == "" && j.once() {
		j.Kind, j.Prompt = Reminder, "Reminder: "+plain[1]
	}
	j.Name = cmp.Or(j.Name, untrusted.Excerpt(j.Prompt, 40), args.Workflow)
	if from, _, _ := strings.Cut(c.ReplyTo, ":"); from != Web && slices.Contains(Channels(), from) && (j.Channel == "" || j.Channel == from) {
		j.Channel, j.Destination = from, c.ReplyTo
	}
	return j
}

// edit returns the change that a call makes to a job.
func (args toolArgs) edit(c tool.Caller) func(*Job) error {
	return func(j *Job) error {
		if args.Action != "update" {
			j.Enable(args.Action == "enable")
			return nil
		}
		// What a model writes may repeat anything that its conversation holds.
		if args.Prompt != nil || args.Name != nil || args.Inputs != nil {
			j.Label, j.From = j.Label.At(c.Clearance.Level), c.From
		}
		args.Apply(j)
		j.Label, j.Origin = j.Label.Join(c.Label.Marks()), cmp.Or(j.Origin, c.ConversationID)
		return nil
	}
}

func (s *Scheduler) planCall(ctx context.Context, c tool.Caller, args toolArgs) (tool.Plan, error) {
	if args.Action == "list" {
		return tool.Plan{Effect: tool.Read, Summary: "List the schedules"}, nil
	}
	by, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return tool.Plan{}, err
	}
	var j Job
	switch {
	case args.Action == "create":
		j = args.job(c)
		err = s.draft(ctx, by, &j)
	case args.JobID == "":
		err = fault.Invalid("jobId is required. List the schedules to see their ids.")
	default:
		_, j, err = s.revise(ctx, c.Clearance, by, args.JobID, args.edit(c))
	}
	if err != nil {
		return tool.Plan{}, err
	}
	plan := tool.Plan{Effect: tool.Instruct, Summary: fmt.Sprintf("%s the schedule %q", phrase.Capital(args.Action), j.Name)}
	if args.Action == "delete" || args.Action == "disable" {
		return plan, nil
	}
	plan.Summary += ": " + phrase.Paragraphs(j.Prompt, j.Data, s.Describe(ctx, j))
	if args.Action == "create" && j.Kind == Reminder && c.Clearance.PersonID == c.PersonID {
		plan.Effect = tool.Change // it reaches only the one who asked, and no model will act on it
	}
	if c.Unattended && (j.Kind != Reminder || !j.once()) {
		plan.Ask = "Work that runs by itself wants to schedule more of it."
	}
	return plan, nil
}

func (s *Scheduler) runCall(ctx context.Context, c tool.Caller, args toolArgs) (tool.Result, error) {
	by, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return tool.Result{}, err
	}
	var j Job
	switch args.Action {
	case "list":
		return s.listFor(ctx, c, by)
	case "delete":
		return tool.Result{Text: "Deleted " + args.JobID + "."}, s.delete(ctx, c.Clearance, by, args.JobID)
	case "create":
		j, err = s.Create(ctx, by, args.job(c))
	default:
		j, err = s.update(ctx, c.Clearance, by, args.JobID, args.edit(c))
	}
	if err != nil {
		return tool.Result{}, err
	}
	done, about := fmt.Sprintf("Done: %s, with the jobId %s.", args.Action, j.Slug), s.Describe(ctx, j)
	if j.Kind != Prompt || j.once() {
		return tool.Result{Text: done + " " + about}, nil
	}
	// As a source, so that the estimate of its cost is traced when the model passes it on.
	return tool.Result{Text: done, Sources: []source.Source{{Kind: source.External, Title: "The schedule " + j.Slug, Text: about}}}, nil
}

func (s *Scheduler) listFor(ctx context.Context, c tool.Caller, by people.Person) (result tool.Result, err error) {
	const most, longestPrompt = 100, 200
	jobs, err := s.List(ctx, c.Clearance)
	jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.State == Completed || j.State == Cancelled })
	var lines []string
	for _, j := range jobs[max(0, len(jobs)-most):] {
		text := fmt.Sprintf("- %s: %q, %s, %s, %s", j.Slug, j.Name, j.Kind, j.When, j.State)
		if next := j.Next(); !next.IsZero() {
			text += ", next on " + Moment(next, s.Company.Zone(ctx, by))
		}
		lines = append(lines, strings.TrimSpace(text+". "+untrusted.Excerpt(j.Prompt, longestPrompt)+" "+j.LastError.Error()))
		result.From = append(result.From, j.Ref())
		result.Tainted = result.Tainted || j.Label.Tainted
	}
	if len(jobs) > most {
		lines = append(lines, fmt.Sprintf("These are the newest %d of %d.", most, len(jobs)))
	}
	result.Text = cmp.Or(strings.Join(lines, "\n"), "Nothing is scheduled.")
	return result, err
}
