package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/sync"
)

const sourcesPath = "/app/documents/sources"

// SyncSources adds the pages of the sources that sync: their list, each one's state, and each kind's set-up.
func SyncSources(s *Site, sources *sync.Service) {
	watch := []string{sync.Topic}
	s.Page(sourcesPath, access.LevelTeam, func(v *Visit) (View, error) {
		all, err := sources.List(v.Ctx, v.By)
		return View{Title: "Sources", Body: sourceList(v, all), Watch: watch}, err
	})
	s.Page(sourcesPath+"/new/{kind}", access.LevelTeam, func(v *Visit) (View, error) {
		guide := sourceGuideOf(v.Request.PathValue("kind"))
		if guide.kind == "" {
			return View{}, fault.NotFound("There is no such kind of source.")
		}
		return View{Title: guide.title, Body: newSource(v, guide), Layout: Narrow}, nil
	})
	s.Page(sourcesPath+"/named/{name}", access.LevelTeam, func(v *Visit) (View, error) {
		status, err := sources.Status(v.Ctx, v.By, v.Request.PathValue("name"))
		return View{Title: status.Name, Body: sourceState(v, status), Layout: Narrow, Watch: watch}, err
	})
}

func sourceGuideOf(kind string) sourceGuide {
	i := slices.IndexFunc(sourceGuides, func(g sourceGuide) bool { return g.kind == kind })
	if i < 0 {
		return sourceGuide{title: "Not set up"}
	}
	return sourceGuides[i]
}

func sourceLink(status sync.Status) string {
	return sourcesPath + "/named/" + url.PathEscape(status.Name)
}

func sourceRoute(status sync.Status) string { return "/sync/" + url.PathEscape(status.Name) }

func sourceBadge(status sync.Status) (ui.Tone, string) {
	switch {
	case status.Running:
		return ui.Info, "Reading"
	case status.Health == sync.Failed:
		return ui.Bad, "Has a problem"
	case status.Health == sync.Stale:
		return ui.Warn, "Overdue"
	case status.Health == sync.Unread:
		return ui.Plain, "Not read yet"
	}
	return ui.Good, "Up to date"
}

func (v *Visit) lastSuccess(status sync.Status) string {
	if status.LastSuccess.IsZero() {
		return "Never"
	}
	return v.When(status.LastSuccess)
}

func skippedCount(status sync.Status) string {
	if status.SkipCount == 0 {
		return ""
	}
	return fmt.Sprint(status.SkipCount, " skipped")
}

func offerCall(offer sync.Offer, role string) ui.Call {
	return ui.Call{
		API:  "PUT /documents/" + url.PathEscape(offer.Name) + "/books?id=" + id(offer.DocumentID),
		Body: ui.Values{"books": role},
		Done: "Saved",
	}
}

// newInputs returns the fields that set a source up.
func (g sourceGuide) newInputs(v *Visit) []ui.Input {
	name := ui.Input{Name: "name", Label: "A name for it", Value: g.name, Required: true}
	if g.kind == "calendar" {
		name.Value = v.By.Name + " calendar"
	}
	inputs := slices.Clone(g.inputs)
	for i := range inputs {
		inputs[i].Required = true
	}
	usual := sync.Status{Label: access.Label{Visibility: access.Leadership}, Books: v.Request.FormValue("books")}
	return slices.Concat(inputs, []ui.Input{name}, g.choices(usual))
}

// editInputs returns the fields that change a source. A secret is never shown, and stays if its field is left empty.
func (g sourceGuide) editInputs(status sync.Status) []ui.Input {
	inputs := slices.Clone(g.inputs)
	for i := range inputs {
		inputs[i].Optional, inputs[i].Placeholder = true, "Leave it empty to keep the saved one"
		if inputs[i].Name == "folder" {
			inputs[i].Value = status.Where
		}
	}
	every := ui.Input{Name: "every", Label: "How often to read it", Value: intervalOf(status.Every), Options: ui.Options(
		"5m", "Every 5 minutes", "30m", "Every 30 minutes", "1h", "Every hour", "6h", "Every 6 hours", "1d", "Once a day",
	)}
	if !slices.ContainsFunc(every.Options, func(o ui.Option) bool { return o.Value == every.Value }) {
		every.Options = append(every.Options, ui.Option{Value: every.Value, Label: "Every " + every.Value})
	}
	return slices.Concat(inputs, []ui.Input{every}, g.choices(status))
}

func intervalOf(every time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case every%day == 0:
		return fmt.Sprintf("%dd", every/day)
	case every%time.Hour == 0:
		return fmt.Sprintf("%dh", every/time.Hour)
	}
	return fmt.Sprintf("%dm", every/time.Minute)
}

func (g sourceGuide) choices(status sync.Status) []ui.Input {
	inputs := []ui.Input{audienceInput(status.Label.Visibility)}
	if g.hasFiles {
		inputs = append(inputs, ui.Input{
			Name:    "books",
			Label:   "Does it hold the company’s own accounts?",
			Value:   cmp.Or(status.Books, "off"),
			Options: ui.Options("off", "No", "actual", "Yes, the actual figures", "budget", "Yes, the budget"),
			Hint:    "Only the statements and exports that Cabinet recognises go into the books.",
		})
	}
	return append(inputs, localOnlyInput(status.Label.LocalOnly))
}
