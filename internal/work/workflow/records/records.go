// Package records lists what Cabinet has on file, for the steps that need no model.
package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

const (
	week, month = 7, 30 // days
	revisited   = 3
	dayLayout   = "Mon 2 Jan 2006"
)

// A List is records of one kind, as Markdown.
type List struct {
	Text  string
	Label access.Label // the marks of the records
	From  []lineage.Ref
	// Areas are the departments whose goals are listed. Each has a specialist to grade them.
	Areas []Area
}

// An Area is one department's open goals.
type Area struct{ Title, Agent, Goals string }

// A Reader lists records.
type Reader struct {
	Company *company.Store
	Memory  *memory.Store
}

// List returns the records of one of recipe.RecordKinds, as they stand on the day of now in its zone.
func (r Reader) List(ctx context.Context, c access.Clearance, kind string, now time.Time) (List, error) {
	made := func(m memory.Memory) string { return "decided " + m.CreatedAt.In(now.Location()).Format(dayLayout) }
	switch kind {
	case "goals":
		return r.goals(ctx, c)
	case "commitments":
		due, err := r.Memory.Due(ctx, c, now.AddDate(0, 0, week))
		return bullets(due, "Nothing is due in the coming week.", func(m memory.Memory) string {
			when := "due "
			if m.Due.Before(deadline.DayOf(now)) {
				when = "**overdue** since "
			}
			return strings.TrimPrefix(m.Assignee+", "+when+m.Due.UTC().Format(dayLayout), ", ")
		}), err
	case "projects":
		quiet, err := r.Memory.Quiet(ctx, c, now.AddDate(0, 0, -week))
		return bullets(quiet, "No active project has gone quiet.", func(m memory.Memory) string {
			return "last mentioned " + m.UpdatedAt.In(now.Location()).Format(dayLayout)
		}), err
	case "decisions":
		recent, err := r.Memory.Decided(ctx, c, now.AddDate(0, 0, -week))
		return bullets(recent, "No decision was recorded this week.", made), err
	default:
		old, err := r.toRevisit(ctx, c, now)
		return bullets(old, "No older decision is waiting for its outcome.", made), err
	}
}

// toRevisit returns decisions with no outcome: those whose review date has come, then the oldest that have none.
func (r Reader) toRevisit(ctx context.Context, c access.Clearance, now time.Time) ([]memory.Memory, error) {
	due, err := r.Memory.UpForReview(ctx, c, now)
	if err != nil {
		return nil, err
	}
	all, err := r.Memory.List(ctx, c, memory.Filter{Kind: memory.Decision})
	for _, m := range slices.Backward(all) {
		if m.Outcome == "" && m.Due.IsZero() && m.CreatedAt.Before(now.AddDate(0, 0, -month)) {
			due = append(due, m)
		}
	}
	return due[:min(len(due), revisited)], err
}

func bullets(memories []memory.Memory, none string, detail func(memory.Memory) string) (list List) {
	lines := make([]string, len(memories))
	for i, m := range memories {
		lines[i] = fmt.Sprintf("- %s (%s)", phrase.OneLine(strings.Trim(m.Title+": "+m.Summary, ": ")), phrase.OneLine(detail(m)))
		list.From = append(list.From, m.Ref())
		list.Label = list.Label.Join(m.Label.Marks())
	}
	list.Text = cmp.Or(strings.Join(lines, "\n"), none)
	return list
}

func (r Reader) goals(ctx context.Context, c access.Clearance) (List, error) {
	departments, err := r.Company.Departments(ctx, c)
	if err != nil {
		return List{}, err
	}
	const head = "| Area | Goal | Period | Target | Now | Marked |\n|---|---|---|---|---|---|\n"
	list := List{Text: "No goals are set. Add some to a department, and they are graded here each week."}
	var all strings.Builder
	for _, d := range departments {
		var rows strings.Builder
		for _, g := range d.Goals {
			if g.Status != "done" {
				rows.WriteString(row(d.Config.Title, g.KeyResult, g.Period, g.Target, g.Current, strings.ReplaceAll(g.Status, "_", " ")))
			}
		}
		if rows.Len() == 0 {
			continue
		}
		area := Area{d.Config.Title, agent.Executive, head + rows.String()}
		if d.Config.Specialist != nil {
			area.Agent = *d.Config.Specialist
		}
		all.WriteString(rows.String())
		list.Text, list.Areas = head+all.String(), append(list.Areas, area)
	}
	list.Text = strings.TrimSpace(list.Text)
	return list, nil
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(phrase.OneLine(cell), "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
