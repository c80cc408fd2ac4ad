package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

// Company adds the profile, the people and the departments.
func Company(s *Site, interviews *onboard.Service) {
	s.profilePages(interviews)
	s.peoplePages()
	s.Page("/app/company/departments", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := s.Company.Departments(v.Ctx, v.Clearance)
		return View{Title: "Departments", Body: departmentsPage(v, all)}, err
	})
	s.Page("/app/company/departments/{slug}", access.LevelTeam, func(v *Visit) (View, error) {
		d, err := s.Company.Department(v.Ctx, v.Clearance, v.Request.PathValue("slug"))
		staff, listErr := s.api.People.List(v.Ctx, v.Clearance, people.Filter{})
		return View{Title: d.Config.Title, Body: departmentPage(v, d, staff), Layout: Narrow}, errors.Join(err, listErr)
	})
}

func departmentInputs(d company.Department, staff []people.Person) []ui.Input {
	heads := ui.Options("", "Nobody")
	for _, p := range staff {
		heads = append(heads, ui.Option{Value: id(p.ID), Label: p.Name})
	}
	return []ui.Input{
		{Name: "title", Label: "Name", Value: d.Config.Title, Required: true},
		{Name: "head_person_id", Label: "Head", Value: ui.Text(d.Config.HeadID), Options: heads, Number: true},
		{Name: "mission", Label: "Mission", Type: "area", Value: d.Config.Charter.Mission, Wide: true},
		{Name: "headcount", Label: "People", Type: "number", Value: ui.Text(d.Headcount), NotNegative: true},
		{Name: "budget_usd", Label: "Budget (USD)", Type: "number", Value: ui.Text(d.BudgetUSD), NotNegative: true},
	}
}

func goalInputs(g company.Goal) []ui.Input {
	return []ui.Input{
		{Name: "key_result", Label: "Goal", Value: g.KeyResult, Required: true, Wide: true}, {Name: "target", Label: "Target", Value: g.Target, Required: true},
		{Name: "current", Label: "So far", Value: g.Current}, {Name: "status", Label: "State", Value: g.Status, Options: ui.Named("on_track", "at_risk", "off_track", "done")},
		{Name: "visibility", Label: "Who may see it", Value: string(g.Visibility), Options: ui.Options("team", "Everyone in the company", "leadership", "Leadership")},
	}
}

func goalTone(status string) ui.Tone {
	return cmp.Or(map[string]ui.Tone{"on_track": ui.Good, "at_risk": ui.Warn, "off_track": ui.Bad}[status], ui.Plain)
}

func namesOf(staff []people.Person, ids ...int64) string {
	var names []string
	for _, p := range staff {
		if slices.Contains(ids, p.ID) {
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, ", ")
}

// wordList writes internal names as a list for a reader.
func wordList(names []string) string {
	return phrase.List(names, ", ", ui.Words)
}
