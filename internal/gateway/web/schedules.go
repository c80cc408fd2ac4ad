package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const shownRuns = 15

// briefSettings names the setting that holds each daily brief's time.
var briefSettings = map[string]string{"brief-morning": "briefs.morning", "brief-end-of-day": "briefs.endOfDay", "brief-reflection": "briefs.reflection"}

type schedulePage struct {
	*Visit
	hub  *channel.Hub
	jobs *schedule.Scheduler
}

// Schedules adds the list of jobs, and each job's page with its history.
func Schedules(s *Site, jobs *schedule.Scheduler, hub *channel.Hub) {
	watch := []string{schedule.Topic}
	s.Page("/app/schedules", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := jobs.List(v.Ctx, v.Clearance)
		never := v.Now.AddDate(100, 0, 0)
		slices.SortStableFunc(all, func(a, b schedule.Job) int { return cmp.Or(a.Next(), never).Compare(cmp.Or(b.Next(), never)) })
		paging := ui.PagingOf(v.Request.URL, listedRows)
		page := ui.Cut(&paging, all)
		return View{Title: "Schedules", Body: schedulePage{v, hub, jobs}.list(page, paging), Watch: watch}, err
	})
	s.Page("/app/schedules/{slug}", access.LevelTeam, func(v *Visit) (View, error) {
		slug := v.Request.PathValue("slug")
		if briefSettings[slug] != "" {
			_ = jobs.Review(v.Ctx) // its time may just have been changed; the scheduler tries again within a minute
		}
		j, err := jobs.Get(v.Ctx, v.Clearance, slug)
		if err != nil {
			return View{}, err
		}
		runs, err := jobs.History(v.Ctx, v.Clearance, j.Slug, shownRuns)
		latest, textErr := s.outputOf(v, runs)
		return View{Title: j.Name, Body: schedulePage{v, hub, jobs}.job(j, runs, latest), Layout: Narrow, Watch: watch}, errors.Join(err, textErr)
	})
}

// A runOutput is what one run of a job wrote.
type runOutput struct {
	runID int64
	text  prose.Text
}

// outputOf returns the output of the run that the address names, or else of the latest that has one.
func (s *Site) outputOf(v *Visit, runs []schedule.Run) (runOutput, error) {
	at := slices.IndexFunc(runs, func(r schedule.Run) bool { return r.Output() != "" && cmp.Or(v.Query("run"), id(r.ID)) == id(r.ID) })
	if at < 0 {
		return runOutput{}, nil
	}
	r := runs[at]
	if r.Text != "" || r.Turn.ID == 0 {
		return runOutput{r.ID, prose.Text{Markdown: r.Output()}}, nil
	}
	answers, err := s.Engine.Answers(v.Ctx, v.Clearance, r.Turn)
	if err != nil {
		return runOutput{}, err
	}
	return runOutput{r.ID, CheckedText(answers[0])}, nil
}

func jobURL(j schedule.Job) string { return "/app/schedules/" + url.PathEscape(j.Slug) }

// zoneOf returns the zone of a job's times. A new job's are the viewer's.
func (p schedulePage) zoneOf(j schedule.Job) *time.Location {
	if j.ID == 0 || j.PersonID == p.By.ID && j.When.Zone == "" {
		return p.Now.Location()
	}
	return p.jobs.JobZone(p.Ctx, j)
}

// whenInWords says when a job runs, and by which clocks if that matters.
func (p schedulePage) whenInWords(j schedule.Job) string {
	text := phrase.Capital(j.When.String())
	switch {
	case j.When.At != "":
		return text + ": " + p.When(j.At())
	case j.When.Cron != "" || j.When.ActiveHours != nil:
		return text + " " + zoneInWords(p.zoneOf(j))
	}
	return text
}

// repeats are the choices of days that every schedule's form offers, as the last three fields of a cron line.
func repeats() (options []ui.Option) {
	for _, days := range []string{
		"* * 1-5", "* * *", "* * 1", "* * 2", "* * 3", "* * 4", "* * 5", "* * 6", "* * 0", "1 * *", "L * *",
	} {
		routine, _ := schedule.When{Cron: "0 0 " + days}.Routine()
		options = append(options, ui.Option{Value: days, Label: phrase.Capital(routine.DaysWords)})
	}
	return append(options, ui.Option{Value: "once", Label: "Once"})
}

// timingInputs show a job's timing as it is, so that changing any one of them changes just that.
func (p schedulePage) timingInputs(j schedule.Job) []ui.Input {
	zone := p.zoneOf(j)
	days := ui.Input{Name: "repeats", Label: "When", Options: repeats()}
	clock := ui.Input{Name: "time", Label: "At", Type: "time", Value: "09:00", Required: true, Hint: zoneHint(zone)}
	date := ui.Input{Name: "date", Label: "Date", Type: "date"}
	routine, isRoutine := j.When.Routine()
	switch {
	case j.When.At != "":
		at := j.At().In(zone)
		days.Value, clock.Value, date.Value = "once", at.Format("15:04"), at.Format(time.DateOnly)
	case isRoutine:
		own := ui.Option{Value: routine.Days, Label: phrase.Capital(routine.DaysWords)}
		if i := slices.IndexFunc(days.Options, func(o ui.Option) bool { return o.Label == own.Label }); i >= 0 {
			own = days.Options[i]
		} else {
			days.Options = slices.Insert(days.Options, 0, own)
		}
		days.Value, clock.Value = own.Value, routine.Clock
	case j.ID != 0: // it has no one time of day, and the stylesheet hides that field for this choice
		days.Options = slices.Insert(days.Options, 0, ui.Option{Label: phrase.Capital(j.When.String())})
	}
	return []ui.Input{days, clock, date}
}

// runNowCall warns where running a job early means that it will not run at its time.
func (p schedulePage) runNowCall(j schedule.Job, route string) ui.Call {
	call := ui.Call{API: "POST " + route + "/run"}
	if j.UsedUpByRunning() {
		call.Confirm = "This runs only once. Run it now, in place of " + p.When(j.At()) + "?"
	}
	return call
}

func jobState(j schedule.Job) (ui.Tone, string) {
	switch {
	case j.Running():
		return ui.Info, "Running"
	case j.State == schedule.Broken:
		return ui.Bad, "Stopped by errors"
	case j.State == schedule.Active && !j.LastError.IsZero():
		return ui.Warn, "Failing"
	case j.State == schedule.Active:
		return ui.Good, "On"
	}
	return ui.Plain, ui.Words(string(j.State))
}

func jobRunState(r schedule.Run) (ui.Tone, string) {
	switch {
	case r.Status == schedule.Running:
		return ui.Info, "Running"
	case r.Status == schedule.Failed:
		return ui.Bad, "Failed"
	case r.Status == schedule.Skipped:
		return ui.Plain, "Skipped"
	case r.Suppressed:
		return ui.Plain, "Nothing to report"
	case r.Late:
		return ui.Warn, "Done late"
	}
	return ui.Good, "Done"
}

func (p schedulePage) inputs(j schedule.Job) []ui.Input {
	places := ui.Options("", "Wherever I am usually reached", schedule.Web, "Only here, on Today")
	for _, g := range channelGuides {
		if _, reached := p.hub.Reach(p.By, g.name, ""); reached || j.Channel == g.name {
			places = append(places, ui.Option{Value: g.name, Label: plain.Channel(g.name)})
		}
	}
	inputs := slices.Concat([]ui.Input{
		{Name: "name", Label: "Name", Value: j.Name, Required: true, Wide: true, Placeholder: "Monday cash check"},
		{Name: "prompt", Label: "What should the Executive do?", Value: j.Prompt, Type: "area", Required: true, Wide: true},
	}, p.timingInputs(j), []ui.Input{
		{Name: "channel", Label: "Send the result to", Value: j.Channel, Options: places, Wide: true},
		{Name: "reminder", Label: "Just remind me of these words, at no cost", Type: "checkbox", Checked: j.Kind == schedule.Reminder, Wide: true},
	})
	return slices.DeleteFunc(inputs, func(in ui.Input) bool {
		return j.Kind == schedule.Workflow && (in.Name == "prompt" || in.Name == "reminder")
	})
}
