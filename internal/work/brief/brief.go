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
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// Titles returns the names of the daily briefs, which are also their messages' subjects.
func Titles() (titles []string) {
	for _, e := range editions() {
		titles = append(titles, e.name)
	}
	return titles
}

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

func (d *Service) briefJobs(_ context.Context, owner people.Person) (jobs []schedule.Job, err error) {
	settings := d.Settings().Briefs
	profile, unreadable := d.Company.Profile(owner.Clearance())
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

// plan decides whether a brief has news, and what its writer is shown.
func (d *Service) plan(ctx context.Context, due schedule.Due, e edition) (schedule.Work, error) {
	twin, err := d.Schedules.Get(ctx, due.Person.Clearance(), e.twin)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return schedule.Work{}, err
	}
	if d.CatchUp != nil {
		d.CatchUp(ctx, due.Person)
	}
	seen := readMark(due.Mark, twin.Mark)
	facts, whole := d.Facts(ctx, forModel(due.Person)), d.Facts(ctx, due.Person)
	e.narrow(&facts)
	e.narrow(&whole)
	withheld := localOnly(whole)
	gaps := Facts{Unchecked: slices.Concat(facts.Unchecked, withheld)}
	now := markOf(facts, e.slug, markOf(gaps))
	lastLine := d.lastLine(facts.Unchecked, len(withheld))

	facts.Unchecked = nil
	if e.twin != "" {
		facts.Decided = slices.DeleteFunc(facts.Decided, func(i Item) bool { return !seen.lacks(i) })
	}
	var w schedule.Work
	switch {
	case due.Mark == "" || seen.news(facts):
		w = show(facts, seen, e.prompt+briefRules+calendarRules[facts.Calendar])
		w.Options.NoTools = true
		w.Text = cmp.Or(d.plain(facts, seen), "Nothing needs your attention, as far as I could check.")
		if facts.Calendar != CalendarRead {
			w.Forbidden = freeDay
		}
	case e.twin != "" && seen.news(gaps):
		w.Text = "Nothing is new, as far as I could check."
	default:
		w.Skip = "Nothing has changed since the last brief."
	}
	w.Mark, w.Footer = now, lastLine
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
func (d *Service) Latest(ctx context.Context, c access.Clearance) ([]Brief, error) {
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
