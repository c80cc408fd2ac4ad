package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const (
	week      = 7 // days
	dayFormat = "Mon 2 Jan"
)

// line returns a text as one short line.
func line(text string) string {
	const longest = 300
	return untrusted.Excerpt(strings.Join(strings.Fields(untrusted.Excerpt(text, 4*longest)), " "), longest)
}

func remembered(m memory.Memory, stage, note string) Item {
	const longest = 2000
	src := m.Source()
	src.Text = untrusted.Excerpt(src.Text, longest)
	return Item{
		Kind: string(m.Kind), ID: fmt.Sprint(m.ID), Text: line(cmp.Or(m.Title, m.Summary)), Note: note, Stage: stage,
		Ref: m.Ref(), Label: m.Label, Source: &src,
	}
}

// dueness says how near a due date is, and whether that is tomorrow or sooner.
func dueness(due, today time.Time) (note string, pressing bool) {
	switch {
	case due.Before(today):
		return "overdue since " + due.Format(dayFormat), true
	case due.Equal(today):
		return "due today", true
	case due.Equal(today.AddDate(0, 0, 1)):
		return "due tomorrow", true
	}
	return "due " + due.Format(dayFormat), false
}

func (d *Service) memories(ctx context.Context, p people.Person, f *Facts) error {
	c, today := p.Clearance(), deadline.DayOf(f.now)
	due, dueErr := d.Memory.Due(ctx, c, f.now.AddDate(0, 0, week))
	for _, m := range due {
		note, pressing := dueness(m.Due, today)
		item := remembered(m, fmt.Sprint(note, m.Due), strings.TrimPrefix(m.Assignee+", "+note, ", "))
		item.Minor = !pressing
		item.Overdue = m.Due.Before(today)
		f.Due = append(f.Due, item)
	}
	decided, decidedErr := d.Memory.Decided(ctx, c, f.now.AddDate(0, 0, -week))
	for _, m := range decided {
		f.Decided = append(f.Decided, remembered(m, "decided", "decided "+m.CreatedAt.In(f.now.Location()).Format(dayFormat)))
	}
	review, reviewErr := d.Memory.UpForReview(ctx, c, f.now)
	for _, m := range review {
		f.Review = append(f.Review, remembered(m, fmt.Sprint("review", m.Due), "review set for "+m.Due.Format(dayFormat)))
	}
	quiet, quietErr := d.Memory.Quiet(ctx, c, f.now.AddDate(0, 0, -2*week))
	for _, m := range quiet {
		f.Quiet = append(f.Quiet, remembered(m, fmt.Sprint("quiet", m.Version), "no news since "+m.UpdatedAt.In(f.now.Location()).Format(dayFormat)))
	}
	return errors.Join(dueErr, decidedErr, reviewErr, quietErr)
}

func (d *Service) approvals(ctx context.Context, p people.Person, f *Facts) error {
	held, err := d.Ledger.Approvals(ctx, p.Clearance(), true)
	for _, eff := range held {
		item := Item{Kind: "approval", ID: fmt.Sprint(eff.ID), Text: line(eff.Summary), Ref: eff.Ref(), Label: eff.Label}
		if !eff.ExpiresAt.IsZero() {
			item.Note = "expires " + eff.ExpiresAt.In(f.now.Location()).Format(dayFormat)
		}
		f.Waiting = append(f.Waiting, item)
	}
	return err
}

func (d *Service) goals(ctx context.Context, p people.Person, f *Facts) error {
	departments, err := d.Company.Departments(ctx, p.Clearance())
	for _, department := range departments {
		for _, g := range department.Goals {
			if g.Status != "at_risk" && g.Status != "off_track" {
				continue
			}
			note := department.Config.Title + ", " + strings.ReplaceAll(g.Status, "_", " ")
			if g.Current != "" && g.Target != "" {
				note += ", at " + g.Current + " against " + g.Target
			}
			f.Goals = append(f.Goals, Item{Kind: "goal", ID: fmt.Sprint(g.ID), Text: line(g.KeyResult), Note: line(note), Stage: g.Status})
		}
	}
	return err
}

func (d *Service) schedules(ctx context.Context, p people.Person, f *Facts) error {
	const most = 20
	upcoming, upcomingErr := d.Schedules.Upcoming(ctx, p.Clearance(), f.now.AddDate(0, 0, 1), most)
	for _, j := range upcoming {
		next := j.Next().In(f.now.Location())
		at := next.Format("Mon 15:04 ") + company.ZoneAbbreviation(next)
		f.Upcoming = append(f.Upcoming, Item{Kind: "schedule", ID: j.Slug, Text: j.Name, Note: at, Ref: j.Ref(), Label: j.Label, Minor: true})
	}
	failing, err := d.Schedules.Failing(ctx, p.Clearance())
	for _, j := range failing {
		text := fmt.Sprintf("The schedule %q failed", j.Name)
		if j.State == schedule.Broken {
			text += " and is disabled"
		}
		f.Unchecked = append(f.Unchecked, Item{Kind: "schedule", ID: j.Slug, Text: text, Stage: string(j.State)}.Because(j.LastError))
	}
	return errors.Join(upcomingErr, err)
}

func (d *Service) unreadPages(ctx context.Context, p people.Person, f *Facts) error {
	documents, err := d.Documents.PartlyRead(ctx, p.Clearance())
	for _, doc := range documents {
		f.Unchecked = append(f.Unchecked, Item{
			Kind: "document", ID: fmt.Sprint(doc.ID), Text: doc.Name, Note: line(strings.Join(doc.Omissions, " ")),
			Stage: fmt.Sprint(doc.Version), Label: doc.Label,
		})
	}
	return err
}

// workspace adds what keeps Cabinet itself from working.
func (d *Service) workspace(ctx context.Context, p people.Person, f *Facts) error {
	const mostMessages = 10
	c := p.Clearance()
	if c.Level < access.LevelLeadership {
		return nil
	}
	if _, err := d.Company.Profile(c); err != nil {
		f.Unchecked = append(f.Unchecked, Item{Kind: "profile", Text: "The company profile cannot be read"}.Because(d.Engine.Explain(err)))
	}
	paused, pauseErr := d.Conversations.Paused(ctx, d.DB)
	if paused {
		f.Unchecked = append(f.Unchecked, Item{Kind: "pause", Text: "Unattended work is paused"}.Because(fault.Notice{
			Cause: "Resume it in the settings.", Terminal: "In a chat, send /resume.",
		}))
	}
	troubles, err := d.Outbox.Troubles(ctx, c, mostMessages)
	for _, m := range troubles {
		if f.now.Sub(m.CreatedAt) < week*24*time.Hour {
			// The owner has been told, and a brief about it might fail in the same way, day after day.
			item := Item{Kind: "message", ID: fmt.Sprint(m.ID), Text: fmt.Sprint("Message ", m.ID, " may not have arrived"), Note: line(m.Error.Cause), Minor: true}
			f.Unchecked = append(f.Unchecked, item)
		}
	}
	return errors.Join(pauseErr, err)
}
