package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// Company adds the profile, the people and the departments.
func Company(s *Site) {
	s.Page("/app/company", access.LevelTeam, func(v *Visit) (View, error) {
		profile, err := s.e.Company.Profile(v.Clearance)
		return View{Title: "Company", Body: profilePage(v, profile)}, err
	})
	s.Page("/app/company/edit", access.LevelLeadership, func(v *Visit) (View, error) {
		profile, err := s.e.Company.Profile(v.Clearance)
		return View{Title: "Edit the profile", Body: profileEditor(profile), Layout: Narrow}, err
	})
	s.Page("/app/company/people", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := s.e.People.List(v.Ctx, v.Clearance, people.Filter{Contacts: true})
		paging := ui.PagingOf(v.Request.URL, listedRows)
		page := ui.Cut(&paging, all)
		return View{Title: "People", Body: peoplePage(v, page, paging)}, err
	})
	s.Page("/app/company/people/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		p, err := s.e.People.Get(v.Ctx, v.ID())
		if err == nil && !p.VisibleTo(v.Clearance) {
			err = fault.NotFound("There is no such person.")
		}
		departments, listErr := s.e.Company.Departments(v.Ctx, v.Clearance)
		return View{Title: p.Name, Body: personPage(v, p, departments), Layout: Narrow}, cmp.Or(err, listErr)
	})
	s.Page("/app/company/departments", access.LevelTeam, func(v *Visit) (View, error) {
		all, err := s.e.Company.Departments(v.Ctx, v.Clearance)
		return View{Title: "Departments", Body: departmentsPage(v, all)}, err
	})
	s.Page("/app/company/departments/{slug}", access.LevelTeam, func(v *Visit) (View, error) {
		d, err := s.e.Company.Department(v.Ctx, v.Clearance, v.Request.PathValue("slug"))
		staff, listErr := s.e.People.List(v.Ctx, v.Clearance, people.Filter{})
		return View{Title: d.Config.Title, Body: departmentPage(v, d, staff), Layout: Narrow}, errors.Join(err, listErr)
	})
}

// A profilePart is a group of the profile's fields. The same list makes the page and the form.
type profilePart struct {
	title  string
	inputs []ui.Input
}

func profileParts(p company.Profile) []profilePart {
	text := func(name, label, value string) ui.Input { return ui.Input{Name: name, Label: label, Value: value} }
	number := func(name, label, value string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: value, Type: "number"}
	}
	area := func(name, label, value string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: value, Type: "area", Rows: 2, Wide: true}
	}
	lines := func(name, label string, values []string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: strings.Join(values, "\n"), Type: "lines", Placeholder: "One on each line"}
	}
	currency := " (" + cmp.Or(p.Currency, "USD") + ")"
	return []profilePart{
		{"The company", []ui.Input{
			{Name: "name", Label: "Name", Value: p.Name, Required: true}, text("industry", "Industry", p.Industry), text("stage", "Stage", p.Stage),
			text("website", "Website", p.Website), number("founding_year", "Founded", ui.Text(p.FoundingYear)), number("headcount", "People", ui.Text(p.Headcount)),
			area("business_model", "How it earns", p.BusinessModel), area("mission", "Mission", p.Mission), area("vision", "Vision", p.Vision),
		}},
		{"Money", []ui.Input{
			number("annual_revenue_arr", "Yearly revenue"+currency, ui.Text(p.ARR)), number("financials.burn_rate_monthly", "Monthly burn"+currency, ui.Text(p.Financials.MonthlyBurn)),
			number("financials.runway_months", "Runway in months", ui.Text(p.Financials.RunwayMonths)),
		}},
		{"Market", []ui.Input{
			area("target_customer.profile", "Customers", p.Customer.Profile), lines("target_customer.pain_points", "Their problems", p.Customer.PainPoints),
			lines("competitive_landscape.primary_competitors", "Competitors", p.Competition.Competitors),
			lines("competitive_landscape.competitive_advantages", "Advantages", p.Competition.Advantages), lines("vendors", "Main suppliers", p.Vendors),
		}},
		{"Direction", []ui.Input{
			lines("strategic_priorities.current_year", "This year’s priorities", p.Priorities.CurrentYear),
			text("strategic_priorities.north_star_metric", "The number that matters most", p.Priorities.NorthStar),
			lines("culture.values", "Values", p.Culture.Values), lines("culture.operating_principles", "Principles", p.Culture.Principles),
		}},
	}
}

// profileCall saves the form. The route replaces a group of fields whole, so the metrics, which have no field, go along.
func profileCall(p company.Profile, then string) ui.Call {
	call := ui.Call{API: "PATCH /company-profile", Then: then, Body: ui.Values{"financials": ui.Values{"key_metrics": p.Financials.KeyMetrics}}}
	if p.Name == "" {
		call.API = "POST /company-profile"
	}
	return call
}

func (part profilePart) facts(p company.Profile) (facts []ui.Fact) {
	for _, in := range part.inputs {
		if part.title == "Money" {
			in.Value = ui.Grouped(in.Value)
		}
		if in.Value != "" && in.Name != "name" {
			facts = append(facts, ui.Fact{Name: in.Label, Value: in.Value})
		}
	}
	if part.title == "Money" {
		for _, metric := range ui.FactsOf(p.Financials.KeyMetrics) {
			facts = append(facts, ui.Fact{Name: metric.Name, Value: readable(metric.Value)})
		}
	}
	return facts
}

func (part profilePart) under(prefix string) []ui.Input {
	for i := range part.inputs {
		part.inputs[i].Name = prefix + part.inputs[i].Name
	}
	return part.inputs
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

func departmentInputs(d company.Department, staff []people.Person) []ui.Input {
	heads := ui.Options("", "Nobody")
	for _, p := range staff {
		heads = append(heads, ui.Option{Value: id(p.ID), Label: p.Name})
	}
	return []ui.Input{
		{Name: "title", Label: "Name", Value: d.Config.Title, Required: true},
		{Name: "head_person_id", Label: "Head", Value: ui.Text(d.Config.HeadID), Options: heads, Number: true},
		{Name: "mission", Label: "Mission", Type: "area", Value: d.Config.Charter.Mission, Wide: true},
		{Name: "headcount", Label: "People", Type: "number", Value: ui.Text(d.Headcount)}, {Name: "budget_usd", Label: "Budget (USD)", Type: "number", Value: ui.Text(d.BudgetUSD)},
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
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = ui.Words(name)
	}
	return strings.Join(words, ", ")
}
