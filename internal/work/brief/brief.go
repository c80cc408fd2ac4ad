package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// An edition is one of the daily briefs.
type edition struct {
	slug, kind, name string
	time             func(config.Briefs) string
	// twin is the brief whose news is not news in this one. The edition without one keeps to the long view.
	twin   string
	prompt string
}

func editions() []edition {
	return []edition{
		{"brief-reflection", "principal_reflection", "Reflection", func(b config.Briefs) string { return b.Reflection }, "",
			"Write a short reflection, a step back from the day. Set what is up for review, has gone quiet or is in trouble against the " +
				"company's priorities, and say what pattern you see, if any. End with the one question that is most worth their thought."},
		{"brief-morning", "principal_brief_morning", "Morning brief", func(b config.Briefs) string { return b.Morning }, "brief-end-of-day",
			"Write the morning brief. Open with the one thing that matters most today, and why. Then give what needs their decision, " +
				"what is due and who owns it, and what else is new."},
		{"brief-end-of-day", "principal_brief_eod", "End-of-day brief", func(b config.Briefs) string { return b.EndOfDay }, "brief-morning",
			"Write the end-of-day brief: what was decided, what is still open or waits for them, and what tomorrow brings."},
	}
}

const briefRules = " It is for the owner, on a phone: at most 200 words, without a title or a greeting. Code has gathered the facts in the sources " +
	"above. Use only those and the company profile, lead with what is marked as new, and invent no event or figure. If there are no such sources, " +
	"say that nothing needs attention and name the priority to work on. Leave out what could not be checked, which is added for you."

// When reads a time from the briefs' settings, such as "08:00", "08:00 UTC" or "weekly@fri@16:00". It reports false for "off".
func When(setting string) (w schedule.When, on bool) {
	setting, utc := strings.CutSuffix(setting, " UTC")
	weekday := "*"
	if rest, weekly := strings.CutPrefix(setting, "weekly@"); weekly {
		weekday, setting, _ = strings.Cut(rest, "@")
	}
	at, err := time.Parse("15:04", setting)
	if utc {
		w.Zone = "UTC"
	}
	w.Cron = fmt.Sprintf("%d %d * * %s", at.Minute(), at.Hour(), strings.ToUpper(weekday))
	return w, err == nil
}

func (d *Desk) briefJobs(_ context.Context, owner people.Person) (jobs []schedule.Job, err error) {
	settings := d.Engine.Settings().Briefs
	profile, unreadable := d.Engine.Company.Profile(owner.Clearance())
	if !settings.Enabled || profile.Name == "" && unreadable == nil {
		return nil, nil
	}
	for _, e := range editions() {
		if when, on := When(e.time(settings)); on {
			jobs = append(jobs, schedule.Job{Slug: e.slug, Kind: e.kind, Name: e.name, When: when})
		}
	}
	return jobs, nil
}

func (d *Desk) plan(ctx context.Context, due schedule.Due, e edition) (schedule.Work, error) {
	twin, err := d.Schedules.Get(ctx, due.Person.Clearance(), e.twin)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return schedule.Work{}, err
	}
	f, seen := d.Facts(ctx, due.Person), readMark(due.Mark, twin.Mark)
	if e.twin == "" {
		f.Due, f.Waiting, f.Alerts, f.Upcoming = nil, nil, nil, nil
	}
	now, gaps := markOf(f, e.slug), Facts{Unchecked: f.Unchecked}
	f.Unchecked = nil
	if e.twin != "" {
		f.Decided = slices.DeleteFunc(f.Decided, func(i Item) bool { return !seen.lacks(i) })
	}
	for i := range f.Decided {
		f.Decided[i].Minor = e.twin == "" // a decision alone is no cause to reflect
	}
	var w schedule.Work
	switch {
	case due.Mark == "" || seen.news(f):
		w = show(f, seen, e.prompt+briefRules)
		w.Options.NoTools, w.Text = true, cmp.Or(d.plain(f, seen), "Nothing needs your attention.")
	case e.twin != "" && seen.news(gaps):
		w.Text = "Nothing is new, as far as I could check."
	default:
		w.Skip = "Nothing has changed since the last brief."
	}
	w.Mark, w.Footer = now, cmp.Or(d.plain(gaps, seen), uncheckedTitle+": nothing.")
	return w, nil
}

// A Brief is the last one of its kind that was sent.
type Brief struct {
	Job   string            `json:"job"`
	Title string            `json:"title"`
	At    time.Time         `json:"written_at"`
	Text  string            `json:"text" doc:"Markdown."`
	Turn  conversation.Turn `json:"-"` // zero if no model wrote it
}

// Latest returns the reader's latest briefs, the newest first.
func (d *Desk) Latest(ctx context.Context, c access.Clearance) ([]Brief, error) {
	briefs := []Brief{}
	for _, e := range editions() {
		runs, err := d.Schedules.Outputs(ctx, c, e.slug, 1)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
		for _, r := range runs {
			if r.Text != "" {
				r.Turn = conversation.Turn{}
			}
			briefs = append(briefs, Brief{e.slug, e.name, r.FinishedAt, r.Output(), r.Turn})
		}
	}
	slices.SortFunc(briefs, func(a, b Brief) int { return b.At.Compare(a.At) })
	return briefs, nil
}
