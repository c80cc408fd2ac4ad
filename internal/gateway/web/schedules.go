package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const shownRuns = 15

// briefSettings names the setting that holds each daily brief's time.
var briefSettings = map[string]string{"brief-morning": "briefs.morning", "brief-end-of-day": "briefs.endOfDay", "brief-reflection": "briefs.reflection"}

type schedulePage struct {
	*Visit
	hub *channel.Hub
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
		return View{Title: "Schedules", Body: schedulePage{v, hub}.list(page, paging), Watch: watch}, err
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
		return View{Title: j.Name, Body: schedulePage{v, hub}.job(j, runs, latest), Layout: Narrow, Watch: watch}, errors.Join(err, textErr)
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
	answers, err := s.e.Answers(v.Ctx, v.Clearance, r.Turn)
	if err != nil {
		return runOutput{}, err
	}
	return runOutput{r.ID, CheckedText(answers[0])}, nil
}

func jobURL(j schedule.Job) string { return "/app/schedules/" + url.PathEscape(j.Slug) }

// repeats are the last three fields of the cron lines that the form can make.
func repeats() []ui.Option {
	options := ui.Options("* * 1-5", "Every weekday", "* * *", "Every day")
	for day := range 7 {
		options = append(options, ui.Option{Value: "* * " + strconv.Itoa((day+1)%7), Label: "Every " + time.Weekday((day+1)%7).String()})
	}
	return append(options, ui.Option{Value: "1 * *", Label: "On the first of each month"})
}

// timing reads a cron line that the form could have made.
func timing(cron string) (repeat ui.Option, clock string, ok bool) {
	var minute, hour int
	fields := strings.Fields(cron)
	if _, err := fmt.Sscanf(cron, "%d %d ", &minute, &hour); err != nil || len(fields) != 5 || strings.ContainsAny(fields[1], ",-/") {
		return repeat, "", false
	}
	days := strings.NewReplacer("mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6", "sun", "0").Replace(strings.ToLower(strings.Join(fields[2:], " ")))
	at := slices.IndexFunc(repeats(), func(o ui.Option) bool { return o.Value == days })
	return repeats()[max(at, 0)], fmt.Sprintf("%02d:%02d", hour, minute), at >= 0
}

// whenInWords says when a job runs, without a cron line.
func whenInWords(w schedule.When) string {
	text := "On a timetable of its own"
	if repeat, clock, ok := timing(w.Cron); ok {
		text = strings.TrimSpace(repeat.Label + " at " + clock + " " + w.Zone)
	} else if w.Cron == "" {
		return plain.Sentence(w.String())
	}
	if h := w.ActiveHours; h != nil {
		text += ", " + cmp.Or(h.Start, "00:00") + " to " + cmp.Or(h.End, "24:00")
	}
	return text
}

func jobState(j schedule.Job) (ui.Tone, string) {
	switch {
	case j.Running():
		return ui.Info, "Running"
	case j.State == schedule.Broken:
		return ui.Bad, "Stopped by errors"
	case j.State == schedule.Active && j.LastError != "":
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
	choices := append(repeats(), ui.Option{Value: "once", Label: "Once"})
	repeat, clock, ok := timing(j.When.Cron)
	if !ok && j.ID != 0 {
		choices, repeat = append(ui.Options("", "As now: "+whenInWords(j.When)), choices...), ui.Option{}
	}
	places := ui.Options("", "Wherever I am usually reached", schedule.Web, "Only here, on Today")
	for _, g := range channelGuides {
		if _, reached := p.hub.Reach(p.By, g.name, ""); reached || j.Channel == g.name {
			places = append(places, ui.Option{Value: g.name, Label: plain.Channel(g.name)})
		}
	}
	inputs := []ui.Input{
		{Name: "name", Label: "Name", Value: j.Name, Required: true, Wide: true, Placeholder: "Monday cash check"},
		{Name: "prompt", Label: "What should the Executive do?", Value: j.Prompt, Type: "area", Required: true, Wide: true},
		{Name: "repeats", Label: "When", Value: repeat.Value, Options: choices},
		{Name: "time", Label: "At", Type: "time", Value: cmp.Or(clock, "09:00"), Required: true},
		{Name: "date", Label: "Date", Type: "date"},
		{Name: "channel", Label: "Send the result to", Value: j.Channel, Options: places, Wide: true},
		{Name: "reminder", Label: "Just remind me of these words, at no cost", Type: "checkbox", Checked: j.Kind == schedule.Reminder, Wide: true},
	}
	return slices.DeleteFunc(inputs, func(in ui.Input) bool {
		return j.Kind == schedule.Workflow && (in.Name == "prompt" || in.Name == "reminder")
	})
}
