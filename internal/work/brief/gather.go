package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const (
	week      = 7 // days
	dayFormat = "Mon 2 Jan"
)

// line returns a text as one short line.
func line(text string) string {
	const longest = 300
	return turn.Excerpt(strings.Join(strings.Fields(turn.Excerpt(text, 4*longest)), " "), longest)
}

func remembered(m memory.Memory, stage, note string) Item {
	const longest = 2000
	src := m.Source()
	src.Text = turn.Excerpt(src.Text, longest)
	return Item{
		Kind: string(m.Kind), ID: fmt.Sprint(m.ID), Text: line(cmp.Or(m.Title, m.Summary)), Note: note, Stage: stage, Tainted: m.Tainted, source: &src,
	}
}

func (d *Desk) memories(ctx context.Context, p people.Person, f *Facts) error {
	c, today := p.Clearance(), memory.Day(f.now)
	due, dueErr := d.Memory.Due(ctx, c, f.now.AddDate(0, 0, week))
	for _, m := range due {
		note, minor := "due "+m.Due.Format(dayFormat), false
		switch {
		case m.Due.Before(today):
			note = "overdue since " + m.Due.Format(dayFormat)
		case m.Due.Equal(today):
			note = "due today"
		case m.Due.Equal(today.AddDate(0, 0, 1)):
			note = "due tomorrow"
		default:
			minor = true
		}
		item := remembered(m, fmt.Sprint(note, m.Due), strings.TrimPrefix(m.Assignee+", "+note, ", "))
		item.Minor = minor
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

func (d *Desk) approvals(ctx context.Context, p people.Person, f *Facts) error {
	held, err := d.Engine.Ledger.Approvals(ctx, p.Clearance(), true)
	for _, eff := range held {
		item := Item{Kind: "approval", ID: fmt.Sprint(eff.ID), Text: line(eff.Summary), Tainted: eff.Tainted}
		if !eff.ExpiresAt.IsZero() {
			item.Note = "expires " + eff.ExpiresAt.In(f.now.Location()).Format(dayFormat)
		}
		f.Waiting = append(f.Waiting, item)
	}
	return err
}

func (d *Desk) goals(ctx context.Context, p people.Person, f *Facts) error {
	departments, err := d.Engine.Company.Departments(ctx, p.Clearance())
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

func (d *Desk) schedules(ctx context.Context, p people.Person, f *Facts) error {
	const most = 20
	upcoming, upcomingErr := d.Schedules.Upcoming(ctx, p.Clearance(), f.now.AddDate(0, 0, 1), most)
	for _, j := range upcoming {
		at := j.Next().In(f.now.Location()).Format("Mon 15:04")
		f.Upcoming = append(f.Upcoming, Item{Kind: "schedule", ID: j.Slug, Text: j.Name, Note: at, Tainted: j.Tainted, Minor: true})
	}
	failing, err := d.Schedules.Failing(ctx, p.Clearance())
	for _, j := range failing {
		text := fmt.Sprintf("The schedule %q failed", j.Name)
		if j.State == schedule.Broken {
			text += " and is disabled"
		}
		f.Unchecked = append(f.Unchecked, Item{Kind: "schedule", ID: j.Slug, Text: text, Note: line(j.LastError), Stage: string(j.State)})
	}
	return errors.Join(upcomingErr, err)
}

func (d *Desk) unreadPages(ctx context.Context, p people.Person, f *Facts) error {
	documents, err := d.Documents.PartlyRead(ctx, p.Clearance())
	for _, doc := range documents {
		unread := slices.DeleteFunc(doc.Notices, func(notice string) bool { return !strings.HasPrefix(notice, "Not read") })
		if len(unread) > 0 {
			item := Item{Kind: "document", ID: fmt.Sprint(doc.ID), Text: doc.Name, Note: line(strings.Join(unread, " ")), Stage: fmt.Sprint(doc.Version)}
			f.Unchecked = append(f.Unchecked, item)
		}
	}
	return err
}

// workspace adds what keeps Cabinet itself from working.
func (d *Desk) workspace(ctx context.Context, p people.Person, f *Facts) error {
	const mostMessages = 10
	c := p.Clearance()
	if c.Level < access.LevelLeadership {
		return nil
	}
	if _, err := d.Engine.Company.Profile(c); err != nil {
		f.Unchecked = append(f.Unchecked, Item{Kind: "profile", Text: "The company profile cannot be read", Note: line(d.Engine.Explain(err))})
	}
	paused, pauseErr := d.Engine.Conversations.Paused(ctx, d.Engine.DB)
	if paused {
		f.Unchecked = append(f.Unchecked, Item{Kind: "pause", Text: "Unattended work is paused", Note: "Send /resume to let it go on."})
	}
	troubles, err := d.Engine.Outbox.Troubles(ctx, c, mostMessages)
	for _, m := range troubles {
		if f.now.Sub(m.CreatedAt) < week*24*time.Hour {
			// The owner has been told, and a brief about it might fail in the same way, day after day.
			item := Item{Kind: "message", ID: fmt.Sprint(m.ID), Text: fmt.Sprint("Message ", m.ID, " may not have arrived"), Note: line(m.Error), Minor: true}
			f.Unchecked = append(f.Unchecked, item)
		}
	}
	return errors.Join(pauseErr, err)
}
