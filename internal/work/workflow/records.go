package workflow

import (
	"context"
	"fmt"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
	"github.com/cabinet/cabinet/internal/work/workflow/records"
)

type recordsJob struct {
	RunID  string `json:"run"`
	StepID int64  `json:"step"`
}

func (recordsJob) Kind() string { return "workflow_records" }

// listRecords does a step that needs no model. Its list is also a source, so that its figures can be traced.
func (s *Service) listRecords(ctx context.Context, j queue.Job[recordsJob]) error {
	r, err := load(ctx, s.DB, `id = $1`, j.Args.RunID)
	if err != nil {
		return fault.UnlessGone(err)
	}
	starter, _ := s.People.Get(ctx, r.Origin.PersonID) // without one, the company's zone holds
	now := s.Clock.Now().In(s.Company.Zone(ctx, starter))
	list, failure := s.Records.List(ctx, r.clearance().For(r.Label), r.Step(j.Args.StepID).Prompt, now)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		return s.change(ctx, tx, r.ID, func(r *Run) error {
			step := r.Step(j.Args.StepID)
			if step.Status != graph.Running {
				return nil
			}
			if failure != nil {
				step.Status, step.Error = graph.Failed, s.Engine.Explain(failure)
				return nil
			}
			listed := []source.Source{{Kind: source.Memory, Title: step.Title, Text: list.Text, Date: now, From: list.From, Label: r.Label.Join(list.Label)}}
			if err := s.Sources.Record(ctx, tx, listed); err != nil {
				return err
			}
			used := lineage.Used(lineage.Source.Ref(listed[0].ID))
			if r.Label, err = s.Lineage.Link(ctx, tx, r.Ref(), access.Label{}, used...); err != nil {
				return err
			}
			step.Result = Result{Output: list.Text, Evidence: Evidence{Sources: []int64{listed[0].ID}, Label: list.Label}}
			step.Status, step.answered = graph.Delegating, true
			return s.grade(ctx, tx, r, step, list.Areas)
		})
	})
}

const gradeRules = `Grade each of this area's goals as on track, at risk or off track, from its progress against the time that is left, ` +
	`and from what the documents and recent decisions show. Say where you differ from how it is marked. ` +
	`Write one bullet for each goal: the grade in bold, the reason, and the one thing that would help most next week. Use no headings.`

// grade gives each area's goals to its own specialist, as children of the step that listed them.
func (s *Service) grade(ctx context.Context, tx *db.Tx, r *Run, parent *Step, areas []records.Area) error {
	for i, area := range areas {
		child := &Step{Agent: area.Agent, Node: graph.Node{Parent: parent.ID}, Plan: Plan{
			Name: fmt.Sprintf("%s.%d", parent.Name, i+1), Kind: recipe.Work, Title: area.Title, Tier: "default",
			Prompt: phrase.Paragraphs(area.Goals, gradeRules), Search: area.Goals, Given: parent.Evidence,
		}}
		if !s.Agents.Knows(child.Agent) {
			child.Agent = agent.Executive // the department names an agent that has been removed
		}
		if err := s.insertStep(ctx, tx, r, child); err != nil {
			return err
		}
	}
	return nil
}

// clearance returns what the run's steps may see.
func (r *Run) clearance() access.Clearance {
	return access.Clearance{Level: r.Label.Level, PersonID: r.Origin.ReaderID}
}
