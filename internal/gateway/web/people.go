package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

type peoplePage struct {
	*Visit
	departments []company.Department
	paging      ui.Paging
}

func (s *Site) peoplePages() {
	page := func(path string, render func(peoplePage) (View, error)) {
		s.Page("/app/company/people"+path, access.LevelTeam, func(v *Visit) (View, error) {
			departments, err := s.Company.Departments(v.Ctx, v.Clearance)
			if err != nil {
				return View{}, err
			}
			return render(peoplePage{v, departments, ui.PagingOf(v.Request.URL, listedRows)})
		})
	}
	page("", func(p peoplePage) (View, error) {
		all, err := s.api.People.List(p.Ctx, p.Clearance, people.Filter{Contacts: true, Archived: true})
		everyone := len(all)
		all = slices.DeleteFunc(all, func(person people.Person) bool { return person.Archived != p.showsArchived() })
		listed := ui.Cut(&p.paging, all)
		return View{Title: "People", Body: p.list(listed, everyone-len(all))}, err
	})
	page("/{id}", func(p peoplePage) (View, error) {
		person, err := s.api.People.Get(p.Ctx, p.ID())
		if err == nil && !person.VisibleTo(p.Clearance) {
			err = fault.NotFound("There is no such person.")
		}
		var tokens []people.Token
		var tokensErr error
		if p.Owns() {
			tokens, tokensErr = s.api.People.Tokens(p.Ctx, person.ID)
			tokens = ui.Cut(&p.paging, tokens)
		}
		return View{Title: person.Name, Body: p.person(person, tokens), Layout: Narrow}, errors.Join(err, tokensErr)
	})
}

func (p peoplePage) showsArchived() bool { return p.Query("show") == "archived" }

// departmentsOf names a person's departments as they are called now.
func (p peoplePage) departmentsOf(person people.Person) string {
	var titles []string
	for _, d := range p.departments {
		if slices.Contains(person.Departments, d.Config.Slug) {
			titles = append(titles, d.Config.Title)
		}
	}
	return strings.Join(titles, ", ")
}

func personInputs(p people.Person) []ui.Input {
	inputs := []ui.Input{
		{Name: "full_name", Label: "Name", Value: p.Name, Required: true}, {Name: "role", Label: "Job", Value: p.Title},
		{Name: "email", Label: "Email", Type: "email", Value: p.Email, Wide: true},
	}
	if p.Role == access.RoleOwner || p.Role == access.RoleContact {
		return inputs
	}
	return append(inputs, ui.Input{
		Name: "leadership", Label: "Belongs to leadership", Type: "checkbox", Checked: p.Role == access.RoleLeadership, Wide: true,
		Hint: "Leadership sees the financials, confidential files, spend and the audit log.",
	})
}

// membership chooses a person's one department. Someone in several keeps them.
func membership(p people.Person, departments []company.Department) []ui.Input {
	if len(p.Departments) > 1 || len(departments) == 0 || p.Role == access.RoleContact {
		return nil
	}
	in := ui.Input{Name: "department_slugs", Label: "Department", Type: "lines", Value: strings.Join(p.Departments, ""), Options: ui.Options("", "None"), Wide: true}
	for _, d := range departments {
		in.Options = append(in.Options, ui.Option{Value: d.Config.Slug, Label: d.Config.Title})
	}
	return []ui.Input{in}
}
